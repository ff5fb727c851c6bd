#include "sim/solve/surface.h"

// The slowest approach that is solved as an impact. A bounce that gravity ends within half a substep
// cannot be followed, and would otherwise keep resting bodies in the impact solver.
static float hit_speed(const tb_batch *batch, const tb_settings *settings, int body) {
    double floor = tb_max(tb_length(tb_to_vec3(batch->constants[body].half_kick)) / 2, 1e-6);
    return (float)tb_max(tb_min(settings->restitution_threshold, settings->impact_threshold), floor);
}

// Infinite for a shape that is not round.
static double rolling_radius(const tb_shape *shape) {
    return shape->type >= TB_CAPSULE && shape->type <= TB_TORUS ? shape->half.x + shape->radius : INFINITY;
}

void tb_set_surface(tb_batch *batch, tb_contact *contact) {
    // Thresholds are met by a speed that equals them, whichever way it was rounded.
    const float inclusive = 1 - 1e-5F;
    const tb_model *model = batch->worlds[contact->world].model;
    int first = contact->world * batch->shape_stride;
    tb_surface surface = tb_pair_surface(model, contact->shape_a - first, contact->shape_b - first);
    const tb_settings *settings = tb_settings_of(model, tb_model_of(batch, contact->body_b));
    const tb_shape *a = &model->shapes.items[contact->shape_a - first],
                   *b = &model->shapes.items[contact->shape_b - first];
    const tb_material *of_a = &model->materials.items[a->material],
                      *of_b = &model->materials.items[b->material];
    double radius = tb_is_pushed(batch, contact->body_a) ? tb_min(rolling_radius(a), rolling_radius(b))
                                                         : rolling_radius(b);
    radius = isfinite(radius) ? radius : tb_shape_thickness(b);
    contact->rolling = (float)(radius * tb_max(of_a->rolling_friction, of_b->rolling_friction));
    contact->spinning = (float)(radius * tb_max(of_a->spinning_friction, of_b->spinning_friction));
    contact->substep = batch->constants[contact->body_b].substep;
    contact->joint = tb_sparing_joint(batch, contact->world, a->body, b->body);
    contact->friction = (float)surface.friction;
    contact->hit_speed = inclusive * hit_speed(batch, settings, contact->body_b);
    contact->restitution = (float)surface.restitution;
    contact->bounce_speed = inclusive * (float)settings->restitution_threshold;
}
