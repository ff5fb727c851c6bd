// The shapes of a model, from their templates.
#include "io/scene/shape.h"

#include "io/scene/shape_assets.h"

typedef struct {
    tb_builder *builder;
    tb_model *model;
    const tb_form *form;
    const tb_shape_assets *assets;
    tb_shape_spec spec;
    int body, material;
    bool sensor;
    double density;
    tb_shape shape; // its geometry
    tb_vec3 scale;  // along the shape's own axes
} making;

static bool refuse(const making *m, const char *key, const char *message) {
    return tb_refuse(m->builder, m->form, key, message);
}

static bool alike(double a, double b) {
    return fabs(a - b) <= 1e-9 * a;
}

// The direction in which the shape's own y axis points, before its rotation.
static tb_vec3 y_axis_of(const making *m) {
    if (m->spec.type == TB_PLANE)
        return isnan(m->spec.normal.x) ? tb_up(&m->model->settings) : m->spec.normal;
    return tb_axis(m->spec.type == TB_CIRCLE ? 2 : m->spec.axis);
}

// Begins the shape, and takes the body's scale and the shape's into the shape's own axes.
static bool set_place(making *m, tb_quat rotation, tb_vec3 body_scale) {
    m->shape = (tb_shape){.type = m->spec.type, .buoyancy_hull = m->spec.buoyancy_hull != 0};
    m->scale = (tb_vec3){0, 0, 0};
    tb_vec3 y_axis = y_axis_of(m);
    if (!isnormal(tb_dot(y_axis, y_axis)))
        return refuse(m, "normal", "a normal cannot be zero");
    tb_quat upright = tb_rotation_between(tb_axis(1), tb_normalize(y_axis));
    tb_transform *place = &m->shape.place;
    *place = (tb_transform){tb_multiply(m->spec.position, body_scale), tb_compose(rotation, upright)};
    bool uniform = body_scale.x == body_scale.y && body_scale.y == body_scale.z;
    if (m->spec.type == TB_PLANE) {
        tb_vec3 n = tb_rotate(place->rotation, tb_axis(1));
        if (!uniform || body_scale.x < 0)
            place->rotation = tb_rotation_between(
                tb_axis(1),
                tb_normalize((tb_vec3){n.x / body_scale.x, n.y / body_scale.y, n.z / body_scale.z}));
        return true;
    }
    double scale[3];
    for (int i = 0; i < 3; i++) {
        tb_vec3 axis = tb_rotate(place->rotation, tb_axis(i)),
                own = tb_absolute(tb_rotate(upright, tb_axis(i)));
        tb_vec3 stretched = tb_multiply(axis, body_scale);
        if (tb_length(tb_cross(axis, stretched)) > 1e-5 * tb_length(stretched))
            return refuse(m, "rotation",
                          "the body's uneven scale would shear this shape; scale the shape itself");
        scale[i] = (uniform ? body_scale.x : tb_dot(axis, stretched)) * (own.x > 0.5   ? m->spec.scale.x
                                                                         : own.y > 0.5 ? m->spec.scale.y
                                                                                       : m->spec.scale.z);
    }
    m->scale = (tb_vec3){scale[0], scale[1], scale[2]};
    if (m->spec.type == TB_CONE && scale[1] < 0)
        place->rotation = tb_compose(place->rotation, (tb_quat){1, 0, 0, 0});
    return true;
}

static void add_shape(const making *m, tb_shape shape, double volume, double share) {
    shape.body = m->body;
    shape.material = m->material;
    shape.sensor = m->sensor;
    TB_PUSH(m->builder->masses, tb_given_or(m->spec.mass * share, m->density * volume));
    TB_PUSH(m->model->shapes, shape);
}

// Puts a shape's origin at a point of its model.
static tb_shape centered_at(const making *m, tb_shape shape, tb_vec3 middle) {
    shape.place.position = tb_to_world(shape.place, tb_multiply(middle, m->scale));
    return shape;
}

static bool size_box(making *m, tb_vec3 scale) {
    tb_shape *shape = &m->shape;
    tb_vec3 size = m->assets ? tb_scale(m->assets->half, 2) : m->spec.size;
    if (m->spec.type == TB_RECTANGLE) {
        if (!isnan(size.z) && tb_lookup(m->form->node, "size")->children.count == 3)
            return refuse(m, "size", "a rectangle has two edges, and a 'thickness'");
        size.z = m->spec.thickness;
    }
    if (isnan(size.z))
        return refuse(m, "size", "expected 3 numbers, not 2");
    shape->type = m->spec.type == TB_ELLIPSOID ? TB_ELLIPSOID : TB_BOX;
    shape->half = tb_multiply(tb_scale(size, 0.5), scale);
    double least = tb_min(shape->half.x, tb_min(shape->half.y, shape->half.z));
    double rounding = m->spec.rounding * tb_min(scale.x, tb_min(scale.y, scale.z));
    if (m->assets && !(least > 1e-6 * tb_length(shape->half))) {
        tb_text message = {0};
        tb_appendf(&message, "the model '%s' is flat, so no box fits it", m->assets->input->source.path);
        refuse(m, "fit", message.items);
        free(message.items);
        return false;
    }
    if (rounding > least * (1 + 1e-9))
        return refuse(m, "rounding", "it cannot be more than half the shortest edge");
    shape->radius = tb_min(rounding, least * (1 - 1e-6)); // the core keeps its faces
    shape->half = tb_subtract(shape->half, (tb_vec3){shape->radius, shape->radius, shape->radius});
    return true;
}

// A sphere that is stretched is an ellipsoid, unless it is to hold a stretched model.
static bool size_sphere(making *m, tb_vec3 scale) {
    const tb_shape_assets *assets = m->assets;
    if (alike(scale.x, scale.y) && alike(scale.x, scale.z)) {
        m->shape.radius = (assets ? assets->radius : m->spec.radius) * scale.x;
    } else if (assets) {
        for (int i = 0; i < assets->model.vertices.count; i++)
            m->shape.radius = tb_max(
                m->shape.radius,
                tb_length(tb_multiply(tb_subtract(assets->model.vertices.items[i], assets->middle), scale)));
    } else {
        m->shape.type = TB_ELLIPSOID;
        m->shape.half = tb_scale(scale, m->spec.radius);
    }
    return !assets || m->shape.radius > 0 || refuse(m, "fit", "the model is a single point");
}

static bool set_size(making *m) {
    const tb_shape_spec *spec = &m->spec;
    tb_shape *shape = &m->shape;
    tb_vec3 scale = tb_absolute(m->scale);
    switch (spec->type) {
    case TB_PLANE:
        return true;
    case TB_SPHERE:
        return size_sphere(m, scale);
    case TB_CAPSULE:
        shape->half.y = spec->length / 2 * scale.y;
        shape->radius = spec->radius * scale.x;
        return alike(scale.x, scale.z) ||
               refuse(m, "scale", "a capsule must be scaled evenly across its axis");
    case TB_CIRCLE:
        shape->type = TB_CYLINDER;
        shape->half = tb_multiply((tb_vec3){spec->radius, spec->thickness / 2, spec->radius}, scale);
        return true;
    case TB_CYLINDER:
    case TB_CONE:
        shape->half = tb_multiply((tb_vec3){spec->radius, spec->length / 2, spec->radius}, scale);
        return spec->length > 0 || refuse(m, "length", "must be above 0, not 0");
    case TB_TORUS:
        shape->half = (tb_vec3){spec->radius * scale.x, 0, spec->radius * scale.x};
        shape->radius = spec->tube * scale.x;
        if (!alike(scale.x, scale.y) || !alike(scale.x, scale.z))
            return refuse(m, "scale", "a torus must be scaled evenly; change its 'radius' and 'tube'");
        return spec->tube <= spec->radius ||
               refuse(m, "tube", "it cannot be more than 'radius', which is the ring's");
    default:
        return size_box(m, scale);
    }
}

static bool check_mesh_keys(const making *m, bool convex) {
    const tb_shape_spec *spec = &m->spec;
    if (!convex && m->model->bodies.items[m->body].type == TB_DYNAMIC)
        return refuse(m, "type",
                      "a mesh cannot be dynamic; give its body 'type: static', or give it 'convex: true'");
    if (convex && spec->frames)
        return refuse(m, "frames", "a convex mesh cannot deform");
    if (!convex && (spec->parts || !isnan(spec->max_points)))
        return refuse(m, spec->parts ? "parts" : "max_points", "this needs 'convex: true'");
    if (spec->parts && !spec->file)
        return refuse(m, "parts", "this needs a 'file'");
    if (spec->max_points < 4)
        return refuse(m, "max_points", "a hull needs at least 4");
    return convex || spec->file || m->assets->model.triangles.count ||
           refuse(m, "triangles", "'triangles' is missing");
}

static tb_shape with_mesh(const making *m, const tb_mesh *mesh) {
    tb_shape shape = m->shape;
    shape.type = mesh->faces ? TB_HULL : TB_MESH;
    shape.mesh = mesh;
    shape.scale = m->scale;
    shape.half = tb_multiply(mesh->half, tb_absolute(m->scale));
    shape.frame_rate = mesh->frame_count > 1 ? m->spec.frame_rate : 0;
    return shape;
}

static bool add_meshes(const making *m) {
    bool convex = m->spec.type == TB_HULL || m->spec.convex != 0;
    if (!check_mesh_keys(m, convex))
        return false;
    tb_mesh_set set = tb_meshes_of(m->builder, m->assets, &m->spec);
    if (set.fault)
        return refuse(m, m->assets->key, set.fault);
    if (convex && m->assets->open && m->builder->problems) {
        tb_text message = {0};
        tb_appendf(&message, "the model '%s' is an open surface; its hull closes it, and is solid",
                   m->assets->input->source.path);
        tb_caution(m->builder, m->form, "file", message.items);
        free(message.items);
    }
    double volume = 0;
    for (int i = 0; i < set.count; i++)
        volume += set.meshes[i]->spread.volume;
    for (int i = 0; i < set.count; i++) {
        tb_shape shape = centered_at(m, with_mesh(m, set.meshes[i]), set.meshes[i]->middle);
        add_shape(m, shape, tb_shape_volume(&shape), convex ? set.meshes[i]->spread.volume / volume : 1);
    }
    return true;
}

static bool remembers(const tb_shape_memo *memo, const making *m, const tb_vec3 *scale) {
    return memo->form == m->form && tb_same_bits(&memo->scale, scale, sizeof *scale) &&
           tb_same_bits(&memo->gravity, &m->model->settings.gravity, sizeof memo->gravity) &&
           tb_same_bits(&memo->spec, &m->spec, sizeof m->spec);
}

static void remember(tb_shape_memo *memo, const making *m, tb_vec3 scale) {
    *memo = (tb_shape_memo){.form = m->form,
                            .scale = scale,
                            .gravity = m->model->settings.gravity,
                            .shape = m->shape,
                            .volume = tb_shape_volume(&m->shape)};
    memcpy(&memo->spec, &m->spec, sizeof m->spec);
}

bool tb_build_shape(tb_builder *builder, tb_model *model, const struct tb_shape_template *from,
                    const tb_body_spec *body, tb_vec3 scale, int index, int material) {
    making m; // not cleared, which would take as long as the rest does for a remembered shape
    m.builder = builder, m.model = model, m.form = &from->form, m.assets = from->assets, m.body = index;
    if (!tb_fill(builder, m.form, &m.spec))
        return false;
    tb_shape_memo *memo = &tb_memo_of(&builder->memo, from->number)->shape;
    bool known = remembers(memo, &m, &scale);
    tb_quat rotation = TB_NO_ROTATION;
    if (!known && !tb_build_rotation(builder, m.form, &m.spec.rotation, &rotation))
        return false;
    m.material = tb_build_material(builder, model, from->material, material);
    m.sensor = tb_given_or(m.spec.sensor, body->sensor) != 0;
    m.density =
        tb_given_or(m.spec.density, tb_given_or(body->density, model->materials.items[m.material].density));
    if (!known && !set_place(&m, rotation, scale))
        return false;
    if (m.spec.type == TB_PLANE && model->bodies.items[index].type == TB_DYNAMIC)
        return refuse(&m, "type", "a plane cannot be dynamic; give its body 'type: static'");
    if (m.spec.type == TB_HULL || m.spec.type == TB_MESH)
        return add_meshes(&m);
    if (!known) {
        if (!set_size(&m))
            return false;
        m.shape = m.assets ? centered_at(&m, m.shape, m.assets->middle) : m.shape;
        remember(memo, &m, scale);
    }
    add_shape(&m, memo->shape, memo->volume, 1);
    return true;
}
