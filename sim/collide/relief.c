#include "sim/collide/relief.h"

// The share of a length that a few roundings can take.
#define ROUNDING 2e-7F

void tb_view_relief(tb_view *view, const tb_posture *mesh, const tb_posture *b, const tb_core *core,
                    tb_nearness near) {
    tb_vec3 center =
                tb_into_collider(&mesh->collider, tb_subtract(b->collider.center, mesh->collider.center)),
            scale = mesh->collider.shape->scale;
    view->mesh = mesh->collider.shape;
    view->b = *core;
    memcpy(view->center, (double[]){center.x, center.y, center.z, 0}, sizeof view->center);
    memcpy(view->scale, (double[]){scale.x, scale.y, scale.z, 0}, sizeof view->scale);
    view->mesh_axes = mesh->axes;
    view->b_axes = b->axes;
    tb_basis from_world = tb_invert_basis(&view->b_axes);
    view->into_b = tb_compose_bases(&from_world, &view->mesh_axes);
    view->b_center = b->center;
    view->heart = tb_four_of(tb_shape_heart(core->shape));
    view->margin = (float)near.margin;
    view->tolerance = (float)near.tolerance;
    view->noise = ROUNDING * (tb_greatest(view->b.half)[0] + view->b.radius);
    view->extent = view->b.half + (view->b.radius + view->margin);
    view->outskirts = view->extent + 10 * ROUNDING * tb_greatest(tb_four_of(view->mesh->half));
    view->range = 10 * view->tolerance / ROUNDING;
    view->stretched = !tb_is_scaled_evenly(view->mesh);
    view->peak.vertex = -1;
}

void tb_list_relief(const tb_view *view, tb_tree_memo *memo, tb_ints *found, tb_ints *nodes) {
    tb_basis into_mesh = tb_invert_basis(&view->into_b);
    tb_four low, high;
    tb_bound_core(&view->b, &into_mesh, &low, &high);
    float reach = view->b.radius + view->margin;
    tb_vec3 scale = view->mesh->scale, shrink = {1 / scale.x, 1 / scale.y, 1 / scale.z};
    tb_list_triangles(view->mesh->mesh,
                      tb_four_of(tb_multiply(tb_add(tb_view_center(view), tb_vec3_of(low - reach)), shrink)),
                      tb_four_of(tb_multiply(tb_add(tb_view_center(view), tb_vec3_of(high + reach)), shrink)),
                      memo, found, nodes);
}

// Under a ridge lies a valley, so a b that is just behind a valley's other face is really over the ridge,
// where that face will find it. Farther off, that face's plane says nothing of the mesh.
TW_INLINE bool is_behind_valley(const tb_facet *f) {
    tb_four heart = tb_measure(&f->prism, f->view->heart);
    for (unsigned behind =
             tb_three_bits((f->falls < -TB_LEVEL) & (f->falls * heart + heart[3] < 0)) & ~f->rough;
         behind;)
        if (tb_is_over_neighbour(f, tw_next_lane(&behind), f->view->heart))
            return true;
    return false;
}

__attribute__((noinline)) static bool nears_rough_edge(const tb_facet *f) {
    for (unsigned rough = f->rough; rough;) {
        int k = tw_next_lane(&rough);
        if (tb_measure(&f->prism, tb_core_support(&f->view->b, tb_outward(f, k)))[k] >
            -(f->view->b.radius + f->view->margin))
            return true;
    }
    return false;
}

bool tb_open_facet(tb_view *view, tb_facet *f) {
    f->view = view;
    f->rough = tb_three_bits(~(tw_abs(f->falls) < TB_GENTLE));
    f->ridges = tb_three_bits(f->falls > TB_LEVEL) & ~f->rough;
    if (f->features & TB_TOO_LARGE)
        return false;
    if (!is_behind_valley(f))
        return !f->rough || !nears_rough_edge(f);
    f->features = 0;
    return true;
}
