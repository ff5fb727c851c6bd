// Model files, by tape, in place of assimp.
#include "io/model/model_file.h"
#include "tests/cross/tape.h"

#include <string.h>

bool read_model(const tb_model_request *request, tb_model_file *model, tb_problems *problems)
    DIVERTED(tb_read_model_file);
bool real_read_model(const tb_model_request *request, tb_model_file *model, tb_problems *problems)
    ORIGINAL(tb_read_model_file);

static void *transfer_items(FILE *track, tb_arena *arena, void *items, int count, size_t size) {
    items = TB_FROM_TAPE ? tb_arena_take(arena, (size_t)count, size) : items;
    transfer(track, items, (size_t)count * size);
    return items;
}

static const char *transfer_text(FILE *track, tb_arena *arena, const char *text) {
    int size = TB_FROM_TAPE ? 0 : (int)strlen(text) + 1;
    TRANSFER(track, size);
    return transfer_items(track, arena, (char *)text, size, 1);
}

// The files that a model refers to are inputs too.
static void transfer_inputs(FILE *track, const tb_model_request *request, int first, tb_problems *problems) {
    tb_inputs *inputs = request->inputs;
    int count = inputs->files.count - first;
    TRANSFER(track, count);
    for (int i = first; i < first + count; i++) {
        const tb_input *known = TB_FROM_TAPE ? NULL : inputs->files.items[i];
        const char *path = transfer_text(track, request->arena, known ? known->source.path : ""),
                   *name = transfer_text(track, request->arena, known ? known->stored_name : "");
        if (!known && tb_read_input(request->arena, inputs, path, TB_NOWHERE, TB_BINARY_INPUT, problems))
            inputs->files.items[inputs->files.count - 1]->stored_name = name;
    }
}

bool read_model(const tb_model_request *request, tb_model_file *model, tb_problems *problems) {
    int known = request->inputs->files.count;
    if (!TB_FROM_TAPE && !real_read_model(request, model, problems))
        return false;
    const char *node = request->node ? request->node : "", *path = request->input->source.path;
    FILE *track = open_track(
        "model", digest_bytes(digest_bytes((uint64_t)known, path, strlen(path) + 1), node, strlen(node)));
    tb_arena *arena = request->arena;
    TRANSFER(track, *model);
    model->vertices.items =
        transfer_items(track, arena, model->vertices.items, model->vertices.count, sizeof(tb_vec3));
    model->triangles.items =
        transfer_items(track, arena, model->triangles.items, model->triangles.count, sizeof(tb_triangle));
    model->parts.items =
        transfer_items(track, arena, model->parts.items, model->parts.count, sizeof(tb_model_part));
    for (int i = 0; i < model->parts.count; i++)
        model->parts.items[i].name = transfer_text(track, arena, model->parts.items[i].name);
    transfer_inputs(track, request, known, problems);
    fclose(track);
    return true;
}
