// The velocity, speed and direction fields. Each wants a body's velocity, or its spin, to be another.
#include "sim/base/random.h"
#include "sim/behavior/loads.h"
#include "sim/field/field.h"

static tb_vec3 random_heading(const tb_actor *self, int body) {
    const tb_locks *locks = &self->batch->locks[body];
    tb_vec3 heading = tb_rotate(tb_random_rotation(tb_mix(tb_mix(self->key, (uint64_t)(body - self->first)),
                                                          (uint64_t)self->batch->worlds[self->world].step)),
                                tb_axis(0));
    tb_float3 locked = ((const tb_field *)self->record)->angular ? locks->angular : locks->linear;
    return tb_direction_of(tb_subtract(heading, tb_multiply(heading, tb_to_vec3(locked))));
}

static tb_vec3 wanted(const tb_actor *self, int body, tb_vec3 rate) {
    const tb_field *field = self->record;
    double speed = tb_length(rate);
    if (field->type == TB_VELOCITY_FIELD)
        return tb_field_vector(self, field->target);
    if (field->type == TB_SPEED_FIELD) {
        double goal = tb_clamp(speed, field->min, tb_given_or(field->max, INFINITY));
        return speed > 1e-6 * goal ? tb_scale(rate, goal / speed)
                                   : tb_scale(random_heading(self, body), goal);
    }
    tb_aim aim = isnan(field->target.x) ? field->toward : (tb_aim){field->target, TB_NO_BODY};
    tb_vec3 heading = tb_field_heading(self, aim, body);
    return tb_length(heading) > 0 ? tb_scale(heading, speed) : rate;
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

// An instant field leaves contacts out: it would push ever harder against a wall.
static void push_body(const tb_actor *self, int body) {
    const tb_field *field = self->record;
    tb_batch *batch = self->batch;
    double h = batch->constants[body].substep;
    tb_vec3 rate = tb_to_vec3(field->angular ? batch->motion[body].spin : batch->motion[body].velocity),
            others = (field->angular ? tb_spin_up_so_far : tb_acceleration_so_far)(batch, body);
    if (!field->angular && (field->approach != TB_INSTANTLY || field->type != TB_VELOCITY_FIELD))
        others = tb_add(others, tb_no_longer_than(tb_support_of(batch, body), field->approach == TB_INSTANTLY
                                                                                  ? 2 * tb_length(others)
                                                                                  : INFINITY));
    rate = tb_add_scaled(rate, others, field->approach == TB_SMOOTHLY ? h / 2 : h);
    tb_vec3 goal = wanted(self, body, rate);
    double reach = field->approach == TB_INSTANTLY ? INFINITY : field->max_acceleration * h;
    if (field->approach == TB_SMOOTHLY)
        reach =
            tb_min(reach, tb_length(tb_subtract(goal, rate)) * h / tb_max(field->time_constant + h / 2, h));
    tb_vec3 acceleration = tb_scale(advance(field, rate, goal, reach), 1 / h);
    if (field->angular)
        tb_exert(batch, body, TB_BY_FIELDS, TB_ZERO, tb_times_inertia(batch, body, acceleration));
    else
        tb_exert(batch, body, TB_BY_FIELDS, tb_scale(acceleration, 1.0 / batch->constants[body].inverse_mass),
                 TB_ZERO);
}

static void push(const tb_actor *self) {
    tb_push_members(self, push_body);
}

const tb_behavior_kind TB_FLOW_FIELD_KIND = {.prepare = tb_gather_members, .push = push};
