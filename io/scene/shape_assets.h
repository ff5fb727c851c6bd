// The vertices that a shape is made from, and the hulls and meshes made of them.
#ifndef TB_IO_SCENE_SHAPE_ASSETS_H
#define TB_IO_SCENE_SHAPE_ASSETS_H

#include "io/model/model_file.h"
#include "io/scene/builder.h"

// A coordinate that differs between variants or copies.
typedef struct {
    int vertex, axis;
    tb_program program;
} tb_varying_coordinate;

// The meshes of a shape: one, or one for each part.
typedef struct {
    const tb_mesh **meshes;
    int count;
    const char *fault; // why there are none
} tb_mesh_set;

// Each set is made when a variant first asks for it, and kept in the scene's arena.
typedef struct {
    tb_names keys;
    TB_ARRAY(tb_mesh_set) sets;
} tb_mesh_store;

struct tb_shape_assets {
    const char *key;       // of the shape, which gave the vertices
    const tb_input *input; // NULL for vertices that are written in the scene
    const char *node;
    tb_model_file model; // its vertices run frame after frame
    int frames;
    bool open;
    tb_vec3 middle, half; // of the vertices' box
    double radius;        // of the ball about that middle which holds them
    TB_ARRAY(tb_varying_coordinate) varying;
    tb_mesh_store *store;
};

// The hulls or the mesh of a shape in the builder's variant. Any thread may ask.
tb_mesh_set tb_meshes_of(tb_builder *builder, const tb_shape_assets *assets, const tb_shape_spec *spec);

#endif
