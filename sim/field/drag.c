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

static void prepare(const tb_actor *self) {
    const tb_field *field = self->record;
    tb_member *members = tb_members_of(self);
    tb_float3 wind = tb_to_float3(tb_field_vector(self, field->wind));
    tb_gather_members(self);
    for (int i = 0; i < field->member_count; i++) {
        tb_member *member = &members[members[i].listed];
        if (member->figure == 0)
            member->figure = cross_section(self->model, tb_body_of(self, members[i].listed));
        member->bath.flow = wind;
        member->bath.density = (float)(field->density * field->coefficient * member->figure);
    }
}

const tb_behavior_kind TB_DRAG_FIELD_KIND = {.fluid = TB_AIR, .prepare = prepare};
