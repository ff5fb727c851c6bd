#include "io/scene/schema.h"

#include "io/scene/specs.h"

#include <string.h>

// A row is KEY(name, type, the member of SPEC that it fills, help, anything else).
#define KEY(key, kind, member, ...)                                                                          \
    { .name = key, .type = TB_KEY_##kind, .offset = offsetof(SPEC, member), .help = __VA_ARGS__ }
#define PLANNED(key)                                                                                         \
    { .name = (key), .type = TB_KEY_PLANNED }
#define SECTION(title, rows, ...)                                                                            \
    { .name = title, .size = sizeof(SPEC), .keys = rows, .key_count = TB_COUNT(rows), .help = __VA_ARGS__ }
#define WORDS(...)                                                                                           \
    (const char *const[]) {                                                                                  \
        __VA_ARGS__, NULL                                                                                    \
    }
#define FOR(type) (1U << TB_##type)

// clang-format off

#define SPEC tb_rotation_spec
static const tb_key ROTATION_KEYS[] = {
    KEY("axis", VECTOR, axis, "Turns about this, by `angle`."),
    KEY("angle", NUMBER, angle, "Goes with `axis`.", .unit = "rad"),
    KEY("euler", VECTOR, euler, "Turns about the fixed X, then Y, then Z.", .unit = "rad"),
};
const tb_section TB_ROTATION_SECTION = SECTION("rotation", ROTATION_KEYS,
    "A rotation is `[x, y, z, w]`, which is normalised; `random`, which is uniform; or this map.");
#undef SPEC

#define SPEC tb_material
static const tb_key MATERIAL_KEYS[] = {
    KEY("friction", NUMBER, friction, "The Coulomb coefficient.",
        .unit = "1", .fallback = "0.5", .range = TB_NOT_NEGATIVE),
    KEY("restitution", NUMBER, restitution,
        "Rebound speed over approach speed. Without it a dynamic body has 0, and a static one takes its partner's.",
        .unit = "1", .range = TB_FRACTION),
    KEY("static_restitution", NUMBER, static_restitution, "Replaces `restitution` on static bodies.",
        .unit = "1", .range = TB_FRACTION),
    KEY("density", NUMBER, density, "For shapes and bodies that give no mass or density.",
        .unit = "kg/m^3", .fallback = "1000", .range = TB_POSITIVE),
    PLANNED("rolling_friction"), PLANNED("spinning_friction"),
};
const tb_section TB_MATERIAL_SECTION = SECTION("material", MATERIAL_KEYS,
    "An entry of `materials`. Any `material` key takes the name of one, or such a map.");
#undef SPEC

#define SPEC tb_material_pair_spec
static const tb_key MATERIAL_PAIR_KEYS[] = {
    KEY("between", LIST, between, "Two material names.", .needed_by = ~0U),
    KEY("friction", NUMBER, surface.friction, "The pair's friction.", .unit = "1", .range = TB_NOT_NEGATIVE),
    KEY("restitution", NUMBER, surface.restitution, "The pair's restitution.", .unit = "1", .range = TB_FRACTION),
};
const tb_section TB_MATERIAL_PAIR_SECTION = SECTION("material pair", MATERIAL_PAIR_KEYS,
    "An item of `material_pairs`. It overrides both `world.combine` and `world.contact`.");
#undef SPEC

#define SPEC tb_combine_spec
static const char *const RULES[] = {"product", "min", "max", "average", "geometric_mean", NULL};
static const tb_key COMBINE_KEYS[] = {
    KEY("friction", CHOICE, friction, "The rule for friction.", .fallback = "product", .choices = RULES),
    KEY("restitution", CHOICE, restitution, "The rule for restitution.", .fallback = "product", .choices = RULES),
};
static const tb_section COMBINE_SECTION = SECTION("combine", COMBINE_KEYS, "How two materials make a pair's values.");
#undef SPEC

#define SPEC tb_surface
static const tb_key CONTACT_KEYS[] = {
    KEY("friction", NUMBER, friction, "Every pair's friction.", .unit = "1", .range = TB_NOT_NEGATIVE),
    KEY("restitution", NUMBER, restitution, "Every pair's restitution.", .unit = "1", .range = TB_FRACTION),
};
static const tb_section CONTACT_SECTION = SECTION("contact", CONTACT_KEYS,
    "Effective values in place of combining. Use these to sweep \"the friction\".");
#undef SPEC

#define SPEC tb_sleep_spec
static const tb_key SLEEP_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled, "Whether resting islands sleep.", .fallback = "true"),
    KEY("speed", NUMBER, speed, "A body rests while its fastest point is slower than this.",
        .unit = "m/s", .fallback = "0.01", .range = TB_NOT_NEGATIVE),
    KEY("time", NUMBER, time, "For how long it must be.", .unit = "s", .fallback = "0.5", .range = TB_NOT_NEGATIVE),
};
static const tb_section SLEEP_SECTION = SECTION("sleep", SLEEP_KEYS,
    "Bodies that touch sleep together, and wake when an awake one comes near. `at_rest` uses the same test.",
    .switchable = true);
#undef SPEC

#define SPEC tb_world_spec
static const tb_key WORLD_KEYS[] = {
    KEY("gravity", VECTOR, gravity, "Also sets which way is up.", .unit = "m/s^2", .fallback = "0 -9.81 0"),
    KEY("rate", NUMBER, rate, "Steps a second.", .unit = "Hz", .fallback = "60", .range = TB_POSITIVE),
    KEY("substeps", WHOLE, substeps, "Solver substeps in each step.",
        .unit = "1", .fallback = "4", .range = TB_POSITIVE, .most = 100000),
    KEY("material", OBJECT, material, "For shapes that name none.", .section = &TB_MATERIAL_SECTION),
    KEY("combine", SECTION, combine, "How materials combine.", .section = &COMBINE_SECTION),
    KEY("contact", SECTION, contact, "One friction and restitution for all pairs.", .section = &CONTACT_SECTION),
    KEY("restitution_threshold", NUMBER, restitution_threshold, "Slower collisions do not bounce.",
        .unit = "m/s", .fallback = "0.2", .range = TB_NOT_NEGATIVE),
    KEY("impact_threshold", NUMBER, impact_threshold, "Slower collisions are not impacts.",
        .unit = "m/s", .fallback = "0.1", .range = TB_NOT_NEGATIVE),
    KEY("sleep", SECTION, sleep, "When bodies count as resting.", .section = &SLEEP_SECTION),
    PLANNED("speed_limit"), PLANNED("relative_speed_limit"), PLANNED("max_spin"), PLANNED("slow_time"),
    PLANNED("slow_step"), PLANNED("no_collision"), PLANNED("collides"), PLANNED("planar"),
};
const tb_section TB_WORLD_SECTION = SECTION("world", WORLD_KEYS, "Settings for the whole simulation.");
#undef SPEC

#define SPEC tb_shape_spec
static const tb_key SHAPE_KEYS[] = {
    KEY("type", CHOICE, type, "A plane is solid below, and cannot be dynamic.", .needed_by = ~0U,
        .choices = WORDS("plane", "box", "capsule", "sphere"),
        .planned = WORDS("cylinder", "cone", "torus", "rectangle", "circle", "hull", "mesh")),
    KEY("radius", NUMBER, radius, "The radius.", .unit = "m", .range = TB_POSITIVE,
        .only_for = FOR(SPHERE) | FOR(CAPSULE), .needed_by = FOR(SPHERE) | FOR(CAPSULE)),
    KEY("size", SIZE, size, "The full edges.", .unit = "m", .range = TB_POSITIVE,
        .only_for = FOR(BOX), .needed_by = FOR(BOX)),
    KEY("length", NUMBER, length, "Between the centres of the caps.", .unit = "m", .range = TB_NOT_NEGATIVE,
        .only_for = FOR(CAPSULE), .needed_by = FOR(CAPSULE)),
    KEY("axis", CHOICE, axis, "Along which it lies.", .fallback = "y", .choices = WORDS("x", "y", "z"),
        .only_for = FOR(CAPSULE)),
    KEY("normal", VECTOR, normal, "By default against gravity, or +Y without any.", .only_for = FOR(PLANE)),
    KEY("position", VECTOR, position, "In the body's frame.", .unit = "m", .fallback = "0 0 0"),
    KEY("rotation", ROTATION, rotation, "In the body's frame.", .section = &TB_ROTATION_SECTION),
    KEY("material", OBJECT, material, "By default the body's.", .section = &TB_MATERIAL_SECTION),
    KEY("mass", NUMBER, mass, "This shape's own.", .unit = "kg", .range = TB_POSITIVE),
    KEY("density", NUMBER, density, "This shape's own.", .unit = "kg/m^3", .range = TB_POSITIVE),
    PLANNED("rounding"), PLANNED("tube"), PLANNED("thickness"), PLANNED("points"), PLANNED("max_points"),
    PLANNED("parts"), PLANNED("file"), PLANNED("vertices"), PLANNED("triangles"), PLANNED("convex"),
    PLANNED("frames"), PLANNED("frame_rate"), PLANNED("fit"), PLANNED("scale"), PLANNED("node"),
    PLANNED("layer"), PLANNED("collides"), PLANNED("sensor"), PLANNED("buoyancy_hull"),
};
const tb_section TB_SHAPE_SECTION = SECTION("shape", SHAPE_KEYS, "A body's `shape`, or an item of its `shapes`.");
#undef SPEC

#define SPEC tb_body_spec
static const tb_key BODY_KEYS[] = {
    KEY("type", CHOICE, type, "By default dynamic, or static for a body without shapes.",
        .choices = WORDS("dynamic", "static"), .planned = WORDS("kinematic")),
    KEY("shape", OBJECT, shape, "One shape.", .section = &TB_SHAPE_SECTION),
    KEY("shapes", LIST, shapes, "Several, as one rigid compound.", .section = &TB_SHAPE_SECTION),
    KEY("material", OBJECT, material, "By default the world's.", .section = &TB_MATERIAL_SECTION),
    KEY("position", VECTOR, position, "Of the body's frame.", .unit = "m", .fallback = "0 0 0"),
    KEY("rotation", ROTATION, rotation, "Of the body's frame.", .section = &TB_ROTATION_SECTION),
    KEY("velocity", VECTOR, velocity, "Of the centre of mass.", .unit = "m/s", .fallback = "0 0 0"),
    KEY("angular_velocity", VECTOR, angular_velocity, "In world axes.", .unit = "rad/s", .fallback = "0 0 0"),
    KEY("mass", NUMBER, mass, "The total; the shapes share it in proportion.", .unit = "kg", .range = TB_POSITIVE),
    KEY("density", NUMBER, density, "In place of the material's.", .unit = "kg/m^3", .range = TB_POSITIVE),
    KEY("inertia", INERTIA, inertia,
        "The tensor's `[xx, yy, zz]`, then `xy, xz, yz` if wanted, about the centre of mass. By default the shapes'.",
        .unit = "kg*m^2"),
    KEY("center_of_mass", VECTOR, center_of_mass, "In the body's frame. By default the shapes'.", .unit = "m"),
    KEY("center_of_mass_offset", VECTOR, center_of_mass_offset, "Shifts the centre of mass.",
        .unit = "m", .fallback = "0 0 0"),
    KEY("damping", NUMBER, damping, "Speed decays as `exp(-damping * t)`.",
        .unit = "1/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("angular_damping", NUMBER, angular_damping, "The same for spin.",
        .unit = "1/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("gravity", VECTOR, gravity, "In place of the world's.", .unit = "m/s^2"),
    KEY("gravity_scale", NUMBER, gravity_scale, "Multiplies its gravity.", .unit = "1", .fallback = "1"),
    KEY("collides", BOOLEAN, collides, "With `false` it passes through everything.", .fallback = "true"),
    KEY("repeat", NAMED, repeat, "Nested loops, outermost first, such as `{row: 5, i: 5 - row}`."),
    KEY("if", TEXT, condition, "Where this is false, the body or copy is left out."),
    PLANNED("parent"), PLANNED("scale"), PLANNED("place"), PLANNED("world"), PLANNED("max_spin"),
    PLANNED("speed_limit"), PLANNED("relative_speed_limit"), PLANNED("lock"), PLANNED("layer"), PLANNED("sensor"),
    PLANNED("overlaps"), PLANNED("contact_events"), PLANNED("ccd"), PLANNED("asleep"), PLANNED("enabled"),
    PLANNED("color"), PLANNED("sticky"), PLANNED("magnet"), PLANNED("bounce"), PLANNED("stabilize"),
    PLANNED("drive"), PLANNED("smoothing"), PLANNED("item"), PLANNED("spear"), PLANNED("destructible"),
    PLANNED("character"), PLANNED("local"),
};
const tb_section TB_BODY_SECTION = SECTION("body", BODY_KEYS, "An entry of `bodies`.");
#undef SPEC

#define SPEC tb_filter_spec
static const tb_key FILTER_KEYS[] = {
    KEY("only", OTHER, only, "A body's name, or a list of them."),
    KEY("skip", OTHER, skip, "A body's name, or a list of them."),
    KEY("types", OTHER, types, "`dynamic`, `static`, or a list of them."),
    PLANNED("layers"), PLANNED("skip_layers"), PLANNED("mass"),
};
const tb_section TB_FILTER_SECTION = SECTION("filter", FILTER_KEYS,
    "A filter is a body's name, a list of names, or this map.");
#undef SPEC

#define SPEC tb_impacts_spec
static const tb_key IMPACTS_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled, "Whether to record impacts.", .fallback = "true"),
    KEY("min_speed", NUMBER, min_speed, "Leaves out slower ones.",
        .unit = "m/s", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("min_impulse", NUMBER, min_impulse, "Leaves out lighter ones.",
        .unit = "N*s", .fallback = "0", .range = TB_NOT_NEGATIVE),
};
static const tb_section IMPACTS_SECTION = SECTION("impacts", IMPACTS_KEYS, "Which impacts get a row.",
    .switchable = true);
#undef SPEC

#define SPEC tb_record_spec
static const tb_key RECORD_KEYS[] = {
    KEY("enabled", BOOLEAN, enabled,
        "With `false`, only parameters, status, hashes, metrics, events and final states are kept.",
        .fallback = "true"),
    KEY("rate", NUMBER, rate, "Samples a second. By default the sweep's highest `world.rate`.",
        .unit = "Hz", .range = TB_POSITIVE),
    KEY("bodies", OBJECT, bodies, "Whose trajectories. By default all that can move.", .section = &TB_FILTER_SECTION),
    KEY("trajectory", BOOLEAN, trajectory, "Poses and velocities.", .fallback = "true"),
    KEY("energy", BOOLEAN, energy, "The energy ledger and momentum.", .fallback = "true"),
    KEY("impacts", SECTION, impacts, "The table of impacts.", .section = &IMPACTS_SECTION),
    KEY("joints", BOOLEAN, joints, "The joints' state, in scenes that have any.", .fallback = "true"),
    KEY("forces", BOOLEAN, forces, "Adds `contact_force` to the trajectory.", .fallback = "false"),
    KEY("signals", NAMED, signals, "Expressions to sample, by name."),
    KEY("compress", BOOLEAN, compress, "Deflates the samples: slower, and smaller where bodies rest.",
        .fallback = "false"),
};
const tb_section TB_RECORD_SECTION = SECTION("record", RECORD_KEYS,
    "What goes into the results. It never changes the physics, and cannot be swept.", .switchable = true);
#undef SPEC

#define SPEC tb_measured_spec
static const tb_key MEASURED_KEYS[] = {
    KEY("file", TEXT, file, "A table with `time`, and `x y z` and if wanted `qx qy qz qw` for `body`.",
        .needed_by = ~0U),
    KEY("match", TEXT, match, "A parameter or swept key; the column of that name picks each variant's rows."),
    KEY("body", TEXT, body, "Adds the metrics `position_error` and `rotation_error` for this body."),
    KEY("columns", NAMED, columns, "Compares each named column with a signal, and adds the metric `NAME_error`."),
};
const tb_section TB_MEASURED_SECTION = SECTION("measured", MEASURED_KEYS, "A recording to compare with.");
#undef SPEC

#define SPEC tb_metric_spec
static const tb_key METRIC_KEYS[] = {
    KEY("value", TEXT, value, "The expression.", .needed_by = ~0U),
    KEY("repeat", NAMED, repeat, "As for bodies. The counts must be the same in every variant."),
    KEY("if", TEXT, condition, "Where this is false, the copy is left out."),
};
const tb_section TB_METRIC_SECTION = SECTION("metric", METRIC_KEYS, "A metric is an expression, or this map.");
#undef SPEC

#define SPEC tb_range_spec
static const tb_key RANGE_KEYS[] = {
    KEY("from", NUMBER, from, "The first value.", .needed_by = ~0U),
    KEY("to", NUMBER, to, "The last value; with `step`, the bound.", .needed_by = ~0U),
    KEY("count", WHOLE, count, "How many values.", .unit = "1", .range = TB_POSITIVE),
    KEY("step", NUMBER, step, "The spacing, in place of `count`."),
    KEY("scale", CHOICE, scale, "How `count` values are spaced.",
        .fallback = "linear", .choices = WORDS("linear", "log")),
};
const tb_section TB_RANGE_SECTION = SECTION("range", RANGE_KEYS, "A swept key's values are a list, or this map.");
#undef SPEC

#define SPEC tb_table_spec
static const tb_key TABLE_KEYS[] = {
    KEY("file", TEXT, file, "One variant a row; the header holds the keys.", .needed_by = ~0U),
    KEY("skip", LIST, skip, "Columns to ignore."),
};
const tb_section TB_TABLE_SECTION = SECTION("table", TABLE_KEYS, "A sweep's `table` is a file's name, or this map.");
#undef SPEC

#define SPEC tb_sweep_block_spec
static const tb_key SWEEP_BLOCK_KEYS[] = {
    KEY("grid", NAMED, grid, "Keys and their values, in every combination, last key fastest.",
        .section = &TB_RANGE_SECTION),
    KEY("zip", NAMED, zip, "Keys and their values, side by side.", .section = &TB_RANGE_SECTION),
    KEY("cases", LIST, cases, "One map of keys for each variant."),
    KEY("table", OBJECT, table, "Variants from a file.", .section = &TB_TABLE_SECTION),
    KEY("trials", WHOLE, trials, "That many seeds, from `seed` up.", .unit = "1", .range = TB_POSITIVE),
    PLANNED("sample"),
};
const tb_section TB_SWEEP_BLOCK_SECTION = SECTION("sweep block", SWEEP_BLOCK_KEYS,
    "`sweep` is one grid, or a list of blocks that multiply, last block fastest. A block has one of these keys.");
#undef SPEC

#define SPEC tb_tune_spec
static const tb_key TUNE_KEYS[] = {
    KEY("vary", NAMED, vary, "Keys, each with its `[low, high]`.", .needed_by = ~0U),
    KEY("minimize", TEXT, minimize, "An expression of metrics, or of overall figures."),
    KEY("maximize", TEXT, maximize, "In place of `minimize`."),
    KEY("subject_to", LIST, subject_to, "Conditions that a candidate must meet."),
    KEY("budget", WHOLE, budget, "How many candidates to try.", .unit = "1", .range = TB_POSITIVE),
};
const tb_section TB_TUNE_SECTION = SECTION("tune", TUNE_KEYS,
    "A search for the best values. Only its keys are checked: `run` does not use it, and no command does yet.");
#undef SPEC

#define SPEC tb_scene_spec
static const tb_key SCENE_KEYS[] = {
    KEY("description", TEXT, description, "What the scene is.", .fixed = true),
    KEY("extends", TEXT, extends,
        "A scene that this one is merged over. `null` removes an entry; lists and `sweep` are replaced whole.",
        .fixed = true),
    KEY("parameters", NAMED, parameters, "Named values for expressions, sweeps and `--set`."),
    KEY("duration", NUMBER, duration, "A run takes `round(duration * rate)` steps.",
        .unit = "s", .fallback = "5", .range = TB_POSITIVE),
    KEY("stop_when", TEXT, stop_when, "A condition on signals that ends a variant sooner.", .fixed = true),
    KEY("seed", WHOLE, seed, "For random values.", .unit = "1", .fallback = "0"),
    KEY("world", SECTION, world, "Gravity, the step and contact rules.", .section = &TB_WORLD_SECTION),
    KEY("materials", NAMED, materials, "By name.", .section = &TB_MATERIAL_SECTION),
    KEY("material_pairs", LIST, material_pairs, "Values for given pairs.", .section = &TB_MATERIAL_PAIR_SECTION),
    KEY("bodies", NAMED, bodies, "By name.", .section = &TB_BODY_SECTION),
    KEY("sweep", OTHER, sweep, "The variants.", .section = &TB_SWEEP_BLOCK_SECTION, .fixed = true),
    KEY("record", OBJECT, record, "What to store.", .section = &TB_RECORD_SECTION, .fixed = true),
    KEY("measured", OBJECT, measured, "A recording to compare with.", .section = &TB_MEASURED_SECTION, .fixed = true),
    KEY("metrics", NAMED, metrics, "One number for each variant, by name.",
        .section = &TB_METRIC_SECTION, .fixed = true),
    KEY("overall", NAMED, overall, "Figures across the variants, by name.", .fixed = true),
    KEY("expect", OTHER, expect, "Conditions that must hold.", .fixed = true),
    KEY("tune", OBJECT, tune, "A search for the best values.", .section = &TB_TUNE_SECTION, .fixed = true),
    PLANNED("worlds"), PLANNED("joints"), PLANNED("fields"), PLANNED("actions"), PLANNED("probes"),
    PLANNED("scripts"), PLANNED("network"), PLANNED("verify"),
};
const tb_section TB_SCENE_SECTION = SECTION("scene", SCENE_KEYS,
    "The top level. Keys that begin with `x-` are ignored, and can hold anchors.");
#undef SPEC

// clang-format on

const tb_key *tb_find_key(const tb_section *section, const char *name) {
    for (int i = 0; i < section->key_count; i++)
        if (tb_equal(section->keys[i].name, name))
            return &section->keys[i];
    return NULL;
}

void tb_consider_keys(tb_suggestion *suggestion, const tb_section *section) {
    for (int i = 0; i < section->key_count; i++)
        tb_consider(suggestion, section->keys[i].name);
}

tb_node *tb_default_node(tb_arena *arena, const tb_key *key, tb_location where) {
    if (!key->fallback || key->type != TB_KEY_VECTOR)
        return key->fallback ? tb_new_scalar(arena, key->fallback, where) : NULL;
    tb_node *list = tb_new_node(arena, TB_LIST, where);
    for (const char *at = key->fallback; *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        tb_node *item = tb_new_scalar(arena, tb_arena_text(arena, at, length), where);
        TB_ARENA_PUSH(arena, list->children, item);
        at += length;
    }
    return list;
}
