// A capsule that feels its way among the bodies of a world, as they will lie later in the step.
#ifndef TB_SIM_TRAIT_WALKER_H
#define TB_SIM_TRAIT_WALKER_H

#include "sim/behavior/behavior.h"
#include "sim/collide/nearness.h"

typedef struct {
    const tb_actor *self;
    const tb_shape *capsule;
    tb_transform frame;
    tb_vec3 up;
    double least_upright; // the cosine of the steepest slope that it can stand on
    bool floors_only;     // it sees nothing that is too steep for that
    double skin;          // m that it keeps from everything
    double ahead;         // the share of the step after which it sees the others
    int ground;           // the body that it stands on, or -1
} tb_walker;

typedef struct {
    int shape;            // in the model; -1 for none
    tb_nearness nearness; // from that shape to the capsule
} tb_obstacle;

// Its body, or -1.
static inline int tb_body_met(const tb_walker *walker, const tb_obstacle *obstacle) {
    return obstacle->shape < 0 ? -1 : walker->self->model->shapes.items[obstacle->shape].body;
}

// False for -1.
static inline bool tb_is_dynamic_now(const tb_actor *self, int body) {
    return body >= 0 && tb_activity_of(self, body) >= TB_ASLEEP;
}

// A body's own frame, as the walker sees it.
tb_transform tb_frame_seen(const tb_walker *walker, int body);

// Into how many parts a step must be cut, so that no kinematic body jumps past the capsule in one.
int tb_count_strides(const tb_walker *walker);

// Moves until something is in the way, and returns that. Surfaces that it only slides along are not.
tb_obstacle tb_sweep_walker(tb_walker *walker, tb_vec3 way);

// Moves out of whatever has come too near and cannot give way.
void tb_free_walker(tb_walker *walker);

bool tb_is_walkable(const tb_walker *walker, const tb_obstacle *obstacle);

// Whether it is an edge with a walkable surface behind it.
bool tb_is_ledge(const tb_walker *walker, const tb_obstacle *obstacle);

#endif
