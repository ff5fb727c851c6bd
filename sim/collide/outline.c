#include "sim/collide/outline.h"

int tb_nearest_face(const tb_collider *collider, tb_vec3 direction) {
    int best = -1;
    double most = -INFINITY;
    if (collider->shape->type == TB_BOX) {
        tb_vec3 d = tb_into_collider(collider, direction), size = tb_absolute(d);
        int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
        return 2 * axis + (tb_component(d, axis) > 0);
    }
    const tb_shape *shape = collider->shape;
    bool stored = shape->type == TB_HULL && tb_is_scaled_evenly(shape);
    tb_vec3 own = stored ? tb_into_collider(collider, direction) : direction;
    for (int face = 0, count = tb_face_count(collider); face < count; face++) {
        double along = tb_dot(stored ? shape->mesh->faces[face].normal : tb_face_normal(collider, face), own);
        best = along > most ? face : best;
        most = tb_max(along, most);
    }
    return best;
}

static inline void add(tb_outline *outline, const tb_collider *collider, tb_vec3 local) {
    outline->corners[outline->count++] = tb_collider_point(collider, local);
}

static void box_outline(const tb_collider *box, tb_vec3 direction, tb_outline *outline) {
    int face = tb_nearest_face(box, direction), axis = face / 2;
    tb_vec3 middle = tb_scale(tb_axis(axis), face % 2 ? 1 : -1);
    outline->normal = box->axes[axis];
    for (int i = 0; i < 4; i++)
        add(outline, box,
            tb_multiply(box->shape->half,
                        tb_add_scaled(tb_add_scaled(middle, tb_axis((axis + 1) % 3), i % 3 ? 1 : -1),
                                      tb_axis((axis + 2) % 3), i < 2 ? -1 : 1)));
}

// A flat end is a polygon that is fixed in the body, so that the points of a standing cylinder stay put.
static void round_outline(const tb_collider *collider, tb_vec3 direction, tb_outline *outline) {
    static const double COSINES[] = {1, 0.92387953251128675613, 0.70710678118654752440,
                                     0.38268343236508977173, 0};
    tb_vec3 half = collider->shape->half, d = tb_into_collider(collider, direction);
    bool cone = collider->shape->type == TB_CONE;
    double x = d.x * half.x, z = d.z * half.z, out = sqrt(x * x + z * z);
    if (cone ? d.y < -COSINES[2] : fabs(d.y) > COSINES[2]) {
        outline->normal = collider->axes[1];
        tb_vec3 middle = tb_add_scaled(collider->center, collider->axes[1], d.y < 0 ? -half.y : half.y),
                u = tb_scale(collider->axes[0], half.x), v = tb_scale(collider->axes[2], half.z);
        for (int i = 0; i < 4; i++) {
            tb_vec3 spoke = tb_add_scaled(tb_scale(u, COSINES[i]), v, COSINES[4 - i]),
                    square = tb_add_scaled(tb_scale(v, COSINES[i]), u, -COSINES[4 - i]);
            outline->corners[i] = tb_add(middle, spoke);
            outline->corners[i + 4] = tb_add(middle, square);
            outline->corners[i + 8] = tb_subtract(middle, spoke);
            outline->corners[i + 12] = tb_subtract(middle, square);
        }
        outline->count = 16;
        return;
    }
    tb_vec3 rim = {out > 0 ? half.x * x / out : half.x, -half.y, out > 0 ? half.z * z / out : 0};
    add(outline, collider, rim);
    add(outline, collider, cone ? (tb_vec3){0, half.y, 0} : (tb_vec3){rim.x, half.y, rim.z});
}

// The square of how steeply the edge from the farthest corner falls away from the direction.
static inline double fall(tb_vec3 from, tb_vec3 to, tb_vec3 direction) {
    tb_vec3 run = tb_subtract(from, to);
    double drop = tb_dot(run, direction);
    return tb_dot(run, run) > 0 ? drop * drop / tb_dot(run, run) : INFINITY;
}

static void hull_outline(const tb_collider *collider, tb_vec3 direction, tb_outline *outline) {
    const tb_shape *shape = collider->shape;
    const tb_mesh *hull = shape->mesh;
    tb_core core = tb_core_of(shape);
    tb_four d = tb_four_of(tb_into_collider(collider, direction));
    int next = 0, spoke = tb_leading_spoke(&core, tb_top_vertex(hull, d * core.scale), d, &next),
        face = hull->fans[spoke];
    for (int i = 0; i < hull->faces[face].count && i < TB_MOST_OUTLINE; i++)
        add(outline, collider, tb_multiply(hull->vertices[tb_outline_vertex(hull, spoke, i)], shape->scale));
    outline->normal = tb_out_of_collider(collider, tb_hull_normal(shape, face));
}

void tb_keep_leading_edge(tb_outline *outline, tb_vec3 direction) {
    int count = outline->count, top = tb_farthest(outline->corners, count, direction);
    tb_vec3 peak = outline->corners[top], next = outline->corners[(top + 1) % count],
            previous = outline->corners[(top + count - 1) % count];
    outline->corners[0] = peak;
    outline->corners[1] = fall(peak, next, direction) <= fall(peak, previous, direction) ? next : previous;
    outline->count = 2;
}

void tb_find_outline(const tb_collider *collider, tb_vec3 direction, tb_outline *outline) {
    outline->count = 0;
    switch (collider->shape->type) {
    case TB_PLANE:
        break;
    case TB_BOX:
        box_outline(collider, direction, outline);
        break;
    case TB_CAPSULE:
        add(outline, collider, collider->shape->half);
        add(outline, collider, tb_negate(collider->shape->half));
        break;
    case TB_CYLINDER:
    case TB_CONE:
        round_outline(collider, direction, outline);
        break;
    case TB_HULL:
        hull_outline(collider, direction, outline);
        break;
    case TB_MESH:
        for (int i = 0; i < 3; i++)
            add(outline, collider, collider->corners[i]);
        outline->normal = tb_face_normal(collider, 0);
        break;
    default:
        outline->corners[outline->count++] = tb_support(collider, direction);
    }
    if (outline->count > 2 && fabs(tb_dot(outline->normal, direction)) < 0.1) // it is seen edge on
        tb_keep_leading_edge(outline, direction);
}
