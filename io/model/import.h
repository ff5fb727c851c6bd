// Runs assimp on the bytes of a scene's inputs, so that it opens nothing by itself.
#ifndef TB_IO_MODEL_IMPORT_H
#define TB_IO_MODEL_IMPORT_H

#include "io/model/assimp.h"
#include "io/model/model_file.h"

// NULL after an error. tb_assimp()->release releases the result.
const struct aiScene *tb_import_model(const tb_model_request *request, tb_problems *problems);

#endif
