// A character is kinematic. Each step it works out where it will be at the end, and takes the velocity that
// gets there.
#include "sim/base/elementary.h"
#include "sim/collide/distance.h"
#include "sim/edit.h"
#include "sim/trait/drive.h"
#include "sim/trait/traits.h"
#include "sim/trait/walker.h"

enum { MOST_SLIDES = 6 };

static tb_walker walker_of(const tb_actor *self) {
    const tb_body *body = tb_body_of(self, self->body);
    const tb_shape *capsule = &self->model->shapes.items[body->first_shape];
    return (tb_walker){
        self,
        capsule,
        tb_state_of(self, self->body).frame,
        tb_length(body->gravity) > 0 ? tb_normalize(tb_negate(body->gravity))
                                     : tb_up(tb_settings_of(self->model, body)),
        tb_max(tb_cos(tb_min(((const tb_character *)self->record)->max_slope, TB_PI / 2)) - 1e-6, 0.01),
        false,
        TB_TOLERANCE * capsule->radius};
}

static int body_of(const tb_walker *walker, const tb_obstacle *obstacle) {
    return walker->self->model->shapes.items[obstacle->shape].body;
}

static double height_above_foot(const tb_walker *walker, tb_vec3 point) {
    return tb_dot(point, walker->up) + tb_shape_reach(walker->capsule, walker->frame, tb_negate(walker->up));
}

// It pushes as in a collision without bounce, level with the body's centre so as not to topple it.
static void shove(const tb_walker *walker, const tb_obstacle *obstacle, tb_vec3 velocity) {
    const tb_actor *self = walker->self;
    int number = body_of(walker, obstacle);
    if (tb_activity_of(self, number) < TB_ASLEEP)
        return;
    tb_body_state state = tb_state_of(self, number);
    tb_vec3 into = tb_direction_of(tb_across(tb_negate(obstacle->nearness.normal), walker->up)),
            arm = tb_across(tb_subtract(obstacle->nearness.point, state.center), walker->up),
            lever = tb_cross(arm, into);
    const tb_body *body = tb_body_of(self, number);
    double closing = tb_dot(tb_subtract(velocity, tb_velocity_at(&state, tb_add(state.center, arm))), into),
           give = 1 / body->mass +
                  tb_dot(lever, lever) / tb_min(body->inertia.x, tb_min(body->inertia.y, body->inertia.z)),
           impulse = closing / tb_max(give, 1 / tb_body_of(self, self->body)->mass);
    if (closing > 0)
        tb_apply_impulse(self->batch, self->first + number, tb_scale(into, impulse),
                         tb_scale(lever, impulse));
}

// Goes a level way: up slopes that it can stand on, and along the foot of anything steeper, the first of
// which it returns.
static tb_obstacle walk(tb_walker *walker, tb_vec3 way) {
    tb_obstacle wall = {.shape = -1};
    tb_vec3 wanted = way, slope = walker->up;
    for (int i = 0; i < MOST_SLIDES && tb_dot(way, wanted) > 0; i++) {
        tb_vec3 from = walker->frame.position;
        tb_obstacle met = tb_sweep_walker(
            walker, tb_add_scaled(way, walker->up, -tb_dot(way, slope) / tb_dot(walker->up, slope)));
        if (met.shape < 0)
            break;
        way = tb_subtract(way, tb_across(tb_subtract(walker->frame.position, from), walker->up));
        if (tb_is_walkable(walker, &met)) {
            slope = met.nearness.normal;
            continue;
        }
        wall = wall.shape < 0 ? met : wall;
        way = tb_across(way, tb_direction_of(tb_across(met.nearness.normal, walker->up)));
    }
    return wall;
}

// Goes down by up to `drop` onto a floor, or an edge no higher than `ceiling` along "up". If there is none,
// it stays where it is. A floor that it is on already comes before whatever it leans against.
static tb_obstacle settle(tb_walker *walker, double drop, double ceiling) {
    tb_walker lower = *walker;
    lower.floors_only = true;
    tb_obstacle ground = tb_sweep_walker(&lower, tb_scale(walker->up, -walker->skin / 10));
    if (ground.shape >= 0)
        return ground;
    lower = *walker;
    ground = tb_sweep_walker(&lower, tb_scale(walker->up, -drop));
    if (!(tb_is_walkable(&lower, &ground) || tb_is_ledge(&lower, &ground)) ||
        tb_dot(ground.nearness.point, walker->up) > ceiling)
        return (tb_obstacle){.shape = -1};
    *walker = lower;
    return ground;
}

// Returns what it then stands on. Where a wall is in the way, it tries the same from a step higher.
static tb_obstacle stride(tb_walker *walker, tb_vec3 way, tb_obstacle *wall) {
    const tb_character *character = walker->self->record;
    double reach = character->step_height + 2 * walker->skin,
           floor = character->floor_above_foot - height_above_foot(walker, TB_ZERO);
    tb_walker higher = *walker;
    *wall = walk(walker, way);
    tb_obstacle ground =
        settle(walker, tb_max(reach, tb_length(way) / walker->least_upright),
               floor + reach +
                   tb_max(tb_dot(tb_subtract(walker->frame.position, higher.frame.position), walker->up), 0));
    if (wall->shape < 0)
        return ground;
    tb_sweep_walker(&higher, tb_scale(higher.up, reach));
    walk(&higher, way);
    tb_obstacle step = settle(&higher, 2 * reach, floor + reach);
    if (step.shape < 0 || tb_dot(tb_subtract(higher.frame.position, walker->frame.position),
                                 tb_direction_of(way)) < tb_length(way) / 100)
        return ground;
    *walker = higher;
    wall->shape = -1;
    return step;
}

// A free flight, exact in its parabola, that slides down whatever is too steep to land on.
static tb_obstacle fall(tb_walker *walker, double step) {
    tb_character *character = walker->self->record;
    tb_vec3 gravity = tb_body_of(walker->self, walker->self->body)->gravity,
            way = tb_scale(tb_add_scaled(character->carried, gravity, step / 2), step);
    character->carried = tb_add_scaled(character->carried, gravity, step);
    for (int i = 0; i < MOST_SLIDES; i++) {
        tb_vec3 from = walker->frame.position;
        tb_obstacle met = tb_sweep_walker(walker, way);
        if (met.shape < 0 || tb_is_walkable(walker, &met))
            return met;
        tb_vec3 normal = met.nearness.normal;
        way = tb_across(tb_subtract(way, tb_subtract(walker->frame.position, from)), normal);
        character->carried =
            tb_add_scaled(character->carried, normal, -tb_min(tb_dot(character->carried, normal), 0));
    }
    return (tb_obstacle){.shape = -1};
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

// A jump of the ground by more than the capsule's width takes it along at once, and gives it no speed.
static void ride(tb_walker *walker, double step) {
    const tb_actor *self = walker->self;
    tb_character *character = self->record;
    tb_body_state ground = tb_state_of(self, character->ground);
    tb_transform now = carried_to(walker, ground.frame);
    if (tb_length(tb_subtract(now.position, walker->frame.position)) > 2 * walker->capsule->radius)
        tb_nudge_body(self->batch, self->first + self->body, walker->frame = now, TB_BY_ACTIONS);
    character->carried = tb_add_scaled(tb_velocity_at(&ground, now.position),
                                       tb_subtract(now.position, walker->frame.position), 1 / step);
    if (!character->jumping)
        walker->frame = carried_to(walker, tb_frame_ahead(self, character->ground));
}

static void stand_on(const tb_walker *walker, const tb_obstacle *ground, tb_transform its_frame) {
    tb_character *character = walker->self->record;
    character->footing = tb_relative(its_frame, walker->frame);
    character->floor_above_foot = height_above_foot(walker, ground->nearness.point);
}

static void follow(const tb_actor *self) {
    tb_character *character = self->record;
    if (tb_activity_of(self, self->body) != TB_DRIVEN)
        return;
    tb_walker walker = walker_of(self);
    double step = tb_step_of(self, self->body);
    if (tb_length(tb_subtract(walker.frame.position, character->expected)) >
        10 * walker.skin) // it was teleported
        character->ground = -1;
    if (character->ground >= 0 && tb_activity_of(self, character->ground) == TB_ABSENT)
        character->ground = -1;
    if (character->ground >= 0)
        ride(&walker, step);
    if (character->ground >= 0 && character->jumping) {
        character->carried = tb_add_scaled(character->carried, walker.up, character->jump_speed);
        character->ground = -1;
    }
    character->jumping = false;
    tb_vec3 move = tb_across(tb_vector_or(character->move, TB_ZERO), walker.up);
    tb_obstacle wall, ground;
    if (character->ground >= 0) {
        tb_free_walker(&walker);
        ground = stride(&walker, tb_scale(move, step), &wall);
    } else {
        wall = walk(&walker, tb_scale(move, step));
        ground = fall(&walker, step);
        tb_free_walker(&walker);
    }
    if (wall.shape >= 0)
        shove(&walker, &wall, tb_add(move, character->carried));
    character->ground = ground.shape < 0 ? -1 : body_of(&walker, &ground);
    if (ground.shape >= 0)
        stand_on(&walker, &ground, tb_frame_ahead(self, character->ground));
    character->expected = walker.frame.position;
    tb_head_for(self, self->body, walker.frame);
}

// One that starts on something stands on it from the first step.
static void enter(const tb_actor *self) {
    tb_character *character = self->record;
    tb_walker walker = walker_of(self);
    character->jumping = false;
    character->carried = tb_state_of(self, self->body).velocity;
    character->expected = walker.frame.position;
    tb_obstacle ground = settle(&walker, TB_SLOP * walker.capsule->radius, INFINITY);
    character->ground =
        ground.shape < 0 || tb_dot(character->carried, walker.up) > 0 ? -1 : body_of(&walker, &ground);
    if (character->ground >= 0)
        stand_on(&walker, &ground, tb_state_of(self, character->ground).frame);
}

const tb_behavior_kind TB_CHARACTER_KIND = {.enter = enter, .follow = follow};
