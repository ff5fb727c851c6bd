// Signals: the quantities of a running world that expressions can read.
#ifndef TB_SIM_OBSERVE_SIGNAL_H
#define TB_SIM_OBSERVE_SIGNAL_H

#include "sim/batch.h"

// How a signal is written.
typedef enum {
    TB_OF_SCENE,   // penetration
    TB_OF_TOTALS,  // energy.NAME, network.NAME
    TB_OF_BODY,    // BODY.x
    TB_OF_JOINT,   // JOINT.angle
    TB_OF_PROBE,   // PROBE.hit
    TB_OF_PAIR,    // gap(a, b)
    TB_OF_IMPACTS, // impacts(a) or impacts(a, b)
    TB_OF_EVENTS,  // events(KIND) or events(KIND, a)
} tb_signal_form;

typedef struct tb_signal tb_signal;

typedef struct {
    const char *name;
    tb_signal_form form;
    const char *unit;
    // For the counts this gives what the latest step added, and the reader keeps the sum.
    double (*read)(const tb_batch *batch, int world, const tb_signal *signal);
    int detail; // for `read`
    tb_watch needs;
} tb_signal_kind;

// Which of a range of joints is read.
enum { TB_ONE_COPY, TB_HIGHEST_COPY, TB_LOWEST_COPY };

struct tb_signal {
    const tb_signal_kind *kind;
    tb_body_range a, b; // bodies, or a joint or a probe. A count of 0 stands for any body.
    int which;          // the energy term, the network's figure, the kind of event, or the copy of a joint
};

extern const tb_signal_kind TB_SIGNAL_KINDS[];
extern const int TB_SIGNAL_KIND_COUNT;

// NULL if there is none.
const tb_signal_kind *tb_find_signal_kind(tb_signal_form form, const char *name);

// What must be kept track of for it to be read.
tb_watch tb_needs_of(const tb_signal *signal);

// Reads it in the first `count` worlds, and gives NaN for those that are not `wanted`.
void tb_read_signal(const tb_batch *batch, const tb_signal *signal, const bool *wanted, int count,
                    double *values);

static inline bool tb_is_count(const tb_signal *signal) {
    return signal->kind->form >= TB_OF_IMPACTS;
}

#endif
