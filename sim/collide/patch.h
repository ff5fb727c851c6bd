// Where two colliders touch, or soon may: one normal, and every point that could carry load along it.
#ifndef TB_SIM_COLLIDE_PATCH_H
#define TB_SIM_COLLIDE_PATCH_H

#include "sim/collide/outline.h"
#include "sim/collide/parting.h"

typedef struct {
    tb_four on_b; // on b's surface
    float gap;
    bool follows_a; // the point is a feature of a that slides over b
} tb_patch_point;

typedef struct {
    tb_vec3 normal; // from a to b
    double gap;     // the least
    int count;
    tb_patch_point spots[3 * TB_MOST_OUTLINE + 1];
} tb_patch;

typedef struct {
    double margin;    // m: points that are further apart are of no use
    double tolerance; // m: points this near are touching
} tb_nearness;

// Which arc to take where either collider is a torus; see tb_part_arc.
typedef struct {
    int number;
    bool for_contact;
} tb_arc;

// `hint` is a normal that has served before, or zero.
void tb_find_patch(const tb_collider *a, const tb_collider *b, tb_arc arc, tb_vec3 hint, tb_nearness near,
                   tb_patch *patch);

// The points at which the outlines overlap as seen along a given normal. There may be none.
void tb_clip_patch(const tb_collider *a, const tb_collider *b, tb_vec3 normal, tb_nearness near,
                   tb_patch *patch);

#endif
