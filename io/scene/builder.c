#include "io/scene/builder.h"

#include "io/behavior/behavior.h"
#include "io/behavior/spawning.h"
#include "sim/base/random.h"

#include <string.h>

enum { MOST_ITERATIONS = 20 * TB_MOST_BODIES };

tb_builder tb_make_builder(const tb_scene *scene, tb_problems *problems) {
    size_t groups = (size_t)scene->groups.count;
    return (tb_builder){
        .scene = scene,
        .problems = problems,
        .machine = {.width = 1, .variables = tb_allocate((size_t)scene->variables, sizeof(double))},
        .copies = tb_allocate(groups, sizeof(int)),
        .types = tb_allocate(groups, sizeof(unsigned)),
    };
}

void tb_builder_free(tb_builder *builder) {
    tb_machine_free(&builder->machine);
    free(builder->machine.variables);
    free(builder->copies);
    free(builder->types);
    tb_memo_free(&builder->memo);
    free(builder->masses.items);
    free(builder->spec.items);
    free(builder->behaviors.items);
    free(builder->named.items);
    free(builder->scales.items);
    free(builder->worlds.items);
    free(builder->material_names.items);
    free(builder->reported.items);
}

// Reports about `subject` the first time only, since a fault tends to recur in many variants and copies.
TB_PRINTF(5, 6)
static bool report(tb_builder *builder, tb_severity severity, const void *subject, tb_location where,
                   const char *format, ...) {
    builder->failed |= severity == TB_ERROR;
    for (int i = 0; i < builder->reported.count; i++)
        if (builder->reported.items[i] == subject)
            return false;
    if (!builder->problems || builder->problems->omitted)
        return false;
    TB_PUSH(builder->reported, subject);
    tb_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_vappendf(&message, format, arguments);
    va_end(arguments);
    if (builder->scene->sweep.variants > 1) {
        tb_appendf(&message, ", in ");
        tb_describe_variant(&builder->scene->sweep, builder->variant, &message);
    }
    tb_report(builder->problems, severity, where, "%s", message.items);
    free(message.items);
    return false;
}

static void report_key(tb_builder *builder, tb_severity severity, const tb_form *form, const char *key,
                       const char *message) {
    const tb_node *node = tb_lookup(form->node, key), *about = node ? node : form->node;
    report(builder, severity, about, tb_key_location(about), "%s%s%s: %s", form->path,
           node && *form->path ? "." : "", node || !*form->path ? key : "", message);
}

bool tb_refuse(tb_builder *builder, const tb_form *form, const char *key, const char *message) {
    report_key(builder, TB_ERROR, form, key, message);
    return false;
}

bool tb_refuse_at(tb_builder *builder, const tb_node *node, const char *format, ...) {
    tb_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_vappendf(&message, format, arguments);
    va_end(arguments);
    report(builder, TB_ERROR, node, node->where, "%s", message.items);
    free(message.items);
    return false;
}

void tb_caution(tb_builder *builder, const tb_form *form, const char *key, const char *message) {
    report_key(builder, TB_WARNING, form, key, message);
}

double tb_evaluate(tb_builder *builder, const tb_program *program) {
    const tb_instruction *only = program->length == 1 ? program->code : NULL; // as in most
    if (only && only->opcode != TB_OP_INPUT)
        return only->opcode == TB_OP_CONSTANT ? only->constant : builder->machine.variables[only->index];
    return *tb_machine_run(&builder->machine, program);
}

tb_program tb_compile_with_signals(tb_builder *builder, const char *const counters[TB_MOST_COUNTERS],
                                   const tb_node *node, const char *path) {
    tb_measure_scope scope = tb_make_measure_scope(builder->loading, TB_EACH_STEP);
    for (; scope.counter_count < TB_MOST_COUNTERS && counters[scope.counter_count]; scope.counter_count++) {
        scope.counters[scope.counter_count] = counters[scope.counter_count];
        scope.counts[scope.counter_count] =
            builder->machine.variables[TB_FIRST_COUNTER + scope.counter_count];
    }
    return tb_compile_measure(&scope, node, path, builder->problems).program;
}

bool tb_fill(tb_builder *builder, const tb_form *form, void *spec) {
    bool valid = true;
    memcpy(spec, form->prototype, form->size);
    for (int i = 0; i < form->bindings.count; i++) {
        const tb_binding *binding = &form->bindings.items[i];
        double value = tb_evaluate(builder, &binding->program);
        const char *fault = tb_value_fault(binding->key, value);
        if (fault)
            valid = report(builder, TB_ERROR, binding->node, binding->node->where, "%s: must be %s, not %s",
                           binding->path, fault, tb_exact_number(value).text);
        memcpy((char *)spec + binding->offset, &value, sizeof value);
    }
    return valid;
}

// Random draws depend on the seed and on the first `depth` counters.
static void set_stream(tb_builder *builder, int depth) {
    double *variables = builder->machine.variables;
    uint64_t key = tb_mix(0, fabs(variables[TB_SEED]) <= 0x1p60 ? (uint64_t)(int64_t)variables[TB_SEED] : 0);
    if (builder->spare)
        key = tb_mix(key, ~(uint64_t)builder->spare);
    for (int i = 0; i < depth; i++)
        key = tb_mix(key, (uint64_t)variables[TB_FIRST_COUNTER + i]);
    variables[TB_STREAM] = (double)(key >> 11);
}

static const tb_template *template_of(const tb_builder *builder) {
    return &builder->scene->templates[tb_template_of(&builder->scene->sweep, builder->variant)];
}

void tb_evaluate_variant(tb_builder *builder, long variant) {
    const tb_sweep *sweep = &builder->scene->sweep;
    double *variables = builder->machine.variables, trial = 0;
    builder->variant = variant;
    for (int i = 0; i < sweep->columns.count; i++) {
        const tb_sweep_column *column = &sweep->columns.items[i];
        if (column->kind == TB_NUMBERS)
            variables[column->variable] = tb_swept_number(sweep, column, variant);
        else if (column->kind == TB_TRIALS)
            trial = tb_swept_number(sweep, column, variant);
    }
    const tb_template *t = template_of(builder);
    for (int i = 0; i < builder->scene->parameters.list.count; i++)
        variables[TB_FIRST_PARAMETER + i] = NAN;
    for (int i = 0; i < t->order.count; i++) {
        int variable = t->order.items[i];
        variables[variable] = tb_evaluate(builder, &t->definitions[variable].program);
        if (variable == TB_SEED) {
            variables[TB_SEED] += trial;
            set_stream(builder, 0);
        }
    }
}

static void set_settings(tb_settings *settings, const tb_world_spec *world, const tb_world_template *from) {
    settings->gravity = world->gravity;
    settings->rate = world->rate;
    settings->substeps = (int)world->substeps;
    settings->friction_rule = world->combine.friction;
    settings->restitution_rule = world->combine.restitution;
    settings->contact = world->contact;
    settings->restitution_threshold = world->restitution_threshold;
    settings->impact_threshold = world->impact_threshold;
    settings->sleep = (tb_sleep_settings){world->sleep.enabled != 0, world->sleep.speed, world->sleep.time};
    settings->slow_time = world->slow_time;
    settings->slow_step = (int)world->slow_step;
    memcpy(settings->blocked, from->blocked, sizeof settings->blocked);
}

static bool build_other_world(tb_builder *builder, const tb_world_template *from, tb_world_spec *spec,
                              tb_settings *settings) {
    static const char *const SHARED[] = {"rate", "substeps", "slow_step"};
    const tb_world_spec *root = &builder->worlds.items[0].spec;
    if (from->form.broken || !tb_fill(builder, &from->form, spec))
        return false;
    const bool differs[] = {spec->rate != root->rate, spec->substeps != root->substeps,
                            spec->slow_step != root->slow_step};
    for (int i = 0; i < TB_COUNT(SHARED); i++)
        if (differs[i] && tb_lookup(from->form.node, SHARED[i]))
            return tb_refuse(builder, &from->form, SHARED[i],
                             "all worlds step together; set this in 'world', or give this one a 'slow_time'");
    set_settings(settings, spec, from);
    return true;
}

static bool build_settings(tb_builder *builder, const tb_template *t, tb_model *model) {
    tb_scene_spec spec;
    if (!tb_fill(builder, &t->top, &spec))
        return false;
    const tb_world_spec *world = &spec.world;
    TB_RESIZE(builder->worlds, t->worlds.count);
    TB_RESIZE(model->other_worlds, t->worlds.count - 1);
    builder->worlds.items[0].spec = *world;
    set_settings(&model->settings, world, &t->worlds.items[0]);
    for (int i = 1; i < t->worlds.count; i++)
        if (!build_other_world(builder, &t->worlds.items[i], &builder->worlds.items[i].spec,
                               &model->other_worlds.items[i - 1]))
            return false;
    double steps = round(spec.duration * world->rate);
    model->steps = (long)tb_clamp(steps, 0, TB_MOST_STEPS);
    if (steps < 1)
        tb_refuse(builder, &t->top, "duration", "it is shorter than half a step, which leaves no steps");
    if (steps > TB_MOST_STEPS)
        tb_refuse(builder, &t->top, "duration", "at this rate it takes more than the limit of 2^31 steps");
    return true;
}

static int add_material(tb_builder *builder, tb_model *model, const tb_form *form, const char *name) {
    tb_material material;
    tb_fill(builder, form, &material);
    TB_PUSH(model->materials, material);
    TB_PUSH(builder->material_names, name);
    return model->materials.count - 1;
}

int tb_build_material(tb_builder *builder, tb_model *model, tb_material_choice choice, int inherited) {
    return choice.own          ? add_material(builder, model, choice.own, choice.own->path)
           : choice.named >= 0 ? choice.named
                               : inherited;
}

static void build_materials(tb_builder *builder, const tb_template *t, tb_model *model) {
    for (int i = 0; i < t->materials.count; i++)
        add_material(builder, model, &t->materials.items[i], t->material_names.list.items[i]);
    for (int i = 0; i < t->pairs.count; i++) {
        tb_material_pair_spec spec;
        tb_fill(builder, &t->pairs.items[i].form, &spec);
        TB_PUSH(model->material_pairs,
                (tb_material_pair){t->pairs.items[i].a, t->pairs.items[i].b, spec.surface});
    }
    for (int i = 0; i < t->worlds.count; i++) {
        builder->worlds.items[i].material = tb_build_material(builder, model, t->worlds.items[i].material, 0);
        (i ? &model->other_worlds.items[i - 1] : &model->settings)->material =
            builder->worlds.items[i].material;
        builder->worlds.items[i].collides =
            tb_build_filter(builder, model, &t->worlds.items[i].collides, TB_EVERYTHING);
    }
}

typedef struct {
    tb_builder *builder;
    tb_model *model;
    const tb_body_entry *entry;
    int *tally; // if not NULL, copies are only counted here
} copier;

static bool too_many(tb_builder *builder, const tb_node *node) {
    return report(builder, TB_ERROR, builder, tb_key_location(node),
                  "bodies: this makes more than the limit of %d bodies", TB_MOST_BODIES);
}

static bool make_copy(const copier *c) {
    tb_builder *builder = c->builder;
    const tb_body_entry *entry = c->entry;
    if (entry->condition.length && !tb_is_true(tb_evaluate(builder, &entry->condition)))
        return true;
    if (c->tally)
        return ++*c->tally <= TB_MOST_BODIES;
    if (++builder->present > TB_MOST_BODIES)
        return too_many(builder, entry->node);
    int copy = builder->copies[entry->group], index = 0;
    if (entry->joint) {
        tb_build_joint(builder, c->model, entry, builder->copies[entry->group]++);
        return true;
    }
    const tb_body_template *body = &entry->bodies.items[0];
    for (int i = 1; i < entry->bodies.count; i++)
        body = entry->bodies.items[i].copy == copy ? &entry->bodies.items[i] : body;
    int shapes = c->model->shapes.count, materials = c->model->materials.count;
    if (!builder->counting)
        index = builder->scene->groups.items[entry->group].range.first + copy;
    tb_build_body(builder, c->model, body, index);
    builder->copies[entry->group]++;
    builder->types[entry->group] |= 1U << c->model->bodies.items[index].type;
    if (builder->counting) { // nothing is kept, so a refused scene has cost no memory
        builder->shapes += c->model->shapes.count - shapes;
        c->model->shapes.count = shapes;
        c->model->materials.count = builder->material_names.count = materials;
    }
    return true;
}

// Runs the entry's loops from `depth` inwards. Returns false to stop.
static bool make_copies(const copier *c, int depth) {
    tb_builder *builder = c->builder;
    set_stream(builder, depth);
    if (depth == c->entry->loops.count)
        return make_copy(c);
    const tb_loop *loop = &c->entry->loops.items[depth];
    double value = tb_evaluate(builder, &loop->count), count = round(value);
    if (!(count >= 0 && fabs(count - value) < 1e-9))
        return report(builder, TB_ERROR, loop->node, loop->node->where,
                      "repeat: '%s' must be a whole number, 0 or more, not %s", loop->node->key->text,
                      tb_exact_number(value).text);
    if (count > (double)(MOST_ITERATIONS - builder->iterations))
        return too_many(builder, loop->node);
    builder->iterations += (long)count;
    for (long i = 0; i < (long)count; i++) {
        builder->machine.variables[TB_FIRST_COUNTER + depth] = (double)i;
        if (!make_copies(c, depth + 1))
            return false;
    }
    return true;
}

int tb_count_copies(tb_builder *builder, const tb_body_entry *entry) {
    int tally = 0;
    make_copies(&(copier){builder, NULL, entry, &tally}, 0);
    return tally;
}

// A pool is made as by one loop, around any that the entry has.
static bool make_spare(const copier *c, int spare) {
    tb_builder *builder = c->builder;
    int group = c->entry->group, before = builder->copies[group];
    builder->machine.variables[TB_FIRST_COUNTER] = spare;
    builder->spare = c->entry->loops.count ? spare : 0;
    set_stream(builder, 1);
    bool going = c->entry->loops.count ? make_copies(c, 0) : make_copy(c);
    int made = builder->copies[group] - before,
        first = builder->scene->groups.items[group].range.first + before;
    for (int i = 0; !builder->counting && !c->entry->joint && made <= before && i < made; i++)
        c->model->bodies.items[first + i].spare_for = made;
    builder->spare = 0;
    return going;
}

static void make_entry(const copier *c) {
    tb_builder *builder = c->builder;
    builder->pool = builder->scene->groups.items[c->entry->group].pool;
    if (!builder->pool) {
        make_copies(c, 0);
        return;
    }
    set_stream(builder, 0);
    double count = tb_pool_size(builder, template_of(builder), builder->pool - 1);
    bool going = count <= TB_MOST_BODIES || too_many(builder, c->entry->node);
    for (int i = 0; going && i < count; i++)
        going = make_spare(c, i);
    builder->pool = 0;
}

static int compare_pairs(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

bool tb_build_model(tb_builder *builder, long variant, tb_model *model) {
    const tb_scene *scene = builder->scene;
    tb_evaluate_variant(builder, variant);
    const tb_template *t = template_of(builder);
    builder->failed = false;
    builder->iterations = builder->present = builder->shapes = 0;
    memset(builder->copies, 0, sizeof(int) * (size_t)scene->groups.count);
    model->shapes.count = model->materials.count = model->material_pairs.count =
        builder->material_names.count = 0;
    model->behaviors.count = model->records.count = model->cues.count = builder->behaviors.count =
        builder->named.count = 0;
    model->joined.count = model->filters.count = model->filter_ranges.count = 0;
#define START_EMPTY(array, size)                                                                             \
    TB_RESIZE(array, size), memset((array).items, 0, sizeof *(array).items *(size_t)(array).count)
    START_EMPTY(model->bodies, builder->counting ? 1 : scene->extent.bodies);
    START_EMPTY(model->joints, scene->extent.joints);
    START_EMPTY(model->probes, scene->extent.probes);
    TB_RESERVE(model->shapes, 1); // so that a body without shapes can point into it
    TB_RESIZE(builder->scales, model->bodies.count);
    if (t->broken || !build_settings(builder, t, model))
        return false;
    build_materials(builder, t, model);
    for (int i = 0; i < t->entries.count + t->joints.count; i++) {
        const tb_body_entry *entry =
            i < t->entries.count ? &t->entries.items[i] : &t->joints.items[i - t->entries.count];
        if (!entry->broken && (builder->counting || !scene->groups.items[entry->group].broken))
            make_entry(&(copier){builder, model, entry, NULL});
    }
    if (model->joined.count)
        qsort(model->joined.items, (size_t)model->joined.count, sizeof(uint64_t), compare_pairs);
    set_stream(builder, 0);
    for (int i = 0; i < t->probes.count; i++)
        tb_build_probe(builder, model, &t->probes.items[i]);
    model->seed = (uint64_t)builder->machine.variables[TB_STREAM];
    model->trait_count = model->behaviors.count;
    if (scene->eventful && !builder->counting && !builder->failed)
        tb_build_scene_behaviors(builder, model, t);
    return !builder->failed;
}

bool tb_build_rotation(tb_builder *builder, const tb_form *form, const tb_rotation_spec *spec,
                       tb_quat *rotation) {
    const char *fault = tb_rotation_of(spec, rotation);
    return !fault || tb_refuse(builder, form, "rotation", fault);
}
