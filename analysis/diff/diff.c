#include "analysis/diff/diff.h"

#include "analysis/diff/pairing.h"
#include "io/scene/document.h"
#include "io/scene/sweep.h"

// Also gathers the keys that the scene sweeps. It is not compiled, so that it may come from another release.
static bool read_scene(tb_pairing *p, int side, tb_facts *facts, tb_names *swept, tb_problems *problems) {
    tb_arena *arena = &p->diff->arena;
    tb_inputs inputs = {0};
    tb_node *document =
        tb_read_document(arena, &inputs, &(tb_scene_request){.path = p->request->paths[side]}, problems);
    if (!document)
        return false;
    *facts = tb_list_facts(arena, document, &inputs, (tb_fact_filter){TB_ALL_LEVELS, false});
    tb_problems unheard = {0};
    tb_sweep sweep = tb_read_sweep(arena, &inputs, document, &(int){1}, &unheard);
    for (int i = 0; i < sweep.columns.count; i++)
        tb_add_name(arena, swept, sweep.columns.items[i].key);
    tb_problems_free(&unheard);
    return true;
}

static bool has_group(const tb_arrays *file, const char *group) {
    for (int i = 0; i < file->list.count; i++)
        if (tb_equal(file->list.items[i]->group, group))
            return true;
    return false;
}

// Parameters are inputs, and the scene's differences tell of those.
static void note_absent(tb_pairing *p, int side) {
    tb_diff *diff = p->diff;
    const char *absent_group = "";
    for (int i = 0; i < p->files[side].list.count; i++) {
        const tb_array *array = p->files[side].list.items[i],
                       *other = tb_find_array(&p->files[!side], array->path);
        if (array->is_axis || tb_equal(array->group, "parameters") ||
            (other && !other->is_axis && other->in_table == array->in_table) ||
            (*absent_group && tb_equal(absent_group, array->group)))
            continue;
        bool whole = !has_group(&p->files[!side], array->group) && (array->over_time || array->in_table);
        absent_group = whole ? array->group : "";
        const char *line = tb_format(&diff->arena, "%s '%s%s' is only in %c", whole ? "group" : "dataset",
                                     whole ? "/" : "", whole ? array->group : array->path, "AB"[side]);
        TB_ARENA_PUSH(&diff->arena, diff->structure, line);
    }
}

static void compare_times(tb_pairing *p) {
    tb_array *const *times = p->times;
    if (!times[0] || !times[1] || !times[0]->rows || !times[1]->rows)
        return;
    bool same = times[0]->rows == times[1]->rows;
    for (long i = 0; same && i < times[0]->rows; i++)
        same = tb_row_value(&p->files[0], times[0], i) == tb_row_value(&p->files[1], times[1], i);
    if (same)
        return;
    const char *line = tb_format(
        &p->diff->arena,
        "the times differ: A has %ld samples to %.6g s, and B %ld to %.6g s; those in common are compared",
        times[0]->rows, tb_row_value(&p->files[0], times[0], times[0]->rows - 1), times[1]->rows,
        tb_row_value(&p->files[1], times[1], times[1]->rows - 1));
    TB_ARENA_PUSH(&p->diff->arena, p->diff->structure, line);
}

static void compare_contents(tb_pairing *p) {
    note_absent(p, 0);
    note_absent(p, 1);
    compare_times(p);
    for (int i = 0; i < p->files[0].list.count; i++) {
        tb_array *a = p->files[0].list.items[i], *b = tb_find_array(&p->files[1], a->path);
        if (!b || a->is_axis || b->is_axis || a->in_table != b->in_table || p->files[0].broken ||
            p->files[1].broken)
            continue;
        if (a->in_table && tb_equal(a->name, "variant"))
            tb_compare_tables(p, (tb_array *[]){a, b});
        else if (!a->in_table)
            tb_compare_arrays(p, (tb_array *[]){a, b});
    }
}

bool tb_diff_results(const tb_diff_request *request, tb_diff *diff, tb_problems *problems) {
    *diff = (tb_diff){0};
    tb_pairing p = {.request = request, .diff = diff};
    tb_facts facts[2];
    tb_names swept = {0};
    bool read = true;
    for (int side = 0; side < 2; side++) {
        bool opened = tb_open_arrays(&p.files[side], request->paths[side], problems);
        if (!(read &= opened) || !(read = read_scene(&p, side, &facts[side], &swept, problems)))
            continue;
        diff->versions[side] = tb_format(&diff->arena, "%s", p.files[side].version);
        p.numbers[side] = tb_find_array(&p.files[side], "/variant");
        p.times[side] = tb_find_array(&p.files[side], "/time");
    }
    if (read) {
        diff->scene = tb_compare_facts(&diff->arena, &facts[0], &facts[1]);
        tb_pair_variants(&p, &swept);
        compare_contents(&p);
    }
    for (int side = 0; side < 2; side++) {
        read &= tb_arrays_are_sound(&p.files[side], problems);
        tb_close_arrays(&p.files[side]);
    }
    free(p.partners);
    return read;
}

bool tb_results_differ(const tb_diff *diff) {
    return diff->quantities.count || diff->tables.count || diff->structure.count || diff->unmatched[0] ||
           diff->unmatched[1];
}

static bool comes_before(const tb_changed_quantity *a, const tb_changed_quantity *b) {
    unsigned long first = (unsigned long)a->first.variants[0], second = (unsigned long)b->first.variants[0];
    if ((a->kind == TB_PARAMETER) != (b->kind == TB_PARAMETER)) // an input is not a divergence
        return b->kind == TB_PARAMETER;
    if (first != second)
        return first < second;
    return a->kind != b->kind ? a->kind < b->kind : a->first.time < b->first.time;
}

const tb_changed_quantity *tb_first_divergence(const tb_diff *diff) {
    const tb_changed_quantity *first = NULL;
    for (int i = 0; i < diff->quantities.count; i++)
        first =
            !first || comes_before(&diff->quantities.items[i], first) ? &diff->quantities.items[i] : first;
    return first;
}
