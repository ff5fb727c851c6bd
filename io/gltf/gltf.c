#include "io/gltf/gltf.h"

#include "io/text/quoting.h"
#include "sim/base/elementary.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "glTF is little-endian, and arrays are copied as they are");

enum { UNSIGNED_INT = 5125, FLOAT = 5126, NO_TARGET = 0, VERTEX_TARGET = 34962, INDEX_TARGET = 34963 };

static tb_text *begin_item(tb_gltf_list *list) {
    tb_appendf(&list->json, list->count++ ? ",{" : "{");
    return &list->json;
}

static void append_name(tb_text *json, const char *name) {
    tb_appendf(json, "\"name\":");
    tb_quote_for_json(json, name);
}

static void append_indices(tb_text *json, const char *key, const tb_ints *indices) {
    for (int i = 0; indices && i < indices->count; i++) {
        if (i == 0)
            tb_appendf(json, ",\"%s\":[", key);
        tb_appendf(json, "%d%c", indices->items[i], i + 1 < indices->count ? ',' : ']');
    }
}

// Leaves the accessor's object open.
static tb_text *begin_accessor(tb_gltf *gltf, const void *values, long count, int components, int type,
                               int target) {
    size_t bytes = sizeof(float) * (size_t)count * (size_t)components;
    tb_text *view = begin_item(&gltf->views), *accessor = begin_item(&gltf->accessors);
    tb_appendf(view, "\"buffer\":0,\"byteOffset\":%d,\"byteLength\":%zu", gltf->binary.count, bytes);
    if (target)
        tb_appendf(view, ",\"target\":%d", target);
    tb_appendf(view, "}");
    gltf->too_large |= (size_t)gltf->binary.count + bytes > TB_MOST_GLTF_BYTES;
    if (!gltf->too_large)
        tb_append(&gltf->binary, values, bytes);
    tb_appendf(accessor, "\"bufferView\":%d,\"componentType\":%d,\"count\":%ld,\"type\":\"%s\"",
               gltf->views.count - 1, type, count,
               components == 1   ? "SCALAR"
               : components == 3 ? "VEC3"
                                 : "VEC4");
    return accessor;
}

// Positions and times must state their exact bounds.
static int add_bounded(tb_gltf *gltf, const float *values, long count, int components, int target) {
    tb_text *json = begin_accessor(gltf, values, count, components, FLOAT, target);
    for (int upper = 0; upper < 2; upper++) {
        tb_appendf(json, ",\"%s\":[", upper ? "max" : "min");
        for (int k = 0; k < components; k++) {
            double bound = values[k];
            for (long i = 1; i < count; i++)
                bound = (upper ? tb_max : tb_min)(bound, values[i * components + k]);
            tb_appendf(json, "%.17g%c", bound, k + 1 < components ? ',' : ']');
        }
    }
    tb_appendf(json, "}");
    return gltf->accessors.count - 1;
}

int tb_gltf_add_floats(tb_gltf *gltf, const float *values, long count, int components) {
    if (components == 1)
        return add_bounded(gltf, values, count, 1, NO_TARGET);
    tb_appendf(begin_accessor(gltf, values, count, components, FLOAT, NO_TARGET), "}");
    return gltf->accessors.count - 1;
}

tb_gltf_geometry tb_gltf_add_geometry(tb_gltf *gltf, const tb_float3 *positions, const tb_float3 *normals,
                                      int vertices, const int *indices, int index_count) {
    int first = add_bounded(gltf, (const float *)positions, vertices, 3, VERTEX_TARGET);
    tb_appendf(begin_accessor(gltf, normals, vertices, 3, FLOAT, VERTEX_TARGET), "}");
    tb_appendf(begin_accessor(gltf, indices, index_count, 1, UNSIGNED_INT, INDEX_TARGET), "}");
    return (tb_gltf_geometry){first, first + 1, first + 2};
}

static double linear_light(int srgb) {
    double value = (srgb & 0xFF) / 255.0;
    return value <= 0.04045 ? value / 12.92 : tb_min(1, tb_exp(2.4 * tb_log((value + 0.055) / 1.055)));
}

int tb_gltf_add_material(tb_gltf *gltf, int color, double opacity) {
    tb_appendf(begin_item(&gltf->materials),
               "\"name\":\"#%06x\",\"doubleSided\":true,\"alphaMode\":\"%s\",\"pbrMetallicRoughness\":"
               "{\"baseColorFactor\":[%.6g,%.6g,%.6g,%g],\"metallicFactor\":0,\"roughnessFactor\":0.7}}",
               (unsigned)color, opacity < 1 ? "BLEND" : "OPAQUE", linear_light(color >> 16),
               linear_light(color >> 8), linear_light(color), opacity);
    return gltf->materials.count - 1;
}

int tb_gltf_add_mesh(tb_gltf *gltf, const char *name, tb_gltf_geometry geometry, int material) {
    tb_text *json = begin_item(&gltf->meshes);
    append_name(json, name);
    tb_appendf(
        json,
        ",\"primitives\":[{\"attributes\":{\"POSITION\":%d,\"NORMAL\":%d},\"indices\":%d,\"material\":%d}]}",
        geometry.positions, geometry.normals, geometry.indices, material);
    return gltf->meshes.count - 1;
}

int tb_gltf_add_node(tb_gltf *gltf, const char *name, tb_transform place, int mesh, const tb_ints *children) {
    tb_text *json = begin_item(&gltf->nodes);
    tb_vec3 p = place.position;
    tb_quat q = tb_quat_normalize(place.rotation);
    append_name(json, name);
    tb_appendf(json, ",\"translation\":[%.9g,%.9g,%.9g],\"rotation\":[%.9g,%.9g,%.9g,%.9g]", p.x, p.y, p.z,
               q.x, q.y, q.z, q.w);
    if (mesh >= 0)
        tb_appendf(json, ",\"mesh\":%d", mesh);
    append_indices(json, "children", children);
    tb_appendf(json, "}");
    return gltf->nodes.count - 1;
}

void tb_gltf_animate(tb_gltf *gltf, int node, const char *path, int times, int values, bool stepped) {
    tb_appendf(begin_item(&gltf->samplers), "\"input\":%d,\"output\":%d,\"interpolation\":\"%s\"}", times,
               values, stepped ? "STEP" : "LINEAR");
    tb_appendf(begin_item(&gltf->channels), "\"sampler\":%d,\"target\":{\"node\":%d,\"path\":\"%s\"}}",
               gltf->samplers.count - 1, node, path);
}

// The format allows no empty list.
static void append_list(tb_text *json, const char *key, const tb_gltf_list *list) {
    if (list->count)
        tb_appendf(json, ",\"%s\":[%s]", key, list->json.items);
}

static void write_chunk(const char *type, const tb_text *bytes, FILE *file) {
    fwrite(&(uint32_t){(uint32_t)bytes->count}, sizeof(uint32_t), 1, file);
    fwrite(type, 1, 4, file);
    fwrite(bytes->items, 1, (size_t)bytes->count, file);
}

void tb_gltf_write(const tb_gltf *gltf, const char *generator, const char *name, const tb_ints *roots,
                   FILE *file) {
    enum { HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };
    tb_text json = {0};
    tb_appendf(&json, "{\"asset\":{\"version\":\"2.0\",\"generator\":");
    tb_quote_for_json(&json, generator);
    tb_appendf(&json, "},\"scene\":0,\"scenes\":[{");
    append_name(&json, name);
    append_indices(&json, "nodes", roots);
    tb_appendf(&json, "}]");
    append_list(&json, "nodes", &gltf->nodes);
    append_list(&json, "meshes", &gltf->meshes);
    append_list(&json, "materials", &gltf->materials);
    append_list(&json, "accessors", &gltf->accessors);
    append_list(&json, "bufferViews", &gltf->views);
    if (gltf->channels.count) {
        tb_appendf(&json, ",\"animations\":[{");
        append_name(&json, name);
        append_list(&json, "samplers", &gltf->samplers);
        append_list(&json, "channels", &gltf->channels);
        tb_appendf(&json, "}]");
    }
    if (gltf->binary.count)
        tb_appendf(&json, ",\"buffers\":[{\"byteLength\":%d}]", gltf->binary.count);
    tb_appendf(&json, "}");
    tb_append(&json, "   ", (size_t)(-json.count & 3));
    uint32_t total = HEADER_BYTES + CHUNK_HEADER_BYTES + (uint32_t)json.count +
                     (gltf->binary.count ? CHUNK_HEADER_BYTES + (uint32_t)gltf->binary.count : 0);
    fwrite("glTF", 1, 4, file);
    fwrite((uint32_t[]){2, total}, sizeof(uint32_t), 2, file);
    write_chunk("JSON", &json, file);
    if (gltf->binary.count)
        write_chunk("BIN", &gltf->binary, file);
    free(json.items);
}

void tb_gltf_free(tb_gltf *gltf) {
    tb_gltf_list *lists[] = {&gltf->views, &gltf->accessors, &gltf->materials, &gltf->meshes,
                             &gltf->nodes, &gltf->samplers,  &gltf->channels};
    for (int i = 0; i < TB_COUNT(lists); i++)
        free(lists[i]->json.items);
    free(gltf->binary.items);
}
