// A capsule that feels its way among the bodies of a world, as they will lie at the end of the step.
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
} tb_walker;

typedef struct {
    int shape;            // in the model; -1 for none
    tb_nearness nearness; // from that shape to the capsule
} tb_obstacle;

// A body's own frame at the end of the step.
tb_transform tb_frame_ahead(const tb_actor *self, int body);

// Moves until something is in the way, and returns that. Surfaces that it only slides along are not.
tb_obstacle tb_sweep_walker(tb_walker *walker, tb_vec3 way);

// Moves out of whatever cannot be pushed and has come too near.
void tb_free_walker(tb_walker *walker);

bool tb_is_walkable(const tb_walker *walker, const tb_obstacle *obstacle);

// Whether it is an edge with a walkable surface behind it.
bool tb_is_ledge(const tb_walker *walker, const tb_obstacle *obstacle);

#endif
