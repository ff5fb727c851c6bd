#include "sim/collide/candidates.h"

#include "sim/base/fours.h"

// ---- Loose boxes ----

TW_INLINE tb_corners box_of(const tb_bounds *bounds) {
    return (tb_corners){tb_load_four(&bounds->low), tb_load_four(&bounds->high)};
}

TW_INLINE bool overlap(tb_corners a, tb_corners b) {
    return tb_three_bits((a.low <= b.high) & (b.low <= a.high)) == 7;
}

// How far a new box reaches past the bounds. More makes escapes rarer and candidates more numerous.
TW_INLINE float margin_of(const tb_bounds *bounds, const tb_geometry *geometry) {
    if (!(bounds->reach > 0))
        return 0;
    return 1.5F * bounds->reach + (geometry->thickness < INFINITY ? 0.1F * geometry->thickness : 0);
}

// Whether a box holds the bounds, and is not so much larger that it should shrink.
TW_INLINE bool fits(tb_corners loose, tb_corners tight, float margin) {
    tw_mask holds = (loose.low <= tight.low) & (tight.high <= loose.high);
    tw_mask snug = (tight.low - 4 * margin <= loose.low) & (loose.high <= tight.high + 4 * margin);
    return tb_three_bits(holds & snug) == 7 || (isnan(loose.low[0]) && isnan(tight.low[0]));
}

static tb_candidates *candidates_of(tb_batch *batch, int world) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    while (scratch->candidates.count <= world)
        TB_PUSH(scratch->candidates, (tb_candidates){0});
    tb_candidates *candidates = &scratch->candidates.items[world];
    int count = batch->worlds[world].model->shapes.count;
    TB_RESERVE(candidates->keys, 0);
    if (candidates->boxes.count != count) {
        TB_RESIZE(candidates->boxes, count);
        TB_RESIZE(candidates->flags, count);
        TB_RESIZE(candidates->order, count);
        for (int i = 0; i < count; i++)
            candidates->boxes.items[i] = (tb_corners){tw_splat(NAN), tw_splat(NAN)};
        candidates->keys.count = 0;
        candidates->wear = INFINITY;
    }
    return candidates;
}

// The order decays as shapes move. One that has jumped, or appeared, stretches its leaf into the way of most
// searches. The order is made again once the searches have cost a few times as much as that does.
static void renew_tree(tb_collide_scratch *scratch, tb_candidates *candidates) {
    enum { LEAVES_IN_A_SEARCH = 8, SEARCHES_FOR_EACH_SHAPE = 16 };
    int count = candidates->boxes.count;
    candidates->wear += scratch->escaped.count * (1 + (double)candidates->jumps / LEAVES_IN_A_SEARCH);
    if (candidates->wear > (double)SEARCHES_FOR_EACH_SHAPE * count) {
        tb_order_boxes(candidates->boxes.items, count, candidates->order.items);
        candidates->wear = 0;
        candidates->jumps = 0;
    }
    tb_fill_box_tree(&scratch->tree, candidates->boxes.items, count, candidates->order.items);
}

tb_candidates *tb_renew_loose_boxes(tb_batch *batch, int world) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    tb_candidates *candidates = candidates_of(batch, world);
    const tb_bounds *bounds = batch->bounds + (ptrdiff_t)world * batch->shape_stride;
    const tb_geometry *geometry = batch->geometry + (ptrdiff_t)world * batch->shape_stride;
    const tb_body_links *links = batch->links;
    tb_corners *boxes = candidates->boxes.items;
    uint8_t *flags = candidates->flags.items;
    scratch->escaped.count = 0;
    for (int i = 0, count = candidates->boxes.count; i < count; i++) {
        tb_corners tight = box_of(&bounds[i]);
        float margin = margin_of(&bounds[i], &geometry[i]);
        uint8_t fixed = links[geometry[i].body].activity == TB_FIXED ? TB_STANDS_FIXED : 0;
        bool stays = fixed == (flags[i] & TB_STANDS_FIXED) && fits(boxes[i], tight, margin);
        flags[i] = stays ? fixed : fixed | TB_ESCAPED;
        if (stays)
            continue;
        candidates->jumps += !overlap(boxes[i], tight);
        boxes[i] = (tb_corners){tight.low - margin, tight.high + margin};
        TB_PUSH(scratch->escaped, i);
    }
    if (scratch->escaped.count)
        renew_tree(scratch, candidates);
    return candidates;
}

// ---- Keys ----

// A stable counting sort on one half of the keys.
static void distribute(tb_ints *starts, const tb_pair_key *from, tb_pair_key *to, int count, int shift) {
    memset(starts->items, 0, sizeof(int) * (size_t)starts->count);
    for (int i = 0; i < count; i++)
        starts->items[(uint32_t)(from[i] >> shift)]++;
    for (int i = 0, total = 0, end = starts->count; i < end; i++) {
        int here = starts->items[i];
        starts->items[i] = total;
        total += here;
    }
    for (int i = 0; i < count; i++)
        to[starts->items[(uint32_t)(from[i] >> shift)]++] = from[i];
}

static void sort_keys(tb_ints *starts, tb_pair_keys *keys, int shapes) {
    TB_RESERVE(*keys, 2L * keys->count);
    TB_RESIZE(*starts, shapes);
    distribute(starts, keys->items, keys->items + keys->count, keys->count, 0);
    distribute(starts, keys->items + keys->count, keys->items, keys->count, 32);
}

static void drop_escaped(tb_candidates *candidates) {
    tb_pair_key *keys = candidates->keys.items;
    const uint8_t *flags = candidates->flags.items;
    int kept = 0;
    for (int i = 0, count = candidates->keys.count; i < count; i++) {
        tb_pair_key key = keys[i];
        keys[kept] = key;
        kept += !((flags[key >> 32] | flags[(uint32_t)key]) & TB_ESCAPED);
    }
    candidates->keys.count = kept;
}

// Merges from the back, where there is room.
static void merge_keys(tb_pair_keys *into, const tb_pair_keys *more) {
    int old = into->count;
    TB_RESERVE(*into, (long)old + more->count);
    into->count += more->count;
    tb_pair_key *keys = into->items;
    for (int left = more->count; left > 0; left--) {
        tb_pair_key key = more->items[left - 1];
        for (; old > 0 && keys[old - 1] > key; old--)
            keys[old + left - 1] = keys[old - 1];
        keys[old + left - 1] = key;
    }
}

void tb_replace_candidates(tb_batch *batch, tb_candidates *candidates, tb_pair_keys *found) {
    sort_keys(&batch->scratch.collide.key_starts, found, candidates->boxes.count);
    drop_escaped(candidates);
    merge_keys(&candidates->keys, found);
}

void tb_keep_overlapping(const tb_bounds *bounds, const tb_pair_key *keys, int count, tb_pair_keys *kept) {
    TB_RESERVE(*kept, count);
    tb_pair_key *next = kept->items;
    for (int i = 0; i < count; i++) {
        tb_pair_key key = keys[i];
        *next = key;
        next += overlap(box_of(&bounds[key >> 32]), box_of(&bounds[(uint32_t)key]));
    }
    kept->count = (int)(next - kept->items);
}
