#include "cli/tune_files.h"

#include "analysis/tune/saving.h"
#include "cli/console.h"
#include "io/results/output.h"
#include "io/results/piece_record.h"
#include "io/results/stored_inputs.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_fitted_scene(const char *path) {
    char start[sizeof TB_FITTED_HEADER] = {0};
    FILE *file = fopen(path, "rb");
    bool fitted = file && fread(start, 1, sizeof start - 1, file) && tb_equal(start, TB_FITTED_HEADER);
    if (file)
        fclose(file);
    return fitted;
}

static bool may_write_scene(const tb_tuning_files *files, const char *path, tb_problems *problems) {
    struct stat status;
    if (tb_looks_like_results(files->scorer->job->request.path))
        return tb_error(problems, TB_NOWHERE, "--write needs a scene file to extend, not results");
    if (tb_is_input(&files->scorer->job->original->inputs, path))
        return tb_error(problems, TB_NOWHERE, "--write: '%s' is an input of this run; choose another name",
                        path);
    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return tb_error(problems, TB_NOWHERE, "--write: '%s' is not a regular file; choose another name",
                        path);
    return !status.st_size || tb_option_value(files->arguments, "force") || is_fitted_scene(path) ||
           tb_error(problems, TB_NOWHERE,
                    "--write: '%s' exists and tune did not write it; choose another name, or replace it with "
                    "--force",
                    path);
}

// Returns an errno, or 0; or -1 after an error of another kind.
static int write_scene(const tb_tuning_files *files, const tb_output *output) {
    const tb_history *history = files->history;
    tb_text text = {0};
    int error =
        tb_write_fitted_scene(files->scorer->job, tb_values_of(history, history->best), output->folder, &text)
            ? 0
            : -1;
    error = error ? error : tb_write_at(output->descriptor, text.items, (size_t)text.count, 0);
    free(text.items);
    return error;
}

bool tb_save_tuning_file(const tb_tuning_files *files, const char *option, bool rehearsal,
                         tb_problems *problems) {
    const char *path = tb_option_value(files->arguments, option);
    bool is_scene = tb_equal(option, "write");
    if (!path)
        return true;
    if (*files->scorer->job->interrupted && access(path, F_OK) == 0) {
        tb_report(problems, TB_NOTE, TB_NOWHERE, "the search is unfinished, so the earlier '%s' is kept",
                  path);
        return true;
    }
    if (is_scene && !may_write_scene(files, path, problems))
        return false;
    tb_output output;
    tb_output_rules rules = {.inputs = &files->scorer->job->original->inputs,
                             .force = is_scene || tb_option_value(files->arguments, "force")};
    bool saved = tb_output_begin(&output, path, &rules, problems);
    if (saved && !rehearsal) {
        tb_remove_if_aborted(output.temporary);
        int error = is_scene
                        ? write_scene(files, &output)
                        : tb_save_history(files->scorer, files->history, output.temporary, output.folder);
        error = error ? error : tb_output_commit(&output);
        tb_remove_if_aborted(NULL);
        if (error > 0)
            tb_system_error(problems, "cannot write '%s': %s", path, strerror(error));
        if ((saved = !error) && !files->silent)
            printf("Wrote %s\n", path);
    }
    tb_output_discard(&output);
    return saved;
}
