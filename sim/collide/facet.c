#include "sim/collide/facet.h"

// An overlap is real if the way from b's middle to the point leads through the face.
static bool is_real(const tb_clipping *c, tb_four on_core) {
    tb_four middle = -c->prism.levels, end = tb_measure(&c->prism, on_core - c->normal * c->f->view->b.radius);
    tb_four through = end + (middle - end) * (end[3] / (end[3] - middle[3]));
    return !tb_three_bits(through > TB_SEAM_WIDTH * c->f->view->tolerance);
}

void tb_add_spot(tb_clipping *c, tb_four on_core, float gap, bool follows_a) {
    tb_patch *patch = c->patch;
    if (!(gap <= c->f->view->margin) || patch->count == TB_COUNT(patch->spots))
        return;
    patch->spots[patch->count++] =
        (tb_patch_point){tb_surface_of(c->f->view, on_core, c->normal), gap, follows_a};
    patch->gap = tb_min(patch->gap, gap);
    if (gap < -c->f->view->tolerance)
        c->doubtful |= gap < -TB_DEEP * c->f->view->tolerance || !is_real(c, on_core);
}

bool tb_is_over_neighbour(const tb_facet *f, int edge, tb_four point) {
    tb_four from = tb_view_vertex(f->view, f->view->mesh->mesh->borders[f->triangle].across[edge]);
    tb_four offset = point - from, across = tb_four_cross(f->up, offset);
    return tb_four_dot(offset, f->outward[edge]) <= 0 &&
           tb_four_dot(across, f->corners[edge] - from) *
                   tb_four_dot(across, f->corners[(edge + 1) % 3] - from) <=
               0;
}

// A face goes on under a neighbour that is level or rises, for the corners that may come across before the
// contacts are made again. One that comes along that neighbour lies slightly within it, and so reaches the
// face before it is over it.
TW_INLINE bool is_within_walls(const tb_facet *f, tb_four measured) {
    const tb_view *view = f->view;
    float reach = measured[3] > view->b.radius ? view->margin : TB_SEAM_WIDTH * view->tolerance;
    return !((tw_bits(measured > 0.1F * view->tolerance) & (f->ridges | f->rough)) | tb_three_bits(measured > reach));
}

TW_INLINE void add_corner(tb_clipping *c, tb_four point) {
    const tb_facet *f = c->f;
    tb_four measured = tb_measure(&f->prism, point);
    float gap = measured[3] - f->view->b.radius;
    if (!is_within_walls(f, measured) | (gap > f->view->margin))
        return;
    for (unsigned outside = tb_three_bits(measured > c->slack); outside;)
        if (!tb_is_over_neighbour(f, tw_next_lane(&outside), point - f->up * measured[3]))
            return;
    tb_add_spot(c, point, gap, false);
}

static void add_outline(tb_clipping *c) {
    const tb_facet *f = c->f;
    tb_core_outline outline;
    tb_outline_core(&f->view->b, -f->up, f->lowest, &outline);
    for (int i = 0; i < outline.count; i++)
        add_corner(c, outline.corners[i]);
    if (outline.count > 2 && tb_misses_gap(c, f->gap))
        add_corner(c, f->lowest);
}

// Only the corners of the face that leads can come to bear load. Another leads where b hangs over a ridge.
TW_INLINE void add_vertices(tb_clipping *c, bool overhangs) {
    const tb_facet *f = c->f;
    const tb_core *hull = &f->view->b;
    uint64_t within = 0;
    for (uint64_t low = f->low; low;) {
        int vertex = tb_next_vertex(&low);
        within |= (uint64_t)is_within_walls(f, tb_measure(&f->prism, tb_hull_vertex(hull, vertex))) << vertex;
    }
    if (!overhangs && (within & ~((uint64_t)1 << (int)f->lowest[3])))
        add_outline(c);
    else
        while (within)
            add_corner(c, tb_hull_vertex(hull, tb_next_vertex(&within)));
}

bool tb_find_face_patch(const tb_facet *f, tb_patch *patch, tb_patch_point *lead) {
    const tb_view *view = f->view;
    tb_clipping c = tb_start_clipping(f, f->up, f->prism, patch);
    tb_four measured = tb_measure(&f->prism, f->lowest);
    if (f->low)
        add_vertices(&c, tw_bits(measured > 0) & f->ridges);
    else
        add_outline(&c);
    if (patch->count || !tb_three_bits(measured > view->margin)) {
        patch->normal = tb_vec3_of(f->world_up);
        *lead = (tb_patch_point){tb_surface_of(view, f->lowest, f->up), f->gap, false};
    }
    return !c.doubtful;
}
