// Probes, from their keys to a model's.
#include "io/scene/builder.h"
#include "io/scene/compilation.h"

tb_probe_template tb_compile_probe_keys(tb_compilation *c, const tb_node *entry, const char *path) {
    tb_probe_template probe = {.form = tb_compile_form(&c->context, &TB_PROBE_SECTION, entry, path)};
    const tb_probe_spec *spec = probe.form.prototype;
    probe.frame = tb_compile_reference(c, spec->frame, path, "frame");
    probe.body = tb_compile_reference(c, spec->body, path, "body");
    probe.hits = tb_compile_filter(c, spec->hits, path, "hits");
    if (spec->shape)
        probe.shape = tb_compile_shape(c, spec->shape, tb_join_path(c->context.arena, path, "shape"),
                                       &probe.form.broken);
    if (spec->body && (tb_lookup(entry, "from") || tb_lookup(entry, "velocity")))
        tb_error(c->context.problems, spec->body->where,
                 "%s: give 'body', or 'from' and 'velocity', not both", path);
    return probe;
}

void tb_compile_probe(tb_compilation *c, const tb_node *entry) {
    int errors = c->context.problems->errors;
    tb_probe_template probe =
        tb_compile_probe_keys(c, entry, tb_join_path(c->context.arena, "probes", entry->key->text));
    probe.group = tb_find_name(&c->scope.scene->group_names, entry->key->text);
    tb_body_group *group = &c->scope.scene->groups.items[probe.group];
    group->broken |= probe.form.broken || c->context.problems->errors > errors;
    if (!group->broken)
        TB_ARENA_PUSH(c->context.arena, c->scope.owner->probes, probe);
}

// The shape is made as a dynamic body's would be, which rules out planes and meshes.
static void build_shape(tb_builder *builder, tb_model *model, const tb_probe_template *from,
                        tb_probe *probe) {
    int shapes = model->shapes.count;
    tb_body_type type = model->bodies.items[0].type;
    model->bodies.items[0].type = TB_DYNAMIC;
    bool built = tb_build_shape(builder, model, &from->shape, &(tb_body_spec){.density = NAN},
                                (tb_vec3){1, 1, 1}, 0, 0);
    model->bodies.items[0].type = type;
    if (built && model->shapes.count != shapes + 1)
        tb_refuse(builder, &from->form, "shape", "a probe takes one convex shape");
    else if (built)
        probe->shape = model->shapes.items[shapes];
    model->shapes.count = shapes;
}

tb_probe tb_make_probe(tb_builder *builder, tb_model *model, const tb_probe_template *from) {
    tb_probe_spec spec;
    if (!tb_fill(builder, &from->form, &spec) || builder->counting)
        return (tb_probe){0};
    tb_probe probe = {
        .type = spec.type,
        .frame = tb_build_reference(builder, &from->frame),
        .hits = tb_build_filter(builder, model, &from->hits, TB_EVERYTHING),
        .shape = {.type = TB_SPHERE, .place.rotation.w = 1},
        .from = spec.type == TB_OVERLAP_PROBE ? spec.position : spec.from,
        .to = spec.to,
        .body = tb_build_reference(builder, &from->body),
        .velocity = spec.velocity,
        .points = (int)spec.points,
        .time_step = spec.time_step,
    };
    probe.gravity = !isnan(spec.gravity.x) ? spec.gravity
                    : probe.body >= 0      ? model->bodies.items[probe.body].gravity
                                           : model->settings.gravity;
    if (spec.shape)
        build_shape(builder, model, from, &probe);
    return probe;
}

void tb_build_probe(tb_builder *builder, tb_model *model, const tb_probe_template *from) {
    tb_probe probe = tb_make_probe(builder, model, from);
    builder->copies[from->group] = 1;
    if (!builder->counting)
        model->probes.items[builder->scene->groups.items[from->group].range.first] = probe;
}
