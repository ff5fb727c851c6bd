#include "sim/shape/mass.h"

// Adds weight * v v^T.
static void add_outer(tb_tensor *tensor, tb_vec3 v, double weight) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            tensor->at[i][j] += weight * (tb_component(v, i) * tb_component(v, j));
}

static void add_shape(tb_mass *total, const tb_shape *shape, double mass) {
    tb_vec3 moments = tb_scale(tb_shape_gyration(shape), mass);
    tb_vec3 arm = tb_subtract(shape->place.position, total->center);
    // The least moment is the same about every axis. Adding it apart keeps turned spheres and cubes
    // exactly isotropic, which the engine has a quicker path for.
    double least = tb_min(moments.x, tb_min(moments.y, moments.z));
    for (int axis = 0; axis < 3; axis++) {
        add_outer(&total->inertia, tb_rotate(shape->place.rotation, tb_axis(axis)),
                  tb_component(moments, axis) - least);
        total->inertia.at[axis][axis] += least + mass * tb_dot(arm, arm);
    }
    add_outer(&total->inertia, arm, -mass);
}

tb_mass tb_combine_masses(const tb_shape *shapes, const double *masses, int count) {
    tb_mass total = {0};
    for (int i = 0; i < count; i++)
        total.mass += masses[i];
    for (int i = 0; i < count; i++)
        total.center = tb_add(total.center, tb_scale(shapes[i].place.position, masses[i] / total.mass));
    for (int i = 0; i < count; i++)
        add_shape(&total, &shapes[i], masses[i]);
    return total;
}

// One Jacobi rotation: turns the axes about `axis` until the other two have no product of inertia.
static tb_quat clear_product(tb_tensor *tensor, int axis) {
    int p = (axis + 1) % 3, q = (axis + 2) % 3;
    double(*m)[3] = tensor->at;
    double cotangent = (m[p][p] - m[q][q]) / (2 * m[p][q]); // of twice the angle
    double tangent = (cotangent < 0 ? -1 : 1) / (fabs(cotangent) + sqrt(1 + cotangent * cotangent));
    double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    double with_p = cosine * m[axis][p] + sine * m[axis][q], with_q = cosine * m[axis][q] - sine * m[axis][p];
    m[p][p] += tangent * m[p][q];
    m[q][q] -= tangent * m[p][q];
    m[p][q] = m[q][p] = 0;
    m[axis][p] = m[p][axis] = with_p;
    m[axis][q] = m[q][axis] = with_q;
    tb_vec3 part = tb_scale(tb_axis(axis), sine);
    return tb_quat_normalize((tb_quat){part.x, part.y, part.z, 1 + cosine});
}

tb_vec3 tb_principal_moments(tb_tensor inertia, tb_quat *axes) {
    double negligible = 1e-15 * (inertia.at[0][0] + inertia.at[1][1] + inertia.at[2][2]);
    *axes = TB_NO_ROTATION;
    for (int turn = 0; turn < 24; turn++) {
        int axis = turn % 3;
        if (fabs(inertia.at[(axis + 1) % 3][(axis + 2) % 3]) > negligible)
            *axes = tb_compose(*axes, clear_product(&inertia, axis));
    }
    return (tb_vec3){inertia.at[0][0], inertia.at[1][1], inertia.at[2][2]};
}
