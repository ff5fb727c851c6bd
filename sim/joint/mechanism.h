// A mechanism is a set of dynamic bodies that joints connect. Mechanisms of one kind have the same joints
// between the same of their bodies, so they can share lanes, whichever worlds they are in.
#ifndef TB_SIM_JOINT_MECHANISM_H
#define TB_SIM_JOINT_MECHANISM_H

#include "sim/batch.h"
#include "sim/joint/pattern.h"

typedef struct {
    tb_joint_type type;
    int bodies[2];       // a and b, numbered within the mechanism
    int first_row, rows; // that hold it together
    int axis_row;        // along its free axis, or -1 if nothing acts there
} tb_link;

// With its axis, if it has one.
static inline int tb_rows_of(const tb_link *link) {
    return link->rows + (link->axis_row >= 0);
}

static inline int tb_row_of(const tb_link *link, int k) {
    return k < link->rows ? link->first_row + k : link->axis_row;
}

static inline int tb_whole_tiles(int rows) {
    return (rows + TB_TILE - 1) / TB_TILE * TB_TILE;
}

// The system of a kind has a row for each constraint, then one for each axis. Empty rows fill up the last
// tile of both. Links are numbered from the far ends of the mechanism inwards, so that a tree's matrix stays
// sparse.
typedef struct tb_mechanism_kind {
    int body_count, dynamic_count; // the dynamic ones come first
    int link_count, constraint_count, first_axis, row_count;
    bool has_loop; // perhaps through the ground
    const tb_link *links;
    tb_pattern pattern;
    // For each mechanism: its world, its bodies in the batch, and its joints in the model.
    tb_ints members;
    tb_ints changed;        // the mechanisms that their packs have yet to take in
    TB_ARRAY(void *) packs; // laid out by the engine for its width
    tb_arena arena;
} tb_mechanism_kind;

static inline int tb_member_size(const tb_mechanism_kind *kind) {
    return 1 + kind->body_count + kind->link_count;
}

// It follows from the models, so it is not part of the batch's state.
typedef struct tb_rigging {
    TB_ARRAY(tb_mechanism_kind *) kinds;
    TB_ARRAY(void *) packs; // of all the kinds, then NULL
    int lanes;
    bool *outdated; // for each world
    bool some_outdated;
    tb_ints movers; // scratch for parts.wide.c
    TB_ARRAY(char) spare;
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
