// Reads `tune`: the keys to vary, and the goal that scores a candidate.
#ifndef TB_IO_SCENE_TUNING_H
#define TB_IO_SCENE_TUNING_H

#include "io/scene/scene.h"

enum { TB_MOST_VARIED_KEYS = 100 };

typedef struct {
    const char *name, *path, *unit; // see tb_short_path; the unit is "" for none
    double low, high;
    double given; // what the scene has; NaN where that is not one number
    bool logarithmic, integer;
    tb_location where;
} tb_varied_key;

// It points into the scene that it was read from.
typedef struct {
    TB_ARRAY(tb_varied_key) keys;
    const tb_node *objective, *subject_to;
    bool maximize;
    long budget;
    int population; // 0 for the usual one
    double near;    // NaN for the usual margin
    uint64_t seed;
} tb_tuning;

// Returns false after an error.
bool tb_read_tuning(tb_scene *scene, const tb_node *node, tb_tuning *tuning, tb_problems *problems);

// The goal, as places among the scene's overall figures. Each condition has two, from `first_condition` on:
// the share of the variants that meet it, and how far they are from that.
typedef struct {
    int objective, first_condition;
    int averaged; // the statistic that averages the objective; -1 if it is an overall figure
} tb_goal;

// Adds the goal to a scene's overall figures. A scene that holds many candidates is loaded without its own
// `overall`, which is then passed here, since within one candidate it may use the varied keys as constants.
tb_goal tb_add_goal(tb_scene *scene, const tb_tuning *tuning, const tb_node *overall, tb_problems *problems);

// The last step of loading a scene, which it leaves as it is. `node` may be NULL.
void tb_check_tuning(tb_scene *scene, const tb_node *node, tb_problems *problems);

#endif
