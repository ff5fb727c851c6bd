#include "sim/collide/relief.h"

#include "sim/collide/facet.h"

enum { MOST_STEPS = 16 };

// The tangents of the angles by which a neighbour can rise or fall and be level, and be gentle.
#define LEVEL 1e-6
#define GENTLE 1.0

static inline tb_approach approach_from(const tb_facet *f, tb_vec3 point, tb_vec3 normal) {
    tb_vec3 lowest = tb_support(f->b, tb_negate(normal));
    return (tb_approach){normal, lowest, tb_dot(normal, tb_subtract(lowest, point)) - f->b->shape->radius};
}

static tb_vec3 vertex_of(const tb_facet *f, int index) {
    return tb_collider_point(f->a, tb_shape_vertex(f->a->shape, index));
}

// Returns false if b is on the other side of the mesh than it seems. Under a ridge lies a valley, so a b that
// is just behind a valley's other face is really over the ridge, where that face will find it. Farther off,
// that face's plane says nothing of the mesh.
static bool find_folds(tb_facet *f, double side) {
    const tb_border *border = &f->a->shape->mesh->borders[f->a->triangle];
    tb_vec3 scale = f->a->shape->scale;
    f->peaks = border->peaks[side * scale.x * scale.y * scale.z < 0];
    for (int k = 0; k < 3; k++) {
        tb_vec3 out = tb_cross(tb_subtract(f->corners[(k + 1) % 3], f->corners[k]), f->up);
        f->outward[k] = tb_scale(out, side / tb_length(out));
        f->folds[k] = TB_ROUGH;
        if (border->across[k] < 0)
            continue;
        f->beyond[k] = vertex_of(f, border->across[k]);
        tb_vec3 far = tb_subtract(f->beyond[k], f->corners[k]),
                center = tb_subtract(f->b->center, f->corners[k]);
        double run = tb_dot(far, f->outward[k]), drop = -tb_dot(far, f->up);
        if (!(fabs(drop) < GENTLE * run))
            continue;
        f->falls[k] = drop / run;
        f->folds[k] = f->falls[k] > LEVEL ? TB_RIDGE : f->falls[k] < -LEVEL ? TB_VALLEY : TB_FLAT;
        if (f->folds[k] == TB_VALLEY &&
            tb_dot(center, tb_add_scaled(f->up, f->outward[k], f->falls[k])) < 0 &&
            tb_is_over_neighbour(f, k, f->b->center))
            return false;
    }
    return true;
}

static bool nears_rough_edge(const tb_facet *f) {
    for (int k = 0; k < 3; k++)
        if (f->folds[k] == TB_ROUGH &&
            tb_collider_reach(f->b, f->outward[k]) + f->near.margin > tb_dot(f->outward[k], f->corners[k]))
            return true;
    return false;
}

// ---- Ridges ----
//
// Seen along a ridge, with x outward and y up, a normal is (t, 1) for a t from 0 to the neighbour's fall. The
// gap grows with t while b's lowest point lies beyond that normal, so the best t can be bracketed.

typedef struct {
    tb_approach approach;
    double t, x, y;
    double beyond; // x - t y
} sounding;

static inline sounding sounding_of(const tb_facet *f, int edge, double t, tb_approach found) {
    tb_vec3 offset = tb_subtract(found.lowest, f->corners[edge]);
    double x = tb_dot(offset, f->outward[edge]), y = tb_dot(offset, f->up);
    return (sounding){found, t, x, y, x - t * y};
}

static sounding sound(const tb_facet *f, int edge, double t) {
    tb_vec3 normal = tb_scale(tb_add_scaled(f->up, f->outward[edge], t), 1 / sqrt(1 + t * t));
    return sounding_of(f, edge, t, approach_from(f, f->corners[edge], normal));
}

// The best t if b were just the segment between the two points, which for flat sides it soon is.
static double best_for_chord(const sounding *low, const sounding *high) {
    double t = low->x > high->x ? (high->y - low->y) / (low->x - high->x) : INFINITY;
    if (low->y > 0 && low->x < t * low->y)
        return low->x / low->y;
    return high->y > 0 && high->x > t * high->y ? high->x / high->y : t;
}

// Chords take turns with false position, which is the quicker on a curved side.
static tb_approach approach_ridge(const tb_facet *f, int edge, tb_approach face) {
    sounding low = sounding_of(f, edge, 0, face), high = sound(f, edge, f->falls[edge]);
    if (high.beyond >= 0)
        return high.approach;
    tb_approach best = high.approach.gap > face.gap ? high.approach : face;
    double fine = 1e-3 * f->near.tolerance;
    for (int i = 0; i < MOST_STEPS && best.gap <= f->near.margin; i++) {
        double t = i % 2 ? low.t + (high.t - low.t) * low.beyond / (low.beyond - high.beyond)
                         : tb_clamp(best_for_chord(&low, &high), low.t, high.t);
        sounding next = sound(f, edge, t);
        best = next.approach.gap > best.gap ? next.approach : best;
        double hoped = tb_min(t * low.x + low.y, t * high.x + high.y);
        if (i % 2 ? fabs(next.beyond) <= fine : t * next.x + next.y >= hoped - 1e-4 * fine)
            break;
        *(next.beyond > 0 ? &low : &high) = next;
    }
    return best;
}

// ---- Peaks ----

static bool stands_out(const tb_facet *f, int vertex, tb_vec3 normal) {
    const tb_shape *shape = f->a->shape;
    const tb_mesh *mesh = shape->mesh;
    tb_vec3 own = tb_multiply(tb_into_collider(f->a, normal), shape->scale);
    double level = tb_dot(own, mesh->vertices[vertex]) + 0.01 * f->near.tolerance;
    for (int i = mesh->fan_starts[vertex]; i < mesh->fan_starts[vertex + 1]; i++)
        for (int k = 0; k < 3; k++)
            if (tb_dot(own, mesh->vertices[mesh->triangles[mesh->fans[i]].at[k]]) > level)
                return false;
    return true;
}

static void measure_peak(const tb_facet *f, int corner, tb_relief_memory *memory) {
    int vertex = f->a->shape->mesh->triangles[f->a->triangle].at[corner];
    if (memory->peak == vertex + 1)
        return;
    memory->peak = vertex + 1;
    memory->parting = tb_part_point(f->b, f->corners[corner]);
    memory->sunk = memory->parting.gap < -TB_DEEP * f->near.tolerance;
    memory->touches = stands_out(f, vertex, tb_negate(memory->parting.normal));
}

static bool is_near(const tb_facet *f, tb_vec3 point) {
    tb_vec3 beyond =
        tb_subtract(tb_absolute(tb_into_collider(f->b, tb_subtract(point, f->b->center))), f->b->shape->half);
    return tb_max(beyond.x, tb_max(beyond.y, beyond.z)) <= f->b->shape->radius + f->near.margin;
}

// ---- The patch ----

// Whether the triangle lies off one side of the box around b.
static bool is_beside(const tb_facet *f) {
    const tb_collider *b = f->b;
    for (int axis = 0; axis < 3; axis++) {
        double middle = tb_dot(b->axes[axis], b->center),
               reach = tb_component(b->shape->half, axis) + b->shape->radius + f->near.margin;
        double p = tb_dot(b->axes[axis], f->corners[0]), q = tb_dot(b->axes[axis], f->corners[1]),
               r = tb_dot(b->axes[axis], f->corners[2]);
        if (tb_min(p, tb_min(q, r)) > middle + reach || tb_max(p, tb_max(q, r)) < middle - reach)
            return true;
    }
    return false;
}

// Returns the corner that is nearest to b, or -1. Sets `sunk` if one is deep within it.
static int approach_peaks(const tb_facet *f, tb_relief_memory *memory, tb_approach *best, bool *sunk) {
    for (int k = 0; k < 3; k++) {
        if (!(f->peaks >> k & 1) || !is_near(f, f->corners[k]))
            continue;
        measure_peak(f, k, memory);
        *sunk |= memory->sunk;
        tb_vec3 normal = tb_negate(memory->parting.normal);
        if (memory->touches && memory->parting.gap > best->gap && tb_dot(normal, f->up) > 0.1) {
            *best = (tb_approach){
                normal, tb_add_scaled(f->corners[k], normal, memory->parting.gap + f->b->shape->radius),
                memory->parting.gap};
            return k;
        }
    }
    return -1;
}

static bool finish_patch(const tb_facet *f, tb_approach face, tb_relief_memory *memory, tb_patch *patch,
                         tb_patch_point *lead) {
    tb_approach best = face;
    bool outside = false, sunk = false;
    for (int k = 0; k < 3 && best.gap <= f->near.margin; k++) {
        if (tb_dot(f->outward[k], tb_subtract(face.lowest, f->corners[k])) <= 0)
            continue;
        tb_approach other = f->folds[k] == TB_RIDGE ? approach_ridge(f, k, face) : face;
        best = other.gap > best.gap ? other : best;
        outside = true;
    }
    int peak = outside && best.gap <= f->near.margin ? approach_peaks(f, memory, &best, &sunk) : -1;
    if (best.gap > f->near.margin)
        return true;
    *lead = (tb_patch_point){tb_add_scaled(best.lowest, best.normal, -f->b->shape->radius), best.gap, false};
    return tb_clip_to_facet(f, &best, peak >= 0, patch) && !sunk;
}

bool tb_find_relief_patch(const tb_collider *triangle, const tb_collider *b, tb_nearness near,
                          tb_relief_memory *memory, tb_patch *patch, tb_patch_point *lead) {
    tb_facet f;
    f.a = triangle;
    f.b = b;
    f.near = near;
    for (int k = 0; k < 3; k++)
        f.corners[k] = tb_collider_point(triangle, triangle->corners[k]);
    patch->count = 0;
    patch->gap = lead->gap = INFINITY;
    if (is_beside(&f))
        return true;
    tb_vec3 area = tb_cross(tb_subtract(f.corners[1], f.corners[0]), tb_subtract(f.corners[2], f.corners[0]));
    double side = tb_dot(area, tb_subtract(b->center, f.corners[0])) < 0 ? -1 : 1;
    f.up = tb_scale(area, side / tb_length(area));
    tb_approach face = approach_from(&f, f.corners[0], f.up);
    if (face.gap > near.margin)
        return true;
    bool over = find_folds(&f, side);
    return !over || (!nears_rough_edge(&f) && finish_patch(&f, face, memory, patch, lead));
}
