#include "sim/collide/facet.h"

#include "sim/collide/state.h"

typedef struct {
    const tb_facet *f;
    tb_patch *patch;
    tb_four normal;
    tb_prism prism; // along the normal; it measures in the face, at the normal's foot
    float slack, margin, radius;
    bool doubtful;
} clipping;

// An overlap is real if the way from b's middle to the point leads through the face.
static bool is_real(const clipping *c, tb_four on_core) {
    tb_four middle = -c->prism.levels, end = tb_measure(&c->prism, on_core - c->normal * c->radius);
    tb_four through = end + (middle - end) * (end[3] / (end[3] - middle[3]));
    return !tb_three_bits(through > TB_SEAM_WIDTH * c->f->view->tolerance);
}

TW_INLINE void add_spot(clipping *c, tb_four on_core, float gap, bool follows_a) {
    tb_patch *patch = c->patch;
    if (!(gap <= c->margin) || patch->count == TB_COUNT(patch->spots))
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
TW_INLINE void add_corner(clipping *c, tb_four point, tb_four measured) {
    const tb_facet *f = c->f;
    float gap = measured[3] - c->radius, reach = gap > 0 ? c->margin : TB_SEAM_WIDTH * f->view->tolerance;
    unsigned outside = tb_three_bits(measured > c->slack);
    if ((outside & (f->ridges | f->rough)) | tb_three_bits(measured > reach) | (gap > c->margin))
        return;
    while (outside)
        if (!tb_is_over_neighbour(f, tw_next_lane(&outside), point - c->normal * measured[3]))
            return;
    add_spot(c, point, gap, false);
}

// Between its corners, an edge of b can touch only a ridge.
TW_INLINE void add_crossings(clipping *c, tb_four from, tb_four to, tb_four start, tb_four end) {
    tb_four shares = (start - c->slack) / (start - end), heights = start[3] + shares * (end[3] - start[3]);
    unsigned walls =
        tb_three_bits(((start > c->slack) ^ (end > c->slack)) & (heights <= c->margin + c->radius));
    while (walls) {
        int k = tw_next_lane(&walls);
        tb_four measured = start + (end - start) * shares[k];
        unsigned outside = tb_three_bits(measured > 2 * c->slack) & ~(1U << k),
                 on = tb_three_bits(measured >= -2 * c->slack) | 1U << k;
        if (!outside & !!(on & c->f->ridges))
            add_spot(c, from + (to - from) * shares[k], measured[3] - c->radius, false);
    }
}

static void add_peak_under(clipping *c, const tb_core_outline *polygon, tb_four peak) {
    float height =
        tb_four_dot(polygon->normal, polygon->corners[0] - peak) / tb_four_dot(polygon->normal, c->normal);
    if (height - c->radius > c->margin)
        return;
    bool left = false, right = false;
    for (int i = 0, last = polygon->count - 1; i < polygon->count; last = i++) {
        float turn =
            tb_four_dot(c->normal, tb_four_cross(polygon->corners[i] - peak, polygon->corners[last] - peak));
        left |= turn > 0;
        right |= turn < 0;
    }
    if (left != right)
        add_spot(c, peak + c->normal * height, height - c->radius, true);
}

TW_INLINE tb_prism lean_prism(const tb_prism *upright, tb_four normal) {
    tb_four lean = tw_dot(upright->normals, tb_spread_vector(normal));
    tb_four shear = (lean - (tb_four){0, 0, 0, 1}) / TB_SPREAD(lean, 3);
    tw_vec3 n = upright->normals;
    return (tb_prism){{n.x - shear * n.x[3], n.y - shear * n.y[3], n.z - shear * n.z[3]},
                      upright->levels - shear * upright->levels[3]};
}

bool tb_clip_to_facet(const tb_facet *f, const tb_landing *best, tb_patch *patch) {
    const tb_view *view = f->view;
    clipping c = {f,
                  patch,
                  best->normal,
                  lean_prism(&f->prism, best->normal),
                  0.1F * view->tolerance,
                  view->margin,
                  view->b.radius,
                  false};
    tb_core_outline outline;
    tb_outline_core(&view->b, -best->normal, best->support, &outline);
    int count = outline.count;
    tb_four measured[TB_MOST_OUTLINE];
    for (int i = 0; i < count; i++) {
        measured[i] = tb_measure(&c.prism, outline.corners[i]);
        add_corner(&c, outline.corners[i], measured[i]);
    }
    for (int i = count < 3, last = count < 3 ? 0 : count - 1; f->ridges && i < count; last = i++)
        add_crossings(&c, outline.corners[last], outline.corners[i], measured[last], measured[i]);
    for (unsigned peaks = count > 2 ? f->peaks : 0; peaks;)
        add_peak_under(&c, &outline, f->corners[tw_next_lane(&peaks)]);
    if (patch->gap > best->gap + 0.1F * c.slack + view->noise) { // an outline has only chords of a curve
        if (best->at_peak)
            add_spot(&c, best->lowest, best->gap, true);
        else
            add_corner(&c, best->lowest, tb_measure(&c.prism, best->lowest));
    }
    return !c.doubtful;
}
