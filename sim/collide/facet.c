#include "sim/collide/facet.h"

// An overlap is real if the way from b's heart to the point leads through the face.
static bool is_real(const tb_clipping *c, tb_four on_core) {
    tb_four heart = tb_measure(&c->prism, c->f->view->heart),
            end = tb_measure(&c->prism, on_core - c->normal * c->f->view->b.radius);
    tb_four through = end + (heart - end) * (end[3] / (end[3] - heart[3]));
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
    const tb_view *view = f->view;
    tb_vec3 far = tb_shape_vertex(view->mesh, view->mesh->mesh->borders[f->triangle].across[edge]);
    tb_four from = tb_apply_basis(&view->into_b, tb_four_of(tb_subtract(far, tb_view_center(view))));
    tb_four offset = point - from, across = tb_four_cross(f->up, offset);
    return tb_four_dot(offset, tb_outward(f, edge)) <= 0 &&
           tb_four_dot(across, f->corners[edge] - from) *
                   tb_four_dot(across, f->corners[(edge + 1) % 3] - from) <=
               0;
}

// A face goes on under a neighbour that is level or rises, for the corners that may come across before the
// contacts are made again. One that comes along that neighbour lies slightly within it, and so reaches the
// face before it is over it.
static void add_corner(tb_clipping *c, tb_four point) {
    const tb_facet *f = c->f;
    const tb_view *view = f->view;
    tb_four measured = tb_measure(&f->prism, point);
    float gap = measured[3] - view->b.radius,
          reach = gap > 0 ? view->margin : TB_SEAM_WIDTH * view->tolerance;
    unsigned outside = tb_three_bits(measured > c->slack);
    if ((outside & (f->ridges | f->rough)) | tb_three_bits(measured > reach))
        return;
    while (outside)
        if (!tb_is_over_neighbour(f, tw_next_lane(&outside), point - f->up * measured[3]))
            return;
    tb_add_spot(c, point, gap, false);
}

// Only the corners of the face that leads can come to bear load.
static void add_outline(tb_clipping *c) {
    const tb_facet *f = c->f;
    const tb_view *view = f->view;
    tb_core_outline outline;
    tb_outline_core(&view->b, -f->up, f->lowest, &outline);
    float level = view->margin + view->b.radius + f->prism.levels[3];
    for (unsigned low = tb_corners_below(&outline, f->up, level); low;)
        add_corner(c, outline.corners[tw_next_lane(&low)]);
    if (outline.count > 2 && tb_misses_gap(c, f->gap))
        add_corner(c, f->lowest);
}

bool tb_find_face_patch(const tb_facet *f, tb_patch *patch, tb_patch_point *lead) {
    const tb_view *view = f->view;
    tb_clipping c = tb_start_clipping(f, f->up, f->prism, patch);
    // Where b hangs over a ridge, its lowest point says nothing of which face leads here.
    bool overhangs = view->b.point_count && (tw_bits(tb_measure(&f->prism, f->lowest) > 0) & f->ridges);
    if (f->over == 1 && f->nearest == (int)f->lowest[3])
        add_corner(&c, f->lowest);
    else if (f->over > overhangs)
        add_outline(&c);
    if (overhangs && f->over && f->nearest != (int)f->lowest[3])
        add_corner(&c, tb_core_vertex(&view->b, f->nearest));
    patch->normal = tb_vec3_of(tb_apply_basis(&view->mesh_axes, f->own_up));
    *lead = (tb_patch_point){tb_surface_of(view, f->lowest, f->up), f->gap, false};
    return !c.doubtful;
}
