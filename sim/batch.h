// A batch: the state of many worlds that are stepped together.
//
// World w's bodies start at index w * body_stride, and its shapes at w * shape_stride. Nothing that one
// world computes depends on another, or on where in the batch it lies. The batch owns all that it points
// to, except the models, which must outlive their use.
#ifndef TB_SIM_BATCH_H
#define TB_SIM_BATCH_H

#include "sim/base/memory.h"
#include "sim/base/team.h"
#include "sim/collide/state.h"
#include "sim/model.h"
#include "sim/observe/log.h"
#include "sim/observe/stopwatch.h"
#include "sim/records.h"

// Every array with one record for each body.
#define TB_BODY_ARRAYS(X)                                                                                    \
    X(tb_vec3, position) /* m, of the centre of mass */                                                      \
    X(tb_pose, pose)                                                                                         \
    X(tb_motion, motion)                                                                                     \
    X(tb_constants, constants)                                                                               \
    X(tb_carry, carry)                                                                                       \
    X(tb_rotor, rotor)                                                                                       \
    X(tb_locks, locks)                                                                                       \
    X(tb_body_links, links)                                                                                  \
    X(tb_stance, stance)                                                                                     \
    X(tb_load, load)                                                                                         \
    X(tb_motion, unkicked)      /* scratch: the motion before this substep's first kick */                   \
    X(tb_calm, calm)            /* scratch within a step */                                                  \
    X(tb_motion, first_mean)    /* scratch for the ledger: the mean motion over the first half */            \
    X(tb_motion, second_mean)   /* and over the second */                                                    \
    X(tb_transform, earlier)    /* the frame at the step's start; kept only where there are sensors */       \
    X(tb_vec3, contact_impulse) /* N s in this step; kept only along with the ledger */
// The growable arrays that are state: of a batch, and of each world.
#define TB_BATCH_LISTS(X)                                                                                    \
    X(contacts) X(contact_links) X(free_contacts) X(overlaps) X(movers) X(loose_movers) X(joints)
#define TB_WORLD_LISTS(X)                                                                                    \
    X(pairs) X(overlapping) X(touching) X(log.impacts) X(log.events) X(log.prints) X(fault)

// Running totals in joules. Work still to be booked is held until the step's end, where its sign is known.
typedef struct {
    double loss_impact, loss_friction, loss_damping, loss_limits, solver_gain;
    double loss_joints, work_drives, work_fields, work_actions;
    double normal_work, friction_work;
    double elastic;                  // at the end of the last step
    double start_total, start_field; // what the residual and the fields' work are measured from
} tb_ledger;

typedef struct {
    const tb_model *model;  // as it is now
    const tb_model *source; // as it was loaded
    tb_model *own;          // where there are behaviours, the copy that they change and `model` points to
    bool running;           // cleared by a failure, or by the caller to end the variant
    bool ended;             // a behaviour has stopped it for good, before its latest step
    bool outdated;          // which of its shapes can collide may have changed
    bool disturbed;         // it has been changed in a way that ends all its contacts at the next step
    bool stale;             // some of its shapes have expired
    bool whirling;          // some of its shapes whirl
    bool reshuffled; // its pairs, their numbers of points or its sleepers have changed since it was coloured
    bool recollided; // its contacts were made in the latest pass
    bool skipping;   // it runs, but takes no physics in this step
    bool damped;     // or limited in speed
    bool has_followers, has_sensors, has_contact_events;
    uint32_t cut_short;   // the latest substep in which a contact ran out of impacts
    int failed_body;      // the first whose state is not finite, or -1
    TB_ARRAY(char) fault; // why it failed, if a behaviour gave a reason
    int sleepers, awake;  // kinematic bodies count as awake
    double mass_ratio;    // of its heaviest dynamic body to its lightest
    float substep;        // s of physics: the longest that any of its bodies has
    long step;            // steps taken
    uint64_t hash;        // of every body's state after every step
    tb_pairs pairs;
    tb_pair_keys overlapping; // in order: each sensor's body, in the high half, with a body that is in it
    tb_pair_keys touching;    // likewise for the bodies that report their contacts
    tb_ledger ledger;
    tb_world_log log;
} tb_world;

// A run of packed contacts of one colour, at most one for each lane.
typedef struct {
    int count;
    int rest_of_colour; // how many of the next blocks have its colour
    unsigned suspects;  // a bit for each lane that may be about to hit
    bool grounded;      // body a is the ground in all of them
    bool driven;        // or it is driven in all of them
    bool remade;        // one of its contacts has a new manifold
    bool outdated;      // an impact has moved one of its bodies
} tb_block;

typedef struct {
    int contact;
    float time;   // s into the substep
    float window; // s within which another hit is at the same moment
} tb_hit;

// Working memory. Nothing in it is state.
typedef struct {
    tb_ints stale_worlds, buckets, slots, suspects, chosen, together, parents;
    tb_pair_keys found;
    tb_collide_scratch collide;
    TB_ARRAY(tb_block) blocks;
    TB_ARRAY(tb_hit) hits;
    TB_ARRAY(unsigned char) constraints, meetings, bathers; // laid out by the engine for its width
    int bathed_movers; // how many movers there were when the bathers were listed; -1 to list them again
    uint32_t round;
    bool packed; // the blocks and constraints are those of the worlds' contacts
} tb_scratch;

// What to keep track of besides the motion. None of it changes the physics.
typedef struct {
    bool ledger; // energy, and the contact forces
    bool impacts;
    bool history; // what scripts need to go back to a checkpoint
} tb_watch;

typedef struct tb_batch {
    int world_count, world_capacity, body_stride, shape_stride;
    int ground; // a body that never moves
    int sink;   // takes the writes meant for the ground, so that no world can reach another through it
    int substeps;
    int substep; // the one under way, from 0
    uint32_t substeps_taken;
    tb_watch watch;
    const tb_stopwatch *stopwatch; // NULL for none
    tb_team *team;                 // likewise
    tb_world *worlds;
#define TB_DECLARE(type, name) type *name;
    TB_BODY_ARRAYS(TB_DECLARE)
    TB_SHAPE_ARRAYS(TB_DECLARE)
#undef TB_DECLARE
    TB_ARRAY(tb_contact) contacts;
    TB_ARRAY(tb_contact_links) contact_links; // one for each
    tb_ints free_contacts;
    TB_ARRAY(uint16_t) overlaps; // small worlds: for each group of worlds and each pair, a bit a world
    tb_ints movers;              // the awake and kinematic bodies of running worlds, in order
    tb_ints loose_movers;        // those of them that no mechanism moves
    TB_ARRAY(tb_joint_state) joints;
    int joint_stride;
    struct tb_rigging *rigging; // NULL without joints
    bool joints_edited;         // in any world, since the batch was loaded
    bool movers_outdated;
    bool has_news; // a world has stopped or logged an event, since the caller cleared this
    bool some_disturbed, some_stale, some_whirling; // false only if no world is
    // Whether any world has each of these, so that a feature costs nothing where it is not used.
    bool damped, sleepy, locked, rolling, swinging, driven, watchful, slowed;
    unsigned hooks; // a bit for each tb_hook that any behaviour has
    tb_scratch scratch;
} tb_batch;

// Room for `worlds` worlds of at most this many bodies and shapes each.
tb_batch *tb_batch_create(int worlds, int bodies, int shapes, tb_watch watch);
void tb_batch_free(tb_batch *batch);

// Starts afresh from these models, which must have the same number of substeps.
void tb_batch_load(tb_batch *batch, const tb_model *models, int count);

// Loads one body afresh from its world's model, and takes in what that means for the world.
void tb_load_body(tb_batch *batch, int world, int number);
void tb_sum_up_world(tb_batch *batch, int index);

// Leaves one world out of the steps to come, and takes it in again. Neither changes its state.
void tb_batch_stop(tb_batch *batch, int world);
void tb_batch_resume(tb_batch *batch, int world);

// Ends a world as failed, for a reason that its results will give.
void tb_fail_world(tb_batch *batch, int index, const char *reason);

// Drops from a failed world's log what its last step put there, which may not be finite.
void tb_forget_last_step(tb_world *world);

// Brings batch->movers and loose_movers up to date.
void tb_list_movers(tb_batch *batch);

// Folds a body's state into its world's hash; and that of every mover whose world has not failed.
void tb_hash_body(tb_batch *batch, int body);
void tb_hash_movers(tb_batch *batch);

// Has all of a world's contacts made again at its next step.
static inline void tb_disturb(tb_batch *batch, int world) {
    batch->worlds[world].disturbed = batch->worlds[world].reshuffled = batch->some_disturbed = true;
}

enum { TB_CACHE_BYTES = 600000, TB_FETCH_AHEAD = 16 /* contacts */ };

// Asks for the first bytes of a contact, which a large world has too many of to keep in the cache.
static inline void tb_fetch_contact(const tb_batch *batch, int contact, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64)
        __builtin_prefetch((const char *)&batch->contacts.items[contact] + at);
}

// Whether impulses move a body: it is neither the ground nor kinematic.
static inline bool tb_is_pushed(const tb_batch *batch, int body) {
    return batch->links[body].activity >= TB_ASLEEP;
}

static inline const tb_body *tb_model_of(const tb_batch *batch, int body) {
    int world = batch->links[body].world;
    return &batch->worlds[world].model->bodies.items[body - world * batch->body_stride];
}

// The time in a world at the start of the substep under way, in seconds.
static inline double tb_substep_time(const tb_batch *batch, const tb_world *world) {
    return ((double)world->step + (double)batch->substep / batch->substeps) / world->model->settings.rate;
}

#endif
