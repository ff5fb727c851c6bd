#include "sim/collide/box_tree.h"

#include "sim/base/fours.h"

#define FAR 1e30F

// ---- The order ----

typedef struct {
    float center[3]; // doubled
    int number;
} item;

// How far apart the centres lie along each axis.
static tb_four spread_of(const item *items, int count) {
    tb_four low = tw_splat(FAR), high = -low;
    for (int i = 0; i < count; i++) {
        tb_four center = tw_keep((tw_mask){-1, -1, -1, 0}, tb_load_four(&items[i]));
        low = tw_min(center, low);
        high = tw_max(center, high);
    }
    return high - low;
}

static void swap(item *a, item *b) {
    item kept = *a;
    *a = *b;
    *b = kept;
}

// Hoare's selection: no item before the nth lies past one that follows it.
static void divide_at(item *items, int count, int nth, int axis) {
    for (int first = 0, last = count - 1; first < last;) {
        float pivot = items[nth].center[axis];
        int i = first, j = last;
        while (i <= j) {
            while (items[i].center[axis] < pivot)
                i++;
            while (items[j].center[axis] > pivot)
                j--;
            if (i <= j)
                swap(&items[i++], &items[j--]);
        }
        first = j < nth ? i : first;
        last = nth < i ? j : last;
    }
}

// Halves the items across their widest spread, again and again. Each cut falls between two nodes.
static void cluster(item *items, int count) {
    while (count > TB_FAN) {
        int run = TB_FAN;
        while (run <= (count - 1) / TB_FAN)
            run *= TB_FAN;
        int half = ((count - 1) / run + 1) / 2 * run;
        tb_four spread = spread_of(items, count);
        divide_at(items, count, half, __builtin_ctz(tb_three_bits(spread == tb_greatest(spread))));
        cluster(items + half, count - half);
        count = half;
    }
}

void tb_order_boxes(const tb_corners *boxes, int count, int *order) {
    item *items = tb_allocate((size_t)count, sizeof *items);
    for (int i = 0; i < count; i++) {
        tb_four center = boxes[i].low + boxes[i].high;
        center = tw_keep(tw_abs(center) < FAR, center);
        items[i] = (item){{center[0], center[1], center[2]}, i};
    }
    // Most searches reach a floor or a wall, so those share leaves at the end. So do the absent.
    tb_four large = 0.25F * tb_greatest(spread_of(items, count));
    int small = 0;
    for (int i = 0; i < count; i++)
        if (tb_three_bits(boxes[i].high - boxes[i].low < large) == 7)
            swap(&items[small++], &items[i]);
    cluster(items, small);
    cluster(items + small, count - small);
    for (int i = 0; i < count; i++)
        order[i] = items[i].number;
    free(items);
}

// ---- The nodes ----

TW_INLINE void store_corners(float columns[3][TB_FAN], int slot, const tb_four corners[4]) {
    tw_vec3 rows = tw_transpose(corners[0], corners[1], corners[2], corners[3]).v;
    memcpy(&columns[0][slot], &rows.x, sizeof rows.x);
    memcpy(&columns[1][slot], &rows.y, sizeof rows.y);
    memcpy(&columns[2][slot], &rows.z, sizeof rows.z);
}

// Fills a node with the boxes from `first` on, of `count`, in some order or in their own. Returns their hull.
TW_INLINE tb_corners fill_node(tb_box_node *node, const tb_corners *boxes, const int *order, int first,
                               int count) {
    const tb_corners none = {tw_splat(NAN), tw_splat(NAN)};
    tb_corners hull = {tw_splat(INFINITY), tw_splat(-INFINITY)};
    for (int slot = 0; slot < TB_FAN; slot += 4) {
        tb_four lows[4], highs[4];
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            int i = first + slot + k;
            const tb_corners *box = i < count ? &boxes[order ? order[i] : i] : &none;
            lows[k] = box->low;
            highs[k] = box->high;
            hull = (tb_corners){tw_min(box->low, hull.low),
                                tw_max(box->high, hull.high)}; // these pass over a NaN
        }
        store_corners(node->low, slot, lows);
        store_corners(node->high, slot, highs);
    }
    return hull;
}

void tb_fill_box_tree(tb_box_tree *tree, const tb_corners *boxes, int count, const int *order) {
    int most = count / (TB_FAN - 1) + TB_MOST_LEVELS, made = 0;
    TB_RESERVE(tree->nodes, most);
    TB_RESERVE(tree->hulls, most);
    tb_box_node *nodes = tree->nodes.items;
    tb_corners *hulls = tree->hulls.items;
    for (int first = 0; first < count; first += TB_FAN, made++)
        hulls[made] = fill_node(&nodes[made], boxes, order, first, count);
    tree->leaves = made;
    tree->first_children.count = 0;
    for (int start = 0, end = made; end - start > 1; start = end, end = made)
        for (int first = start; first < end; first += TB_FAN, made++) {
            hulls[made] = fill_node(&nodes[made], hulls, NULL, first, end);
            TB_PUSH(tree->first_children, first);
        }
    tree->nodes.count = made;
}

void tb_box_tree_free(tb_box_tree *tree) {
    free(tree->nodes.items);
    free(tree->hulls.items);
    free(tree->first_children.items);
}
