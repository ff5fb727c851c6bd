#include "io/results/writer.h"

#include "io/results/chunk.h"
#include "io/results/row_formats.h"

#include <string.h>

typedef struct {
    const char *group;
    tb_hdf_axis axis;
} group_axis;

struct tb_writer {
    tb_hdf hdf;
    const tb_layout *layout;
    tb_arena arena;
    tb_hdf_axis variant, time, body, recorded, xyz, xyzw;
    TB_ARRAY(group_axis) group_axes;
    hid_t status, hash, *values, *series;
    tb_row_table tables[TB_ROW_KINDS], failures;
    // Of a shard: what its merge needs beyond the results.
    bool is_shard;
    hid_t figures;
    long dropped_rows;
    const char *warning;
};

static void write_text(tb_writer *w, hid_t group, const char *name, const char *text) {
    hid_t dataset =
        tb_hdf_add(&w->hdf, group, &(tb_hdf_dataset){.name = name, .unit = "", .type = w->hdf.text_type});
    tb_hdf_write(&w->hdf, dataset, w->hdf.text_type, 0, 1, &text);
}

static void write_bytes(tb_writer *w, hid_t group, const char *name, const tb_source *source) {
    tb_hdf_axis axis =
        tb_hdf_plain_axis(&w->hdf, group, tb_format(&w->arena, "bytes of %s", name), source->length);
    hid_t dataset = tb_hdf_add(
        &w->hdf, group,
        &(tb_hdf_dataset){.name = name, .unit = "", .type = H5T_NATIVE_UINT8, .rank = 1, .axes = {axis}});
    tb_hdf_write(&w->hdf, dataset, H5T_NATIVE_UINT8, 0, source->length, source->text);
}

static void write_inputs(tb_writer *w) {
    const tb_scene *scene = w->layout->scene;
    tb_text text = {0};
    tb_write_yaml(scene->document, false, &text);
    write_text(w, w->hdf.file, "scene", text.items);
    free(text.items);
    hid_t group = tb_hdf_group(&w->hdf, "inputs");
    for (int i = 0; i < scene->inputs.files.count; i++) {
        const tb_input *input = scene->inputs.files.items[i];
        if (input->stored_name && input->binary)
            write_bytes(w, group, input->stored_name, &input->source);
        else if (input->stored_name)
            write_text(w, group, input->stored_name, input->source.text);
    }
}

static void write_times(tb_writer *w) {
    enum { AT_ONCE = 4096 };
    const tb_recording *recording = &w->layout->scene->recording;
    w->time = tb_hdf_labelled_axis(&w->hdf, w->hdf.file, "time", "s", H5T_NATIVE_DOUBLE,
                                   (hsize_t)recording->samples, NULL);
    for (long first = 0; first < recording->samples; first += AT_ONCE) {
        double times[AT_ONCE];
        long count = recording->samples - first < AT_ONCE ? recording->samples - first : AT_ONCE;
        for (long i = 0; i < count; i++)
            times[i] = (double)(first + i) / recording->rate;
        tb_hdf_write(&w->hdf, w->time.scale, H5T_NATIVE_DOUBLE, (hsize_t)first, (hsize_t)count, times);
    }
}

static void write_axes(tb_writer *w) {
    static const char *const COMPONENTS[] = {"x", "y", "z", "w"};
    const tb_scene *scene = w->layout->scene;
    const tb_recording *recording = &scene->recording;
    tb_hdf *hdf = &w->hdf;
    w->variant = tb_hdf_labelled_axis(hdf, hdf->file, "variant", "1", H5T_NATIVE_INT64,
                                      (hsize_t)w->layout->variants, NULL);
    if (recording->samples)
        write_times(w);
    w->body = tb_hdf_labelled_axis(hdf, hdf->file, "body", "", hdf->text_type, (hsize_t)scene->extent.bodies,
                                   scene->body_names);
    w->xyz = tb_hdf_labelled_axis(hdf, hdf->file, "xyz", "", hdf->text_type, 3, COMPONENTS);
    w->xyzw = tb_hdf_labelled_axis(hdf, hdf->file, "xyzw", "", hdf->text_type, 4, COMPONENTS);
    if (!recording->trajectory && !recording->forces)
        return;
    const char **names = tb_arena_take(&w->arena, (size_t)recording->bodies.count, sizeof *names);
    for (int i = 0; i < recording->bodies.count; i++)
        names[i] = scene->body_names[recording->bodies.items[i]];
    w->recorded = tb_hdf_labelled_axis(hdf, tb_hdf_group(hdf, "trajectory"), "recorded", "", hdf->text_type,
                                       (hsize_t)recording->bodies.count, names);
}

static hsize_t rows_per_chunk(const tb_layout *layout, int width) {
    enum { NUMBERS = 4096 };
    long rows = width < NUMBERS ? NUMBERS / (width ? width : 1) : 1;
    return (hsize_t)(rows < layout->variants || !layout->variants ? rows : layout->variants);
}

const char *tb_link_name(tb_arena *arena, const char *name) {
    bool reserved = tb_equal(name, "variant") || tb_equal(name, ".");
    char *safe = tb_format(arena, "%s%s", name, reserved ? "_label" : "");
    for (char *slash = safe; (slash = strchr(slash, '/'));)
        *slash = '_';
    return safe;
}

// Any axis but the two of bodies lies in the dataset's own group, and is made when it is first needed.
static tb_hdf_axis named_axis(tb_writer *w, hid_t group, const tb_dataset *from) {
    if (tb_equal(from->axis, "body"))
        return w->body;
    if (tb_equal(from->axis, "recorded"))
        return w->recorded;
    for (int i = 0; i < w->group_axes.count; i++) {
        const group_axis *known = &w->group_axes.items[i];
        if (tb_equal(known->group, from->group) && tb_equal(known->axis.name, from->axis))
            return known->axis;
    }
    tb_hdf_axis axis = tb_hdf_labelled_axis(&w->hdf, group, from->axis, "", w->hdf.text_type,
                                            (hsize_t)from->bodies, from->labels);
    TB_PUSH(w->group_axes, ((group_axis){from->group, axis}));
    return axis;
}

static hid_t add_dataset(tb_writer *w, const tb_dataset *from, bool over_time) {
    const tb_layout *layout = w->layout;
    hid_t group = tb_hdf_group(&w->hdf, from->group);
    tb_hdf_dataset dataset = {
        .name = tb_link_name(&w->arena, from->name),
        .unit = from->unit ? from->unit : "",
        .type = from->components == TB_AS_TEXT ? w->hdf.text_type
                : from->single                 ? H5T_NATIVE_FLOAT
                                               : H5T_NATIVE_DOUBLE,
        .rank = 1,
        .axes = {w->variant},
        .compress = over_time && layout->scene->recording.compress,
    };
    if (over_time)
        dataset.axes[dataset.rank++] = w->time;
    if (from->axis)
        dataset.axes[dataset.rank++] = named_axis(w, group, from);
    if (from->components > 0 && tb_equal(from->group, "parameters"))
        dataset.axes[dataset.rank++] = tb_hdf_plain_axis(
            &w->hdf, group, tb_format(&w->arena, "%s component", dataset.name), (hsize_t)from->components);
    else if (from->components > 0)
        dataset.axes[dataset.rank++] = from->is_rotation ? w->xyzw : w->xyz;
    for (int i = 1; i < dataset.rank; i++)
        dataset.chunk[i] = over_time && i == 1 ? (hsize_t)layout->slab_samples : dataset.axes[i].length;
    dataset.chunk[0] = over_time ? (hsize_t)layout->piece_size : rows_per_chunk(layout, from->width);
    if (from->axis && !from->bodies) // a chunk cannot be empty
        dataset.chunk[0] = 0;
    return tb_hdf_add(&w->hdf, group, &dataset);
}

static hid_t add_column(tb_writer *w, const char *name, hid_t type) {
    return tb_hdf_add(&w->hdf, w->hdf.file,
                      &(tb_hdf_dataset){.name = name,
                                        .unit = "1",
                                        .type = type,
                                        .rank = 1,
                                        .axes = {w->variant},
                                        .chunk = {rows_per_chunk(w->layout, 1)}});
}

tb_writer *tb_writer_open(const char *path, const tb_layout *layout) {
    tb_writer *w = tb_allocate(1, sizeof *w);
    tb_hdf *hdf = &w->hdf;
    w->layout = layout;
    tb_hdf_create(hdf, path);
    tb_hdf_attribute(hdf, hdf->file, "format", hdf->text_type, &(const char *){TB_RESULTS_FORMAT});
    tb_hdf_attribute(hdf, hdf->file, "format_version", H5T_NATIVE_INT32, &(int32_t){TB_RESULTS_VERSION});
    tb_hdf_attribute(hdf, hdf->file, "tumble_version", hdf->text_type, &(const char *){TB_VERSION});
    tb_hdf_attribute(hdf, hdf->file, "sweep_variants", H5T_NATIVE_INT64,
                     &(int64_t){layout->scene->sweep.variants});
    write_inputs(w);
    write_axes(w);
    w->status = add_column(w, "status", H5T_NATIVE_INT8);
    w->hash = add_column(w, "hash", H5T_NATIVE_UINT64);
    tb_hdf_group(hdf, "parameters");
    tb_hdf_group(hdf, "metrics");
    w->values = tb_arena_take(&w->arena, (size_t)layout->values.count, sizeof(hid_t));
    for (int i = 0; i < layout->values.count; i++)
        w->values[i] = add_dataset(w, &layout->values.items[i], false);
    w->series = tb_arena_take(&w->arena, (size_t)layout->series.count, sizeof(hid_t));
    for (int i = 0; i < layout->series.count; i++)
        w->series[i] = add_dataset(w, &layout->series.items[i], true);
    if (layout->scene->recording.impacts)
        w->tables[TB_IMPACT_ROWS] = tb_create_row_table(hdf, &TB_IMPACT_FORMAT, w->xyz);
    w->tables[TB_EVENT_ROWS] = tb_create_row_table(hdf, &TB_EVENT_FORMAT, w->xyz);
    tb_hdf_labelled_axis(hdf, tb_hdf_group(hdf, "events"), "kinds", "", hdf->text_type,
                         layout->scene->event_kinds.list.count, layout->scene->event_kinds.list.items);
    if (tb_may_print(layout->scene))
        w->tables[TB_PRINT_ROWS] = tb_create_row_table(hdf, &TB_PRINT_FORMAT, w->xyz);
    w->failures = tb_create_row_table(hdf, &TB_FAILURE_FORMAT, w->xyz);
    return w;
}

void tb_write_note(tb_writer *w, const char *group, const char *name, const char *text) {
    tb_hdf_attribute(&w->hdf, tb_hdf_group(&w->hdf, group), name, w->hdf.text_type, &text);
}

void tb_writer_mark_shard(tb_writer *w, const char *part, const char *among, const char *engine) {
    int statistics = w->layout->scene->measures.statistics.count;
    w->is_shard = true;
    tb_write_note(w, "shard", "part", part);
    tb_write_note(w, "shard", "among", among);
    tb_write_note(w, "shard", "engine", engine);
    if (!statistics)
        return;
    hid_t group = tb_hdf_group(&w->hdf, "shard");
    tb_hdf_axis axis = tb_hdf_plain_axis(&w->hdf, group, "statistic", (hsize_t)statistics);
    w->figures = tb_hdf_add(&w->hdf, group,
                            &(tb_hdf_dataset){.name = "figures",
                                              .unit = "",
                                              .type = H5T_NATIVE_DOUBLE,
                                              .rank = 2,
                                              .axes = {w->variant, axis},
                                              .chunk = {rows_per_chunk(w->layout, statistics), axis.length}});
}

static void write_for_merge(tb_writer *w, const tb_piece *piece) {
    if (w->layout->scene->measures.statistics.count)
        tb_hdf_write(&w->hdf, w->figures, H5T_NATIVE_DOUBLE, (hsize_t)piece->first, (hsize_t)piece->count,
                     piece->figures);
    w->dropped_rows += piece->dropped_rows;
    if (!w->warning && piece->warning.count)
        w->warning = tb_format(&w->arena, "%s", piece->warning.items);
}

static void write_texts(tb_writer *w, const tb_piece *piece, int index) {
    const tb_scene *scene = w->layout->scene;
    const tb_reported_value *value = &scene->reported.items[index];
    tb_arena arena = {0};
    const char **texts = tb_arena_take(&arena, (size_t)piece->count, sizeof *texts);
    for (int i = 0; i < piece->count; i++) {
        const tb_node *node = tb_reported_node(scene, value, piece->variants[i]);
        texts[i] = node ? tb_node_text(&arena, node) : "";
    }
    tb_hdf_write(&w->hdf, w->values[index], w->hdf.text_type, (hsize_t)piece->first, (hsize_t)piece->count,
                 texts);
    tb_arena_free(&arena);
}

static const void *unspool(tb_writer *w, tb_piece *piece, tb_spooled part) {
    const void *bytes = tb_spool_read(&piece->spool, part);
    w->hdf.error = w->hdf.error ? w->hdf.error : piece->spool.error;
    return w->hdf.error ? NULL : bytes;
}

// Where the chunk that was just written lies. The library would take time in proportion to the dataset's
// size to say.
static tb_chunk_place find_chunk(const tb_writer *w, const unsigned char *bytes, size_t size) {
    enum { SMALLEST = 4096 };
    if (size < SMALLEST || w->hdf.error || w->hdf.driver->data_size != size)
        return (tb_chunk_place){0};
    tb_chunk_place place = {.offset = w->hdf.driver->data_offset, .size = (uint32_t)size};
    memcpy(&place.checksum, bytes + size - TB_CHECKSUM_BYTES, TB_CHECKSUM_BYTES);
    return place;
}

// Only a large file that grows by large pieces gains from passing the system's cache by.
static bool is_bulky(const tb_writer *w, const tb_piece *piece) {
    enum { LARGE_PIECE = 512 << 10, LARGE_FILE = 16 << 20 };
    size_t bytes = 0;
    for (int i = 0; i < piece->chunks.count; i++)
        bytes += piece->chunks.items[i].size;
    return bytes >= LARGE_PIECE &&
           (double)bytes * (double)w->layout->variants / w->layout->piece_size >= LARGE_FILE;
}

static void write_chunks(tb_writer *w, tb_piece *piece) {
    int count = w->layout->series.count;
    for (int i = 0; i < piece->chunks.count; i++) {
        hsize_t start[TB_MOST_AXES] = {(hsize_t)piece->first, (hsize_t)(i / count * w->layout->slab_samples)};
        const void *bytes = unspool(w, piece, piece->chunks.items[i]);
        if (!bytes)
            return;
        size_t size = piece->chunks.items[i].size;
        tb_hdf_check(&w->hdf, H5Dwrite_chunk(w->series[i % count], H5P_DEFAULT, 0, start, size, bytes));
        TB_PUSH(piece->places, find_chunk(w, bytes, size));
    }
}

static void write_rows(tb_writer *w, tb_piece *piece, const tb_rows *rows, tb_row_table *table) {
    for (int i = 0; i < rows->parts.count; i++) {
        const void *bytes = unspool(w, piece, rows->parts.items[i]);
        if (bytes)
            tb_append_rows(&w->hdf, table, bytes, rows->parts.items[i].size);
    }
    tb_append_rows(&w->hdf, table, rows->latest.items, (size_t)rows->latest.count);
}

bool tb_write_piece(tb_writer *w, tb_piece *piece) {
    tb_hdf *hdf = &w->hdf;
    hsize_t first = (hsize_t)piece->first, count = (hsize_t)piece->count;
    tb_hdf_start();
    if (!hdf->error && is_bulky(w, piece))
        tb_conveyor_start(hdf->driver->conveyor);
    tb_hdf_write(hdf, w->variant.scale, H5T_NATIVE_INT64, first, count, piece->variants);
    tb_hdf_write(hdf, w->status, H5T_NATIVE_INT8, first, count, piece->statuses);
    tb_hdf_write(hdf, w->hash, H5T_NATIVE_UINT64, first, count, piece->hashes);
    for (int i = 0; i < w->layout->values.count; i++)
        if (w->layout->values.items[i].components == TB_AS_TEXT)
            write_texts(w, piece, i);
        else
            tb_hdf_write(hdf, w->values[i], H5T_NATIVE_DOUBLE, first, count, tb_piece_values(piece, i, 0));
    if (w->is_shard)
        write_for_merge(w, piece);
    write_chunks(w, piece);
    for (int i = 0; i < piece->count; i++) {
        for (int kind = 0; kind < TB_ROW_KINDS; kind++)
            write_rows(w, piece, &piece->rows[i][kind], &w->tables[kind]);
        if (piece->statuses[i] != TB_OK)
            tb_append_rows(hdf, &w->failures, &(tb_failure_row){piece->variants[i], piece->messages[i].items},
                           sizeof(tb_failure_row));
    }
    tb_flush_rows(hdf, &w->failures);
    if (!hdf->error) // so that a run that is killed keeps the piece
        hdf->error = tb_conveyor_send(hdf->driver->conveyor);
    return !hdf->error;
}

bool tb_writer_flush(tb_writer *w) {
    if (!w->hdf.error)
        w->hdf.error = tb_conveyor_flush(w->hdf.driver->conveyor);
    return !w->hdf.error;
}

int tb_writer_close(tb_writer *w, const double *overall) {
    const tb_measures *measures = &w->layout->scene->measures;
    if (w->is_shard) {
        tb_write_note(w, "shard", "dropped_rows", tb_format(&w->arena, "%ld", w->dropped_rows));
        tb_write_note(w, "shard", "warning", w->warning ? w->warning : "");
    }
    hid_t group = tb_hdf_group(&w->hdf, "overall");
    for (int i = 0; overall && i < measures->overall.count; i++) {
        const tb_metric *figure = &measures->overall.items[i];
        hid_t dataset = tb_hdf_add(
            &w->hdf, group,
            &(tb_hdf_dataset){.name = figure->name, .unit = figure->unit, .type = H5T_NATIVE_DOUBLE});
        tb_hdf_write(&w->hdf, dataset, H5T_NATIVE_DOUBLE, 0, 1, &overall[i]);
    }
    for (int kind = 0; kind < TB_ROW_KINDS; kind++) {
        tb_flush_rows(&w->hdf, &w->tables[kind]);
        tb_row_table_free(&w->tables[kind]);
    }
    tb_row_table_free(&w->failures);
    tb_hdf_close(&w->hdf);
    int error = w->hdf.error;
    free(w->group_axes.items);
    tb_arena_free(&w->arena);
    free(w);
    return error;
}
