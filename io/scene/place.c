// Finds a body's start from another body.
#include "io/scene/builder.h"
#include "sim/base/random.h"
#include "sim/collide/distance.h"

static const tb_shape *shape_of(const tb_model *model, const tb_body *body, int index) {
    return &model->shapes.items[body->first_shape + index];
}

// Without shapes, a body is the point at its origin.
static double reach_of(const tb_model *model, const tb_body *body, tb_vec3 direction) {
    double reach = body->shape_count ? -INFINITY : tb_dot(direction, body->start.position);
    for (int i = 0; i < body->shape_count; i++)
        reach = tb_max(reach, tb_shape_reach(shape_of(model, body, i), body->start, direction));
    return reach;
}

// How far the body must rise to just touch `base` from above. It is dropped from over the top; if it would
// miss, the top itself counts.
static double rise_onto(const tb_model *model, const tb_body *body, const tb_body *base, tb_vec3 up) {
    tb_vec3 down = tb_scale(up, -1);
    double depth = reach_of(model, body, down), top = reach_of(model, base, up), rise = -INFINITY;
    double drop = 2 * (reach_of(model, body, up) + depth) + top + reach_of(model, base, down),
           start = top + depth + 0.01 * drop;
    for (int i = 0; i < body->shape_count; i++)
        for (int k = 0; k < base->shape_count; k++) {
            const tb_shape *own = shape_of(model, body, i), *other = shape_of(model, base, k);
            double slope = tb_dot(up, tb_rotate(tb_attach(base->start, other->place).rotation, tb_axis(1)));
            if (other->type == TB_PLANE && slope > 0)
                rise = tb_max(rise, -tb_shape_gap(own, body->start, other, base->start, INFINITY) / slope);
            else if (isfinite(drop))
                rise = tb_max(rise, start - drop * tb_shape_sweep(own,
                                                                  (tb_transform){tb_add(body->start.position,
                                                                                        tb_scale(up, start)),
                                                                                 body->start.rotation},
                                                                  tb_scale(down, drop), other, base->start));
        }
    return isfinite(rise) ? rise : top + depth;
}

// Its extremes along 26 directions stand for its surface.
static bool lies_within(const tb_model *model, const tb_body *body, const tb_shape *region,
                        tb_transform frame, double gap) {
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        tb_vec3 direction = x || y || z ? tb_rotate(tb_attach(frame, region->place).rotation,
                                                    tb_normalize((tb_vec3){x, y, z}))
                                        : tb_axis(0);
        double beyond = reach_of(model, body, direction) + gap - tb_dot(direction, body->start.position);
        if (!tb_shape_contains(region, frame, tb_add(body->start.position, tb_scale(direction, beyond))))
            return false;
    }
    return true;
}

static bool is_clear(const tb_model *model, const tb_body *body, int region, double gap) {
    for (int i = 0; i < body->shape_count; i++)
        for (int k = 0; k < body->first_shape; k++) {
            const tb_shape *other = &model->shapes.items[k];
            const tb_body *owner = &model->bodies.items[other->body];
            if (other->body != region && !other->sensor && owner->present && owner->world == body->world &&
                tb_shape_gap(shape_of(model, body, i), body->start, other, owner->start, gap) < gap)
                return false;
        }
    return true;
}

static bool scatter(const tb_model *model, tb_body *body, int region_index, double gap, uint64_t key) {
    enum { TRIES = 2000 };
    const tb_body *region = &model->bodies.items[region_index];
    for (uint64_t attempt = 0; attempt < TRIES; attempt++) {
        body->start.position = (tb_vec3){0, 0, 0};
        for (int axis = 0; axis < 3; axis++) {
            double low = -reach_of(model, region, tb_scale(tb_axis(axis), -1)),
                   high = reach_of(model, region, tb_axis(axis));
            double at = body->locks >> axis & 1
                            ? (low + high) / 2
                            : low + (high - low) * tb_uniform(tb_mix(key, 3 * attempt + (uint64_t)axis));
            body->start.position = tb_add(body->start.position, tb_scale(tb_axis(axis), at));
        }
        for (int i = 0; i < region->shape_count; i++)
            if (lies_within(model, body, shape_of(model, region, i), region->start, gap) &&
                is_clear(model, body, region_index, gap))
                return true;
    }
    return false;
}

void tb_place_body(tb_builder *builder, tb_model *model, const tb_body_template *from, int index,
                   double gap) {
    tb_body *body = &model->bodies.items[index];
    int other = tb_build_reference(builder, from->above.node ? &from->above : &from->inside);
    if (other < 0)
        return;
    if (from->inside.node) {
        if (!scatter(model, body, other, gap,
                     tb_mix_text((uint64_t)builder->machine.variables[TB_STREAM], from->inside.path)))
            tb_refuse(builder, &from->form, "place",
                      "no room was found for it; use a larger volume, a smaller gap or fewer copies");
        return;
    }
    tb_vec3 up = tb_up(tb_settings_of(model, body));
    double rise = rise_onto(model, body, &model->bodies.items[other], up);
    if (isfinite(rise))
        body->start.position = tb_add(body->start.position, tb_scale(up, rise + gap));
    else
        tb_refuse(builder, &from->form, "place", "one of the two bodies has no top or no bottom");
}
