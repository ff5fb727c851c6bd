// Runs each queue of pairs through its kernel, and turns the manifolds into contacts.
//
// A pair that is apart but will touch within the step is collided again at the moment when its manifold
// predicts that it will, until that settles. This is Newton's method on the distance. It gives a glancing
// hit its true normal, and lets a near miss pass.
#include "sim/collide/collide.h"
#include "sim/collide/contacts.h"
#include "sim/collide/general.h"
#include "sim/collide/kernels.h"

enum { MAX_LOOKS_AHEAD = 6 };

// One body of each pair, posed at the job's time.
typedef struct {
    int shapes[TB_LANES], bodies[TB_LANES];
    int displaced;
    tw_pose pose;
    tw_matrix axes;
    tw_vec3 shape_offset; // from the body's centre to the shape's
    tw_motion motion;     // these two only once `load_motions` has run
    tw_vec3 acceleration;
} side;

typedef struct {
    int jobs[TB_LANES], contacts[TB_LANES];
    tw_mask grounded;
    tw_shape shape_a;
    side a, b;
    bool has_motions;
    tw_vec3 span;         // between the bodies' positions
    tw_float time, start; // s from now: of the poses, and from which the poses are meaningful
    tw_manifold manifold;
} pairs;

static void load_motions(const tb_batch *batch, pairs *p) {
    if (p->has_motions)
        return;
    p->has_motions = true;
    tw_float substep = TW_GATHER(batch->contacts.items, p->contacts, normal).w;
    for (side *s = &p->a; s; s = s == &p->a ? &p->b : NULL) {
        s->motion = tw_load_motion(batch->motion, s->bodies);
        s->acceleration = tw_load_forecast(batch, s->bodies, substep).acceleration;
    }
}

TW_INLINE void advance(side *s, tw_float time) {
    tw_vec3 mean = tw_add_scaled(s->motion.linear, s->acceleration, 0.5F * time);
    s->pose.shift = tw_add_scaled(s->pose.shift, mean, time);
    s->pose.rotation = tw_compose(tw_turn(tw_scale(s->motion.angular, time)), s->pose.rotation);
    s->motion.linear = tw_add_scaled(s->motion.linear, s->acceleration, time);
}

static void load_pairs(const tb_batch *batch, const tb_jobs *queue, int first, pairs *p) {
    p->a.displaced = p->b.displaced = 0;
    p->has_motions = false;
    int grounded[TB_LANES];
    for (int lane = 0; lane < TB_LANES; lane++) {
        p->jobs[lane] = first + lane < queue->count ? first + lane : queue->count - 1;
        p->contacts[lane] = queue->items[p->jobs[lane]].contact;
        const tb_contact *contact = &batch->contacts.items[p->contacts[lane]];
        const tb_geometry *a = &batch->geometry[contact->shape_a], *b = &batch->geometry[contact->shape_b];
        p->a.shapes[lane] = contact->shape_a;
        p->b.shapes[lane] = contact->shape_b;
        p->a.bodies[lane] = a->body;
        p->b.bodies[lane] = b->body;
        p->a.displaced |= a->displaced;
        p->b.displaced |= b->displaced;
        grounded[lane] = -(contact->body_a == batch->ground);
    }
    memcpy(&p->grounded, grounded, sizeof grounded);
    tw_quad job = TW_GATHER(queue->items, p->jobs, span);
    tw_quad shift_a = TW_GATHER(batch->pose, p->a.bodies, shift),
            shift_b = TW_GATHER(batch->pose, p->b.bodies, shift);
    p->a.pose = (tw_pose){shift_a.v, TW_GATHER(batch->pose, p->a.bodies, rotation)};
    p->b.pose = (tw_pose){shift_b.v, TW_GATHER(batch->pose, p->b.bodies, rotation)};
    p->span = job.v;
    p->start = tw_max(shift_a.w, shift_b.w);
    p->time = tw_max(job.w, p->start);
    if (tw_any(p->time > 0)) {
        load_motions(batch, p);
        advance(&p->a, p->time);
        advance(&p->b, p->time);
    }
}

TW_INLINE void place_shape(const tb_batch *batch, side *s, tw_shape *shape) {
    tw_quad core = TW_GATHER(batch->geometry, s->shapes, half);
    s->axes = tw_axes(s->pose.rotation);
    s->shape_offset = tw_zero3();
    *shape = (tw_shape){s->axes, core.v, core.w};
    if (s->displaced) {
        s->shape_offset = tw_apply(s->axes, TW_GATHER(batch->geometry, s->shapes, position).v);
        shape->axes = tw_axes(tw_compose(s->pose.rotation, TW_GATHER(batch->geometry, s->shapes, rotation)));
    }
}

// Leaves the points on b's core measured from the centre of b's body, and those past the margin absent.
static void collide(const tb_batch *batch, pairs *p, tb_collision_kernel *kernel, bool flipped) {
    tw_pair pair;
    place_shape(batch, &p->a, flipped ? &pair.b : &pair.a);
    place_shape(batch, &p->b, flipped ? &pair.a : &pair.b);
    p->shape_a = flipped ? pair.b : pair.a;
    tw_vec3 offset = tw_add(p->span, tw_subtract(tw_add(p->b.pose.shift, p->b.shape_offset),
                                                 tw_add(p->a.pose.shift, p->a.shape_offset)));
    pair.offset = flipped ? tw_negate(offset) : offset;
    pair.margin = TW_GATHER(batch->bounds, p->a.shapes, low).w + TW_GATHER(batch->bounds, p->b.shapes, low).w;
    tw_manifold *manifold = &p->manifold;
    kernel(&pair, manifold);
    if (flipped)
        manifold->normal = tw_negate(manifold->normal);
    for (int i = 0; i < manifold->count; i++) {
        tw_manifold_point *point = &manifold->points[i];
        tw_mask present = point->gap <= pair.margin;
        if (flipped) {
            tw_float between_cores = tw_keep(present, point->gap) + (pair.a.radius + pair.b.radius);
            point->on_b = tw_add_scaled(tw_subtract(point->on_b, offset), manifold->normal, between_cores);
            point->follows_a = ~point->follows_a;
        }
        point->on_b = tw_add(point->on_b, p->b.shape_offset);
        point->gap = tw_select(present, point->gap, tw_splat(TB_NO_POINT));
    }
}

TW_INLINE tw_vec3 between_centers(const pairs *p) {
    return tw_add(p->span, tw_subtract(p->b.pose.shift, p->a.pose.shift));
}

// Queues again the pairs that will touch later, and drops the points of those that turn out to pass.
static void look_ahead(const tb_batch *batch, pairs *p, const tb_jobs *queue, unsigned lanes) {
    tw_manifold *manifold = &p->manifold;
    tw_float nearest = tw_splat(TB_NO_POINT),
             tolerance = TW_GATHER(batch->contacts.items, p->contacts, span).w;
    for (int i = 0; i < manifold->count; i++)
        nearest = tw_min(nearest, manifold->points[i].gap);
    tw_mask apart = (nearest > 0.1F * tolerance) & (nearest < TB_NO_POINT);
    if (!tw_any(apart))
        return;

    load_motions(batch, p);
    tw_vec3 normal = manifold->normal, turning = tw_subtract(p->b.motion.angular, p->a.motion.angular);
    tw_vec3 sliding = tw_subtract(tw_subtract(p->b.motion.linear, p->a.motion.linear),
                                  tw_cross(p->a.motion.angular, between_centers(p)));
    tw_float pull = tw_dot(normal, tw_subtract(p->a.acceleration, p->b.acceleration));
    tw_float soonest = tw_splat(TB_NO_POINT), elapsed = p->time - p->start;
    for (int i = 0; i < manifold->count; i++) {
        tw_manifold_point *point = &manifold->points[i];
        tw_float approach = -tw_dot(normal, tw_add(sliding, tw_cross(turning, point->on_b)));
        soonest = tw_min(soonest, tw_time_to_touch(point->gap, approach, pull).time);
        // Followed back to the start, such a point would show an overlap that was never there.
        tw_mask passed = apart & (point->gap + (approach - 0.5F * pull * elapsed) * elapsed < 0);
        point->gap = tw_select(passed, tw_splat(TB_NO_POINT), point->gap);
    }
    tw_float then = p->time + soonest;
    tw_float horizon = TW_GATHER(queue->items, p->jobs, horizon).v.x;
    for (unsigned again = tw_bits(apart & (then <= horizon)) & lanes; again;) {
        int lane = tw_next_lane(&again);
        queue->items[p->jobs[lane]].time = then[lane];
        queue->items[p->jobs[lane]].again = true;
    }
}

// Hands each old point's impulse to the nearest new point, and turns friction into the new normal's frame.
static void carry_impulses(tb_contact *contacts, const pairs *p, const tw_vec3 anchors[TB_MAX_POINTS],
                           tw_mask touching) {
    tw_quad stored = TW_GATHER(contacts, p->contacts, normal_impulse);
    const tw_float old[TB_MAX_POINTS] = {stored.v.x, stored.v.y, stored.v.z, stored.w};
    tw_mask pressed = old[0] + old[1] + old[2] + old[3] > 0;
    if (!tw_any(pressed))
        return;
    tw_float carried[TB_MAX_POINTS] = {0};
    int count = p->manifold.count;
    for (int k = 0; k < TB_MAX_POINTS; k++) {
        if (!tw_any(old[k] > 0))
            continue;
        tw_vec3 anchor = TW_GATHER(contacts, p->contacts, points[k].anchor_b).v;
        tw_float distances[TB_MAX_POINTS], nearest = tw_splat(TB_NO_POINT / 2), unclaimed = old[k];
        for (int i = 0; i < count; i++) {
            tw_vec3 moved = tw_subtract(anchors[i], anchor);
            distances[i] = tw_select(p->manifold.points[i].gap < TB_NO_POINT, tw_dot(moved, moved),
                                     tw_splat(TB_NO_POINT));
            nearest = tw_min(nearest, distances[i]);
        }
        for (int i = 0; i < count; i++) {
            tw_float claimed = tw_keep(distances[i] == nearest, unclaimed);
            carried[i] += claimed;
            unclaimed -= claimed;
        }
    }
    TW_SCATTER(contacts, p->contacts, normal_impulse,
               (tw_quad){{carried[0], carried[1], carried[2]}, carried[3]});

    tw_matrix before = tw_frame_around(TW_GATHER(contacts, p->contacts, normal).v),
              after = tw_frame_around(p->manifold.normal);
    tw_vec3 friction = TW_GATHER(contacts, p->contacts, friction_impulse).v,
            torque = TW_GATHER(contacts, p->contacts, friction_torque).v;
    tw_vec3 force = tw_add_scaled(tw_scale(before.x, friction.x), before.y, friction.y);
    friction = (tw_vec3){tw_dot(after.x, force), tw_dot(after.y, force), friction.z};
    torque = tw_unapply(after, tw_apply(before, torque));
    tw_mask kept = pressed & touching;
    TW_SCATTER(contacts, p->contacts, friction_impulse,
               (tw_quad){tw_select3(kept, friction, tw_zero3()), tw_zero()});
    TW_SCATTER(contacts, p->contacts, friction_torque,
               (tw_quad){tw_select3(kept, torque, tw_zero3()), tw_zero()});
}

static void store_contacts(tb_batch *batch, const pairs *p) {
    tb_contact *contacts = batch->contacts.items;
    const tw_manifold *manifold = &p->manifold;
    tw_vec3 anchors[TB_MAX_POINTS];
    tw_mask counts = {0};
    for (int i = 0; i < manifold->count; i++) {
        tw_mask present = manifold->points[i].gap < TB_NO_POINT;
        anchors[i] = tw_select3(present, tw_unapply(p->b.axes, manifold->points[i].on_b), tw_zero3());
        counts = (present & (i + 1)) | (~present & counts);
    }
    carry_impulses(contacts, p, anchors, counts > 0);
    for (int lane = 0; lane < TB_LANES; lane++)
        contacts[p->contacts[lane]].point_count = counts[lane];
    if (!tw_any(counts > 0))
        return;

    tw_quad radii = TW_GATHER(contacts, p->contacts, radius_a);
    tw_vec3 span = between_centers(p);
    TW_SCATTER(contacts, p->contacts, normal,
               (tw_quad){manifold->normal, TW_GATHER(contacts, p->contacts, normal).w});
    TW_SCATTER(contacts, p->contacts, span,
               (tw_quad){tw_subtract(tw_select3(p->grounded, tw_zero3(), p->span),
                                     tw_subtract(TW_GATHER(batch->stance, p->b.bodies, drift).v,
                                                 TW_GATHER(batch->stance, p->a.bodies, drift).v)),
                         TW_GATHER(contacts, p->contacts, span).w});
    for (int i = 0; i < manifold->count; i++) {
        const tw_manifold_point *point = &manifold->points[i];
        tw_mask present = point->gap < TB_NO_POINT;
        tw_vec3 on_a = tw_add_scaled(point->on_b, manifold->normal, -(point->gap + (radii.v.x + radii.v.y)));
        tw_vec3 anchor =
            tw_select3(p->grounded, tw_add(on_a, p->b.pose.shift), tw_unapply(p->a.axes, tw_add(on_a, span)));
        TW_SCATTER(contacts, p->contacts, points[i].anchor_a,
                   (tw_quad){tw_select3(present, anchor, tw_zero3()), tw_keep(~present, point->gap)});
        TW_SCATTER(contacts, p->contacts, points[i].anchor_b,
                   (tw_quad){anchors[i], tw_keep(present & point->follows_a, tw_splat(1))});
    }
    for (int i = manifold->count; i < TB_MAX_POINTS; i++)
        for (int lane = 0; lane < TB_LANES; lane++)
            contacts[p->contacts[lane]].points[i] = (tb_contact_point){.absence = TB_NO_POINT};
}

// A manifold whose nearest points all lie along one edge of an immovable box may be in a seam.
static void mark_edge_contacts(const tb_batch *batch, const pairs *p, const tb_jobs *queue) {
    const tw_manifold *manifold = &p->manifold;
    unsigned immovable = 0;
    for (int lane = 0; lane < TB_LANES; lane++)
        immovable |= (unsigned)(batch->links[p->a.bodies[lane]].activity <= TB_DRIVEN) << lane;
    if (!immovable)
        return;
    tw_float tolerance = TW_GATHER(batch->contacts.items, p->contacts, span).w,
             nearest = tw_splat(TB_NO_POINT);
    tw_quad radii = TW_GATHER(batch->contacts.items, p->contacts, radius_a);
    for (int i = 0; i < manifold->count; i++)
        nearest = tw_min(nearest, manifold->points[i].gap);
    tw_vec3 offset = tw_subtract(between_centers(p), p->a.shape_offset);
    tw_vec3 low = {tw_splat(TB_NO_POINT), tw_splat(TB_NO_POINT), tw_splat(TB_NO_POINT)},
            high = tw_negate(low);
    for (int i = 0; i < manifold->count; i++) {
        const tw_manifold_point *point = &manifold->points[i];
        tw_mask near = point->gap <= nearest + tolerance;
        tw_vec3 at = tw_unapply(p->shape_a.axes, tw_add_scaled(tw_add(point->on_b, offset), manifold->normal,
                                                               -(point->gap + (radii.v.x + radii.v.y))));
        low = tw_select3(near, (tw_vec3){tw_min(low.x, at.x), tw_min(low.y, at.y), tw_min(low.z, at.z)}, low);
        high = tw_select3(near, (tw_vec3){tw_max(high.x, at.x), tw_max(high.y, at.y), tw_max(high.z, at.z)},
                          high);
    }
    tw_float width = TB_SEAM_WIDTH * tolerance;
    tw_vec3 inner = tw_subtract(p->shape_a.half, (tw_vec3){width, width, width});
    tw_mask x = tw_max(low.x, -high.x) > inner.x, y = tw_max(low.y, -high.y) > inner.y,
            z = tw_max(low.z, -high.z) > inner.z;
    for (unsigned lanes = tw_bits(((x & y) | (y & z) | (x & z)) & (nearest < TB_NO_POINT)) & immovable;
         lanes;)
        queue->items[p->jobs[tw_next_lane(&lanes)]].at_edge = true;
}

typedef struct {
    tb_batch *batch;
    const tb_jobs *queue;
    tb_shape_type a, b;
    bool looks_ahead;
} queue_pass;

// The items are lanes' worths of jobs.
static void run_jobs(void *context, tb_share share) {
    const queue_pass *pass = context;
    tb_batch *batch = pass->batch;
    tb_shape_type a = pass->a, b = pass->b;
    bool large = batch->contacts.count * sizeof(tb_contact) > TB_CACHE_BYTES;
    tb_collision_kernel *kernel = a <= b ? tb_kernel_for(a, b) : tb_kernel_for(b, a);
    for (int first = share.first * TB_LANES; first < share.end * TB_LANES; first += TB_LANES) {
        for (int i = first + TB_LANES; large && i < first + 2 * TB_LANES && i < pass->queue->count; i++)
            tb_fetch_contact(batch, pass->queue->items[i].contact, sizeof(tb_contact));
        pairs p;
        load_pairs(batch, pass->queue, first, &p);
        collide(batch, &p, kernel, a > b);
        if (a != TB_PLANE) // whose normal is the same at any time
            look_ahead(batch, &p, pass->queue,
                       pass->looks_ahead ? tw_used_lanes(pass->queue->count - first) : 0);
        store_contacts(batch, &p);
        if (a == TB_BOX)
            mark_edge_contacts(batch, &p, pass->queue);
    }
}

static void finish_job(tb_batch *batch, const tb_job *job) {
    tb_contact *contact = &batch->contacts.items[job->contact];
    if (job->at_edge)
        tb_defer_contact(batch, contact);
    tb_note_remade(batch, job->contact, job->old_points, TB_LANES);
}

static void run_queue(tb_batch *batch, tb_jobs *queue, tb_shape_type a, tb_shape_type b) {
    enum { LEAST_SHARE = 4 };
    for (int look = 0; queue->count > 0; look++) {
        tb_share_out(batch->team, run_jobs, &(queue_pass){batch, queue, a, b, look < MAX_LOOKS_AHEAD},
                     (queue->count + TB_LANES - 1) / TB_LANES, LEAST_SHARE);
        int kept = 0;
        for (int i = 0; i < queue->count; i++) {
            tb_job job = queue->items[i];
            if (job.again) {
                job.again = job.at_edge = false;
                queue->items[kept++] = job;
            } else {
                finish_job(batch, &job);
            }
        }
        queue->count = kept;
    }
}

void tb_make_manifolds(tb_batch *batch) {
    tb_queue_contacts(batch);
    for (int a = 0; a < TB_KERNEL_TYPES; a++)
        for (int b = 0; b < TB_KERNEL_TYPES; b++)
            run_queue(batch, &batch->scratch.collide.queues[a][b], a, b);
    tb_make_general_contacts(batch, tb_find_facets, TB_LANES);
}
