#include "io/baseline/baseline.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FORMAT = 1, MARKS_IN_A_LINE = 20 };

const char *tb_baseline_path(tb_arena *arena, const char *scene_path) {
    return tb_with_ending(arena, scene_path, ".baseline");
}

// ---- Writing ----

static void write_row(const tb_baseline *baseline, const tb_baseline_row *row, tb_text *text) {
    tb_appendf(text, "variant %ld", row->first);
    if (row->last > row->first)
        tb_appendf(text, "-%ld", row->last);
    tb_appendf(text, " %016" PRIx64, row->hash);
    for (int i = 0; i < baseline->metrics.list.count; i++) {
        const tb_folded_metric *metric = &row->metrics[i];
        tb_appendf(text, " %s", tb_exact_number(metric->least).text);
        if (row->last > row->first)
            tb_appendf(text, "/%s/%s", tb_exact_number(metric->mean).text,
                       tb_exact_number(metric->greatest).text);
        if (row->last > row->first && metric->missing)
            tb_appendf(text, "/%ld", metric->missing);
    }
    tb_appendf(text, "\n");
}

void tb_write_baseline(const tb_baseline *baseline, tb_text *text) {
    tb_appendf(text, "# Written by 'tumble verify --update'. Commit it beside its scene.\n");
    tb_appendf(text, "tumble-baseline %d\nversion %s\n\ndigest %016" PRIx64 "\nlevels %d\n", FORMAT,
               baseline->version, baseline->digest, baseline->levels);
    for (int i = 0; i < baseline->facts.values.count; i++)
        tb_appendf(text, "input %s = %s\n", baseline->facts.paths.list.items[i],
                   baseline->facts.values.items[i]);
    tb_appendf(text, "\nvariants %ld\nfold %ld\n", baseline->variants, baseline->fold);
    for (int i = 0; i < baseline->overall.list.count; i++)
        tb_appendf(text, "overall %s %s\n", baseline->overall.list.items[i],
                   tb_exact_number(baseline->overall_values.items[i]).text);
    tb_appendf(text, "\n# Each row has a hash, then the metrics%s.\nmetrics",
               baseline->fold > 1 ? " as least/mean/greatest, and /how many are NaN" : "");
    for (int i = 0; i < baseline->metrics.list.count; i++)
        tb_appendf(text, " %s", baseline->metrics.list.items[i]);
    tb_appendf(text, "\n");
    for (int i = 0; i < baseline->rows.count; i++)
        write_row(baseline, &baseline->rows.items[i], text);
    tb_appendf(text,
               "\n# Short hashes of the whole sweep as it runs, which tell when a run departs.\nstride %ld",
               baseline->stride);
    for (int i = 0; i < baseline->trail.count; i++) {
        if (i % MARKS_IN_A_LINE == 0)
            tb_appendf(text, "\nstep %ld", i * baseline->stride);
        tb_appendf(text, " %04x", baseline->trail.items[i]);
    }
    tb_appendf(text, "\nend\n");
}

// ---- Reading. Each function takes its text from the front of a line. ----

static bool skip(char **line, const char *prefix) {
    bool there = tb_starts_with(*line, prefix);
    *line += there ? strlen(prefix) : 0;
    return there;
}

static bool read_count(char **line, long least, long most, long *count) {
    return isdigit((unsigned char)**line) && (*count = strtol(*line, line, 10)) >= least && *count <= most;
}

static bool read_hash(char **line, size_t digits, uint64_t *hash) {
    if (strspn(*line, "0123456789abcdef") != digits)
        return false;
    *hash = strtoull(*line, line, 16);
    return true;
}

static bool read_value(char **line, double *value) {
    const char *start = *line;
    *value = strtod(start, line);
    return *line > start;
}

static const char *read_word(tb_arena *arena, char **line) {
    size_t length = strcspn(*line, " ");
    *line += length;
    return tb_arena_text(arena, *line - length, length);
}

static bool read_metric(char **line, bool folded, tb_folded_metric *metric) {
    if (!skip(line, " ") || !read_value(line, &metric->least))
        return false;
    metric->mean = metric->greatest = metric->least;
    metric->missing = !folded && isnan(metric->least);
    return !folded || (skip(line, "/") && read_value(line, &metric->mean) && skip(line, "/") &&
                       read_value(line, &metric->greatest) &&
                       (!skip(line, "/") || read_count(line, 0, INT32_MAX, &metric->missing)));
}

// The rows must cover the sweep in order.
static bool read_row(tb_baseline *b, char **line) {
    long first = b->rows.count * b->fold,
         last = (first + b->fold < b->variants ? first + b->fold : b->variants) - 1;
    tb_baseline_row row = {first, last, 0,
                           tb_arena_take(&b->arena, (size_t)b->metrics.list.count, sizeof *row.metrics)};
    bool read = last >= first && read_count(line, first, first, &row.first) &&
                (last == first || (skip(line, "-") && read_count(line, last, last, &row.last))) &&
                skip(line, " ") && read_hash(line, 16, &row.hash);
    for (int i = 0; read && i < b->metrics.list.count; i++)
        read = read_metric(line, last > first, &row.metrics[i]);
    TB_ARENA_PUSH(&b->arena, b->rows, row);
    return read;
}

static bool read_marks(tb_baseline *b, char **line) {
    long step = b->trail.count * b->stride;
    bool read = b->stride && read_count(line, step, step, &step);
    for (uint64_t mark = 0; read && skip(line, " ");) {
        read = read_hash(line, 4, &mark);
        TB_ARENA_PUSH(&b->arena, b->trail, (uint16_t)mark);
    }
    return read;
}

static bool read_fact(tb_baseline *b, char **line) {
    char *value = strstr(*line, " =");
    if (!value)
        return false;
    const char *path = tb_arena_text(&b->arena, *line, (size_t)(value - *line));
    value += value[2] ? 3 : 2;
    tb_add_fact(&b->arena, &b->facts, path, value, TB_NOWHERE);
    *line = value + strlen(value);
    return true;
}

static bool read_overall(tb_baseline *b, char **line) {
    double value = 0;
    bool read = tb_add_name(&b->arena, &b->overall, read_word(&b->arena, line)) == b->overall_values.count &&
                read_value(line, &value);
    TB_ARENA_PUSH(&b->arena, b->overall_values, value);
    return read;
}

static bool read_line(tb_baseline *b, char **line) {
    long number = 0;
    if (skip(line, "input "))
        return read_fact(b, line);
    if (skip(line, "variant "))
        return read_row(b, line);
    if (skip(line, "step "))
        return read_marks(b, line);
    if (skip(line, "overall "))
        return read_overall(b, line);
    if (skip(line, "version "))
        return *(b->version = read_word(&b->arena, line));
    if (skip(line, "digest "))
        return read_hash(line, 16, &b->digest);
    if (skip(line, "stride "))
        return !b->stride && read_count(line, 1, INT32_MAX, &b->stride);
    if (skip(line, "levels "))
        return read_count(line, 1, TB_ALL_LEVELS, &number) && (b->levels = (int)number);
    if (b->rows.count) // what follows gives the rows their shape
        return false;
    if (skip(line, "variants "))
        return read_count(line, 1, INT32_MAX, &b->variants);
    if (skip(line, "fold "))
        return read_count(line, 1, INT32_MAX, &b->fold);
    if (!skip(line, "metrics"))
        return false;
    while (skip(line, " "))
        tb_add_name(&b->arena, &b->metrics, read_word(&b->arena, line));
    return true;
}

static bool is_whole(const tb_baseline *b) {
    return b->version && b->levels && b->trail.count && b->rows.count &&
           b->rows.items[b->rows.count - 1].last == b->variants - 1;
}

bool tb_read_baseline(tb_baseline *baseline, const char *path, tb_problems *problems) {
    static const char ADVICE[] = "restore it, or write it afresh with 'tumble verify --update'";
    *baseline = (tb_baseline){0};
    const tb_input *input =
        tb_read_input(&baseline->arena, &(tb_inputs){0}, path, TB_NOWHERE, TB_SCENE_INPUT, problems);
    if (!input)
        return false;
    tb_location where = {&input->source, 0, 1};
    long format = 0;
    bool ended = false;
    for (const char *next = input->source.text; *next;) {
        size_t length = strcspn(next, "\n");
        char *line = tb_arena_text(&baseline->arena, next, length - (length && next[length - 1] == '\r'));
        next += length + (next[length] != 0);
        where.line++;
        if (!*line || *line == '#')
            continue;
        bool read = format ? !ended && ((ended = skip(&line, "end")) || read_line(baseline, &line))
                           : skip(&line, "tumble-baseline ") && read_count(&line, 1, INT32_MAX, &format);
        if (format > FORMAT)
            return tb_error(problems, where, "this baseline needs a newer tumble than this one");
        if (!read || *line)
            return tb_error(problems, where, "the baseline is damaged here; %s", ADVICE);
    }
    return (ended && is_whole(baseline)) ||
           tb_error(problems, TB_NOWHERE, "the baseline '%s' is truncated; %s", path, ADVICE);
}
