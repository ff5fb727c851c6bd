// The velocity, speed and direction fields. Each wants a body's velocity, or its spin, to be another.
#include "sim/base/random.h"
#include "sim/behavior/loads.h"
#include "sim/field/field.h"
#include "sim/solve/sleep.h"

// A body's velocity or its spin, through one substep.
typedef struct {
    int body;
    double substep;
    tb_vec3 now;
    tb_vec3 others; // the acceleration that all else gives it
    tb_vec3 locked;
    double kept; // the share that damping will leave at the end
} pace;

static tb_vec3 unlocked(const pace *p, tb_vec3 a) {
    return tb_subtract(a, tb_multiply(a, p->locked));
}

// A body with unequal inertias changes its spin by itself.
static pace spin_of(const tb_batch *batch, int body) {
    const tb_constants *constants = &batch->constants[body];
    tb_vec3 spin = tb_to_vec3(batch->motion[body].spin), others = tb_spin_up_so_far(batch, body);
    if (constants->turning != TB_TURNS_STEADILY)
        others =
            tb_add(others, tb_over_inertia(batch, body, tb_cross(tb_times_inertia(batch, body, spin), spin)));
    return (pace){
        body, constants->substep, spin, others, tb_to_vec3(batch->locks[body].angular), constants->kept_spin};
}

// An instant field leaves contacts out, or most of them: it would push ever harder against a wall.
static pace velocity_of(const tb_batch *batch, int body, const tb_field *field) {
    tb_vec3 others = tb_acceleration_so_far(batch, body);
    double most = field->approach != TB_INSTANTLY    ? INFINITY
                  : field->type == TB_VELOCITY_FIELD ? 0
                                                     : 2 * tb_length(others);
    return (pace){body,
                  batch->constants[body].substep,
                  tb_to_vec3(batch->motion[body].velocity),
                  tb_add(others, tb_no_longer_than(tb_support_of(batch, body), most)),
                  tb_to_vec3(batch->locks[body].linear),
                  batch->constants[body].kept_speed};
}

// It is drawn anew each second, in case something is in the way. For a body that rests it is level.
static tb_vec3 random_heading(const tb_actor *self, const pace *p, bool rests) {
    uint64_t key = tb_mix(tb_mix(self->key, (uint64_t)(p->body - self->first)), (uint64_t)tb_time_of(self));
    tb_vec3 heading = unlocked(p, tb_rotate(tb_random_rotation(key), tb_axis(0)));
    return tb_direction_of(
        rests ? tb_across(heading, tb_direction_of(tb_acceleration_so_far(self->batch, p->body))) : heading);
}

// What contacts leave of a resting body's velocity is no direction, and nor is what friction would reverse.
static tb_vec3 within_range(const tb_actor *self, const pace *p, tb_vec3 coming) {
    const tb_field *field = self->record;
    double speed = tb_length(coming), goal = tb_clamp(speed, field->min, tb_given_or(field->max, INFINITY));
    if (speed >= field->min)
        return speed > goal ? tb_scale(coming, goal / speed) : coming;
    bool rests = !field->angular && tb_length(tb_support_of(self->batch, p->body)) > 0;
    if (tb_length(p->now) <= (rests ? 1e-3 : 1e-6) * goal)
        return tb_scale(random_heading(self, p, rests), goal);
    return tb_scale(tb_direction_of(tb_dot(coming, p->now) > 0 ? coming : p->now), goal);
}

// `coming` is what the pace would be without this field.
static tb_vec3 wanted(const tb_actor *self, const pace *p, tb_vec3 coming) {
    const tb_field *field = self->record;
    if (field->type == TB_VELOCITY_FIELD)
        return unlocked(p, tb_field_vector(self, field->target));
    if (field->type == TB_SPEED_FIELD)
        return within_range(self, p, coming);
    tb_aim aim = isnan(field->target.x) ? field->toward : (tb_aim){field->target, TB_NO_BODY};
    tb_vec3 heading = tb_direction_of(unlocked(p, tb_field_heading(self, aim, p->body)));
    return tb_length(heading) > 0 ? tb_scale(heading, tb_length(coming)) : coming;
}

// The change that takes `rate` no more than `reach` towards `goal`. A direction goes round the arc.
static tb_vec3 advance(const tb_field *field, tb_vec3 rate, tb_vec3 goal, double reach) {
    tb_vec3 gap = tb_subtract(goal, rate);
    if (field->type != TB_DIRECTION_FIELD || tb_length(gap) <= reach)
        return tb_no_longer_than(gap, reach);
    tb_vec3 turn = tb_turn_onto(tb_direction_of(rate), tb_direction_of(goal));
    return tb_subtract(
        tb_rotate(tb_turned(TB_NO_ROTATION, tb_no_longer_than(turn, reach / tb_length(rate))), rate), rate);
}

// A field that only turns does no work. So the speed at the substep's end is what the other forces' work
// along the turned path leaves: s^2 = |now|^2 + h others . (now + s heading).
static tb_vec3 without_work(const pace *p, tb_vec3 end) {
    tb_vec3 heading = tb_direction_of(end);
    double half = p->substep * tb_dot(p->others, heading) / 2,
           square = half * half + tb_dot(p->now, tb_add_scaled(p->now, p->others, p->substep));
    return square > half * half ? tb_scale(heading, half + sqrt(square)) : end;
}

// A smooth field looks at the substep's middle. The others decide what its end is to be.
static tb_vec3 change_of(const tb_actor *self, const pace *p, tb_vec3 *goal) {
    const tb_field *field = self->record;
    double h = p->substep, reach = field->approach == TB_INSTANTLY ? INFINITY : field->max_acceleration * h;
    if (field->approach == TB_SMOOTHLY) {
        tb_vec3 middle = tb_add_scaled(p->now, p->others, h / 2);
        *goal = wanted(self, p, middle);
        double share = h / tb_max(field->time_constant + h / 2, h);
        return advance(field, middle, *goal, tb_min(reach, tb_length(tb_subtract(*goal, middle)) * share));
    }
    double kept = tb_max(p->kept, 0.5);
    tb_vec3 end = tb_add_scaled(p->now, p->others, h), damped = tb_scale(end, kept);
    *goal = wanted(self, p, damped);
    tb_vec3 change = tb_scale(advance(field, damped, *goal, reach * kept), 1 / kept);
    return field->type == TB_DIRECTION_FIELD ? tb_subtract(without_work(p, tb_add(end, change)), end)
                                             : change;
}

static void push_body(const tb_actor *self, int body) {
    const tb_field *field = self->record;
    tb_batch *batch = self->batch;
    pace p = field->angular ? spin_of(batch, body) : velocity_of(batch, body, field);
    tb_vec3 goal, acceleration = tb_scale(change_of(self, &p, &goal), 1 / p.substep);
    if (field->angular)
        tb_exert(batch, body, TB_BY_FIELDS, TB_ZERO, tb_times_inertia(batch, body, acceleration));
    else
        tb_exert(batch, body, TB_BY_FIELDS, tb_scale(acceleration, 1.0 / batch->constants[body].inverse_mass),
                 TB_ZERO);
    // What a field keeps going must not sleep, however slow it is.
    if ((field->type == TB_VELOCITY_FIELD || field->min > 0) && tb_dot(p.now, goal) > tb_dot(goal, goal) / 2)
        tb_wake_body(batch, body);
}

static void push(const tb_actor *self) {
    tb_push_members(self, push_body);
}

const tb_behavior_kind TB_FLOW_FIELD_KIND = {.prepare = tb_gather_members, .push = push};
