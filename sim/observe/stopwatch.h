// Lets a caller time the phases of the step. The engine itself has no clock.
#ifndef TB_SIM_OBSERVE_STOPWATCH_H
#define TB_SIM_OBSERVE_STOPWATCH_H

// clang-format off
#define TB_PHASES(X) \
    X(behaviors) X(pairs) X(manifolds) X(packing) X(impacts) X(contacts) X(joints) X(motion) X(bookkeeping)
// clang-format on

#define TB_ENUMERATE(name) TB_PHASE_##name,
typedef enum { TB_PHASES(TB_ENUMERATE) TB_PHASE_COUNT } tb_phase;
#undef TB_ENUMERATE

// `lap` is called as each stretch of a phase ends. The first of a step began with the step.
typedef struct {
    void (*lap)(void *context, tb_phase phase);
    void *context;
} tb_stopwatch;

#define TB_LAP(batch, phase)                                                                                 \
    ((batch)->stopwatch ? (batch)->stopwatch->lap((batch)->stopwatch->context, TB_PHASE_##phase) : (void)0)

#endif
