#include "sim/action/action.h"
#include "sim/behavior/loads.h"
#include "sim/collide/distance.h"
#include "sim/collide/nearness.h"
#include "sim/edit.h"
#include "sim/field/field.h"

// A shape that the ray starts in, or on, does not hide anything: a charge may lie on the ground.
static bool is_hidden(const tb_actor *self, int body, tb_vec3 from, tb_vec3 to) {
    static const tb_shape POINT = {.type = TB_SPHERE, .place.rotation.w = 1};
    for (int i = 0; i < self->model->shapes.count; i++) {
        tb_shape shape = tb_read_shape(self->batch, self->world, &self->model->shapes.items[i]);
        const tb_body *owner = tb_body_of(self, shape.body);
        if (shape.body == body || shape.sensor || (shape.buoyancy_hull && shape.filter == TB_NOTHING) ||
            !owner->present || owner->world != tb_body_of(self, body)->world)
            continue;
        double share = tb_shape_sweep(&POINT, (tb_transform){from, TB_NO_ROTATION}, tb_subtract(to, from),
                                      &shape, tb_state_of(self, shape.body).frame);
        if (share > 1e-9 && share < 1)
            return true;
    }
    return false;
}

static tb_vec3 nearest_point(const tb_actor *self, int number, tb_vec3 center) {
    const tb_body *body = tb_body_of(self, number);
    tb_body_state state = tb_state_of(self, number);
    tb_nearness nearest = {.gap = INFINITY, .point = state.center};
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++) {
        tb_nearness found = tb_nearest_to_point(&self->model->shapes.items[i], state.frame, center, INFINITY);
        nearest = found.gap < nearest.gap && !self->model->shapes.items[i].sensor ? found : nearest;
    }
    return nearest.gap > 0 ? nearest.point : center;
}

// The change of velocity that a body of no mass would get. Sets where the blast comes from.
static tb_vec3 blast_on(const tb_actor *self, const tb_deed *deed, int body, tb_vec3 *center) {
    tb_transform frame = tb_deed_frame(self, deed);
    if (deed->region != TB_EVERYTHING) {
        int sensor = tb_region_holding(self, deed->region, body);
        *center = sensor < 0 ? TB_ZERO : tb_state_of(self, sensor).frame.position;
        if (sensor < 0 || !isnan(deed->direction.x))
            return sensor < 0 ? TB_ZERO
                              : tb_scale(tb_direction_of(tb_rotate(frame.rotation, deed->direction)),
                                         deed->strength);
    }
    *center = deed->center.body >= 0 ? tb_to_world(tb_latest_frame(self, deed->center.body),
                                                   tb_body_of(self, deed->center.body)->principal.position)
                                     : tb_to_world(frame, deed->center.vector);
    tb_vec3 own = tb_state_of(self, body).center, away = tb_subtract(own, *center);
    double distance = tb_length(away), range = tb_given_or(deed->range, INFINITY);
    if (body == deed->center.body || !(distance <= range) ||
        (deed->occlusion != 0 && is_hidden(self, body, *center, own)))
        return TB_ZERO;
    return tb_scale(distance > 0 ? tb_normalize(away) : tb_up(&self->model->settings),
                    deed->strength * (deed->falloff ? 1 - distance / range : 1));
}

void tb_explode(const tb_actor *self, const tb_deed *deed) {
    for (int i = 0; i < self->model->bodies.count; i++) {
        if (tb_activity_of(self, i) < TB_ASLEEP || !tb_accepts_body(self->model, deed->affects, i))
            continue;
        double mass = tb_body_of(self, i)->mass;
        tb_vec3 center = TB_ZERO,
                impulse = tb_scale(blast_on(self, deed, i, &center),
                                   mass * tb_max(1 - mass / tb_given_or(deed->critical_mass, INFINITY), 0));
        if (!(tb_length(impulse) > 0))
            continue;
        tb_vec3 arm = deed->angular_scale == 0
                          ? TB_ZERO
                          : tb_scale(tb_subtract(nearest_point(self, i, center), tb_state_of(self, i).center),
                                     deed->angular_scale);
        tb_apply_impulse(self->batch, self->first + i, impulse, tb_cross(arm, impulse));
    }
}
