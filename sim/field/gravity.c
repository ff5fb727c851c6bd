#include "sim/behavior/loads.h"
#include "sim/field/field.h"

static void push_body(const tb_actor *self, int body) {
    tb_scale_gravity(self->batch, body, ((const tb_field *)self->record)->scale);
}

static void push(const tb_actor *self) {
    tb_push_members(self, push_body);
}

const tb_behavior_kind TB_GRAVITY_FIELD_KIND = {.prepare = tb_gather_members, .push = push};
