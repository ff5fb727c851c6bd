// What collision detection keeps in a batch.
#ifndef TB_SIM_COLLIDE_STATE_H
#define TB_SIM_COLLIDE_STATE_H

#include "sim/base/team.h"
#include "sim/collide/box_tree.h"
#include "sim/model.h"

#include <stdint.h>

struct tb_batch;
typedef TB_ARRAY(struct tb_collider) tb_colliders;

typedef struct {
    tb_float3 half;
    float radius;
    tb_float3 position; // in the body's principal frame
    float lever;        // m: how far the core reaches from the body's centre
    tb_float4 rotation;
    float thickness;    // m; see tb_shape_thickness
    float lasting_turn; // radians by which it can turn before its points of contact are others
    int body;
    uint8_t type;   // a tb_shape_type
    bool displaced; // whether the position or rotation is anything but the identity
    bool discrete;  // its contacts do not look ahead
    bool revolves;  // it is a solid of revolution about its y, and its body's centre is on that
} tb_geometry;

// A box around everywhere that a shape can be before its contacts are next made.
typedef struct {
    tb_float3 low;
    float reach; // m that the shape is allowed to move
    tb_float3 high;
    float speed; // m/s of its fastest point, from which the reach was found
} tb_bounds;

// Lengths as shares of a shape's thickness.
#define TB_SLOP 0.02F       // a shape has contacts with whatever is this near, even at rest
#define TB_TOLERANCE 0.001F // points this near are touching

#define TB_SEAM_WIDTH 30.0F // the tolerances within which a neighbour meets a point; see seams.h

#define TB_LONGEST_TURN 0.5F // radians; see tb_geometry.lasting_turn

// See expiry.h.
enum {
    TB_EXPIRED = 1,  // its bounds and contacts are to be made
    TB_BOUNDED = 2,  // they were, in its world's latest pass
    TB_WHIRLING = 4, // they last for one substep only
};

// Every array with one record for each shape.
#define TB_SHAPE_ARRAYS(X)                                                                                   \
    X(tb_geometry, geometry)                                                                                 \
    X(uint8_t, marks)                                                                                        \
    X(tb_bounds, bounds)                                                                                     \
    X(tb_transform, place)   /* in the body's principal frame */                                             \
    X(tb_vec3, plane_normal) /* in the world, for fixed planes */

// Two shapes of one world, by their indices in the model, the lower in the high half. Pairs are kept in
// the order of their keys, which is what fixes the order of everything done to contacts. Two shapes that
// touch in several directions have a run of pairs with one key.
typedef uint64_t tb_pair_key;
typedef TB_ARRAY(tb_pair_key) tb_pair_keys;

static inline tb_pair_key tb_key_of(int low, int high) {
    return (uint64_t)low << 32 | (uint64_t)high;
}

typedef struct {
    tb_pair_key key;
    int contact;
    int bucket; // its place in the solve order; see solve/order.c
} tb_pair;
typedef TB_ARRAY(tb_pair) tb_pairs;

// What a world remembers between passes. See candidates.h.
typedef struct {
    TB_ARRAY(tb_corners) boxes; // for each shape
    TB_ARRAY(uint8_t) flags;    // likewise
    tb_pair_keys keys;          // in order
    tb_ints order;              // of the boxes in their tree
    double wear;                // the cost of the searches since that order was made
    long jumps;                 // how many shapes have left their boxes altogether since then
} tb_candidates;

enum { TB_KERNELS = TB_KERNEL_TYPES * TB_KERNEL_TYPES, TB_NO_KERNEL = TB_KERNELS };

static inline int tb_kernel_number(int type_a, int type_b) {
    return type_a * TB_KERNEL_TYPES + type_b;
}

// For a pair that is collided again.
typedef struct {
    float time;     // s from now at which to pose the bodies
    int old_points; // that the contact had before its first manifold
} tb_look;

typedef struct {
    tb_ints moving_shapes, due;
    tb_pair_keys keys, more_keys[TB_LARGEST_TEAM - 1]; // of each share
    TB_ARRAY(tb_candidates) candidates;                // for each world
    tb_ints escaped, key_starts;
    tb_box_tree tree;
    tb_pairs merged;
    // The contacts that wait for each kernel: those that were apart, and those that were touching. Most of
    // the first stay apart, and a lane's worth of such pairs has nothing to store.
    tb_ints queues[TB_KERNELS][2];
    TB_ARRAY(tb_look) looks;          // for each contact in the queue that is being run
    TB_ARRAY(unsigned char) outcomes; // laid out by the engine for its width
    TB_ARRAY(bool) deferring;         // for each world, whether it has contacts for general.h
    bool any_deferred;
    int lanes; // of the engine that makes those
    tb_ints links, neighbours, triangles, nodes;
    TB_ARRAY(tb_tree_memo) memos; // for each shape, or none
    TB_ARRAY(struct tb_facet) facets;
    tb_colliders neighbour_colliders;
    TB_ARRAY(struct tb_side) sides; // for each shape of one world
    uint64_t visit;                 // counts the worlds for which those have been loaded
    TB_ARRAY(struct tb_touch) touches;
    TB_ARRAY(struct tb_touch_point) touch_points;
    tb_float3 parting; // where there are no touches, a normal along which the shapes are apart
} tb_collide_scratch;

void tb_collide_scratch_free(tb_collide_scratch *scratch);

// Gives a world that is being loaded no shapes.
void tb_clear_shapes(struct tb_batch *batch, int world);

// Loads the shapes of the batch's body `index`. Returns how far they reach from its centre.
double tb_load_shapes(struct tb_batch *batch, const tb_model *model, const tb_body *body, int index);

#endif
