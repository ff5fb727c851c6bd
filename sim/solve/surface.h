// The friction, restitution and thresholds of a contact.
#ifndef TB_SIM_SOLVE_SURFACE_H
#define TB_SIM_SOLVE_SURFACE_H

#include "sim/batch.h"

// For a new contact whose shapes, bodies and world are set.
void tb_set_surface(tb_batch *batch, tb_contact *contact);

#endif
