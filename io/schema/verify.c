#include "io/schema/verify.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_tolerance_spec
static const tb_key TOLERANCE_KEYS[] = {
    KEY("atol", NUMBER, atol, "In the metric's own unit.", .fallback = "0", .range = TB_NOT_NEGATIVE),
    KEY("rtol", NUMBER, rtol, "As a share of the baseline's value.",
        .unit = "1", .fallback = "0", .range = TB_NOT_NEGATIVE),
};
const tb_section TB_TOLERANCE_SECTION = SECTION("tolerance", TOLERANCE_KEYS,
    "A value may differ from the baseline's by `atol + rtol * abs(baseline)`.");
#undef SPEC

#define SPEC tb_verify_spec
static const tb_key VERIFY_KEYS[] = {
    KEY("tolerance", NAMED, tolerance, "Compares these metrics and overall figures, in place of the bits.",
        .section = &TB_TOLERANCE_SECTION),
};
const tb_section TB_VERIFY_SECTION = SECTION("verify", VERIFY_KEYS, "How `tumble verify` compares a baseline.");
#undef SPEC
