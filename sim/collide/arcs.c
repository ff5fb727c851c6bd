// Distances to points, and through them to the arcs of a torus.
#include "sim/collide/parting.h"

// The point of the core that is nearest to `p`, in the shape's own frame. False where that has no closed
// form.
static bool nearest_on_core(const tb_shape *shape, tb_vec3 p, tb_vec3 *nearest) {
    tb_vec3 half = shape->half;
    double out = sqrt(p.x * p.x + p.z * p.z);
    *nearest = (tb_vec3){tb_clamp(p.x, -half.x, half.x), tb_clamp(p.y, -half.y, half.y),
                         tb_clamp(p.z, -half.z, half.z)};
    if (shape->type == TB_TORUS && out == 0) {
        *nearest = (tb_vec3){half.x, 0, 0};
    } else if (shape->type == TB_TORUS || (shape->type == TB_CYLINDER && out > half.x)) {
        nearest->x = p.x * half.x / out;
        nearest->z = p.z * half.x / out;
    }
    return shape->type == TB_CYLINDER
               ? half.x == half.z
               : shape->type == TB_TORUS || (shape->type > TB_PLANE && shape->type <= TB_SPHERE);
}

// The foot on the triangle's plane, unless that is outside an edge; then the nearest point of those edges.
static tb_vec3 nearest_on_triangle(const tb_vec3 *corners, tb_vec3 p) {
    tb_vec3 normal = tb_cross(tb_subtract(corners[1], corners[0]), tb_subtract(corners[2], corners[0])),
            best = p;
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        tb_vec3 run = tb_subtract(corners[(i + 1) % 3], corners[i]), offset = tb_subtract(p, corners[i]);
        if (tb_dot(normal, tb_cross(run, offset)) > 0)
            continue;
        double share = tb_dot(run, run) > 0 ? tb_clamp(tb_dot(offset, run) / tb_dot(run, run), 0, 1) : 0;
        tb_vec3 away = tb_add_scaled(offset, run, -share);
        if (tb_dot(away, away) < least) {
            least = tb_dot(away, away);
            best = tb_add_scaled(corners[i], run, share);
        }
    }
    return least < INFINITY
               ? best
               : tb_add_scaled(p, normal,
                               -tb_dot(normal, tb_subtract(p, corners[0])) / tb_dot(normal, normal));
}

tb_parting tb_part_point(const tb_collider *a, tb_vec3 point) {
    tb_vec3 local = tb_into_collider(a, tb_subtract(point, a->center)), nearest;
    if (a->triangle >= 0)
        nearest = nearest_on_triangle(a->corners, local);
    if (a->triangle >= 0 || nearest_on_core(a->shape, local, &nearest)) {
        tb_vec3 away = tb_subtract(local, nearest);
        double distance = tb_length(away);
        if (distance > 1e-10 * (a->shape->half.x + a->shape->half.y + a->shape->half.z))
            return (tb_parting){tb_out_of_collider(a, tb_scale(away, 1 / distance)),
                                distance - a->shape->radius, point};
        if (a->triangle >= 0)
            return (tb_parting){tb_face_normal(a, 0), 0, point};
        if (a->shape->type == TB_TORUS)
            return (tb_parting){a->axes[1], -a->shape->radius, point};
    }
    tb_collider b = tb_point_collider(point);
    return tb_part_convex(a, &b, INFINITY);
}

typedef struct {
    tb_parting parting;
    double along; // the tangent of the angle from the arc's middle
    double slope; // of the gap along the circle
} ball;

static ball ball_at(const tb_collider *a, const tb_collider *torus, int arc, double along) {
    static const double DIAGONAL = 0.70710678118654752440;
    const double cosines[TB_ARCS] = {1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL, 0, DIAGONAL};
    double c = cosines[arc], s = cosines[(arc + 6) % TB_ARCS], shrink = 1 / sqrt(1 + along * along);
    tb_vec3 out = {(c - s * along) * shrink, 0, (s + c * along) * shrink};
    tb_parting parting = tb_part_point(a, tb_collider_point(torus, tb_scale(out, torus->shape->half.x)));
    parting.gap -= torus->shape->radius;
    return (ball){parting, along,
                  tb_dot(parting.normal, tb_out_of_collider(torus, (tb_vec3){-out.z, 0, out.x}))};
}

// Where the gap is level the middle is kept, so that a torus lying flat has steady points. Elsewhere the
// slope's zero is found by false position, with every third step a halving for the sake of kinks.
tb_parting tb_part_arc(const tb_collider *a, const tb_collider *torus, int arc, double enough,
                       bool for_contact) {
    static const double END = 0.41421356237309504880, LEVEL = 1e-5, STEEP = 0.1;
    ball near = ball_at(a, torus, arc, 0), best = near;
    if (near.parting.gap - END * torus->shape->half.x > enough)
        return (tb_parting){near.parting.normal, INFINITY, near.parting.on_b};
    if (fabs(near.slope) <= LEVEL)
        return near.parting;
    ball far = ball_at(a, torus, arc, near.slope < 0 ? END : -END);
    if (for_contact && near.slope * far.slope > 0 && fabs(far.slope) > LEVEL &&
        far.parting.gap < near.parting.gap) {
        near.parting.gap = fabs(near.slope) > STEEP ? INFINITY : near.parting.gap;
        return near.parting;
    }
    best = far.parting.gap < best.parting.gap ? far : best;
    for (int i = 0; i < 40 && (near.slope * far.slope < 0 || far.parting.gap > near.parting.gap); i++) {
        double share =
            i % 3 == 2 || near.slope * far.slope >= 0 ? 0.5 : near.slope / (near.slope - far.slope);
        ball tried = ball_at(a, torus, arc, near.along + (far.along - near.along) * share);
        best = tried.parting.gap < best.parting.gap ? tried : best;
        if (fabs(tried.slope) < 1e-7 || fabs(far.along - near.along) < 1e-7)
            break;
        *(tried.slope * near.slope > 0 && tried.parting.gap <= near.parting.gap ? &near : &far) = tried;
    }
    return best.parting;
}
