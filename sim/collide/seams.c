#include "sim/collide/seams.h"

#include "sim/collide/state.h"

enum { MOST_TOUCHING = 24 };

// The sine of the least lean that counts.
#define LEAN 3e-4

// The colliders that meet one point of `a`.
typedef struct {
    tb_search search;
    const tb_collider *a;
    tb_collider candidate;
    tb_vec3 point, normal;
    double width;
    tb_collider colliders[MOST_TOUCHING];
    bool covers[MOST_TOUCHING];
    int count;
    bool covered;
    bool hasty; // it lists only the colliders that could cover the point
} junction;

static tb_vec3 nearest_point(const tb_collider *collider, tb_vec3 point, double *distance) {
    tb_parting parting = tb_part_point(collider, point);
    *distance = parting.gap;
    return tb_add_scaled(point, parting.normal, -tb_max(parting.gap, 0));
}

static bool rises_above(const tb_collider *collider, tb_vec3 normal, double level) {
    if (collider->shape->type == TB_PLANE && tb_dot(normal, collider->axes[1]) < 1 - 1e-12)
        return true;
    return (collider->shape->type == TB_PLANE ? tb_dot(normal, collider->center)
                                              : tb_collider_reach(collider, normal)) > level;
}

// A step along a true normal of a collider leaves its nearest point where it was.
static bool leans_over(const junction *j, const tb_collider *collider, tb_vec3 foot) {
    double distance = 0;
    tb_vec3 next = nearest_point(collider, tb_add_scaled(foot, j->normal, j->width), &distance);
    return tb_length(tb_subtract(next, foot)) > LEAN * j->width;
}

static void consider(junction *j, const tb_collider *collider) {
    if (j->count == MOST_TOUCHING || (collider->shape == j->a->shape && collider->triangle == j->a->triangle))
        return;
    if (j->hasty && !rises_above(collider, j->normal, tb_dot(j->normal, j->point) + LEAN * j->width))
        return;
    double distance = 0;
    tb_vec3 foot = nearest_point(collider, j->point, &distance);
    if (distance > j->width)
        return;
    j->covered |= j->covers[j->count] = leans_over(j, collider, foot);
    j->colliders[j->count++] = *collider;
}

static void consider_triangle(tb_search *search, int triangle) {
    junction *j = (junction *)search;
    tb_choose_triangle(&j->candidate, triangle);
    consider(j, &j->candidate);
}

static bool is_covered(junction *j, const tb_collider *neighbours, int count, const tb_patch_point *spot) {
    double distance = 0;
    j->point = nearest_point(j->a, tb_add_scaled(tb_vec3_of(spot->on_b), j->normal, -spot->gap), &distance);
    j->count = 0;
    j->covered = false;
    for (const tb_collider *collider = neighbours; collider < neighbours + count; collider++) {
        const tb_shape *shape = collider->shape;
        tb_vec3 local = tb_into_collider(collider, tb_subtract(j->point, collider->center));
        tb_vec3 beyond = tb_subtract(tb_absolute(local), shape->half);
        if (shape->type != TB_PLANE &&
            tb_max(beyond.x, tb_max(beyond.y, beyond.z)) > shape->radius + j->width)
            continue;
        if (shape->type == TB_MESH) {
            j->candidate = *collider;
            j->search = (tb_search){.center = local, .range = j->width, .visit = consider_triangle};
            tb_search_mesh(shape->mesh, shape->scale, &j->search);
        } else if (tb_face_count(collider) > 0) {
            consider(j, collider);
        }
    }
    return j->covered;
}

typedef struct {
    tb_vec3 normal;
    double level; // of its plane along the normal
    double gap;   // from that plane to b
} surface;

// The gap is minus infinity unless the face passes through the junction.
static surface face_at(const junction *j, const tb_collider *collider, int face, const tb_collider *b) {
    tb_vec3 normal = tb_face_normal(collider, face);
    double level = collider->shape->type == TB_PLANE ? tb_dot(normal, collider->center)
                                                     : tb_collider_reach(collider, normal);
    bool near = fabs(level - tb_dot(normal, j->point)) <= j->width;
    return (surface){normal, level, near ? -tb_collider_reach(b, tb_negate(normal)) - level : -INFINITY};
}

// The face that b comes along: of those that b is not far behind, the one with the fewest neighbours above
// it.
static surface outer_surface(const junction *j, const tb_collider *b, double least_gap, double tolerance) {
    surface best = {.gap = -INFINITY};
    int fewest = MOST_TOUCHING + 1;
    for (int i = 0; i < j->count; i++)
        for (int face = 0; j->covers[i] && face < tb_face_count(&j->colliders[i]); face++) {
            surface tried = face_at(j, &j->colliders[i], face, b);
            if (!(tried.gap >= least_gap))
                continue;
            int above = 0;
            for (int k = 0; k < j->count; k++)
                above += rises_above(&j->colliders[k], tried.normal, tried.level + tolerance);
            if (above < fewest || (above == fewest && tried.gap > best.gap)) {
                fewest = above;
                best = tried;
            }
        }
    return best;
}

// Where `a` rises out of the outer surface, the best of its own faces that show.
static surface rising_face(const junction *j, const tb_collider *b, surface outer, double tolerance) {
    surface best = {.gap = -INFINITY};
    for (int face = 0; face < tb_face_count(j->a); face++) {
        surface tried = face_at(j, j->a, face, b);
        if (tried.gap <= best.gap)
            continue;
        tb_outline outline;
        tb_find_outline(j->a, tried.normal, &outline);
        tb_vec3 top = outline.corners[tb_farthest(outline.corners, outline.count, outer.normal)];
        if (tb_dot(top, outer.normal) + j->a->shape->radius > outer.level + tolerance)
            best = tried;
    }
    return best;
}

// A b that touches the seam without being over `a` yet rests on the surface's plane.
static void lay_on(const tb_collider *a, const tb_collider *b, tb_vec3 normal, tb_nearness near,
                   tb_patch *patch) {
    bool touching = patch->gap <= near.tolerance;
    double gap = tb_gap_along(a, b, normal);
    tb_clip_patch(a, b, normal, near, patch);
    for (int i = 0; i < patch->count; i++)
        patch->spots[i].follows_a = false;
    if (touching && patch->count == 0) {
        tb_vec3 lowest = tb_add_scaled(tb_support(b, tb_negate(normal)), normal, -b->shape->radius);
        patch->spots[patch->count++] = (tb_patch_point){tb_four_of(lowest), (float)gap, false};
        patch->gap = gap;
    }
}

// A normal that leans too little to count is still a ramp to a body that slides fast. If it is that near to a
// face's, it becomes that.
static void straighten(const tb_collider *a, tb_patch *patch) {
    for (int face = 0; face < tb_face_count(a); face++) {
        tb_vec3 normal = tb_face_normal(a, face), lean = tb_subtract(patch->normal, normal);
        double square = tb_dot(lean, lean);
        if (square > 0 && square < 4 * LEAN * LEAN) {
            patch->normal = normal;
            for (int i = 0; i < patch->count; i++)
                patch->spots[i].follows_a = false;
            return;
        }
    }
}

void tb_smooth_seam(const tb_collider *a, const tb_collider *b, const tb_collider *neighbours, int count,
                    tb_nearness near, tb_patch *patch) {
    if (a->shape->type == TB_PLANE || tb_face_count(a) == 0 || patch->count == 0)
        return;
    straighten(a, patch);
    junction j;
    j.a = a;
    j.normal = patch->normal;
    j.width = TB_SEAM_WIDTH * near.tolerance;
    j.hasty = true;
    const tb_patch_point *nearest = patch->spots;
    for (const tb_patch_point *spot = patch->spots; spot < patch->spots + patch->count; spot++) {
        // A spot in the midst of a face of `a` has no neighbours, and does not vouch for the normal either.
        if (spot->gap <= patch->gap + near.tolerance && !is_covered(&j, neighbours, count, spot) &&
            !leans_over(&j, a, j.point))
            return;
        nearest = spot->gap < nearest->gap ? spot : nearest;
    }
    j.hasty = false;
    is_covered(&j, neighbours, count, nearest);
    surface outer = outer_surface(&j, b, tb_min(patch->gap, 0) - 10 * j.width, near.tolerance);
    if (outer.gap == -INFINITY)
        return;
    if (!rises_above(a, outer.normal, outer.level + near.tolerance)) {
        lay_on(a, b, outer.normal, near, patch);
        return;
    }
    surface own = rising_face(&j, b, outer, near.tolerance);
    if (tb_dot(own.normal, patch->normal) > 1 - 1e-12)
        return;
    if (own.gap >= tb_min(patch->gap, 0) - (near.tolerance + 2 * tb_max(-outer.gap, 0)))
        lay_on(a, b, own.normal, near, patch);
    else if (patch->gap > near.tolerance) // a neighbour comes first
        patch->count = 0;
}
