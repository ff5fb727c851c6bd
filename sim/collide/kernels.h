// Collision kernels: each makes the manifolds of a lane's worth of pairs of two shape types.
//
// A kernel sees geometry alone. Matching points with the last step's, anchoring them to bodies and
// looking ahead along the motion are done for all kernels in manifolds.wide.c and manifold_store.h.
#ifndef TB_SIM_COLLIDE_KERNELS_H
#define TB_SIM_COLLIDE_KERNELS_H

#include "sim/base/wide_math.h"
#include "sim/records.h"

typedef struct {
    tw_matrix axes;
    tw_vec3 half;
    tw_float radius;
} tw_shape;

typedef struct {
    tw_shape a, b;
    tw_vec3 offset;  // from a's centre to b's, in world axes
    tw_float margin; // points that are further apart than this are of no use
} tw_pair;

typedef struct {
    tw_vec3 on_b;      // on b's core, from b's centre, in world axes
    tw_float gap;      // between the surfaces along the normal; negative for an overlap; or TB_NO_POINT
    tw_mask follows_a; // the point is a feature of a that slides over b
} tw_manifold_point;

typedef struct {
    tw_vec3 normal; // from a to b
    int count;      // how many points the kernel has set; every value in them is finite
    tw_manifold_point points[TB_MAX_POINTS];
} tw_manifold;

typedef void tb_collision_kernel(const tw_pair *pair, tw_manifold *manifold);

tb_collision_kernel tb_plane_box TB_PER_ISA(tb_plane_box);
tb_collision_kernel tb_plane_capsule TB_PER_ISA(tb_plane_capsule);
tb_collision_kernel tb_plane_sphere TB_PER_ISA(tb_plane_sphere);
tb_collision_kernel tb_box_box TB_PER_ISA(tb_box_box);
tb_collision_kernel tb_box_capsule TB_PER_ISA(tb_box_capsule);
tb_collision_kernel tb_box_sphere TB_PER_ISA(tb_box_sphere);
tb_collision_kernel tb_capsule_capsule TB_PER_ISA(tb_capsule_capsule);
tb_collision_kernel tb_capsule_sphere TB_PER_ISA(tb_capsule_sphere);
tb_collision_kernel tb_sphere_sphere TB_PER_ISA(tb_sphere_sphere);

// The kernel for two types, the first no later than the second. NULL for two planes.
tb_collision_kernel *tb_kernel_for(tb_shape_type a, tb_shape_type b) TB_PER_ISA(tb_kernel_for);

#endif
