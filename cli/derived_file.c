#include "cli/derived_file.h"

#include "cli/console.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool has_mark(const tb_derived_file *file) {
    char start[256] = {0};
    FILE *stream = fopen(file->path, "rb");
    size_t size = stream ? fread(start, 1, sizeof start - 1, stream) : 0;
    if (stream)
        fclose(stream);
    for (size_t i = 0; i < size; i++)
        if (tb_starts_with(start + i, file->mark))
            return true;
    return false;
}

static bool may_replace(const tb_derived_file *file, tb_problems *problems) {
    struct stat existing, input;
    if (!file->arguments || stat(file->path, &existing) != 0)
        return true;
    for (int i = 0; i < file->arguments->operands.count; i++)
        if (stat(file->arguments->operands.items[i], &input) == 0 && input.st_dev == existing.st_dev &&
            input.st_ino == existing.st_ino)
            return tb_error(problems, TB_NOWHERE,
                            "'%s' is an input, so it cannot be the output; choose another name with -o",
                            file->path);
    return !S_ISREG(existing.st_mode) || existing.st_size == 0 || tb_option_value(file->arguments, "force") ||
           has_mark(file) ||
           tb_error(problems, TB_NOWHERE,
                    "'%s' exists and is not %s; choose another name with -o, or replace it with --force",
                    file->path, file->kind);
}

static bool make_temporary(tb_derived_file *file, tb_problems *problems) {
    if (!may_replace(file, problems))
        return false;
    const tb_inputs none = {0};
    bool made = tb_output_begin(&file->output, file->path, &(tb_output_rules){.inputs = &none, .force = true},
                                problems);
    if (made)
        tb_remove_if_aborted(file->output.temporary);
    else
        tb_output_discard(&file->output);
    return made;
}

static void remove_temporary(tb_derived_file *file) {
    tb_remove_if_aborted(NULL);
    tb_output_discard(&file->output);
}

bool tb_begin_derived_file(tb_derived_file *file, tb_problems *problems) {
    if (!make_temporary(file, problems))
        return false;
    if ((file->stream = fopen(file->output.temporary, "wb")))
        return true;
    tb_system_error(problems, "cannot write '%s': %s", file->path, strerror(errno));
    remove_temporary(file);
    return false;
}

bool tb_end_derived_file(tb_derived_file *file, bool complete, tb_problems *problems) {
    bool failed = ferror(file->stream);
    failed |= fclose(file->stream) != 0;
    int error = failed ? (errno ? errno : EIO) : complete ? tb_output_commit(&file->output) : 0;
    remove_temporary(file);
    return error ? tb_system_error(problems, "cannot write '%s': %s", file->path, strerror(error)) : complete;
}

bool tb_replace_with_text(const char *path, const tb_text *text, tb_problems *problems) {
    tb_derived_file file = {.path = path};
    if (!tb_begin_derived_file(&file, problems))
        return false;
    fwrite(text->items, 1, (size_t)text->count, file.stream);
    return tb_end_derived_file(&file, true, problems);
}

bool tb_ensure_trajectory(tb_derived_file *file, tb_showing *showing, const tb_ints *variants,
                          tb_problems *problems) {
    if (!variants->count || tb_has_trajectory(showing))
        return true;
    if (!make_temporary(file, problems))
        return false;
    bool simulated =
        tb_simulate_for_footage(showing, variants, file->output.temporary, file->output.folder, problems);
    remove_temporary(file);
    return simulated;
}
