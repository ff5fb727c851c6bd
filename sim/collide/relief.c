#include "sim/collide/relief.h"

#include "sim/shape/fans.h"

// The tangents of the angles by which a neighbour can rise or fall and be level, and be gentle.
#define LEVEL 1e-6F
#define GENTLE 1.0F

// The share of a length that a few roundings can take.
#define ROUNDING 2e-7F

void tb_view_relief(tb_view *view, const tb_collider *mesh, const tb_collider *b, tb_nearness near) {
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
    view->extent = view->b.half + (view->b.radius + view->margin);
    view->range = 10 * view->tolerance / ROUNDING;
    view->stretched = !tb_is_scaled_evenly(view->mesh);
    view->peak.vertex = -1;
}

void tb_list_relief(const tb_view *view, tb_ints *found, tb_ints *nodes) {
    tb_basis into_mesh = tb_invert_basis(&view->into_b);
    tb_four low, high;
    tb_bound_core(&view->b, &into_mesh, &low, &high);
    float reach = view->b.radius + view->margin;
    tb_vec3 scale = view->mesh->scale, shrink = {1 / scale.x, 1 / scale.y, 1 / scale.z};
    tb_list_triangles(view->mesh->mesh, tb_multiply(tb_add(view->center, tb_vec3_of(low - reach)), shrink),
                      tb_multiply(tb_add(view->center, tb_vec3_of(high + reach)), shrink), found, nodes);
}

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

// Returns false if b is beyond the margin of the face's plane.
TW_INLINE bool find_lowest(tb_facet *f, float depth) {
    const tb_core *b = &f->view->b;
    f->low = 0;
    if (b->type == TB_HULL && b->shape->mesh->vertex_count <= TB_MOST_MASKED) {
        f->low = tb_vertices_below(b, f->up, f->view->margin + b->radius - depth);
        if (!f->low)
            return false;
        int lowest = 0;
        float least = INFINITY;
        for (uint64_t low = f->low; low;) {
            int vertex = tb_next_vertex(&low);
            float height = tb_four_dot(f->up, tb_hull_vertex(b, vertex));
            lowest = height < least ? vertex : lowest;
            least = height < least ? height : least;
        }
        f->lowest = tb_hull_vertex(b, lowest) + (tb_four){0, 0, 0, (float)lowest};
    } else {
        f->lowest = tb_core_support(b, -f->up);
    }
    f->gap = tb_four_dot(f->up, f->lowest) + (depth - b->radius);
    return f->gap <= f->view->margin;
}

// Of its two facets, a ridge belongs to the one on whose side b's centre is. Where that is close, both take it.
TW_INLINE unsigned own_edges(const tb_facet *f) {
    tb_four levels = f->prism.levels, half_falls = f->falls / (1 + tw_sqrt(1 + f->falls * f->falls));
    return tw_bits(half_falls * levels[3] - levels <= TB_SEAM_WIDTH * f->view->tolerance);
}

TW_INLINE void screen_ridges(tb_facet *f, unsigned ridges, unsigned peaks) {
    const tb_view *view = f->view;
    f->peaks = 0;
    while (ridges) {
        int edge = tw_next_lane(&ridges), next = edge < 2 ? edge + 1 : 0;
        unsigned near = tb_screen_segment(&view->b, f->corners[edge], f->corners[next], view->b.radius + view->margin);
        f->features |= (unsigned)(near != 0) << edge;
        f->peaks |= peaks & ((unsigned)!!(near & TB_NEAR_START) << edge | (unsigned)!!(near & TB_NEAR_END) << next);
    }
}

bool tb_find_facet(tb_view *view, int triangle, unsigned wanted, tb_facet *f) {
    const tb_mesh *mesh = view->mesh->mesh;
    const int *at = mesh->triangles[triangle].at;
    f->features = 0;
    f->corners[0] = tb_view_vertex(view, at[0]);
    f->corners[1] = tb_view_vertex(view, at[1]);
    f->corners[2] = tb_view_vertex(view, at[2]);
    tb_four low = tw_min(f->corners[0], tw_min(f->corners[1], f->corners[2])),
            high = tw_max(f->corners[0], tw_max(f->corners[1], f->corners[2]));
    if (tb_three_bits(tw_max(high, -low) > view->range))
        return false;
    if (tb_three_bits(tw_max(low, -high) > view->extent))
        return true;

    tb_border stretched;
    const tb_border *border = &mesh->borders[triangle];
    if (view->stretched) {
        stretched = tb_scale_border(mesh, triangle, view->mesh->scale);
        border = &stretched;
    }
    float depth = (float)tb_dot(border->normal,
                                tb_subtract(view->center, tb_multiply(mesh->vertices[at[0]], view->mesh->scale)));
    float side = depth < 0 ? -1 : 1;
    tb_four own = tb_four_of(border->normal), front = tb_apply_basis(&view->into_b, own);
    f->view = view;
    f->triangle = triangle;
    f->up = front * side;
    if (!find_lowest(f, depth * side))
        return true;

    raise_prism(f, front, depth * side);
    f->falls = tb_load_three(&border->falls) * side;
    f->rough = tb_three_bits(~(tw_abs(f->falls) < GENTLE));
    f->ridges = tb_three_bits(f->falls > LEVEL) & ~f->rough;
    if (is_behind_valley(f))
        return true;
    if (f->rough && nears_rough_edge(f))
        return false;
    f->world_up = tb_apply_basis(&view->mesh_axes, own * side);
    f->features = wanted & 1U << TB_FACE;
    screen_ridges(f, f->ridges & (wanted == TB_ALL_FEATURES ? own_edges(f) : wanted), border->peaks[depth < 0]);
    return true;
}
