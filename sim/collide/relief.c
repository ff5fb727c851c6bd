#include "sim/collide/relief.h"

#include "sim/shape/fans.h"

enum { MOST_STEPS = 16 };

// The tangents of the angles by which a neighbour can rise or fall and be level, and be gentle.
#define LEVEL 1e-6F
#define GENTLE 1.0F

// The share of a length that a few roundings can take.
#define ROUNDING 2e-7F

void tb_view_relief(tb_relief *relief, const tb_collider *mesh, const tb_collider *b, tb_nearness near) {
    tb_view *view = &relief->view;
    view->mesh = mesh->shape;
    view->b = tb_core_of(b->shape);
    view->center = tb_into_collider(mesh, tb_subtract(b->center, mesh->center));
    view->mesh_axes = tb_basis_of(mesh->axes);
    view->b_axes = tb_basis_of(b->axes);
    tb_basis from_world = tb_invert_basis(&view->b_axes);
    view->into_b = tb_compose_bases(&from_world, &view->mesh_axes);
    view->b_center = tb_four_of(b->center);
    view->margin = (float)near.margin;
    view->tolerance = (float)near.tolerance;
    view->noise = ROUNDING * (tb_greatest(view->b.half)[0] + view->b.radius);
    relief->peak = -1;
}

void tb_list_relief(const tb_relief *relief, tb_ints *found, tb_ints *nodes) {
    const tb_view *view = &relief->view;
    tb_basis into_mesh = tb_invert_basis(&view->into_b);
    tb_four low, high;
    tb_bound_core(&view->b, &into_mesh, &low, &high);
    float reach = view->b.radius + view->margin;
    tb_vec3 scale = view->mesh->scale, shrink = {1 / scale.x, 1 / scale.y, 1 / scale.z};
    tb_list_triangles(view->mesh->mesh, tb_multiply(tb_add(view->center, tb_vec3_of(low - reach)), shrink),
                      tb_multiply(tb_add(view->center, tb_vec3_of(high + reach)), shrink), found, nodes);
}

// ---- Ridges ----
//
// Seen along a ridge, with x outward and y up, a normal is (t, 1) for a t from 0 to the neighbour's fall. The
// gap grows with t while b's lowest point lies beyond that normal, so the best t can be bracketed.

typedef struct {
    tb_four point;
    float t, x, y;
    float beyond; // x - t y
} sounding;

TW_INLINE sounding sounding_of(const tb_facet *f, int edge, float t, tb_four point) {
    tb_four measured = tb_measure(&f->prism, point);
    return (sounding){point, t, measured[edge], measured[3], measured[edge] - t * measured[3]};
}

TW_INLINE sounding sound(const tb_facet *f, int edge, float t) {
    return sounding_of(f, edge, t, tb_core_support(&f->view->b, -f->up - f->outward[edge] * t));
}

TW_INLINE tb_landing approach_of(const tb_facet *f, int edge, const sounding *s, tb_four lowest) {
    float shrink = 1 / sqrtf(1 + s->t * s->t);
    return (tb_landing){(f->up + f->outward[edge] * s->t) * shrink, s->point, lowest,
                        (s->t * s->x + s->y) * shrink - f->view->b.radius, false};
}

// The best t if b were just the segment between the two points, which for flat sides it soon is.
TW_INLINE float best_for_chord(const sounding *low, const sounding *high) {
    float t = low->x > high->x ? (high->y - low->y) / (low->x - high->x) : INFINITY;
    if (low->y > 0 && low->x < t * low->y)
        t = low->x / low->y;
    else if (high->y > 0 && high->x > t * high->y)
        t = high->x / high->y;
    t = t > low->t ? t : low->t;
    return t < high->t ? t : high->t;
}

// The point of that segment which lies along the normal from the ridge.
TW_INLINE tb_four point_on_chord(const sounding *low, const sounding *high, float t) {
    float before = low->x - t * low->y, after = high->x - t * high->y;
    return before <= 0  ? low->point
           : after >= 0 ? high->point
                        : low->point + (high->point - low->point) * (before / (before - after));
}

// A cylinder's lowest point leaps from one rim to the other where the normal is square to its axis. Narrows
// the bracket to that normal, or to one rim.
TW_INLINE void part_rims(const tb_facet *f, int edge, sounding *low, sounding *high) {
    float start = f->up[1], end = start + f->outward[edge][1] * high->t;
    if ((start > 0) == (end > 0))
        return;
    sounding near = sound(f, edge, high->t * start / (start - end));
    tb_four rim = near.point * (tb_four){1, 0, 1, 0}, up = {0, 1, 0, 0};
    sounding far = sounding_of(f, edge, near.t, rim + high->point * up);
    near = sounding_of(f, edge, near.t, rim + low->point * up);
    if (near.beyond <= 0) {
        *high = near;
    } else if (far.beyond > 0) {
        *low = far;
    } else {
        *low = near;
        *high = far;
    }
}

// On a curved side false position is the quicker, and chords take turns with it.
static tb_landing approach_ridge(const tb_facet *f, int edge, tb_four lowest) {
    const tb_view *view = f->view;
    sounding low = sounding_of(f, edge, 0, lowest), high = sound(f, edge, f->falls[edge]), next = high;
    if (high.beyond >= 0)
        return approach_of(f, edge, &high, high.point);
    if (view->b.type == TB_CYLINDER)
        part_rims(f, edge, &low, &high);
    if (low.t == high.t)
        return approach_of(f, edge, &low, point_on_chord(&low, &high, low.t));
    bool curved = view->b.type >= TB_CYLINDER && view->b.type <= TB_ELLIPSOID;
    for (int i = 0; i < MOST_STEPS; i++) {
        bool by_chord = !curved || i % 3 == 2;
        float t = by_chord ? best_for_chord(&low, &high)
                           : low.t + (high.t - low.t) * low.beyond / (low.beyond - high.beyond);
        next = sound(f, edge, t);
        if (fabsf(next.beyond) <= 0.02F * view->tolerance)
            break;
        float least = t * next.x + next.y + view->noise;
        if (by_chord && (least >= t * low.x + low.y || least >= t * high.x + high.y))
            return approach_of(f, edge, &next, point_on_chord(&low, &high, t));
        if (next.beyond > 0)
            low = next;
        else
            high = next;
    }
    return approach_of(f, edge, &next, next.point);
}

// ---- Peaks ----

static bool stands_out(const tb_view *view, int vertex, tb_four normal) {
    const tb_mesh *mesh = view->mesh->mesh;
    tb_basis into_mesh = tb_invert_basis(&view->into_b);
    tb_vec3 own = tb_multiply(tb_vec3_of(tb_apply_basis(&into_mesh, normal)), view->mesh->scale);
    double level = tb_dot(own, mesh->vertices[vertex]) + 0.01 * view->tolerance;
    for (int i = mesh->fan_starts[vertex]; i < mesh->fan_starts[vertex + 1]; i++)
        for (int k = 0; k < 3; k++)
            if (tb_dot(own, mesh->vertices[mesh->triangles[mesh->fans[i]].at[k]]) > level)
                return false;
    return true;
}

static void measure_peak(tb_relief *relief, int vertex, tb_four point) {
    const tb_view *view = &relief->view;
    tb_collider b = tb_point_collider(TB_ZERO);
    b.shape = view->b.shape;
    tb_parting parting = tb_part_point(&b, tb_vec3_of(point));
    relief->peak = vertex;
    relief->normal = -tb_four_of(parting.normal);
    relief->gap = (float)parting.gap;
    relief->sunk = relief->gap < -TB_DEEP * view->tolerance;
    relief->touches = stands_out(view, vertex, relief->normal);
}

// Improves on the approach if a corner is nearest to b. Returns false if one is deep within it.
static bool approach_peaks(tb_relief *relief, const tb_facet *f, tb_landing *best) {
    const tb_view *view = f->view;
    for (unsigned peaks = f->peaks; peaks;) {
        int k = tw_next_lane(&peaks), vertex = view->mesh->mesh->triangles[f->triangle].at[k];
        if (tb_three_bits(tw_abs(f->corners[k]) > view->b.half + (view->b.radius + view->margin)))
            continue;
        if (relief->peak != vertex)
            measure_peak(relief, vertex, f->corners[k]);
        if (relief->sunk)
            return false;
        tb_four normal = relief->normal;
        if (relief->touches && relief->gap > best->gap - view->noise && tb_four_dot(normal, f->up) > 0.1F) {
            *best = (tb_landing){normal, tb_core_support(&view->b, -normal),
                                 f->corners[k] + normal * (relief->gap + view->b.radius), relief->gap, true};
            break;
        }
    }
    return true;
}

// ---- The patch ----

// The walls, and the face at this depth below b's centre.
TW_INLINE void raise_prism(tb_facet *f, tb_four front, float depth) {
    tw_vec3 from = tw_transpose(f->corners[0], f->corners[1], f->corners[2], f->corners[0]).v;
    tw_vec3 to = {TB_SHUFFLE(from.x, 1, 2, 0, 1), TB_SHUFFLE(from.y, 1, 2, 0, 1),
                  TB_SHUFFLE(from.z, 1, 2, 0, 1)};
    tw_vec3 out = tw_cross(tw_subtract(to, from), tb_spread_vector(front));
    out = tw_scale(out, tw_inverse(tw_length(out)));
    tw_vec3 walls = tw_transpose(out.x, out.y, out.z, tw_zero()).v, up = tb_spread_vector(f->up);
    f->outward[0] = walls.x;
    f->outward[1] = walls.y;
    f->outward[2] = walls.z;
    const tw_mask face = {0, 0, 0, -1};
    f->prism = (tb_prism){tw_select3(face, up, out), tw_select(face, tw_splat(-depth), tw_dot(out, from))};
}

// Under a ridge lies a valley, so a b that is just behind a valley's other face is really over the ridge,
// where that face will find it. Farther off, that face's plane says nothing of the mesh.
TW_INLINE bool is_behind_valley(const tb_facet *f) {
    tb_four levels = f->prism.levels;
    for (unsigned behind =
             tb_three_bits((f->falls < -LEVEL) & (f->falls * levels + levels[3] > 0)) & ~f->rough;
         behind;)
        if (tb_is_over_neighbour(f, tw_next_lane(&behind), tw_zero()))
            return true;
    return false;
}

static bool nears_rough_edge(const tb_facet *f) {
    for (unsigned rough = f->rough; rough;) {
        int k = tw_next_lane(&rough);
        if (tb_measure(&f->prism, tb_core_support(&f->view->b, f->outward[k]))[k] >
            -(f->view->b.radius + f->view->margin))
            return true;
    }
    return false;
}

TW_INLINE bool finish_patch(tb_relief *relief, const tb_facet *f, tb_four normal, tb_landing best,
                            tb_patch *patch, tb_patch_point *lead) {
    const tb_view *view = f->view;
    tb_four lowest = best.lowest;
    unsigned outside = tb_three_bits(tb_measure(&f->prism, lowest) > 0);
    for (unsigned ridges = outside & f->ridges; ridges;) {
        tb_landing other = approach_ridge(f, tw_next_lane(&ridges), lowest);
        if (other.gap > view->margin)
            return true;
        if (other.gap > best.gap - view->noise) {
            best = other;
            normal = tb_apply_basis(&view->b_axes, best.normal);
        }
    }
    if (outside && f->peaks) {
        if (!approach_peaks(relief, f, &best))
            return false;
        if (best.gap > view->margin)
            return true;
        normal = best.at_peak ? tb_apply_basis(&view->b_axes, best.normal) : normal;
    }
    patch->normal = tb_vec3_of(normal);
    *lead = (tb_patch_point){tb_surface_of(view, best.support, best.normal), best.gap, false};
    return tb_clip_to_facet(f, &best, patch);
}

bool tb_find_relief_patch(tb_relief *relief, int triangle, tb_patch *patch, tb_patch_point *lead) {
    const tb_view *view = &relief->view;
    const tb_mesh *mesh = view->mesh->mesh;
    const int *at = mesh->triangles[triangle].at;
    tb_facet f;
    f.view = view;
    f.triangle = triangle;
    f.corners[0] = tb_view_vertex(view, at[0]);
    f.corners[1] = tb_view_vertex(view, at[1]);
    f.corners[2] = tb_view_vertex(view, at[2]);
    patch->count = 0;
    patch->gap = lead->gap = INFINITY;
    tb_four low = tw_min(f.corners[0], tw_min(f.corners[1], f.corners[2])),
            high = tw_max(f.corners[0], tw_max(f.corners[1], f.corners[2]));
    if (tb_three_bits(tw_max(high, -low) * ROUNDING > 10 * view->tolerance)) // floats cannot place its edges
        return false;
    if (tb_three_bits(tw_max(low, -high) > view->b.half + (view->b.radius + view->margin)))
        return true;

    tb_vec3 scale = view->mesh->scale;
    tb_border stretched;
    const tb_border *border = &mesh->borders[triangle];
    if (!tb_is_scaled_evenly(view->mesh)) {
        stretched = tb_scale_border(mesh, triangle, scale);
        border = &stretched;
    }
    float depth =
        (float)tb_dot(border->normal, tb_subtract(view->center, tb_multiply(mesh->vertices[at[0]], scale)));
    float side = depth < 0 ? -1 : 1;
    tb_four own = tb_four_of(border->normal), front = tb_apply_basis(&view->into_b, own);
    f.up = front * side;
    tb_four lowest = tb_core_support(&view->b, -f.up);
    tb_landing face = {f.up, lowest, lowest, tb_four_dot(f.up, lowest) + (depth * side - view->b.radius),
                       false};
    if (face.gap > view->margin)
        return true;

    raise_prism(&f, front, depth * side);
    f.falls = tb_load_three(&border->falls) * side;
    f.rough = tb_three_bits(~(tw_abs(f.falls) < GENTLE));
    f.ridges = tb_three_bits(f.falls > LEVEL) & ~f.rough;
    f.peaks = border->peaks[depth < 0];
    return is_behind_valley(&f) ||
           (!(f.rough && nears_rough_edge(&f)) &&
            finish_patch(relief, &f, tb_apply_basis(&view->mesh_axes, own * side), face, patch, lead));
}
