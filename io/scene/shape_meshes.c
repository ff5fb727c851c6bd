// Hulls and meshes, made once for each set of values that they depend on.
#include "io/model/hull.h"
#include "io/scene/shape_assets.h"

#include <string.h>

typedef struct {
    bool convex, parts;
    int most_points;
    tb_doubles values; // of the varying coordinates
} recipe;

static tb_mesh_set make_hulls(tb_arena *arena, const tb_shape_assets *assets, const tb_vec3 *vertices,
                              const recipe *r) {
    const tb_model_file *model = &assets->model;
    tb_mesh_set set = {.count = r->parts ? model->parts.count : 1};
    set.meshes = tb_arena_take(arena, (size_t)set.count, sizeof *set.meshes);
    for (int i = 0; i < set.count; i++) {
        tb_model_part part =
            r->parts ? model->parts.items[i] : (tb_model_part){.count = model->vertices.count};
        set.meshes[i] = tb_convex_hull(arena, vertices + part.first, part.count, r->most_points);
        if (set.meshes[i])
            continue;
        const char *what =
            !assets->input ? "the set of points"
            : r->parts     ? tb_format(arena, "the part '%s' of '%s'", part.name, assets->input->source.path)
                           : tb_format(arena, "the model '%s'", assets->input->source.path);
        return (tb_mesh_set){
            .fault = tb_format(arena, "%s is flat; a hull needs 4 points that are not in one plane", what)};
    }
    return set;
}

static tb_mesh_set make_mesh(tb_arena *arena, const tb_shape_assets *assets, const tb_vec3 *vertices) {
    const tb_model_file *model = &assets->model;
    const tb_mesh *mesh = tb_make_mesh(arena, vertices, model->vertices.count / assets->frames,
                                       assets->frames, model->triangles.items, model->triangles.count);
    if (mesh->triangle_count)
        return (tb_mesh_set){tb_arena_copy(arena, &mesh, 1, sizeof mesh), 1, NULL};
    return (tb_mesh_set){.fault = assets->input
                                      ? tb_format(arena, "the model '%s' has no triangles with any area",
                                                  assets->input->source.path)
                                      : "none of the triangles has any area"};
}

static tb_mesh_set make_set(tb_arena *arena, const tb_shape_assets *assets, const recipe *r) {
    size_t count = (size_t)assets->model.vertices.count;
    tb_vec3 *vertices =
        memcpy(tb_allocate(count, sizeof(tb_vec3)), assets->model.vertices.items, count * sizeof(tb_vec3));
    bool finite = true;
    for (int i = 0; i < r->values.count; i++) {
        const tb_varying_coordinate *c = &assets->varying.items[i];
        tb_vec3 *vertex = &vertices[c->vertex];
        *(c->axis == 0 ? &vertex->x : c->axis == 1 ? &vertex->y : &vertex->z) = r->values.items[i];
        finite &= isfinite(r->values.items[i] * r->values.items[i]);
    }
    tb_mesh_set set = !finite     ? (tb_mesh_set){.fault = "every coordinate must be a finite number"}
                      : r->convex ? make_hulls(arena, assets, vertices, r)
                                  : make_mesh(arena, assets, vertices);
    free(vertices);
    return set;
}

tb_mesh_set tb_meshes_of(tb_builder *builder, const tb_shape_assets *assets, const tb_shape_spec *spec) {
    recipe r = {.convex = spec->type == TB_HULL || spec->convex != 0,
                .parts = spec->parts != 0,
                .most_points = (int)tb_given_or(spec->max_points, 0)};
    tb_text key = {0};
    tb_appendf(&key, "%d %d %d", r.convex, r.parts, r.most_points);
    for (int i = 0; i < assets->varying.count; i++) {
        TB_PUSH(r.values, *tb_machine_run(&builder->machine, &assets->varying.items[i].program));
        tb_appendf(&key, " %a", r.values.items[i]);
    }
    // This is the one thing that is added to a scene once it is loaded.
    tb_arena *arena = (tb_arena *)&builder->scene->arena;
    tb_mesh_store *store = assets->store;
    tb_mesh_set set;
#pragma omp critical(tb_mesh_store)
    {
        int index = tb_find_name(&store->keys, key.items);
        if (index < 0) {
            index = tb_add_name(arena, &store->keys, tb_format(arena, "%s", key.items));
            TB_ARENA_PUSH(arena, store->sets, make_set(arena, assets, &r));
        }
        set = store->sets.items[index];
    }
    free(key.items);
    free(r.values.items);
    return set;
}
