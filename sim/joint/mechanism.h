// A mechanism is a set of dynamic bodies that joints connect. Mechanisms of one kind have the same joints
// between the same of their bodies, so they can share lanes, whichever worlds they are in.
#ifndef TB_SIM_JOINT_MECHANISM_H
#define TB_SIM_JOINT_MECHANISM_H

#include "sim/batch.h"
#include "sim/joint/pattern.h"
#include "sim/joint/tree.h"

enum { TB_NO_ROD = -1 };

typedef struct {
    tb_joint_type type;
    int bodies[2];       // a and b, numbered within the mechanism
    int first_row, rows; // that hold it together
    int axis_row;        // along its free axis, or -1 if nothing acts there
    int rod_axes[2];     // for each body that is a rod, the principal axis that it lies along; see rod.h
} tb_joint_link;

// The system of a kind has a row for each constraint, then one for each axis. Links are numbered from the far
// ends of the mechanism to its middle, so that a tree's matrix stays sparse and its branches can be worked on
// at once.
typedef struct tb_mechanism_kind {
    int body_count, dynamic_count; // the dynamic ones come first
    int link_count, row_count;
    bool has_loop; // perhaps through the ground
    bool slides;   // it has a slider or a distance joint, whose rows depend on where its bodies are
    bool towed;    // it hangs from a kinematic body
    bool is_chain; // see chain.wide.c
    bool is_tree;  // see limb.h
    const tb_joint_link *links;
    tb_pattern pattern;
    tb_tree tree;
    // For each mechanism: its world, its bodies in the batch, and its joints in the model.
    tb_ints members;
    tb_ints changed;        // the mechanisms that their packs have yet to take in
    TB_ARRAY(void *) packs; // laid out by the engine for its width
    tb_arena arena;
} tb_mechanism_kind;

static inline int tb_member_size(const tb_mechanism_kind *kind) {
    return 1 + kind->body_count + kind->link_count;
}

// A mechanism's world, followed by the rest.
static inline const int *tb_member_of(const tb_mechanism_kind *kind, int number) {
    return kind->members.items + (ptrdiff_t)number * tb_member_size(kind);
}

// It follows from the models, so it is not part of the batch's state.
typedef struct tb_rigging {
    TB_ARRAY(tb_mechanism_kind *) kinds;
    TB_ARRAY(void *) packs; // of all the kinds, then NULL
    int lanes;
    bool *outdated; // for each world
    bool some_outdated;
    bool apart;           // every pack has taken this step by itself
    bool strained;        // a joint that can break has taken this step
    TB_ARRAY(char) spare; // scratch for parts.wide.c
} tb_rigging;

// Has a world's mechanisms found anew before the next step.
void tb_outdate_rigging(tb_batch *batch, int world);

// Does that. It leaves the packs to the engine.
void tb_update_rigging(tb_batch *batch);

static inline tb_joint_state *tb_state_of_joint(const tb_batch *batch, int world, int joint) {
    return &batch->joints.items[(ptrdiff_t)world * batch->joint_stride + joint];
}

tb_joint_state tb_fresh_joint_state(const tb_joint *joint);

// The own frame of a body as it lies now, or the world's for -1.
tb_transform tb_frame_of_end(const tb_batch *batch, int world, int body);

// Sets tb_contact.joint throughout a world.
void tb_mark_spared_contacts(tb_batch *batch, int world);

#endif
