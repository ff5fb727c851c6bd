// tumble run
#include "analysis/run/runner.h"
#include "cli/job.h"
#include "cli/resume.h"
#include "io/results/journal.h"
#include "io/results/reader.h"

#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    tb_results_job job;
    tb_journal *journal;
    int error; // of the journal
    tb_arena *arena;
    double *shared_seconds; // NULL unless the run is timed
} run_state;

static bool take_piece(void *context, tb_piece *piece) {
    run_state *r = context;
    return tb_job_take(&r->job, piece) &&
           (!tb_journal_drops_draft_at(r->journal, piece) || tb_writer_flush(r->job.writer)) &&
           !(r->error = tb_journal_add(r->journal, piece)) &&
           !(r->job.setup->fail_fast && r->job.outcome.first_failures.count);
}

static bool recall_piece(void *context, tb_piece *piece) {
    return tb_journal_recall(((run_state *)context)->journal, piece);
}

static void set_piece_aside(void *context, tb_piece *piece) {
    tb_journal_set_aside(((run_state *)context)->journal, piece);
}

static void show_progress(void *context, double done) {
    tb_show_progress(&((run_state *)context)->job.progress, done);
}

static double memory_limit(void) {
    double limit = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit own;
    return getrlimit(RLIMIT_AS, &own) == 0 && (double)own.rlim_cur < limit ? (double)own.rlim_cur : limit;
}

static bool memory_suffices(const tb_setup *setup, tb_problems *problems) {
    int threads = tb_plan_staffing(&setup->layout, setup->threads).workers;
    double needed = threads * tb_worker_bytes(&setup->layout), installed = memory_limit();
    return installed <= 0 || needed <= installed ||
           tb_system_error(problems, "%d thread%s would need about %s of memory, past the limit of %s",
                           threads, tb_plural(threads), tb_size_text(needed).text,
                           tb_size_text(installed).text);
}

static const char *headline(const run_state *r) {
    const tb_setup *setup = r->job.setup;
    long variants = setup->selection.count, earlier = tb_journal_variants(r->journal);
    tb_staffing staffing = tb_plan_staffing(&setup->layout, setup->threads);
    int threads = staffing.workers * staffing.gang;
    return tb_format(
        r->arena, "Ran %ld variant%s%s%s in %.2f s (%s, %d thread%s)", variants, tb_plural(variants),
        setup->shard.count ? tb_format(r->arena, " of shard %s", setup->shard.text) : "",
        earlier ? tb_format(r->arena, ", resuming after %ld,", earlier < variants ? earlier : variants) : "",
        tb_now() - r->job.progress.started, setup->engine->name, threads, tb_plural(threads));
}

// Sets *keep if there is work worth resuming.
static tb_exit simulate(run_state *r, const char *how_to_resume, bool *keep, tb_problems *problems) {
    tb_results_job *job = &r->job;
    const tb_setup *setup = job->setup;
    tb_job_start(job);
    bool whole = tb_run_sweep(&(tb_run){.layout = &setup->layout,
                                        .selection = &setup->selection,
                                        .engine = setup->engine,
                                        .threads = setup->threads,
                                        .spool_folder = job->output.folder,
                                        .take = take_piece,
                                        .progress = show_progress,
                                        .context = r,
                                        .recall = recall_piece,
                                        .set_aside = set_piece_aside,
                                        .shared_seconds = r->shared_seconds});
    int error = tb_job_close(job, whole, problems), unsynced = tb_journal_settle(r->journal);
    error = error ? error : r->error ? r->error : unsynced;
    if (error || (whole && (error = tb_output_commit(&job->output)))) {
        tb_system_error(
            problems, "cannot write '%s': %s; the finished variants are kept, and once that is put right, %s",
            job->output.path, strerror(error), how_to_resume);
        *keep = true;
        return TB_EXIT_SYSTEM;
    }
    tb_say_if_aborted(NULL);
    if (whole)
        return tb_job_conclude(job, headline(r), problems);
    *keep = tb_now() - job->progress.started > 1 || tb_journal_variants(r->journal) > 0;
    tb_error(problems, TB_NOWHERE, "%s", job->outcome.first_failures.items[0]);
    tb_report(problems, TB_NOTE, TB_NOWHERE, "--fail-fast stopped the run there, so '%s' is not written%s",
              job->output.path, *keep ? "; --resume in its place runs the rest" : "");
    return TB_EXIT_CHECK_FAILED;
}

// Tasks that start from one command need a name each. The numbers are padded so that the names sort.
static const char *output_path(const tb_setup *setup, tb_arguments *arguments) {
    static const char MARK[] = "{shard}";
    const char *path = tb_option_value(arguments, "output"), *shard = tb_option_value(arguments, "shard");
    if (!path)
        path = tb_with_ending(&arguments->arena, tb_base_name(setup->scene->path),
                              shard && tb_equal(shard, "auto") ? ".shard-{shard}.h5" : ".h5");
    const char *mark = shard ? strstr(path, MARK) : NULL;
    int digits = snprintf(NULL, 0, "%ld", setup->shard.count ? setup->shard.count - 1 : 0);
    return mark ? tb_format(&arguments->arena, "%.*s%0*ld%s", (int)(mark - path), path, digits,
                            setup->shard.index, mark + strlen(MARK))
                : path;
}

static void warn_of_lost_shard(const tb_setup *setup, const char *path, tb_problems *problems) {
    tb_problems unheard = {0};
    tb_results *results = setup->shard.count ? tb_open_results(path, &unheard) : NULL;
    const char *part = results ? tb_results_note(&results->arena, results, "shard", "part") : "";
    if (*part && !tb_equal(part, setup->shard.text))
        tb_report(problems, TB_WARNING, TB_NOWHERE,
                  "shard %s replaces shard %s in '%s'; -o 'NAME-{shard}.h5' gives each its own file",
                  setup->shard.text, part, path);
    tb_close_results(results);
    tb_problems_free(&unheard);
}

static tb_exit run_to_file(const tb_setup *setup, tb_arguments *arguments, double *shared_seconds,
                           tb_problems *problems) {
    const char *path = output_path(setup, arguments);
    tb_provenance provenance = tb_provenance_of(&arguments->arena, setup->scene, TB_ENGINE_DIGEST,
                                                tb_selection_text(&arguments->arena, &setup->selection),
                                                setup->shard.count ? setup->shard.text : "");
    double draft_bytes = 0;
    bool resume = tb_option_value(arguments, "resume"), interrupted = tb_was_interrupted(path, &draft_bytes),
         keep = false;
    if (resume && !interrupted && !tb_is_input(&setup->scene->inputs, path) &&
        tb_identify_file(path) != TB_NOT_RESULTS)
        return tb_confirm_finished(setup, path, &provenance, problems);
    if (!memory_suffices(setup, problems))
        return TB_EXIT_SYSTEM;
    run_state r = {.job.setup = setup, .arena = &arguments->arena, .shared_seconds = shared_seconds};
    tb_exit status = TB_EXIT_BAD_INPUT;
    if (tb_job_begin_output(&r.job, path, &setup->scene->inputs, draft_bytes, problems))
        r.journal = tb_journal_open(&r.job.output, &provenance, resume, problems);
    if (r.journal) {
        const char *how_to_resume = tb_how_to_resume(arguments);
        tb_say_if_aborted(how_to_resume);
        warn_of_lost_shard(setup, path, problems);
        tb_print_problems(problems, setup->quiet);
        status = simulate(&r, how_to_resume, &keep, problems);
        tb_say_if_aborted(NULL);
        tb_journal_close(r.journal, keep);
    }
    tb_job_free(&r.job);
    return status;
}

// All of the process's time that was not measured as shared counts as serial, the kernel's included.
static void print_timing(double shared_seconds) {
    double all = (double)clock() / CLOCKS_PER_SEC, serial = all - shared_seconds;
    printf("CPU time %.3f s, of which %.3f s (%.2f%%) is serial\n", all, serial, 100 * serial / all);
}

static tb_exit run(tb_arguments *arguments, tb_problems *problems) {
    tb_setup setup;
    bool ready = tb_set_up_shard(&setup, arguments->operands.items[0], arguments, problems);
    double shared_seconds = 0, *timer = tb_option_value(arguments, "timing") ? &shared_seconds : NULL;
    tb_exit status = ready ? run_to_file(&setup, arguments, timer, problems) : TB_EXIT_BAD_INPUT;
    if (shared_seconds > 0)
        print_timing(shared_seconds + setup.scene->shared_seconds);
    tb_setup_free(&setup);
    return status;
}

static const tb_option OPTIONS[] = {
    {"output", 'o', "FILE", "Default: the scene's name with .h5, in this folder"},
    {"timing", 0, NULL, "Print the CPU time, and how much of it was serial"},
    {0},
};

const tb_command TB_RUN_COMMAND = {
    .name = "run",
    .operands = "SCENE",
    .summary = "Simulate every variant of a scene, and write the results to HDF5.",
    .details = "Earlier results are replaced only once the new ones are complete. Without\n"
               "--force it will not replace a file that is not results, nor a whole sweep\n"
               "with part of one. --fail-fast stops at the lowest-numbered variant that fails,\n"
               "and writes nothing.\n\n"
               "A run that is killed keeps its finished variants for --resume. With --shard,\n"
               "{shard} in the output's name becomes the shard's number; 'tumble merge' joins\n"
               "the files. Either way the results are the bytes of one unbroken run.\n\n"
               "  tumble run drop.yaml --sweep height=0.5:2:16 --set world.rate=240",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .shared_options = TB_SCENE_OPTIONS,
    .run = run,
};
