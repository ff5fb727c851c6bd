#include "sim/collide/meeting.h"

#include "sim/collide/relief.h"
#include "sim/collide/seams.h"

enum { MAX_LOOKS_AHEAD = 6 };

// Patches whose normals are this alike make one contact.
#define SAME_NORMAL (1 - 5e-7)

typedef struct {
    tb_shape deformed; // a copy at the present time, of a mesh that deforms
    tb_collider collider;
    tb_transform place;     // of the shape in the body's principal frame
    tb_transform now, then; // of that frame: at present, and at the time being looked at
    tb_vec3 velocity, spin, acceleration;
} side;

typedef struct {
    tb_search search;
    tb_batch *batch;
    const tb_contact *contact;
    const tb_ints *neighbours;
    side a, b;
    tb_nearness near;
    double start, horizon, time; // s from now
    bool by_relief;              // whether that way suits the pair
    tb_relief_memory relief;
} meeting;

static tb_transform body_frame(const tb_batch *batch, int body, tb_vec3 origin) {
    return (tb_transform){
        tb_add(tb_subtract(batch->position[body], origin), tb_to_vec3(batch->pose[body].shift)),
        tb_quat_normalize(tb_to_quat(batch->pose[body].rotation))};
}

static tb_transform place_in_body(const tb_batch *batch, int shape) {
    if (!batch->geometry[shape].displaced)
        return (tb_transform){.rotation = TB_NO_ROTATION};
    const tb_shape *own = tb_model_shape(batch, shape);
    return tb_relative(batch->worlds[shape / batch->shape_stride].model->bodies.items[own->body].principal,
                       own->place);
}

static void load_side(const tb_batch *batch, const tb_contact *contact, int shape, side *s) {
    int body = batch->geometry[shape].body;
    const tb_shape *own = tb_model_shape(batch, shape);
    if (own->frame_rate > 0) {
        s->deformed = *own;
        s->deformed.time = tb_substep_time(batch, &batch->worlds[contact->world]);
        own = &s->deformed;
    }
    s->place = place_in_body(batch, shape);
    s->now = s->then = body_frame(batch, body, batch->position[contact->body_b]);
    s->collider = tb_collider_of(own, tb_attach(s->now, s->place));
    if (own->type == TB_PLANE && contact->body_a == batch->ground)
        s->collider.axes[1] = batch->plane_normal[shape];
    s->velocity = tb_to_vec3(batch->motion[body].velocity);
    s->spin = tb_to_vec3(batch->motion[body].spin);
    s->acceleration = TB_ZERO;
    if (!tb_is_pushed(batch, body))
        return;
    // As tw_load_forecast.
    tb_vec3 gravity = tb_to_vec3(batch->constants[body].half_kick),
            kick = tb_add(gravity, tb_to_vec3(batch->carry[body].support));
    double weight = tb_length(gravity), size = tb_length(kick);
    s->acceleration = tb_scale(kick, (size > weight ? weight / size : 1) * 2 / contact->substep);
}

static void advance(side *s, double time) {
    double spin = tb_length(s->spin);
    s->then.position =
        tb_add_scaled(s->now.position, tb_add_scaled(s->velocity, s->acceleration, time / 2), time);
    s->then.rotation = spin * time > 0
                           ? tb_compose(tb_axis_angle(tb_normalize(s->spin), spin * time), s->now.rotation)
                           : s->now.rotation;
    tb_place_collider(&s->collider, tb_attach(s->then, s->place));
}

static void look_at(meeting *m, double time) {
    if (time == m->time)
        return;
    m->time = time;
    m->relief.peak = 0;
    if (m->contact->body_a != m->batch->ground)
        advance(&m->a, time);
    advance(&m->b, time);
}

static tb_vec3 velocity_at(const side *s, tb_vec3 point, double time) {
    return tb_add(tb_add_scaled(s->velocity, s->acceleration, time),
                  tb_cross(s->spin, tb_subtract(point, s->then.position)));
}

// The radius of the ball that a point of a shape can roll as. For a solid of revolution that ball is centred
// on the axis, so that turning about the axis leaves it in place.
static double rolling_radius(const tb_collider *collider, tb_vec3 point, tb_vec3 outward) {
    const tb_shape *shape = collider->shape;
    if (shape->type < TB_CYLINDER || shape->type > TB_ELLIPSOID || shape->half.x != shape->half.z)
        return shape->radius;
    tb_vec3 radial = tb_subtract(point, collider->center);
    radial = tb_add_scaled(radial, collider->axes[1], -tb_dot(radial, collider->axes[1]));
    double length = tb_length(radial), along = tb_dot(radial, outward);
    return along > 0.7 * length ? length * length / along : shape->radius;
}

// The acceleration with which a point of the surface draws back as its body turns.
static double swerve_of(const side *s, tb_vec3 point, tb_vec3 outward) {
    tb_vec3 anchor = tb_add_scaled(point, outward, -rolling_radius(&s->collider, point, outward));
    return -tb_dot(outward, tb_cross(s->spin, tb_cross(s->spin, tb_subtract(anchor, s->then.position))));
}

// How long until a point touches. `real` is cleared if, followed back to the start, it would show an overlap
// that was never there.
static double time_for_spot(const meeting *m, tb_vec3 normal, const tb_patch_point *spot, bool *real) {
    double pull = tb_dot(normal, tb_subtract(m->a.acceleration, m->b.acceleration)),
           elapsed = m->time - m->start;
    double approach = tb_dot(normal, tb_subtract(velocity_at(&m->a, spot->on_b, m->time),
                                                 velocity_at(&m->b, spot->on_b, m->time)));
    double square = approach * approach + 2 * pull * spot->gap;
    double before = spot->gap + (approach - 0.5 * pull * elapsed) * elapsed;
    *real = before >= 0 || before + 0.5 * elapsed * elapsed *
                                        (swerve_of(&m->a, spot->on_b, normal) +
                                         swerve_of(&m->b, spot->on_b, tb_negate(normal))) >=
                               0;
    return square >= 0 && approach + sqrt(square) > 0 ? 2 * spot->gap / (approach + sqrt(square)) : INFINITY;
}

// How long until the patch touches; infinite if it does already. Drops the points that are not real.
static double time_to_touch(const meeting *m, tb_patch *patch) {
    if (patch->gap <= 0.1 * m->near.tolerance)
        return INFINITY;
    double soonest = INFINITY;
    int kept = 0;
    for (int i = 0; i < patch->count; i++) {
        bool real = false;
        soonest = tb_min(soonest, time_for_spot(m, patch->normal, &patch->spots[i], &real));
        if (real)
            patch->spots[kept++] = patch->spots[i];
    }
    patch->count = kept;
    return soonest;
}

static void smooth(const meeting *m, tb_patch *patch) {
    tb_batch *batch = m->batch;
    tb_colliders *colliders = &batch->scratch.collide.neighbour_colliders;
    if (m->neighbours->count == 0 || (m->neighbours->count == 1 && m->a.collider.triangle < 0))
        return;
    bool grounded = m->contact->body_a == batch->ground;
    for (int i = grounded ? colliders->count : 0; i < m->neighbours->count; i++) {
        int shape = m->neighbours->items[i];
        tb_transform frame =
            grounded ? body_frame(batch, batch->geometry[shape].body, batch->position[m->contact->body_b])
                     : m->a.then;
        TB_RESIZE(*colliders, i + 1);
        colliders->items[i] =
            tb_collider_of(shape == m->contact->shape_a ? m->a.collider.shape : tb_model_shape(batch, shape),
                           tb_attach(frame, place_in_body(batch, shape)));
    }
    tb_smooth_seam(&m->a.collider, &m->b.collider, colliders->items, colliders->count, m->near, patch);
}

// The solver takes a fixed surface to be still, and pushes out a steady share of an overlap in each substep.
// A deforming one is set as far ahead as that push lags behind it.
static double lead_of(const meeting *m, tb_vec3 point, tb_vec3 normal) {
    const double lag = 1 + 40 / TB_PI; // substeps
    const tb_collider *collider = &m->a.collider;
    if (!(collider->shape->frame_rate > 0))
        return 0;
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
    return total > 0 ? lag * tb_max(tb_dot(tb_out_of_collider(collider, shift), normal) / total, 0) : 0;
}

static int touch_for(tb_collide_scratch *scratch, const tb_patch *patch) {
    int index = 0;
    while (index < scratch->touches.count &&
           tb_dot(scratch->touches.items[index].normal, patch->normal) < SAME_NORMAL)
        index++;
    if (index == scratch->touches.count)
        TB_PUSH(scratch->touches,
                (tb_touch){patch->normal, patch->gap, .first = scratch->touch_points.count});
    tb_touch *touch = &scratch->touches.items[index];
    if (patch->gap < touch->gap) {
        touch->normal = patch->normal;
        touch->gap = patch->gap;
    }
    touch->end = scratch->touch_points.count + patch->count;
    return index;
}

static void record(const meeting *m, const tb_patch *patch) {
    tb_collide_scratch *scratch = &m->batch->scratch.collide;
    int touch = touch_for(scratch, patch);
    bool grounded = m->contact->body_a == m->batch->ground;
    tb_vec3 normal = patch->normal, outward_b = tb_unrotate(m->b.then.rotation, tb_negate(normal));
    for (const tb_patch_point *spot = patch->spots; spot < patch->spots + patch->count; spot++) {
        tb_vec3 on_a = tb_add_scaled(spot->on_b, normal, -spot->gap);
        on_a = tb_add_scaled(on_a, normal, lead_of(m, on_a, normal));
        tb_touch_point point = {
            .touch = touch,
            .follows_a = spot->follows_a,
            .gap = tb_dot(normal, tb_subtract(spot->on_b, on_a)),
            .a = {on_a, normal, m->a.collider.shape->radius},
            .b = {tb_to_local(m->b.then, spot->on_b), outward_b,
                  rolling_radius(&m->b.collider, spot->on_b, tb_negate(normal))},
        };
        if (!grounded)
            point.a =
                (tb_surface_point){tb_to_local(m->a.then, on_a), tb_unrotate(m->a.then.rotation, normal),
                                   rolling_radius(&m->a.collider, on_a, normal)};
        TB_PUSH(scratch->touch_points, point);
    }
}

// Returns how long after `time` the patch touches; infinite if it does already.
static double look(meeting *m, double time, tb_arc arc, tb_patch *patch) {
    tb_vec3 hint = m->contact->point_count ? tb_normalize(tb_to_vec3(m->contact->normal)) : TB_ZERO;
    look_at(m, time);
    if (m->a.collider.triangle >= 0) {
        const tb_collider *a = &m->a.collider;
        hint = tb_face_normal(a, 0);
        if (tb_dot(hint, tb_subtract(m->b.collider.center, tb_collider_point(a, a->corners[0]))) < 0)
            hint = tb_negate(hint);
    }
    tb_find_patch(&m->a.collider, &m->b.collider, arc, hint, m->near, patch);
    return time_to_touch(m, patch);
}

static void meet_colliders(meeting *m) {
    bool torus = m->a.collider.shape->type == TB_TORUS || m->b.collider.shape->type == TB_TORUS;
    for (int arc = 0; arc < (torus ? TB_ARCS : 1); arc++) {
        tb_patch patch;
        double time = m->start;
        for (int i = 0; i == 0 || (i <= MAX_LOOKS_AHEAD && time <= m->horizon); i++)
            time += look(m, time, (tb_arc){arc, false}, &patch);
        if (torus && patch.count)
            look(m, m->time, (tb_arc){arc, true}, &patch);
        smooth(m, &patch);
        if (patch.count)
            record(m, &patch);
        else
            m->batch->scratch.collide.parting = patch.normal;
    }
}

// Two shapes that were apart are mostly still so along the same normal.
static bool is_still_apart(meeting *m) {
    look_at(m, m->start);
    return !m->contact->point_count && m->a.collider.shape->type != TB_PLANE &&
           tb_gap_along(&m->a.collider, &m->b.collider, tb_to_vec3(m->contact->normal)) > m->near.margin;
}

// Returns false if the triangle needs the general way.
static bool meet_relief(meeting *m) {
    tb_patch patch;
    tb_patch_point lead;
    double time = m->start;
    for (int i = 0; i == 0 || (i <= MAX_LOOKS_AHEAD && time <= m->horizon); i++) {
        look_at(m, time);
        if (!tb_find_relief_patch(&m->a.collider, &m->b.collider, m->near, &m->relief, &patch, &lead))
            return false;
        bool real = false, waits = lead.gap > 0.1 * m->near.tolerance && lead.gap <= m->near.margin;
        time += tb_min(patch.count ? time_to_touch(m, &patch) : INFINITY,
                       waits ? time_for_spot(m, patch.normal, &lead, &real) : INFINITY);
    }
    if (m->neighbours->count > 1)
        smooth(m, &patch);
    if (patch.count)
        record(m, &patch);
    return true;
}

// Most of the triangles that the search finds are out of reach.
static void meet_triangle(tb_search *search, int triangle) {
    meeting *m = (meeting *)search;
    const tb_collider *a = &m->a.collider, *b = &m->b.collider;
    tb_choose_triangle(&m->a.collider, triangle);
    if (!tb_triangle_in_range(a, search) || (m->by_relief && meet_relief(m)))
        return;
    look_at(m, m->start);
    if (b->shape->type == TB_SPHERE ||
        !tb_surely_beyond(a, b, tb_part_point(a, b->center).normal, m->near.margin))
        meet_colliders(m);
}

// A body keeps to its course within about its thickness, or else its contacts are made again.
static void meet_mesh(meeting *m, double thickness) {
    const tb_shape *shape = m->a.collider.shape;
    const tb_bounds *bounds = &m->batch->bounds[m->contact->shape_b];
    double lasting = m->contact->substep * (double)(m->batch->substeps - m->batch->substep);
    double speed = tb_length(m->b.velocity), straying = m->near.margin - speed * lasting + 2 * thickness;
    look_at(m, m->start);
    m->by_relief =
        shape->mesh->borders && m->b.collider.shape->type != TB_TORUS && m->near.margin < thickness;
    m->relief.peak = 0;
    m->search = (tb_search){.range = m->near.margin, .visit = meet_triangle};
    tb_aim_search(&m->search, &m->a.collider, &m->b.collider);
    if (straying < m->near.margin && speed <= bounds->speed * 1.001) {
        m->search.travel = tb_into_collider(&m->a.collider, tb_scale(m->b.velocity, lasting));
        m->search.half = tb_add(m->search.half, (tb_vec3){straying, straying, straying});
        m->search.range = 1;
    }
    tb_search_mesh(shape->mesh, shape->scale, &m->search);
}

void tb_meet_shapes(tb_batch *batch, const tb_contact *contact, double horizon, const tb_ints *neighbours) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    const tb_geometry *a = &batch->geometry[contact->shape_a], *b = &batch->geometry[contact->shape_b];
    scratch->touches.count = scratch->touch_points.count = scratch->neighbour_colliders.count = 0;
    scratch->parting = tb_to_vec3(contact->normal);
    meeting m;
    m.batch = batch;
    m.contact = contact;
    m.neighbours = neighbours;
    m.near =
        (tb_nearness){(double)batch->bounds[contact->shape_a].reach + batch->bounds[contact->shape_b].reach,
                      contact->tolerance};
    m.start = tb_max(batch->pose[a->body].struck_at, batch->pose[b->body].struck_at);
    m.horizon = a->discrete || b->discrete ? -1 : horizon;
    m.time = 0;
    load_side(batch, contact, contact->shape_a, &m.a);
    load_side(batch, contact, contact->shape_b, &m.b);
    if (a->type == TB_MESH)
        meet_mesh(&m, b->thickness);
    else if (!is_still_apart(&m))
        meet_colliders(&m);
}
