#include "sim/trait/gait.h"

#include "sim/collide/distance.h"
#include "sim/edit.h"
#include "sim/trait/drive.h"
#include "sim/trait/traits.h"

enum { MOST_SLIDES = 6 };

double tb_height_above_foot(const tb_walker *walker, tb_vec3 point) {
    return tb_dot(point, walker->up) + tb_shape_reach(walker->capsule, walker->frame, tb_negate(walker->up));
}

void tb_shove(const tb_walker *walker, const tb_obstacle *obstacle, tb_vec3 velocity) {
    const tb_actor *self = walker->self;
    int number = tb_body_met(walker, obstacle);
    if (!tb_is_dynamic_now(self, number))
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

tb_obstacle tb_walk(tb_walker *walker, tb_vec3 way) {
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

tb_obstacle tb_settle_walker(tb_walker *walker, double drop, double ceiling) {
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

// It pushes what is lighter than itself, and climbs that only once a push has not moved it.
static bool would_rather_push(const tb_walker *walker, int body, tb_vec3 way) {
    const tb_actor *self = walker->self;
    const tb_character *character = self->record;
    if (!tb_is_dynamic_now(self, body) || body == walker->ground ||
        tb_body_of(self, body)->mass >= tb_body_of(self, self->body)->mass)
        return false;
    tb_vec3 yield =
        tb_scale(tb_subtract(tb_state_of(self, body).velocity, character->carried), tb_step_of(self, body));
    return body != character->shoved || tb_dot(yield, way) > tb_dot(way, way) / 20;
}

tb_obstacle tb_stride(tb_walker *walker, tb_vec3 way, tb_obstacle *wall) {
    const tb_character *character = walker->self->record;
    double reach = character->step_height + 2 * walker->skin,
           floor = character->floor_above_foot - tb_height_above_foot(walker, TB_ZERO);
    tb_walker higher = *walker;
    *wall = tb_walk(walker, way);
    tb_obstacle ground = tb_settle_walker(
        walker, tb_max(reach, tb_length(way) / walker->least_upright),
        floor + reach +
            tb_max(tb_dot(tb_subtract(walker->frame.position, higher.frame.position), walker->up), 0));
    if (wall->shape < 0 || would_rather_push(walker, tb_body_met(walker, wall), way))
        return ground;
    tb_sweep_walker(&higher, tb_scale(higher.up, reach));
    tb_walk(&higher, way);
    tb_obstacle step = tb_settle_walker(&higher, 2 * reach, floor + reach);
    if (step.shape < 0 || tb_dot(tb_subtract(higher.frame.position, walker->frame.position),
                                 tb_direction_of(way)) < tb_length(way) / 100)
        return ground;
    *walker = higher;
    wall->shape = -1;
    return step;
}

// Of ground that it lands on. One whose drive teleports it has none, and is taken to keep pace.
static tb_vec3 velocity_of_ground(const tb_walker *walker, const tb_obstacle *ground) {
    const tb_actor *self = walker->self;
    const tb_drive *drive = tb_trait_of(self->model, tb_body_met(walker, ground), &TB_DRIVE_KIND);
    tb_body_state state = tb_state_of(self, tb_body_met(walker, ground));
    return drive && drive->teleport != 0 ? ((const tb_character *)self->record)->carried
                                         : tb_velocity_at(&state, ground->nearness.point);
}

tb_obstacle tb_fall(tb_walker *walker, tb_vec3 gravity, double time) {
    tb_character *character = walker->self->record;
    tb_vec3 way = tb_scale(tb_add_scaled(character->carried, gravity, time / 2), time);
    character->carried = tb_add_scaled(character->carried, gravity, time);
    for (int i = 0; i < MOST_SLIDES; i++) {
        tb_vec3 from = walker->frame.position;
        tb_obstacle met = tb_sweep_walker(walker, way);
        if (met.shape < 0)
            return met;
        time *= 1 - tb_length(tb_subtract(walker->frame.position, from)) / tb_length(way);
        if (tb_is_walkable(walker, &met)) {
            tb_walk(walker, tb_scale(tb_across(velocity_of_ground(walker, &met), walker->up), time));
            return met;
        }
        tb_vec3 normal = met.nearness.normal;
        way = tb_across(tb_subtract(way, tb_subtract(walker->frame.position, from)), normal);
        character->carried =
            tb_add_scaled(character->carried, normal, -tb_min(tb_dot(character->carried, normal), 0));
    }
    return (tb_obstacle){.shape = -1};
}
