// Model files, through assimp: OBJ, STL, PLY, glTF and FBX.
#ifndef TB_IO_MODEL_MODEL_FILE_H
#define TB_IO_MODEL_MODEL_FILE_H

#include "io/text/inputs.h"
#include "sim/shape/mesh.h"

#define TB_MOST_TRIANGLES 10000000

// One of a file's objects.
typedef struct {
    const char *name;
    int first, count; // of its vertices
} tb_model_part;

// In the file's own axes and units, with each node where the file puts it.
typedef struct {
    TB_ARRAY(tb_vec3) vertices;
    TB_ARRAY(tb_triangle) triangles;
    TB_ARRAY(tb_model_part) parts;
} tb_model_file;

typedef struct {
    tb_arena *arena;   // takes the result
    tb_inputs *inputs; // takes the files that this one refers to
    const tb_input *input;
    const char *node; // the one to read, with its children; NULL for all
    tb_location named;
} tb_model_request;

// Returns false after an error. A file that is read has vertices, but may lack triangles.
bool tb_read_model_file(const tb_model_request *request, tb_model_file *model, tb_problems *problems);

// Whether some edge has a triangle on one side only.
bool tb_is_open_surface(const tb_model_file *model);

#endif
