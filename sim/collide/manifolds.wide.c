// Runs each queue of pairs through its kernel, and turns the manifolds into contacts.
//
// A pair that is apart but will touch within the step is collided again at the moment when its manifold
// predicts that it will, until that settles. This is Newton's method on the distance. It gives a glancing
// hit its true normal, and lets a near miss pass.
#include "sim/collide/collide.h"
#include "sim/collide/contacts.h"
#include "sim/collide/expiry.h"
#include "sim/collide/general.h"
#include "sim/collide/manifold_store.h"

enum { MAX_LOOKS_AHEAD = 6 };

// What became of a lane's worth of a queue. Threads leave this for one of them to act on.
typedef struct {
    tw_float times; // at which to collide again
    tw_mask worlds, old_points;
    unsigned again, at_edge, recounted, touching; // a bit for each lane
} outcome;

typedef struct {
    tb_batch *batch;
    const tb_ints *queue;
    tb_shape_type a, b;
    int look;     // how many manifolds these pairs have had
    int touching; // how many at the head of the queue are expected to touch
} queue_pass;

// Gives the manifolds from a to b, for a kernel that took b first.
TW_INLINE void flip(tw_pairs *p, int count) {
    const tw_pair *pair = &p->pair;
    tw_manifold *manifold = &p->manifold;
    manifold->normal = tw_negate(manifold->normal);
    for (int i = 0; i < count; i++) {
        tw_manifold_point *point = &manifold->points[i];
        tw_float between_cores =
            tw_keep(point->gap <= pair->margin, point->gap) + (pair->a.radius + pair->b.radius);
        point->on_b = tw_add_scaled(tw_add(point->on_b, pair->offset), manifold->normal, between_cores);
        point->follows_a = ~point->follows_a;
    }
}

// Makes the points past the margin absent, and returns the least gap.
TW_INLINE tw_float drop_far_points(tw_pairs *p, int count) {
    tw_float nearest = tw_splat(TB_NO_POINT);
    TB_EACH_POINT (i, count) {
        tw_manifold_point *point = &p->manifold.points[i];
        point->gap = tw_select(point->gap <= p->pair.margin, point->gap, tw_splat(TB_NO_POINT));
        nearest = tw_min(nearest, point->gap);
    }
    return nearest;
}

// Returns when the pairs that are `apart` will touch, and drops the points of those that turn out to pass.
TW_INLINE tw_float look_ahead(const tb_batch *batch, tw_pairs *p, tw_mask apart, int count) {
    if (!p->has_motions)
        tw_load_pair_motions(batch, p);
    tw_vec3 normal = p->manifold.normal, turning = tw_subtract(p->b.motion.angular, p->a.motion.angular);
    tw_vec3 sliding = tw_subtract(tw_subtract(p->b.motion.linear, p->a.motion.linear),
                                  tw_cross(p->a.motion.angular, tw_between_centers(p)));
    tw_float pull = tw_dot(normal, tw_subtract(p->a.acceleration, p->b.acceleration));
    tw_float soonest = tw_splat(TB_NO_POINT), elapsed = p->time - p->start;
    TB_EACH_POINT (i, count) {
        tw_manifold_point *point = &p->manifold.points[i];
        tw_float approach = -tw_dot(normal, tw_add(sliding, tw_cross(turning, point->on_b)));
        soonest = tw_min(soonest, tw_time_to_touch(point->gap, approach, pull).time);
        // Followed back to the start, such a point would show an overlap that was never there.
        tw_mask passed = apart & (point->gap + (approach - 0.5F * pull * elapsed) * elapsed < 0);
        point->gap = tw_select(passed, tw_splat(TB_NO_POINT), point->gap);
    }
    return p->time + soonest;
}

// Those of the pairs that are `apart` which touch while their contacts must last.
static unsigned find_touching_soon(const tb_batch *batch, const tw_pairs *p, const outcome *result,
                                   const tw_mask *apart) {
    tw_index worlds;
    memcpy(&worlds, &result->worlds, sizeof worlds);
    tw_float rest_of_step =
        TW_GATHER(batch->worlds, worlds.at, substep).v.x * (float)(batch->substeps - batch->substep);
    unsigned soon = tw_bits(*apart & ~(p->a.discrete | p->b.discrete) & (result->times <= rest_of_step));
    for (unsigned lanes = soon; lanes;) {
        int lane = tw_next_lane(&lanes);
        if (result->times[lane] > tb_contact_horizon(batch, tw_contact_at(p, lane)))
            soon ^= 1U << lane;
    }
    return soon;
}

// A manifold whose nearest points all lie along one edge of an immovable box may be in a seam.
static unsigned find_edge_contacts(const tb_batch *batch, const tw_pairs *p, const tw_float *radii) {
    const tw_manifold *manifold = &p->manifold;
    unsigned immovable = tw_bits(p->grounded);
    for (int lane = 0; batch->driven && lane < TB_LANES; lane++)
        immovable |= (unsigned)(batch->links[tw_body_at(&p->a.bodies, lane)].activity <= TB_DRIVEN) << lane;
    immovable &= tw_bits(p->stored_points > 0);
    if (!immovable)
        return 0;
    tw_float nearest = tw_splat(TB_NO_POINT);
    for (int i = 0; i < manifold->count; i++)
        nearest = tw_min(nearest, manifold->points[i].gap);
    tw_vec3 offset = tw_subtract(tw_between_centers(p), p->a.shape_offset);
    tw_vec3 low = {tw_splat(TB_NO_POINT), tw_splat(TB_NO_POINT), tw_splat(TB_NO_POINT)},
            high = tw_negate(low);
    for (int i = 0; i < manifold->count; i++) {
        const tw_manifold_point *point = &manifold->points[i];
        tw_mask near = point->gap <= nearest + p->tolerance;
        tw_vec3 at = tw_unapply(p->a.shape->axes, tw_add_scaled(tw_add(point->on_b, offset), manifold->normal,
                                                                -(point->gap + *radii)));
        low = tw_select3(near, (tw_vec3){tw_min(low.x, at.x), tw_min(low.y, at.y), tw_min(low.z, at.z)}, low);
        high = tw_select3(near, (tw_vec3){tw_max(high.x, at.x), tw_max(high.y, at.y), tw_max(high.z, at.z)},
                          high);
    }
    tw_float width = TB_SEAM_WIDTH * p->tolerance;
    tw_vec3 inner = tw_subtract(p->a.shape->half, (tw_vec3){width, width, width});
    tw_mask x = tw_max(low.x, -high.x) > inner.x, y = tw_max(low.y, -high.y) > inner.y,
            z = tw_max(low.z, -high.z) > inner.z;
    return tw_bits((x & y) | (y & z) | (x & z)) & immovable;
}

// All that follows a kernel which has set `count` points.
TW_INLINE void use_manifolds(const queue_pass *pass, tw_pairs *p, outcome *result, int count) {
    const tb_batch *batch = pass->batch;
    tw_float nearest = drop_far_points(p, count);
    if (!tw_any(nearest < TB_NO_POINT)) {
        tw_store_nothing(p);
        return;
    }
    TB_EACH_POINT (i, count)
        p->manifold.points[i].on_b = tw_add(p->manifold.points[i].on_b, p->b.shape_offset);
    tw_quad old_normal = TW_OF_CONTACTS(p, normal), surface = TW_OF_CONTACTS(p, radius_a);
    tw_float radii = surface.v.x + surface.v.y;
    p->substep = old_normal.w;
    p->tolerance = TW_OF_CONTACTS(p, span).w;
    tw_mask apart = (nearest > 0.1F * p->tolerance) & (nearest < TB_NO_POINT);
    if (pass->a != TB_PLANE && tw_any(apart)) { // a plane's normal is the same at any time
        result->times = look_ahead(batch, p, apart, count);
        result->again = pass->look < MAX_LOOKS_AHEAD ? find_touching_soon(batch, p, result, &apart) : 0;
    }
    tw_store_manifolds(batch, p, &old_normal.v, radii, count);
    if (pass->a == TB_BOX)
        result->at_edge = find_edge_contacts(batch, p, &radii);
}

TW_INLINE void take_pairs(const queue_pass *pass, int first, tw_pairs *p, outcome *result) {
    int remaining = pass->queue->count - first;
    tw_index index = tw_take(pass->queue->items + first, remaining);
    tb_contact *contacts = pass->batch->contacts.items;
#pragma GCC unroll 8
    for (int lane = 0; lane < TB_LANES; lane++)
        p->contacts.at[lane] = (char *)&contacts[index.at[lane]];
    tw_quad numbers = TW_OF_CONTACTS(p, world);
    result->worlds = (tw_mask)numbers.v.x;
    result->old_points = p->stored_points = (tw_mask)numbers.v.y;
    result->again = result->at_edge = 0;
    p->time = tw_zero();
    for (int lane = 0; pass->look > 0 && lane < TB_LANES; lane++) {
        tb_look look =
            pass->batch->scratch.collide.looks.items[first + (lane < remaining ? lane : remaining - 1)];
        p->time[lane] = look.time;
        result->old_points[lane] = look.old_points;
    }
}

// Pairs that stay apart need only the head of their contacts. Unless it is inlined, gcc takes a function
// that only fetches for one without effect, and drops its calls.
TW_INLINE void fetch_contacts(const queue_pass *pass, int first) {
    int end = first + TB_LANES < pass->queue->count ? first + TB_LANES : pass->queue->count;
    for (int i = first; i < end; i++) {
        const char *contact = (const char *)&pass->batch->contacts.items[pass->queue->items[i]];
        __builtin_prefetch(contact);
        if (first >= pass->touching)
            continue;
        __builtin_prefetch(contact + offsetof(tb_contact, normal));
        __builtin_prefetch(contact + offsetof(tb_contact, normal_impulse));
        __builtin_prefetch(contact + offsetof(tb_contact, points[0]));
        if (pass->a != TB_SPHERE && pass->b != TB_SPHERE)
            __builtin_prefetch(contact + offsetof(tb_contact, points[2]));
    }
}

static outcome *outcomes_of(const tb_batch *batch) {
    return (outcome *)batch->scratch.collide.outcomes.items;
}

// The items are lanes' worths of the queue.
static void run_pairs(void *context, tb_share share) {
    const queue_pass *pass = context;
    const tb_batch *batch = pass->batch;
    tb_shape_type a = pass->a, b = pass->b;
    bool large = batch->contacts.count * sizeof(tb_contact) > TB_CACHE_BYTES;
    tb_collision_kernel *kernel = a <= b ? tb_kernel_for(a, b) : tb_kernel_for(b, a);
    for (int i = share.first; i < share.end; i++) {
        if (large)
            fetch_contacts(pass, (i + 1) * TB_LANES);
        outcome *result = &outcomes_of(batch)[i];
        tw_pairs p;
        take_pairs(pass, i * TB_LANES, &p, result);
        tw_pose_pairs(batch, &p, a, b);
        kernel(&p.pair, &p.manifold);
        if (a > b)
            flip(&p, p.manifold.count);
        switch (p.manifold.count) {
        case 0:
            tw_store_nothing(&p);
            break;
        case 1:
            use_manifolds(pass, &p, result, 1);
            break;
        case 2:
            use_manifolds(pass, &p, result, 2);
            break;
        case 3:
            use_manifolds(pass, &p, result, 3);
            break;
        default:
            use_manifolds(pass, &p, result, TB_MAX_POINTS);
        }
        result->recounted = tw_bits(p.stored_points != result->old_points);
        result->touching = tw_bits(p.stored_points > 0);
    }
}

// Tells the solver and general.h of the `lanes` that have their last manifolds.
static void finish_pairs(tb_batch *batch, const int *contacts, const outcome *result, unsigned lanes) {
    tb_contact_links *links = batch->contact_links.items;
    for (unsigned at_edge = result->at_edge & lanes; at_edge;)
        tb_defer_contact(batch, &batch->contacts.items[contacts[tw_next_lane(&at_edge)]]);
    for (unsigned recounted = result->recounted & lanes; recounted;) {
        int lane = tw_next_lane(&recounted);
        links[contacts[lane]].touching = result->touching >> lane & 1;
        batch->worlds[result->worlds[lane]].reshuffled = true;
        batch->scratch.packed = false;
    }
    for (unsigned renewed = batch->scratch.packed ? result->touching & lanes : 0; renewed;) {
        int lane = tw_next_lane(&renewed), contact = contacts[lane];
        const tb_world *world = &batch->worlds[result->worlds[lane]];
        if (world->reshuffled)
            batch->scratch.packed = false;
        else if (!world->sleepers || tb_contact_is_awake(batch, &batch->contacts.items[contact]))
            batch->scratch.blocks.items[(unsigned)links[contact].slot / TB_LANES].remade = true;
    }
}

// Leaves in the queue the pairs that are to be collided again.
static void sift_queue(tb_batch *batch, tb_ints *queue) {
    tb_collide_scratch *scratch = &batch->scratch.collide;
    const outcome *result = outcomes_of(batch);
    scratch->looks.count = 0;
    for (int first = 0; first < queue->count; first += TB_LANES, result++) {
        unsigned used = tw_used_lanes(queue->count - first);
        finish_pairs(batch, queue->items + first, result, used & ~result->again);
        for (unsigned again = used & result->again; again;) {
            int lane = tw_next_lane(&again);
            queue->items[scratch->looks.count] = queue->items[first + lane];
            TB_PUSH(scratch->looks, (tb_look){result->times[lane], result->old_points[lane]});
        }
    }
    queue->count = scratch->looks.count;
}

static void run_queue(tb_batch *batch, int kernel) {
    enum { LEAST_SHARE = 4 };
    tb_collide_scratch *scratch = &batch->scratch.collide;
    tb_ints *queue = &scratch->queues[kernel][true], *apart = &scratch->queues[kernel][false];
    queue_pass pass = {batch, queue, kernel / TB_KERNEL_TYPES, kernel % TB_KERNEL_TYPES,
                       .touching = queue->count};
    if (apart->count > 0) {
        TB_RESERVE(*queue, (long)queue->count + apart->count);
        memcpy(queue->items + queue->count, apart->items, sizeof(int) * (size_t)apart->count);
        queue->count += apart->count;
        apart->count = 0;
    }
    for (; queue->count > 0; pass.look++) {
        int blocks = (queue->count + TB_LANES - 1) / TB_LANES;
        TB_RESERVE(scratch->outcomes, blocks * (long)sizeof(outcome));
        tb_share_out(batch->team, run_pairs, &pass, blocks, LEAST_SHARE);
        sift_queue(batch, queue);
    }
}

void tb_make_manifolds(tb_batch *batch) {
    tb_queue_contacts(batch);
    const tb_collide_scratch *scratch = &batch->scratch.collide;
    for (int kernel = 0; kernel < TB_KERNELS; kernel++)
        if (scratch->queues[kernel][false].count | scratch->queues[kernel][true].count)
            run_queue(batch, kernel);
    tb_make_general_contacts(batch, tb_find_facets, TB_LANES);
}
