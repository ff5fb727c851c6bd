#define _GNU_SOURCE // NOLINT: for sync_file_range
#include "io/results/output.h"

#include "io/results/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static bool may_replace(const char *path, const tb_output_rules *rules, tb_problems *problems) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (tb_is_input(rules->inputs, path))
        return tb_error(
            problems, TB_NOWHERE,
            "'%s' is an input of this run, so it cannot be the output; choose another name with -o", path);
    if (!S_ISREG(status.st_mode))
        return tb_error(problems, TB_NOWHERE,
                        "'%s' is not a regular file, so it cannot be replaced; choose another name with -o",
                        path);
    if (rules->force || status.st_size == 0)
        return true;
    tb_file_kind kind = tb_identify_file(path);
    if (kind == TB_NOT_RESULTS)
        return tb_error(
            problems, TB_NOWHERE,
            "'%s' exists and is not a results file; choose another name with -o, or replace it with --force",
            path);
    if (kind == TB_WHOLE_SWEEP_RESULTS && rules->partial)
        return tb_error(problems, TB_NOWHERE,
                        "'%s' holds a whole sweep, and this run is only part of one; choose another name "
                        "with -o, or replace it with --force",
                        path);
    return true;
}

static bool has_room(const tb_output *output, double bytes, tb_problems *problems) {
    struct statvfs disk;
    if (statvfs(output->folder, &disk) != 0 || disk.f_blocks == 0)
        return true;
    double free_bytes = (double)disk.f_bavail * (double)disk.f_frsize;
    return bytes <= free_bytes ||
           tb_system_error(problems,
                           "the results would take %s, past the limit of %s of free disk space in '%s'; "
                           "record less, as with --set record=false or record.rate",
                           tb_size_text(bytes).text, tb_size_text(free_bytes).text, output->folder);
}

bool tb_output_begin(tb_output *output, const char *path, const tb_output_rules *rules,
                     tb_problems *problems) {
    *output = (tb_output){.path = path, .descriptor = -1};
    const char *name = tb_base_name(path);
    output->folder = name == path ? "." : tb_arena_text(&output->arena, path, (size_t)(name - path));
    if (!*name)
        return tb_error(problems, TB_NOWHERE, "the output needs a file's name, not '%s'", path);
    if (!may_replace(path, rules, problems) || !has_room(output, rules->bytes, problems))
        return false;
    for (int attempt = 0; output->descriptor < 0 && (attempt == 0 || errno == EEXIST); attempt++) {
        output->temporary = tb_format(&output->arena, "%s/.%.100s.%ld-%d.part", output->folder, name,
                                      (long)getpid(), attempt);
        output->descriptor = open(output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (output->descriptor >= 0)
        return true;
    output->temporary = NULL;
    problems->system_failed = errno != ENOENT && errno != ENOTDIR && errno != EACCES;
    return tb_error(problems, TB_NOWHERE, "cannot write '%s': %s", path, strerror(errno));
}

void tb_output_hint(const tb_output *output) {
#ifdef SYNC_FILE_RANGE_WRITE
    sync_file_range(output->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)output;
#endif
}

int tb_output_move(tb_output *output, const char *temporary) {
    if (rename(output->temporary, temporary) != 0)
        return errno;
    output->temporary = temporary;
    return 0;
}

void tb_sync_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

int tb_output_commit(tb_output *output) {
    if (fsync(output->descriptor) != 0 || rename(output->temporary, output->path) != 0)
        return errno;
    output->temporary = NULL;
    tb_sync_folder(output->folder);
    return 0;
}

void tb_output_discard(tb_output *output) {
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
    tb_arena_free(&output->arena);
}
