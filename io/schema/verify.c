#include "io/schema/verify.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_verify_spec
static const tb_key VERIFY_KEYS[] = {
    PLANNED("tolerance"),
};
const tb_section TB_VERIFY_SECTION = SECTION("verify", VERIFY_KEYS, "How a baseline is compared.");
#undef SPEC
