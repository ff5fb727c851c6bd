// Opens the results, matches two files' variants, and chooses which to replay.
#include "analysis/report/report.h"

#include "analysis/statistics.h"
#include "io/results/piece.h"

#include <string.h>

enum { MOST_NAMED = 1000, FEW = 3, METRICS_WITH_EXTREMES = 4 };

static int column_named(const tb_results *results, const char *name) {
    for (int i = 0; i < results->columns.count; i++)
        if (tb_equal(results->columns.items[i].name, name))
            return i;
    return -1;
}

bool tb_is_swept_column(const tb_report_side *side, int column) {
    const tb_results_column *c = &side->showing.results->columns.items[column];
    const tb_scene *scene = side->showing.scene;
    if (column <= TB_STATUS_COLUMN || c->is_metric)
        return false;
    size_t length = c->component < 0 ? strlen(c->name) : (size_t)(strrchr(c->name, '.') - c->name);
    for (int i = 0; scene && i < scene->sweep.columns.count; i++) {
        const tb_sweep_column *swept = &scene->sweep.columns.items[i];
        if (swept->kind != TB_LABELS && strlen(swept->key) == length &&
            strncmp(swept->key, c->name, length) == 0)
            return true;
    }
    return !scene;
}

static bool open_side(tb_report_side *side, const char *path, bool compared, tb_problems *problems) {
    if (!tb_open_showing(&side->showing, path, problems) ||
        !tb_query_results(&side->table, side->showing.results, &(tb_query){.top = -1}, problems))
        return false;
    const tb_results *results = side->showing.results;
    double *const *numbers = side->table.numbers;
    bool sound = numbers[TB_VARIANT_COLUMN] && numbers[TB_STATUS_COLUMN];
    for (long row = 0; sound && row < results->variants; row++)
        sound = numbers[TB_VARIANT_COLUMN][row] >= 0 && numbers[TB_VARIANT_COLUMN][row] <= TB_MOST_VARIANTS &&
                numbers[TB_STATUS_COLUMN][row] >= TB_OK && numbers[TB_STATUS_COLUMN][row] <= TB_FAILED;
    if (!sound)
        return tb_error(problems, TB_NOWHERE, "'%s' is damaged: its variants or statuses are out of range",
                        path);
    side->hashes = compared ? tb_allocate((size_t)results->variants, sizeof *side->hashes) : NULL;
    return !compared || tb_read_state_hashes(results, 0, results->variants, side->hashes, problems);
}

// Names each row by its values in some columns. Returns whether the names are all different.
static bool name_rows(const tb_report_side *side, const tb_ints *columns, tb_arena *arena, tb_names *names) {
    tb_text key = {0};
    bool distinct = true;
    for (int row = 0; distinct && row < side->showing.results->variants; row++) {
        key.count = 0;
        for (int i = 0; i < columns->count; i++) {
            int column = columns->items[i];
            if (side->table.texts[column])
                tb_appendf(&key, "%s\n", side->table.texts[column][row]);
            else // two ranges may reach one value by different roundings
                tb_appendf(&key, "%.12g\n", side->table.numbers[column][row] + 0.0);
        }
        distinct = tb_add_name(arena, names, tb_arena_text(arena, key.items, (size_t)key.count)) == row;
    }
    free(key.items);
    return distinct;
}

// Returns how many rows found a counterpart.
static long match_on(tb_report_plan *plan, const tb_ints columns[2]) {
    tb_arena arena = {0};
    tb_names names[2] = {0};
    long matched = 0;
    bool usable = columns[0].count && name_rows(&plan->sides[0], &columns[0], &arena, &names[0]) &&
                  name_rows(&plan->sides[1], &columns[1], &arena, &names[1]);
    for (int row = 0; row < plan->sides[0].showing.results->variants; row++) {
        plan->counterparts[row] = usable ? tb_find_name(&names[1], names[0].list.items[row]) : -1;
        matched += plan->counterparts[row] >= 0;
    }
    tb_arena_free(&arena);
    return matched;
}

// By their swept values where those tell the variants apart, and else by number.
static void match_variants(tb_report_plan *plan) {
    const tb_results *first = plan->sides[0].showing.results;
    tb_ints swept[2] = {0};
    plan->counterparts = tb_arena_take(&plan->arena, (size_t)first->variants, sizeof(int));
    for (int i = 0; i < first->columns.count; i++) {
        int other = column_named(plan->sides[1].showing.results, first->columns.items[i].name);
        if (other >= 0 &&
            (tb_is_swept_column(&plan->sides[0], i) || tb_is_swept_column(&plan->sides[1], other))) {
            TB_ARENA_PUSH(&plan->arena, swept[0], i);
            TB_ARENA_PUSH(&plan->arena, swept[1], other);
        }
    }
    int number = TB_VARIANT_COLUMN;
    if (!match_on(plan, swept))
        match_on(plan, (tb_ints[]){{&number, 1, 1}, {&number, 1, 1}});
}

bool tb_row_differs(const tb_report_plan *plan, int row) {
    return plan->counterparts && plan->counterparts[row] >= 0 &&
           plan->sides[0].hashes[row] != plan->sides[1].hashes[plan->counterparts[row]];
}

typedef struct {
    tb_report_plan *plan;
    const tb_results *results;
    double *const *numbers;
    int rows;
    long room; // for more picks
} chooser;

// A row that is chosen again gains a reason.
static void pick(chooser *c, int row, const char *reason) {
    tb_report_plan *plan = c->plan;
    for (int i = 0; i < plan->picks.count; i++) {
        tb_report_pick *known = &plan->picks.items[i];
        if (known->row != row)
            continue;
        if (*reason)
            known->reason =
                tb_format(&plan->arena, "%s%s%s", known->reason, *known->reason ? ", " : "", reason);
        return;
    }
    // The scene in a tuning's results only has a stand-in for a candidate that was invalid.
    if (row >= 0 && c->room > 0 &&
        !(plan->objective >= 0 && c->numbers[TB_STATUS_COLUMN][row] == TB_FAILED)) {
        TB_ARENA_PUSH(&plan->arena, plan->picks, (tb_report_pick){row, reason});
        c->room--;
    }
}

static bool pick_named(chooser *c, const char *list, tb_problems *problems) {
    const tb_scene *scene = c->plan->sides[0].showing.scene;
    if (!scene)
        return tb_error(problems, TB_NOWHERE, "--variants: cannot build the scene in '%s': %s",
                        c->results->path, tb_scene_fault(&c->plan->sides[0].showing));
    tb_selection named = {0};
    bool valid =
        tb_select_variants(&named, list, scene->sweep.variants, problems) &&
        (named.count <= MOST_NAMED ||
         tb_error(problems, TB_NOWHERE, "--variants names more than the limit of %d replays", MOST_NAMED));
    c->room = named.count;
    for (long i = 0; valid && i < named.count; i++) {
        tb_window rows;
        long variant = tb_selected_variant(&named, i);
        valid = tb_find_variant_rows(c->results, "variant", variant, &rows, problems) &&
                (rows.count ||
                 tb_error(problems, TB_NOWHERE, "'%s' has no variant %ld", c->results->path, variant));
        if (valid)
            pick(c, (int)rows.first, "asked for");
    }
    free(named.ranges.items);
    return valid;
}

// -1 if the column is all NaN or all alike.
static int extreme_row(const chooser *c, int column, bool highest, bool only_ok) {
    const double *values = c->numbers[column];
    int best = -1;
    bool varies = false;
    for (int row = 0; row < c->rows; row++) {
        if (isnan(values[row]) || (only_ok && c->numbers[TB_STATUS_COLUMN][row] != TB_OK))
            continue;
        varies |= best >= 0 && values[row] != values[best];
        if (best < 0 || (highest ? values[row] > values[best] : values[row] < values[best]))
            best = row;
    }
    return varies ? best : -1;
}

// The row whose metrics are nearest to their means, in standard deviations.
static int typical_row(const chooser *c) {
    double *distances = tb_allocate((size_t)c->rows, sizeof *distances);
    bool any = false;
    for (int column = 0; column < c->results->columns.count; column++) {
        if (!c->results->columns.items[column].is_metric || !c->numbers[column])
            continue;
        tb_moments moments = {0};
        for (int row = 0; row < c->rows; row++)
            tb_moments_add(&moments, c->numbers[column][row]);
        double mean = tb_mean(&moments), deviation = tb_deviation(&moments);
        any |= deviation > 0;
        for (int row = 0; deviation > 0 && row < c->rows; row++)
            distances[row] += tb_given_or(fabs(c->numbers[column][row] - mean) / deviation, 100);
    }
    int best = 0;
    for (int row = 1; row < c->rows; row++)
        best = distances[row] < distances[best] ? row : best;
    free(distances);
    return any ? best : -1;
}

static void pick_telling(chooser *c) {
    tb_report_plan *plan = c->plan;
    for (int row = 0, left = FEW; row < c->rows && left; row++)
        if (tb_row_differs(plan, row))
            pick(c, row, left-- == FEW ? "first to differ" : "differs");
    if (plan->objective >= 0) {
        pick(c, extreme_row(c, plan->objective, plan->maximized, true), "best");
        pick(c, 0, "first tried");
        pick(c, extreme_row(c, plan->objective, !plan->maximized, false), "worst");
    }
    for (int status = TB_FAILED; status > TB_OK; status--)
        for (int row = 0, left = FEW; row < c->rows && left; row++)
            if (c->numbers[TB_STATUS_COLUMN][row] == status && left--)
                pick(c, row, status == TB_FAILED ? "failed" : "false expectation");
    pick(c, typical_row(c), "typical");
    for (int i = 0, left = METRICS_WITH_EXTREMES;
         plan->objective < 0 && i < c->results->columns.count && left; i++) {
        const tb_results_column *column = &c->results->columns.items[i];
        if (!column->is_metric || column->is_text || extreme_row(c, i, true, false) < 0)
            continue;
        pick(c, extreme_row(c, i, true, false), tb_format(&plan->arena, "highest %s", column->name));
        pick(c, extreme_row(c, i, false, false), tb_format(&plan->arena, "lowest %s", column->name));
        left--;
    }
}

// Steps of the golden ratio spread over the sweep without falling in step with its grid.
static void pick_spread(chooser *c) {
    if (c->rows <= c->room + c->plan->picks.count)
        for (int row = 0; row < c->rows; row++)
            pick(c, row, "");
    for (long i = 0, tries = 4 * c->room; i < tries && c->room > 0; i++)
        pick(c, (int)(fmod((double)i * 0.6180339887498949, 1) * c->rows), "");
}

static bool choose_replays(tb_report_plan *plan, const tb_report_request *request, tb_problems *problems) {
    enum { NUMBERS_PER_POSE = 7 };
    const tb_showing *first = &plan->sides[0].showing;
    chooser c = {plan, first->results, plan->sides[0].table.numbers, (int)first->results->variants, 0};
    if (request->variants && !pick_named(&c, request->variants, problems))
        return false;
    if (!first->scene)
        return true;
    long affordable = TB_REPLAY_NUMBERS / (TB_FEWEST_REPLAY_SAMPLES * NUMBERS_PER_POSE) /
                      (plan->side_count * (first->scene->extent.bodies + 4L));
    affordable = affordable > plan->picks.count ? affordable - plan->picks.count : !plan->picks.count;
    c.room = request->replays < affordable ? request->replays : affordable;
    pick_telling(&c);
    pick_spread(&c);
    for (int i = 0; i < plan->picks.count; i++)
        for (int s = 0; s < plan->side_count; s++) {
            tb_report_side *side = &plan->sides[s];
            int row = s ? plan->counterparts[plan->picks.items[i].row] : plan->picks.items[i].row;
            if (row >= 0 && side->showing.scene)
                TB_ARENA_PUSH(&plan->arena, side->replayed, (int)side->table.numbers[TB_VARIANT_COLUMN][row]);
        }
    return true;
}

// Where the results' scene has lost its `tune` block, the way that the search went tells.
static bool was_maximized(const tb_report_side *side, int objective) {
    const tb_node *tune = side->showing.scene ? tb_lookup(side->showing.scene->document, "tune") : NULL;
    if (tune)
        return tb_lookup(tune, "maximize");
    tb_moments halves[2] = {0};
    for (long row = 0, rows = side->showing.results->variants; row < rows; row++)
        tb_moments_add(&halves[2 * row >= rows], side->table.numbers[objective][row]);
    return tb_mean(&halves[1]) > tb_mean(&halves[0]);
}

bool tb_plan_report(tb_report_plan *plan, const tb_report_request *request, tb_problems *problems) {
    *plan = (tb_report_plan){.side_count = request->paths.count};
    for (int i = 0; i < plan->side_count; i++)
        if (!open_side(&plan->sides[i], request->paths.items[i], plan->side_count == 2, problems))
            return false;
    if (plan->side_count == 2)
        match_variants(plan);
    const tb_showing *first = &plan->sides[0].showing;
    int objective = column_named(first->results, "objective");
    bool tuned = column_named(first->results, "generation") >= 0 && objective >= 0 &&
                 plan->sides[0].table.numbers[objective];
    plan->objective = tuned ? objective : -1;
    plan->maximized = tuned && was_maximized(&plan->sides[0], objective);
    return choose_replays(plan, request, problems);
}

void tb_report_plan_free(tb_report_plan *plan) {
    for (int i = 0; i < plan->side_count; i++) {
        tb_variant_table_free(&plan->sides[i].table);
        tb_close_showing(&plan->sides[i].showing);
        free(plan->sides[i].hashes);
    }
    tb_arena_free(&plan->arena);
}
