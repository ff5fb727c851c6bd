// A lane's worth of contacts, in the form that the solver works on.
//
// Everything is held in the contact's own frame, whose z is the normal, and is measured from the centre of
// b. There a contact is a small, self-contained problem: one relative motion, one wrench, and a matrix
// that says how an impulse at each point moves the others. Bodies are read once and written once a pass.
//
// placing.h sets that problem up, pushing.h solves its normal part, and friction.h the rest.
#ifndef TB_SIM_SOLVE_CONSTRAINT_H
#define TB_SIM_SOLVE_CONSTRAINT_H

#include "sim/wide_body.h"

// What all lanes have in common. A kernel that is given this as a constant leaves out the terms that are
// zero, so a contact gets the same bits in any form that covers it.
typedef struct {
    int points;    // no lane has more
    bool grounded; // body a is the ground
    bool even;     // each body has the same inertia about all axes
    bool locked;   // bodies may have locks
} tw_form;

typedef struct {
    tw_float normal[TB_MAX_POINTS];
    tw_vec3 friction;        // along the two tangents, then the twist over the patch's radius
    tw_vec3 friction_torque; // about b's centre
} tw_impulses;

// Where friction acts on a manifold: at the centre of its normal impulses.
typedef struct {
    tw_vec3 center;
    tw_float radius; // the mean distance of the impulses from there
} tw_footprint;

// Members are in the order of their use, so that each pass reads one stretch of memory.
typedef struct {
    // Only where `locked`.
    tw_vec3 stuck_a, stuck_b; // the inverse mass that locks take away, along the world's axes
    tw_symmetric stuck;       // that of both, in the contact's frame
    tw_vec3 unturning_a, unturning_b;

    // Constant until the contacts are made again, and only for placing the points.
    int contacts[TB_LANES];
    tw_vec3 stance_span, start_span; // in world axes: between the bodies' stances, and at the step's start
    tw_vec3 anchor_a[TB_MAX_POINTS], anchor_b[TB_MAX_POINTS];
    tw_float gap_offset[TB_MAX_POINTS];
    tw_mask follows_a[TB_MAX_POINTS];
    tw_float radius_a, radius_b, hit_speed, substep;
    tw_float most_pull;               // m/s^2: a bound on any forecast of the two bodies' acceleration
    tw_vec3 principal_a, principal_b; // inverse inertias

    // Likewise constant.
    tw_places places_a, places_b;
    tw_places writes_a; // places_a, with the sink for those that nothing pushes
    tw_form form;
    bool rolls;   // whether any lane has rolling or spinning friction
    bool placed;  // whether it has been refreshed since it was loaded
    tw_mask calm; // refreshed: the lanes whose bodies both are
    tw_matrix frame;
    tw_float inverse_mass_a, inverse_mass_b;

    // Refreshed from the poses. An even body's inverse inertia is all in its xx.
    tw_vec3 span; // from a's centre to b's
    tw_vec3 arm[TB_MAX_POINTS];
    tw_symmetric inverse_inertia_a, inverse_inertia_b;

    tw_impulses impulses; // over half a substep

    tw_float friction, rate, tolerance; // constant; the rate is one over the substep
    tw_float gap[TB_MAX_POINTS], mass[TB_MAX_POINTS];
    tw_float response[TB_MAX_POINTS * (TB_MAX_POINTS + 1) / 2]; // see tb_between

    // Found when friction first needs them after a refresh. Until then the mass is 0.
    tw_footprint foot;
    tw_float friction_mass;

    // Only where something asks for them.
    tw_impulses first_half;
    tw_vec3 tally_impulse;
    tw_float normal_work, friction_work, drive_work;

    // Only with `rolls`.
    tw_float rolling_arm, spinning_arm;
    tw_vec3 rolling, first_rolling; // angular impulses over half a substep
} tw_constraint;

// The place in `response` of the speed gained at one point for an impulse at another.
TW_INLINE int tb_between(int i, int j) {
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

// The forms that kernels are compiled for have 1, 2 or 4 points; are not even with 2; and have 4 if locked.
static inline tw_form tw_covering_form(tw_form needed) {
    int points = needed.points > 2 || needed.locked ? TB_MAX_POINTS : needed.points;
    return (tw_form){points, needed.grounded, needed.even && !needed.locked && points != 2, needed.locked};
}

static inline bool tw_same_form(tw_form a, tw_form b) {
    return a.points == b.points && a.grounded == b.grounded && a.even == b.even && a.locked == b.locked;
}

// Calls function(..., form) with a covering form as a constant, so that its loops unroll and its points stay
// in registers. TW_SPECIALIZE_PAIR is for one that is known not to be grounded.
#define TW_SPECIALIZE(form, function, ...)                                                                   \
    ((form).grounded ? TW_BY_SHAPE(form, true, function, __VA_ARGS__)                                        \
                     : TW_BY_SHAPE(form, false, function, __VA_ARGS__))
#define TW_SPECIALIZE_PAIR(form, function, ...) TW_BY_SHAPE(form, false, function, __VA_ARGS__)
#define TW_BY_SHAPE(form, grounded, function, ...)                                                           \
    ((form).even          ? (form).points == 1                                                               \
                                ? function(__VA_ARGS__, (tw_form){1, grounded, true, false})                 \
                                : function(__VA_ARGS__, (tw_form){TB_MAX_POINTS, grounded, true, false})     \
              : (form).points == 1 ? function(__VA_ARGS__, (tw_form){1, grounded, false, false})             \
     : (form).points == 2 ? function(__VA_ARGS__, (tw_form){2, grounded, false, false})                      \
     : (form).locked      ? function(__VA_ARGS__, (tw_form){TB_MAX_POINTS, grounded, false, true})           \
                          : function(__VA_ARGS__, (tw_form){TB_MAX_POINTS, grounded, false, false}))

static inline tw_constraint *tw_constraints(const tb_batch *batch) {
    return (tw_constraint *)batch->scratch.constraints.items;
}

// A pass over fewer blocks than this is not worth sharing with another thread.
enum { TB_LEAST_BLOCKS = 6 };

// How many blocks go through an iteration together; see contact.wide.c.
enum { TB_MOST_ABREAST = 4 };

// Does a task, whose context is the batch, for all the blocks.
void tw_share_blocks(tb_batch *batch, tb_task *task) TB_PER_ISA(tw_share_blocks);

// Whether the constraints overflow the second-level cache. The processor cannot then guess what a pass will
// read.
static inline bool tw_fetches_ahead(const tb_batch *batch) {
    return (size_t)batch->scratch.blocks.count * sizeof(tw_constraint) > TB_CACHE_BYTES;
}

// Asks for part `part` of `parts` of the members from `from` up to `to`.
#define TW_FETCH(c, from, to, part, parts)                                                                   \
    tw_fetch((const char *)(c) + offsetof(tw_constraint, from),                                              \
             (int)(offsetof(tw_constraint, to) - offsetof(tw_constraint, from)), part, parts)

TW_INLINE void tw_fetch(const char *start, int bytes, int part, int parts) {
    enum { LINE = 64 };
    int lines = bytes / LINE + 1;
#pragma GCC unroll 64
    for (ptrdiff_t line = lines * part / parts; line < lines * (part + 1) / parts; line++)
        __builtin_prefetch(start + line * LINE, 0, 2);
}

typedef struct {
    tw_mask body_a, body_b, points;
} tw_contact_head;

TW_INLINE tw_contact_head tw_read_heads(const tb_contact *contacts, const int *indices) {
    tw_quad numbers = TW_GATHER(contacts, indices, body_a);
    return (tw_contact_head){(tw_mask)numbers.v.x, (tw_mask)numbers.v.y, (tw_mask)numbers.w};
}

// Fills the constant part from these contacts.
void tw_load_constraint(const tb_batch *batch, tw_constraint *c, const int *numbers, bool grounded)
    TB_PER_ISA(tw_load_constraint);

// The inverse mass of the two bodies' relative motion, before any locks.
TW_INLINE tw_float tw_inverse_masses(const tw_constraint *c, tw_form form) {
    return form.grounded ? c->inverse_mass_b : c->inverse_mass_a + c->inverse_mass_b;
}

// Locks can leave a point no way to move. It then takes no impulse.
TW_INLINE tw_float tw_mass_for(const tw_constraint *c, tw_float response, tw_form form) {
    return form.locked ? tw_keep(response > 1e-5F * tw_inverse_masses(c, form), 1 / response) : 1 / response;
}

#endif
