// Fills in a mechanism's matrix: the rate of each row from a unit impulse in each.
#include "sim/joint/rows.h"

// The motion that a unit impulse in a row gives a body, taken as a's.
TW_INLINE tw_motion respond(tb_row_form form, int k, const tw_joint *joint, tw_vec3 arm,
                            const tw_jointed_body *body) {
    const tw_symmetric m = body->inverse_inertia;
    if (tw_row_pins(form, k)) {
        const tw_vec3 columns[3] = {{m.xx, m.xy, m.xz}, {m.xy, m.yy, m.yz}, {m.xz, m.yz, m.zz}},
                      none = tw_nothing(), inverse = body->inverse_mass;
        int next = (k + 1) % 3, last = (k + 2) % 3;
        return (tw_motion){
            {k == 0 ? inverse.x : none.x, k == 1 ? inverse.y : none.y, k == 2 ? inverse.z : none.z},
            tw_subtract(tw_scale(columns[next], tw_component(arm, last)),
                        tw_scale(columns[last], tw_component(arm, next)))};
    }
    tw_vec3 direction = tw_row_direction(form, k, joint);
    if (!tw_row_pushes(form, k))
        return (tw_motion){tw_nothing(), tw_apply_symmetric(m, direction)};
    return (tw_motion){tw_multiply(direction, body->inverse_mass),
                       tw_apply_symmetric(m, tw_cross(arm, direction))};
}

// The entries for later rows of some form, from the responses to a panel's `size` rows.
TW_INLINE void couple(tb_row_form form, tw_pack *pack, const tb_coupling *coupling, int side,
                      const tw_motion *responses, int size) {
    const tw_joint *joint = &pack->joints[coupling->link];
    tw_float sign = tw_splat(coupling->side == side ? 1 : -1), *entries = pack->entries + coupling->entry;
    bool again = side && coupling->again;
    TW_EACH_ROW (k, size) {
        tw_motion response = tw_motion_at(responses[k], joint->arms[coupling->side]);
        TW_EACH_ROW (i, tb_size_of_form(form)) {
            tw_float entry = sign * tw_row_rate(form, i, joint, response);
            entries[i * size + k] = again ? entries[i * size + k] + entry : entry;
        }
    }
}

static void couple_any(tw_pack *pack, const tb_coupling *coupling, int side, const tw_motion *responses,
                       int size) {
    TW_BY_FORM(coupling->form, couple, pack, coupling, side, responses, size);
}

// What one of its bodies gives a panel.
TW_INLINE void take_side(tb_row_form form, tw_pack *pack, const tb_panel *panel, int side) {
    const int size = tb_size_of_form(form);
    const bool common = form == TB_POINT_ROWS || form == TB_HINGE_ROWS;
    const tw_joint *joint = &pack->joints[panel->link];
    const tw_jointed_body *body = joint->bodies[side];
    const tw_vec3 arm = joint->arms[side];
    tw_float *entries = pack->entries + panel->entry;
    tw_motion responses[TB_MOST_JOINT_ROWS];
    TW_EACH_ROW (k, size)
        responses[k] = respond(form, k, joint, arm, body);
    TW_EACH_ROW (k, size) {
        tw_motion response = tw_motion_at(responses[k], arm);
        TW_EACH_ROW (i, size)
            if (i >= k)
                entries[tb_lower_entries(i) + k] = tw_row_rate(form, i, joint, response) +
                                                   (side ? entries[tb_lower_entries(i) + k] : -tw_zero());
    }
    for (int c = 0; c < panel->couplings[side].count; c++) {
        const tb_coupling *coupling = &panel->couplings[side].items[c];
        if (common && coupling->form == TB_POINT_ROWS) {
            couple(TB_POINT_ROWS, pack, coupling, side, responses, size);
        } else if (common && coupling->form == TB_HINGE_ROWS) {
            couple(TB_HINGE_ROWS, pack, coupling, side, responses, size);
        } else if (common && coupling->form == TB_TURN_ROW) {
            couple(TB_TURN_ROW, pack, coupling, side, responses, size);
        } else {
            tw_motion copies[TB_MOST_JOINT_ROWS]; // keeps `responses` in registers on the other paths
            TW_EACH_ROW (k, size)
                copies[k] = responses[k];
            couple_any(pack, coupling, side, copies, size);
        }
    }
}

// A point on a rod answers a push at another through the rod's mass, and across it through its inertia too.
TW_INLINE tw_symmetric through_rod(const tw_jointed_body *body, tw_float first, tw_float second,
                                   tw_float sign) {
    tw_symmetric m = body->inverse_inertia;
    tw_float levers = sign * first * second, direct = sign * body->inverse_mass.x;
    return (tw_symmetric){m.xx * levers + direct, m.yy * levers + direct, m.zz * levers + direct,
                          m.xy * levers,          m.xz * levers,          m.yz * levers};
}

TW_INLINE void couple_through_rod(tw_pack *pack, const tb_coupling *coupling, const tw_joint *joint,
                                  int side) {
    tw_symmetric m = through_rod(joint->bodies[side], joint->anchors[side].x,
                                 pack->joints[coupling->link].anchors[coupling->side].x,
                                 tw_splat(coupling->side == side ? 1 : -1));
    const tw_float block[9] = {m.xx, m.xy, m.xz, m.xy, m.yy, m.yz, m.xz, m.yz, m.zz};
    tw_float *entries = pack->entries + coupling->entry;
    bool again = side && coupling->again;
    TW_UNROLL(9)
    for (int i = 0; i < 9; i++)
        entries[i] = again ? entries[i] + block[i] : block[i];
}

TW_INLINE void take_rods(tw_pack *pack, const tb_panel *panel, const tw_joint *joint) {
    tw_symmetric a = through_rod(joint->bodies[0], joint->anchors[0].x, joint->anchors[0].x, tw_splat(1)),
                 b = through_rod(joint->bodies[1], joint->anchors[1].x, joint->anchors[1].x, tw_splat(1));
    const tw_float triangle[6] = {a.xx + b.xx, a.xy + b.xy, a.yy + b.yy,
                                  a.xz + b.xz, a.yz + b.yz, a.zz + b.zz};
    tw_float *entries = pack->entries + panel->entry;
    TW_EACH_ROW (i, 6)
        entries[i] = triangle[i];
    TW_EACH_ROW (side, 2)
        for (int c = 0; c < panel->couplings[side].count; c++)
            couple_through_rod(pack, &panel->couplings[side].items[c], joint, side);
}

TW_INLINE void assemble_panel(tb_row_form form, tw_pack *pack, const tb_panel *panel) {
    const tw_joint *joint = &pack->joints[panel->link];
    if (form == TB_POINT_ROWS && tw_is_rod(joint->bodies[0]) && tw_is_rod(joint->bodies[1])) {
        take_rods(pack, panel, joint);
    } else {
        take_side(form, pack, panel, 0);
        take_side(form, pack, panel, 1);
    }
    for (int i = 0; i < panel->fill.count; i++)
        pack->entries[panel->fill.items[i]] = tw_zero();
    TW_EACH_ROW (k, tb_size_of_form(form))
        pack->mobilities[panel->first_row + k] = pack->entries[panel->entry + tb_lower_entries(k) + k];
}

// A row of a locked body that is far less mobile than the body is held by the locks alone.
static tw_float least_mobility(const tw_pack *pack, const tb_panel *panel, int k) {
    const tw_joint *joint = &pack->joints[panel->link];
    const tw_vec3 world = {tw_splat((float)(k == 0)), tw_splat((float)(k == 1)), tw_splat((float)(k == 2))},
                  direction = tw_row_pins(panel->form, k) ? world : tw_row_direction(panel->form, k, joint);
    bool pushes = tw_row_pushes(panel->form, k);
    tw_float scale = tw_zero();
    tw_mask locked = {0};
    for (int side = 0; side < 2; side++) {
        const tw_jointed_body *body = joint->bodies[side];
        tw_vec3 torque = pushes ? tw_cross(joint->arms[side], direction) : direction;
        locked |= body->locked;
        scale += (body->inverse_inertia.xx + body->inverse_inertia.yy + body->inverse_inertia.zz) *
                 tw_dot(torque, torque);
        if (pushes)
            scale += body->inverse_mass.x + body->inverse_mass.y + body->inverse_mass.z;
    }
    return tw_keep(locked, 1e-9F * scale);
}

void tw_assemble(tw_pack *pack) {
    const tb_pattern *pattern = &pack->kind->pattern;
    for (const tb_panel *panel = pattern->panels; panel < pattern->panels + pattern->count; panel++) {
        TW_BY_FORM(panel->form, assemble_panel, pack, panel);
        for (int k = 0; pack->locked && k < tb_size_of_form(panel->form); k++)
            pack->spare[panel->first_row + k] = least_mobility(pack, panel, k);
    }
}
