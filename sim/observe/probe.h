// Probes: questions put to a world's geometry, which change nothing in it.
#ifndef TB_SIM_OBSERVE_PROBE_H
#define TB_SIM_OBSERVE_PROBE_H

#include "sim/batch.h"

typedef struct {
    int count;       // of the bodies on its way, or within it
    int body, part;  // the first of them, and which of its shapes; -1 for none
    double distance; // m along its way to that one; for an overlap, to that body's frame. NaN for none.
    tb_vec3 point;   // where the probe then is, or that frame
} tb_probe_result;

// The probe is numbered as in the model. It passes through its own frame and body, and their children.
tb_probe_result tb_run_probe(const tb_batch *batch, int world, int index);

enum { TB_PROBE_NUMBERS = 8 };

// In the order of the probes' signals.
void tb_list_probe_result(tb_probe_result result, double numbers[TB_PROBE_NUMBERS]);

#endif
