#include "sim/collide/distance.h"

#include "sim/collide/box_gap.h"
#include "sim/collide/parting.h"

// The collider of a shape, measured from `origin` so that its digits are not spent on a far position.
static tb_collider placed(const tb_shape *shape, tb_transform frame, tb_vec3 origin) {
    frame.position = tb_subtract(frame.position, origin);
    return tb_collider_of(shape, tb_attach(frame, shape->place));
}

static bool is_whole_mesh(const tb_collider *collider) {
    return collider->shape->type == TB_MESH && collider->triangle < 0;
}

static double reach_of(const tb_collider *collider, tb_vec3 direction) {
    if (!is_whole_mesh(collider))
        return tb_collider_reach(collider, direction);
    const tb_mesh *mesh = collider->shape->mesh;
    tb_vec3 local = tb_into_collider(collider, direction);
    double most = -INFINITY;
    for (int i = 0; i < 3 * mesh->triangle_count; i++)
        most =
            tb_max(most, tb_dot(local, tb_shape_vertex(collider->shape, mesh->triangles[i / 3].at[i % 3])));
    return most + tb_dot(direction, collider->center);
}

double tb_shape_reach(const tb_shape *shape, tb_transform frame, tb_vec3 direction) {
    tb_collider collider = placed(shape, frame, (tb_vec3){0, 0, 0});
    if (shape->type == TB_PLANE && tb_length(tb_subtract(direction, collider.axes[1])) > 1e-6)
        return INFINITY;
    return reach_of(&collider, direction);
}

// A search of a mesh for the least of some measure between its triangles and another collider.
typedef struct {
    tb_search search;
    tb_collider triangle;
    const tb_collider *other;
    tb_vec3 travel; // of the other collider
    double least;
} query;

static double gap_between(const tb_collider *a, const tb_collider *b, double enough);

static void measure_triangle(tb_search *search, int triangle) {
    query *q = (query *)search;
    tb_choose_triangle(&q->triangle, triangle);
    q->least = tb_min(gap_between(&q->triangle, q->other, search->range), q->least);
    search->range = tb_clamp(q->least, 0, search->range);
}

static double gap_between(const tb_collider *a, const tb_collider *b, double enough) {
    if (a->shape->type == TB_PLANE)
        return -reach_of(b, tb_negate(a->axes[1])) - tb_dot(a->axes[1], a->center);
    if (is_whole_mesh(a)) {
        query q = {{.range = tb_max(enough, 0), .visit = measure_triangle}, *a, b, .least = INFINITY};
        tb_aim_search(&q.search, a, b);
        tb_search_mesh(a->shape->mesh, a->shape->scale, &q.search);
        return q.least;
    }
    if (b->shape->type == TB_PLANE || is_whole_mesh(b))
        return gap_between(b, a, enough);
    if (b->shape->type == TB_SPHERE)
        return tb_part_point(a, b->center).gap - b->shape->radius;
    if (a->shape->type == TB_SPHERE || (a->shape->type == TB_TORUS && b->shape->type != TB_TORUS))
        return gap_between(b, a, enough);
    if (b->shape->type != TB_TORUS)
        return tb_part_convex(a, b, enough).gap;
    double least = INFINITY;
    for (int arc = 0; arc < TB_ARCS; arc++)
        least = tb_min(least, tb_part_arc(a, b, arc, tb_min(least, enough), false).gap);
    return least;
}

double tb_shape_gap(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b,
                    double enough) {
    if (a->type > b->type)
        return tb_shape_gap(b, frame_b, a, frame_a, enough);
    if (b->type <= TB_SPHERE)
        return tb_box_gap(a, tb_attach(frame_a, a->place), b, tb_attach(frame_b, b->place), enough);
    tb_collider collider_a = placed(a, frame_a, frame_a.position),
                collider_b = placed(b, frame_b, frame_a.position);
    return gap_between(&collider_a, &collider_b, enough);
}

static double first_touch(const tb_collider *a, tb_vec3 travel, const tb_collider *b);

static void sweep_triangle(tb_search *search, int triangle) {
    query *q = (query *)search;
    tb_choose_triangle(&q->triangle, triangle);
    q->least = tb_min(first_touch(q->other, q->travel, &q->triangle), q->least);
    search->range = tb_min(q->least, search->range);
}

// Each advance closes the gap along the normal, and so cannot pass a convex collider. Within the outline of a
// torus, only the gap itself is a safe advance.
static double advance_to_touch(const tb_collider *a, tb_vec3 travel, const tb_collider *b) {
    enum { MOST_ADVANCES = 64, MOST_CREEPS = 20000 };
    double share = 0, length = tb_length(travel), near = 1e-9 * (tb_collider_size(a) + tb_collider_size(b));
    tb_collider moved = *a;
    for (int i = 0; i < MOST_ADVANCES; i++) {
        tb_parting parting = tb_part_convex(b, &moved, INFINITY);
        double closing = -tb_dot(parting.normal, travel);
        if (parting.gap <= near)
            break;
        if (closing <= 0 || (share += parting.gap / closing) > 1 + 1e-12)
            return INFINITY;
        moved.center = tb_add_scaled(a->center, travel, share);
    }
    if (a->shape->type != TB_TORUS && b->shape->type != TB_TORUS)
        return tb_min(share, 1);
    for (int i = 0; i < MOST_CREEPS && share <= 1; i++) {
        moved.center = tb_add_scaled(a->center, travel, share);
        double gap = gap_between(&moved, b, INFINITY);
        if (gap <= 100 * near)
            return share;
        share = length > 0 ? share + gap / length : INFINITY;
    }
    return INFINITY;
}

static double first_touch(const tb_collider *a, tb_vec3 travel, const tb_collider *b) {
    if (b->shape->type == TB_PLANE) {
        double gap = gap_between(b, a, INFINITY), closing = -tb_dot(b->axes[1], travel);
        return gap <= 0 ? 0 : gap <= closing ? gap / closing : INFINITY;
    }
    if (a->shape->type == TB_PLANE || (is_whole_mesh(a) && !is_whole_mesh(b)))
        return first_touch(b, tb_negate(travel), a);
    if (!is_whole_mesh(b))
        return advance_to_touch(a, travel, b);
    query q = {
        {.travel = tb_into_collider(b, travel), .range = tb_length(travel) > 0, .visit = sweep_triangle},
        *b,
        a,
        travel,
        INFINITY};
    tb_aim_search(&q.search, b, a);
    tb_search_mesh(b->shape->mesh, b->shape->scale, &q.search);
    return q.least;
}

double tb_shape_sweep(const tb_shape *a, tb_transform frame_a, tb_vec3 travel, const tb_shape *b,
                      tb_transform frame_b) {
    if (a->type == TB_PLANE && b->type == TB_PLANE)
        return INFINITY;
    tb_collider collider_a = placed(a, frame_a, frame_a.position),
                collider_b = placed(b, frame_b, frame_a.position);
    return first_touch(&collider_a, travel, &collider_b);
}

// Counts the triangles that a line along x crosses, before and after its middle.
typedef struct {
    tb_search search;
    tb_collider triangle;
    int crossings[2];
} crossing_count;

// Each edge is judged from its lower end, so a line through one crosses just one of the triangles that share
// it.
static void count_crossing(tb_search *search, int triangle) {
    crossing_count *count = (crossing_count *)search;
    tb_choose_triangle(&count->triangle, triangle);
    const tb_vec3 *c = count->triangle.corners;
    bool within = false;
    for (int i = 0; i < 3; i++) {
        tb_vec3 p = tb_subtract(c[i], search->center), q = tb_subtract(c[(i + 1) % 3], search->center);
        if ((p.y > 0) != (q.y > 0))
            within ^= p.y > 0 ? q.z * p.y > p.z * q.y : p.z * q.y > q.z * p.y;
    }
    tb_vec3 normal = tb_cross(tb_subtract(c[1], c[0]), tb_subtract(c[2], c[0]));
    count->crossings[tb_dot(normal, tb_subtract(c[0], search->center)) * normal.x > 0] += within;
}

bool tb_shape_contains(const tb_shape *shape, tb_transform frame, tb_vec3 point) {
    tb_vec3 local = tb_to_local(tb_attach(frame, shape->place), point);
    tb_vec3 beyond = tb_subtract(tb_absolute(local), shape->half);
    if (shape->type == TB_PLANE)
        return local.y <= 0;
    if (tb_length((tb_vec3){tb_max(beyond.x, 0), tb_max(beyond.y, 0), tb_max(beyond.z, 0)}) > shape->radius)
        return false;
    if (shape->type <= TB_SPHERE)
        return true;
    tb_collider collider = tb_collider_of(shape, (tb_transform){.rotation = TB_NO_ROTATION});
    if (shape->type == TB_MESH) {
        crossing_count count = {
            {.center = local, .half.x = 2 * shape->half.x, .visit = count_crossing}, collider, {0}};
        tb_search_mesh(shape->mesh, shape->scale, &count.search);
        return count.crossings[0] % 2 && count.crossings[1] % 2;
    }
    if (shape->type == TB_TORUS)
        return tb_part_point(&collider, local).gap <= 0;
    if (shape->type == TB_HULL) {
        const tb_mesh *hull = shape->mesh;
        for (int i = 0; i < hull->face_count; i++)
            if (tb_dot(tb_face_normal(&collider, i),
                       tb_subtract(local, tb_shape_vertex(shape, hull->corners[hull->faces[i].first]))) > 0)
                return false;
        return true;
    }
    tb_vec3 unit = {local.x / shape->half.x, local.y / shape->half.y, local.z / shape->half.z};
    double out = sqrt(unit.x * unit.x + unit.z * unit.z);
    return shape->type == TB_ELLIPSOID ? tb_length(unit) <= 1
                                       : out <= (shape->type == TB_CONE ? (1 - unit.y) / 2 : 1);
}
