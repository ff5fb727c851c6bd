// The keys of scripts.
#ifndef TB_IO_SCHEMA_SCRIPT_H
#define TB_IO_SCHEMA_SCRIPT_H

#include "io/schema/schema.h"

enum { TB_MOST_SCRIPT_COUNTS = 32 };

// A script's record.
typedef struct {
    double enabled;
    int body;

    const struct tb_script_source *source;
    int variables; // where the variant's start among the model's records
    double counts[TB_MOST_SCRIPT_COUNTS];
    struct tb_interpreter *interpreter; // NULL until it has started
    unsigned callbacks;                 // a bit for each that it has
} tb_script;

extern const tb_section TB_SCRIPT_SECTION;

#endif
