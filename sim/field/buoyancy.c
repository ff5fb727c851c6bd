#include "sim/base/elementary.h"
#include "sim/behavior/loads.h"
#include "sim/collide/distance.h"
#include "sim/field/field.h"
#include "sim/field/waves.h"
#include "sim/field/wet_hull.h"
#include "sim/solve/sleep.h"

static bool has_waves(const tb_field *field) {
    return field->waves.enabled != 0 && field->waves.height > 0;
}

// A body joins before it can reach the water, so that its entry is timed by the surface and not by the step.
static double margin(const tb_actor *self, int number) {
    const tb_field *field = self->record;
    const tb_motion *motion = &self->batch->motion[self->first + number];
    double step = tb_step_of(self, number),
           fastest =
               tb_length(tb_to_vec3(motion->velocity)) + tb_length(tb_body_of(self, number)->gravity) * step +
               tb_length(tb_to_vec3(motion->spin)) * self->batch->constants[self->first + number].extent;
    return fastest * step + (has_waves(field) ? field->waves.height / 2 : 0);
}

static double reach_of(const tb_model *model, const tb_body *body, tb_transform frame, tb_vec3 direction) {
    double reach = body->shape_count ? -INFINITY : tb_dot(direction, frame.position);
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
        reach = tb_max(reach, tb_shape_reach(&model->shapes.items[i], frame, direction));
    return reach;
}

tb_transform tb_water_surface(const tb_model *model, const tb_body *region, tb_transform frame) {
    const tb_shape *shape = &model->shapes.items[region->first_shape];
    tb_vec3 normal = tb_up(tb_settings_of(model, region));
    if (region->shape_count == 1 && shape->type <= TB_BOX) {
        tb_quat axes = tb_compose(frame.rotation, shape->place.rotation);
        tb_vec3 own = tb_unrotate(axes, normal), size = tb_absolute(own);
        int axis = shape->type == TB_PLANE || (size.y >= size.x && size.y >= size.z) ? 1
                   : size.x >= size.z                                                ? 0
                                                                                     : 2;
        normal = tb_rotate(
            axes, tb_scale(tb_axis(axis), shape->type == TB_BOX && tb_component(own, axis) < 0 ? -1 : 1));
    }
    return (tb_transform){
        tb_add_scaled(frame.position, normal,
                      reach_of(model, region, frame, normal) - tb_dot(normal, frame.position)),
        tb_rotation_between(tb_axis(1), normal)};
}

tb_wave_train tb_wave_train_of(const tb_waves *waves, tb_vec3 direction, tb_vec3 normal, double gravity) {
    double number = 2 * TB_PI / waves->length;
    return (tb_wave_train){tb_scale(tb_direction_of(tb_across(direction, normal)), number), waves->height / 2,
                           number * tb_given_or(waves->speed, sqrt(gravity / number))};
}

static tb_wave_train train_at(const tb_actor *self, int number) {
    const tb_field *field = self->record;
    return tb_wave_train_of(&field->waves, tb_field_vector(self, field->waves.direction),
                            tb_members_of(self)[number].water.normal,
                            tb_length(tb_settings_of(self->model, tb_body_of(self, number))->gravity));
}

// The least-squares line through a sine, over the body's length along the waves.
static void fit_waves(const tb_actor *self, int number, tb_water *water) {
    const tb_body *body = tb_body_of(self, number);
    tb_body_state state = tb_state_of(self, number);
    tb_vec3 wave = train_at(self, number).wave, along = tb_length(wave) > 0 ? tb_normalize(wave) : tb_axis(0);
    double half = (reach_of(self->model, body, state.frame, along) +
                   reach_of(self->model, body, state.frame, tb_negate(along))) /
                  2,
           x = tb_max(tb_length(wave) * half, 1e-3),
           depth = tb_dot(water->normal, tb_subtract(water->point, state.center)) -
                   self->batch->constants[self->first + number].extent;
    water->level = tb_sin(x) / x;
    water->slope = 3 * (water->level - tb_cos(x)) / (x * x);
    water->stirring = depth > 0 ? tb_exp(-tb_length(wave) * depth) : 1;
}

static void find_water(const tb_actor *self, int number) {
    const tb_field *field = self->record;
    tb_member *member = &tb_members_of(self)[number];
    tb_water *water = &member->water;
    if (field->moving_surface || water->region != 1 + member->region) {
        tb_body_state state = tb_state_of(self, member->region);
        tb_transform surface = tb_water_surface(
            self->model, tb_body_of(self, member->region),
            field->moving_surface
                ? state.frame
                : self->batch->worlds[self->world].source->bodies.items[member->region].start);
        tb_vec3 normal = tb_rotate(surface.rotation, tb_axis(1));
        if (water->region && (tb_dot(tb_subtract(surface.position, water->point), normal) != 0 ||
                              tb_length(tb_subtract(normal, water->normal)) > 0))
            tb_wake_body(self->batch, self->first + number);
        *water = (tb_water){.region = field->moving_surface ? -1 : 1 + member->region,
                            .point = surface.position,
                            .normal = normal,
                            .flow = field->moving_surface
                                        ? tb_velocity_at(&state, tb_state_of(self, number).center)
                                        : TB_ZERO};
    }
    if (!has_waves(field))
        return;
    fit_waves(self, number, water);
    if (water->stirring == 1 && field->waves.speed != 0)
        tb_wake_body(self->batch, self->first + number);
}

static void prepare(const tb_actor *self) {
    const tb_field *field = self->record;
    tb_gather_members_within(self, margin);
    for (int i = 0; field->region != TB_EVERYTHING && i < field->member_count; i++)
        find_water(self, tb_members_of(self)[i].listed);
}

// The surface at the substep's middle, in the world's axes. `velocity` is the water's.
static tb_immersion surface_at(const tb_actor *self, int body) {
    const tb_field *field = self->record;
    const tb_water *water = &tb_members_of(self)[body - self->first].water;
    double h = self->batch->constants[body].substep;
    if (field->region == TB_EVERYTHING)
        return (tb_immersion){.up = tb_axis(1), .depth = INFINITY};
    tb_vec3 center = tb_midway_center(self->batch, body),
            point = tb_add_scaled(water->point, water->flow, (self->batch->substep + 0.5) * h);
    tb_immersion in = {.up = water->normal,
                       .depth = tb_dot(water->normal, tb_subtract(point, center)),
                       .velocity = water->flow};
    if (!has_waves(field))
        return in;
    tb_wave_train train = train_at(self, body - self->first);
    double time = tb_time_of(self) * tb_step_of(self, body - self->first) * self->model->settings.rate /
                      self->model->settings.slow_step +
                  h / 2,
           phase = tb_dot(train.wave, center) - train.rate * time, rise = train.amplitude * tb_cos(phase);
    tb_vec3 tilted = tb_add_scaled(in.up, train.wave, -rise * water->slope);
    in.depth = (in.depth + train.amplitude * water->level * tb_sin(phase)) / tb_length(tilted);
    in.velocity = tb_add_scaled(in.velocity, in.up, -rise * train.rate * water->level * water->stirring);
    in.up = tb_normalize(tilted);
    return in;
}

// A very light body bobs faster than the substeps can follow. The stiffer the water is to it, the later in
// the substep its upthrust is taken, which calms it and leaves its draught as it is.
static void calm(const tb_batch *batch, int body, double stiffness, tb_vec3 flow, tb_vec3 *force,
                 tb_vec3 *torque) {
    double h = batch->constants[body].substep, inverse_mass = batch->constants[body].inverse_mass,
           s = stiffness * inverse_mass * h * h, late = s * s * s / (1 + s * s);
    if (late < 1e-6)
        return;
    tb_vec3 up = tb_direction_of(*force),
            drift = tb_add_scaled(tb_add(tb_acceleration_so_far(batch, body), tb_support_of(batch, body)),
                                  tb_subtract(tb_to_vec3(batch->motion[body].velocity), flow), 1 / h);
    *force =
        tb_scale(up, tb_max(tb_length(*force) - late * tb_dot(drift, up) / inverse_mass, 0) / (1 + late));
    *torque = tb_scale(
        tb_add_scaled(*torque,
                      tb_times_inertia(batch, body, tb_across(tb_to_vec3(batch->motion[body].spin), up)),
                      -late / h),
        1 / (1 + late));
}

// Deep in the water, such a body would also reach its final speed within a substep, and its drag could not be
// followed. It is given inertia for that, as real water would give it. Returns the share of its acceleration
// that this leaves. The speeds at which forces balance do not change.
static double weigh_down(tb_batch *batch, int body, const tb_field *field, double volume, double gravity) {
    const double most_haste = 0.2;
    const tb_constants *constants = &batch->constants[body];
    double haste = constants->substep * field->density * volume * constants->inverse_mass,
           square = haste * haste * gravity * (field->drag + field->skin_friction) / constants->extent;
    if (!(square > most_haste * most_haste))
        return 1;
    double share = most_haste / sqrt(square);
    tb_exert(batch, body, TB_BY_FIELDS,
             tb_scale(tb_add(tb_acceleration_so_far(batch, body), tb_support_of(batch, body)),
                      (share - 1) / constants->inverse_mass),
             tb_times_inertia(batch, body, tb_scale(tb_spin_up_so_far(batch, body), share - 1)));
    return share;
}

static void push_body(const tb_actor *self, int body) {
    const tb_field *field = self->record;
    tb_batch *batch = self->batch;
    tb_body *model = tb_body_of(self, body - self->first);
    tb_immersion surface = surface_at(self, body);
    double extent = batch->constants[body].extent;
    if (surface.depth <= -extent)
        return;
    tb_quat axes = tb_midway_rotation(batch, body);
    tb_vec3 velocity = tb_subtract(tb_to_vec3(batch->motion[body].velocity), surface.velocity);
    tb_wetting wet = tb_wet_body(
        self->model, model,
        &(tb_immersion){tb_unrotate(axes, surface.up), tb_min(surface.depth, 2 * extent),
                        tb_unrotate(axes, velocity), tb_unrotate(axes, tb_to_vec3(batch->motion[body].spin)),
                        field->drag, field->skin_friction});
    tb_vec3 lift = tb_scale(tb_settings_of(self->model, model)->gravity,
                            -field->density * batch->load[body].weight),
            force = tb_scale(lift, wet.volume), torque = tb_cross(tb_rotate(axes, wet.moment), lift);
    calm(batch, body, tb_length(lift) * wet.waterplane, surface.velocity, &force, &torque);
    tb_exert(batch, body, TB_BY_FIELDS, force, torque);
    double share =
        field->density / 2 *
        weigh_down(batch, body, field, wet.volume, tb_length(tb_settings_of(self->model, model)->gravity));
    tb_resist(batch, body,
              &(tb_resistance){tb_rotate(axes, tb_scale(wet.force, share)),
                               tb_rotate(axes, tb_scale(wet.torque, share)), velocity, surface.velocity});
}

static void push(const tb_actor *self) {
    tb_push_members(self, push_body);
}

const tb_behavior_kind TB_BUOYANCY_FIELD_KIND = {.prepare = prepare, .push = push};
