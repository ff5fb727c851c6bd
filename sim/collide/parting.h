// The signed distance between two colliders, and the direction in which to part them.
#ifndef TB_SIM_COLLIDE_PARTING_H
#define TB_SIM_COLLIDE_PARTING_H

#include "sim/collide/collider.h"

typedef struct {
    tb_vec3 normal; // from a to b
    double gap;     // m between the surfaces; negative for an overlap
    tb_vec3 on_b;   // the point of b's core that is nearest or deepest
} tb_parting;

// Takes a torus as if its hole were filled. Only `a` may be a plane. Where the gap is more than `enough`, the
// result may be any lower bound above that.
tb_parting tb_part_convex(const tb_collider *a, const tb_collider *b, double enough);

// The same from `hint`, a normal that has served before, and then less precisely; or from zero. An overlap
// along it of under `shallow` is taken to be left the same way.
tb_parting tb_part_again(const tb_collider *a, const tb_collider *b, tb_vec3 hint, double shallow,
                         double enough);

// A quick test, which is true only if the gap is more than `range`. `guess` points roughly from a to b.
bool tb_surely_beyond(const tb_collider *a, const tb_collider *b, tb_vec3 guess, double range);

// As tb_part_convex, from a collider to a point, with a torus's hole open.
tb_parting tb_part_point(const tb_collider *a, tb_vec3 point);

// A torus is a ball that runs around a circle. Each of these arcs has its own nearest ball.
enum { TB_ARCS = 8 };

// From `a` to one arc of a torus. The gap is infinite where it is surely more than `enough`.
//
// An arc that only leads down to the next would brake a rolling torus, so for a contact it gives its middle,
// or nothing where it is steep.
tb_parting tb_part_arc(const tb_collider *a, const tb_collider *torus, int arc, double enough,
                       bool for_contact);

// The same parting, from b to a.
tb_parting tb_reverse_parting(tb_parting parting, const tb_collider *a, const tb_collider *b);

#endif
