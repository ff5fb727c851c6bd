// Finds the water around each body, once a step. fluids.wide.c has what that water does in each substep.
#include "sim/base/elementary.h"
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

static tb_surface_plane top_of(const tb_model *model, const tb_shape *shape, tb_transform frame) {
    tb_vec3 normal = tb_up(tb_settings_of(model, &model->bodies.items[shape->body]));
    if (shape->type == TB_PLANE || shape->type == TB_BOX) {
        tb_quat axes = tb_compose(frame.rotation, shape->place.rotation);
        tb_vec3 own = tb_unrotate(axes, normal), size = tb_absolute(own);
        int axis = shape->type == TB_PLANE || (size.y >= size.x && size.y >= size.z) ? 1
                   : size.x >= size.z                                                ? 0
                                                                                     : 2;
        normal = tb_rotate(
            axes, tb_scale(tb_axis(axis), shape->type == TB_BOX && tb_component(own, axis) < 0 ? -1 : 1));
    }
    return (tb_surface_plane){
        tb_add_scaled(frame.position, normal,
                      tb_shape_reach(shape, frame, normal) - tb_dot(normal, frame.position)),
        normal};
}

static double depth_under(tb_surface_plane surface, tb_vec3 point) {
    return tb_dot(surface.normal, tb_subtract(surface.point, point));
}

tb_transform tb_water_surface(const tb_model *model, const tb_body *region, tb_transform frame) {
    tb_surface_plane highest = {frame.position, tb_axis(1)};
    double most = -INFINITY;
    for (int i = region->first_shape; i < region->first_shape + region->shape_count; i++) {
        tb_surface_plane top = top_of(model, &model->shapes.items[i], frame);
        if (model->shapes.items[i].sensor && depth_under(top, frame.position) > most) {
            highest = top;
            most = depth_under(top, frame.position);
        }
    }
    return (tb_transform){highest.point, tb_rotation_between(tb_axis(1), highest.normal)};
}

tb_wave_train tb_wave_train_of(const tb_waves *waves, tb_vec3 direction, tb_vec3 normal, double gravity) {
    double number = 2 * TB_PI / waves->length;
    return (tb_wave_train){tb_scale(tb_direction_of(tb_across(direction, normal)), number), waves->height / 2,
                           number * tb_given_or(waves->speed, sqrt(gravity / number))};
}

// A static surface is where its region started, or was spawned.
static tb_surface_plane surface_of(const tb_actor *self, int sensor) {
    const tb_shape *shape = &self->model->shapes.items[sensor];
    const tb_body *original = &self->batch->worlds[self->world].source->bodies.items[shape->body];
    if (((const tb_field *)self->record)->moving_surface)
        return top_of(self->model, shape, tb_state_of(self, shape->body).frame);
    return top_of(self->model, shape,
                  original->present ? original->start : tb_body_of(self, shape->body)->saved);
}

// Of the shapes that a body is in, the one with the highest surface, since water may be built of layers.
static int pool_around(const tb_actor *self, int number) {
    tb_vec3 center = self->batch->position[self->first + number];
    int pool = tb_members_of(self)[number].sensor;
    for (int next = pool; (next = tb_next_sensor(self, number, next + 1, margin)) >= 0;)
        if (depth_under(surface_of(self, next), center) > depth_under(surface_of(self, pool), center))
            pool = next;
    return pool;
}

static void find_surface(const tb_actor *self, int number, tb_member *member) {
    bool moving = ((const tb_field *)self->record)->moving_surface;
    tb_vec3 center = self->batch->position[self->first + number];
    int pool = pool_around(self, number);
    if (moving || member->pool != 1 + pool) {
        tb_surface_plane now = surface_of(self, pool);
        if (member->pool && (depth_under(now, member->still.point) != 0 ||
                             tb_length(tb_subtract(now.normal, member->still.normal)) > 0))
            tb_wake_body(self->batch, self->first + number);
        member->pool = moving ? -1 : 1 + pool;
        member->still = now;
    }
    member->bath.up = tb_to_float3(member->still.normal);
    member->bath.depth = (float)depth_under(member->still, center);
    if (moving) {
        tb_body_state state = tb_state_of(self, self->model->shapes.items[pool].body);
        member->bath.flow = tb_to_float3(tb_velocity_at(&state, center));
    }
}

// The least-squares line through a sine, over the body's length along the waves.
static void fit_waves(const tb_actor *self, int number, tb_member *member) {
    const tb_field *field = self->record;
    const tb_body *body = tb_body_of(self, number);
    tb_body_state state = tb_state_of(self, number);
    tb_bath *bath = &member->bath;
    tb_wave_train train =
        tb_wave_train_of(&field->waves, tb_field_vector(self, field->waves.direction), member->still.normal,
                         tb_length(tb_settings_of(self->model, body)->gravity));
    double wave_number = tb_length(train.wave);
    tb_vec3 along = wave_number > 0 ? tb_scale(train.wave, 1 / wave_number) : tb_axis(0);
    double length = reach_of(self->model, body, state.frame, along) +
                    reach_of(self->model, body, state.frame, tb_negate(along)),
           x = tb_max(wave_number * length / 2, 1e-3), level = tb_sin(x) / x,
           clearance = bath->depth - self->batch->constants[self->first + number].extent,
           time = tb_time_of(self) * tb_step_of(self, number) * self->model->settings.rate /
                  self->model->settings.slow_step,
           phase = tb_dot(train.wave, state.center) - train.rate * time;
    bath->rise = (float)(train.amplitude * level);
    bath->tilt = (float)(train.amplitude * 3 * (level - tb_cos(x)) / (x * x));
    bath->stirring = clearance > 0 ? (float)tb_exp(-wave_number * clearance) : 1;
    bath->wave = tb_to_float3(train.wave);
    bath->rate = (float)train.rate;
    bath->sine = (float)tb_sin(phase);
    bath->cosine = (float)tb_cos(phase);
    if (clearance <= 0 && train.rate != 0)
        tb_wake_body(self->batch, self->first + number);
}

// Without a region, everything is deep under water.
static void fill_bath(const tb_actor *self, int number) {
    const tb_field *field = self->record;
    tb_member *member = &tb_members_of(self)[number];
    tb_body *body = tb_body_of(self, number);
    const tb_shape *plain = tb_plain_hull(self->model, body);
    tb_wet_form form = !plain ? TB_WET_HULL : plain->type == TB_BOX ? TB_WET_BOX : TB_WET_SPHERE;
    member->bath = (tb_bath){.density = (float)field->density,
                             .up.y = 1,
                             .depth = TB_NO_POINT,
                             .gravity = tb_to_float3(tb_settings_of(self->model, body)->gravity),
                             .drag = (float)field->drag,
                             .skin_friction = (float)field->skin_friction,
                             .form = (float)form};
    if (plain)
        member->bath.half = tb_to_float3(tb_add_scaled(plain->half, (tb_vec3){1, 1, 1}, plain->radius));
    if (field->region == TB_EVERYTHING)
        return;
    find_surface(self, number, member);
    if (has_waves(field))
        fit_waves(self, number, member);
}

static void prepare(const tb_actor *self) {
    tb_gather_members_within(self, margin);
    for (int i = 0; i < ((const tb_field *)self->record)->member_count; i++)
        fill_bath(self, tb_members_of(self)[i].listed);
}

const tb_behavior_kind TB_BUOYANCY_FIELD_KIND = {.fluid = TB_WATER, .prepare = prepare};
