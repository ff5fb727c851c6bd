#include "sim/collide/facet.h"

#include "sim/collide/seams.h"

// The triangle's prism along the patch's normal.
typedef struct {
    const tb_facet *f;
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
    c->doubtful |= gap < -TB_DEEP * c->f->near.tolerance;
}

bool tb_is_over_neighbour(const tb_facet *f, int edge, tb_vec3 point) {
    tb_vec3 from = f->beyond[edge], offset = tb_subtract(point, from), across = tb_cross(f->up, offset);
    return tb_dot(offset, f->outward[edge]) <= 0 &&
           tb_dot(across, tb_subtract(f->corners[edge], from)) *
                   tb_dot(across, tb_subtract(f->corners[(edge + 1) % 3], from)) <=
               0;
}

// A face goes on under a neighbour that is level or rises, for the corners that may come across before the
// contacts are made again. One that comes along that neighbour lies slightly within it, and so reaches the
// face before it is over it.
static inline void add_corner(clipping *c, const measured *p) {
    const tb_facet *f = c->f;
    double gap = p->height - f->b->shape->radius,
           reach = gap > 0 ? f->near.margin : TB_SEAM_WIDTH * f->near.tolerance;
    for (int k = 0; k < 3; k++)
        if (p->beyond[k] > c->slack &&
            (f->folds[k] > TB_VALLEY || p->beyond[k] > reach ||
             !tb_is_over_neighbour(f, k, tb_add_scaled(p->at, c->patch->normal, -p->height))))
            return;
    add_spot(c, p->at, gap, false);
}

// Between its corners, an edge of b can touch only a ridge.
static void add_crossings(clipping *c, const measured *from, const measured *to) {
    for (int k = 0; k < 3; k++) {
        double start = from->beyond[k] - c->slack, end = to->beyond[k] - c->slack;
        if ((start > 0) == (end > 0))
            continue;
        double share = start / (start - end);
        bool inside = true, on_ridge = c->f->folds[k] == TB_RIDGE;
        for (int other = (k + 1) % 3; other != k; other = (other + 1) % 3) {
            double beyond = from->beyond[other] + share * (to->beyond[other] - from->beyond[other]);
            inside &= beyond <= 2 * c->slack;
            on_ridge |= c->f->folds[other] == TB_RIDGE && beyond >= -2 * c->slack;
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

static clipping start_clipping(const tb_facet *f, tb_vec3 normal, tb_patch *patch) {
    clipping c = {.f = f, .patch = patch, .slack = 0.1 * f->near.tolerance};
    c.rise = tb_scale(f->up, 1 / tb_dot(f->up, normal));
    for (int k = 0; k < 3; k++) // measures in the face, at the foot of the normal
        c.walls[k] = tb_add_scaled(f->outward[k], c.rise, -tb_dot(f->outward[k], normal));
    return c;
}

static void clip(clipping *c, const tb_approach *best) {
    tb_outline outline;
    tb_find_outline(c->f->b, tb_negate(best->normal), &outline);
    measured points[TB_MOST_OUTLINE], lowest = measure(c, best->lowest);
    double least = INFINITY;
    int count = outline.count;
    for (int i = 0; i < count; i++) {
        points[i] = measure(c, outline.corners[i]);
        add_corner(c, &points[i]);
        if (i > 0)
            add_crossings(c, &points[i - 1], &points[i]);
        least = tb_min(least, tb_dot(best->normal, tb_subtract(outline.corners[i], best->lowest)));
    }
    if (least > 0.1 * c->slack) // a round end is a polygon in the outline
        add_corner(c, &lowest);
    if (count > 2)
        add_crossings(c, &points[count - 1], &points[0]);
    for (int k = 0; k < 3 && count > 2; k++)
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

bool tb_clip_to_facet(const tb_facet *f, const tb_approach *best, bool at_peak, tb_patch *patch) {
    patch->normal = best->normal;
    clipping c = start_clipping(f, best->normal, patch);
    clip(&c, best);
    if (at_peak && patch->gap > best->gap + 0.1 * c.slack)
        add_spot(&c, best->lowest, best->gap, true);
    for (int i = 0; i < patch->count; i++)
        c.doubtful |= patch->spots[i].gap < 0 && !is_real(&c, &patch->spots[i]);
    return !c.doubtful;
}
