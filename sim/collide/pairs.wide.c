// Finds the pairs of shapes whose bounds overlap. Small worlds test every pair, one world to a lane;
// large ones sweep along an axis. Both apply the same test and give their pairs in the same order.
#include "sim/collide/collide.h"
#include "sim/collide/contacts.h"
#include "sim/collide/sweep_order.h"

enum { MOST_SHAPES_FOR_ALL_PAIRS = 32 };

typedef struct {
    tw_vec3 low, high;
} box;

TW_INLINE unsigned overlap(const box *a, const box *b) {
    return tw_bits((a->low.x <= b->high.x) & (b->low.x <= a->high.x) & (a->low.y <= b->high.y) &
                   (b->low.y <= a->high.y) & (a->low.z <= b->high.z) & (b->low.z <= a->high.z));
}

// Tests the worlds from `first` on, and returns those whose overlaps have changed.
static unsigned test_all_pairs(const tb_batch *batch, int first, unsigned stale, uint16_t *overlaps) {
    box boxes[MOST_SHAPES_FOR_ALL_PAIRS];
    int starts[TB_LANES], count = batch->shape_stride;
    for (int lane = 0; lane < TB_LANES; lane++)
        starts[lane] = (first + lane < batch->world_count ? first + lane : first) * count;
    for (int i = 0; i < count; i++)
        boxes[i] =
            (box){TW_GATHER(batch->bounds + i, starts, low).v, TW_GATHER(batch->bounds + i, starts, high).v};
    unsigned changed = 0;
    for (int a = 0; a < count; a++) {
        box own = boxes[a];
        for (int b = a + 1; b < count; b++) {
            unsigned change = (overlap(&own, &boxes[b]) ^ *overlaps) & stale;
            *overlaps++ ^= (uint16_t)change;
            changed |= change;
        }
    }
    return changed;
}

static void list_overlaps(tb_pair_keys *keys, const uint16_t *overlaps, int shapes, int lane) {
    TB_RESERVE(*keys, shapes * shapes / 2 + 1);
    int count = 0;
    for (int a = 0; a < shapes; a++)
        for (int b = a + 1; b < shapes; b++) {
            keys->items[count] = tb_key_of(a, b);
            count += *overlaps++ >> lane & 1;
        }
    keys->count = count;
}

static void find_in_small_worlds(tb_batch *batch) {
    const tb_ints *stale = &batch->scratch.stale_worlds;
    int pairs = batch->shape_stride * (batch->shape_stride - 1) / 2;
    if (batch->overlaps.count == 0) {
        int count = (batch->world_count / TB_LANES + 1) * pairs;
        TB_RESIZE(batch->overlaps, count);
        memset(batch->overlaps.items, 0, sizeof(uint16_t) * (size_t)batch->overlaps.count);
    }
    for (int i = 0; i < stale->count;) {
        int group = stale->items[i] / TB_LANES;
        unsigned lanes = 0, outdated = 0;
        for (; i < stale->count && stale->items[i] / TB_LANES == group; i++) {
            lanes |= 1U << stale->items[i] % TB_LANES;
            outdated |= (unsigned)batch->worlds[stale->items[i]].outdated << stale->items[i] % TB_LANES;
        }
        uint16_t *overlaps = batch->overlaps.items + (ptrdiff_t)group * pairs;
        for (unsigned changed = test_all_pairs(batch, group * TB_LANES, lanes, overlaps) | outdated;
             changed;) {
            int lane = tw_next_lane(&changed);
            list_overlaps(&batch->scratch.collide.keys, overlaps, batch->shape_stride, lane);
            tb_set_pairs(batch, group * TB_LANES + lane, &batch->scratch.collide.keys);
        }
    }
}

TW_INLINE tw_float load_lanes(const float *values) {
    tw_float lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

typedef struct {
    tb_bound_columns columns;
    const int *order;
    tb_collide_scratch *scratch;
} sweep;

// Each shape, in order along the sweep axis, meets a lane's worth of its successors at a time.
static void sweep_shapes(void *context, tb_share share) {
    const sweep *s = context;
    float *const *low = s->columns.low, *const *high = s->columns.high;
    tb_pair_keys *kept = share.number ? &s->scratch->more_keys[share.number - 1] : &s->scratch->keys,
                 keys = *kept;
    keys.count = 0;
    for (int i = share.first; i < share.end; i++) {
        box own = {{tw_splat(low[0][i]), tw_splat(low[1][i]), tw_splat(low[2][i])},
                   {tw_splat(high[0][i]), tw_splat(high[1][i]), tw_splat(high[2][i])}};
        for (int j = i + 1; low[0][j] <= high[0][i]; j += TB_LANES) {
            box others = {{load_lanes(low[0] + j), load_lanes(low[1] + j), load_lanes(low[2] + j)},
                          {load_lanes(high[0] + j), load_lanes(high[1] + j), load_lanes(high[2] + j)}};
            for (unsigned found = overlap(&own, &others); found;) {
                int a = s->order[i], b = s->order[j + tw_next_lane(&found)];
                TB_PUSH(keys, a < b ? tb_key_of(a, b) : tb_key_of(b, a));
            }
        }
    }
    *kept = keys;
}

static void find_in_large_world(tb_batch *batch, int world) {
    enum { LEAST_SHARE = 64 };
    tb_collide_scratch *scratch = &batch->scratch.collide;
    sweep s = {.columns = tb_sort_along_sweep(batch, world, TB_LANES), .scratch = scratch};
    s.order = batch->worlds[world].sweep_order.items;
    int shares = tb_share_out(batch->team, sweep_shapes, &s, s.columns.count, LEAST_SHARE);
    for (const tb_pair_keys *more = scratch->more_keys; more < scratch->more_keys + shares - 1; more++)
        for (int i = 0; i < more->count; i++)
            TB_PUSH(scratch->keys, more->items[i]);
    tb_sort_keys(batch, &scratch->keys, s.columns.count);
    tb_set_pairs(batch, world, &scratch->keys);
}

void tb_find_pairs(tb_batch *batch) {
    if (batch->shape_stride <= MOST_SHAPES_FOR_ALL_PAIRS) {
        find_in_small_worlds(batch);
        return;
    }
    for (int i = 0; i < batch->scratch.stale_worlds.count; i++)
        find_in_large_world(batch, batch->scratch.stale_worlds.items[i]);
}
