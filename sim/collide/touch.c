#include "sim/collide/touch.h"

#include "sim/collide/friction_frame.h"

// ---- Choosing points ----

// Four of the points that a touch's lie among.
typedef struct {
    tw_vec3 at; // on b
    tb_four gap;
    tw_mask belongs;
} group;

typedef struct {
    const tb_touch_point *points;
    int count, touch;
    group first;
    float near; // m within which a point adds nothing
    float fade; // the share of its worth that a point loses for each metre of gap
} choice;

// A point's worth is its distance from a plane through `from`, or from a line.
typedef enum { DEPTH, FROM_LINE, FROM_PLANE } measure;

typedef struct {
    const tb_touch_point *point;
    float worth;
} candidate;

TW_INLINE group load_group(const choice *c, int first) {
    int last = c->count - 1;
    const int index[4] = {first, first + 1 < last ? first + 1 : last, first + 2 < last ? first + 2 : last,
                          first + 3 < last ? first + 3 : last};
    tw_quad rest = TW_GATHER(c->points, index, radius_a);
    return (group){TW_GATHER(c->points, index, b.at).v, rest.v.z, (tw_mask)rest.w == c->touch};
}

TW_INLINE tb_four worth_of(const choice *c, const group *g, measure kind, const tb_touch_point *from,
                           float deepest, tb_four direction) {
    tw_vec3 offset = tw_subtract(g->at, tb_spread_vector(from->b.at)), d = tb_spread_vector(direction);
    if (kind == DEPTH)
        return tw_select(g->belongs, -g->gap - tw_dot(d, offset), tw_splat(-INFINITY));
    tb_four distance = kind == FROM_LINE ? tw_length(tw_cross(d, offset)) : tw_dot(d, offset);
    return tw_keep(g->belongs, distance * (1 - c->fade * (g->gap - deepest)));
}

TW_INLINE candidate best_of(const tb_touch_point *points, tb_four worth) {
    tb_four most = tb_greatest(worth);
    return (candidate){points + (__builtin_ctz(tw_bits(worth == most) | 16) & 3), most[0]};
}

// The first point of the greatest worth.
TW_INLINE candidate find_best(const choice *c, measure kind, const tb_touch_point *from, float deepest,
                              tb_four direction) {
    candidate best = best_of(c->points, worth_of(c, &c->first, kind, from, deepest, direction));
    for (int i = 4; i < c->count; i += 4) {
        group g = load_group(c, i);
        candidate other = best_of(c->points + i, worth_of(c, &g, kind, from, deepest, direction));
        best.point = other.worth > best.worth ? other.point : best.point;
        best.worth = other.worth > best.worth ? other.worth : best.worth;
    }
    return best;
}

TW_INLINE tb_four unit(tb_four a) {
    return a / tb_four_length(a);
}

// On a long thin face the first two points can be neighbours, which leaves none on one side of their line.
// The fourth is then the one farthest outside the triangle. Returns how many there are.
static int add_fourth(const choice *c, const tb_touch_point *kept[TB_MAX_POINTS]) {
    tb_four up = tb_four_cross(kept[1]->b.at - kept[0]->b.at, kept[2]->b.at - kept[0]->b.at);
    candidate best = {NULL, c->near};
    for (int edge = 1; edge < 3; edge++) {
        tb_four outward = unit(tb_four_cross(kept[(edge + 1) % 3]->b.at - kept[edge]->b.at, up));
        candidate other = find_best(c, FROM_PLANE, kept[edge], kept[0]->gap, outward);
        best = other.worth > best.worth ? other : best;
    }
    kept[3] = best.point;
    return 3 + (best.point != NULL);
}

// Keeps the deepest point, the one farthest from it, and the one farthest to each side of their line.
// Returns how many.
TW_INLINE int reduce(const tb_batch *batch, const tb_contact *contact, const tb_touch_point *points,
                     int total, const tb_touch_point *kept[TB_MAX_POINTS]) {
    choice c = {points, total, points->touch, .near = 2 * contact->tolerance};
    c.first = load_group(&c, 0);
    const tb_geometry *b = &batch->geometry[contact->shape_b];
    tb_four slant = (tb_four){0.1F, 0.045F, 0.07F, 0} * (contact->tolerance / (b->lever + b->radius));
    const tb_touch_point *deepest = kept[0] = find_best(&c, DEPTH, points, 0, slant).point; // it decides ties
    float margin = batch->bounds[contact->shape_a].reach + batch->bounds[contact->shape_b].reach;
    c.fade = 0.75F / (margin - deepest->gap > c.near ? margin - deepest->gap : c.near);
    candidate far = find_best(&c, FROM_LINE, deepest, deepest->gap, deepest->b.outward);
    kept[1] = far.point;
    if (!(far.worth > c.near) | (total == 2))
        return 1 + (far.worth > c.near);
    tb_four across = unit(tb_four_cross(deepest->b.outward, far.point->b.at - deepest->b.at));
    candidate left = find_best(&c, FROM_PLANE, deepest, deepest->gap, across),
              right = find_best(&c, FROM_PLANE, deepest, deepest->gap, -across);
    int count = 2;
    kept[count] = left.point;
    count += left.worth > c.near;
    kept[count] = right.point;
    count += right.worth > c.near;
    return count == 3 && total > 3 ? add_fourth(&c, kept) : count;
}

// ---- Storing them ----

static tb_float3 narrow(tw_vec3 a) {
    return (tb_float3){a.x[0], a.y[0], a.z[0]};
}

static void turn_friction(tb_contact *contact, tb_four normal) {
    tw_held_friction old = {tb_spread_vector(tb_load_three(&contact->friction_impulse)),
                            tb_spread_vector(tb_load_three(&contact->friction_torque))},
                     turned = tw_turn_friction(old, tb_spread_vector(tb_load_three(&contact->normal)),
                                               tb_spread_vector(normal));
    contact->friction_impulse = narrow(turned.impulse);
    contact->friction_torque = narrow(turned.torque);
}

// Hands each old point's impulse to the nearest new point, and turns friction into the new normal's frame.
TW_INLINE void carry_impulses(tb_contact *contact, const tb_four anchors[TB_MAX_POINTS], tb_four normal) {
    unsigned pressed = tw_bits(tb_load_four(contact->normal_impulse) > 0);
    tb_four carried = tw_zero();
    if (!pressed)
        contact->friction_impulse = contact->friction_torque = (tb_float3){0, 0, 0};
    else if (tb_three_bits(normal != tb_load_three(&contact->normal)))
        turn_friction(contact, normal);
    tw_vec3 places = tw_transpose(anchors[0], anchors[1], anchors[2], anchors[3]).v;
    while (pressed) {
        int old = tw_next_lane(&pressed);
        tw_vec3 moved = tw_subtract(places, tb_spread_vector(tb_load_four(&contact->points[old].anchor_b)));
        tb_four nearness = -tw_dot(moved, moved);
        int nearest = __builtin_ctz(tw_bits(~(nearness < tb_greatest(nearness))));
        carried += tw_keep((tw_mask){0, 1, 2, 3} == nearest, tw_splat(contact->normal_impulse[old]));
    }
    memcpy(contact->normal_impulse, &carried, sizeof carried);
}

TW_INLINE void store_points(tb_contact *contact, const tb_touch_point *const kept[TB_MAX_POINTS], int count,
                            tb_four normal) {
    // A contact has one radius for each side, which must suit all the points that bear load.
    const tb_touch_point *points[TB_MAX_POINTS];
    tb_four radii = {kept[0]->radius_a, kept[0]->radius_b},
            bearing = tw_splat(kept[0]->gap + 10 * contact->tolerance);
#pragma GCC unroll 4
    for (int i = 0; i < TB_MAX_POINTS; i++) {
        points[i] = kept[i < count ? i : 0];
        tb_four own = {points[i]->radius_a, points[i]->radius_b};
        if (i > 0)
            radii = tw_select((points[i]->gap <= bearing) & (own < radii), own, radii);
    }
    tb_four anchors[TB_MAX_POINTS];
#pragma GCC unroll 4
    for (int i = 0; i < TB_MAX_POINTS; i++)
        anchors[i] = points[i]->b.at - points[i]->b.outward * radii[1];
    carry_impulses(contact, anchors, normal);
#pragma GCC unroll 4
    for (int i = 0; i < TB_MAX_POINTS; i++) {
        const tw_mask vector = {-1, -1, -1, 0}, present = (tw_mask){0} + i < count;
        tb_four on_a = points[i]->a.at - points[i]->a.outward * radii[0];
        on_a = tw_select(present, tw_keep(vector, on_a), (tb_four){0, 0, 0, TB_NO_POINT});
        tb_four on_b = tw_keep(present, tw_select(vector, anchors[i], tw_splat(points[i]->follows_a)));
        memcpy(&contact->points[i], (tb_four[]){on_a, on_b}, sizeof contact->points[i]);
    }
    contact->point_count = count;
    contact->radius_a = radii[0];
    contact->radius_b = radii[1];
}

void tb_store_touch(const tb_batch *batch, tb_contact *contact, const tb_touch *touch, tb_float3 span) {
    const tb_touch_point *points = batch->scratch.collide.touch_points.items + touch->first,
                         *kept[TB_MAX_POINTS] = {points};
    int total = touch->end - touch->first;
    if (total == 1)
        store_points(contact, kept, 1, touch->normal);
    else
        store_points(contact, kept, reduce(batch, contact, points, total, kept), touch->normal);
    contact->normal = tb_float3_of(touch->normal);
    contact->span = span;
}
