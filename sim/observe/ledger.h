// The energy ledger, momentum, and contact forces. The energy that a world holds, up to its total, and
// its momentum are found from its state. The rest is kept only while batch->watch.ledger is set.
//
// Every term is summed from its own impulses and velocities, so the residual shows whatever none counted.
#ifndef TB_SIM_OBSERVE_LEDGER_H
#define TB_SIM_OBSERVE_LEDGER_H

#include "sim/batch.h"

// clang-format off
#define TB_ENERGY_TERMS(X) \
    X(kinetic) X(potential) X(elastic) X(total) \
    X(work_drives) X(work_fields) X(work_actions) \
    X(loss_impact) X(loss_friction) X(loss_damping) X(loss_joints) X(loss_limits) \
    X(solver_gain) X(residual)
// clang-format on

#define TB_ENUMERATE(name) TB_ENERGY_##name,
typedef enum { TB_ENERGY_TERMS(TB_ENUMERATE) TB_ENERGY_COUNT } tb_energy_term;
#undef TB_ENUMERATE

extern const char *const TB_ENERGY_NAMES[TB_ENERGY_COUNT];

typedef struct {
    double energy[TB_ENERGY_COUNT]; // J
    tb_vec3 linear_momentum;        // kg m/s
    tb_vec3 angular_momentum;       // kg m^2/s, about the origin
} tb_totals;

tb_totals tb_world_totals(const tb_batch *batch, int world);

double tb_kinetic_energy(const tb_batch *batch, int body);

// A change to a body between steps is booked by taking out what it holds before, with a sign of -1, and
// putting that back after, with +1.
void tb_book_holding(tb_batch *batch, int body, tb_account account, double sign);

// Notes the energy of a world that has just been loaded.
void tb_start_ledger(tb_batch *batch, int world);

// At the start of a step, and at its end.
void tb_open_ledgers(tb_batch *batch);
void tb_close_ledgers(tb_batch *batch);

// Takes the sums out of the contacts of scratch.stale_worlds, before any of those contacts are dropped.
void tb_collect_work(tb_batch *batch);

void tb_book_impact(tb_batch *batch, tb_contact *contact, tb_vec3 impulse, double normal_work,
                    double friction_work);

#endif
