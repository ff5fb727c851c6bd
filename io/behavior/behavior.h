// Behaviours, from their keys to a model's records. Each has a format, which adds what the schema cannot say.
#ifndef TB_IO_BEHAVIOR_BEHAVIOR_H
#define TB_IO_BEHAVIOR_BEHAVIOR_H

#include "io/scene/builder.h"
#include "io/scene/compilation.h"

typedef struct tb_behavior_template tb_behavior_template;

// One behaviour of the model that is being built.
typedef struct {
    tb_builder *builder;
    tb_model *model;
    const tb_behavior_template *from;
    int body; // whose trait it is, or -1
    const tb_behavior_kind *kind;
    void *record; // in `fill`, the whole spec
} tb_making;

// The functions may be NULL.
typedef struct {
    const tb_section *section;
    const tb_behavior_kind *kind;
    size_t size; // of the record, with which the spec begins
    void (*compile)(tb_compilation *c, tb_behavior_template *own); // after its form, if that is sound
    void (*fill)(tb_making *m);                                    // before the record is stored
    void (*finish)(const tb_making *m);                            // when all bodies and behaviours are there
} tb_behavior_format;

// One of a form's mentions, compiled.
typedef struct {
    tb_body_name name;
    tb_filter_template filter;
} tb_mention;

struct tb_behavior_template {
    const tb_behavior_format *format;
    tb_form form;
    uint64_t name; // see tb_behavior
    tb_mention *mentions;
    const char *counters[TB_MOST_COUNTERS];
    tb_names cue_sets;  // the counters' values with which its cues have been compiled
    tb_ints first_cues; // for each of those, the first among the scene's
    const void *detail; // the format's own
};

// `section` takes the place of the format's, unless it is NULL.
tb_behavior_template *tb_compile_behavior(tb_compilation *c, const tb_behavior_format *format,
                                          const tb_section *section, const tb_node *node, const char *path,
                                          const char *name);

// Fills a spec, which lasts until the next is filled. Returns false if a value is invalid.
bool tb_fill_behavior(tb_making *m);

// Checks a record against the whole model.
void tb_finish_behavior(const tb_making *m);

void tb_compile_traits(tb_compilation *c, tb_body_template *body);
void tb_build_traits(tb_builder *builder, tb_model *model, const tb_body_template *from, int index);

// Fields, actions, scripts and the network. Building them finishes the traits as well.
void tb_compile_scene_behaviors(tb_compilation *c, const tb_scene_spec *spec);
void tb_build_scene_behaviors(tb_builder *builder, tb_model *model, const tb_template *t);

// ---- For the formats ----

extern const tb_behavior_format TB_DRIVE_FORMAT, TB_NETWORK_FORMAT;

// Adds the entries of `fields` to the template.
void tb_add_fields(tb_compilation *c, const tb_node *fields);

// Whether a key was given a vector that is zero, and that no signal can change.
bool tb_is_zero(const tb_making *m, const char *key, tb_vec3 vector);

// NULL for a key that is not a trait's.
const tb_behavior_format *tb_trait_format(const char *key);

static inline bool tb_refuse_key(const tb_making *m, const char *key, const char *message) {
    return tb_refuse(m->builder, &m->from->form, key, message);
}

// Refuses a trait's body unless it is kinematic, and free of any parent that moves.
void tb_check_steerable(const tb_making *m);

// Says that bodies, with their children, can move or vanish, so that they are recorded.
void tb_mark_range_movable(const tb_making *m, tb_body_range bodies);
void tb_mark_movable(const tb_making *m, int filter);

#endif
