// Mass, centre of mass and inertia of bodies made of shapes.
#ifndef TB_SIM_SHAPE_MASS_H
#define TB_SIM_SHAPE_MASS_H

#include "sim/shape/shape.h"

typedef struct {
    double mass;       // kg
    tb_vec3 center;    // m, in the body's frame
    tb_tensor inertia; // kg m^2, about the centre, in the body's axes
} tb_mass;

// Sums `count` shapes of the given masses, whose total must be positive.
tb_mass tb_combine_masses(const tb_shape *shapes, const double *masses, int count);

// Returns the principal moments, and sets `axes` to the rotation from their axes to the tensor's.
tb_vec3 tb_principal_moments(tb_tensor inertia, tb_quat *axes);

#endif
