#include "analysis/run/selection.h"

#include "io/results/provenance.h"

#include <ctype.h>

static bool read_whole(const char **text, long *value) {
    while (**text == ' ')
        ++*text;
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    *value = strtol(*text, &end, 10);
    for (*text = end; **text == ' ';)
        ++*text;
    return true;
}

static int compare_ranges(const void *first, const void *second) {
    const tb_variant_range *a = first, *b = second;
    return (a->first > b->first) - (a->first < b->first);
}

static void merge_ranges(tb_selection *selection) {
    tb_variant_range *ranges = selection->ranges.items;
    qsort(ranges, (size_t)selection->ranges.count, sizeof *ranges, compare_ranges);
    int last = 0;
    for (int i = 1; i < selection->ranges.count; i++)
        if (ranges[i].first > ranges[last].last)
            ranges[++last] = ranges[i];
        else if (ranges[i].last > ranges[last].last)
            ranges[last].last = ranges[i].last;
    selection->ranges.count = last + 1;
    for (int i = 0; i <= last; i++) {
        ranges[i].before = selection->count;
        selection->count += ranges[i].last - ranges[i].first + 1;
    }
}

bool tb_select_variants(tb_selection *selection, const char *list, long variants, tb_problems *problems) {
    *selection = (tb_selection){0};
    if (!list)
        TB_PUSH(selection->ranges, (tb_variant_range){.last = variants - 1});
    for (const char *at = list; at; at = *at ? at + 1 : NULL) {
        tb_variant_range range = {0};
        bool valid = read_whole(&at, &range.first);
        range.last = range.first;
        if (valid && *at == '-') {
            at++;
            valid = read_whole(&at, &range.last) && range.last >= range.first;
        }
        if (!valid || (*at && *at != ','))
            return tb_error(problems, TB_NOWHERE,
                            "--variants takes numbers and rising ranges, such as 0-99,512, not '%s'", list);
        if (range.last >= variants)
            return tb_error(problems, TB_NOWHERE,
                            "--variants: there is no variant %ld; this sweep has 0 to %ld", range.last,
                            variants - 1);
        TB_PUSH(selection->ranges, range);
    }
    merge_ranges(selection);
    return true;
}

void tb_select_shard(tb_selection *selection, long index, long count) {
    long start = selection->count * index / count, end = selection->count * (index + 1) / count;
    int kept = 0;
    for (int i = 0; i < selection->ranges.count; i++) {
        tb_variant_range range = selection->ranges.items[i];
        long past = range.before + range.last - range.first + 1,
             from = range.before > start ? range.before : start, to = past < end ? past : end,
             shift = range.first - range.before;
        if (from < to)
            selection->ranges.items[kept++] = (tb_variant_range){from + shift, to - 1 + shift, from - start};
    }
    selection->ranges.count = kept;
    selection->count = end - start;
}

const char *tb_selection_text(tb_arena *arena, const tb_selection *selection) {
    tb_number_list list = {0};
    for (int i = 0; i < selection->ranges.count; i++)
        tb_list_numbers(&list, selection->ranges.items[i].first, selection->ranges.items[i].last);
    return tb_finish_number_list(arena, &list);
}

long tb_selected_variant(const tb_selection *selection, long place) {
    int low = 0, high = selection->ranges.count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (selection->ranges.items[middle].before <= place)
            low = middle;
        else
            high = middle - 1;
    }
    return selection->ranges.items[low].first + (place - selection->ranges.items[low].before);
}
