// One triangle to a lane, and the same shape b in all. Few shapes are near more than eight.
#define TB_EIGHT_LANES_AT_MOST

#include "sim/base/wide_math.h"
#include "sim/collide/collide.h"
#include "sim/shape/fans.h"

typedef double four_doubles __attribute__((vector_size(32)));

typedef struct {
    tw_vec3 corners[3], up, outward[3];
    tw_float levels[3], depth; // of the walls, and of the face below b's centre
    tw_float falls[3];
    tw_mask ridges[3], rough[3];
} facets;

// What has been seen of b's points.
typedef struct {
    tw_float least, lowest;  // the height of the lowest point, and its index
    tw_float nearest_height; // this and the rest: of those over the face
    tw_float nearest;
    tw_mask over;
} survey;

TW_INLINE tw_vec3 spread(tb_four a) {
    return (tw_vec3){tw_splat(a[0]), tw_splat(a[1]), tw_splat(a[2])};
}

// ---- One at a time ----

typedef int32_t four_bits __attribute__((vector_size(16)));

TW_INLINE tb_four turn_into_b(const tb_view *view, tb_four a) {
    return view->into_b.x * a[0] + view->into_b.y * a[1] + view->into_b.z * a[2];
}

// From b's centre, in the mesh's axes.
TW_INLINE four_doubles place_vertex(const tb_view *view, int vertex) {
    four_doubles point, scale, center;
    memcpy(&point, &view->mesh->mesh->vertices[vertex], sizeof point);
    memcpy(&scale, view->scale, sizeof scale);
    memcpy(&center, view->center, sizeof center);
    return point * scale - center;
}

// Returns false if the triangle lies wholly to one side of b's extent.
TW_INLINE bool place_corners(const tb_view *view, int triangle, tb_facet *f) {
    const int *at = view->mesh->mesh->triangles[triangle].at;
    tb_four a = turn_into_b(view, __builtin_convertvector(place_vertex(view, at[0]), tb_four)),
            b = turn_into_b(view, __builtin_convertvector(place_vertex(view, at[1]), tb_four)),
            c = turn_into_b(view, __builtin_convertvector(place_vertex(view, at[2]), tb_four)),
            high = view->outskirts, low = -high;
    four_bits aside = ((a > high) & (b > high) & (c > high)) | ((a < low) & (b < low) & (c < low));
    uint64_t halves[2];
    memcpy(halves, &aside, sizeof halves);
    f->corners[0] = a;
    f->corners[1] = b;
    f->corners[2] = c;
    f->triangle = triangle;
    return !(halves[0] | halves[1]);
}

// Leaves the face's depth below b's heart after the falls, negative where that is behind it.
TW_INLINE void face_b(const tb_view *view, tb_facet *f) {
    const tb_mesh *mesh = view->mesh->mesh;
    tb_border stretched;
    const tb_border *border = &mesh->borders[f->triangle];
    if (view->stretched) {
        stretched = tb_scale_border(mesh, f->triangle, view->mesh->scale);
        border = &stretched;
    }
    four_doubles normal = {border->normal.x, border->normal.y, border->normal.z, 0};
    four_doubles product = normal * place_vertex(view, mesh->triangles[f->triangle].at[0]);
    tb_four own_front = __builtin_convertvector(normal, tb_four), front = turn_into_b(view, own_front),
            rise = front * view->heart;
    float depth = (rise[0] + rise[1] + rise[2]) - (float)(product[0] + product[1] + product[2]),
          side = depth < 0 ? -1 : 1;
    f->own_up = own_front * side;
    f->up = front * side;
    f->falls =
        (tb_four){border->falls.x, border->falls.y, border->falls.z, depth} * (tb_four){side, side, side, 1};
    f->peaks = border->peaks[depth < 0];
}

// ---- Walls ----

TW_INLINE void load_facets(const tb_view *view, const tb_facet *records, const int *used, facets *f) {
    tw_quad falls = TW_GATHER(records, used, falls);
    f->corners[0] = TW_GATHER(records, used, corners[0]).v;
    f->corners[1] = TW_GATHER(records, used, corners[1]).v;
    f->corners[2] = TW_GATHER(records, used, corners[2]).v;
    f->up = TW_GATHER(records, used, up).v;
    f->depth = tw_abs(falls.w) - tw_dot(f->up, spread(view->heart));
    f->falls[0] = falls.v.x;
    f->falls[1] = falls.v.y;
    f->falls[2] = falls.v.z;
    tw_vec3 front = tw_scale(f->up, tw_sign(falls.w));
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        tw_vec3 out = tw_cross(tw_subtract(f->corners[(k + 1) % 3], f->corners[k]), front);
        f->outward[k] = tw_scale(out, tw_inverse(tw_length(out)));
        f->levels[k] = tw_dot(f->outward[k], f->corners[k]);
        f->rough[k] = ~(tw_abs(f->falls[k]) < TB_GENTLE);
        f->ridges[k] = (f->falls[k] > TB_LEVEL) & ~f->rough[k];
    }
}

TW_INLINE tw_float farthest_of(tw_vec3 a) {
    return tw_max(tw_abs(a.x), tw_max(tw_abs(a.y), tw_abs(a.z)));
}

TW_INLINE tw_mask is_too_large(const tb_view *view, const tw_vec3 *corners) {
    return tw_max(farthest_of(corners[0]), tw_max(farthest_of(corners[1]), farthest_of(corners[2]))) >
           view->range;
}

// ---- Faces ----

TW_INLINE tw_float beyond_wall(const facets *f, int k, tw_vec3 point) {
    return tw_dot(f->outward[k], point) - f->levels[k];
}

// The face goes on past the edges that are neither ridges nor rough, but never by more than this.
TW_INLINE tw_mask is_over(const tb_view *view, const facets *f, tw_vec3 point) {
    tw_float slack = tw_splat(TB_SLACK * view->tolerance),
             reach = tw_max(tw_splat(view->margin), tw_splat(TB_SEAM_WIDTH * view->tolerance));
    tw_mask over = ~(tw_mask){0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        over &= beyond_wall(f, k, point) <= tw_select(f->ridges[k] | f->rough[k], slack, reach);
    return over;
}

TW_INLINE void consider(const tb_view *view, const facets *f, tw_vec3 point, tw_float height, tw_float index,
                        survey *s) {
    tw_mask over = (height <= view->margin + view->b.radius) & is_over(view, f, point);
    s->lowest = tw_select(height < s->least, index, s->lowest);
    s->least = tw_min(height, s->least);
    s->over -= over;
    over &= height < s->nearest_height;
    s->nearest = tw_select(over, index, s->nearest);
    s->nearest_height = tw_select(over, height, s->nearest_height);
}

TW_INLINE tw_vec3 spread_point(const tb_float4 *point) {
    return (tw_vec3){tw_splat(point->x), tw_splat(point->y), tw_splat(point->z)};
}

// Few vertices are within the margin of any lane's plane, and only those are considered. Returns the lowest.
TW_INLINE tw_vec3 survey_vertices(const tb_view *view, const facets *f, survey *s) {
    enum { RUN = 32 };
    const tb_core *b = &view->b;
    tw_vec3 scale = spread(b->scale), up = tw_multiply(f->up, scale);
    tw_float level = tw_splat(view->margin + b->radius);
    for (int first = 0; first < b->point_count; first += RUN) {
        int low[RUN], count = 0, end = first + RUN < b->point_count ? first + RUN : b->point_count;
        for (int i = first; i < end; i++) {
            low[count] = i;
            count += tw_any(tw_dot(up, spread_point(&b->points[i])) + f->depth <= level);
        }
        for (int i = 0; i < count; i++) {
            tw_vec3 point = spread_point(&b->points[low[i]]);
            consider(view, f, tw_multiply(point, scale), tw_dot(up, point) + f->depth,
                     tw_splat((float)low[i]), s);
        }
    }
    tw_mask lowest = __builtin_convertvector(s->lowest, tw_mask);
    int indices[TB_LANES];
    memcpy(indices, &lowest, sizeof indices);
    return tw_multiply(TW_GATHER(b->points, indices, x).v, scale);
}

// The ends of the lowest line of a cylinder's or a cone's side. Returns the lower.
TW_INLINE tw_vec3 survey_side(const tb_view *view, const facets *f, survey *s) {
    tw_vec3 half = spread(view->b.half), down = tw_negate(tw_multiply(f->up, half));
    tw_float across = tw_sqrt(down.x * down.x + down.z * down.z), shrink = tw_inverse(across);
    tw_mask slanted = across > 1e-12F;
    tw_vec3 base = {tw_select(slanted, down.x * shrink * half.x, half.x), -half.y,
                    tw_keep(slanted, down.z * shrink * half.z)};
    tw_vec3 top =
        view->b.type == TB_CONE ? (tw_vec3){tw_zero(), half.y, tw_zero()} : (tw_vec3){base.x, half.y, base.z};
    consider(view, f, base, tw_dot(f->up, base) + f->depth, tw_zero(), s);
    consider(view, f, top, tw_dot(f->up, top) + f->depth, tw_splat(1), s);
    tw_mask on_end = (view->b.type == TB_CONE ? f->up.y : tw_abs(f->up.y)) > 0.7F;
    s->over += on_end & 2;
    return tw_select3(s->lowest == 0, base, top);
}

TW_INLINE tw_vec3 survey_ellipsoid(const tb_view *view, const facets *f, survey *s) {
    tw_vec3 half = spread(view->b.half), up = tw_multiply(f->up, half);
    tw_vec3 lowest = tw_multiply(tw_scale(up, -tw_inverse(tw_length(up))), half);
    consider(view, f, lowest, tw_dot(f->up, lowest) + f->depth, tw_zero(), s);
    return lowest;
}

// Whether a point can come to be over the face.
TW_INLINE tw_mask is_in_reach(const tb_view *view, const facets *f, tw_vec3 point) {
    return tw_max(beyond_wall(f, 0, point), tw_max(beyond_wall(f, 1, point), beyond_wall(f, 2, point))) <=
           view->margin;
}

// ---- Ridges ----

// Of its two facets, a ridge belongs to the one on whose side b's heart is. Where that is close, both take
// it.
TW_INLINE tw_mask owns(const tb_view *view, const facets *f, int k) {
    tw_float fall = tw_keep(f->ridges[k], f->falls[k]);
    tw_vec3 heart = spread(view->heart);
    tw_float within = TB_SEAM_WIDTH * view->tolerance - beyond_wall(f, k, heart);
    return within * (1 + tw_sqrt(1 + fall * fall)) + fall * (f->depth + tw_dot(f->up, heart)) >= 0;
}

// Whether a segment meets b's extent and, if b is round, the cylinder that holds it.
TW_INLINE tw_mask passes_near(const tb_view *view, tw_vec3 from, tw_vec3 to) {
    tw_vec3 middle = tw_mean(from, to), run = tw_subtract(to, middle), size = tw_abs3(run),
            half = spread(view->extent);
    tw_vec3 beyond = tw_subtract(tw_abs3(middle), size), aside = tw_abs3(tw_cross(middle, run));
    tw_mask near = (beyond.y <= half.y) & (aside.x <= half.y * size.z + half.z * size.y) &
                   (aside.z <= half.x * size.y + half.y * size.x);
    if (view->b.type == TB_BOX || view->b.type == TB_HULL)
        return near & (beyond.x <= half.x) & (beyond.z <= half.z) &
               (aside.y <= half.x * size.z + half.z * size.x);
    tw_float share = (middle.x * run.x + middle.z * run.z) * tw_inverse(run.x * run.x + run.z * run.z);
    share = tw_clamp(share, tw_splat(-1), tw_splat(1));
    tw_float x = middle.x - run.x * share, z = middle.z - run.z * share, radius = tw_max(half.x, half.z);
    return near & (x * x + z * z <= radius * radius);
}

TW_INLINE tw_mask find_ridges(const tb_view *view, const facets *f, bool shared) {
    tw_mask features = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        tw_mask ridges = shared ? f->ridges[k] & owns(view, f, k) : f->ridges[k];
        features |= ridges & passes_near(view, f->corners[k], f->corners[(k + 1) % 3]) & 1 << k;
    }
    return features;
}

// ---- The pass ----

TW_INLINE void store_prisms(const facets *f, const int *all, tb_facet *records) {
    const tw_vec3 *out = f->outward;
    TW_SCATTER(records, all, prism.x, (tw_quad){{out[0].x, out[1].x, out[2].x}, f->up.x});
    TW_SCATTER(records, all, prism.y, (tw_quad){{out[0].y, out[1].y, out[2].y}, f->up.y});
    TW_SCATTER(records, all, prism.z, (tw_quad){{out[0].z, out[1].z, out[2].z}, f->up.z});
    TW_SCATTER(records, all, prism.levels, (tw_quad){{f->levels[0], f->levels[1], f->levels[2]}, -f->depth});
}

// Returns the lanes that are to be listed.
static unsigned finish_facets(const tb_view *view, int count, bool shared, tb_facet *records) {
    static const int ALL[] = {0, 1, 2, 3, 4, 5, 6, 7};
    _Static_assert(TB_LANES <= TB_SPARE_FACETS + 1 && TB_LANES <= TB_COUNT(ALL), "too many lanes");
    int used[TB_LANES];
    for (int lane = 0; lane < TB_LANES; lane++)
        used[lane] = lane < count ? lane : 0;
    facets f;
    load_facets(view, records, used, &f);
    tw_mask too_large = is_too_large(view, f.corners);
    survey s = {.least = tw_splat(INFINITY), .nearest_height = tw_splat(INFINITY)};
    tw_vec3 lowest = view->b.point_count            ? survey_vertices(view, &f, &s)
                     : view->b.type == TB_ELLIPSOID ? survey_ellipsoid(view, &f, &s)
                                                    : survey_side(view, &f, &s);
    tw_mask near = s.least <= view->margin + view->b.radius;
    tw_mask face = (s.over > 0) | is_in_reach(view, &f, lowest);
    tw_mask features =
        (near & (find_ridges(view, &f, shared) | (face & 1 << TB_FACE))) | (too_large & TB_TOO_LARGE);
    store_prisms(&f, ALL, records);
    TW_SCATTER(records, ALL, lowest, (tw_quad){lowest, s.lowest});
    TW_SCATTER(records, ALL, gap,
               (tw_quad){{s.least - view->b.radius, (tw_float) __builtin_convertvector(s.nearest, tw_mask),
                          (tw_float)s.over},
                         (tw_float)features});
    return tw_bits((features != 0) | (near & (f.rough[0] | f.rough[1] | f.rough[2]))) & ((1U << count) - 1);
}

int tb_find_facets(const tb_view *restrict view, const int *triangles, int count, bool shared,
                   tb_facet *records, int *listed) {
    int kept = 0, total = 0;
    for (int i = 0; i < count; i++)
        kept += place_corners(view, triangles[i], &records[kept]);
    count = kept;
    for (int i = 0; i < count; i++)
        face_b(view, &records[i]);
    for (int first = 0; first < count; first += TB_LANES) {
        int used = count - first < TB_LANES ? count - first : TB_LANES;
        for (unsigned lanes = finish_facets(view, used, shared, records + first); lanes;)
            listed[total++] = first + tw_next_lane(&lanes);
    }
    return total;
}
