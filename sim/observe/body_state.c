#include "sim/observe/body_state.h"

tb_body_state tb_no_body_state(void) {
    tb_vec3 none = {NAN, NAN, NAN};
    return (tb_body_state){{none, {NAN, NAN, NAN, NAN}}, none, none, none, none};
}

tb_body_state tb_read_body(const tb_batch *batch, int world, int body) {
    const tb_model *model = batch->worlds[world].model;
    int index = world * batch->body_stride + body;
    if (batch->links[index].activity == TB_ABSENT)
        return tb_no_body_state();
    const tb_body *definition = &model->bodies.items[body];
    tb_body_state state = {
        .frame = {batch->position[index], tb_to_quat(batch->pose[index].rotation)},
        .center = batch->position[index],
        .velocity = tb_to_vec3(batch->motion[index].velocity),
        .spin = tb_to_vec3(batch->motion[index].spin),
        .contact_force = tb_scale(batch->contact_impulse[index],
                                  model->settings.rate * tb_settings_of(model, definition)->slow_time),
    };
    const tb_transform *principal = &definition->principal;
    if (definition->type == TB_STATIC) {
        state.frame = definition->start;
    } else if (principal->rotation.w != 1 || tb_dot(principal->position, principal->position) > 0) {
        state.frame.rotation = tb_compose(state.frame.rotation, tb_conjugate(principal->rotation));
        state.frame.position =
            tb_subtract(state.center, tb_rotate(state.frame.rotation, principal->position));
    }
    return state;
}
