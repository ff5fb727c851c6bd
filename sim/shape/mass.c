#include "sim/shape/mass.h"

static tb_vec3 center_of(const tb_shape *shape) {
    return tb_to_world(shape->place, tb_shape_spread(shape).center);
}

// Inertia is the trace of the second moments, less those moments.
static void add_shape(tb_mass *total, const tb_shape *shape, double mass) {
    tb_spread spread = tb_shape_spread(shape);
    double(*second)[3] = spread.second.at;
    tb_vec3 moments = tb_scale(
        (tb_vec3){second[1][1] + second[2][2], second[0][0] + second[2][2], second[0][0] + second[1][1]},
        mass);
    tb_vec3 arm = tb_subtract(center_of(shape), total->center);
    // The least moment is the same about every axis. Adding it apart keeps turned spheres and cubes
    // exactly isotropic, which the engine has a quicker path for.
    double least = tb_min(moments.x, tb_min(moments.y, moments.z));
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3;
        tb_vec3 u = tb_rotate(shape->place.rotation, tb_axis(axis));
        tb_add_outer(&total->inertia, u, u, tb_component(moments, axis) - least);
        if (second[axis][next] != 0)
            tb_add_outer(&total->inertia, u, tb_rotate(shape->place.rotation, tb_axis(next)),
                         -2 * mass * second[axis][next]);
        total->inertia.at[axis][axis] += least + mass * tb_dot(arm, arm);
    }
    tb_add_outer(&total->inertia, arm, arm, -mass);
}

tb_mass tb_combine_masses(const tb_shape *shapes, const double *masses, int count) {
    tb_mass total = {0};
    for (int i = 0; i < count; i++)
        total.mass += masses[i];
    for (int i = 0; i < count; i++)
        total.center = tb_add(total.center, tb_scale(center_of(&shapes[i]), masses[i] / total.mass));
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
