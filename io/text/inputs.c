#include "io/text/inputs.h"

#include "io/text/encoding.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *tb_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static tb_input *find(const tb_inputs *inputs, const struct stat *status) {
    for (int i = 0; i < inputs->files.count; i++)
        if (inputs->files.items[i]->device == status->st_dev &&
            inputs->files.items[i]->inode == status->st_ino)
            return inputs->files.items[i];
    return NULL;
}

bool tb_is_input(const tb_inputs *inputs, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && find(inputs, &status);
}

// Reads one byte past the limit at most. Returns an errno, or 0.
static int read_bytes(const char *path, size_t limit, tb_text *bytes) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno;
    char buffer[65536];
    tb_append(bytes, "", 0);
    for (size_t got = 0; (size_t)bytes->count <= limit && (got = fread(buffer, 1, sizeof buffer, file)) > 0;)
        tb_append(bytes, buffer, got);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    return error;
}

static bool read_text(tb_arena *arena, tb_input *input, const struct stat *status, size_t limit,
                      tb_location named, tb_problems *problems) {
    tb_source *source = &input->source;
    tb_text bytes = {0}, text = {0};
    bool too_large = S_ISREG(status->st_mode) && (size_t)status->st_size > limit, read = false;
    int error = too_large ? 0 : read_bytes(source->path, limit, &bytes);
    if (error)
        tb_error(problems, named, "cannot read '%s': %s", source->path, strerror(error));
    else if (too_large || (size_t)bytes.count > limit)
        tb_error(problems, named, "'%s' is larger than the limit of %zu MiB", source->path, limit >> 20);
    else if ((read = input->binary))
        tb_append(&text, bytes.items, (size_t)bytes.count);
    else if (!(read = tb_decode((const unsigned char *)bytes.items, (size_t)bytes.count, &text)))
        tb_error(problems, named, "'%s' is not a text file%s", source->path,
                 tb_starts_with(bytes.items, "PK\3\4") || tb_starts_with(bytes.items, "\xD0\xCF\x11\xE0")
                     ? "; if it is a spreadsheet, save it as CSV"
                     : ": it has a NUL byte, or an unknown encoding");
    free(bytes.items);
    if (read) {
        source->length = (size_t)text.count;
        source->text = tb_arena_text(arena, text.items, source->length);
    }
    free(text.items);
    return read;
}

static const char *unique_name(tb_arena *arena, tb_names *taken, const char *path) {
    const char *name = tb_base_name(path);
    for (int number = 2; tb_find_name(taken, name) >= 0; number++)
        name = tb_format(arena, "%d_%s", number, tb_base_name(path));
    tb_add_name(arena, taken, name);
    return name;
}

static const tb_input *find_stored(const tb_inputs *inputs, const char *name, tb_location named,
                                   tb_problems *problems) {
    for (int i = 0; i < inputs->files.count; i++) {
        const tb_input *input = inputs->files.items[i];
        if (tb_equal(input->stored_name ? input->stored_name : input->source.path, name))
            return input;
    }
    tb_error(problems, named, "the results file does not hold an input '%s'", name);
    return NULL;
}

const tb_input *tb_read_input(tb_arena *arena, tb_inputs *inputs, const char *name, tb_location named,
                              tb_input_kind kind, tb_problems *problems) {
    if (inputs->closed)
        return find_stored(inputs, name, named, problems);
    const char *from = named.source && !named.source->is_option && name[0] != '/' ? named.source->path : "";
    const char *path = tb_format(arena, "%.*s%s", (int)(tb_base_name(from) - from), from, name);
    struct stat status;
    if (stat(path, &status) != 0) {
        tb_error(problems, named, "cannot read '%s': %s", path, strerror(errno));
        return NULL;
    }
    tb_input *input = find(inputs, &status);
    if (!input) {
        input = tb_arena_take(arena, 1, sizeof *input);
        *input = (tb_input){.source.path = path,
                            .binary = kind == TB_BINARY_INPUT,
                            .device = status.st_dev,
                            .inode = status.st_ino};
        if (!read_text(arena, input, &status,
                       kind == TB_SCENE_INPUT ? TB_MOST_SCENE_BYTES : TB_MOST_TABLE_BYTES, named, problems))
            return NULL;
        TB_ARENA_PUSH(arena, inputs->files, input);
    }
    if (kind != TB_SCENE_INPUT && !input->stored_name)
        input->stored_name = unique_name(arena, &inputs->stored_names, path);
    return input;
}

const char *tb_with_ending(tb_arena *arena, const char *path, const char *ending) {
    const char *name = tb_base_name(path), *dot = strrchr(name, '.');
    return tb_format(arena, "%.*s%s", (int)(dot && dot > name ? (size_t)(dot - path) : strlen(path)), path,
                     ending);
}
