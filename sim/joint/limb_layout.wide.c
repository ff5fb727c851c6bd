// Ties a pack's limbs to each other, and to its bodies, joints and rows.
#include "sim/joint/limb.h"

static void tie_limb(tw_pack *pack, int body, tw_share *shares) {
    const tb_mechanism_kind *kind = pack->kind;
    const tb_limb *plan = &kind->tree.limbs[body];
    tw_limb *limb = &pack->limbs[body];
    limb->type = TB_POINT_JOINT;
    limb->body = &pack->bodies[body];
    limb->shares = limb->shares_end = shares;
    if (plan->link < 0)
        return;
    tw_limb *parent = &pack->limbs[plan->parent < 0 ? kind->dynamic_count : plan->parent];
    limb->type = kind->links[plan->link].type;
    limb->joint = &pack->joints[plan->link];
    limb->arm = &limb->joint->arms[plan->side];
    limb->parent_arm = &limb->joint->arms[!plan->side];
    limb->first_row = kind->links[plan->link].first_row;
    limb->sign = tw_splat(plan->side ? -1 : 1);
    limb->parent = parent;
    if (!parent->children)
        parent->children = limb;
    parent->children_end = limb + 1;
}

// Gives an axis a share in each limb from its own to the root.
static void trace_axis(tw_pack *pack, const tb_panel *panel) {
    const tb_limb *plans = pack->kind->tree.limbs;
    const int *ends = pack->kind->links[panel->link].bodies;
    int body = ends[ends[0] >= pack->kind->dynamic_count || plans[ends[0]].link != panel->link];
    for (tw_share share = {.value = pack->values + panel->first_row, .column = pack->entries + panel->entry};
         body >= 0; body = plans[body].parent) {
        tw_limb *limb = &pack->limbs[body];
        *limb->shares_end = share;
        share.child = limb;
        share.source = limb->shares_end++;
    }
}

void tw_tie_limbs(tw_pack *pack) {
    const tb_mechanism_kind *kind = pack->kind;
    tw_share *shares = pack->shares;
    for (int body = 0; body < kind->dynamic_count; body++) {
        tie_limb(pack, body, shares);
        shares += kind->tree.limbs[body].axes;
    }
    for (int i = kind->pattern.pivots; i < kind->pattern.count; i++)
        trace_axis(pack, &kind->pattern.panels[i]);
}
