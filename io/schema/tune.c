#include "io/schema/tune.h"

#include "io/schema/rows.h"

// clang-format off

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
