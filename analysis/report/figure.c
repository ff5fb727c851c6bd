#include "analysis/report/figure.h"

#include "io/text/text.h"
#include "sim/shape/surface.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Faces that meet at less than about 35 degrees are shaded as one curved surface.
#define SMOOTH_COSINE 0.82

// The corners of the triangles, listed by vertex.
typedef struct {
    const tb_vec3 *vertices;
    const int *corners;
    int *first, *next; // 1 + a corner, or 0
    tb_vec3 *areas;    // of each triangle, along its normal
} fans;

static tb_float3 normal_at(const fans *f, int corner) {
    enum { MOST_NEIGHBOURS = 256 };
    tb_vec3 own = f->areas[corner / 3], sum = {0};
    int other = f->first[f->corners[corner]];
    for (int i = 0; other && i < MOST_NEIGHBOURS; other = f->next[other - 1], i++) {
        tb_vec3 area = f->areas[(other - 1) / 3];
        if (tb_dot(own, area) > SMOOTH_COSINE * tb_length(own) * tb_length(area))
            sum = tb_add(sum, area);
    }
    sum = tb_length(sum) > 0 ? sum : own;
    return tb_to_float3(tb_length(sum) > 0 ? tb_normalize(sum) : tb_axis(1));
}

static void add_vertex(tb_figure *figure, const fans *f, int vertex) {
    int first = figure->positions.count;
    for (int link = f->first[vertex]; link; link = f->next[link - 1]) {
        tb_float3 normal = normal_at(f, link - 1);
        int same = first;
        while (same < figure->normals.count &&
               !(figure->normals.items[same].x == normal.x && figure->normals.items[same].y == normal.y &&
                 figure->normals.items[same].z == normal.z))
            same++;
        if (same == figure->normals.count) {
            TB_PUSH(figure->positions, tb_to_float3(f->vertices[vertex]));
            TB_PUSH(figure->normals, normal);
        }
        figure->indices.items[link - 1] = same;
        figure->reach = tb_max(figure->reach, tb_length(f->vertices[vertex]));
    }
}

static tb_figure shade(const tb_vec3 *vertices, int vertex_count, const int *corners, int corner_count) {
    fans f = {vertices, corners, tb_allocate((size_t)vertex_count, sizeof(int)),
              tb_allocate((size_t)corner_count, sizeof(int)),
              tb_allocate((size_t)corner_count / 3, sizeof(tb_vec3))};
    for (int i = 0; i < corner_count; i++) {
        f.next[i] = f.first[corners[i]];
        f.first[corners[i]] = i + 1;
        if (i % 3 == 0)
            f.areas[i / 3] = tb_cross(tb_subtract(vertices[corners[i + 1]], vertices[corners[i]]),
                                      tb_subtract(vertices[corners[i + 2]], vertices[corners[i]]));
    }
    tb_figure figure = {0};
    TB_RESIZE(figure.indices, corner_count);
    for (int vertex = 0; vertex < vertex_count; vertex++)
        add_vertex(&figure, &f, vertex);
    free(f.first);
    free(f.next);
    free(f.areas);
    return figure;
}

static int find_or_shade(tb_figures *figures, const tb_vec3 *vertices, int vertex_count, const int *corners,
                         int corner_count) {
    uint64_t digest = XXH64(vertices, sizeof *vertices * (size_t)vertex_count,
                            XXH64(corners, sizeof *corners * (size_t)corner_count, 0));
    int number = tb_add_name(&figures->arena, &figures->digests,
                             tb_format(&figures->arena, "%llx", (unsigned long long)digest));
    if (number == figures->list.count)
        TB_PUSH(figures->list, shade(vertices, vertex_count, corners, corner_count));
    return number;
}

int tb_figure_of(tb_figures *figures, const tb_shape *shape, int segments) {

    tb_shape_skin skin = tb_shape_surface(shape, segments);
    int number = skin.vertices.items && skin.indices.items
                     ? find_or_shade(figures, skin.vertices.items, skin.vertices.count, skin.indices.items,
                                     skin.indices.count)
                     : -1;
    tb_shape_skin_free(&skin);
    return number;
}

void tb_figures_free(tb_figures *figures) {
    for (int i = 0; i < figures->list.count; i++) {
        free(figures->list.items[i].positions.items);
        free(figures->list.items[i].normals.items);
        free(figures->list.items[i].indices.items);
    }
    free(figures->list.items);
    tb_arena_free(&figures->arena);
}
