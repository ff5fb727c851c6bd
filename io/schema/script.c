#include "io/schema/script.h"

#include "io/schema/rows.h"

// clang-format off

#define SPEC tb_script
static const tb_key SCRIPT_KEYS[] = {
    LOOSE_KEY("file", TEXT, "Of Lua 5.4."),
    LOOSE_KEY("source", TEXT, "In its place, the text itself."),
    KEY("body", BODY, body, "It hears only of this body's contacts, impacts and overlaps.", .settled = true),
    ENABLED("true"),
};
const tb_section TB_SCRIPT_SECTION = SECTION("script", SCRIPT_KEYS, "An item of `scripts`.", .is_record = true);
#undef SPEC
