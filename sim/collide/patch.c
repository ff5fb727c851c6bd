#include "sim/collide/patch.h"

#include "sim/collide/edges.h"

// An overlap of this many tolerances is shallow: any normal that fits the two surfaces will serve for it.
enum { SHALLOW = 20 };

typedef struct {
    tb_patch *patch;
    double radius_a, radius_b, margin, slack;
} clipping;

// `point` is on the core of a or of b, and the other core is `apart` from it along the normal.
static void add_spot(const clipping *c, tb_vec3 point, bool is_on_a, double apart, bool follows_a) {
    tb_patch *patch = c->patch;
    double gap = apart - c->radius_a - c->radius_b;
    if (!(gap <= c->margin))
        return;
    patch->spots[patch->count++] =
        (tb_patch_point){tb_four_of(tb_add_scaled(point, patch->normal, (is_on_a ? apart : 0) - c->radius_b)),
                         (float)gap, follows_a};
    patch->gap = tb_min(gap, patch->gap);
}

// A polygon's prism along the normal. Its walls are raised only when a point is near enough to need them.
typedef struct {
    const tb_outline *polygon;
    tb_vec3 rise; // of the distance to it from the other side's core
    tb_vec3 outward[TB_MOST_OUTLINE];
    double level[TB_MOST_OUTLINE];
    int count;
} prism;

static inline void start_prism(const clipping *c, const tb_outline *polygon, bool is_of_b, prism *p) {
    p->polygon = polygon;
    p->rise = tb_scale(polygon->normal, (is_of_b ? -1 : 1) / tb_dot(polygon->normal, c->patch->normal));
    p->count = 0;
}

static inline double height_over(const prism *p, tb_vec3 point) {
    return tb_dot(p->rise, tb_subtract(point, p->polygon->corners[0]));
}

static inline bool is_near(const clipping *c, double apart) {
    return apart - c->radius_a - c->radius_b <= c->margin;
}

static void raise_walls(const clipping *c, prism *p) {
    const tb_vec3 *corners = p->polygon->corners;
    int count = p->count = p->polygon->count;
    tb_vec3 normal = c->patch->normal, area = tb_cross(tb_subtract(corners[count / 3], corners[0]),
                                                       tb_subtract(corners[2 * count / 3], corners[0]));
    normal = tb_dot(area, normal) < 0 ? tb_negate(normal) : normal;
    for (int i = 0, last = count - 1; i < count; last = i++) {
        p->outward[i] = tb_cross(tb_subtract(corners[i], corners[last]), normal);
        p->level[i] = tb_dot(p->outward[i], corners[i]) + c->slack * tb_length(p->outward[i]);
    }
}

// Finds the shares of the way between which a segment is inside. Returns false if it is nowhere.
static bool clip_segment(const prism *walls, tb_vec3 from, tb_vec3 to, double *enter, double *leave) {
    *enter = 0;
    *leave = 1;
    for (int i = 0; i < walls->count; i++) {
        double start = tb_dot(walls->outward[i], from) - walls->level[i],
               end = tb_dot(walls->outward[i], to) - walls->level[i];
        if (start > 0 && end > 0)
            return false;
        if (start > 0)
            *enter = tb_max(*enter, start / (start - end));
        else if (end > 0)
            *leave = tb_min(*leave, start / (start - end));
    }
    return *enter <= *leave;
}

static void clip_edges(const clipping *c, const tb_outline *edges, bool are_on_a, const tb_outline *polygon) {
    prism walls;
    start_prism(c, polygon, are_on_a, &walls);
    for (int i = 0; i < (edges->count > 2 ? edges->count : 1); i++) {
        tb_vec3 from = edges->corners[i], to = edges->corners[i + 1 < edges->count ? i + 1 : 0];
        double enter = 0, leave = 0, start = height_over(&walls, from), end = height_over(&walls, to);
        if (!is_near(c, tb_min(start, end)))
            continue;
        if (!walls.count)
            raise_walls(c, &walls);
        if (!clip_segment(&walls, from, to, &enter, &leave))
            continue;
        from = tb_lerp(edges->corners[i], to, enter);
        add_spot(c, from, are_on_a, height_over(&walls, from), are_on_a);
        to = tb_lerp(edges->corners[i], to, leave);
        if (leave < 1 || edges->count == 2)
            add_spot(c, to, are_on_a, height_over(&walls, to), are_on_a);
    }
}

static inline bool is_inside(const prism *walls, tb_vec3 point) {
    for (int i = 0; i < walls->count; i++)
        if (tb_dot(walls->outward[i], point) > walls->level[i])
            return false;
    return true;
}

static void add_inner_corners(const clipping *c, const tb_outline *a, const tb_outline *b) {
    prism walls;
    start_prism(c, b, true, &walls);
    for (int i = 0; i < a->count; i++) {
        double height = height_over(&walls, a->corners[i]);
        if (!is_near(c, height))
            continue;
        if (!walls.count)
            raise_walls(c, &walls);
        if (is_inside(&walls, a->corners[i]))
            add_spot(c, a->corners[i], true, height, true);
    }
}

// The ends of the stretch over which two segments lie along each other.
static void clip_side_by_side(const clipping *c, const tb_outline *a, const tb_outline *b) {
    tb_vec3 normal = c->patch->normal, run = tb_subtract(a->corners[1], a->corners[0]);
    tb_vec3 flat = tb_add_scaled(run, normal, -tb_dot(run, normal));
    double square = tb_dot(flat, flat), ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = tb_dot(flat, tb_subtract(b->corners[i], a->corners[0])) / square;
    if (!(fabs(ends[1] - ends[0]) > 1e-9) || tb_max(ends[0], ends[1]) < 0 || tb_min(ends[0], ends[1]) > 1)
        return;
    for (int i = 0; i < 2; i++) {
        double along = tb_clamp(ends[i], 0, 1);
        tb_vec3 on_b = tb_lerp(b->corners[0], b->corners[1], (along - ends[0]) / (ends[1] - ends[0]));
        tb_vec3 between = tb_subtract(on_b, tb_add_scaled(a->corners[0], run, along));
        if (tb_length(tb_cross(between, normal)) <= 200 * c->slack)
            add_spot(c, on_b, false, tb_dot(between, normal), false);
    }
}

// A segment that lies along a face's edge touches it all the way, though the least skew takes one end off the
// face.
static void clip_along_edge(const clipping *c, tb_outline *a, tb_outline *b) {
    tb_outline *polygon = a->count > 2 ? a : b;
    if (fabs(tb_dot(polygon->normal, c->patch->normal)) > 1 - 1e-9)
        return;
    tb_keep_leading_edge(polygon, polygon == a ? c->patch->normal : tb_negate(c->patch->normal));
    clip_side_by_side(c, a, b);
}

static clipping start_patch(const tb_collider *a, const tb_collider *b, tb_vec3 normal, tb_nearness near,
                            tb_patch *patch) {
    patch->normal = normal;
    patch->gap = INFINITY;
    patch->count = 0;
    return (clipping){patch, a->shape->radius, b->shape->radius, near.margin, 0.1 * near.tolerance};
}

void tb_clip_patch(const tb_collider *a, const tb_collider *b, tb_vec3 normal, tb_nearness near,
                   tb_patch *patch) {
    clipping c = start_patch(a, b, normal, near, patch);
    tb_outline on_a, on_b;
    tb_find_outline(a, normal, &on_a);
    tb_find_outline(b, tb_negate(normal), &on_b);
    for (int i = 0; i < on_b.count && on_a.count == 0; i++)
        add_spot(&c, on_b.corners[i], false, tb_dot(normal, tb_subtract(on_b.corners[i], a->center)), false);
    if (on_a.count > 2)
        clip_edges(&c, &on_b, false, &on_a);
    if (on_a.count > 2 && on_b.count > 2)
        add_inner_corners(&c, &on_a, &on_b);
    else if (on_a.count > 0 && on_b.count > 2)
        clip_edges(&c, &on_a, true, &on_b);
    else if (on_a.count == 2 && on_b.count == 2)
        clip_side_by_side(&c, &on_a, &on_b);
    if ((on_a.count > 2 && on_b.count == 2) || (on_a.count == 2 && on_b.count > 2))
        clip_along_edge(&c, &on_a, &on_b);
}

// A face's normal is right if some point of the patch has the whole gap along it. That spares the search, and
// keeps the normal of a resting body steady.
static bool try_face(const tb_collider *a, const tb_collider *b, const tb_collider *owner, tb_vec3 hint,
                     tb_nearness near, tb_patch *patch) {
    double sign = owner == a ? 1 : -1;
    int face = tb_nearest_face(owner, tb_scale(hint, sign));
    if (face < 0)
        return false;
    tb_vec3 normal = tb_scale(tb_face_normal(owner, face), sign);
    double gap = tb_dot(normal, hint) > 0.99 ? tb_gap_along(a, b, normal) : -INFINITY;
    if (gap < -SHALLOW * near.tolerance)
        return false;
    if (gap > near.margin)
        start_patch(a, b, normal, near, patch);
    else
        tb_clip_patch(a, b, normal, near, patch);
    return gap > near.margin || patch->gap <= gap + 0.01 * near.tolerance;
}

static bool is_round_cylinder(const tb_collider *collider) {
    return collider->shape->type == TB_CYLINDER && collider->shape->half.x == collider->shape->half.z;
}

// A cylinder that is touched on its side is the capsule around it, whose core is quick to measure from.
static bool try_sides(const tb_collider *a, const tb_collider *b, tb_vec3 hint, tb_nearness near,
                      tb_parting *parting) {
    if (!is_round_cylinder(a) && !is_round_cylinder(b))
        return false;
    tb_collider colliders[2] = {*a, *b};
    tb_shape capsules[2];
    for (int i = 0; i < 2; i++)
        if (is_round_cylinder(&colliders[i])) {
            tb_vec3 half = colliders[i].shape->half;
            capsules[i] = (tb_shape){.type = TB_CAPSULE, .half.y = half.y, .radius = half.x};
            colliders[i].shape = &capsules[i];
        }
    *parting = tb_part_again(&colliders[0], &colliders[1], hint, SHALLOW * near.tolerance, near.margin);
    if (is_round_cylinder(b))
        parting->on_b = tb_add_scaled(parting->on_b, parting->normal, -b->shape->half.x);
    return parting->gap > near.margin ||
           (parting->gap >= -SHALLOW * near.tolerance &&
            !(is_round_cylinder(a) && fabs(tb_dot(a->axes[1], parting->normal)) > 1e-6) &&
            !(is_round_cylinder(b) && fabs(tb_dot(b->axes[1], parting->normal)) > 1e-6));
}

// Where a ball is one side, the nearest point is all there is.
static bool part_by_ball(const tb_collider *a, const tb_collider *b, tb_arc arc, double margin,
                         tb_parting *parting, bool *follows_a) {
    tb_shape_type ball = a->shape->type == TB_TORUS || b->shape->type == TB_TORUS ? TB_TORUS : TB_SPHERE;
    if (a->shape->type != ball && b->shape->type != ball)
        return false;
    *follows_a = b->shape->type != ball;
    const tb_collider *round = *follows_a ? a : b, *other = *follows_a ? b : a;
    *parting = ball == TB_TORUS ? tb_part_arc(other, round, arc.number, margin, arc.for_contact)
                                : tb_part_point(other, round->center);
    if (ball == TB_SPHERE)
        parting->gap -= round->shape->radius;
    if (*follows_a)
        *parting = tb_reverse_parting(*parting, other, round);
    return true;
}

void tb_find_patch(const tb_collider *a, const tb_collider *b, tb_arc arc, tb_vec3 hint, tb_nearness near,
                   tb_patch *patch) {
    tb_parting parting;
    bool follows_a = false, by_ball = part_by_ball(a, b, arc, near.margin, &parting, &follows_a);
    if (!by_ball && a->shape->type == TB_PLANE) {
        parting = tb_part_convex(a, b, near.margin);
    } else if (!by_ball) {
        if (try_face(a, b, a, hint, near, patch) || try_face(a, b, b, hint, near, patch))
            return;
        hint = a->triangle < 0 ? hint : TB_ZERO; // a seam is told by a slight lean of the normal
        if (!tb_part_edges(a, b, hint, SHALLOW * near.tolerance, near.margin, &parting) &&
            !try_sides(a, b, hint, near, &parting))
            parting = tb_part_again(a, b, hint, SHALLOW * near.tolerance, near.margin);
        follows_a = a->shape->type == TB_ELLIPSOID;
    }
    clipping c = start_patch(a, b, parting.normal, near, patch);
    if (!(parting.gap <= near.margin))
        return;
    if (!by_ball)
        tb_clip_patch(a, b, parting.normal, near, patch);
    for (int i = 0; i < patch->count; i++) // the slack extends a steep face
        patch->spots[i].gap = (float)tb_max(patch->spots[i].gap, parting.gap);
    patch->gap = tb_max(patch->gap, parting.gap);
    if (patch->gap > parting.gap + 0.01 * near.tolerance)
        add_spot(&c, parting.on_b, false, parting.gap + c.radius_a + c.radius_b, follows_a);
}
