// Saves a search as results.
#include "analysis/run/runner.h"
#include "analysis/tune/saving.h"
#include "io/results/writer.h"

typedef struct {
    const tb_scorer *scorer;
    const tb_history *history;
    bool plain; // without `overall` and `tune`
    tb_scene *scene;
    int objective, generation; // among the metrics
    tb_writer *writer;
} saver;

// A scene cannot hold an invalid candidate, so the start stands in for it there.
static void amend(void *context, tb_arena *arena, tb_node *document) {
    const saver *s = context;
    const tb_history *history = s->history;
    int keys = history->tuning->keys.count;
    double *values = tb_arena_take(arena, (size_t)history->values.count, sizeof *values);
    for (int i = 0; i < history->values.count; i++)
        values[i] = history->values.items[history->scores.items[i / keys].invalid ? i % keys : i];
    tb_sweep_candidates(arena, document, history->tuning, values, history->scores.count, false);
    if (s->plain) {
        tb_remove(document, "overall");
        tb_remove(document, "tune");
    }
}

// An overall figure that uses a varied key has no meaning across candidates, and the scene is then plain.
static bool load(saver *s) {
    tb_scene_request request = s->scorer->job->request;
    request.amend = amend;
    request.context = s;
    tb_problems unheard = {0};
    s->scene = tb_load_scene(&request, &unheard);
    tb_problems_free(&unheard);
    if ((s->plain = !s->scene))
        s->scene = tb_load_scene(&request, s->scorer->job->problems);
    return s->scene;
}

// It takes the place of any metric of that name.
static int add_metric(tb_scene *scene, const char *name, const char *unit) {
    tb_problems unheard = {0};
    tb_add_metric(scene, (tb_metric){.name = name, .unit = unit}, TB_NOWHERE, &unheard);
    tb_problems_free(&unheard);
    return tb_find_name(&scene->measures.metric_names, name);
}

static void put_status(const saver *s, tb_piece *piece, int member, const tb_score *score) {
    tb_text *message = &piece->messages[member];
    bool lost = score->lost > s->history->scores.items[s->history->best].lost || !isfinite(score->objective);
    message->count = 0;
    piece->statuses[member] = lost ? TB_FAILED : score->unmet ? TB_EXPECTATION_FALSE : TB_OK;
    if (score->invalid)
        tb_appendf(message, "these values do not make a valid scene");
    else if (lost)
        tb_appendf(message, "the simulation failed, or the objective is NaN, in %ld of its variants",
                   score->lost);
    else if (score->unmet)
        tb_appendf(message, "condition is false: %s",
                   s->history->tuning->subject_to->children.items[score->first_unmet]->text);
    *tb_piece_values(piece, piece->layout->first_metric + s->objective, member) =
        lost ? NAN : score->objective;
}

// Wipes out the stand-in for an invalid candidate.
static void put_invalid(const saver *s, tb_piece *piece, int member, const double *values) {
    const tb_tuning *tuning = s->history->tuning;
    for (int i = 0; i < s->scene->reported.count; i++)
        for (int k = 0; k < tuning->keys.count; k++)
            if (tb_equal(s->scene->reported.items[i].name, tuning->keys.items[k].name))
                *tb_piece_values(piece, i, member) = values[k];
    for (int i = piece->layout->first_final; i < piece->layout->values.count; i++)
        for (int k = 0; k < piece->layout->values.items[i].width; k++)
            tb_piece_values(piece, i, member)[k] = NAN;
    for (int kind = 0; kind < TB_ROW_KINDS; kind++)
        piece->rows[member][kind].parts.count = piece->rows[member][kind].latest.count = 0;
    piece->hashes[member] = 0;
}

static bool take_piece(void *context, tb_piece *piece) {
    const saver *s = context;
    const tb_history *history = s->history;
    int metrics = history->metrics.count / history->scores.count, first = piece->layout->first_metric;
    for (int member = 0; member < piece->count; member++) {
        int candidate = (int)piece->variants[member];
        const tb_score *score = &history->scores.items[candidate];
        for (int i = 0; i < metrics; i++)
            *tb_piece_values(piece, first + i, member) = history->metrics.items[candidate * metrics + i];
        *tb_piece_values(piece, first + s->generation, member) = score->generation;
        put_status(s, piece, member, score);
        if (score->invalid)
            put_invalid(s, piece, member, tb_values_of(history, candidate));
    }
    return tb_write_piece(s->writer, piece);
}

int tb_save_history(const tb_scorer *scorer, const tb_history *history, const char *path,
                    const char *folder) {
    saver s = {.scorer = scorer, .history = history};
    if (!load(&s))
        return -1;
    s.objective =
        add_metric(s.scene, "objective", scorer->scene->measures.overall.items[scorer->goal.objective].unit);
    s.generation = add_metric(s.scene, "generation", "1");
    tb_selection selection = {0};
    tb_select_range(&selection, 0, history->scores.count - 1);
    tb_layout layout = tb_plan_layout(s.scene, selection.count);
    s.writer = tb_writer_open(path, &layout);
    tb_run_sweep(&(tb_run){.layout = &layout,
                           .selection = &selection,
                           .engine = scorer->job->engine,
                           .threads = scorer->job->threads,
                           .spool_folder = folder,
                           .take = take_piece,
                           .context = &s});
    int error = tb_writer_close(s.writer, scorer->overall.items);
    tb_layout_free(&layout);
    free(selection.ranges.items);
    tb_scene_free(s.scene);
    return error;
}
