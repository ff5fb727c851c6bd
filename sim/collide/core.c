#include "sim/collide/core.h"

#include "sim/collide/collider.h"

// The greatest lane of each of three.
TW_INLINE tb_four greatest_of_each(tw_vec3 a) {
    tw_quad rows = tw_transpose(a.x, a.y, a.z, tw_zero());
    return tw_max(tw_max(rows.v.x, rows.v.y), tw_max(rows.v.z, rows.w));
}

static void bound_hull(const tb_core *core, const tb_basis *turn, tb_four *low, tb_four *high) {
    const tb_mesh *hull = core->shape->mesh;
    tw_matrix scaled = {tb_spread_vector(turn->x * core->scale[0]),
                        tb_spread_vector(turn->y * core->scale[1]),
                        tb_spread_vector(turn->z * core->scale[2])};
    tw_vec3 least = tw_apply(scaled, tb_load_vertices(hull->fours)), most = least;
    for (int i = 1; 4 * i < hull->vertex_count; i++) {
        tw_vec3 p = tw_apply(scaled, tb_load_vertices(&hull->fours[i]));
        least = (tw_vec3){tw_min(least.x, p.x), tw_min(least.y, p.y), tw_min(least.z, p.z)};
        most = (tw_vec3){tw_max(most.x, p.x), tw_max(most.y, p.y), tw_max(most.z, p.z)};
    }
    *low = -greatest_of_each(tw_negate(least));
    *high = greatest_of_each(most);
}

void tb_bound_core(const tb_core *core, const tb_basis *turn, tb_four *low, tb_four *high) {
    if (core->type == TB_HULL) {
        bound_hull(core, turn, low, high);
        return;
    }
    tb_four x = turn->x * core->half[0], y = turn->y * core->half[1], z = turn->z * core->half[2];
    *high = core->type < TB_CYLINDER     ? tw_abs(x) + tw_abs(y) + tw_abs(z)
            : core->type == TB_ELLIPSOID ? tw_sqrt(x * x + y * y + z * z)
                                         : tw_sqrt(x * x + z * z) + tw_abs(y);
    *low = -*high;
}

// Each face cuts a share of the segment from one end or the other.
unsigned tb_screen_segment(const tb_core *hull, tb_four from, tb_four to, float reach) {
    const tb_mesh *mesh = hull->shape->mesh;
    tb_four shrink = 1 / (hull->scale + (tb_four){0, 0, 0, INFINITY}),
            spare = reach * tb_greatest(tw_abs(shrink));
    tw_vec3 start = tb_spread_vector(from * shrink), end = tb_spread_vector(to * shrink);
    tb_four front = tw_zero(), back = tw_zero();
    for (int i = 0; 4 * i < mesh->face_count; i++) {
        tw_vec3 normals = tb_load_vertices(&mesh->planes[i].normals);
        tb_four levels = tb_load_four(mesh->planes[i].levels) + spare;
        tb_four before = tw_dot(normals, start) - levels, after = tw_dot(normals, end) - levels;
        tb_four shares = before / (before - after);
        front = tw_max(front, tw_keep(before > 0, shares));
        back = tw_max(back, tw_keep(after > 0, 1 - shares));
    }
    float first = tb_greatest(front)[0], last = tb_greatest(back)[0];
    return (first == 0) * TB_NEAR_START | (last == 0) * TB_NEAR_END | (first + last <= 1) * TB_NEAR_SOMEWHERE;
}

static inline tb_four face_normal(const tb_core *hull, int spoke) {
    return tb_four_of(tb_hull_normal(hull->shape, hull->shape->mesh->fans[spoke]));
}

// The square of the sine of each edge's rise, with its sign.
TW_INLINE tb_four slopes_of(const tb_core *hull, const tb_spoke *spokes, int count, tb_four direction) {
    static const int NEXT[] = {0, 1, 2, 3};
    tw_vec3 runs = tw_multiply(TW_GATHER(spokes, NEXT, run).v, tb_spread_vector(hull->scale));
    tb_four rise = tw_dot(runs, tb_spread_vector(direction));
    return tw_select((tw_mask){0, 1, 2, 3} < count, rise * tw_abs(rise) / tw_dot(runs, runs),
                     tw_splat(-INFINITY));
}

int tb_level_spoke(const tb_core *hull, int top, tb_four direction) {
    const tb_mesh *mesh = hull->shape->mesh;
    int end = mesh->fan_starts[top + 1], level = end - 1;
    float most = -INFINITY;
    for (int first = mesh->fan_starts[top]; first < end; first += TB_SPOKE_RUN) {
        tb_four early = slopes_of(hull, mesh->spokes + first, end - first, direction),
                late = slopes_of(hull, mesh->spokes + first + 4, end - first - 4, direction),
                best = tb_greatest(tw_max(early, late));
        int lane = __builtin_ctz(tw_bits(early == best) | tw_bits(late == best) << 4 | 256) & 7;
        level = best[0] > most ? first + lane : level;
        most = best[0] > most ? best[0] : most;
    }
    return level;
}

int tb_leading_spoke(const tb_core *hull, int top, tb_four direction, int *next) {
    const tb_mesh *mesh = hull->shape->mesh;
    int level = tb_level_spoke(hull, top, direction), other = mesh->spokes[level].other;
    *next = mesh->spokes[level].next;
    return tb_four_dot(face_normal(hull, other) - face_normal(hull, level), direction) > 0 ? other : level;
}

static void hull_outline(const tb_core *core, tb_four direction, int top, tb_core_outline *outline) {
    const tb_mesh *hull = core->shape->mesh;
    int next = 0, spoke = tb_leading_spoke(core, top, direction, &next),
        count = hull->faces[hull->fans[spoke]].count;
    outline->normal = face_normal(core, spoke);
    if (tb_four_dot(outline->normal, direction) < 0.1F) { // it is seen edge on
        outline->corners[0] = tb_core_vertex(core, top);
        outline->corners[1] = tb_core_vertex(core, next);
        outline->count = 2;
        return;
    }
    outline->count = count < TB_MOST_OUTLINE ? count : TB_MOST_OUTLINE;
    for (int i = 0; i < outline->count; i++)
        outline->corners[i] = tb_core_vertex(core, tb_outline_vertex(hull, spoke, i));
}

static void box_outline(tb_four direction, tb_four top, tb_core_outline *outline) {
    static const tb_four AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
    tb_four size = tw_abs(direction);
    int axis = size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2;
    outline->normal = AXES[axis];
    outline->count = 4;
    for (int i = 0; i < 4; i++) {
        outline->corners[i] = top;
        top *= 1 - 2 * AXES[axis + 1 + i % 2];
    }
}

// A flat end is a polygon that is fixed in the body, so that the points of a standing cylinder stay put.
static void round_outline(const tb_core *core, tb_four direction, tb_core_outline *outline) {
    static const tb_four QUARTER[] = {{1, 0, 0},
                                      {0.92387953F, 0, 0.38268343F},
                                      {0.70710678F, 0, 0.70710678F},
                                      {0.38268343F, 0, 0.92387953F}};
    tb_four top = core->half * (tb_four){0, 1, 0, 0};
    bool cone = core->type == TB_CONE;
    if (cone ? direction[1] < -QUARTER[2][0] : fabsf(direction[1]) > QUARTER[2][0]) {
        outline->normal = (tb_four){0, 1, 0, 0};
        outline->count = 16;
        for (int i = 0; i < 4; i++) {
            tb_four unit = QUARTER[i];
            for (int k = i; k < 16; k += 4) {
                outline->corners[k] = unit * core->half + (direction[1] < 0 ? -top : top);
                unit = TB_SHUFFLE(unit, 2, 1, 0, 3) * (tb_four){-1, 0, 1, 0};
            }
        }
        return;
    }
    float across = 0;
    tb_four rim = tb_rim_point(direction * core->half, &across) * core->half;
    outline->corners[0] = rim - top;
    outline->corners[1] = cone ? top : rim + top;
    outline->count = 2;
}

void tb_outline_core(const tb_core *core, tb_four direction, tb_four top, tb_core_outline *outline) {
    switch (core->type) {
    case TB_HULL:
        hull_outline(core, direction, (int)top[3], outline);
        break;
    case TB_CYLINDER:
    case TB_CONE:
        round_outline(core, direction, outline);
        break;
    case TB_BOX:
        box_outline(direction, top, outline);
        break;
    default:
        outline->corners[0] = top;
        outline->corners[1] = -top;
        outline->count = core->type == TB_CAPSULE ? 2 : 1;
    }
}
