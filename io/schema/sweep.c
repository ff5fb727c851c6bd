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
