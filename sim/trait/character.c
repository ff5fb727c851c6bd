// A character is kinematic. Each step it works out where it will be at the end, and takes the velocity that
// gets there.
#include "sim/action/hands.h"
#include "sim/base/elementary.h"
#include "sim/behavior/loads.h"
#include "sim/edit.h"
#include "sim/field/field.h"
#include "sim/solve/sleep.h"
#include "sim/trait/drive.h"
#include "sim/trait/gait.h"
#include "sim/trait/traits.h"

static tb_walker walker_of(const tb_actor *self) {
    const tb_body *body = tb_body_of(self, self->body);
    const tb_shape *capsule = &self->model->shapes.items[body->first_shape];
    const tb_character *character = self->record;
    return (tb_walker){.self = self,
                       .capsule = capsule,
                       .frame = tb_state_of(self, self->body).frame,
                       .up = tb_length(body->gravity) > 0 ? tb_normalize(tb_negate(body->gravity))
                                                          : tb_up(tb_settings_of(self->model, body)),
                       .least_upright = tb_max(tb_cos(tb_min(character->max_slope, TB_PI / 2)) - 1e-6, 0.01),
                       .skin = TB_TOLERANCE * capsule->radius,
                       .ground = character->ground};
}

// Fields push only dynamic bodies, so it looks for those of gravity itself.
static tb_vec3 gravity_on(const tb_actor *self) {
    const tb_model *model = self->model;
    double scale = 1;
    for (int i = model->trait_count; i < model->behaviors.count; i++) {
        if (model->behaviors.items[i].kind != &TB_GRAVITY_FIELD_KIND)
            continue;
        const tb_field *field = (const tb_field *)(model->records.items + model->behaviors.items[i].record);
        if (field->enabled != 0 && tb_accepts_body(model, field->affects, self->body) &&
            (field->region == TB_EVERYTHING || tb_region_holding(self, field->region, self->body) >= 0))
            scale = field->scale;
    }
    return tb_scale(tb_body_of(self, self->body)->gravity, scale);
}

// Where its footing is on a frame of the ground. It stays upright, and turns with the ground about "up".
static tb_transform carried_to(const tb_walker *walker, tb_transform ground) {
    const tb_character *character = walker->self->record;
    tb_transform there = tb_attach(ground, character->footing);
    tb_vec3 sole = tb_add_scaled(walker->capsule->place.position,
                                 tb_unrotate(walker->frame.rotation, walker->up), -walker->capsule->half.y);
    tb_quat rotation = tb_turned(
        walker->frame.rotation,
        tb_scale(walker->up, tb_dot(tb_turn_between(walker->frame.rotation, there.rotation), walker->up)));
    return (tb_transform){tb_subtract(tb_to_world(there, sole), tb_rotate(rotation, sole)), rotation};
}

static void move_at_once(tb_walker *walker, tb_transform frame) {
    const tb_actor *self = walker->self;
    tb_nudge_body(self->batch, self->first + self->body, walker->frame = frame, TB_BY_ACTIONS);
}

// Takes on the ground's velocity. Teleports of the ground count as that where they come step after step; a
// lone one takes it along at once.
static void catch_up(tb_walker *walker, double step) {
    const double most_growth = 4; // from rest, a steady acceleration makes the second leap thrice the first
    tb_character *character = walker->self->record;
    tb_body_state ground = tb_state_of(walker->self, walker->ground);
    tb_transform now = carried_to(walker, ground.frame);
    double leap = tb_length(tb_subtract(now.position, walker->frame.position));
    if (leap > most_growth * character->last_leap + walker->skin)
        move_at_once(walker, now);
    character->last_leap = leap;
    character->carried = tb_add_scaled(tb_velocity_at(&ground, now.position),
                                       tb_subtract(now.position, walker->frame.position), 1 / step);
}

static void stand_on(tb_walker *walker, const tb_obstacle *ground) {
    tb_character *character = walker->self->record;
    if (ground->shape >= 0) {
        character->footing = tb_relative(tb_frame_seen(walker, tb_body_met(walker, ground)), walker->frame);
        character->floor_above_foot = tb_height_above_foot(walker, ground->nearness.point);
    }
    walker->ground = tb_body_met(walker, ground);
}

// Returns the first wall that it meets.
static tb_obstacle advance(tb_walker *walker, tb_vec3 move, double time) {
    tb_obstacle wall, ground;
    if (walker->ground >= 0) {
        walker->frame = carried_to(walker, tb_frame_seen(walker, walker->ground));
        tb_free_walker(walker);
        ground = tb_stride(walker, tb_scale(move, time), &wall);
    } else {
        wall = tb_walk(walker, tb_scale(move, time));
        ground = tb_fall(walker, gravity_on(walker->self), time);
        tb_free_walker(walker);
    }
    stand_on(walker, &ground);
    return wall;
}

// Whether it still has its ground, and with what velocity it sets out.
static void set_out(tb_walker *walker, double step) {
    const tb_actor *self = walker->self;
    tb_character *character = self->record;
    bool teleported = tb_length(tb_subtract(walker->frame.position, character->expected)) > 10 * walker->skin;
    if (walker->ground < 0 || teleported || tb_activity_of(self, walker->ground) == TB_ABSENT) {
        walker->ground = -1;
        character->last_leap = tb_length(character->carried) * step;
        return;
    }
    catch_up(walker, step);
    if (character->jumping)
        character->carried = tb_add_scaled(character->carried, walker->up, character->jump_speed);
    if (character->jumping || tb_dot(gravity_on(self), walker->up) > 0)
        walker->ground = -1;
}

static void take_step(tb_walker *walker) {
    tb_character *character = walker->self->record;
    double step = tb_step_of(walker->self, walker->self->body);
    tb_vec3 move = tb_across(tb_vector_or(character->move, TB_ZERO), walker->up);
    tb_obstacle wall = {.shape = -1};
    set_out(walker, step);
    for (int i = 1, strides = tb_count_strides(walker); i <= strides; i++) {
        walker->ahead = (double)i / strides;
        tb_obstacle met = advance(walker, move, step / strides);
        wall = met.shape < 0 ? wall : met;
    }
    character->shoved = tb_body_met(walker, &wall);
    tb_shove(walker, &wall, tb_add(move, character->carried));
    tb_head_for(walker->self, walker->self->body, walker->frame);
}

// To the solver the capsule is endlessly heavy, and would crush dynamic ground or pin it down. So those two
// pass through each other, except while it feels its way.
static void follow(const tb_actor *self) {
    tb_character *character = self->record;
    tb_walker walker = walker_of(self);
    tb_end_passage(self->model, character->ground, self->body, TB_UNDERFOOT);
    if (tb_activity_of(self, self->body) == TB_DRIVEN && !tb_is_held(self->model, self->body)) {
        take_step(&walker);
    } else {
        walker.ground = -1;
        character->carried = tb_state_of(self, self->body).velocity;
    }
    if (tb_is_dynamic_now(self, walker.ground))
        TB_PUSH(self->model->passages, (tb_passage){walker.ground, self->body, TB_UNDERFOOT, 0});
    if (walker.ground != character->ground &&
        (tb_is_dynamic_now(self, walker.ground) || tb_is_dynamic_now(self, character->ground)))
        tb_refresh_pairs(self->batch, self->world);
    if (tb_is_dynamic_now(self, walker.ground) && character->weight > 0 &&
        (walker.ground != character->ground || tb_length(tb_state_of(self, self->body).velocity) > 0))
        tb_wake_body(self->batch, self->first + walker.ground);
    character->jumping = false;
    character->ground = walker.ground;
    character->expected = walker.frame.position;
}

static void push(const tb_actor *self) {
    const tb_character *character = self->record;
    if (!tb_is_dynamic_now(self, character->ground) || !(character->weight > 0))
        return;
    int ground = self->first + character->ground;
    tb_vec3 force = tb_scale(walker_of(self).up, -character->weight),
            arm = tb_subtract(tb_midway_center(self->batch, self->first + self->body),
                              tb_midway_center(self->batch, ground));
    tb_exert(self->batch, ground, TB_BY_ACTIONS, force, tb_cross(arm, force));
}

// Dynamic bodies do not always end a step where they were heading: neither its ground, nor what it pushes.
static void correct(const tb_actor *self) {
    tb_character *character = self->record;
    if (!tb_is_dynamic_now(self, character->ground) && !tb_is_dynamic_now(self, character->shoved))
        return;
    tb_walker walker = walker_of(self);
    tb_body_state state = tb_state_of(self, self->body);
    if (tb_is_dynamic_now(self, walker.ground))
        walker.frame = carried_to(&walker, tb_state_of(self, walker.ground).frame);
    tb_free_walker(&walker);
    tb_vec3 shift = tb_subtract(walker.frame.position, state.frame.position);
    if (tb_length(shift) < walker.skin / 10)
        return;
    move_at_once(&walker, walker.frame);
    tb_set_motion(self->batch, self->first + self->body,
                  tb_add_scaled(state.velocity, shift, 1 / tb_step_of(self, self->body)), state.spin,
                  TB_BY_ACTIONS);
    character->expected = walker.frame.position;
    if (walker.ground >= 0)
        character->footing = tb_relative(tb_state_of(self, walker.ground).frame, walker.frame);
}

static void start(const tb_actor *self) {
    ((tb_character *)self->record)->ground = -1;
}

void tb_place_character(const tb_actor *any, int body, tb_vec3 carried, bool standing) {
    const tb_actor self =
        tb_actor_for(any->batch, any->world, tb_find_trait(any->model, body, &TB_CHARACTER_KIND));
    tb_character *character = self.record;
    tb_end_passage(self.model, character->ground, body, TB_UNDERFOOT);
    tb_walker walker = walker_of(&self);
    character->carried = carried;
    character->expected = walker.frame.position;
    tb_obstacle ground = standing ? tb_settle_walker(&walker, TB_SLOP * walker.capsule->radius, INFINITY)
                                  : (tb_obstacle){.shape = -1};
    stand_on(&walker, &ground);
    character->ground = walker.ground;
    if (tb_is_dynamic_now(&self, walker.ground))
        TB_PUSH(self.model->passages, (tb_passage){walker.ground, body, TB_UNDERFOOT, 0});
    tb_refresh_pairs(self.batch, self.world);
}

// One that starts on something stands on it from the first step.
static void enter(const tb_actor *self) {
    tb_character *character = self->record;
    tb_vec3 velocity = tb_state_of(self, self->body).velocity;
    character->jumping = false;
    character->shoved = -1;
    character->last_leap = 0;
    tb_place_character(self, self->body, velocity, tb_dot(velocity, walker_of(self).up) <= 0);
}

const tb_behavior_kind TB_CHARACTER_KIND = {
    .start = start, .enter = enter, .follow = follow, .push = push, .correct = correct};
