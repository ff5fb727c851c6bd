#include "analysis/report/animation.h"

#include "analysis/report/color.h"
#include "analysis/report/figure.h"
#include "io/gltf/gltf.h"
#include "io/results/layout.h"

#include <string.h>

#define SENSOR_OPACITY 0.25

enum { SEGMENTS = 48 };

typedef struct {
    const tb_footage *footage;
    tb_gltf gltf;
    tb_figures figures;
    int *figure_of, *colors; // by shape; by body
    TB_ARRAY(tb_gltf_geometry) geometries;
    tb_names materials, meshes; // numbered as in the file
    int times;                  // the accessor, or -1 until something moves
    tb_vec3 middle;             // of all the motion
    double reach;
    tb_arena arena;
} studio;

// A plane is drawn as a square that lies under everything that happens.
static void measure_motion(studio *s) {
    const tb_footage *p = s->footage;
    tb_vec3 low = {INFINITY, INFINITY, INFINITY}, high = tb_scale(low, -1);
    double size = 0;
    for (int i = 0; i < p->model.shapes.count; i++) {
        const tb_shape *shape = &p->model.shapes.items[i];
        if ((s->figure_of[i] = tb_figure_of(&s->figures, shape, SEGMENTS)) < 0)
            continue;
        size = tb_max(size, s->figures.list.items[s->figure_of[i]].reach + tb_length(shape->place.position));
        tb_transform pose;
        for (long sample = 0; sample < (p->track_of[shape->body] < 0 ? 1 : p->samples); sample++)
            if (tb_footage_pose(p, shape->body, sample, &pose)) {
                tb_vec3 at = pose.position;
                low = (tb_vec3){tb_min(low.x, at.x), tb_min(low.y, at.y), tb_min(low.z, at.z)};
                high = (tb_vec3){tb_max(high.x, at.x), tb_max(high.y, at.y), tb_max(high.z, at.z)};
            }
    }
    s->middle = low.x <= high.x ? tb_lerp(low, high, 0.5) : (tb_vec3){0};
    s->reach = low.x <= high.x ? 0.75 * tb_length(tb_subtract(high, low)) + 3 * size : 1;
}

static tb_gltf_geometry add_square(studio *s, tb_transform plane) {
    tb_vec3 middle = tb_to_local(plane, s->middle);
    tb_float3 corners[4], normals[4];
    for (int i = 0; i < 4; i++) {
        corners[i] = tb_to_float3((tb_vec3){middle.x + (i & 2 ? s->reach : -s->reach), 0,
                                            middle.z + (i & 1 ? s->reach : -s->reach)});
        normals[i] = (tb_float3){0, 1, 0};
    }
    return tb_gltf_add_geometry(&s->gltf, corners, normals, 4, (int[]){0, 1, 2, 2, 1, 3}, 6);
}

static int mesh_for(studio *s, int shape_index) {
    const tb_shape *shape = &s->footage->model.shapes.items[shape_index];
    int figure = s->figure_of[shape_index], color = s->colors[shape->body];
    int material = tb_add_name(&s->arena, &s->materials, tb_format(&s->arena, "%d %d", color, shape->sensor));
    if (material == s->gltf.materials.count)
        tb_gltf_add_material(&s->gltf, color, shape->sensor ? SENSOR_OPACITY : 1);
    int mesh = tb_add_name(&s->arena, &s->meshes,
                           tb_format(&s->arena, "%d %d", figure < 0 ? -1 - shape_index : figure, material));
    if (mesh < s->gltf.meshes.count)
        return mesh;
    tb_gltf_geometry geometry =
        figure >= 0
            ? s->geometries.items[figure]
            : add_square(s, tb_attach(s->footage->model.bodies.items[shape->body].start, shape->place));
    return tb_gltf_add_mesh(&s->gltf, s->footage->scene->body_names[shape->body], geometry, material);
}

static int add_times(studio *s) {
    float *times = tb_allocate((size_t)s->footage->samples, sizeof *times);
    for (long i = 0; i < s->footage->samples; i++)
        times[i] = (float)s->footage->time[i];
    int accessor = tb_gltf_add_floats(&s->gltf, times, s->footage->samples, 1);
    free(times);
    return accessor;
}

// glTF cannot hide a node, so while a body is absent it keeps its last pose and shrinks to nothing.
static void animate(studio *s, int body, int node) {
    long samples = s->footage->samples;
    tb_float3 *positions = tb_allocate((size_t)samples, sizeof *positions),
              *scales = tb_allocate((size_t)samples, sizeof *scales);
    tb_float4 *rotations = tb_allocate((size_t)samples, sizeof *rotations);
    tb_transform held = s->footage->model.bodies.items[body].start, pose;
    bool vanishes = false;
    for (long i = 0; i < samples; i++) {
        bool present = tb_footage_pose(s->footage, body, i, &pose);
        tb_quat q = pose.rotation;
        if (present) // of a rotation's two signs, the one near the last, so that no player turns the long way
            held = (tb_transform){pose.position,
                                  tb_quat_dot(q, held.rotation) < 0 ? (tb_quat){-q.x, -q.y, -q.z, -q.w} : q};
        positions[i] = tb_to_float3(held.position);
        rotations[i] = tb_to_float4(held.rotation);
        scales[i] = (tb_float3){present, present, present};
        vanishes |= !present;
    }
    tb_gltf *gltf = &s->gltf;
    s->times = s->times < 0 ? add_times(s) : s->times;
    tb_gltf_animate(gltf, node, "translation", s->times,
                    tb_gltf_add_floats(gltf, (float *)positions, samples, 3), false);
    tb_gltf_animate(gltf, node, "rotation", s->times,
                    tb_gltf_add_floats(gltf, (float *)rotations, samples, 4), false);
    if (vanishes)
        tb_gltf_animate(gltf, node, "scale", s->times, tb_gltf_add_floats(gltf, (float *)scales, samples, 3),
                        true);
    free(positions);
    free(rotations);
    free(scales);
}

static int add_body(studio *s, int index) {
    const tb_footage *p = s->footage;
    const tb_body *body = &p->model.bodies.items[index];
    const char *name = p->scene->body_names[index];
    tb_ints children = {0};
    int mesh = -1;
    for (int i = 0; i < body->shape_count; i++) {
        tb_transform place = p->model.shapes.items[body->first_shape + i].place;
        int part = mesh_for(s, body->first_shape + i);
        if (body->shape_count == 1 && tb_length(place.position) == 0 && place.rotation.w == 1)
            mesh = part;
        else
            TB_PUSH(children, tb_gltf_add_node(&s->gltf, tb_format(&s->arena, "%s.shape_%d", name, i), place,
                                               part, NULL));
    }
    int node = tb_gltf_add_node(&s->gltf, name, body->start, mesh, &children);
    if (p->track_of[index] >= 0)
        animate(s, index, node);
    free(children.items);
    return node;
}

// Returns the nodes at the top of the scene.
static tb_ints add_bodies(studio *s, tb_problems *problems) {
    const tb_footage *p = s->footage;
    tb_ints roots = {0};
    int unrecorded = 0;
    for (int i = 0; i < p->model.bodies.count; i++) {
        const tb_body *body = &p->model.bodies.items[i];
        if ((body->present && body->type == TB_STATIC) ||
            (p->track_of[i] >= 0 && (body->present || body->shape_count)))
            TB_PUSH(roots, add_body(s, i));
        else
            unrecorded += body->present;
    }
    if (unrecorded)
        tb_report(problems, TB_WARNING, TB_NOWHERE,
                  "record.bodies leaves out %d of the moving bodies, and so does this", unrecorded);
    tb_vec3 up = tb_up(&p->model.settings);
    if (up.y < 0.8 && roots.count) { // glTF has Y up; a scene that only tilts its gravity stays as it is
        roots.items[0] = tb_gltf_add_node(
            &s->gltf, "upright", (tb_transform){.rotation = tb_rotation_between(up, tb_axis(1))}, -1, &roots);
        roots.count = 1;
    }
    return roots;
}

bool tb_write_animation(tb_footage *footage, FILE *file, tb_problems *problems) {
    enum { MOST_SAMPLES = 1 << 22 }; // which float32 times can tell apart
    tb_thin_footage(footage, MOST_SAMPLES);
    if (footage->stride > 1)
        tb_report(problems, TB_NOTE, TB_NOWHERE, "the animation keeps one sample in %ld", footage->stride);
    if (footage->departs)
        tb_report(problems, TB_WARNING, TB_NOWHERE,
                  "variant %ld was simulated again, and this version does not give the hash in the results",
                  footage->variant);
    studio s = {.footage = footage, .times = -1};
    s.figure_of = tb_arena_take(&s.arena, (size_t)footage->model.shapes.count, sizeof(int));
    s.colors = tb_arena_take(&s.arena, (size_t)footage->model.bodies.count, sizeof(int));
    tb_color_bodies(footage->scene, footage->variant, &footage->model, s.colors, problems);
    measure_motion(&s);
    for (int i = 0; i < s.figures.list.count; i++) {
        const tb_figure *f = &s.figures.list.items[i];
        TB_PUSH(s.geometries, tb_gltf_add_geometry(&s.gltf, f->positions.items, f->normals.items,
                                                   f->positions.count, f->indices.items, f->indices.count));
    }
    tb_ints roots = add_bodies(&s, problems);
    bool fits = !s.gltf.too_large || tb_error(problems, TB_NOWHERE, "the animation is past the limit of %s",
                                              tb_size_text((double)TB_MOST_GLTF_BYTES).text);
    if (fits)
        tb_gltf_write(&s.gltf, "tumble " TB_VERSION, tb_format(&s.arena, "variant_%ld", footage->variant),
                      &roots, file);
    free(roots.items);
    free(s.geometries.items);
    tb_gltf_free(&s.gltf);
    tb_figures_free(&s.figures);
    tb_arena_free(&s.arena);
    return fits;
}
