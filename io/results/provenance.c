#include "io/results/provenance.h"

#include "io/results/layout.h"
#include "io/results/reader.h"
#include "io/results/stored_inputs.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DIGEST_LENGTH = 16 };

static const char *keep(tb_arena *arena, tb_text *text) {
    const char *kept = text->count ? tb_arena_text(arena, text->items, (size_t)text->count) : "";
    free(text->items);
    return kept;
}

static void end_range(tb_number_list *list) {
    if (list->end > list->first)
        tb_appendf(&list->text, list->end - list->first > 1 ? "%s%ld-%ld" : "%s%ld",
                   list->text.count ? "," : "", list->first, list->end - 1);
}

void tb_list_numbers(tb_number_list *list, long first, long last) {
    if (first != list->end) {
        end_range(list);
        list->first = first;
    }
    list->end = last + 1;
}

const char *tb_finish_number_list(tb_arena *arena, tb_number_list *list) {
    end_range(list);
    return keep(arena, &list->text);
}

static const char *list_inputs(tb_arena *arena, const tb_inputs *inputs) {
    tb_text lines = {0};
    for (int i = 0; i < inputs->files.count; i++) {
        const tb_input *input = inputs->files.items[i];
        if (input->stored_name)
            tb_appendf(&lines, "%016llx %s\n",
                       (unsigned long long)XXH64(input->source.text, input->source.length, 0),
                       input->stored_name);
    }
    return keep(arena, &lines);
}

tb_provenance tb_provenance_of(tb_arena *arena, const tb_scene *scene, const char *engine,
                               const char *variants, const char *shard) {
    tb_text text = {0};
    tb_write_yaml(scene->document, false, &text);
    return (tb_provenance){TB_VERSION,        engine, variants, shard, list_inputs(arena, &scene->inputs),
                           keep(arena, &text)};
}

static bool read_variants(tb_arena *arena, const tb_results *results, const char **text,
                          tb_problems *problems) {
    enum { AT_ONCE = 4096 };
    tb_number_list list = {0};
    bool read = true;
    for (long first = 0; read && first < results->variants; first += AT_ONCE) {
        double numbers[AT_ONCE];
        long count = results->variants - first < AT_ONCE ? results->variants - first : AT_ONCE;
        read = tb_read_numbers(results, 0, first, count, numbers, problems);
        for (long i = 0; read && i < count; i++)
            if (numbers[i] >= 0 && numbers[i] < TB_MOST_VARIANTS)
                tb_list_numbers(&list, (long)numbers[i], (long)numbers[i]);
    }
    *text = tb_finish_number_list(arena, &list);
    return read;
}

bool tb_read_provenance(tb_arena *arena, const char *results_path, tb_provenance *provenance,
                        tb_problems *problems) {
    tb_arena scratch = {0};
    tb_inputs inputs = {0};
    tb_results *results = tb_read_stored_inputs(&scratch, &inputs, results_path, problems)
                              ? tb_open_results(results_path, problems)
                              : NULL;
    if (results)
        *provenance = (tb_provenance){
            .version = tb_results_note(arena, results, "/", "tumble_version"),
            .engine = tb_results_note(arena, results, "shard", "engine"),
            .shard = tb_results_note(arena, results, "shard", "part"),
            .inputs = list_inputs(arena, &inputs),
            .scene = tb_format(arena, "%s", inputs.files.items[0]->source.text),
        };
    bool read = results && read_variants(arena, results, &provenance->variants, problems);
    tb_close_results(results);
    tb_arena_free(&scratch);
    return read;
}

static const char *brief(tb_arena *arena, const tb_node *node) {
    enum { LONGEST = 60 };
    const char *text = node ? tb_node_text(arena, node) : "absent";
    return strlen(text) > LONGEST ? "a longer value" : text;
}

static const char *node_difference(tb_arena *arena, const char *path, const tb_node *old,
                                   const tb_node *new) {
    bool alike = old && new && old->kind == new->kind &&tb_equal(old->text, new->text);
    if (!alike || (old->kind == TB_LIST && old->children.count != new->children.count))
        return tb_format(arena, "%s was %s and is now %s", path, brief(arena, old), brief(arena, new));
    for (int i = 0; i < old->children.count || i < new->children.count; i++) {
        const tb_node *a = tb_child_at(old, i), *b = tb_child_at(new, i);
        const char *key = old->kind == TB_LIST ? tb_format(arena, "%d", i) : (a ? a : b)->key->text;
        if (old->kind == TB_MAP && a && b && !tb_equal(key, b->key->text)) {
            if (tb_lookup(new, key) && tb_lookup(old, b->key->text))
                return tb_format(arena, "the keys of %s are in another order", *path ? path : "the scene");
            key = tb_lookup(new, key) ? b->key->text : key;
            a = tb_lookup(old, key);
            b = tb_lookup(new, key);
        }
        const char *found =
            node_difference(arena, tb_format(arena, "%s%s%s", path, *path ? "." : "", key), a, b);
        if (found)
            return found;
    }
    return NULL;
}

static const char *scene_difference(tb_arena *arena, const char *old, const char *new) {
    tb_problems unheard = {0};
    tb_source sources[] = {{"", old, strlen(old), false}, {"", new, strlen(new), false}};
    const tb_node *a = tb_read_yaml(arena, &sources[0], &unheard),
                  *b = tb_read_yaml(arena, &sources[1], &unheard);
    const char *found = a && b ? node_difference(arena, "", a, b) : NULL;
    tb_problems_free(&unheard);
    return found ? found : "the scene is written differently";
}

static const char *input_difference(tb_arena *arena, const char *old, const char *new) {
    size_t line = 0;
    for (size_t i = 0; old[i] == new[i]; i++)
        line = old[i] == '\n' ? i + 1 : line;
    const char *text = (new[line] ? new : old) + line;
    int length = (int)strcspn(text, "\n"), start = length > DIGEST_LENGTH ? DIGEST_LENGTH + 1 : 0;
    return tb_format(arena, "the input file '%.*s' has changed", length - start, text + start);
}

const char *tb_provenance_difference(tb_arena *arena, const tb_provenance *old, const tb_provenance *new) {
    if (!tb_equal(old->version, new->version))
        return tb_format(arena, "tumble was version %s and is now %s", old->version, new->version);
    if (*old->engine && *new->engine && !tb_equal(old->engine, new->engine))
        return tb_format(arena, "tumble's engine was build %s and is now %s", old->engine, new->engine);
    if (!tb_equal(old->scene, new->scene))
        return scene_difference(arena, old->scene, new->scene);
    if (!tb_equal(old->inputs, new->inputs))
        return input_difference(arena, old->inputs, new->inputs);
    if (!tb_equal(old->shard, new->shard))
        return tb_format(arena, "--shard was %s and is now %s", *old->shard ? old->shard : "absent",
                         *new->shard ? new->shard : "absent");
    if (!tb_equal(old->variants, new->variants))
        return tb_format(arena, "the variants were %.60s and are now %.60s", old->variants, new->variants);
    return NULL;
}
