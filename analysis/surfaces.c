#include "analysis/surfaces.h"

#include "io/scene/builder.h"

enum { MOST_KINDS = 64, MOST_WORK = 200000 };

// Shapes with the same material on the same type of body, by the first of them and one on another body.
typedef struct {
    int shape, other;
} kind;

static bool is_static(const tb_model *model, int shape) {
    return model->bodies.items[model->shapes.items[shape].body].type != TB_DYNAMIC;
}

static const char *material_name(const tb_builder *builder, const tb_model *model, int shape) {
    return builder->material_names.items[model->shapes.items[shape].material];
}

static int list_kinds(const tb_builder *builder, const tb_model *model, kind kinds[MOST_KINDS]) {
    int count = 0;
    for (int shape = 0; shape < model->shapes.count; shape++) {
        if (model->shapes.items[shape].filter == TB_NOTHING || model->shapes.items[shape].sensor)
            continue;
        int k = 0;
        while (k < count &&
               (material_name(builder, model, kinds[k].shape) != material_name(builder, model, shape) ||
                is_static(model, kinds[k].shape) != is_static(model, shape)))
            k++;
        if (k < count && tb_can_collide(model, kinds[k].shape, shape))
            kinds[k].other = shape;
        else if (k == count && count < MOST_KINDS)
            kinds[count++] = (kind){shape, shape};
    }
    return count;
}

static void add_pair(tb_surfaces *surfaces, const tb_builder *builder, const tb_model *model, int a, int b) {
    tb_text name = {0};
    tb_appendf(&name, "%s%s + %s%s", material_name(builder, model, a), is_static(model, a) ? " (static)" : "",
               material_name(builder, model, b), is_static(model, b) ? " (static)" : "");
    int index = tb_find_name(&surfaces->names, name.items);
    if (index < 0) {
        const char *kept = tb_format(&surfaces->arena, "%s", name.items);
        index = tb_add_name(&surfaces->arena, &surfaces->names, kept);
        TB_ARENA_PUSH(&surfaces->arena, surfaces->pairs, (tb_surface_range){.name = kept});
    }
    free(name.items);
    tb_surface surface = tb_pair_surface(model, a, b);
    tb_moments_add(&surfaces->pairs.items[index].friction, surface.friction);
    tb_moments_add(&surfaces->pairs.items[index].restitution, surface.restitution);
}

tb_surfaces tb_list_surfaces(const tb_scene *scene, const tb_selection *selection) {
    tb_surfaces surfaces = {0};
    tb_builder builder = tb_make_builder(scene, NULL);
    tb_model model = {0};
    long affordable = 2 + MOST_WORK / (scene->extent.bodies ? scene->extent.bodies : 1);
    surfaces.variants_seen = selection->count < affordable ? selection->count : affordable;
    for (long i = 0; i < surfaces.variants_seen; i++) {
        long place = i ? i * (selection->count - 1) / (surfaces.variants_seen - 1) : 0;
        tb_build_model(&builder, tb_selected_variant(selection, place), &model);
        kind kinds[MOST_KINDS];
        int count = list_kinds(&builder, &model, kinds);
        for (int a = 0; a < count; a++)
            for (int b = a; b < count; b++)
                if (tb_can_collide(&model, kinds[a].shape, kinds[b].other))
                    add_pair(&surfaces, &builder, &model, kinds[a].shape, kinds[b].other);
                else if (tb_can_collide(&model, kinds[a].other, kinds[b].shape))
                    add_pair(&surfaces, &builder, &model, kinds[a].other, kinds[b].shape);
    }
    tb_model_free(&model);
    tb_builder_free(&builder);
    return surfaces;
}
