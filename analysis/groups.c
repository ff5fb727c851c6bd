#include "analysis/groups.h"

#include "analysis/statistics.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    int column; // -1 for an expression
    const double *values;
} group_key;

typedef struct {
    tb_groups *groups;
    const tb_variant_table *variants;
    TB_ARRAY(group_key) keys;
    tb_ints rows;   // sorted by the keys
    tb_ints starts; // of each group among them, with one more for the end
} grouper;

// The length of the first key: commas within brackets belong to a call.
static size_t key_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

static bool read_keys(grouper *g, const char *text, tb_problems *problems) {
    tb_arena *arena = &g->groups->table.arena;
    for (bool more = true; more;) {
        text += strspn(text, " ");
        size_t length = key_length(text), kept = length;
        while (kept > 0 && text[kept - 1] == ' ')
            kept--;
        group_key key = {.name = tb_arena_text(arena, text, kept)};
        key.column = tb_find_table_column(g->variants, key.name);
        if (!(key.values = tb_evaluate_rows(g->variants, "--group-by", key.name, arena, problems)))
            return false;
        TB_ARENA_PUSH(arena, g->keys, key);
        more = text[length];
        text += length + more;
    }
    return true;
}

static void find_groups(grouper *g) {
    for (int i = 0; i < g->variants->rows.count; i++)
        TB_PUSH(g->rows, g->variants->rows.items[i]);
    for (int k = g->keys.count - 1; k >= 0; k--)
        tb_sort_rows(&g->rows, g->keys.items[k].values);
    for (int i = 0; i < g->rows.count; i++) {
        bool same = i > 0;
        for (int k = 0; same && k < g->keys.count; k++) {
            double a = g->keys.items[k].values[g->rows.items[i - 1]],
                   b = g->keys.items[k].values[g->rows.items[i]];
            same = a == b || (isnan(a) && isnan(b));
        }
        if (!same)
            TB_PUSH(g->starts, i);
    }
    g->groups->description.variants = g->starts.count;
    TB_PUSH(g->starts, g->rows.count);
}

static double *add_column(grouper *g, const char *name, const char *suffix, const char *unit) {
    tb_results *description = &g->groups->description;
    tb_variant_table *table = &g->groups->table;
    tb_results_column column = {.name = tb_format(&table->arena, "%s%s", name, suffix), .unit = unit};
    TB_ARENA_PUSH(&table->arena, description->columns, column);
    return table->numbers[description->columns.count - 1] =
               tb_arena_take(&table->arena, (size_t)description->variants, sizeof(double));
}

static void add_key(grouper *g, int index) {
    const group_key *key = &g->keys.items[index];
    tb_variant_table *table = &g->groups->table;
    const char **texts = key->column < 0 ? NULL : g->variants->texts[key->column];
    double *numbers = add_column(
        g, key->name, "", key->column < 0 ? "" : g->variants->results->columns.items[key->column].unit);
    if (texts) {
        table->texts[index] = tb_arena_take(&table->arena, (size_t)g->starts.count, sizeof(const char *));
        table->numbers[index] = NULL;
        g->groups->description.columns.items[index].is_text = true;
    }
    for (int group = 0; group < g->starts.count - 1; group++) {
        int row = g->rows.items[g->starts.items[group]];
        numbers[group] = key->values[row];
        if (texts)
            table->texts[index][group] = texts[row];
    }
}

static void add_shares(grouper *g) {
    double *counts = add_column(g, "count", "", "1"), *shares = add_column(g, "share", "", "1");
    double *lows = add_column(g, "share", "_low", "1"), *highs = add_column(g, "share", "_high", "1");
    for (int group = 0; group < g->starts.count - 1; group++) {
        counts[group] = g->starts.items[group + 1] - g->starts.items[group];
        shares[group] = counts[group] / g->rows.count;
        tb_share_interval(counts[group], g->rows.count, &lows[group], &highs[group]);
    }
}

static void add_metric(grouper *g, int index, tb_problems *problems) {
    static const char *const SUFFIXES[TB_COLUMNS_PER_METRIC] = {"_mean", "_std", "_p05",
                                                                "_p50",  "_p95", "_nan"};
    const tb_results_column *metric = &g->variants->results->columns.items[index];
    double *columns[TB_COLUMNS_PER_METRIC], *values = tb_allocate((size_t)g->rows.count, sizeof *values);
    long missing = 0;
    for (int i = 0; i < TB_COLUMNS_PER_METRIC; i++)
        columns[i] =
            add_column(g, metric->name, SUFFIXES[i], i < TB_COLUMNS_PER_METRIC - 1 ? metric->unit : "1");
    for (int group = 0; group < g->starts.count - 1; group++) {
        tb_moments moments = {0};
        for (int i = g->starts.items[group]; i < g->starts.items[group + 1]; i++) {
            values[moments.count] = g->variants->numbers[index][g->rows.items[i]];
            tb_moments_add(&moments, values[moments.count]);
        }
        columns[0][group] = tb_mean(&moments);
        columns[1][group] = tb_deviation(&moments);
        columns[2][group] = tb_quantile(values, moments.count, 0.05);
        columns[3][group] = tb_sorted_quantile(values, moments.count, 0.5);
        columns[4][group] = tb_sorted_quantile(values, moments.count, 0.95);
        columns[5][group] = (double)moments.missing;
        missing += moments.missing;
    }
    if (missing)
        tb_report(problems, TB_WARNING, TB_NOWHERE, "%s leaves out %ld variant%s whose value is NaN",
                  metric->name, missing, tb_plural(missing));
    free(values);
}

bool tb_group_variants(tb_groups *groups, const tb_variant_table *variants, const char *keys,
                       tb_problems *problems) {
    *groups = (tb_groups){.table.results = &groups->description};
    grouper g = {.groups = groups, .variants = variants};
    if (!read_keys(&g, keys, problems))
        return false;
    find_groups(&g);
    const tb_results *results = variants->results;
    size_t most =
        (size_t)g.keys.count + TB_SHARE_COLUMNS + (size_t)results->columns.count * TB_COLUMNS_PER_METRIC;
    groups->table.numbers = tb_arena_take(&groups->table.arena, most, sizeof *groups->table.numbers);
    groups->table.texts = tb_arena_take(&groups->table.arena, most, sizeof *groups->table.texts);
    for (; groups->keys < g.keys.count; groups->keys++)
        add_key(&g, groups->keys);
    add_shares(&g);
    for (int i = 0; i < results->columns.count; i++) {
        bool wanted = results->columns.items[i].is_metric && variants->numbers[i];
        for (int k = 0; k < g.keys.count; k++)
            wanted &= g.keys.items[k].column != i;
        if (wanted)
            add_metric(&g, i, problems);
    }
    free(g.rows.items);
    free(g.starts.items);
    return true;
}
