#include "sim/behavior/loads.h"
#include "sim/field/field.h"
#include "sim/shape/surface.h"

// A convex shape's shadow, averaged over all directions, is a quarter of its surface (Cauchy).
static double cross_section(const tb_model *model, const tb_body *body) {
    double area = 0;
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
        if (!model->shapes.items[i].sensor && !model->shapes.items[i].buoyancy_hull)
            area += tb_shape_area(&model->shapes.items[i]) / 4;
    return area;
}

static void push_body(const tb_actor *self, int body) {
    const tb_field *field = self->record;
    tb_batch *batch = self->batch;
    double *area = &tb_members_of(self)[body - self->first].figure;
    if (*area == 0)
        *area = cross_section(self->model, tb_model_of(batch, body));
    tb_vec3 wind = tb_field_vector(self, field->wind),
            velocity = tb_add_scaled(tb_subtract(tb_to_vec3(batch->motion[body].velocity), wind),
                                     tb_add(tb_acceleration_so_far(batch, body), tb_support_of(batch, body)),
                                     batch->constants[body].substep / 2);
    tb_resist(batch, body,
              &(tb_resistance){.force = tb_scale(velocity, -field->density * field->coefficient * *area *
                                                               tb_length(velocity) / 2),
                               .velocity = velocity,
                               .flow = wind});
}

static void push(const tb_actor *self) {
    tb_push_members(self, push_body);
}

const tb_behavior_kind TB_DRAG_FIELD_KIND = {.prepare = tb_gather_members, .push = push};
