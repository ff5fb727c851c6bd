// How a character gets about: walking, climbing, falling and pushing. A `way` is a level displacement, in m.
#ifndef TB_SIM_TRAIT_GAIT_H
#define TB_SIM_TRAIT_GAIT_H

#include "sim/trait/walker.h"

double tb_height_above_foot(const tb_walker *walker, tb_vec3 point);

// It pushes as in a collision without bounce, level with the body's centre so as not to topple it.
void tb_shove(const tb_walker *walker, const tb_obstacle *obstacle, tb_vec3 velocity);

// Goes a level way: up slopes that it can stand on, and along the foot of anything steeper, the first of
// which it returns.
tb_obstacle tb_walk(tb_walker *walker, tb_vec3 way);

// Goes down by up to `drop` onto a floor, or an edge no higher than `ceiling` along "up". If there is none,
// it stays where it is. A floor that it is on already comes before whatever it leans against.
tb_obstacle tb_settle_walker(tb_walker *walker, double drop, double ceiling);

// Returns what it then stands on. Where a wall is in the way, it tries the same from a step higher.
tb_obstacle tb_stride(tb_walker *walker, tb_vec3 way, tb_obstacle *wall);

// A free flight, exact in its parabola, that slides down whatever is too steep to land on. Once it has
// landed, it goes with the ground for the rest of the time.
tb_obstacle tb_fall(tb_walker *walker, tb_vec3 gravity, double time);

#endif
