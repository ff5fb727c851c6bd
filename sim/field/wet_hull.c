// Spheres and boxes have formulas. Other shapes are clipped as triangles, four at a time on every machine, so
// that the sums are made in one order.
#include "sim/field/wet_hull.h"

#include "sim/field/wet_part.h"
#include "sim/shape/surface.h"

#define TB_LANES 4
#include "sim/field/wet_formulas.h"

typedef struct {
    tw_vec3 a, b, c, normal;
    tw_float area;
} triangles;

enum { BLOCK = sizeof(triangles) / sizeof(float) };

static bool is_wetted(const tb_model *model, const tb_body *body, const tb_shape *shape) {
    bool has_hull = false;
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
        has_hull |= model->shapes.items[i].buoyancy_hull;
    return has_hull ? shape->buoyancy_hull : !shape->sensor;
}

static bool has_formula(const tb_shape *shape) {
    return shape->type == TB_SPHERE || (shape->type == TB_BOX && shape->radius == 0);
}

// ---- Making the triangles ----

typedef struct {
    tb_model *model;
    tb_transform place;
    int count;
} making;

static void add_triangle(making *m, tb_vec3 a, tb_vec3 b, tb_vec3 c) {
    a = tb_to_world(m->place, a);
    b = tb_to_world(m->place, b);
    c = tb_to_world(m->place, c);
    tb_vec3 twice = tb_cross(tb_subtract(b, a), tb_subtract(c, a)), normal = tb_direction_of(twice);
    const double values[] = {
        a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z, normal.x, normal.y, normal.z, tb_length(twice) / 2};
    int lane = m->count++ % TB_LANES;
    for (int i = 0; lane == 0 && i < BLOCK; i++)
        TB_PUSH(m->model->wet_triangles, 0);
    for (int i = 0; i < TB_COUNT(values); i++)
        m->model->wet_triangles.items[m->model->wet_triangles.count - BLOCK + i * TB_LANES + lane] =
            (float)values[i];
}

// The facets of a round shape are widened about its axis until they hold its whole volume.
static void add_skin(making *m, const tb_shape *shape) {
    tb_shape_skin skin =
        tb_shape_surface(shape, shape->type == TB_CYLINDER || shape->type == TB_CONE ? 48 : 24);
    const tb_vec3 *v = skin.vertices.items;
    const int *at = skin.indices.items;
    double volume = 0;
    for (int i = 0; i < skin.indices.count; i += 3)
        volume += tb_dot(v[at[i]], tb_cross(v[at[i + 1]], v[at[i + 2]])) / 6;
    double wider = shape->mesh || !(volume > 0) ? 1 : sqrt(tb_shape_volume(shape) / volume);
    tb_vec3 scale = {wider, 1, wider};
    for (int i = 0; i < skin.indices.count; i += 3)
        add_triangle(m, tb_multiply(scale, v[at[i]]), tb_multiply(scale, v[at[i + 1]]),
                     tb_multiply(scale, v[at[i + 2]]));
    tb_shape_skin_free(&skin);
}

// Copies of a body share their triangles.
static void make_hull(tb_model *model, tb_body *body) {
    making m = {.model = model};
    int first = model->wet_triangles.count;
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++) {
        const tb_shape *shape = &model->shapes.items[i];
        m.place = tb_relative(body->principal, shape->place);
        if (!has_formula(shape) && is_wetted(model, body, shape))
            add_skin(&m, shape);
    }
    int count = model->wet_triangles.count - first;
    const unsigned char *bytes = (const unsigned char *)model->wet_triangles.items;
    if (count && first >= count &&
        memcmp(bytes + sizeof(float) * (size_t)first, bytes + sizeof(float) * (size_t)(first - count),
               sizeof(float) * (size_t)count) == 0) {
        model->wet_triangles.count = first;
        first -= count;
    }
    const tb_shape *only = &model->shapes.items[body->first_shape];
    bool plain = body->shape_count == 1 && has_formula(only) && is_wetted(model, body, only) &&
                 tb_length(m.place.position) == 0 && m.place.rotation.w == 1;
    body->hull = (tb_wet_hull){true, plain, first, count};
}

// ---- Clipping them ----

// The wet part of each triangle: its share of the area, and that share times its centroid. The surface cuts a
// tip off at the odd corner, and that tip is the wet part or else the dry one.
TW_INLINE tw_float clip(const triangles *t, tw_vec3 depths, tw_vec3 *moment) {
    tw_mask a = depths.x > 0, b = depths.y > 0, c = depths.z > 0;
    tw_mask odd_a = (a ^ b) & (a ^ c), odd_b = (b ^ a) & (b ^ c), mostly = (a & b) | (c & (a | b));
    tw_vec3 tip = tw_select3(odd_a, t->a, tw_select3(odd_b, t->b, t->c));
    tw_float at_tip = tw_select(odd_a, depths.x, tw_select(odd_b, depths.y, depths.z)), size = tw_abs(at_tip);
    tw_float to_first = size * tw_inverse(size + tw_abs(tw_select(odd_a, depths.y, depths.x))),
             to_second = size * tw_inverse(size + tw_abs(tw_select(odd_a | odd_b, depths.z, depths.y)));
    tw_float part = tw_keep((a ^ b) | (a ^ c), to_first * to_second), whole = tw_keep(mostly, tw_splat(1));
    part = tw_select(mostly, -part, part);
    tw_vec3 corners =
        tw_add_scaled(tw_scale(tip, 3 - to_first - to_second), tw_select3(odd_a, t->b, t->a), to_first);
    corners = tw_add_scaled(corners, tw_select3(odd_a | odd_b, t->c, t->b), to_second);
    *moment = tw_scale(tw_add_scaled(tw_scale(corners, part), tw_add(tw_add(t->a, t->b), t->c), whole),
                       tw_splat(1.0F / 3));
    return whole + part;
}

// The volume is a sum of cones from a point of the surface, which leaves the waterplane itself nothing to
// add.
// Half of the drag is pressure on the faces that lead, and half is suction on those that trail.
TW_INLINE void wet_triangles(const triangles *t, const tw_immersion *w, tw_vec3 apex, tw_wetting *sum) {
    tw_vec3 depths = {w->depth - tw_dot(w->up, t->a), w->depth - tw_dot(w->up, t->b),
                      w->depth - tw_dot(w->up, t->c)},
            moment;
    tw_mask wet = (depths.x > 0) | (depths.y > 0) | (depths.z > 0);
    if (!tw_any(wet))
        return;
    tw_float share = clip(t, depths, &moment), area = share * t->area;
    tw_float cone = t->area * tw_dot(t->normal, tw_subtract(t->a, apex)) * (1.0F / 3);
    sum->volume += cone * share;
    sum->moment = tw_add_scaled(sum->moment, moment, cone);
    sum->waterplane -= area * tw_dot(t->normal, w->up);

    tw_vec3 center = tw_scale(moment, tw_inverse(share)),
            velocity = tw_add(w->velocity, tw_cross(w->spin, center));
    tw_float across = tw_dot(velocity, t->normal);
    tw_vec3 along = tw_add_scaled(velocity, t->normal, -across);
    tw_vec3 force = tw_add_scaled(tw_scale(t->normal, -0.5F * area * w->drag * across * tw_abs(across)),
                                  along, -area * w->skin_friction * tw_length(along));
    sum->force = tw_add(sum->force, force);
    sum->torque = tw_add(sum->torque, tw_cross(center, force));
}

static tw_vec3 spread(tb_vec3 a) {
    return (tw_vec3){tw_splat((float)a.x), tw_splat((float)a.y), tw_splat((float)a.z)};
}
static double total(tw_float a) {
    return (a[0] + a[2]) + (a[1] + a[3]);
}
static tb_vec3 total3(tw_vec3 a) {
    return (tb_vec3){total(a.x), total(a.y), total(a.z)};
}

static tb_wetting wet_facets(const tb_model *model, const tb_wet_hull *hull, const tb_immersion *in) {
    const tw_immersion w = {spread(in->up),
                            spread(in->velocity),
                            spread(in->spin),
                            tw_splat((float)in->depth),
                            tw_splat((float)in->drag),
                            tw_splat((float)in->skin_friction)};
    tb_vec3 apex = tb_scale(in->up, in->depth);
    tw_wetting sum = {0};
    for (int i = 0; i < hull->count; i += BLOCK)
        wet_triangles((const triangles *)(model->wet_triangles.items + hull->first + i), &w, spread(apex),
                      &sum);
    return (tb_wetting){total(sum.volume),
                        tb_add_scaled(tb_scale(total3(sum.moment), 0.75), apex, total(sum.volume) / 4),
                        total(sum.waterplane), total3(sum.force), total3(sum.torque)};
}

// ---- Whole shapes ----

static void add_shape(const tb_shape *shape, tb_transform place, const tb_immersion *in, tb_wetting *sum) {
    tb_quat axes = place.rotation;
    tb_wetting own = tb_wet_part(
        shape, &(tb_immersion){tb_unrotate(axes, in->up), in->depth - tb_dot(in->up, place.position),
                               tb_unrotate(axes, tb_add(in->velocity, tb_cross(in->spin, place.position))),
                               tb_unrotate(axes, in->spin), in->drag, in->skin_friction});
    tb_vec3 force = tb_rotate(axes, own.force);
    *sum = (tb_wetting){
        sum->volume + own.volume,
        tb_add(sum->moment, tb_add_scaled(tb_rotate(axes, own.moment), place.position, own.volume)),
        sum->waterplane + own.waterplane, tb_add(sum->force, force),
        tb_add(sum->torque, tb_add(tb_rotate(axes, own.torque), tb_cross(place.position, force)))};
}

const tb_shape *tb_plain_hull(tb_model *model, tb_body *body) {
    if (!body->hull.made)
        make_hull(model, body);
    return body->hull.plain ? &model->shapes.items[body->first_shape] : NULL;
}

tb_wetting tb_wet_body(tb_model *model, tb_body *body, const tb_immersion *in) {
    if (!body->hull.made)
        make_hull(model, body);
    tb_wetting sum = body->hull.count ? wet_facets(model, &body->hull, in) : (tb_wetting){0};
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++) {
        const tb_shape *shape = &model->shapes.items[i];
        if (has_formula(shape) && is_wetted(model, body, shape))
            add_shape(shape, tb_relative(body->principal, shape->place), in, &sum);
    }
    return sum;
}
