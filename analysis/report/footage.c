#include "analysis/report/footage.h"

#include "analysis/run/runner.h"
#include "io/results/writer.h"
#include "io/scene/builder.h"

#include <omp.h>
#include <string.h>

// One footage's samples take at most 256 MB; longer ones are read at a stride.
#define MOST_NUMBERS 32e6

bool tb_open_showing(tb_showing *showing, const char *path, tb_problems *problems) {
    *showing = (tb_showing){.results = tb_open_results(path, problems)};
    if (!showing->results)
        return false;
    showing->scene = tb_load_scene(&(tb_scene_request){.path = path}, &showing->remarks);
    return showing->results->variants > 0 || tb_error(problems, TB_NOWHERE, "'%s' holds no variants", path);
}

void tb_close_showing(tb_showing *showing) {
    tb_close_results(showing->results);
    tb_close_results(showing->simulated);
    tb_scene_free(showing->scene);
    tb_problems_free(&showing->remarks);
}

const char *tb_scene_fault(const tb_showing *showing) {
    for (int i = 0; i < showing->remarks.list.count; i++)
        if (showing->remarks.list.items[i].severity == TB_ERROR)
            return showing->remarks.list.items[i].message;
    return "";
}

bool tb_has_trajectory(const tb_showing *showing) {
    tb_arena arena = {0};
    bool found = tb_find_excerpt(showing->results, "trajectory/position", &arena, &(tb_excerpt){0});
    tb_arena_free(&arena);
    return found;
}

// Every step, unless that is more than a footage holds; and the signals that the scene asks for.
static tb_scene *load_recording_scene(const tb_showing *showing, tb_problems *problems) {
    enum { NUMBERS_PER_BODY = 13, NUMBERS_BESIDES = 32 };
    const tb_scene *scene = showing->scene;
    double samples = MOST_NUMBERS / 4 / (NUMBERS_PER_BODY * (double)scene->extent.bodies + NUMBERS_BESIDES),
           steps_each = ceil(scene->extent.latest_end * scene->extent.highest_rate / tb_max(samples, 2));
    const tb_node *signals = tb_lookup(tb_lookup(scene->document, "record"), "signals");
    tb_text record = {0};
    tb_appendf(&record, "record={rate: %s%s", tb_exact_number(scene->extent.highest_rate / steps_each).text,
               signals ? ", signals: " : "");
    if (signals)
        tb_write_yaml(signals, true, &record);
    tb_appendf(&record, "}");
    const char *set = record.items;
    tb_problems remarks = {0}; // its warnings are the scene's own again
    tb_scene *loaded =
        tb_load_scene(&(tb_scene_request){.path = showing->results->path, .sets = {&set, 1, 1}}, &remarks);
    if (!loaded)
        tb_error(problems, TB_NOWHERE, "cannot simulate '%s' again: %s", showing->results->path,
                 tb_scene_fault(&(tb_showing){.remarks = remarks}));
    tb_problems_free(&remarks);
    free(record.items);
    return loaded;
}

static bool store_piece(void *writer, tb_piece *piece) {
    return tb_write_piece(writer, piece);
}

bool tb_simulate_for_footage(tb_showing *showing, const tb_ints *variants, const char *scratch,
                             const char *folder, tb_problems *problems) {
    tb_scene *scene = load_recording_scene(showing, problems);
    tb_selection selection = {0};
    tb_text list = {0};
    for (int i = 0; i < variants->count; i++)
        tb_appendf(&list, "%s%d", i ? "," : "", variants->items[i]);
    if (scene && tb_select_variants(&selection, list.items, scene->sweep.variants, problems)) {
        tb_layout layout = tb_plan_layout(scene, selection.count);
        tb_writer *writer = tb_writer_open(scratch, &layout);
        tb_run_sweep(&(tb_run){.layout = &layout,
                               .selection = &selection,
                               .engine = tb_find_engine("auto"),
                               .threads = omp_get_max_threads(),
                               .spool_folder = folder,
                               .take = store_piece,
                               .context = writer});
        int error = tb_writer_close(writer, NULL);
        if (error)
            tb_system_error(problems, "cannot write in '%s': %s", folder, strerror(error));
        else
            showing->simulated = tb_open_results(scratch, problems);
        tb_layout_free(&layout);
    }
    free(list.items);
    free(selection.ranges.items);
    tb_scene_free(scene);
    return showing->simulated;
}

static const tb_excerpt *find_series(const tb_footage *footage, const char *path) {
    for (int i = 0; i < footage->series.count; i++)
        if (tb_equal(footage->series.items[i].path, path))
            return &footage->series.items[i];
    return NULL;
}

static bool has_numbers(const tb_footage *footage, long sample) {
    for (int i = 0; i < footage->series.count; i++) {
        const tb_excerpt *series = &footage->series.items[i];
        if (!tb_starts_with(series->path, "trajectory/") && !tb_starts_with(series->path, "energy/"))
            continue;
        for (long k = 0, width = tb_sample_width(series); k < width; k++)
            if (!isnan(series->numbers[sample * width + k]))
                return true;
    }
    return false;
}

static bool read_series(tb_footage *p, const tb_results *results, long row, tb_problems *problems) {
    static const char *const GROUPS[] = {"trajectory", "energy", "signals", "joints", "probes", "network"};
    tb_excerpts all = {0};
    tb_excerpt time;
    for (int i = 0; i < TB_COUNT(GROUPS); i++)
        tb_list_excerpts(results, GROUPS[i], &p->arena, &all);
    if (!tb_read_axis(results, "time", false, &p->arena, &time, problems))
        return false;
    if (!time.count)
        return tb_error(problems, TB_NOWHERE, "'%s' is damaged: '/time' cannot be read", results->path);
    double width = 1;
    for (int i = 0; i < all.count; i++)
        if (!all.items[i].is_text && all.items[i].rank > 1 && tb_sample_width(&all.items[i]) > 0) {
            TB_ARENA_PUSH(&p->arena, p->series, all.items[i]);
            width += (double)tb_sample_width(&all.items[i]);
        }
    p->stride = (long)ceil((double)time.count * width / MOST_NUMBERS);
    p->samples = (time.count - 1) / p->stride + 1;
    p->time = time.numbers;
    for (long i = 0; i < p->samples; i++)
        p->time[i] = p->time[i * p->stride];
    for (int i = 0; i < p->series.count; i++)
        if (!tb_read_excerpt(results, &p->series.items[i], (tb_window){row, 1, 0, p->samples, p->stride},
                             &p->arena, problems))
            return false;
    while (p->samples > 1 && !has_numbers(p, p->samples - 1))
        p->samples--;
    return true;
}

static bool find_tracks(tb_footage *p, const tb_results *results, tb_problems *problems) {
    const tb_excerpt *positions = find_series(p, "trajectory/position"),
                     *rotations = find_series(p, "trajectory/rotation");
    tb_excerpt names;
    p->track_of = tb_arena_take(&p->arena, (size_t)p->model.bodies.count, sizeof(int));
    for (int i = 0; i < p->model.bodies.count; i++)
        p->track_of[i] = -1;
    if (!positions)
        return true;
    if (!tb_read_axis(results, "trajectory/recorded", true, &p->arena, &names, problems))
        return false;
    if (!rotations || tb_sample_width(positions) != 3 * names.count ||
        tb_sample_width(rotations) != 4 * names.count)
        return tb_error(problems, TB_NOWHERE, "'%s' is damaged: its trajectory is incomplete", results->path);
    p->positions = positions->numbers;
    p->rotations = rotations->numbers;
    p->tracks = (int)names.count;
    for (int i = 0; i < p->tracks; i++) {
        tb_body_range range;
        if (tb_find_bodies(p->scene, names.texts[i], &range) && range.count == 1)
            p->track_of[range.first] = i;
    }
    return true;
}

// Returns how many rows the variant has, or -1 after an error.
static long read_table(tb_footage *p, const tb_results *results, const char *group, long most,
                       tb_excerpts *columns, tb_problems *problems) {
    tb_window rows = {0};
    tb_list_excerpts(results, group, &p->arena, columns);
    if (columns->count && !tb_find_variant_rows(results, tb_format(&p->arena, "%s/variant", group),
                                                p->variant, &rows, problems))
        return -1;
    tb_window kept = {.first = rows.first, .count = rows.count < most ? rows.count : most};
    for (int i = 0; i < columns->count; i++)
        if (!tb_read_excerpt(results, &columns->items[i], kept, &p->arena, problems))
            return -1;
    return rows.count;
}

static void build_model(tb_footage *p) {
    const tb_comparison *comparison = p->scene->measures.comparison;
    tb_builder builder = tb_make_builder(p->scene, NULL);
    tb_build_model(&builder, p->variant, &p->model);
    int trace = comparison ? tb_find_trace(p->scene, p->variant, builder.machine.variables) : -1;
    if (trace >= 0) {
        p->measured = comparison->rows + (ptrdiff_t)comparison->trace_starts[trace] * comparison->width;
        p->measured_rows = comparison->trace_starts[trace + 1] - comparison->trace_starts[trace];
    }
    tb_builder_free(&builder);
}

// The variant's row and hash. Returns -1 after an error.
static long locate(const tb_results *results, long variant, uint64_t *hash, tb_problems *problems) {
    long row = tb_find_variant(results, variant, problems);
    return row >= 0 && tb_read_state_hashes(results, row, 1, hash, problems) ? row : -1;
}

bool tb_load_footage(tb_footage *footage, const tb_showing *showing, long variant, long most_rows,
                     tb_problems *problems) {
    const tb_results *results = showing->simulated ? showing->simulated : showing->results;
    *footage = (tb_footage){.variant = variant, .scene = showing->scene, .simulated = showing->simulated};
    uint64_t recorded = 0, shown = 0;
    long row = locate(showing->results, variant, &recorded, problems) < 0
                   ? -1
                   : locate(results, variant, &shown, problems);
    if (row < 0)
        return false;
    if (variant < 0 || variant >= showing->scene->sweep.variants)
        return tb_error(problems, TB_NOWHERE, "'%s' is damaged: its scene has no variant %ld",
                        showing->results->path, variant);
    footage->departs = recorded != shown;
    build_model(footage);
    if (!read_series(footage, results, row, problems) || !find_tracks(footage, results, problems))
        return false;
    footage->impact_count = read_table(footage, results, "impacts", most_rows, &footage->impacts, problems);
    footage->event_count = read_table(footage, results, "events", most_rows, &footage->events, problems);
    return footage->impact_count >= 0 && footage->event_count >= 0;
}

void tb_footage_free(tb_footage *footage) {
    tb_model_free(&footage->model);
    tb_arena_free(&footage->arena);
}

void tb_thin_footage(tb_footage *footage, long most_samples) {
    long last = footage->samples - 1, gaps = most_samples > 2 ? most_samples - 1 : 1;
    if (last <= gaps)
        return;
    long stride = (last + gaps - 1) / gaps;
    footage->samples = (last + stride - 1) / stride + 1;
    footage->stride *= stride;
    for (long to = 1; to < footage->samples; to++) {
        long from = to * stride < last ? to * stride : last;
        footage->time[to] = footage->time[from];
        for (int i = 0; i < footage->series.count; i++) {
            const tb_excerpt *series = &footage->series.items[i];
            long width = tb_sample_width(series);
            memmove(series->numbers + to * width, series->numbers + from * width,
                    sizeof(double) * (size_t)width);
        }
    }
}

bool tb_footage_pose(const tb_footage *footage, int body, long sample, tb_transform *pose) {
    const tb_body *model = &footage->model.bodies.items[body];
    int track = footage->track_of[body];
    *pose = model->start;
    if (track < 0)
        return model->present && model->type == TB_STATIC;
    const double *p = footage->positions + 3 * (sample * footage->tracks + track),
                 *q = footage->rotations + 4 * (sample * footage->tracks + track);
    // Beyond this a variant has blown up, and no float32 holds it.
    if (!(fabs(p[0]) + fabs(p[1]) + fabs(p[2]) < 1e30 &&
          fabs(q[0]) + fabs(q[1]) + fabs(q[2]) + fabs(q[3]) > 0.5))
        return false;
    *pose = (tb_transform){{p[0], p[1], p[2]}, tb_quat_normalize((tb_quat){q[0], q[1], q[2], q[3]})};
    return true;
}
