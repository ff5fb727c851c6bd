#include "sim/behavior/loads.h"
#include "sim/field/field.h"
#include "sim/solve/sleep.h"

// rad/s. Sleep goes by a body's fastest point, which would stop a small one well short of its heading.
#define SETTLED_SPIN 0.005

// The damping is taken at the substep's middle, or where it is strong at its end, so it never overshoots.
static void push_body(const tb_actor *self, int body) {
    const tb_field *field = self->record;
    tb_batch *batch = self->batch;
    tb_vec3 heading = tb_field_heading(self, field->toward, body),
            axis = tb_direction_of(tb_rotate(tb_midway_frame(batch, body).rotation, field->axis));
    if (tb_length(heading) == 0 || tb_length(axis) == 0)
        return;
    double damping = 2 * field->damping * sqrt(field->strength),
           decay = damping * batch->constants[body].substep;
    tb_vec3 spin_up = tb_add_scaled(tb_scale(tb_turn_onto(axis, heading), field->strength),
                                    tb_to_vec3(batch->motion[body].spin), -damping);
    tb_exert(batch, body, TB_BY_FIELDS, TB_ZERO,
             tb_times_inertia(batch, body, tb_scale(spin_up, 1 / tb_max(1 + decay / 2, decay))));
    if (tb_length(tb_to_vec3(batch->motion[body].spin)) > SETTLED_SPIN)
        tb_wake_body(batch, body);
}

static void push(const tb_actor *self) {
    tb_push_members(self, push_body);
}

const tb_behavior_kind TB_ALIGN_FIELD_KIND = {.prepare = tb_gather_members, .push = push};
