// The files that a scene reads. Everything goes through here, so a run knows all of its inputs.
#ifndef TB_IO_TEXT_INPUTS_H
#define TB_IO_TEXT_INPUTS_H

#include "io/text/problems.h"

#include <sys/types.h>

#define TB_MOST_SCENE_BYTES ((size_t)64 << 20)
#define TB_MOST_TABLE_BYTES ((size_t)1 << 30)

typedef struct {
    tb_source source;
    const char *stored_name; // under /inputs in the results; NULL for scene files, which /scene stands for
    bool binary;             // the source holds the bytes as they are, not decoded text
    dev_t device;
    ino_t inode;
} tb_input;

typedef struct {
    TB_ARRAY(tb_input *) files;
    tb_names stored_names;
    bool closed; // they came from a results file, and nothing is read from disk
} tb_inputs;

typedef enum { TB_SCENE_INPUT, TB_TABLE_INPUT, TB_BINARY_INPUT } tb_input_kind;

// Reads a file, once. A relative `name` is taken from the folder of the file in which it is `named`.
// Returns NULL after an error.
const tb_input *tb_read_input(tb_arena *arena, tb_inputs *inputs, const char *name, tb_location named,
                              tb_input_kind kind, tb_problems *problems);

// Whether `path` is one of the inputs, by any name.
bool tb_is_input(const tb_inputs *inputs, const char *path);

// The part of a path after its last slash.
const char *tb_base_name(const char *path);

// The path with another ending, such as ".h5", in place of any that it has.
const char *tb_with_ending(tb_arena *arena, const char *path, const char *ending);

#endif
