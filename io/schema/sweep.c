#include "io/schema/sweep.h"

#include "io/schema/rows.h"

// clang-format off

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

#define SPEC tb_distribution_spec
static const tb_key DISTRIBUTION_KEYS[] = {
    KEY("uniform", LIST, uniform, "`[low, high]`."),
    KEY("log_uniform", LIST, log_uniform, "`[low, high]`, with as many values in each decade."),
    KEY("normal", LIST, normal, "`[mean, deviation]`."),
    KEY("within", LIST, within, "With `normal`: `[low, high]`, at which its tails are cut off."),
    KEY("choice", LIST, choice, "Values of any kind, all equally likely."),
};
const tb_section TB_DISTRIBUTION_SECTION = SECTION("distribution", DISTRIBUTION_KEYS, "A sampled key has one of these.");
#undef SPEC

#define SPEC tb_sample_spec
static const tb_key SAMPLE_KEYS[] = {
    KEY("method", CHOICE, method, "How the points are spread.",
        .fallback = "sobol", .choices = WORDS("sobol", "latin", "random", "saltelli")),
    KEY("count", WHOLE, count, "How many points. `saltelli` makes `keys + 2` variants of each.",
        .unit = "1", .range = TB_POSITIVE, .needed_by = ~0U),
    KEY("of", NAMED, of, "Keys and their distributions.", .section = &TB_DISTRIBUTION_SECTION, .needed_by = ~0U),
    KEY("seed", WHOLE, seed, "By default the scene's.", .unit = "1"),
};
const tb_section TB_SAMPLE_SECTION = SECTION("sample", SAMPLE_KEYS, "Variants that are drawn from distributions.");
#undef SPEC

#define SPEC tb_sweep_block_spec
static const tb_key SWEEP_BLOCK_KEYS[] = {
    KEY("grid", NAMED, grid, "Keys and their values, in every combination, last key fastest.",
        .section = &TB_RANGE_SECTION),
    KEY("zip", NAMED, zip, "Keys and their values, side by side.", .section = &TB_RANGE_SECTION),
    KEY("cases", LIST, cases, "One map of keys for each variant."),
    KEY("table", OBJECT, table, "Variants from a file.", .section = &TB_TABLE_SECTION),
    KEY("trials", WHOLE, trials, "That many seeds, from `seed` up.", .unit = "1", .range = TB_POSITIVE),
    KEY("sample", OBJECT, sample, "Variants from distributions.", .section = &TB_SAMPLE_SECTION),
};
const tb_section TB_SWEEP_BLOCK_SECTION = SECTION("sweep block", SWEEP_BLOCK_KEYS,
    "`sweep` is one grid, or a list of blocks that multiply, last block fastest. A block has one of these keys.");
#undef SPEC
