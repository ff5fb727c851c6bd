#include "sim/engine.h"

#include <string.h>

extern const tb_engine tb_engine_scalar, tb_engine_generic16, tb_engine_sse2, tb_engine_avx2,
    tb_engine_avx512, tb_engine_neon;

int tb_available_engines(const tb_engine *engines[TB_MAX_ENGINES]) {
    int count = 0;
#ifdef TB_WITH_generic16 // sixteen lanes on any CPU, for testing that width; it is not quick
    engines[count++] = &tb_engine_generic16;
#endif
    engines[count++] = &tb_engine_scalar;
#ifdef TB_WITH_sse2
    engines[count++] = &tb_engine_sse2;
#endif
#ifdef TB_WITH_neon
    engines[count++] = &tb_engine_neon;
#endif
#ifdef TB_WITH_avx2
    if (__builtin_cpu_supports("avx2"))
        engines[count++] = &tb_engine_avx2;
#endif
#ifdef TB_WITH_avx512
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        engines[count++] = &tb_engine_avx512;
#endif
    return count;
}

const tb_engine *tb_find_engine(const char *name) {
    const tb_engine *engines[TB_MAX_ENGINES];
    int count = tb_available_engines(engines);
    if (strcmp(name, "auto") == 0)
        return engines[count - 1];
    for (int i = 0; i < count; i++)
        if (strcmp(name, engines[i]->name) == 0)
            return engines[i];
    return NULL;
}
