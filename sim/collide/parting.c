// Convex colliders, through the set of differences between their cores' points. The cores' distance is that
// of the set from the origin (Gilbert, Johnson and Keerthi, 1988). Where it holds the origin, a polytope
// grows inside it to find the nearest way out (van den Bergen, 2001).
#include "sim/collide/parting.h"

enum { MOST_DESCENTS = 64, MOST_CORNERS = 64, MOST_FACETS = 2 * MOST_CORNERS, MOST_LIFTS = 12 };

typedef struct {
    tb_vec3 at, on_b;
} corner;

typedef struct {
    const tb_collider *a, *b;
    tb_vec3 lift; // by which b is moved
    double size;
    double precision; // of a distance, as a share of the size
    corner corners[MOST_CORNERS];
    int count;
    corner nearest;
} difference;

static corner farthest(const difference *d, tb_vec3 direction) {
    tb_vec3 on_b = tb_support(d->b, direction);
    return (corner){tb_add(tb_subtract(on_b, tb_support(d->a, tb_negate(direction))), d->lift), on_b};
}

// Projects the origin onto the simplex's span. Returns a bit for each corner on whose far side it falls.
static inline __attribute__((always_inline)) int project(const corner *c, int count, corner *result) {
    double weights[4] = {1, 0, 0, 0}, total = 1;
    tb_vec3 p = c[0].at, at = p;
    if (count == 2) {
        tb_vec3 run = tb_subtract(c[1].at, p);
        weights[0] = tb_dot(c[1].at, run);
        weights[1] = -tb_dot(p, run);
        total = tb_dot(run, run);
        at = tb_cross(run, tb_cross(p, run));
    } else if (count == 3) {
        tb_vec3 normal = tb_cross(tb_subtract(c[1].at, p), tb_subtract(c[2].at, p));
        for (int i = 0; i < 3; i++)
            weights[i] = tb_dot(normal, tb_cross(c[(i + 1) % 3].at, c[(i + 2) % 3].at));
        total = tb_dot(normal, normal);
        at = tb_scale(normal, tb_dot(normal, p));
    } else if (count == 4) {
        for (int i = 0; i < 4; i++)
            weights[i] =
                (i % 2 ? -1 : 1) * tb_dot(c[(i + 1) % 4].at, tb_cross(c[(i + 2) % 4].at, c[(i + 3) % 4].at));
        total = weights[0] + weights[1] + weights[2] + weights[3];
        at = (tb_vec3){0, 0, 0};
    }
    int outside = 0;
    for (int i = 0; i < count; i++)
        outside |= !(weights[i] * total > 0) << i;
    if (outside)
        return outside;
    double sum = 0;
    tb_vec3 on_b = {0}, mean = {0};
    for (int i = 0; i < count; i++) {
        sum += weights[i];
        on_b = tb_add_scaled(on_b, c[i].on_b, weights[i]);
        mean = tb_add_scaled(mean, c[i].at, weights[i]);
    }
    *result = (corner){tb_scale(at, 1 / total), tb_scale(on_b, 1 / sum)};
    // The weights of a flat simplex are only rounding, and do not give the point back.
    tb_vec3 miss = tb_subtract(tb_scale(mean, 1 / sum), result->at);
    return count < 3 || tb_dot(miss, miss) <= 1e-14 * tb_dot(p, p) ? 0 : 1;
}

// Whether no corner left out of the subset is nearer along the point's direction, which makes it the nearest
// of the whole simplex.
static bool is_nearest(const difference *d, int subset, tb_vec3 point) {
    bool nearest = true;
    for (int i = 0; i < d->count; i++)
        nearest &= (subset >> i & 1) || tb_dot(d->corners[i].at, point) >= tb_dot(point, point);
    return nearest;
}

// Adds a corner, and keeps the part of the simplex that is nearest. Returns false if that is no nearer.
//
// Every subset of the old corners is tried with the new one until one proves nearest. That is usually the
// last one tried less a corner that the origin was beyond.
static bool descend(difference *d, corner added) {
    corner tried[4], point;
    int best = -1;
    double least = d->count ? tb_dot(d->nearest.at, d->nearest.at) : INFINITY;
    unsigned untried = (1U << (1 << d->count)) - 1;
    tried[0] = added;
    for (int subset = (1 << d->count) - 1; untried;) {
        subset = untried >> subset & 1 ? subset : 31 - __builtin_clz(untried);
        untried &= ~(1U << subset);
        int count = 1, bits[4] = {0};
        for (int i = 0; i < d->count; i++)
            if (subset >> i & 1) {
                bits[count] = 1 << i;
                tried[count++] = d->corners[i];
            }
        // A constant count lets the compiler specialise each call.
        int outside = count == 1   ? project(tried, 1, &point)
                      : count == 2 ? project(tried, 2, &point)
                      : count == 3 ? project(tried, 3, &point)
                                   : project(tried, 4, &point);
        if (outside > 1)
            subset &= ~bits[__builtin_ctz((unsigned)outside & ~1U)];
        if (outside || !(tb_dot(point.at, point.at) < least))
            continue;
        least = tb_dot(point.at, point.at);
        d->nearest = point;
        best = subset;
        if (is_nearest(d, subset, point.at))
            break;
    }
    if (best < 0)
        return false;
    int count = 0;
    for (int i = 0; i < d->count; i++)
        if (best >> i & 1)
            d->corners[count++] = d->corners[i];
    d->corners[count] = added;
    d->count = count + 1;
    return true;
}

// Between the cores. Returns false if they touch or overlap.
static bool find_nearest(difference *d, tb_vec3 guess, double enough, tb_parting *parting) {
    d->count = 0;
    descend(d, farthest(d, tb_negate(guess)));
    *parting = (tb_parting){.normal = {0, 1, 0}, .gap = -INFINITY};
    for (int i = 0; i < MOST_DESCENTS && d->count > 0; i++) {
        double distance = tb_length(d->nearest.at);
        if (d->count == 4 || distance <= 1e-10 * d->size)
            return false;
        tb_vec3 normal = tb_scale(d->nearest.at, 1 / distance);
        corner next = farthest(d, tb_negate(normal));
        double gap = tb_dot(normal, next.at);
        if (gap > parting->gap)
            *parting = (tb_parting){.normal = normal, .gap = gap};
        parting->on_b = d->nearest.on_b;
        if (gap > enough || distance - gap <= d->precision * d->size || !descend(d, next))
            break;
    }
    return parting->gap > 0;
}

// Completes the simplex to a tetrahedron. Returns false, with a normal of it, if the whole set is flat.
static bool inflate(difference *d, tb_vec3 *normal) {
    for (; d->count < 4; d->count++) {
        tb_vec3 base = d->corners[0].at,
                run = d->count > 1 ? tb_subtract(d->corners[1].at, base) : tb_axis(0);
        tb_vec3 across =
            d->count == 3 ? tb_cross(run, tb_subtract(d->corners[2].at, base)) : (tb_vec3){0, 0, 0};
        *normal = tb_length(across) > 0 ? tb_normalize(across) : tb_perpendicular(run);
        tb_vec3 ways[3] = {*normal, tb_normalize(tb_cross(run, *normal)), tb_normalize(run)};
        double most = 0;
        for (int i = 0; i < 2 * (4 - d->count); i++) {
            tb_vec3 way = tb_scale(ways[i / 2], i % 2 ? -1 : 1);
            corner tried = farthest(d, way);
            if (tb_dot(way, tb_subtract(tried.at, base)) > most) {
                most = tb_dot(way, tb_subtract(tried.at, base));
                d->corners[d->count] = tried;
            }
        }
        if (most <= 1e-10 * d->size)
            return false;
    }
    return true;
}

typedef struct {
    int at[3];
    tb_vec3 normal;
    double level;
} facet;

typedef struct {
    facet facets[MOST_FACETS];
    int count;
    tb_vec3 inside;
} polytope;

static bool add_facet(polytope *p, const corner *c, int i, int j, int k) {
    tb_vec3 normal = tb_cross(tb_subtract(c[j].at, c[i].at), tb_subtract(c[k].at, c[i].at));
    if (p->count == MOST_FACETS || !(tb_length(normal) > 0))
        return false;
    normal = tb_normalize(tb_dot(normal, tb_subtract(c[i].at, p->inside)) < 0 ? tb_negate(normal) : normal);
    p->facets[p->count++] = (facet){{i, j, k}, normal, tb_dot(normal, c[i].at)};
    return true;
}

// Replaces the facets that the newest corner sees by a fan to their outline.
static bool grow(polytope *p, const difference *d) {
    unsigned long long outline[MOST_CORNERS] = {0}; // for each corner, a bit for an edge to each later one
    int added = d->count - 1, kept = 0;
    for (int f = 0; f < p->count; f++) {
        const facet *old = &p->facets[f];
        if (tb_dot(old->normal, d->corners[added].at) <= old->level + 1e-13 * d->size) {
            p->facets[kept++] = *old;
            continue;
        }
        for (int e = 0; e < 3; e++) {
            int i = old->at[e], j = old->at[(e + 1) % 3];
            outline[i < j ? i : j] ^= 1ULL << (i < j ? j : i);
        }
    }
    p->count = kept;
    for (int i = 0; i < added; i++)
        for (; outline[i]; outline[i] &= outline[i] - 1)
            if (!add_facet(p, d->corners, i, __builtin_ctzll(outline[i]), added))
                return false;
    return p->count > 0;
}

// The direction from a to b of the least overlap that was found.
static tb_vec3 find_way_out(difference *d) {
    tb_vec3 best = {0, 1, 0};
    if (d->count == 0 || !inflate(d, &best))
        return best;
    polytope p;
    p.count = 0;
    p.inside = (tb_vec3){0, 0, 0};
    for (int i = 0; i < 4; i++)
        p.inside = tb_add_scaled(p.inside, d->corners[i].at, 0.25);
    for (int i = 0; i < 4; i++)
        if (!add_facet(&p, d->corners, i, (i + 1) % 4, (i + 2) % 4))
            return best;
    double least = INFINITY;
    do {
        const facet *nearest = &p.facets[0];
        for (int f = 1; f < p.count; f++)
            nearest = p.facets[f].level < nearest->level ? &p.facets[f] : nearest;
        d->corners[d->count] = farthest(d, nearest->normal);
        double depth = tb_dot(nearest->normal, d->corners[d->count++].at);
        if (depth < least) {
            least = depth;
            best = tb_negate(nearest->normal);
        }
        if (least - nearest->level <= 1e-8 * d->size)
            break;
    } while (d->count < MOST_CORNERS && grow(&p, d));
    return best;
}

// Lifts b just clear along the normal and measures again, which gives the deepest point and a normal that is
// no worse. On a curved surface that converges faster than the polytope does.
static tb_parting refine(difference *d, tb_vec3 normal) {
    corner deepest = farthest(d, tb_negate(normal));
    tb_parting best = {normal, tb_dot(normal, deepest.at), deepest.on_b}, lifted;
    for (int i = 0; i < MOST_LIFTS; i++) {
        d->lift = tb_scale(best.normal, 0.1 * fabs(best.gap) + 1e-5 * d->size - best.gap);
        if (!find_nearest(d, best.normal, INFINITY, &lifted))
            break;
        lifted.gap -= tb_dot(lifted.normal, d->lift);
        double gain = lifted.gap - best.gap;
        best.on_b = lifted.on_b;
        if (gain > 0)
            best = lifted;
        if (gain <= 10 * d->precision * d->size)
            break;
    }
    return best;
}

static void start_difference(difference *d, const tb_collider *a, const tb_collider *b) {
    d->a = a;
    d->b = b;
    d->lift = TB_ZERO;
    d->count = 0;
}

static tb_vec3 middle_of(const tb_collider *collider) {
    const tb_vec3 *c = collider->corners;
    return collider->triangle < 0
               ? collider->center
               : tb_collider_point(collider, tb_scale(tb_add(tb_add(c[0], c[1]), c[2]), 1.0 / 3));
}

bool tb_surely_beyond(const tb_collider *a, const tb_collider *b, tb_vec3 guess, double range) {
    enum { MOST_TRIES = 6 };
    double between_cores = range + a->shape->radius + b->shape->radius,
           square = between_cores * between_cores;
    difference d;
    start_difference(&d, a, b);
    for (int i = 0; i < MOST_TRIES; i++) {
        corner next = farthest(&d, tb_negate(guess));
        double along = tb_dot(guess, next.at);
        if (along > 0 && along * along > square * tb_dot(guess, guess))
            return true;
        if (!descend(&d, next) || tb_dot(d.nearest.at, d.nearest.at) <= square)
            return false;
        guess = d.nearest.at;
    }
    return false;
}

static tb_parting part_from_plane(const tb_collider *a, const tb_collider *b) {
    tb_vec3 lowest = tb_support(b, tb_negate(a->axes[1]));
    return (tb_parting){a->axes[1], tb_dot(a->axes[1], tb_subtract(lowest, a->center)), lowest};
}

static tb_parting part_cores(difference *d, tb_vec3 guess, double enough) {
    tb_parting parting;
    return find_nearest(d, guess, tb_max(enough, 0), &parting) ? parting : refine(d, find_way_out(d));
}

tb_parting tb_part_convex(const tb_collider *a, const tb_collider *b, double enough) {
    return tb_part_again(a, b, TB_ZERO, 0, enough);
}

tb_parting tb_part_again(const tb_collider *a, const tb_collider *b, tb_vec3 hint, double shallow,
                         double enough) {
    double radii = a->shape->radius + b->shape->radius;
    difference d;
    start_difference(&d, a, b);
    d.size = tb_collider_size(a) + tb_collider_size(b);
    d.precision = tb_dot(hint, hint) > 0 ? 1e-8 : 1e-12;
    tb_parting parting;
    if (a->shape->type == TB_PLANE) {
        parting = part_from_plane(a, b);
    } else if (tb_dot(hint, hint) == 0) {
        parting = part_cores(&d, tb_subtract(middle_of(b), middle_of(a)), enough + radii);
    } else {
        double gap = tb_gap_along(a, b, hint) + radii;
        parting = gap < 0 && gap > -shallow ? refine(&d, hint) : part_cores(&d, hint, enough + radii);
    }
    parting.gap -= radii;
    return parting;
}

tb_parting tb_reverse_parting(tb_parting parting, const tb_collider *a, const tb_collider *b) {
    double between_cores = parting.gap + a->shape->radius + b->shape->radius;
    return (tb_parting){tb_negate(parting.normal), parting.gap,
                        tb_add_scaled(parting.on_b, parting.normal, -between_cores)};
}
