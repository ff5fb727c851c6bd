#include "sim/joint/mechanism.h"

#include <string.h>

typedef struct {
    tb_mechanism_kind *kind;
    tb_arena scratch;
    TB_ARRAY(tb_panel) panels;
    int *panel_of_row;
    int entries;
} planner;

static tb_row_form form_of(tb_joint_type type) {
    static const tb_row_form FORMS[] = {[TB_FIXED_JOINT] = TB_FIXED_ROWS,
                                        [TB_POINT_JOINT] = TB_POINT_ROWS,
                                        [TB_HINGE] = TB_HINGE_ROWS,
                                        [TB_SLIDER] = TB_SLIDER_ROWS,
                                        [TB_DISTANCE_JOINT] = TB_PUSH_ROW};
    return FORMS[type];
}

static void add_panel(planner *p, tb_row_form form, int link, int first_row) {
    for (int k = 0; k < tb_size_of_form(form); k++)
        p->panel_of_row[first_row + k] = p->panels.count;
    TB_ARENA_PUSH(&p->kind->arena, p->panels, (tb_panel){.form = form, .link = link, .first_row = first_row});
}

// The place of the first item of a rising list that is not less than `wanted`.
static int place_in(const tb_ints *list, int wanted) {
    int low = 0, high = list->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (list->items[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void include(planner *p, tb_panel *panel, int row) {
    tb_ints *below = &panel->below;
    int place = place_in(below, row);
    if (row < panel->first_row + tb_size_of_form(panel->form) ||
        (place < below->count && below->items[place] == row))
        return;
    TB_ARENA_PUSH(&p->kind->arena, *below, row);
    memmove(below->items + place + 1, below->items + place, sizeof(int) * (size_t)(below->count - 1 - place));
    below->items[place] = row;
}

static int entry_at(const planner *p, int row, int column) {
    const tb_panel *panel = &p->panels.items[p->panel_of_row[column]];
    int size = tb_size_of_form(panel->form), own = row - panel->first_row;
    return panel->entry + (column - panel->first_row) +
           (own < size ? tb_lower_entries(own)
                       : tb_lower_entries(size) + size * place_in(&panel->below, row));
}

// For each body, the ends of panels that act on it, numbered 2 * panel + side.
static tb_ints *list_ends(planner *p) {
    tb_ints *ends = tb_arena_take(&p->scratch, (size_t)p->kind->body_count, sizeof *ends);
    for (int end = 0; end < 2 * p->panels.count; end++) {
        int body = p->kind->links[p->panels.items[end / 2].link].bodies[end % 2];
        TB_ARENA_PUSH(&p->scratch, ends[body], end);
    }
    return ends;
}

// Eliminating a panel couples all the rows below it, which the first of them then stands for.
static void lay_out(planner *p, int index, const tb_ints *ends) {
    tb_panel *panel = &p->panels.items[index];
    for (int side = 0; side < 2; side++) {
        const tb_ints *list = &ends[p->kind->links[panel->link].bodies[side]];
        for (int i = 0; i < list->count; i++) {
            const tb_panel *other = &p->panels.items[list->items[i] / 2];
            for (int k = 0; k < tb_size_of_form(other->form); k++)
                include(p, panel, other->first_row + k);
        }
    }
    for (int i = 0; i < panel->below.count; i++)
        include(p, &p->panels.items[p->panel_of_row[panel->below.items[0]]], panel->below.items[i]);
    int size = tb_size_of_form(panel->form);
    panel->entry = p->entries;
    p->entries += tb_lower_entries(size) + size * panel->below.count;
}

static void list_couplings(planner *p, int index, const tb_ints *ends, bool *set) {
    tb_panel *panel = &p->panels.items[index];
    int size = tb_size_of_form(panel->form), first = panel->entry + tb_lower_entries(size);
    for (int side = 0; side < 2; side++) {
        const tb_ints *list = &ends[p->kind->links[panel->link].bodies[side]];
        for (int i = place_in(list, 2 * index + 2); i < list->count; i++) {
            const tb_panel *other = &p->panels.items[list->items[i] / 2];
            int entry = entry_at(p, other->first_row, panel->first_row);
            TB_ARENA_PUSH(&p->kind->arena, panel->couplings[side],
                          (tb_coupling){other->form, other->link, list->items[i] % 2, entry, set[entry]});
            for (int k = 0; k < size * tb_size_of_form(other->form); k++)
                set[entry + k] = true;
        }
    }
    for (int entry = first; entry < first + size * panel->below.count; entry++)
        if (!set[entry])
            TB_ARENA_PUSH(&p->kind->arena, panel->fill, entry);
}

static void list_targets(planner *p, tb_panel *panel) {
    const int *rows = panel->below.items;
    int *targets =
        tb_arena_take(&p->kind->arena, (size_t)tb_lower_entries(panel->below.count), sizeof *targets);
    panel->targets = targets;
    for (int i = 0; i < panel->below.count; i++)
        for (int j = 0; j <= i; j++)
            *targets++ = entry_at(p, rows[i], rows[j]);
    panel->chained = panel->form == TB_POINT_ROWS && panel->below.count == 3 &&
                     p->panel_of_row[rows[0]] == p->panel_of_row[rows[2]];
}

tb_pattern tb_plan_pattern(tb_mechanism_kind *kind) {
    planner p = {.kind = kind};
    p.panel_of_row = tb_arena_take(&p.scratch, (size_t)kind->row_count, sizeof(int));
    for (int i = 0; i < kind->link_count; i++)
        if (kind->links[i].rows)
            add_panel(&p, form_of(kind->links[i].type), i, kind->links[i].first_row);
    int pivots = p.panels.count;
    for (int i = 0; i < kind->link_count; i++)
        if (kind->links[i].axis_row >= 0)
            add_panel(&p, kind->links[i].type == TB_HINGE ? TB_TURN_ROW : TB_PUSH_ROW, i,
                      kind->links[i].axis_row);
    const tb_ints *ends = list_ends(&p);
    for (int i = 0; i < p.panels.count; i++)
        lay_out(&p, i, ends);
    bool *set = tb_arena_take(&p.scratch, (size_t)p.entries, sizeof *set);
    for (int i = 0; i < p.panels.count; i++)
        list_couplings(&p, i, ends, set);
    for (int i = 0; i < pivots; i++)
        list_targets(&p, &p.panels.items[i]);
    int ties = 0;
    for (int i = pivots; i < p.panels.count; i++)
        ties += 2 * p.panels.items[i].below.count;
    tb_arena_free(&p.scratch);
    return (tb_pattern){p.panels.items, p.panels.count, pivots, p.entries, ties};
}
