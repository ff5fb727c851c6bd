// Finds the pairs of shapes whose bounds overlap. A batch of many small worlds tests every pair, one world to
// a lane; any other tests each world's candidates. Both give the same pairs in the same order.
#include "sim/collide/candidates.h"
#include "sim/collide/collide.h"
#include "sim/collide/contacts.h"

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

static void find_among_all_pairs(tb_batch *batch) {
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

// A bit for each of a node's boxes that overlaps this one.
TW_INLINE unsigned overlaps_in(const tb_box_node *node, const box *own) {
    unsigned found = 0;
    for (int i = 0; i < TB_FAN; i += TB_LANES) {
        box others = {
            {load_lanes(node->low[0] + i), load_lanes(node->low[1] + i), load_lanes(node->low[2] + i)},
            {load_lanes(node->high[0] + i), load_lanes(node->high[1] + i), load_lanes(node->high[2] + i)}};
        found |= overlap(own, &others) << i;
    }
    return found;
}

typedef struct {
    tb_collide_scratch *scratch;
    const tb_candidates *candidates;
    const tb_bounds *bounds;
} world_pass;

static tb_pair_keys *keys_of(tb_collide_scratch *scratch, tb_share share) {
    return share.number ? &scratch->more_keys[share.number - 1] : &scratch->keys;
}

// Adds a shape's candidates. Of two that have escaped, the first finds the second.
TW_INLINE void search_tree(const world_pass *world, int shape, tb_pair_keys *keys) {
    const tb_box_tree *tree = &world->scratch->tree;
    const uint8_t *flags = world->candidates->flags.items;
    tb_corners loose = world->candidates->boxes.items[shape];
    box own = {{tw_splat(loose.low[0]), tw_splat(loose.low[1]), tw_splat(loose.low[2])},
               {tw_splat(loose.high[0]), tw_splat(loose.high[1]), tw_splat(loose.high[2])}};
    int waiting[TB_FAN * TB_MOST_LEVELS], count = 1, fixed = flags[shape] & TB_STANDS_FIXED;
    for (waiting[0] = tree->nodes.count - 1; count > 0;) {
        int node = waiting[--count];
        unsigned found = overlaps_in(&tree->nodes.items[node], &own);
        if (node >= tree->leaves) {
            while (found)
                waiting[count++] = tree->first_children.items[node - tree->leaves] + tw_next_lane(&found);
            continue;
        }
        TB_RESERVE(*keys, (long)keys->count + TB_FAN);
        while (found) {
            int other = world->candidates->order.items[node * TB_FAN + tw_next_lane(&found)];
            keys->items[keys->count] =
                tb_key_of(shape < other ? shape : other, shape < other ? other : shape);
            keys->count += !(flags[other] & (fixed | (other <= shape) * TB_ESCAPED));
        }
    }
}

// The items are the escaped shapes.
static void find_candidates(void *context, tb_share share) {
    const world_pass *world = context;
    tb_pair_keys keys = *keys_of(world->scratch, share);
    keys.count = 0;
    for (int i = share.first; i < share.end; i++)
        search_tree(world, world->scratch->escaped.items[i], &keys);
    *keys_of(world->scratch, share) = keys;
}

static void test_candidates(void *context, tb_share share) {
    const world_pass *world = context;
    tb_keep_overlapping(world->bounds, world->candidates->keys.items + share.first, share.end - share.first,
                        keys_of(world->scratch, share));
}

// Shares out a task, and joins the keys that its shares find.
static tb_pair_keys *collect_keys(tb_team *team, tb_task *task, world_pass *world, int count, int least) {
    tb_pair_keys *keys = &world->scratch->keys;
    int shares = tb_share_out(team, task, world, count, least);
    for (int i = 0; i < shares - 1; i++) {
        const tb_pair_keys *more = &world->scratch->more_keys[i];
        TB_RESERVE(*keys, (long)keys->count + more->count);
        if (more->count)
            memcpy(keys->items + keys->count, more->items, sizeof *more->items * (size_t)more->count);
        keys->count += more->count;
    }
    return keys;
}

static void find_among_candidates(tb_batch *batch, int index) {
    enum { LEAST_SEARCHES = 64, LEAST_TESTS = 4096 };
    tb_collide_scratch *scratch = &batch->scratch.collide;
    tb_candidates *candidates = tb_renew_loose_boxes(batch, index);
    world_pass world = {scratch, candidates, batch->bounds + (ptrdiff_t)index * batch->shape_stride};
    if (scratch->escaped.count)
        tb_replace_candidates(
            batch, candidates,
            collect_keys(batch->team, find_candidates, &world, scratch->escaped.count, LEAST_SEARCHES));
    tb_set_pairs(batch, index,
                 collect_keys(batch->team, test_candidates, &world, candidates->keys.count, LEAST_TESTS));
}

// Testing all pairs costs as much for one world as for a lane's worth of them.
static bool tests_all_pairs(const tb_batch *batch) {
    enum { SHAPES_FOR_EACH_WORLD = 6 };
    return batch->shape_stride <= MOST_SHAPES_FOR_ALL_PAIRS &&
           batch->shape_stride <= (long)SHAPES_FOR_EACH_WORLD * batch->world_count;
}

void tb_find_pairs(tb_batch *batch) {
    if (tests_all_pairs(batch)) {
        find_among_all_pairs(batch);
        return;
    }
    for (int i = 0; i < batch->scratch.stale_worlds.count; i++)
        find_among_candidates(batch, batch->scratch.stale_worlds.items[i]);
}
