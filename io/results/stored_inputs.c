#include "io/results/stored_inputs.h"

#include "io/results/hdf.h"
#include "io/results/reader.h"
#include "io/results/text_heap.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool tb_looks_like_results(const char *path) {
    struct stat status;
    char start[4] = {0};
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    bool looks = file && fread(start, 1, sizeof start, file) == sizeof start &&
                 memcmp(start, "\211HDF", sizeof start) == 0;
    if (file)
        fclose(file);
    return looks;
}

// Text is one string, and anything else an array of bytes.
static bool read_source(tb_arena *arena, hid_t group, const char *name, tb_input *input) {
    hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), type = H5Dget_type(dataset),
          space = H5Dget_space(dataset);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    char *text = NULL;
    bool read = false;
    if (count == 1 && H5Tis_variable_str(type) > 0) {
        read = tb_texts_are_sound(dataset, 0, 1) &&
               H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &text) >= 0 && text;
        input->source.length = read ? strlen(text) : 0;
        input->source.text = tb_arena_text(arena, text, input->source.length);
        H5free_memory(text);
    } else if (count >= 0 && (size_t)count <= TB_MOST_TABLE_BYTES && H5Tget_class(type) == H5T_INTEGER) {
        input->binary = true;
        input->source.length = (size_t)count;
        input->source.text = text = tb_arena_take(arena, (size_t)count + 1, 1);
        read = H5Dread(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, text) >= 0;
    }
    H5Sclose(space);
    H5Tclose(type);
    H5Dclose(dataset);
    return read;
}

typedef struct {
    tb_arena *arena;
    tb_inputs *inputs;
    tb_input like; // every input is the results file, as far as the disk is concerned
} collector;

static herr_t collect(hid_t group, const char *name, const H5L_info_t *info, void *context) {
    (void)info;
    collector *c = context;
    if (tb_starts_with(name, "bytes of "))
        return 0;
    tb_input *input = tb_arena_copy(c->arena, &c->like, 1, sizeof *input);
    input->source.path = input->stored_name = tb_format(c->arena, "%s", name);
    TB_ARENA_PUSH(c->arena, c->inputs->files, input);
    return read_source(c->arena, group, name, input) ? 0 : -1;
}

bool tb_read_stored_inputs(tb_arena *arena, tb_inputs *inputs, const char *path, tb_problems *problems) {
    tb_results *results = tb_open_results(path, problems);
    struct stat status = {0};
    if (!results)
        return false;
    stat(path, &status);
    collector c = {
        arena,
        inputs,
        {.source.path = tb_format(arena, "%s", path), .device = status.st_dev, .inode = status.st_ino}};
    tb_input *scene = tb_arena_copy(arena, &c.like, 1, sizeof *scene);
    TB_ARENA_PUSH(arena, inputs->files, scene);
    inputs->closed = true;
    bool read = read_source(arena, results->file, "scene", scene) && !scene->binary &&
                H5Literate_by_name(results->file, "inputs", H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, collect,
                                   &c, H5P_DEFAULT) >= 0;
    tb_close_results(results);
    return read ||
           tb_error(problems, TB_NOWHERE, "'%s' is damaged: its scene or its inputs cannot be read", path);
}
