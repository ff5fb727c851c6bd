#include "io/schema/tune.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_bounds_spec
static const tb_key BOUNDS_KEYS[] = {
    KEY("from", NUMBER, from, "The lowest value.", .needed_by = ~0U),
    KEY("to", NUMBER, to, "The highest value.", .needed_by = ~0U),
    KEY("scale", CHOICE, scale, "With `log`, the search moves by ratios.",
        .fallback = "linear", .choices = WORDS("linear", "log")),
    KEY("integer", BOOLEAN, integer, "Whole numbers only. Paths that take no others need not say so.",
        .fallback = "false"),
};
const tb_section TB_BOUNDS_SECTION = SECTION("bounds", BOUNDS_KEYS, "A varied key has `[low, high]`, or this map.");
#undef SPEC

#define SPEC tb_tune_spec
static const tb_key TUNE_KEYS[] = {
    KEY("vary", NAMED, vary, "Parameters or paths, each with its `[low, high]`.",
        .needed_by = ~0U, .section = &TB_BOUNDS_SECTION),
    KEY("minimize", TEXT, minimize, "An expression of metrics, averaged over the sweep; or of overall figures."),
    KEY("maximize", TEXT, maximize, "In place of `minimize`."),
    KEY("subject_to", LIST, subject_to, "Conditions that a candidate must meet, in every variant or overall."),
    KEY("budget", WHOLE, budget, "The most candidates to try, up to a million. By default 150 for each key.",
        .unit = "1", .range = TB_POSITIVE, .most = 1e6),
    KEY("population", WHOLE, population, "Candidates in a generation, up to 4096. By default 4 + 3 ln(keys).",
        .unit = "1", .range = TB_POSITIVE, .most = 4096),
    KEY("near", NUMBER, near, "How much worse than the best an objective can be and still count as near it. "
        "By default about 5%.", .range = TB_NOT_NEGATIVE),
    KEY("seed", WHOLE, seed, "For the search's own draws. By default the scene's.", .unit = "1"),
};
const tb_section TB_TUNE_SECTION = SECTION("tune", TUNE_KEYS,
    "A search for the best values, which `tumble tune` makes. Other commands only check it.");
#undef SPEC
