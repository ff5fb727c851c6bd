#include "io/scene/form.h"

#include <ctype.h>
#include <string.h>

// Where in a form a value goes.
typedef struct {
    const tb_form_context *context;
    tb_form *form;
    size_t offset;
    const char *path;
} target;

const char *tb_join_path(tb_arena *arena, const char *path, const char *key) {
    return *path ? tb_format(arena, "%s.%s", path, key) : key;
}

static target within(target outer, size_t offset, const char *key) {
    return (target){outer.context, outer.form, outer.offset + offset,
                    tb_join_path(outer.context->arena, outer.path, key)};
}

static void store(target to, const void *value, size_t size) {
    memcpy((char *)to.form->prototype + to.offset, value, size);
}

const tb_node *tb_resolve(const tb_form_context *context, const tb_node *node) {
    return node && context->scope && context->scope->resolve ? context->scope->resolve(context->scope, node)
                                                             : node;
}

const char *tb_value_fault(const tb_key *key, double value) {
    if (!isfinite(value))
        return "a finite number";
    if (key->type == TB_KEY_WHOLE && (value != floor(value) || fabs(value) > 0x1p53))
        return "a whole number";
    if (key->type == TB_KEY_BOOLEAN && value != 0 && value != 1)
        return "true or false";
    if (key->range == TB_POSITIVE && value <= 0)
        return "above 0";
    if (key->range == TB_NOT_NEGATIVE && value < 0)
        return "0 or more";
    if (key->range == TB_FRACTION && (value < 0 || value > 1))
        return "from 0 to 1";
    return key->most > 0 && value > key->most ? "within its limit (see 'tumble help keys')" : NULL;
}

const tb_syntax *tb_parse_node(tb_arena *arena, const tb_node *node, const char *path,
                               tb_problems *problems) {
    if (node->kind != TB_SCALAR || tb_is_null(node)) {
        tb_error(problems, node->where, "%s: expected a number or an expression, not %s", path,
                 node->kind == TB_LIST  ? "a list"
                 : node->kind == TB_MAP ? "a map"
                                        : "nothing");
        return NULL;
    }
    tb_location where = node->where;
    where.column += node->quoted;
    return tb_parse(arena, node->text, where, path, problems);
}

tb_program tb_compile_number(const tb_form_context *context, const tb_node *node, const char *path,
                             tb_dimension *dimension) {
    tb_compiler compiler = {.arena = context->arena,
                            .problems = context->problems,
                            .scope = context->scope ? &context->scope->names : NULL,
                            .subject = path};
    tb_dimension found = {0};
    double value = 0;
    if (node->variable && context->scope && context->scope->swept_dimension) {
        tb_emit_load(&compiler, TB_OP_VARIABLE, node->variable);
        found = context->scope->swept_dimension(context->scope, node->variable);
    } else if (tb_read_number(node->text, &value)) {
        tb_emit_constant(&compiler, value);
    } else {
        found = tb_emit(&compiler, tb_parse_node(context->arena, node, path, context->problems));
    }
    if (dimension)
        *dimension = found;
    return tb_finish(&compiler);
}

static void bind(target to, const tb_key *key, const tb_node *node, tb_program program) {
    double value = 0;
    if (!program.length)
        to.form->broken = true;
    else if (!tb_is_constant(&program, &value))
        TB_ARENA_PUSH(to.context->arena, to.form->bindings,
                      (tb_binding){to.offset, program, key, node, to.path});
    else if (tb_value_fault(key, value))
        tb_error(to.context->problems, node->where, "%s: must be %s, not %s", to.path,
                 tb_value_fault(key, value), tb_exact_number(value).text);
    else
        store(to, &value, sizeof value);
}

tb_program tb_compile_quantity(const tb_form_context *context, const tb_node *node, const char *path,
                               const char *unit) {
    tb_dimension dimension;
    tb_program program = tb_compile_number(context, node, path, &dimension);
    double value = 0;
    if (!unit)
        return program;
    if (dimension.certainty == TB_STATED && !tb_same_dimension(dimension, tb_dimension_of(unit)))
        tb_error(context->problems, node->where, "%s: wrong kind of unit: this is in %s, but %s%s is needed",
                 path, tb_unit_text(dimension).text, tb_equal(unit, "1") ? "a plain number" : "a unit like ",
                 tb_equal(unit, "1") ? "" : unit);
    if (tb_equal(unit, "rad") && dimension.certainty == TB_BARE && tb_is_constant(&program, &value) &&
        fabs(value) > 2 * TB_PI && 2 * value == floor(2 * value))
        tb_report(context->problems, TB_WARNING, node->where,
                  "%s: a bare angle is in radians; for degrees, write '%g deg'", path, value);
    if (context->scope && context->scope->used_as)
        context->scope->used_as(context->scope, node, unit);
    return program;
}

bool tb_needs_signals(const tb_form_context *context, const tb_node *node) {
    tb_problems unheard = {0};
    bool fails =
        !tb_compile_number(&(tb_form_context){context->arena, &unheard, context->scope}, node, "", NULL)
             .length;
    tb_problems_free(&unheard);
    return fails;
}

static int index_among(const char *const *words, const char *word) {
    for (int i = 0; words && words[i]; i++)
        if (tb_equal(words[i], word))
            return i;
    return -1;
}

static tb_program read_number(target to, const tb_key *key, const tb_node *node) {
    int preset = key->values ? index_among(key->choices, node->text) : -1;
    if (preset >= 0) {
        store(to, &key->values[preset], sizeof(double));
        return (tb_program){0};
    }
    if (key->cued && tb_needs_signals(to.context, node)) {
        TB_ARENA_PUSH(to.context->arena, to.form->cues, (tb_deferred){to.offset, key, node, to.path});
        store(to, &(double){0}, sizeof(double));
        return (tb_program){0};
    }
    tb_program program = tb_compile_quantity(to.context, node, to.path, key->unit);
    bind(to, key, node, program);
    return program;
}

static void read_boolean(target to, const tb_key *key, const tb_node *node) {
    static const char *const WORDS[] = {"no", "yes", "off", "on"};
    for (int i = 0; i < TB_COUNT(WORDS); i++)
        if (tb_equal_ignoring_case(node->text, WORDS[i])) {
            store(to, &(double){i % 2}, sizeof(double));
            return;
        }
    if (node->kind == TB_SCALAR)
        read_number(to, key, node);
    else
        tb_error(to.context->problems, node->where, "%s: expected true or false", to.path);
}

static target component(target vector, int index) {
    static const char *const NAMES[] = {"x", "y", "z", "w", "4", "5"};
    return within(vector, sizeof(double) * (size_t)index, NAMES[index]);
}

// A list of `count` or of `other_count` numbers.
static void read_numbers(target to, const tb_key *key, const tb_node *node, int count, int other_count) {
    int given = node->children.count;
    if (node->kind == TB_LIST && (given == count || given == other_count)) {
        for (int i = 0; i < given; i++)
            read_number(component(to, i), key, node->children.items[i]);
        return;
    }
    const char *wanted = other_count == count ? tb_format(to.context->arena, "%d", count)
                                              : tb_format(to.context->arena, "%d or %d", count, other_count);
    bool spaced = false;
    TB_EACH_CHILD (item, node)
        spaced |= strchr(item->text, ' ') != NULL;
    if (node->kind != TB_LIST)
        tb_error(to.context->problems, node->where, "%s: expected a list of %s numbers, such as [0, 1, 0]",
                 to.path, wanted);
    else
        tb_error(to.context->problems, node->where, "%s: expected %s numbers, not %d%s", to.path, wanted,
                 given,
                 given < count && spaced ? "; is a comma missing?"
                 : given > count         ? "; decimals take a point, not a comma"
                                         : "");
}

static void read_size(target to, const tb_key *key, const tb_node *node) {
    if (node->kind != TB_SCALAR && node->children.count != 1) {
        bool flat = node->children.count == 2 && tb_equal(key->name, "size"); // a rectangle's
        read_numbers(to, key, node, 3, flat ? 2 : 3);
        return;
    }
    node = node->kind == TB_LIST ? node->children.items[0] : node;
    tb_program edge = read_number(to, key, node); // compiled once, so that a random cube is a cube
    for (int i = 1; i < 3; i++)
        bind((target){to.context, to.form, to.offset + sizeof(double) * (size_t)i, to.path}, key, node, edge);
}

static void read_section(target to, const tb_section *section, const tb_node *node);

static void read_rotation(target to, const tb_key *key, const tb_node *node) {
    tb_problems *problems = to.context->problems;
    if (node->kind == TB_LIST && node->children.count != 3) {
        read_numbers(to, key, node, 4, 4);
    } else if (node->kind == TB_MAP) {
        read_section(to, key->section, node);
        bool axis = tb_lookup(node, "axis"), angle = tb_lookup(node, "angle"),
             euler = tb_lookup(node, "euler");
        if (axis != angle || (axis && euler))
            tb_error(problems, node->where, "%s: give both 'axis' and 'angle', or else 'euler'", to.path);
    } else if (tb_equal(node->text, "random")) { // four normal draws point evenly in every direction
        for (int i = 0; i < 4; i++)
            read_number(component(to, i), key, tb_new_scalar(to.context->arena, "normal(0, 1)", node->where));
    } else {
        tb_error(problems, node->where,
                 "%s: expected [x, y, z, w], {axis: [x, y, z], angle: A}, {euler: [x, y, z]} or random",
                 to.path);
    }
}

static void mention(target to, const tb_key *key, const tb_node *node) {
    if (!tb_is_null(node))
        TB_ARENA_PUSH(to.context->arena, to.form->mentions, (tb_deferred){to.offset, key, node, to.path});
}

// A vector without a unit is a direction, which may be given as an axis.
static void read_vector(target to, const tb_key *key, const tb_node *node) {
    static const char *const AXES[] = {"x", "y", "z", "-x", "-y", "-z", "+x", "+y", "+z", NULL};
    int axis = key->unit ? -1 : index_among(AXES, node->text);
    tb_vec3 unit = tb_add(tb_scale(tb_axis(axis % 3), axis / 3 == 1 ? -1 : 1), TB_ZERO);
    if (axis >= 0)
        store(to, &unit, sizeof unit);
    else if (key->type == TB_KEY_AIM && node->kind == TB_SCALAR)
        mention(to, key, node);
    else
        read_numbers(to, key, node, 3, 3);
}

static void read_choice(target to, const tb_key *key, const tb_node *node) {
    int choice = index_among(key->choices, node->text);
    store(to, &choice, sizeof choice);
    if (choice >= 0)
        return;
    tb_suggestion suggestion = {.typed = node->text};
    tb_text all = {0};
    for (int i = 0; key->choices[i]; i++)
        tb_consider(&suggestion, key->choices[i]);
    tb_append_choices(&all, key->choices);
    tb_error(to.context->problems, node->where, "%s: expected %s, not '%s'%s", to.path, all.items,
             tb_node_text(to.context->arena, node), tb_advice(&suggestion));
    free(all.items);
}

static void read_node_key(target to, const tb_key *key, const tb_node *node) {
    if (tb_is_null(node))
        return;
    if (key->type == TB_KEY_TEXT && node->kind != TB_SCALAR)
        tb_error(to.context->problems, node->where, "%s: expected text, not a list or a map", to.path);
    else if (key->type == TB_KEY_NAMED && node->kind != TB_MAP)
        tb_error(to.context->problems, node->where, "%s: expected a map, with a 'name: value' for each entry",
                 to.path);
    else if (key->type == TB_KEY_LIST && node->kind != TB_LIST)
        tb_error(to.context->problems, node->where, "%s: expected a list", to.path);
    else if (key->offset != TB_NOT_STORED)
        store(to, &node, sizeof(const tb_node *));
}

static void read_value(target to, const tb_key *key, const tb_node *node) {
    switch (key->type) {
    case TB_KEY_NUMBER:
    case TB_KEY_WHOLE:
        read_number(to, key, node);
        break;
    case TB_KEY_BOOLEAN:
        read_boolean(to, key, node);
        break;
    case TB_KEY_VECTOR:
    case TB_KEY_AIM:
        read_vector(to, key, node);
        break;
    case TB_KEY_INERTIA:
        read_numbers(to, key, node, 3, 6);
        break;
    case TB_KEY_SIZE:
        read_size(to, key, node);
        break;
    case TB_KEY_ROTATION:
        read_rotation(to, key, node);
        break;
    case TB_KEY_CHOICE:
        read_choice(to, key, node);
        break;
    case TB_KEY_SECTION:
        read_section(to, key->section, node);
        break;
    case TB_KEY_BODY:
    case TB_KEY_FILTER:
    case TB_KEY_REGION:
    case TB_KEY_JOINTS:
        mention(to, key, node);
        break;
    default:
        read_node_key(to, key, node);
    }
}

static void report_unknown(target to, const tb_section *section, const tb_node *entry) {
    const char *name = entry->key->text;
    tb_suggestion suggestion = {.typed = name};
    tb_consider_keys(&suggestion, section);
    const char *advice = tb_advice(&suggestion);
    if (strchr(name, ':') && tb_is_null(entry))
        advice = "; put a space after the colon";
    else if (isdigit((unsigned char)*name) && tb_is_null(entry))
        advice = "; decimals take a point, not a comma";
    else if (!*advice && section == &TB_SWEEP_BLOCK_SECTION)
        advice = "; in a list of blocks, keys and their values belong under 'grid'";
    else if (!*advice && section != &TB_BODY_SECTION && section != &TB_MATERIAL_SECTION &&
             tb_find_key(&TB_WORLD_SECTION, name))
        advice = "; it belongs under 'world'";
    else if (!*advice && section == &TB_BODY_SECTION)
        advice = tb_find_key(&TB_MATERIAL_SECTION, name) ? "; it belongs under 'material'"
                 : tb_find_key(&TB_SHAPE_SECTION, name)  ? "; it belongs under 'shape'"
                                                         : "";
    tb_error(to.context->problems, entry->key->where, "unknown key '%s' in %s%s", name,
             *to.path ? to.path : "the scene", advice);
}

// Checks the keys that the section's selector needs or has no use for.
static void check_presence(target to, const tb_section *section, const tb_node *node, bool any_unknown) {
    const tb_key *type_key = tb_selector_of(section);
    int type = -1;
    if (type_key)
        memcpy(&type, (char *)to.form->prototype + to.offset + type_key->offset, sizeof type);
    for (int i = 0; i < section->key_count; i++) {
        const tb_key *key = &section->keys[i];
        const tb_node *given = tb_lookup(node, key->name);
        bool needed = key->needed_by == ~0U || (type >= 0 && key->needed_by >> type & 1);
        // An unknown key is most likely the missing one, misspelt.
        if (needed && (!given || (key->type >= TB_KEY_BODY && tb_is_null(given))) && !any_unknown)
            tb_error(to.context->problems, node->where, "%s: '%s' is missing", to.path, key->name);
        if (given && type >= 0 && key->only_for && !(key->only_for >> type & 1))
            tb_error(to.context->problems, given->key->where, "%s: %s %s has no '%s'", to.path,
                     strchr("aeiou", *type_key->choices[type]) ? "an" : "a", type_key->choices[type],
                     key->name);
    }
}

static void read_section(target to, const tb_section *section, const tb_node *node) {
    if (section->switchable) {
        const tb_key *enabled = tb_find_key(section, "enabled");
        target flag = {to.context, to.form, to.offset + enabled->offset, to.path};
        store(flag, &(double){1}, sizeof(double));
        if (node->kind == TB_SCALAR && !tb_is_null(node)) {
            read_boolean(flag, enabled, node);
            return;
        }
    }
    if (node->kind != TB_MAP && !tb_is_null(node)) {
        tb_error(to.context->problems, node->where, "%s: expected a map, such as {%s: ...}",
                 *to.path ? to.path : "the scene", section->keys[0].name);
        return;
    }
    bool any_unknown = false;
    TB_EACH_CHILD (entry, node) {
        const tb_key *key = tb_find_key(section, entry->key->text);
        any_unknown |= !key;
        if (key)
            read_value(within(to, key->offset, key->name), key,
                       key->type == TB_KEY_TEXT ? entry : tb_resolve(to.context, entry));
        else
            report_unknown(to, section, entry);
    }
    check_presence(to, section, node, any_unknown);
}

static void set_defaults(char *spec, const tb_section *section) {
    static const int NUMBERS[TB_KEY_TYPES] = {[TB_KEY_NUMBER] = 1,
                                              [TB_KEY_WHOLE] = 1,
                                              [TB_KEY_BOOLEAN] = 1,
                                              [TB_KEY_VECTOR] = 3,
                                              [TB_KEY_SIZE] = 3,
                                              [TB_KEY_INERTIA] = 6,
                                              [TB_KEY_ROTATION] = sizeof(tb_rotation_spec) / sizeof(double),
                                              [TB_KEY_AIM] = 3};
    for (const tb_key *key = section->keys; key < section->keys + section->key_count; key++) {
        char *rest = (char *)key->fallback;
        for (int i = 0; i < NUMBERS[key->type]; i++) {
            double value = !rest                         ? NAN
                           : key->type == TB_KEY_BOOLEAN ? tb_equal(rest, "true")
                                                         : strtod(rest, &rest);
            memcpy(spec + key->offset + sizeof value * (size_t)i, &value, sizeof value);
        }
        if (key->type == TB_KEY_CHOICE)
            memcpy(spec + key->offset, &(int){rest ? index_among(key->choices, rest) : -1}, sizeof(int));
        if (key->type >= TB_KEY_BODY && key->type <= TB_KEY_REGION) // TB_NO_BODY is TB_EVERYTHING
            memcpy(spec + key->offset, &(int){rest ? TB_NOTHING : TB_EVERYTHING}, sizeof(int));
        if (key->type == TB_KEY_AIM)
            memcpy(spec + key->offset + offsetof(tb_aim, body), &(int){TB_NO_BODY}, sizeof(int));
        if (key->type == TB_KEY_SECTION)
            set_defaults(spec + key->offset, key->section);
    }
}

tb_form tb_compile_form(const tb_form_context *context, const tb_section *section, const tb_node *node,
                        const char *path) {
    tb_form form = {.node = node,
                    .path = path,
                    .prototype = tb_arena_take(context->arena, 1, section->size),
                    .size = section->size};
    int errors = context->problems->errors;
    set_defaults(form.prototype, section);
    if (node)
        read_section((target){context, &form, 0, path}, section, tb_resolve(context, node));
    form.broken |= context->problems->errors > errors;
    return form;
}

const char *tb_rotation_of(const tb_rotation_spec *spec, tb_quat *rotation) {
    *rotation = TB_NO_ROTATION;
    if (!isnan(spec->quaternion.x)) {
        if (!isnormal(tb_quat_dot(spec->quaternion, spec->quaternion)))
            return "a quaternion cannot be zero; no rotation is [0, 0, 0, 1]";
        *rotation = tb_quat_normalize(spec->quaternion);
    } else if (!isnan(spec->angle)) {
        if (!isnormal(tb_dot(spec->axis, spec->axis)))
            return "the axis cannot be zero";
        *rotation = tb_axis_angle(tb_normalize(spec->axis), spec->angle);
    }
    for (int axis = 0; axis < 3 && !isnan(spec->euler.x); axis++)
        *rotation = tb_compose(tb_axis_angle(tb_axis(axis), tb_component(spec->euler, axis)), *rotation);
    return NULL;
}
