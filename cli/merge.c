// tumble merge
#include "cli/job.h"
#include "cli/resume.h"
#include "io/results/piece_record.h"
#include "io/results/reader.h"
#include "io/results/shard.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The files that were named, sorted out by what they say of themselves.
typedef struct {
    tb_arena *arena;
    const char *first_path; // the others are compared with this one
    tb_provenance first;
    tb_shard shard;
    tb_texts paths;    // by shard; NULL for one that is missing
    tb_texts variants; // that each holds
    tb_inputs files;
} roll;

static bool read_shard(roll *r, const char *path, tb_provenance *provenance, tb_shard *shard, tb_arena *arena,
                       tb_problems *problems) {
    tb_results *results =
        tb_read_provenance(arena, path, provenance, problems) ? tb_open_results(path, problems) : NULL;
    if (!results)
        return false;
    bool valid = tb_parse_shard(shard, provenance->shard);
    shard->among = tb_results_note(arena, results, "shard", "among");
    tb_close_results(results);
    if (!valid && tb_identify_file(path) == TB_WHOLE_SWEEP_RESULTS) {
        valid = tb_parse_shard(shard, "0/1");
        shard->among = "";
    }
    struct stat status = {0};
    stat(path, &status);
    tb_input *file = tb_arena_copy(r->arena, &(tb_input){.device = status.st_dev, .inode = status.st_ino}, 1,
                                   sizeof *file);
    TB_ARENA_PUSH(r->arena, r->files.files, file);
    return valid ||
           tb_error(problems, TB_NOWHERE, "'%s' is not a shard; 'tumble run --shard I/N' writes those", path);
}

static const char *how_foreign(const roll *r, tb_arena *arena, tb_provenance provenance,
                               const tb_shard *shard) {
    provenance.shard = r->first.shard;
    provenance.variants = r->first.variants;
    const char *difference = tb_provenance_difference(arena, &r->first, &provenance);
    if (difference)
        return difference;
    if (shard->count != r->shard.count)
        return tb_format(arena, "it is shard %s, and that is %s", shard->text, r->shard.text);
    return tb_equal(shard->among, r->shard.among) ? NULL : "they were run with different --variants";
}

static void enrol(roll *r, const char *path, tb_problems *problems) {
    tb_arena scratch = {0};
    tb_provenance provenance;
    tb_shard shard;
    if (read_shard(r, path, &provenance, &shard, r->first_path ? &scratch : r->arena, problems)) {
        if (!r->first_path) {
            r->first_path = path;
            r->first = provenance;
            r->shard = shard;
            r->paths.count = (int)shard.count;
            r->paths.items = tb_arena_take(r->arena, (size_t)shard.count, sizeof(char *));
            r->variants.items = tb_arena_take(r->arena, (size_t)shard.count, sizeof(char *));
        }
        const char *foreign = how_foreign(r, &scratch, provenance, &shard);
        if (foreign) {
            tb_error(problems, TB_NOWHERE, "'%s' is not a shard of the same run as '%s': %s", path,
                     r->first_path, foreign);
        } else if (r->paths.items[shard.index]) {
            tb_error(problems, TB_NOWHERE, "shard %s is given twice, as '%s' and as '%s'", shard.text,
                     r->paths.items[shard.index], path);
        } else {
            r->paths.items[shard.index] = path;
            r->variants.items[shard.index] = tb_format(r->arena, "%s", provenance.variants);
        }
    }
    tb_arena_free(&scratch);
}

static void report_missing(const roll *r, tb_problems *problems) {
    tb_number_list list = {0};
    long missing = 0, first = 0;
    for (int i = 0; i < r->paths.count; i++)
        if (!r->paths.items[i]) {
            first = missing++ ? first : i;
            tb_list_numbers(&list, i, i);
        }
    const char *numbers = tb_finish_number_list(r->arena, &list);
    if (missing)
        tb_error(problems, TB_NOWHERE, "shard%s %s of %d %s missing; run %s with --shard %ld/%d%s",
                 tb_plural(missing), numbers, r->paths.count, missing == 1 ? "is" : "are",
                 missing == 1 ? "it" : "them", first, r->paths.count, missing == 1 ? "" : " and so on");
}

static bool hold_their_variants(const roll *r, const tb_selection *whole, tb_problems *problems) {
    tb_selection part = {0};
    TB_RESERVE(part.ranges, whole->ranges.count);
    for (int i = 0; i < r->paths.count; i++) {
        memcpy(part.ranges.items, whole->ranges.items,
               (size_t)whole->ranges.count * sizeof *part.ranges.items);
        part.ranges.count = whole->ranges.count;
        part.count = whole->count;
        tb_select_shard(&part, i, r->paths.count);
        if (!tb_equal(tb_selection_text(r->arena, &part), r->variants.items[i]))
            tb_error(problems, TB_NOWHERE,
                     "'%s' does not hold the variants of shard %d/%d; run that shard again",
                     r->paths.items[i], i, r->paths.count);
    }
    free(part.ranges.items);
    return !problems->errors;
}

static bool set_up(tb_setup *setup, const roll *r, tb_problems *problems) {
    if (!tb_equal(r->first.version, TB_VERSION)) {
        tb_error(problems, TB_NOWHERE,
                 "the shards were written by tumble %s, and need it to merge them; this is %s",
                 r->first.version, TB_VERSION);
        return false;
    }
    setup->scene = tb_load_scene(&(tb_scene_request){.path = r->first_path}, problems);
    if (!setup->scene || !tb_select_variants(&setup->selection, *r->shard.among ? r->shard.among : NULL,
                                             setup->scene->sweep.variants, problems))
        return false;
    setup->layout = tb_plan_layout(setup->scene, setup->selection.count);
    return hold_their_variants(r, &setup->selection, problems);
}

static tb_exit cannot_write(const tb_results_job *job, int error, tb_problems *problems) {
    tb_system_error(problems, "cannot write '%s': %s", job->output.path, strerror(error));
    return TB_EXIT_SYSTEM;
}

static tb_exit join(tb_results_job *job, const roll *r, tb_problems *problems) {
    const tb_layout *layout = &job->setup->layout;
    tb_shard_reader *reader = tb_shard_reader_create(layout, r->paths);
    tb_piece *piece = tb_piece_create(layout, job->output.folder);
    tb_job_start(job);
    bool whole = true;
    for (long first = 0; whole && first < layout->variants; first += layout->piece_size) {
        long left = layout->variants - first;
        tb_piece_reset(piece, first, left < layout->piece_size ? (int)left : layout->piece_size);
        whole = tb_read_piece(reader, piece, problems) && tb_job_take(job, piece);
        tb_show_progress(&job->progress, (double)(first + piece->count));
    }
    tb_piece_free(piece);
    tb_shard_reader_free(reader);
    int error = tb_job_close(job, whole, problems);
    if (error || (whole && (error = tb_output_commit(&job->output))))
        return cannot_write(job, error, problems);
    if (!whole)
        return TB_EXIT_BAD_INPUT;
    return tb_job_conclude(job,
                           tb_format(r->arena, "Merged %ld variant%s from %d shard%s", layout->variants,
                                     tb_plural(layout->variants), r->paths.count, tb_plural(r->paths.count)),
                           problems);
}

// The one shard of a sweep is that sweep already.
static tb_exit copy(tb_results_job *job, const char *path, tb_problems *problems) {
    char block[1 << 16];
    int from = open(path, O_RDONLY | O_CLOEXEC), error = 0;
    ssize_t size = 0;
    for (int64_t at = 0; !error && (size = pread(from, block, sizeof block, at)); at += size)
        error = size < 0 ? errno : tb_write_at(job->output.descriptor, block, (size_t)size, at);
    if (from >= 0)
        close(from);
    if (error || (error = tb_output_commit(&job->output)))
        return cannot_write(job, error, problems);
    if (!job->setup->quiet)
        printf("Wrote %s, a copy of the only shard\n", job->output.path);
    return tb_report_finished(job->output.path, problems);
}

static tb_exit merge(tb_arguments *arguments, tb_problems *problems) {
    const char *path = tb_option_value(arguments, "output");
    if (!path) {
        tb_error(problems, TB_NOWHERE, "usage: tumble merge SHARD... -o FILE");
        return TB_EXIT_BAD_INPUT;
    }
    roll r = {.arena = &arguments->arena};
    for (int i = 0; i < arguments->operands.count; i++)
        enrol(&r, arguments->operands.items[i], problems);
    report_missing(&r, problems);
    tb_setup setup = {.quiet = tb_option_value(arguments, "quiet"),
                      .force = tb_option_value(arguments, "force")};
    tb_exit status = TB_EXIT_BAD_INPUT;
    if (r.first_path && !problems->errors && set_up(&setup, &r, problems)) {
        tb_results_job job = {.setup = &setup};
        if (tb_job_begin_output(&job, path, &r.files, 0, problems))
            status = *r.shard.among ? join(&job, &r, problems) : copy(&job, r.first_path, problems);
        tb_job_free(&job);
    }
    tb_setup_free(&setup);
    return status;
}

static const tb_option OPTIONS[] = {
    {"output", 'o', "FILE", "The results to write"},
    {"force", 0, NULL, "Replace any regular file that is not a shard"},
    {"quiet", 'q', NULL, "Print errors only"},
    {0},
};

const tb_command TB_MERGE_COMMAND = {
    .name = "merge",
    .operands = "SHARD... -o FILE",
    .summary = "Join the shards of a sweep into the file that one run would write.",
    .details = "The shards may come in any order. Any that are missing, damaged, repeated or from\n"
               "another run are named, and nothing is written. Overall figures and the\n"
               "expectations on them are worked out here.\n\n"
               "  mpirun -n 8 tumble run toss.yaml --shard auto -o 'toss-{shard}.h5'\n"
               "  tumble merge toss-*.h5 -o toss.h5",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .options = OPTIONS,
    .run = merge,
};
