#include "sim/collide/meeting.h"

#include "sim/collide/relief.h"
#include "sim/collide/seams.h"

enum { MAX_LOOKS_AHEAD = 6 };

// Patches whose normals differ by less than this make one contact.
#define SAME_NORMAL 1e-3F

// The pair at one time.
typedef struct {
    float time; // s from now
    tb_posture *a, *b;
    tb_four sliding, turning, pull; // of a against b: at the origin, about it, and the acceleration
    tb_view view;
    tb_posture foreseen[2];
} moment;

typedef struct {
    tb_search search;
    tb_batch *batch;
    const tb_contact *contact;
    const tb_ints *neighbours;
    tb_facet_finder *finder;
    tb_side *a, *b;
    tb_nearness near;
    float horizon; // s from now
    bool grounded;
    bool by_relief; // whether that way suits the pair
    moment first, later;
} meeting;

static void set_moment(const meeting *m, float time, moment *at) {
    tb_posture *a = &m->a->now, *b = &m->b->now;
    if (time > 0 && !m->grounded)
        tb_foresee_side(m->a, time, a = &at->foreseen[0]);
    if (time > 0)
        tb_foresee_side(m->b, time, b = &at->foreseen[1]);
    at->time = time;
    at->a = a;
    at->b = b;
    at->turning = a->spin - b->spin;
    at->sliding =
        a->velocity - tb_four_cross(a->spin, a->position) - b->velocity + tb_four_cross(b->spin, b->position);
    at->pull = a->acceleration - b->acceleration;
    if (m->by_relief)
        tb_view_relief(&at->view, a, b, &m->b->core, m->near);
}

static moment *look_at(meeting *m, float time) {
    set_moment(m, time, &m->later);
    return &m->later;
}

// The radius of the ball that a point of a shape can roll as. For a solid of revolution that ball is centred
// on the axis, so that turning about the axis leaves it in place.
TW_INLINE float rolling_radius(const tb_posture *p, tb_four point, tb_four outward) {
    if (!p->rolls)
        return (float)p->collider.shape->radius;
    tb_four axis = p->axes.y, radial = point - p->center;
    radial -= axis * tb_four_dot(radial, axis);
    float square = tb_four_dot(radial, radial), along = tb_four_dot(radial, outward);
    return along * fabsf(along) > 0.49F * square ? square / along : (float)p->collider.shape->radius;
}

// The acceleration with which a point of the surface draws back as its body turns.
static float swerve_of(const tb_posture *p, tb_four point, tb_four outward) {
    tb_four anchor = point - outward * rolling_radius(p, point, outward);
    return -tb_four_dot(outward, tb_four_cross(p->spin, tb_four_cross(p->spin, anchor - p->position)));
}

TW_INLINE float approach_of(const moment *at, tb_four normal, const tb_patch_point *spot) {
    return tb_four_dot(normal, at->sliding + tb_four_cross(at->turning, spot->on_b));
}

// False for a point that, followed back to the start, would show an overlap that was never there.
static bool is_real(const meeting *m, const moment *at, tb_four normal, const tb_patch_point *spot) {
    float elapsed = at->time - m->first.time, pull = tb_four_dot(normal, at->pull);
    float before = spot->gap + (approach_of(at, normal, spot) - 0.5F * pull * elapsed) * elapsed;
    return before >= 0 ||
           before + 0.5F * elapsed * elapsed *
                        (swerve_of(at->a, spot->on_b, normal) + swerve_of(at->b, spot->on_b, -normal)) >=
               0;
}

// How long until a point touches. It may be infinite where that is after the horizon.
TW_INLINE float time_for_spot(const meeting *m, const moment *at, tb_four normal,
                              const tb_patch_point *spot) {
    float pull = tb_four_dot(normal, at->pull), approach = approach_of(at, normal, spot),
          left = m->horizon - at->time;
    if ((approach + 0.25F * (pull + fabsf(pull)) * left) * left < spot->gap)
        return INFINITY;
    float square = approach * approach + 2 * pull * spot->gap;
    return square >= 0 && approach + sqrtf(square) > 0 ? 2 * spot->gap / (approach + sqrtf(square))
                                                       : INFINITY;
}

// How long until the patch touches; infinite if it does already. Drops the points that are not real.
TW_INLINE float time_to_touch(const meeting *m, const moment *at, tb_patch *patch) {
    if (patch->gap <= 0.1 * m->near.tolerance)
        return INFINITY;
    tb_four normal = tb_four_of(patch->normal);
    float soonest = INFINITY;
    for (int i = 0; i < patch->count; i++) {
        float time = time_for_spot(m, at, normal, &patch->spots[i]);
        soonest = time < soonest ? time : soonest;
    }
    if (at == &m->first)
        return soonest;
    int kept = 0;
    for (int i = 0; i < patch->count; i++)
        if (is_real(m, at, normal, &patch->spots[i]))
            patch->spots[kept++] = patch->spots[i];
    patch->count = kept;
    return soonest;
}

static void smooth(const meeting *m, const moment *at, tb_patch *patch) {
    tb_colliders *colliders = &m->batch->scratch.collide.neighbour_colliders;
    if (m->neighbours->count == 0 || (m->neighbours->count == 1 && at->a->collider.triangle < 0))
        return;
    for (int i = m->grounded ? colliders->count : 0; i < m->neighbours->count; i++) {
        TB_RESIZE(*colliders, i + 1);
        colliders->items[i] = tb_neighbour_collider(m->batch, m->contact, at->a, m->neighbours->items[i]);
    }
    tb_smooth_seam(&at->a->collider, &at->b->collider, colliders->items, colliders->count, m->near, patch);
}

// The solver takes a fixed surface to be still, and pushes out a steady share of an overlap in each substep.
// A deforming one is set as far ahead as that push lags behind it.
static float lead_of(const meeting *m, const tb_collider *collider, tb_vec3 point, tb_vec3 normal) {
    const double lag = 1 + 40 / TB_PI; // substeps
    tb_shape later = *collider->shape;
    tb_collider moved = *collider;
    later.time += 1 / (m->batch->worlds[m->contact->world].model->settings.rate * m->batch->substeps);
    moved.shape = &later;
    tb_choose_triangle(&moved, collider->triangle);
    tb_vec3 local = tb_into_collider(collider, tb_subtract(point, collider->center)), shift = {0};
    double total = 0;
    for (int i = 0; i < 3; i++) {
        double weight = tb_length(tb_cross(tb_subtract(collider->corners[(i + 1) % 3], local),
                                           tb_subtract(collider->corners[(i + 2) % 3], local)));
        shift = tb_add_scaled(shift, tb_subtract(moved.corners[i], collider->corners[i]), weight);
        total += weight;
    }
    return total > 0 ? (float)(lag * tb_max(tb_dot(tb_out_of_collider(collider, shift), normal) / total, 0))
                     : 0;
}

TW_INLINE int touch_for(tb_collide_scratch *scratch, tb_four normal, float gap) {
    int index = 0;
    for (; index < scratch->touches.count; index++) {
        tb_four difference = scratch->touches.items[index].normal - normal;
        if (tb_four_dot(difference, difference) < SAME_NORMAL * SAME_NORMAL)
            break;
    }
    if (index == scratch->touches.count)
        TB_PUSH(scratch->touches, (tb_touch){normal, gap, .first = scratch->touch_points.count});
    tb_touch *touch = &scratch->touches.items[index];
    if (gap < touch->gap) {
        touch->normal = normal;
        touch->gap = gap;
    }
    return index;
}

TW_INLINE void record(const meeting *m, const moment *at, const tb_patch *patch) {
    tb_collide_scratch *scratch = &m->batch->scratch.collide;
    const tb_posture *a = at->a, *b = at->b;
    tb_four normal = tb_four_of(patch->normal), outward_b = tb_apply_basis(&b->into_body, -normal);
    int touch = touch_for(scratch, normal, (float)patch->gap), first = scratch->touch_points.count;
    TB_RESIZE(scratch->touch_points, first + patch->count);
    scratch->touches.items[touch].end = first + patch->count;
    for (int i = 0; i < patch->count; i++) {
        const tb_patch_point *spot = &patch->spots[i];
        tb_touch_point *point = &scratch->touch_points.items[first + i];
        float gap = spot->gap;
        if (a->collider.shape->frame_rate > 0)
            gap -= lead_of(m, &a->collider, tb_vec3_of(spot->on_b - normal * gap), patch->normal);
        tb_four on_a = spot->on_b - normal * gap;
        point->touch = touch;
        point->follows_a = spot->follows_a;
        point->gap = gap;
        point->b = (tb_surface_point){tb_apply_basis(&b->into_body, spot->on_b - b->position), outward_b};
        point->radius_b = rolling_radius(b, spot->on_b, -normal);
        point->a = m->grounded ? (tb_surface_point){on_a, normal}
                               : (tb_surface_point){tb_apply_basis(&a->into_body, on_a - a->position),
                                                    tb_apply_basis(&a->into_body, normal)};
        point->radius_a = m->grounded ? (float)a->collider.shape->radius : rolling_radius(a, on_a, normal);
    }
}

// Returns how long after the moment the patch touches; infinite if it does already.
static float look(const meeting *m, const moment *at, tb_arc arc, tb_patch *patch) {
    const tb_collider *a = &at->a->collider, *b = &at->b->collider;
    tb_vec3 hint = m->contact->point_count ? tb_direction_of(tb_to_vec3(m->contact->normal)) : TB_ZERO;
    if (a->triangle >= 0) {
        hint = tb_face_normal(a, 0);
        tb_vec3 heart = tb_collider_point(b, tb_shape_heart(b->shape));
        if (tb_dot(hint, tb_subtract(heart, tb_collider_point(a, a->corners[0]))) < 0)
            hint = tb_negate(hint);
    }
    tb_find_patch(a, b, arc, hint, m->near, patch);
    return time_to_touch(m, at, patch);
}

static void meet_colliders(meeting *m) {
    bool torus = m->a->now.collider.shape->type == TB_TORUS || m->b->now.collider.shape->type == TB_TORUS;
    for (int arc = 0; arc < (torus ? TB_ARCS : 1); arc++) {
        tb_patch patch;
        const moment *at = &m->first;
        for (int i = 0;; i++) {
            float time = at->time + look(m, at, (tb_arc){arc, false}, &patch);
            if (i == MAX_LOOKS_AHEAD || !(time <= m->horizon))
                break;
            at = look_at(m, time);
        }
        if (torus && patch.count)
            look(m, at, (tb_arc){arc, true}, &patch);
        smooth(m, at, &patch);
        if (patch.count)
            record(m, at, &patch);
        else
            m->batch->scratch.collide.parting = tb_to_float3(patch.normal);
    }
}

// At least the greatest dot(direction, point) over the shape.
TW_INLINE float reach_along(const tb_posture *p, const tb_core *core, tb_four direction) {
    tb_basis into_own = tb_invert_basis(&p->axes);
    tb_four own = tb_apply_basis(&into_own, direction);
    return tb_four_dot(own, tb_core_support(core, own)) + tb_four_dot(direction, p->center) + core->radius +
           1e-6F * tb_greatest(core->half + tw_abs(p->center))[0];
}

// Two shapes that were apart are mostly still so along the same normal.
static bool is_still_apart(const meeting *m) {
    tb_four normal = tb_load_three(&m->contact->normal);
    return !m->contact->point_count && m->a->core.type != TB_PLANE &&
           -reach_along(m->first.a, &m->a->core, normal) - reach_along(m->first.b, &m->b->core, -normal) >
               m->near.margin;
}

static bool meet_feature(meeting *m, const tb_facet *facet, int feature) {
    tb_patch patch;
    tb_patch_point lead;
    tb_facet later[1 + TB_SPARE_FACETS];
    moment *at = &m->first;
    int triangle = facet->triangle;
    for (int i = 0;; i++) {
        if (!tb_find_relief_patch(facet, feature, &patch, &lead))
            return false;
        if (lead.gap == INFINITY)
            return true;
        float wait = time_to_touch(m, at, &patch);
        if (lead.gap > 0.1 * m->near.tolerance)
            wait = (float)tb_min(wait, time_for_spot(m, at, tb_four_of(patch.normal), &lead));
        if (i == MAX_LOOKS_AHEAD || !(at->time + wait <= m->horizon))
            break;
        at = look_at(m, at->time + wait);
        if (!m->finder(&at->view, &triangle, 1, false, later, &(int){0}))
            return true;
        if (!tb_open_facet(&at->view, later))
            return false;
        if (!(later->features >> feature & 1))
            return true;
        facet = later;
    }
    if (patch.count && m->neighbours->count > 1) {
        tb_choose_triangle(&at->a->collider, triangle);
        smooth(m, at, &patch);
    }
    if (patch.count)
        record(m, at, &patch);
    return true;
}

// Returns false if the triangle needs the general way.
TW_INLINE bool meet_facet(meeting *m, tb_facet *facet) {
    if (!tb_open_facet(&m->first.view, facet))
        return false;
    for (unsigned features = facet->features; features;)
        if (!meet_feature(m, facet, tw_next_lane(&features)))
            return false;
    return true;
}

// Most of the triangles that a search finds are out of reach.
static void meet_triangle(tb_search *search, int triangle) {
    meeting *m = (meeting *)search;
    const tb_collider *a = &m->first.a->collider, *b = &m->first.b->collider;
    tb_choose_triangle(&m->a->now.collider, triangle);
    tb_choose_triangle(&m->first.a->collider, triangle);
    if (b->shape->type == TB_SPHERE ||
        !tb_surely_beyond(a, b, tb_part_point(a, b->center).normal, m->near.margin))
        meet_colliders(m);
}

static void meet_relief(meeting *m) {
    tb_collide_scratch *scratch = &m->batch->scratch.collide;
    tb_ints *triangles = &scratch->triangles, *listed = &scratch->nodes;
    while (scratch->memos.count <= m->contact->shape_b)
        TB_PUSH(scratch->memos, (tb_tree_memo){0});
    tb_list_relief(&m->first.view, &scratch->memos.items[m->contact->shape_b], triangles, &scratch->nodes);
    TB_RESERVE(scratch->facets, triangles->count + TB_SPARE_FACETS);
    TB_RESERVE(*listed, triangles->count);
    tb_facet *facets = scratch->facets.items;
    int count = m->finder(&m->first.view, triangles->items, triangles->count, true, facets, listed->items);
    for (const int *index = listed->items; index < listed->items + count; index++)
        if (!meet_facet(m, &facets[*index]))
            meet_triangle(&m->search, facets[*index].triangle);
}

// A body keeps to its course within about its thickness, or else its contacts are made again.
static void search_mesh(meeting *m, double thickness) {
    const tb_collider *a = &m->first.a->collider;
    double lasting = m->contact->substep * (double)(m->batch->substeps - m->batch->substep);
    tb_vec3 velocity = tb_vec3_of(m->b->now.velocity);
    double speed = tb_length(velocity), straying = m->near.margin - speed * lasting + 2 * thickness;
    m->search = (tb_search){.range = m->near.margin, .visit = meet_triangle};
    tb_aim_search(&m->search, a, &m->first.b->collider);
    if (straying < m->near.margin && speed <= m->batch->bounds[m->contact->shape_b].speed * 1.001) {
        m->search.travel = tb_into_collider(a, tb_scale(velocity, lasting));
        m->search.half = tb_add(m->search.half, (tb_vec3){straying, straying, straying});
        m->search.range = 1;
    }
    tb_search_mesh(a->shape->mesh, a->shape->scale, &m->search);
}

void tb_meet_shapes(tb_batch *batch, const tb_contact *contact, float horizon, const tb_ints *neighbours,
                    tb_facet_finder *finder) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    const tb_geometry *a = &batch->geometry[contact->shape_a], *b = &batch->geometry[contact->shape_b];
    scratch->touches.count = scratch->touch_points.count = scratch->neighbour_colliders.count = 0;
    scratch->parting = contact->normal;
    meeting m;
    m.batch = batch;
    m.contact = contact;
    m.neighbours = neighbours;
    m.finder = finder;
    m.near =
        (tb_nearness){(double)batch->bounds[contact->shape_a].reach + batch->bounds[contact->shape_b].reach,
                      contact->tolerance};
    m.horizon = a->discrete || b->discrete ? -1 : horizon;
    m.grounded = contact->body_a == batch->ground;
    m.a = tb_load_side(batch, contact, contact->shape_a);
    m.b = tb_load_side(batch, contact, contact->shape_b);
    m.by_relief = a->type == TB_MESH && m.a->now.collider.shape->mesh->borders && b->type != TB_TORUS &&
                  m.near.margin < b->thickness;
    set_moment(&m, (float)tb_max(batch->pose[a->body].struck_at, batch->pose[b->body].struck_at), &m.first);
    if (m.by_relief) {
        meet_relief(&m);
    } else if (a->type == TB_MESH) {
        search_mesh(&m, b->thickness);
    } else if (!is_still_apart(&m)) {
        meet_colliders(&m);
    }
}
