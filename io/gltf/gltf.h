// Writes binary glTF 2.0: a scene of nodes with meshes, and one animation. Each `add` returns the number by
// which later calls refer to what it made.
#ifndef TB_IO_GLTF_GLTF_H
#define TB_IO_GLTF_GLTF_H

#include "io/text/text.h"
#include "sim/base/vector.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    tb_text json;
    int count;
} tb_gltf_list;

// All zeros is the empty file.
typedef struct {
    tb_gltf_list views, accessors, materials, meshes, nodes, samplers, channels;
    tb_text binary;
    bool too_large; // something was left out, so it must not be written
} tb_gltf;

#define TB_MOST_GLTF_BYTES ((size_t)1 << 30)

// Accessors, which meshes and channels may share.
typedef struct {
    int positions, normals, indices;
} tb_gltf_geometry;

tb_gltf_geometry tb_gltf_add_geometry(tb_gltf *gltf, const tb_float3 *positions, const tb_float3 *normals,
                                      int vertices, const int *indices, int index_count);

// The colour is 0xRRGGBB in sRGB.
int tb_gltf_add_material(tb_gltf *gltf, int color, double opacity);
int tb_gltf_add_mesh(tb_gltf *gltf, const char *name, tb_gltf_geometry geometry, int material);

// The mesh is -1 for none. Children are added before their parent.
int tb_gltf_add_node(tb_gltf *gltf, const char *name, tb_transform place, int mesh, const tb_ints *children);

// An accessor of `count` values, each of 1, 3 or 4 components.
int tb_gltf_add_floats(tb_gltf *gltf, const float *values, long count, int components);

// The path is "translation", "rotation" or "scale". The times must rise.
void tb_gltf_animate(tb_gltf *gltf, int node, const char *path, int times, int values, bool stepped);

// The caller checks the stream.
void tb_gltf_write(const tb_gltf *gltf, const char *generator, const char *name, const tb_ints *roots,
                   FILE *file);
void tb_gltf_free(tb_gltf *gltf);

#endif
