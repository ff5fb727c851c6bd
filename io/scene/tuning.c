#include "io/scene/tuning.h"

#include "io/scene/constants.h"
#include "io/scene/path.h"

static bool read_bounds(tb_constant_scope *constants, const tb_node *entry, const char *path,
                        tb_varied_key *key, tb_dimension *dimension) {
    tb_arena *arena = constants->context.arena;
    tb_problems *problems = constants->context.problems;
    const tb_node *ends = entry;
    if (entry->kind == TB_MAP) {
        tb_form form = tb_compile_form(&constants->context, &TB_BOUNDS_SECTION, entry, path);
        const tb_bounds_spec *spec = form.prototype;
        if (form.broken)
            return false;
        key->logarithmic = spec->scale;
        key->integer |= spec->integer != 0;
        tb_node *list = tb_new_node(arena, TB_LIST, entry->where);
        TB_ARENA_PUSH(arena, list->children, tb_lookup(entry, "from"));
        TB_ARENA_PUSH(arena, list->children, tb_lookup(entry, "to"));
        ends = list;
    }
    double pair[2] = {0};
    if (!tb_read_pair(constants, ends, path, "[low, high]", pair, dimension))
        return false;
    key->low = key->integer ? ceil(pair[0]) : pair[0];
    key->high = key->integer ? floor(pair[1]) : pair[1];
    if (!(key->low < key->high) || !isfinite(key->high - key->low))
        return tb_error(problems, entry->where, "%s: the low end must be below the high one%s", path,
                        key->integer ? ", with two whole numbers or more between them" : "");
    return !key->logarithmic || key->low > 0 ||
           tb_error(problems, entry->where, "%s: 'scale: log' needs ends above 0", path);
}

static bool takes_one_number(const tb_scene *scene, const tb_path_info *info, const char *name) {
    int variable = tb_variable_named(scene, name);
    if (variable)
        return scene->templates[0].definitions[variable].state != TB_IS_OTHER;
    tb_key_type type = info->key ? info->key->type : TB_KEY_NUMBER;
    return (!info->value || info->value->kind == TB_SCALAR) && type != TB_KEY_BOOLEAN &&
           type != TB_KEY_CHOICE && type != TB_KEY_TEXT && type != TB_KEY_SECTION && type != TB_KEY_OBJECT;
}

// Sets what the scene has for the key, and returns the unit that it has it in.
static const char *read_given(const tb_scene *scene, const tb_path_info *info, tb_varied_key *key) {
    int variable = tb_variable_named(scene, key->name);
    int source = variable || !info->value ? variable : tb_variable_named(scene, info->value->text);
    if (source)
        key->given = scene->extent.first_values[source];
    else if (!info->value || !tb_constant_of(info->value->text, &key->given, &(tb_dimension){0}))
        key->given = NAN;
    return variable >= TB_FIRST_PARAMETER ? scene->parameter_units[variable - TB_FIRST_PARAMETER]
                                          : info->unit;
}

static void read_key(tb_scene *scene, tb_constant_scope *constants, const tb_node *entry, tb_tuning *tuning,
                     tb_problems *problems) {
    tb_varied_key key = {
        .name = tb_short_path(entry->key->text), .path = entry->key->text, .where = entry->key->where};
    const char *path = tb_join_path(&scene->arena, "tune.vary", key.name), *fault = NULL;
    tb_path_info info = tb_inspect_path(&scene->arena, scene->document, key.path, key.where, problems);
    if (!info.valid)
        return;
    if (tb_is_fixed_path(scene->document, key.path))
        fault = "this cannot be varied";
    else if (key.name != key.path && !info.value)
        fault = "the scene has no such parameter";
    else if (!takes_one_number(scene, &info, key.name))
        fault = "only a single number can be varied; name one part of a vector, as in position.y";
    for (int i = 0; i < tuning->keys.count; i++)
        fault = tb_equal(tuning->keys.items[i].name, key.name) ? "this is varied twice" : fault;
    if (fault) {
        tb_error(problems, key.where, "%s: %s", path, fault);
        return;
    }
    tb_dimension dimension = {0};
    key.integer = info.key && info.key->type == TB_KEY_WHOLE;
    key.unit = read_given(scene, &info, &key);
    if (!read_bounds(constants, entry, path, &key, &dimension))
        return;
    if (key.unit && dimension.certainty == TB_STATED &&
        !tb_same_dimension(dimension, tb_dimension_of(key.unit)))
        tb_error(problems, entry->where, "%s: wrong kind of unit: this is in %s, but the key is in %s", path,
                 tb_unit_text(dimension).text, key.unit);
    key.unit = key.unit ? key.unit : tb_format(&scene->arena, "%s", tb_unit_text(dimension).text);
    TB_ARENA_PUSH(&scene->arena, tuning->keys, key);
}

bool tb_read_tuning(tb_scene *scene, const tb_node *node, tb_tuning *tuning, tb_problems *problems) {
    enum { BUDGET_PER_KEY = 150, LEAST_POPULATION = 4 };
    int errors = problems->errors;
    tb_constant_scope *constants = tb_make_constant_scope(&scene->arena, scene->document, problems);
    tb_form form = tb_compile_form(&constants->context, &TB_TUNE_SECTION, node, "tune");
    const tb_tune_spec *spec = form.prototype;
    *tuning = (tb_tuning){
        .objective = spec->maximize ? spec->maximize : spec->minimize,
        .subject_to = spec->subject_to,
        .maximize = spec->maximize,
        .population = isnan(spec->population) ? 0 : (int)spec->population,
        .near = spec->near,
        .seed = isnan(spec->seed) ? tb_document_seed(scene->document) : (uint64_t)(int64_t)spec->seed,
    };
    if (!form.broken && !spec->minimize == !spec->maximize)
        tb_error(problems, tb_key_location(node), "tune: give either 'minimize' or 'maximize'");
    if (spec->population < LEAST_POPULATION)
        tb_error(problems, tb_lookup(node, "population")->where, "tune.population: must be %d or more",
                 LEAST_POPULATION);
    if (spec->vary && (!spec->vary->children.count || spec->vary->children.count > TB_MOST_VARIED_KEYS))
        tb_error(problems, spec->vary->where, "tune.vary: give from one key to the limit of %d",
                 TB_MOST_VARIED_KEYS);
    else
        TB_EACH_CHILD (entry, spec->vary)
            read_key(scene, constants, entry, tuning, problems);
    tb_refuse_swept_constants(constants, &scene->sweep);
    tuning->budget = isnan(spec->budget) ? (long)BUDGET_PER_KEY * tuning->keys.count : (long)spec->budget;
    return problems->errors == errors;
}
