// Writes a scene as a workload for the peers, so that the scene is its only description.
//
//   export SCENE OUTPUT STRIDE [KEY=VALUE]...
//
// It takes every STRIDE-th variant, and refuses what a workload cannot express. It prints how many steps all
// the variants have.
#include "bench/workload.h"
#include "io/scene/builder.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    TB_ARRAY(tb_text) shapes; // each as it is in the file
    tb_text variants;
    int variant_count;
} workload;

static void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "export: a workload needs %s\n", what);
    exit(2);
}

void tb_out_of_memory(size_t bytes) {
    fprintf(stderr, "export: no memory for %zu bytes\n", bytes);
    exit(3);
}

static bench_vector vector_of(tb_vec3 v) {
    return (bench_vector){v.x, v.y, v.z};
}

static void append(tb_text *bytes, const void *record, size_t size) {
    tb_append(bytes, record, size);
}

static int type_of(const tb_shape *shape) {
    switch (shape->type) {
    case TB_PLANE:
        return BENCH_PLANE;
    case TB_SPHERE:
        return BENCH_SPHERE;
    case TB_CAPSULE:
        return BENCH_CAPSULE;
    case TB_CYLINDER:
        return BENCH_CYLINDER;
    case TB_HULL:
        return BENCH_HULL;
    case TB_MESH:
        return BENCH_MESH;
    default:
        require(shape->type == TB_BOX && shape->radius == 0, "shapes that every peer has");
        return BENCH_BOX;
    }
}

// Returns its number, which equal shapes share. `frame` is where the workload's body lies in the scene's.
static int add_shape(workload *w, const tb_shape *shape, tb_transform frame) {
    const tb_mesh *mesh = shape->type >= TB_HULL ? shape->mesh : NULL;
    bench_shape record;
    memset(&record, 0, sizeof record); // its padding is compared too
    record.type = type_of(shape);
    record.vertices = mesh ? mesh->vertex_count : 0;
    record.triangles = mesh ? mesh->triangle_count : 0;
    record.half = vector_of(shape->half);
    record.radius = shape->type == TB_CYLINDER ? shape->half.x : shape->radius;
    tb_text bytes = {0};
    append(&bytes, &record, sizeof record);
    for (int i = 0; i < record.vertices; i++) {
        bench_vector vertex =
            vector_of(tb_to_local(frame, tb_to_world(shape->place, tb_shape_vertex(shape, i))));
        append(&bytes, &vertex, sizeof vertex);
    }
    for (int i = 0; i < record.triangles; i++) {
        const int *at = mesh->triangles[i].at;
        append(&bytes, &(bench_triangle){{at[0], at[1], at[2]}}, sizeof(bench_triangle));
    }
    for (int i = 0; i < w->shapes.count; i++)
        if (w->shapes.items[i].count == bytes.count &&
            memcmp(w->shapes.items[i].items, bytes.items, (size_t)bytes.count) == 0) {
            free(bytes.items);
            return i;
        }
    TB_PUSH(w->shapes, bytes);
    return w->shapes.count - 1;
}

// About an axis of `frame`, which must be a principal one.
static double moment_about(const tb_body *body, tb_transform frame, int axis) {
    tb_vec3 along = tb_unrotate(body->principal.rotation, tb_rotate(frame.rotation, tb_axis(axis)));
    return tb_dot(body->inertia, tb_multiply(along, along));
}

static void add_body(workload *w, const tb_model *model, const tb_body *body) {
    require(body->shape_count == 1 && body->type != TB_KINEMATIC && !body->locks && !body->world,
            "static or free bodies of one shape, in one world");
    const tb_shape *shape = &model->shapes.items[body->first_shape];
    require(!shape->sensor && shape->filter < 0, "bodies that collide with everything or with nothing");
    tb_transform frame = shape->type == TB_HULL && body->type == TB_DYNAMIC ? body->principal : shape->place,
                 start = tb_attach(body->start, frame);
    bench_body record = {
        .shape = add_shape(w, shape, frame),
        .collides = shape->filter != TB_NOTHING,
        .mass = body->type == TB_DYNAMIC ? body->mass : 0,
        .inertia = {moment_about(body, frame, 0), moment_about(body, frame, 1), moment_about(body, frame, 2)},
        .position = vector_of(start.position),
        .velocity = vector_of(body->velocity),
        .spin = vector_of(body->spin),
        .rotation = {start.rotation.x, start.rotation.y, start.rotation.z, start.rotation.w},
        .origin = vector_of(tb_to_local(frame, (tb_vec3){0, 0, 0})),
        .damping = body->damping,
        .angular_damping = body->angular_damping,
    };
    append(&w->variants, &record, sizeof record);
}

// A workload numbers only the bodies that are present.
static int present_before(const tb_model *model, int body) {
    int count = 0;
    for (int i = 0; i < body; i++)
        count += model->bodies.items[i].present;
    return body < 0 ? -1 : count;
}

static void add_joint(workload *w, const tb_model *model, const tb_joint *joint) {
    require(joint->present && (joint->type == TB_POINT_JOINT || joint->type == TB_HINGE) && !joint->collide &&
                joint->motor == TB_NO_MOTOR && joint->stiffness == 0 && joint->friction == 0,
            "plain point joints and hinges");
    bench_joint record = {.a = present_before(model, joint->a),
                          .b = present_before(model, joint->b),
                          .hinge = joint->type == TB_HINGE,
                          .limited = isfinite(joint->low) && isfinite(joint->high),
                          .anchor = vector_of(joint->anchor),
                          .axis = vector_of(joint->axis),
                          .low = joint->low,
                          .high = joint->high};
    append(&w->variants, &record, sizeof record);
}

static void add_variant(workload *w, const tb_model *model) {
    const tb_settings *settings = &model->settings;
    bench_variant record = {.bodies = present_before(model, model->bodies.count),
                            .joints = model->joints.count,
                            .steps = (int)model->steps,
                            .sleep = settings->sleep.enabled,
                            .rate = settings->rate,
                            .gravity = vector_of(settings->gravity)};
    for (int i = 1; i < model->shapes.count; i++) {
        tb_surface surface = tb_pair_surface(model, 0, i);
        if (model->bodies.items[model->shapes.items[i].body].type != TB_DYNAMIC)
            continue;
        require(!record.friction || surface.friction == record.friction, "one friction for all pairs");
        record.friction = surface.friction;
        record.restitution = surface.restitution;
    }
    append(&w->variants, &record, sizeof record);
    for (int i = 0; i < model->bodies.count; i++)
        if (model->bodies.items[i].present)
            add_body(w, model, &model->bodies.items[i]);
    for (int i = 0; i < model->joints.count; i++)
        add_joint(w, model, &model->joints.items[i]);
    w->variant_count++;
}

static bool save(const workload *w, const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fwrite(&(bench_header){w->shapes.count, w->variant_count}, sizeof(bench_header), 1, file);
    for (int i = 0; i < w->shapes.count; i++)
        fwrite(w->shapes.items[i].items, 1, (size_t)w->shapes.items[i].count, file);
    fwrite(w->variants.items, 1, (size_t)w->variants.count, file);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
    long stride = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
    require(stride > 0, "the arguments SCENE OUTPUT STRIDE [KEY=VALUE]...");
    tb_problems problems = {0};
    tb_scene_request request = {.path = argv[1],
                                .sets = {.items = (const char **)argv + 4, .count = argc - 4}};
    tb_scene *scene = tb_load_scene(&request, &problems);
    require(scene, "a scene that passes 'tumble check'");
    tb_builder builder = tb_make_builder(scene, NULL);
    tb_model model = {0};
    workload w = {0};
    long steps = 0;
    for (long variant = 0; variant < scene->sweep.variants; variant++) {
        tb_build_model(&builder, variant, &model);
        steps += model.steps;
        if (variant % stride == 0)
            add_variant(&w, &model);
    }
    printf("%ld\n", steps);
    require(save(&w, argv[2]), "a file that can be written");
    for (int i = 0; i < w.shapes.count; i++)
        free(w.shapes.items[i].items);
    free(w.shapes.items);
    free(w.variants.items);
    tb_model_free(&model);
    tb_builder_free(&builder);
    tb_scene_free(scene);
    tb_problems_free(&problems);
    return 0;
}
