// Writes the best values as a scene: the difference between the original and the original with them set.
#include "analysis/tune/saving.h"

#include <errno.h>
#include <string.h>

typedef struct {
    tb_arena arena;
    const char *folder; // of the new scene, without links
} writer;

// NULL if there is no such folder.
static const char *real_folder(tb_arena *arena, const char *folder) {
    char *real = realpath(*folder ? folder : ".", NULL);
    const char *kept = real ? tb_format(arena, "%s%s", real, real[1] ? "/" : "") : NULL;
    free(real);
    return kept;
}

// The way from the new scene to a file that is named from the working folder.
static const char *way_to(writer *w, const char *path) {
    const char *name = tb_base_name(path), *way = "";
    const char *target = real_folder(&w->arena, tb_arena_text(&w->arena, path, (size_t)(name - path)));
    if (!target)
        return path;
    size_t shared = 0;
    for (size_t i = 0; target[i] && target[i] == w->folder[i]; i++)
        shared = target[i] == '/' ? i + 1 : shared;
    if (shared == 1) // they have only the root in common, and are unlikely to move together
        return tb_format(&w->arena, "%s%s", target, name);
    for (const char *c = w->folder + shared; *c; c++)
        way = *c == '/' ? tb_format(&w->arena, "../%s", way) : way;
    return tb_format(&w->arena, "%s%s%s", way, target + shared, name);
}

// A file's name is relative to the scene that holds it, so it changes when it moves to the new one.
static void rename_files(writer *w, tb_node *node, const char *key) {
    bool is_file =
        tb_equal(key, "file") || tb_equal(key, "table") || tb_equal(key, "fit") || tb_equal(key, "frames");
    const tb_source *source = node->where.source;
    if (is_file && node->kind == TB_SCALAR && source && *node->text != '/' && !tb_is_null(node)) {
        int folder = source->is_option ? 0 : (int)(tb_base_name(source->path) - source->path);
        node->text = way_to(w, tb_format(&w->arena, "%.*s%s", folder, source->path, node->text));
    }
    TB_EACH_CHILD (child, node)
        rename_files(w, child, child->key ? child->key->text : child->children.count ? "" : key);
}

// What must be merged over one map to make another.
static tb_node *difference(writer *w, const tb_node *old, const tb_node *new) {
    tb_node *changes = tb_new_node(&w->arena, TB_MAP, TB_NOWHERE);
    // A shape of another type, and a rotation of another form, replace the old one instead of merging.
    bool whole = new->key && (tb_equal(new->key->text, "rotation") ||
                              (tb_lookup(old, "type") && tb_lookup(new, "type") &&
                               !tb_equal(tb_lookup(old, "type")->text, tb_lookup(new, "type")->text)));
    TB_EACH_CHILD (entry, new) {
        const char *key = entry->key->text;
        const tb_node *before = tb_lookup(old, key);
        if (!whole && before && tb_equal(tb_node_text(&w->arena, before), tb_node_text(&w->arena, entry)))
            continue;
        if (!whole && before && before->kind == TB_MAP && entry->kind == TB_MAP)
            tb_put(&w->arena, changes, key, difference(w, before, entry));
        else
            rename_files(w, tb_put(&w->arena, changes, key, tb_clone(&w->arena, entry)),
                         new->key &&tb_equal(new->key->text, "parameters") ? "" : key);
    }
    TB_EACH_CHILD (entry, old) {
        if (!tb_lookup(new, entry->key->text))
            tb_put(&w->arena, changes, entry->key->text, tb_new_scalar(&w->arena, "null", TB_NOWHERE));
    }
    return changes;
}

// --set takes a key out of every table, which would copy the sweep into the new scene for nothing.
static bool changes_sweep(const tb_tuning_job *job) {
    const tb_sweep *sweep = &job->original->sweep;
    bool changes = job->request.sweeps.count;
    for (int i = 0; i < sweep->columns.count; i++)
        for (int k = 0; k < job->tuning->keys.count; k++)
            changes |= tb_equal(sweep->columns.items[i].key, job->tuning->keys.items[k].name);
    for (int i = 0; i < job->request.sets.count; i++)
        changes |= tb_starts_with(job->request.sets.items[i], "sweep");
    return changes;
}

static int count_columns(tb_arena *arena, tb_node *document) {
    tb_problems unheard = {0};
    tb_inputs inputs = {0};
    int columns = tb_read_sweep(arena, &inputs, tb_clone(arena, document), &(int){1}, &unheard).columns.count;
    tb_problems_free(&unheard);
    return columns;
}

bool tb_write_fitted_scene(const tb_tuning_job *job, const double *values, const char *folder,
                           tb_text *text) {
    writer w = {0};
    if (!(w.folder = real_folder(&w.arena, folder)))
        return tb_system_error(job->problems, "cannot find '%s': %s", folder, strerror(errno));
    tb_scene_request request = {.path = job->request.path, .sweeps = job->request.sweeps};
    for (int i = 0; i < job->request.sets.count; i++)
        TB_ARENA_PUSH(&w.arena, request.sets, job->request.sets.items[i]);
    for (int k = 0; k < job->tuning->keys.count; k++)
        TB_ARENA_PUSH(
            &w.arena, request.sets,
            tb_format(&w.arena, "%s=%s", job->tuning->keys.items[k].path, tb_exact_number(values[k]).text));
    tb_inputs inputs = {0};
    tb_node *old =
        tb_read_document(&w.arena, &inputs, &(tb_scene_request){.path = request.path}, job->problems);
    tb_node *new = old ? tb_read_document(&w.arena, &inputs, &request, job->problems) : NULL;
    if (new) {
        for (int k = 0; k < job->tuning->keys.count; k++) // so that one that has not moved is written too
            tb_remove(tb_lookup(old, "parameters"), job->tuning->keys.items[k].name);
        tb_node *scene = tb_new_node(&w.arena, TB_MAP, TB_NOWHERE), *changes = difference(&w, old, new);
        if (!changes_sweep(job) && count_columns(&w.arena, old) == job->original->sweep.columns.count)
            tb_remove(changes, "sweep");
        tb_put(&w.arena, scene, "extends", tb_new_scalar(&w.arena, way_to(&w, request.path), TB_NOWHERE));
        TB_EACH_CHILD (entry, changes)
            tb_put(&w.arena, scene, entry->key->text, entry);
        tb_appendf(text, TB_FITTED_HEADER "\n");
        tb_write_yaml(scene, false, text);
    }
    bool written = new;
    tb_arena_free(&w.arena);
    return written;
}
