#include "sim/collide/kernels.h"

tb_collision_kernel *tb_kernel_for(tb_shape_type a, tb_shape_type b) {
    static tb_collision_kernel *const KERNELS[TB_KERNEL_TYPES][TB_KERNEL_TYPES] = {
        [TB_PLANE][TB_BOX] = tb_plane_box,
        [TB_PLANE][TB_CAPSULE] = tb_plane_capsule,
        [TB_PLANE][TB_SPHERE] = tb_plane_sphere,
        [TB_BOX][TB_BOX] = tb_box_box,
        [TB_BOX][TB_CAPSULE] = tb_box_capsule,
        [TB_BOX][TB_SPHERE] = tb_box_sphere,
        [TB_CAPSULE][TB_CAPSULE] = tb_capsule_capsule,
        [TB_CAPSULE][TB_SPHERE] = tb_capsule_sphere,
        [TB_SPHERE][TB_SPHERE] = tb_sphere_sphere,
    };
    return KERNELS[a][b];
}
