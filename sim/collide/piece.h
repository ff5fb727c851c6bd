// A piece is a shape, or one triangle of a mesh, placed in space: what the general collision code works on.
#ifndef TB_SIM_COLLIDE_PIECE_H
#define TB_SIM_COLLIDE_PIECE_H

#include "sim/shape/shape.h"

typedef struct {
    const tb_shape *shape;
    tb_vec3 center, axes[3]; // of the shape's own frame
    int triangle;
    tb_vec3 corners[3]; // of that triangle, in the shape's own frame
} tb_piece;
typedef TB_ARRAY(tb_piece) tb_pieces;

void tb_place_piece(tb_piece *piece, tb_transform place);
tb_piece tb_piece_of(const tb_shape *shape, tb_transform place);
tb_piece tb_point_piece(tb_vec3 point);

// Makes a piece of a mesh stand for one of its triangles.
void tb_choose_triangle(tb_piece *piece, int triangle);

static inline tb_vec3 tb_negate(tb_vec3 a) {
    return (tb_vec3){-a.x, -a.y, -a.z};
}
static inline tb_vec3 tb_add_scaled(tb_vec3 a, tb_vec3 b, double s) {
    return tb_add(a, tb_scale(b, s));
}

// Directions, into the piece's axes and out of them.
static inline tb_vec3 tb_into_piece(const tb_piece *piece, tb_vec3 a) {
    return (tb_vec3){tb_dot(piece->axes[0], a), tb_dot(piece->axes[1], a), tb_dot(piece->axes[2], a)};
}
static inline tb_vec3 tb_out_of_piece(const tb_piece *piece, tb_vec3 a) {
    return tb_add_scaled(tb_add_scaled(tb_scale(piece->axes[0], a.x), piece->axes[1], a.y), piece->axes[2],
                         a.z);
}

static inline tb_vec3 tb_piece_point(const tb_piece *piece, tb_vec3 local) {
    return tb_add(piece->center, tb_out_of_piece(piece, local));
}

// A unit vector at right angles to one that is not zero.
tb_vec3 tb_perpendicular(tb_vec3 a);

// The index of the first point that lies farthest in a direction.
int tb_farthest(const tb_vec3 *points, int count, tb_vec3 direction);

// The point of the core that lies farthest in a direction.
tb_vec3 tb_support(const tb_piece *piece, tb_vec3 direction);

// The greatest dot(direction, point) over the surface, for a unit direction.
static inline double tb_piece_reach(const tb_piece *piece, tb_vec3 direction) {
    return tb_dot(direction, tb_support(piece, direction)) + piece->shape->radius;
}

// The gap between two pieces' shadows on a unit direction from a to b.
static inline double tb_gap_along(const tb_piece *a, const tb_piece *b, tb_vec3 direction) {
    return -tb_piece_reach(b, tb_negate(direction)) - tb_piece_reach(a, direction);
}

// The length that sets the scale of rounding errors.
double tb_piece_size(const tb_piece *piece);

// Sets a search's box to hold the piece, in the frame of `mesh`.
void tb_aim_search(tb_search *search, const tb_piece *mesh, const tb_piece *piece);

// Flat faces. A triangle has two.
int tb_face_count(const tb_piece *piece);
tb_vec3 tb_face_normal(const tb_piece *piece, int face);

#endif
