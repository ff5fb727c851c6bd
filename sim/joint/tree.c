#include "sim/joint/mechanism.h"

tb_tree tb_plan_tree(tb_mechanism_kind *kind) {
    tb_limb *limbs = tb_arena_take(&kind->arena, (size_t)kind->dynamic_count, sizeof *limbs);
    limbs[0] = (tb_limb){.link = -1, .parent = -1};
    for (int i = 0; i < kind->link_count; i++) {
        const tb_joint_link *link = &kind->links[i];
        const int later = link->bodies[1] > link->bodies[0];
        const bool moored = link->bodies[later] >= kind->dynamic_count;
        const int side = moored ? !later : later;
        limbs[link->bodies[side]] =
            (tb_limb){i, side, moored ? -1 : link->bodies[!side], link->axis_row >= 0};
    }
    int shares = 0;
    for (int body = kind->dynamic_count - 1; body > 0; body--) {
        limbs[limbs[body].parent].axes += limbs[body].axes;
        shares += limbs[body].axes;
    }
    return (tb_tree){limbs, shares + limbs[0].axes};
}
