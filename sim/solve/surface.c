#include "sim/solve/surface.h"

// The slowest approach that is solved as an impact. A bounce that gravity ends within half a substep
// cannot be followed, and would otherwise keep resting bodies in the impact solver.
static float hit_speed(const tb_batch *batch, const tb_settings *settings, int body) {
    double floor = tb_max(tb_length(tb_to_vec3(batch->constants[body].half_kick)) / 2, 1e-6);
    return (float)tb_max(tb_min(settings->restitution_threshold, settings->impact_threshold), floor);
}

void tb_set_surface(tb_batch *batch, tb_contact *contact) {
    // Thresholds are met by a speed that equals them, whichever way it was rounded.
    const float inclusive = 1 - 1e-5F;
    const tb_model *model = batch->worlds[contact->world].model;
    int first = contact->world * batch->shape_stride;
    tb_surface surface = tb_pair_surface(model, contact->shape_a - first, contact->shape_b - first);
    contact->friction = (float)surface.friction;
    contact->hit_speed = inclusive * hit_speed(batch, &model->settings, contact->body_b);
    contact->restitution = (float)surface.restitution;
    contact->bounce_speed = inclusive * (float)model->settings.restitution_threshold;
}
