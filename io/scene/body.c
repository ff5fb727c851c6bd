// One body of a model, from its template.
#include "io/behavior/behavior.h"
#include "io/behavior/spawning.h"

static tb_tensor given_inertia(const double *values) {
    double xy = tb_given_or(values[3], 0), xz = tb_given_or(values[4], 0), yz = tb_given_or(values[5], 0);
    return (tb_tensor){{{values[0], xy, xz}, {xy, values[1], yz}, {xz, yz, values[2]}}};
}

static bool could_be_dynamic(const tb_model *model, const tb_body *body) {
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
        if (model->shapes.items[i].type == TB_PLANE || model->shapes.items[i].type == TB_MESH)
            return false;
    return true;
}

static void set_mass(tb_builder *builder, const tb_model *model, const tb_body_template *from,
                     const tb_body_spec *spec, tb_body *body) {
    // A body without shapes turns like a ball of this size, unless it gives its inertia.
    static const tb_shape STAND_IN = {.type = TB_SPHERE, .radius = 0.1, .place.rotation.w = 1};
    const tb_form *form = &from->form;
    bool dynamic = body->type == TB_DYNAMIC;
    double sum = 0;
    for (int i = 0; i < body->shape_count; i++)
        sum += builder->masses.items[i];
    if (dynamic && !body->shape_count && isnan(spec->mass)) {
        tb_refuse(builder, form, "type", "a dynamic body needs a shape, or a mass");
        return;
    }
    const tb_principal_mass *whole =
        sum > 0 ? tb_recall_mass(&tb_memo_of(&builder->memo, from->shapes.items[0].number)->mass,
                                 model->shapes.items + body->first_shape, builder->masses.items,
                                 body->shape_count)
                : tb_recall_mass(&builder->memo.weightless, &STAND_IN, &(double){1}, 1);
    body->principal.position =
        tb_add(isnan(spec->center_of_mass.x) ? whole->total.center : spec->center_of_mass,
               spec->center_of_mass_offset);
    if (!dynamic &&
        (!builder->scene->eventful || !could_be_dynamic(model, body) || !(tb_given_or(spec->mass, sum) > 0)))
        return;
    body->mass = tb_given_or(spec->mass, sum);
    body->mass_axes = whole->axes;
    if (isnan(spec->inertia[0]))
        body->inertia = tb_scale(whole->moments, body->mass / whole->total.mass);
    else
        body->inertia = tb_principal_moments(given_inertia(spec->inertia), &body->mass_axes);
    if (dynamic)
        body->principal.rotation = body->mass_axes;
    if (!(body->mass > 0 && body->inertia.x > 0 && body->inertia.y > 0 && body->inertia.z > 0))
        tb_refuse(builder, form, "inertia", "the mass and every principal moment of inertia must be above 0");
    else if (2 * tb_max(body->inertia.x, tb_max(body->inertia.y, body->inertia.z)) >
             1.001 * (body->inertia.x + body->inertia.y + body->inertia.z))
        tb_caution(builder, form, "inertia",
                   "no real body has one principal moment larger than the other two together");
}

// Takes in the parent's pose, scale and world. Returns the body's whole scale.
static tb_vec3 attach(tb_builder *builder, tb_model *model, const tb_body_template *from, tb_body *body,
                      tb_vec3 scale) {
    if (body->parent < 0)
        return scale;
    const tb_body *parent = &model->bodies.items[body->parent];
    tb_vec3 outer = builder->scales.items[body->parent], inner = outer;
    if (outer.x != outer.y || outer.y != outer.z) // each of its own axes is stretched, and none is skewed
        inner = (tb_vec3){tb_length(tb_multiply(outer, tb_rotate(body->start.rotation, tb_axis(0)))),
                          tb_length(tb_multiply(outer, tb_rotate(body->start.rotation, tb_axis(1)))),
                          tb_length(tb_multiply(outer, tb_rotate(body->start.rotation, tb_axis(2))))};
    body->start = tb_attach(parent->start,
                            (tb_transform){tb_multiply(outer, body->start.position), body->start.rotation});
    body->present &= parent->present;
    body->local |= parent->local;
    body->world = from->world < 0 ? parent->world : from->world;
    body->follows = body->type != TB_DYNAMIC && parent->type != TB_STATIC;
    body->type = body->follows ? TB_KINEMATIC : body->type;
    return tb_multiply(inner, scale);
}

static bool is_intangible(const tb_shape *shape) {
    return shape->sensor || (shape->buoyancy_hull && shape->filter == TB_NOTHING);
}

// An intangible shape among solid ones weighs nothing.
static bool add_shapes(tb_builder *builder, tb_model *model, const tb_body_template *from,
                       const tb_body_spec *spec, int index) {
    tb_body *body = &model->bodies.items[index];
    const tb_world_defaults *world = &builder->worlds.items[body->world];
    int material = tb_build_material(builder, model, from->material, world->material),
        filter = tb_build_filter(builder, model, &from->collides, world->collides);
    bool valid = true, solid = false;
    builder->masses.count = 0;
    for (int i = 0; i < from->shapes.count; i++) {
        const tb_shape_template *part = &from->shapes.items[i];
        int first = model->shapes.count,
            own_filter = tb_build_filter(builder, model, &part->collides, filter);
        valid &= tb_build_shape(builder, model, part, spec, builder->scales.items[index], index, material);
        for (tb_shape *shape = model->shapes.items + first;
             valid && shape < model->shapes.items + model->shapes.count; shape++) {
            shape->layer = part->layer < 0 ? from->layer : part->layer;
            shape->filter = own_filter;
            solid |= !is_intangible(shape);
        }
    }
    body->shape_count = model->shapes.count - body->first_shape;
    for (int i = 0; valid && solid && i < body->shape_count; i++)
        if (is_intangible(&model->shapes.items[body->first_shape + i]))
            builder->masses.items[i] = 0;
    return valid;
}

static double limit_of(double own, double worlds) {
    return tb_given_or(own, worlds) > 0 ? tb_given_or(own, worlds) : INFINITY;
}

static void take_from_world(const tb_model *model, const tb_world_spec *world, const tb_body_spec *spec,
                            tb_body *body) {
    enum { PLANAR = 1 << 2 | 1 << 3 | 1 << 4 };
    double relative = limit_of(spec->relative_speed_limit, world->relative_speed_limit), width = INFINITY;
    for (int i = 0; isfinite(relative) && i < body->shape_count; i++)
        width = tb_min(width, 2 * tb_shape_thickness(&model->shapes.items[body->first_shape + i]));
    body->own_gravity = spec->gravity;
    body->gravity_scale = spec->gravity_scale;
    body->gravity = tb_scale(isnan(spec->gravity.x) ? world->gravity : spec->gravity, spec->gravity_scale);
    body->speed_limit = tb_min(limit_of(spec->speed_limit, world->speed_limit),
                               relative * width * model->settings.rate * world->slow_time);
    body->max_spin = limit_of(spec->max_spin, world->max_spin);
    body->locks |= world->planar != 0 ? PLANAR : 0;
}

void tb_build_body(tb_builder *builder, tb_model *model, const tb_body_template *from, int index) {
    tb_body_spec spec;
    bool valid = tb_fill(builder, &from->form, &spec);
    tb_body *body = &model->bodies.items[index];
    *body = (tb_body){
        .made = true,
        .enabled = spec.enabled != 0,
        .present = spec.enabled != 0 &&
                   !(tb_is_pool_head(builder, index) && builder->machine.variables[TB_FIRST_COUNTER] > 0),
        .local = spec.local != 0,
        .last_holder = -1,
        .mass_axes = TB_NO_ROTATION,
        .asleep = spec.asleep != 0,
        .contact_events = spec.contact_events != 0,
        .continuous = spec.ccd != 0,
        .type = spec.type >= 0       ? (tb_body_type)spec.type
                : from->steered      ? TB_KINEMATIC
                : from->shapes.count ? TB_DYNAMIC
                                     : TB_STATIC,
        .start.position = spec.position,
        .principal.rotation = TB_NO_ROTATION,
        .velocity = spec.velocity,
        .spin = spec.angular_velocity,
        .damping = spec.damping,
        .angular_damping = spec.angular_damping,
        .locks = from->locks,
        .world = from->world < 0 ? 0 : from->world,
        .parent = tb_build_reference(builder, &from->parent),
        .overlaps = tb_build_filter(builder, model, &from->overlaps, TB_EVERYTHING),
        .first_shape = model->shapes.count,
    };
    if (!valid || !tb_build_rotation(builder, &from->form, &spec.rotation, &body->start.rotation))
        return;
    builder->scales.items[index] = attach(builder, model, from, body, spec.scale);
    if (!add_shapes(builder, model, from, &spec, index) || builder->failed)
        return;
    spec.center_of_mass = tb_multiply(spec.center_of_mass, builder->scales.items[index]);
    spec.center_of_mass_offset = tb_multiply(spec.center_of_mass_offset, builder->scales.items[index]);
    set_mass(builder, model, from, &spec, body);
    take_from_world(model, &builder->worlds.items[body->world].spec, &spec, body);
    if (from->above.node || from->inside.node)
        tb_place_body(builder, model, from, index, spec.place.gap);
    if ((body->type == TB_STATIC || body->follows) &&
        tb_length(spec.velocity) + tb_length(spec.angular_velocity) > 0)
        tb_caution(builder, &from->form, tb_length(spec.velocity) > 0 ? "velocity" : "angular_velocity",
                   body->follows ? "this has no effect on a body that follows its parent"
                                 : "this has no effect on a static body; 'type: kinematic' moves");
    body->saved = body->start;
    if (!builder->counting)
        tb_build_traits(builder, model, from, index);
    if (!body->present && !builder->counting && !builder->scene->eventful) { // nothing can bring it in
        model->shapes.count = body->first_shape;
        body->shape_count = 0;
    }
}
