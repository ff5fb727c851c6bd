#include "sim/collide/ridge.h"

enum { MOST_STEPS = 16 };

typedef struct {
    tb_four normal;
    tb_four support; // of b's core against the normal
    tb_four lowest;  // a point that is as low, and is over the ridge or the peak if the normal is theirs
    float gap;
    bool at_peak;
} landing;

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
    return sounding_of(f, edge, t, tb_core_support(&f->view->b, -f->up - tb_outward(f, edge) * t));
}

TW_INLINE landing approach_of(const tb_facet *f, int edge, const sounding *s, tb_four lowest) {
    float shrink = 1 / sqrtf(1 + s->t * s->t);
    return (landing){(f->up + tb_outward(f, edge) * s->t) * shrink, s->point, lowest,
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
    float start = f->up[1], end = start + tb_outward(f, edge)[1] * high->t;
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
static landing approach_ridge(const tb_facet *f, int edge, tb_four lowest) {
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

static void measure_peak(tb_view *view, int vertex, tb_four point) {
    tb_collider b = tb_point_collider(TB_ZERO);
    b.shape = view->b.shape;
    tb_parting parting = tb_part_point(&b, tb_vec3_of(point));
    tb_four normal = -tb_four_of(parting.normal);
    view->peak = (tb_peak){normal, (float)parting.gap, vertex, stands_out(view, vertex, normal)};
}

// Improves on the approach if one of these corners is nearest to b. Returns false if one is deep within it.
static bool approach_peaks(const tb_facet *f, unsigned peaks, landing *best) {
    tb_view *view = f->view;
    const tb_peak *peak = &view->peak;
    while (peaks) {
        int k = tw_next_lane(&peaks), vertex = view->mesh->mesh->triangles[f->triangle].at[k];
        if (peak->vertex != vertex)
            measure_peak(view, vertex, f->corners[k]);
        if (peak->gap < -TB_DEEP * view->tolerance)
            return false;
        if (peak->stands_out && peak->gap > best->gap - view->noise &&
            tb_four_dot(peak->normal, f->up) > 0.1F) {
            *best = (landing){peak->normal, tb_core_support(&view->b, -peak->normal),
                              f->corners[k] + peak->normal * (peak->gap + view->b.radius), peak->gap, true};
            break;
        }
    }
    return true;
}

// ---- Points ----

TW_INLINE tb_prism lean_prism(const tb_prism *upright, tb_four normal) {
    tw_vec3 n = {upright->x, upright->y, upright->z};
    tb_four lean = tw_dot(n, tb_spread_vector(normal));
    tb_four shear = (lean - (tb_four){0, 0, 0, 1}) / TB_SPREAD(lean, 3);
    return (tb_prism){n.x - shear * n.x[3], n.y - shear * n.y[3], n.z - shear * n.z[3],
                      upright->levels - shear * upright->levels[3]};
}

// A corner beside the ridge is measured to the face on its own side.
static void add_beside(tb_clipping *c, int edge, tb_four point, tb_four measured) {
    const tb_facet *f = c->f;
    float gap = measured[3] - f->view->b.radius;
    if (measured[edge] > c->slack) {
        float fall = f->falls[edge];
        gap += fall * measured[edge] / tb_four_dot(c->normal, f->up + tb_outward(f, edge) * fall);
        if (tb_is_over_neighbour(f, edge, point - c->normal * measured[3]))
            tb_add_spot(c, point, gap, false);
    } else if (!tb_three_bits(measured > c->slack)) {
        tb_add_spot(c, point, gap, false);
    }
}

TW_INLINE void add_corner(tb_clipping *c, int edge, tb_four point, tb_four measured) {
    if (tw_bits(tw_abs(measured) <= TB_SEAM_WIDTH * c->f->view->tolerance) >> edge & 1)
        add_beside(c, edge, point, measured);
}

// Where an edge of b crosses the ridge, or runs along it past an end.
TW_INLINE void add_crossings(tb_clipping *c, int edge, tb_four from, tb_four to, tb_four start, tb_four end) {
    const tb_view *view = c->f->view;
    tb_four shares = (start - c->slack) / (start - end), heights = start[3] + shares * (end[3] - start[3]);
    tb_four aside = tw_abs(start[edge] + shares * (end[edge] - start[edge]));
    tw_mask on_ridge = (aside <= 2 * c->slack) | ((tw_mask){0, 1, 2, 3} == edge);
    unsigned walls = tb_three_bits(((start > c->slack) ^ (end > c->slack)) & on_ridge &
                                   (heights <= view->margin + view->b.radius));
    while (walls) {
        int k = tw_next_lane(&walls);
        if (!(tb_three_bits(start + (end - start) * shares[k] > 2 * c->slack) & ~(1U << k)))
            tb_add_spot(c, from + (to - from) * shares[k], heights[k] - view->b.radius, false);
    }
}

static void add_peak_under(tb_clipping *c, const tb_core_outline *polygon, tb_four peak) {
    float height =
        tb_four_dot(polygon->normal, polygon->corners[0] - peak) / tb_four_dot(polygon->normal, c->normal);
    bool left = false, right = false;
    for (int i = 0, last = polygon->count - 1; i < polygon->count; last = i++) {
        float turn =
            tb_four_dot(c->normal, tb_four_cross(polygon->corners[i] - peak, polygon->corners[last] - peak));
        left |= turn > 0;
        right |= turn < 0;
    }
    if (left != right)
        tb_add_spot(c, peak + c->normal * height, height - c->f->view->b.radius, true);
}

static void clip_outline(tb_clipping *c, int edge, unsigned peaks, const landing *best) {
    const tb_view *view = c->f->view;
    tb_core_outline outline;
    tb_outline_core(&view->b, -best->normal, best->support, &outline);
    const tb_four *corners = outline.corners;
    int count = outline.count;
    tb_four before = tb_measure(&c->prism, corners[count - 1]);
    for (int i = 0, last = count - 1; i < count; last = i++) {
        tb_four measured = tb_measure(&c->prism, corners[i]);
        add_corner(c, edge, corners[i], measured);
        if (i > 0 || count > 2)
            add_crossings(c, edge, corners[last], corners[i], before, measured);
        before = measured;
    }
    while (peaks && count > 2)
        add_peak_under(c, &outline, c->f->corners[tw_next_lane(&peaks)]);
    if (!tb_misses_gap(c, best->gap))
        return;
    if (best->at_peak)
        tb_add_spot(c, best->lowest, best->gap, true);
    else
        add_corner(c, edge, best->lowest, tb_measure(&c->prism, best->lowest));
}

// Returns false if the ridge is out of reach. Sets a bit for each peak at its ends that may not be.
TW_INLINE bool screen_ridge(const tb_facet *f, int edge, unsigned *peaks) {
    const tb_view *view = f->view;
    int next = edge < 2 ? edge + 1 : 0;
    tb_four from = f->corners[edge], to = f->corners[next];
    unsigned near = view->b.type == TB_HULL
                        ? tb_screen_segment(&view->b, from, to, view->b.radius + view->margin)
                        : !tb_three_bits(tw_abs(from) > view->extent) * TB_NEAR_START |
                              !tb_three_bits(tw_abs(to) > view->extent) * TB_NEAR_END | TB_NEAR_SOMEWHERE;
    *peaks =
        f->peaks & ((unsigned)!!(near & TB_NEAR_START) << edge | (unsigned)!!(near & TB_NEAR_END) << next);
    return near & TB_NEAR_SOMEWHERE;
}

bool tb_find_ridge_patch(const tb_facet *f, int edge, tb_patch *patch, tb_patch_point *lead) {
    const tb_view *view = f->view;
    unsigned peaks = 0;
    if (!screen_ridge(f, edge, &peaks))
        return true;
    unsigned outside = tb_three_bits(tb_measure(&f->prism, f->lowest) > 0);
    landing best = outside >> edge & 1 ? approach_ridge(f, edge, f->lowest)
                                       : (landing){f->up, f->lowest, f->lowest, f->gap, false};
    if (outside && peaks && best.gap <= view->margin && !approach_peaks(f, peaks, &best))
        return false;
    if (best.gap > view->margin)
        return true;
    patch->normal = tb_vec3_of(tb_apply_basis(&view->b_axes, best.normal));
    *lead = (tb_patch_point){tb_surface_of(view, best.support, best.normal), best.gap, false};
    tb_clipping c = tb_start_clipping(f, best.normal, lean_prism(&f->prism, best.normal), patch);
    clip_outline(&c, edge, peaks, &best);
    return !c.doubtful;
}
