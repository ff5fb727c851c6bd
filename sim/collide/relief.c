#include "sim/collide/relief.h"

#include "sim/collide/seams.h"

enum { MOST_STEPS = 16, DEEP = 250 /* tolerances */ };

// The tangents of the angles by which a neighbour can rise or fall and be level, and be gentle.
#define LEVEL 1e-6
#define GENTLE 1.0

typedef enum { FLAT, VALLEY, RIDGE, ROUGH } fold;

typedef struct {
    const tb_collider *a, *b;
    tb_nearness near;
    tb_vec3 corners[3];
    tb_vec3 up;         // the face's normal, on b's side
    tb_vec3 outward[3]; // in the face, from each edge
    fold folds[3];
    tb_vec3 beyond[3]; // the far corners of the neighbours
    double falls[3];   // of the neighbours: the tangents of their angles below the face
    unsigned peaks;    // a bit for each corner that is one on b's side
} facet;

// A normal, and the point of b's core that is lowest along it.
typedef struct {
    tb_vec3 normal, lowest;
    double gap;
} approach;

static inline approach approach_from(const facet *f, tb_vec3 point, tb_vec3 normal) {
    tb_vec3 lowest = tb_support(f->b, tb_negate(normal));
    return (approach){normal, lowest, tb_dot(normal, tb_subtract(lowest, point)) - f->b->shape->radius};
}

static tb_vec3 vertex_of(const facet *f, int index) {
    return tb_collider_point(f->a, tb_shape_vertex(f->a->shape, index));
}

// Returns false if b is on the other side of the mesh than it seems. Under a ridge lies a valley, so a b that
// is beyond a valley and behind its other face is really over the ridge, where that face will find it.
static bool find_folds(facet *f, double side) {
    const tb_border *border = &f->a->shape->mesh->borders[f->a->triangle];
    tb_vec3 scale = f->a->shape->scale;
    f->peaks = border->peaks[side * scale.x * scale.y * scale.z < 0];
    for (int k = 0; k < 3; k++) {
        tb_vec3 out = tb_cross(tb_subtract(f->corners[(k + 1) % 3], f->corners[k]), f->up);
        f->outward[k] = tb_scale(out, side / tb_length(out));
        f->folds[k] = ROUGH;
        if (border->across[k] < 0)
            continue;
        f->beyond[k] = vertex_of(f, border->across[k]);
        tb_vec3 far = tb_subtract(f->beyond[k], f->corners[k]),
                center = tb_subtract(f->b->center, f->corners[k]);
        double run = tb_dot(far, f->outward[k]), drop = -tb_dot(far, f->up);
        if (!(fabs(drop) < GENTLE * run))
            continue;
        f->falls[k] = drop / run;
        f->folds[k] = f->falls[k] > LEVEL ? RIDGE : f->falls[k] < -LEVEL ? VALLEY : FLAT;
        if (f->folds[k] == VALLEY && tb_dot(center, tb_add_scaled(f->up, f->outward[k], f->falls[k])) < 0)
            return false;
    }
    return true;
}

static bool nears_rough_edge(const facet *f) {
    for (int k = 0; k < 3; k++)
        if (f->folds[k] == ROUGH &&
            tb_collider_reach(f->b, f->outward[k]) + f->near.margin > tb_dot(f->outward[k], f->corners[k]))
            return true;
    return false;
}

// ---- Ridges ----
//
// Seen along a ridge, with x outward and y up, a normal is (t, 1) for a t from 0 to the neighbour's fall. The
// gap grows with t while b's lowest point lies beyond that normal, so the best t can be bracketed.

typedef struct {
    approach approach;
    double t, x, y;
    double beyond; // x - t y
} sounding;

static inline sounding sounding_of(const facet *f, int edge, double t, approach found) {
    tb_vec3 offset = tb_subtract(found.lowest, f->corners[edge]);
    double x = tb_dot(offset, f->outward[edge]), y = tb_dot(offset, f->up);
    return (sounding){found, t, x, y, x - t * y};
}

static sounding sound(const facet *f, int edge, double t) {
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
static approach approach_ridge(const facet *f, int edge, approach face) {
    sounding low = sounding_of(f, edge, 0, face), high = sound(f, edge, f->falls[edge]);
    if (high.beyond >= 0)
        return high.approach;
    approach best = high.approach.gap > face.gap ? high.approach : face;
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

static bool stands_out(const facet *f, int vertex, tb_vec3 normal) {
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

static void measure_peak(const facet *f, int corner, tb_relief_memory *memory) {
    int vertex = f->a->shape->mesh->triangles[f->a->triangle].at[corner];
    if (memory->peak == vertex + 1)
        return;
    memory->peak = vertex + 1;
    memory->parting = tb_part_point(f->b, f->corners[corner]);
    memory->sunk = memory->parting.gap < -DEEP * f->near.tolerance;
    memory->touches = stands_out(f, vertex, tb_negate(memory->parting.normal));
}

static bool is_near(const facet *f, tb_vec3 point) {
    tb_vec3 beyond =
        tb_subtract(tb_absolute(tb_into_collider(f->b, tb_subtract(point, f->b->center))), f->b->shape->half);
    return tb_max(beyond.x, tb_max(beyond.y, beyond.z)) <= f->b->shape->radius + f->near.margin;
}

// ---- Points ----

// The triangle's prism along the patch's normal.
typedef struct {
    const facet *f;
    tb_patch *patch;
    tb_vec3 walls[3], rise; // `rise` measures height above the face along the normal
    double slack;
    bool doubtful;
} clipping;

typedef struct {
    tb_vec3 at;       // on b's core
    double height;    // above the face
    double beyond[3]; // each wall
} measured;

static inline measured measure(const clipping *c, tb_vec3 point) {
    const tb_vec3 *corners = c->f->corners;
    tb_vec3 first = tb_subtract(point, corners[0]);
    return (measured){point,
                      tb_dot(c->rise, first),
                      {tb_dot(c->walls[0], first), tb_dot(c->walls[1], tb_subtract(point, corners[1])),
                       tb_dot(c->walls[2], tb_subtract(point, corners[2]))}};
}

static inline void add_spot(clipping *c, tb_vec3 on_core, double gap, bool follows_a) {
    tb_patch *patch = c->patch;
    if (!(gap <= c->f->near.margin) || patch->count == TB_COUNT(patch->spots))
        return;
    patch->spots[patch->count++] =
        (tb_patch_point){tb_add_scaled(on_core, patch->normal, -c->f->b->shape->radius), gap, follows_a};
    patch->gap = tb_min(patch->gap, gap);
    c->doubtful |= gap < -DEEP * c->f->near.tolerance;
}

static bool is_over_neighbour(const facet *f, int edge, tb_vec3 point) {
    tb_vec3 from = f->beyond[edge], offset = tb_cross(f->up, tb_subtract(point, from));
    return tb_dot(offset, tb_subtract(f->corners[edge], from)) *
               tb_dot(offset, tb_subtract(f->corners[(edge + 1) % 3], from)) <=
           0;
}

// A face goes on a little way under the other side of a valley. A corner that comes along that side lies
// slightly within it, and so reaches the face before it is over it.
static inline void add_corner(clipping *c, const measured *p) {
    const facet *f = c->f;
    for (int k = 0; k < 3; k++)
        if (p->beyond[k] > c->slack &&
            (f->folds[k] != VALLEY || p->beyond[k] > TB_SEAM_WIDTH * f->near.tolerance ||
             !is_over_neighbour(f, k, tb_add_scaled(p->at, c->patch->normal, -p->height))))
            return;
    add_spot(c, p->at, p->height - f->b->shape->radius, false);
}

// Between its corners, an edge of b can touch only a ridge.
static void add_crossings(clipping *c, const measured *from, const measured *to) {
    for (int k = 0; k < 3; k++) {
        double start = from->beyond[k] - c->slack, end = to->beyond[k] - c->slack;
        if ((start > 0) == (end > 0))
            continue;
        double share = start / (start - end);
        bool inside = true, on_ridge = c->f->folds[k] == RIDGE;
        for (int other = (k + 1) % 3; other != k; other = (other + 1) % 3) {
            double beyond = from->beyond[other] + share * (to->beyond[other] - from->beyond[other]);
            inside &= beyond <= 2 * c->slack;
            on_ridge |= c->f->folds[other] == RIDGE && beyond >= -2 * c->slack;
        }
        if (inside && on_ridge)
            add_spot(c, tb_lerp(from->at, to->at, share),
                     from->height + share * (to->height - from->height) - c->f->b->shape->radius, false);
    }
}

static void add_peak_under(clipping *c, const tb_outline *polygon, tb_vec3 peak) {
    tb_vec3 normal = c->patch->normal;
    bool left = false, right = false;
    for (int i = 0, last = polygon->count - 1; i < polygon->count; last = i++) {
        double turn = tb_dot(normal, tb_cross(tb_subtract(polygon->corners[i], peak),
                                              tb_subtract(polygon->corners[last], peak)));
        left |= turn > 0;
        right |= turn < 0;
    }
    double height =
        tb_dot(polygon->normal, tb_subtract(polygon->corners[0], peak)) / tb_dot(polygon->normal, normal);
    if (left != right)
        add_spot(c, tb_add_scaled(peak, normal, height), height - c->f->b->shape->radius, true);
}

static clipping start_clipping(const facet *f, tb_vec3 normal, tb_patch *patch) {
    clipping c = {.f = f, .patch = patch, .slack = 0.1 * f->near.tolerance};
    c.rise = tb_scale(f->up, 1 / tb_dot(f->up, normal));
    for (int k = 0; k < 3; k++) // measures in the face, at the foot of the normal
        c.walls[k] = tb_add_scaled(f->outward[k], c.rise, -tb_dot(f->outward[k], normal));
    return c;
}

static void clip(clipping *c, const approach *best) {
    tb_outline outline;
    tb_find_outline(c->f->b, tb_negate(best->normal), &outline);
    measured points[TB_MOST_OUTLINE], lowest = measure(c, best->lowest);
    double least = INFINITY;
    for (int i = 0; i < outline.count; i++) {
        points[i] = measure(c, outline.corners[i]);
        add_corner(c, &points[i]);
        least = tb_min(least, tb_dot(best->normal, tb_subtract(outline.corners[i], best->lowest)));
    }
    if (least > 0.1 * c->slack) // a round end is a polygon in the outline
        add_corner(c, &lowest);
    for (int i = 0; i < (outline.count > 2 ? outline.count : outline.count - 1); i++)
        add_crossings(c, &points[i], &points[i + 1 < outline.count ? i + 1 : 0]);
    for (int k = 0; k < 3 && outline.count > 2; k++)
        if (c->f->peaks >> k & 1)
            add_peak_under(c, &outline, c->f->corners[k]);
}

// An overlap is real if the way from b's middle to the point leads through the face.
static bool is_real(const clipping *c, const tb_patch_point *spot) {
    measured middle = measure(c, c->f->b->center), end = measure(c, spot->on_b);
    double share = end.height / (end.height - middle.height);
    for (int k = 0; k < 3; k++)
        if (end.beyond[k] + share * (middle.beyond[k] - end.beyond[k]) > TB_SEAM_WIDTH * c->f->near.tolerance)
            return false;
    return true;
}

// ---- The patch ----

// Whether the triangle lies off one side of the box around b.
static bool is_beside(const facet *f) {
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
static int approach_peaks(const facet *f, tb_relief_memory *memory, approach *best, bool *sunk) {
    for (int k = 0; k < 3; k++) {
        if (!(f->peaks >> k & 1) || !is_near(f, f->corners[k]))
            continue;
        measure_peak(f, k, memory);
        *sunk |= memory->sunk;
        tb_vec3 normal = tb_negate(memory->parting.normal);
        if (memory->touches && memory->parting.gap > best->gap && tb_dot(normal, f->up) > 0.1) {
            *best = (approach){
                normal, tb_add_scaled(f->corners[k], normal, memory->parting.gap + f->b->shape->radius),
                memory->parting.gap};
            return k;
        }
    }
    return -1;
}

static bool finish_patch(const facet *f, approach face, tb_relief_memory *memory, tb_patch *patch,
                         tb_patch_point *lead) {
    approach best = face;
    bool outside = false, sunk = false;
    for (int k = 0; k < 3 && best.gap <= f->near.margin; k++) {
        if (tb_dot(f->outward[k], tb_subtract(face.lowest, f->corners[k])) <= 0)
            continue;
        approach other = f->folds[k] == RIDGE ? approach_ridge(f, k, face) : face;
        best = other.gap > best.gap ? other : best;
        outside = true;
    }
    int peak = outside && best.gap <= f->near.margin ? approach_peaks(f, memory, &best, &sunk) : -1;
    if (best.gap > f->near.margin)
        return true;
    patch->normal = best.normal;
    *lead = (tb_patch_point){tb_add_scaled(best.lowest, best.normal, -f->b->shape->radius), best.gap, false};
    clipping c = start_clipping(f, best.normal, patch);
    clip(&c, &best);
    if (peak >= 0 && patch->gap > best.gap + 0.1 * c.slack)
        add_spot(&c, best.lowest, best.gap, true);
    for (int i = 0; i < patch->count; i++)
        c.doubtful |= patch->spots[i].gap < 0 && !is_real(&c, &patch->spots[i]);
    return !c.doubtful && !sunk;
}

bool tb_find_relief_patch(const tb_collider *triangle, const tb_collider *b, tb_nearness near,
                          tb_relief_memory *memory, tb_patch *patch, tb_patch_point *lead) {
    facet f;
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
    approach face = approach_from(&f, f.corners[0], f.up);
    if (face.gap > near.margin)
        return true;
    bool over = find_folds(&f, side);
    return !over || (!nears_rough_edge(&f) && finish_patch(&f, face, memory, patch, lead));
}
