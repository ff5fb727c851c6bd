// assimp's functions. Loading the library takes as long as a small run, so it waits until a scene has a
// model.
#ifndef TB_IO_MODEL_ASSIMP_H
#define TB_IO_MODEL_ASSIMP_H

#include <assimp/cimport.h>
#include <assimp/scene.h>

typedef struct {
    __typeof__(aiImportFileEx) *import;
    __typeof__(aiGetErrorString) *last_error;
    __typeof__(aiApplyPostProcessing) *process;
    __typeof__(aiReleaseImport) *release;
    char failure[256]; // why the library cannot be used; empty if it can
} tb_assimp_library;

// Any thread may call it.
const tb_assimp_library *tb_assimp(void);

#endif
