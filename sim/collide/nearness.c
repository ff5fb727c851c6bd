#include "sim/collide/nearness.h"

#include "sim/collide/distance.h"
#include "sim/collide/parting.h"

typedef struct {
    tb_search search;
    tb_collider a, b; // measured from `origin`
    tb_vec3 origin;
    bool reversed; // the caller's a is b here
    tb_nearness_visitor *visit;
    void *context;
} query;

static void report(const query *q, tb_parting parting) {
    if (!(parting.gap <= q->search.range))
        return;
    double back = q->b.shape->radius + (q->reversed ? 0 : parting.gap);
    q->visit(q->context,
             (tb_nearness){parting.gap, q->reversed ? tb_negate(parting.normal) : parting.normal,
                           tb_add(q->origin, tb_add_scaled(parting.on_b, parting.normal, -back))});
}

static void part_pieces(const query *q) {
    if (q->b.shape->type == TB_SPHERE) {
        tb_parting parting = tb_part_point(&q->a, q->b.center);
        parting.gap -= q->b.shape->radius;
        report(q, parting);
    } else if (q->b.shape->type == TB_TORUS) {
        for (int arc = 0; arc < TB_ARCS; arc++)
            report(q, tb_part_arc(&q->a, &q->b, arc, q->search.range, false));
    } else {
        report(q, tb_part_convex(&q->a, &q->b, q->search.range));
    }
}

static void part_triangle(tb_search *search, int triangle) {
    query *q = (query *)search;
    tb_choose_triangle(&q->a, triangle);
    part_pieces(q);
}

// A query's a is the shape of the lower rank.
static int rank_of(const tb_shape *shape) {
    return shape->type == TB_PLANE || shape->type == TB_MESH ? 0
           : shape->type == TB_SPHERE                        ? 3
           : shape->type == TB_TORUS                         ? 2
                                                             : 1;
}

static tb_collider placed(const tb_shape *shape, tb_transform frame, tb_vec3 origin) {
    frame.position = tb_subtract(frame.position, origin);
    return tb_collider_of(shape, tb_attach(frame, shape->place));
}

void tb_visit_nearness(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b,
                       double range, tb_nearness_visitor *visit, void *context) {
    bool reversed = rank_of(a) > rank_of(b);
    tb_collider first = placed(a, frame_a, frame_b.position), second = placed(b, frame_b, frame_b.position);
    query q = {{.range = range, .visit = part_triangle},
               reversed ? second : first,
               reversed ? first : second,
               frame_b.position,
               reversed,
               visit,
               context};
    if (rank_of(q.b.shape) == 0)
        return;
    if (q.a.shape->type != TB_MESH) {
        part_pieces(&q);
        return;
    }
    tb_aim_search(&q.search, &q.a, &q.b);
    tb_search_mesh(q.a.shape->mesh, q.a.shape->scale, &q.search);
}

static void keep_nearer(void *context, tb_nearness found) {
    tb_nearness *nearest = context;
    if (found.gap < nearest->gap)
        *nearest = found;
}

tb_nearness tb_nearest(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b,
                       double range) {
    tb_nearness nearest = {.gap = INFINITY};
    tb_visit_nearness(a, frame_a, b, frame_b, range, keep_nearer, &nearest);
    return nearest;
}

tb_nearness tb_nearest_to_point(const tb_shape *a, tb_transform frame_a, tb_vec3 point, double range) {
    static const tb_shape POINT = {.type = TB_SPHERE, .place.rotation.w = 1};
    return tb_nearest(a, frame_a, &POINT, (tb_transform){point, TB_NO_ROTATION}, range);
}

// The point of a box's core that is nearest to the other shape's middle is the likeliest to lie in both.
bool tb_shapes_overlap(const tb_shape *a, tb_transform frame_a, const tb_shape *b, tb_transform frame_b) {
    if (a->type != TB_PLANE && a->type <= TB_SPHERE && b->type == TB_BOX) {
        tb_transform box = tb_attach(frame_b, b->place);
        tb_vec3 middle = tb_to_local(box, tb_to_world(frame_a, a->place.position)),
                beyond = tb_subtract(tb_absolute(middle), b->half);
        beyond = (tb_vec3){tb_max(beyond.x, 0), tb_max(beyond.y, 0), tb_max(beyond.z, 0)};
        if (tb_length(beyond) < tb_shape_thickness(a))
            return true;
    }
    return tb_shape_gap(a, frame_a, b, frame_b, 0) <= 0;
}
