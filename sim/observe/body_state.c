#include "sim/observe/body_state.h"

tb_body_state tb_no_body_state(void) {
    tb_vec3 none = {NAN, NAN, NAN};
    return (tb_body_state){{none, {NAN, NAN, NAN, NAN}}, none, none, none, none};
}

tb_transform tb_own_frame(tb_transform centered, const tb_transform *principal) {
    tb_quat rotation = tb_compose(centered.rotation, tb_conjugate(principal->rotation));
    return (tb_transform){tb_subtract(centered.position, tb_rotate(rotation, principal->position)), rotation};
}

tb_body_state tb_read_body(const tb_batch *batch, int world, int body) {
    int index = world * batch->body_stride + body;
    if (batch->links[index].activity == TB_ABSENT)
        return tb_no_body_state();
    const tb_model *model = batch->worlds[world].model;
    return (tb_body_state){
        .frame = tb_read_frame(batch, &model->bodies.items[body], index),
        .center = batch->position[index],
        .velocity = tb_to_vec3(batch->motion[index].velocity),
        .spin = tb_to_vec3(batch->motion[index].spin),
        .contact_force = tb_read_contact_force(batch, model, &model->bodies.items[body], index),
    };
}
