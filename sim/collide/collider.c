#include "sim/collide/collider.h"

tb_collider tb_collider_of(const tb_shape *shape, tb_transform place) {
    tb_collider collider = {.shape = shape, .triangle = -1};
    tb_place_collider(&collider, place);
    return collider;
}

tb_collider tb_point_collider(tb_vec3 point) {
    static const tb_shape POINT = {.type = TB_SPHERE};
    return (tb_collider){
        .shape = &POINT, .center = point, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .triangle = -1};
}

void tb_choose_triangle(tb_collider *collider, int triangle) {
    collider->triangle = triangle;
    for (int i = 0; i < 3; i++)
        collider->corners[i] =
            tb_shape_vertex(collider->shape, collider->shape->mesh->triangles[triangle].at[i]);
}

tb_vec3 tb_perpendicular(tb_vec3 a) {
    tb_vec3 size = tb_absolute(a);
    return tb_normalize(tb_cross(a, tb_axis(size.x <= size.y && size.x <= size.z ? 0
                                            : size.y <= size.z                   ? 1
                                                                                 : 2)));
}

int tb_farthest(const tb_vec3 *points, int count, tb_vec3 direction) {
    int best = 0;
    double most = -INFINITY;
    for (int i = 0; i < count; i++) {
        double along = tb_dot(points[i], direction);
        best = along > most ? i : best;
        most = tb_max(along, most);
    }
    return best;
}

// Round cores are unit ones, stretched by their half edges.
static tb_vec3 round_support(const tb_shape *shape, tb_vec3 direction) {
    tb_vec3 d = tb_multiply(direction, shape->half);
    if (shape->type == TB_ELLIPSOID)
        return tb_length(d) > 0 ? tb_multiply(tb_normalize(d), shape->half) : d;
    double across = sqrt(d.x * d.x + d.z * d.z), inverse = across > 0 ? 1 / across : 0;
    tb_vec3 rim = {d.x * inverse, d.y > 0 && shape->type != TB_CONE ? 1 : -1, d.z * inverse};
    return tb_multiply(shape->type == TB_CONE && 2 * d.y > across ? tb_axis(1) : rim, shape->half);
}

static tb_vec3 own_support(const tb_collider *collider, tb_vec3 d) {
    const tb_shape *shape = collider->shape;
    tb_vec3 half = shape->half;
    if (collider->triangle >= 0)
        return collider->corners[tb_farthest(collider->corners, 3, d)];
    if (shape->type == TB_HULL)
        return tb_shape_vertex(shape, tb_farthest(shape->mesh->vertices, shape->mesh->vertex_count,
                                                  tb_multiply(d, shape->scale)));
    if (shape->type >= TB_CYLINDER && shape->type <= TB_ELLIPSOID)
        return round_support(shape, d);
    return (tb_vec3){d.x < 0 ? -half.x : half.x, d.y < 0 ? -half.y : half.y, d.z < 0 ? -half.z : half.z};
}

tb_vec3 tb_support(const tb_collider *collider, tb_vec3 direction) {
    if (collider->shape->type == TB_SPHERE)
        return collider->center;
    return tb_collider_point(collider, own_support(collider, tb_into_collider(collider, direction)));
}

double tb_collider_size(const tb_collider *collider) {
    if (collider->triangle < 0)
        return tb_length(collider->shape->half) + collider->shape->radius;
    return tb_length(tb_subtract(collider->corners[1], collider->corners[0])) +
           tb_length(tb_subtract(collider->corners[2], collider->corners[0]));
}

void tb_aim_search(tb_search *search, const tb_collider *mesh, const tb_collider *collider) {
    double middle[3], half[3];
    for (int i = 0; i < 3; i++) {
        double high = tb_collider_reach(collider, mesh->axes[i]),
               low = -tb_collider_reach(collider, tb_negate(mesh->axes[i]));
        middle[i] = (high + low) / 2 - tb_dot(mesh->axes[i], mesh->center);
        half[i] = (high - low) / 2;
    }
    search->center = (tb_vec3){middle[0], middle[1], middle[2]};
    search->half = (tb_vec3){half[0], half[1], half[2]};
}

int tb_face_count(const tb_collider *collider) {
    static const int COUNTS[TB_SHAPE_TYPES] = {
        [TB_PLANE] = 1, [TB_BOX] = 6, [TB_CYLINDER] = 2, [TB_CONE] = 1, [TB_MESH] = 2};
    return collider->shape->type == TB_HULL ? collider->shape->mesh->face_count
                                            : COUNTS[collider->shape->type];
}

tb_vec3 tb_face_normal(const tb_collider *collider, int face) {
    const tb_shape *shape = collider->shape;
    tb_vec3 normal;
    switch (shape->type) {
    case TB_PLANE:
        return collider->axes[1];
    case TB_BOX:
        return tb_scale(collider->axes[face / 2], face % 2 ? 1 : -1);
    case TB_HULL:
        return tb_out_of_collider(collider, tb_hull_normal(shape, face));
    case TB_MESH:
        normal = tb_cross(tb_subtract(collider->corners[1 + face], collider->corners[0]),
                          tb_subtract(collider->corners[2 - face], collider->corners[0]));
        break;
    default:
        return tb_scale(collider->axes[1], face ? 1 : -1);
    }
    return tb_out_of_collider(collider, tb_dot(normal, normal) > 0 ? tb_normalize(normal) : tb_axis(1));
}
