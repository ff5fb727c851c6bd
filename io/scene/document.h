// The scene as a YAML tree: read, merged over what it extends, and changed by the command line.
#ifndef TB_IO_SCENE_DOCUMENT_H
#define TB_IO_SCENE_DOCUMENT_H

#include "io/text/inputs.h"
#include "io/yaml/node.h"

typedef TB_ARRAY(const char *) tb_texts;

typedef struct {
    const char *path; // of a scene, or of results that hold one
    tb_texts sets;    // each KEY=VALUE
    tb_texts sweeps;  // each KEY=A,B,C or KEY=FROM:TO:COUNT
    // Unless it is NULL, this has the last word on the document, whose `sweep` is then a list of blocks.
    void (*amend)(void *context, tb_arena *arena, tb_node *document);
    void *context;
    int threads; // that may check its variants; 0 for one
} tb_scene_request;

// The result has no `extends`, no `x-` keys and no explicit nulls, and its `sweep` is a list of blocks.
// NULL after an error that leaves no tree.
tb_node *tb_read_document(tb_arena *arena, tb_inputs *inputs, const tb_scene_request *request,
                          tb_problems *problems);

// Takes a key, and those within it, out of a document's sweep.
void tb_leave_sweep(tb_arena *arena, tb_node *document, const char *key);

#endif
