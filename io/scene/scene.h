// A scene, read and compiled: everything needed to make any variant's model and to measure its run.
//
// A scene is constant once loaded, and any number of threads may read it. Its arena owns all of it.
#ifndef TB_IO_SCENE_SCENE_H
#define TB_IO_SCENE_SCENE_H

#include "io/scene/document.h"
#include "io/scene/measures.h"
#include "io/scene/reported.h"
#include "io/scene/sweep.h"
#include "io/scene/template.h"

#define TB_MOST_BODIES 1000000
#define TB_MOST_STEPS 2147483648.0

typedef enum { TB_BODIES, TB_JOINTS, TB_PROBES, TB_GROUP_KINDS } tb_group_kind;

// An entry of `bodies`, `joints` or `probes`. Each kind is numbered alike in all variants: a group has room
// for the most copies that any variant makes.
typedef struct {
    tb_group_kind kind;
    tb_body_range range;
    bool repeated;
    int pool;      // where it is copied for spawning: 1 + the group that it comes with, or itself
    bool can_move; // in some variant
    bool broken;   // it has errors, so its copies are unknown
    tb_location where;
} tb_body_group;

// What holds across the whole sweep.
typedef struct {
    int bodies, joints, probes, most_shapes;
    int most_present;                // bodies and joints in one variant
    double highest_rate, latest_end; // Hz, s
    double steps;                    // of all variants together
    bool *varies;                    // for each variable
    double *first_values;            // of the variables in variant 0
} tb_extent;

typedef struct {
    tb_names names;
    uint64_t occupied; // a bit for each that has a shape
    tb_location named[TB_MOST_LAYERS];
} tb_layers;

struct tb_scene {
    tb_arena arena;
    tb_inputs inputs;
    const char *path;
    tb_node *document; // as run
    tb_names parameters;
    const char **parameter_units;
    int variables; // how many the programs use
    tb_sweep sweep;
    tb_template *templates;
    unsigned shape_templates; // how many they have
    tb_names group_names;
    TB_ARRAY(tb_body_group) groups;
    const char **body_names, **joint_names, **probe_names;
    tb_layers layers;
    bool has_references; // to bodies, by name
    bool eventful;       // it has behaviours
    bool networked;
    tb_names event_kinds;
    tb_extent extent;
    double shared_seconds; // of CPU time that threads spent side by side on loading it
    TB_ARRAY(tb_reported_value) reported;
    tb_measures measures;
    tb_recording recording;
};

// Reads a scene and checks every variant of it. NULL if there are errors.
tb_scene *tb_load_scene(const tb_scene_request *request, tb_problems *problems);
void tb_scene_free(tb_scene *scene);

// Finds a body, one copy of a repeated body, or all of them. Returns its group, or NULL.
const tb_body_group *tb_find_bodies(const tb_scene *scene, const char *name, tb_body_range *range);
// The same for joints and probes as well.
const tb_body_group *tb_find_group(const tb_scene *scene, const char *name, tb_body_range *range);
void tb_consider_bodies(tb_suggestion *suggestion, const tb_scene *scene);

// Checks a name that the scene gives to a `kind` of thing, against the rules and the names that are taken.
bool tb_check_name(const tb_scene *scene, const char *kind, const char *name, tb_location where,
                   tb_problems *problems);

#endif
