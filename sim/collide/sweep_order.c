#include "sim/collide/sweep_order.h"

#include <string.h>

static float coordinate(tb_float3 point, int axis) {
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

// The axis along which the shapes are spread the widest.
static int widest_axis(const tb_bounds *bounds, int count) {
    int widest = 0;
    double best = 0;
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0, squares = 0, finite = 0;
        for (int i = 0; i < count; i++) {
            double center = (double)coordinate(bounds[i].low, axis) + coordinate(bounds[i].high, axis);
            if (isfinite(center)) {
                sum += center;
                squares += center * center;
                finite++;
            }
        }
        double spread = squares - sum * sum / tb_max(finite, 1);
        if (spread > best) {
            best = spread;
            widest = axis;
        }
    }
    return widest;
}

// Shapes without bounds go last, where they end every sweep.
static bool starts_after(float a, float b) {
    return a > b || (isnan(a) && !isnan(b));
}

// Shell's sort, from the given spacing down. From a spacing of one it takes linear time on a list that is
// nearly in order.
static void sort_by_start(int *order, float *starts, int count, int spacing) {
    for (; spacing > 0; spacing /= 3)
        for (int i = spacing; i < count; i++) {
            int shape = order[i], j = i;
            float start = starts[i];
            for (; j >= spacing && starts_after(starts[j - spacing], start); j -= spacing) {
                order[j] = order[j - spacing];
                starts[j] = starts[j - spacing];
            }
            order[j] = shape;
            starts[j] = start;
        }
}

tb_bound_columns tb_sort_along_sweep(tb_batch *batch, int world_index, int padding) {
    enum { STEPS_PER_AXIS = 64 };
    tb_world *world = &batch->worlds[world_index];
    const tb_bounds *bounds = batch->bounds + (ptrdiff_t)world_index * batch->shape_stride;
    tb_bound_columns columns = {.count = world->model->shapes.count};
    int count = columns.count, spacing = 1;
    while (world->sweep_order.count < count)
        TB_PUSH(world->sweep_order, world->sweep_order.count);
    if (world->step % STEPS_PER_AXIS == 0) {
        world->sweep_axis = widest_axis(bounds, count);
        while (spacing < count / 3)
            spacing = 3 * spacing + 1;
    }

    ptrdiff_t length = count + padding;
    TB_RESERVE(batch->scratch.collide.columns, 6 * length);
    int *order = world->sweep_order.items;
    for (int k = 0; k < 3; k++) {
        int axis = (world->sweep_axis + k) % 3;
        columns.low[k] = batch->scratch.collide.columns.items + k * length;
        columns.high[k] = columns.low[k] + 3 * length;
        for (int i = 0; i < length; i++)
            columns.low[k][i] = i < count ? coordinate(bounds[order[i]].low, axis) : NAN;
        if (k == 0)
            sort_by_start(order, columns.low[0], count, spacing);
        for (int i = 0; i < length; i++)
            columns.high[k][i] = i < count ? coordinate(bounds[order[i]].high, axis) : NAN;
    }
    return columns;
}

// A stable counting sort on one half of the keys.
static void distribute(tb_ints *starts, const tb_pair_key *from, tb_pair_key *to, int count, int shift) {
    memset(starts->items, 0, sizeof(int) * (size_t)starts->count);
    for (int i = 0; i < count; i++)
        starts->items[(uint32_t)(from[i] >> shift) + 1]++;
    for (int i = 1; i < starts->count; i++)
        starts->items[i] += starts->items[i - 1];
    for (int i = 0; i < count; i++)
        to[starts->items[(uint32_t)(from[i] >> shift)]++] = from[i];
}

void tb_sort_keys(tb_batch *batch, tb_pair_keys *keys, int shapes) {
    TB_RESERVE(*keys, 2L * keys->count);
    TB_RESIZE(batch->scratch.buckets, shapes + 1);
    distribute(&batch->scratch.buckets, keys->items, keys->items + keys->count, keys->count, 0);
    distribute(&batch->scratch.buckets, keys->items + keys->count, keys->items, keys->count, 32);
}
