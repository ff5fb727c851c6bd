#include "sim/shape/fans.h"

#include "sim/base/random.h"

#include <string.h>

// A fan that is larger than this is not looked through.
enum { MOST_IN_FAN = 32 };

static uint64_t hash_of(tb_vec3 point) {
    uint64_t words[3];
    point = tb_add(point, TB_ZERO); // makes every zero positive
    memcpy(words, &point, sizeof words);
    return tb_mix(tb_mix(words[0], words[1]), words[2]);
}

static bool coincide(tb_vec3 a, tb_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

void tb_weld_triangles(const tb_mesh *mesh, tb_triangle *triangles, int count) {
    size_t size = 2 * (size_t)mesh->vertex_count + 1;
    int *table = tb_allocate(size, sizeof *table); // 1 + a vertex, or 0
    int *first = tb_allocate((size_t)mesh->vertex_count, sizeof *first);
    for (int i = 0; i < mesh->vertex_count; i++) {
        size_t place = hash_of(mesh->vertices[i]) % size;
        while (table[place] && !coincide(mesh->vertices[table[place] - 1], mesh->vertices[i]))
            place = place + 1 < size ? place + 1 : 0;
        if (!table[place])
            table[place] = i + 1;
        first[i] = table[place] - 1;
    }
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            triangles[i].at[k] = first[triangles[i].at[k]];
    free(table);
    free(first);
}

static const int *corners_of(const tb_mesh *mesh, int face, int *count) {
    *count = mesh->faces ? mesh->faces[face].count : 3;
    return mesh->faces ? mesh->corners + mesh->faces[face].first : mesh->triangles[face].at;
}

static int previous_vertex(const tb_mesh *hull, int spoke) {
    const tb_face *face = &hull->faces[hull->fans[spoke]];
    return hull->corners[face->first + (hull->spokes[spoke].place + face->count - 1) % face->count];
}

static void join_spokes(const tb_mesh *hull, int vertex, tb_spoke *spokes) {
    int first = hull->fan_starts[vertex], end = hull->fan_starts[vertex + 1];
    for (tb_spoke *spoke = spokes + first; spoke < spokes + end; spoke++) {
        spoke->run = tb_to_float3(tb_subtract(hull->vertices[spoke->next], hull->vertices[vertex]));
        spoke->other = first;
        while (spoke->other + 1 < end && previous_vertex(hull, spoke->other) != spoke->next)
            spoke->other++;
    }
}

void tb_find_fans(tb_arena *arena, tb_mesh *mesh) {
    int faces = mesh->faces ? mesh->face_count : mesh->triangle_count, count = 0;
    int *starts = tb_arena_take(arena, (size_t)mesh->vertex_count + 1, sizeof *starts);
    memset(starts, 0, ((size_t)mesh->vertex_count + 1) * sizeof *starts);
    for (int face = 0; face < faces; face++)
        for (const int *at = corners_of(mesh, face, &count); count > 0; count--)
            starts[*at++]++;
    for (int i = 0; i < mesh->vertex_count; i++)
        starts[i + 1] += starts[i];
    // Each start is now the end of its fan, and comes down as the fan is filled.
    int *fans = tb_arena_take(arena, (size_t)starts[mesh->vertex_count], sizeof *fans);
    tb_spoke *spokes =
        mesh->faces ? tb_arena_take(arena, (size_t)starts[mesh->vertex_count] + TB_SPOKE_RUN, sizeof *spokes)
                    : NULL;
    for (int i = 0; spokes && i < TB_SPOKE_RUN; i++)
        spokes[starts[mesh->vertex_count] + i] = (tb_spoke){.run.x = 1};
    for (int face = faces - 1; face >= 0; face--) {
        const int *at = corners_of(mesh, face, &count);
        for (int k = 0; k < count; k++) {
            fans[--starts[at[k]]] = face;
            if (spokes)
                spokes[starts[at[k]]] = (tb_spoke){.next = at[(k + 1) % count], .place = k};
        }
    }
    mesh->spokes = spokes;
    mesh->fan_starts = starts;
    mesh->fans = fans;
    for (int vertex = 0; spokes && vertex < mesh->vertex_count; vertex++)
        join_spokes(mesh, vertex, spokes);
}

static int fan_size(const tb_mesh *mesh, int vertex) {
    return mesh->fan_starts[vertex + 1] - mesh->fan_starts[vertex];
}

// The third vertex of the one other triangle on an edge; -1 if there is not just one.
static int vertex_across(const tb_mesh *mesh, int triangle, int from, int to) {
    int pivot = fan_size(mesh, from) <= fan_size(mesh, to) ? from : to, other = from + to - pivot;
    int found = -1, count = 0;
    for (int i = 0; i < fan_size(mesh, pivot) && fan_size(mesh, pivot) <= MOST_IN_FAN; i++) {
        int neighbour = mesh->fans[mesh->fan_starts[pivot] + i];
        const int *at = mesh->triangles[neighbour].at;
        if (neighbour != triangle && (at[0] == other || at[1] == other || at[2] == other)) {
            found = at[0] + at[1] + at[2] - from - to;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

// The distinct edges from a vertex, as unit vectors. Returns how many.
static int list_spokes(const tb_mesh *mesh, int vertex, tb_vec3 spokes[2 * MOST_IN_FAN]) {
    int ends[2 * MOST_IN_FAN], count = 0;
    for (int i = 0; i < 3 * fan_size(mesh, vertex); i++) {
        int end = mesh->triangles[mesh->fans[mesh->fan_starts[vertex] + i / 3]].at[i % 3], known = 0;
        while (known < count && ends[known] != end)
            known++;
        if (end != vertex && known == count) {
            spokes[count] = tb_normalize(tb_subtract(mesh->vertices[end], mesh->vertices[vertex]));
            ends[count++] = end;
        }
    }
    return count;
}

// A direction in which the vertex stands out from all its neighbours, or zero. If there is one, there is also
// one that is square to two of its edges, and the sum of those is well within the rest.
static tb_vec3 find_peak(const tb_mesh *mesh, int vertex) {
    const double level = 1e-9;
    tb_vec3 spokes[2 * MOST_IN_FAN], sum = TB_ZERO;
    int count = list_spokes(mesh, vertex, spokes);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++) {
            tb_vec3 normal = tb_cross(spokes[i], spokes[j]);
            bool above = false, below = false;
            for (int k = 0; k < count && !(above && below); k++) {
                above |= tb_dot(normal, spokes[k]) > level;
                below |= tb_dot(normal, spokes[k]) < -level;
            }
            if (above != below)
                sum = tb_add_scaled(sum, normal, above ? -1 : 1);
        }
    return sum;
}

static void mark_peak(const tb_mesh *mesh, int vertex, tb_border *borders) {
    bool unknown = fan_size(mesh, vertex) > MOST_IN_FAN;
    tb_vec3 peak = unknown ? TB_ZERO : find_peak(mesh, vertex);
    for (int i = 0; (unknown || tb_dot(peak, peak) > 0) && i < fan_size(mesh, vertex); i++) {
        int triangle = mesh->fans[mesh->fan_starts[vertex] + i];
        const int *at = mesh->triangles[triangle].at;
        const tb_vec3 *v = mesh->vertices;
        double along =
            tb_dot(peak, tb_cross(tb_subtract(v[at[1]], v[at[0]]), tb_subtract(v[at[2]], v[at[0]])));
        unsigned corner = at[0] == vertex ? 1 : at[1] == vertex ? 2 : 4;
        borders[triangle].peaks[0] |= along >= 0 ? corner : 0;
        borders[triangle].peaks[1] |= along <= 0 ? corner : 0;
    }
}

tb_border tb_scale_border(const tb_mesh *mesh, int triangle, tb_vec3 scale) {
    tb_border border = mesh->borders[triangle];
    tb_vec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = tb_multiply(mesh->vertices[mesh->triangles[triangle].at[k]], scale);
    border.normal =
        tb_direction_of(tb_cross(tb_subtract(corners[1], corners[0]), tb_subtract(corners[2], corners[0])));
    float falls[3] = {INFINITY, INFINITY, INFINITY};
    for (int k = 0; k < 3; k++) {
        if (border.across[k] < 0)
            continue;
        tb_vec3 out = tb_cross(tb_subtract(corners[(k + 1) % 3], corners[k]), border.normal),
                far = tb_subtract(tb_multiply(mesh->vertices[border.across[k]], scale), corners[k]);
        if (tb_dot(far, out) > 0)
            falls[k] = (float)(-tb_dot(far, border.normal) * tb_length(out) / tb_dot(far, out));
    }
    border.falls = (tb_float3){falls[0], falls[1], falls[2]};
    for (int side = 0; side < 2; side++) // a mirror swaps front and back
        border.peaks[side] = mesh->borders[triangle].peaks[side ^ (scale.x * scale.y * scale.z < 0)];
    return border;
}

void tb_find_borders(tb_arena *arena, tb_mesh *mesh) {
    tb_border *borders = tb_arena_take(arena, (size_t)mesh->triangle_count, sizeof *borders);
    mesh->borders = borders;
    for (int i = 0; i < mesh->triangle_count; i++) {
        const int *at = mesh->triangles[i].at;
        borders[i] = (tb_border){0};
        for (int k = 0; k < 3; k++)
            borders[i].across[k] = vertex_across(mesh, i, at[k], at[(k + 1) % 3]);
        borders[i] = tb_scale_border(mesh, i, (tb_vec3){1, 1, 1});
    }
    for (int vertex = 0; vertex < mesh->vertex_count; vertex++)
        mark_peak(mesh, vertex, borders);
}
