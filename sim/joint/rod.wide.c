// The turning of rods that is too fast for the series in rod.h.
#include "sim/joint/rod.h"

static tw_float roll_of(const tw_jointed_body *rod) {
    return rod->slenderness * tw_dot(rod->motion.angular, rod->axes.x);
}

TW_INLINE tw_quad wobble_of(const tw_jointed_body *rod, tw_float substep) {
    return tw_turn(tw_scale(tw_add_scaled(rod->motion.angular, rod->axes.x, -roll_of(rod)), substep));
}

void tw_aim_rod_far(tw_jointed_body *rod, const tw_float *substep, const tw_mask *far) {
    rod->end_axis = tw_select3(*far, tw_rotate(wobble_of(rod, *substep), rod->axes.x), rod->end_axis);
}

void tw_find_far_turns(tw_jointed_body *rod, const tw_float *substep, const tw_mask *far) {
    tw_quad roll = tw_turn((tw_vec3){rod->roll * *substep, tw_zero(), tw_zero()});
    rod->roll_sine = tw_select(*far, roll.v.x, rod->roll_sine);
    rod->roll_cosine = tw_select(*far, roll.w, rod->roll_cosine);
    rod->wobble = tw_select4(*far, wobble_of(rod, *substep), rod->wobble);
}
