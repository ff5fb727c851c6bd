// The engine, once for each instruction set. All of them give the same bits.
#ifndef TB_SIM_ENGINE_H
#define TB_SIM_ENGINE_H

#include "sim/batch.h"

typedef struct {
    const char *name; // as --simd spells it
    int lanes;
    // Finds the pairs of a batch that has just been loaded, so that it can be observed before any step.
    void (*survey)(tb_batch *batch);
    // Advances every running world by one step.
    void (*step)(tb_batch *batch);
} tb_engine;

enum { TB_MAX_ENGINES = 6 };

// Lists the engines that this build has and this CPU can run, the fastest last. Returns how many.
int tb_available_engines(const tb_engine *engines[TB_MAX_ENGINES]);

// The engine of that name, or the fastest for "auto". NULL if it is not available.
const tb_engine *tb_find_engine(const char *name);

#endif
