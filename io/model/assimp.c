#include "io/model/assimp.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#ifndef TB_ASSIMP_LIBRARY
#define TB_ASSIMP_LIBRARY "libassimp.so"
#endif

static tb_assimp_library library;

static void load(void) {
    void *handle = dlopen(TB_ASSIMP_LIBRARY, RTLD_LAZY);
    if (!handle || !(library.import = dlsym(handle, "aiImportFileEx")) ||
        !(library.last_error = dlsym(handle, "aiGetErrorString")) ||
        !(library.process = dlsym(handle, "aiApplyPostProcessing")) ||
        !(library.release = dlsym(handle, "aiReleaseImport")))
        snprintf(library.failure, sizeof library.failure, "%s", dlerror());
}

const tb_assimp_library *tb_assimp(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &library;
}
