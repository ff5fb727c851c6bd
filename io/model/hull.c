#include "io/model/hull.h"

#include <libqhull_r/qhull_ra.h>

typedef TB_ARRAY(tb_vec3) point_list;

typedef struct {
    tb_face face;
    int key[2]; // its first edge, which no other face has in that direction
} keyed_face;

typedef struct {
    TB_ARRAY(keyed_face) faces;
    tb_ints corners; // indices of points
} polyhedron;

static int compare_points(const void *first, const void *second) {
    for (int axis = 0; axis < 3; axis++) {
        double a = tb_component(*(const tb_vec3 *)first, axis),
               b = tb_component(*(const tb_vec3 *)second, axis);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

static int compare_faces(const void *first, const void *second) {
    const int *a = ((const keyed_face *)first)->key, *b = ((const keyed_face *)second)->key;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

static void sort_points(point_list *points) {
    qsort(points->items, (size_t)points->count, sizeof(tb_vec3), compare_points);
    int kept = 0;
    for (int i = 0; i < points->count; i++)
        if (kept == 0 || compare_points(&points->items[kept - 1], &points->items[i]))
            points->items[kept++] = points->items[i];
    points->count = kept;
}

// Adds a facet with its corners anticlockwise, from the lowest.
static void add_face(polyhedron *p, qhT *qh, facetT *facet, const tb_vec3 *points) {
    setT *ring = qh_facet3vertex(qh, facet);
    int count = qh_setsize(qh, ring), lowest = 0, *ids = tb_allocate((size_t)count, sizeof(int));
    tb_vec3 area = {0};
    for (int i = 0; i < count; i++) {
        ids[i] = qh_pointid(qh, ((vertexT *)SETelem_(ring, i))->point);
        lowest = ids[i] < ids[lowest] ? i : lowest;
        if (i >= 2)
            area = tb_add(area, tb_cross(tb_subtract(points[ids[i - 1]], points[ids[0]]),
                                         tb_subtract(points[ids[i]], points[ids[0]])));
    }
    qh_settempfree(qh, &ring);
    double facing = tb_dot(area, (tb_vec3){facet->normal[0], facet->normal[1], facet->normal[2]});
    int first = p->corners.count;
    for (int i = 0; i < count && facing != 0; i++)
        TB_PUSH(p->corners, ids[(lowest + (facing > 0 ? i : count - i)) % count]);
    if (p->corners.count >= first + 3)
        TB_PUSH(p->faces, (keyed_face){{tb_normalize(tb_scale(area, facing)), first, count},
                                       {p->corners.items[first], p->corners.items[first + 1]}});
    free(ids);
}

// Faces that are flat to the precision of a model file are merged, so that a body can rest on the whole of
// one.
static bool wrap(const point_list *points, polyhedron *p) {
    p->faces.count = p->corners.count = 0;
    double size = 0;
    for (int i = 0; i < points->count; i++)
        size = tb_max(size, tb_length(tb_subtract(points->items[i], points->items[0])));
    if (points->count < 4 || !isnormal(size))
        return false;
    coordT *scaled = tb_allocate(3 * (size_t)points->count, sizeof *scaled);
    for (long i = 0; i < 3L * points->count; i++)
        scaled[i] = tb_component(tb_subtract(points->items[i / 3], points->items[0]), (int)(i % 3)) / size;
    char options[] = "qhull Pp Q12 C5e-6", *complaints = NULL;
    size_t length = 0;
    FILE *unheard = open_memstream(&complaints, &length);
    if (!unheard)
        tb_out_of_memory(BUFSIZ);
    qhT *qh = tb_allocate(1, sizeof *qh);
    qh_zero(qh, unheard);
    if (qh_new_qhull(qh, 3, points->count, scaled, False, options, NULL, unheard) == 0)
        for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next)
            add_face(p, qh, facet, points->items);
    int left = 0, total = 0;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &left, &total);
    fclose(unheard);
    free(complaints);
    free(qh);
    free(scaled);
    if (p->faces.count < 4)
        return false;
    qsort(p->faces.items, (size_t)p->faces.count, sizeof(keyed_face), compare_faces);
    return true;
}

// Drops the points that are not corners, and numbers the corners to suit.
static void keep_corners(point_list *points, polyhedron *p) {
    int *numbers = tb_allocate((size_t)points->count, sizeof(int)), kept = 0;
    for (int i = 0; i < p->corners.count; i++)
        numbers[p->corners.items[i]] = 1;
    for (int i = 0; i < points->count; i++)
        if (numbers[i]) {
            numbers[i] = kept;
            points->items[kept++] = points->items[i];
        }
    for (int i = 0; i < p->corners.count; i++)
        p->corners.items[i] = numbers[p->corners.items[i]];
    points->count = kept;
    free(numbers);
}

// How far a point stands out from those chosen: from their point, line or plane, and then from their hull.
static double prominence(const point_list *chosen, const polyhedron *p, tb_vec3 point) {
    const tb_vec3 *c = chosen->items;
    tb_vec3 offset = tb_subtract(point, c[0]);
    if (chosen->count == 1)
        return tb_length(offset);
    if (chosen->count == 2)
        return tb_length(tb_cross(tb_subtract(c[1], c[0]), offset));
    if (chosen->count == 3)
        return fabs(tb_dot(tb_cross(tb_subtract(c[1], c[0]), tb_subtract(c[2], c[0])), offset));
    double most = 0;
    for (const keyed_face *f = p->faces.items; f < p->faces.items + p->faces.count; f++)
        most = tb_max(most, tb_dot(f->face.normal, tb_subtract(point, c[f->key[0]])));
    return most;
}

// A point stands out less as the hull grows, so one that could not win before need not be measured again.
static bool simplify(point_list *points, polyhedron *p, int most_points) {
    point_list chosen = {0};
    double *known = tb_allocate((size_t)points->count, sizeof(double));
    TB_PUSH(chosen, points->items[0]);
    bool solid = true;
    for (int round = 1; solid && round < most_points; round++) {
        int best = 0;
        double most = 0;
        for (int i = 0; i < points->count; i++) {
            if (round <= 4 || known[i] > most)
                known[i] = prominence(&chosen, p, points->items[i]);
            best = known[i] > most ? i : best;
            most = tb_max(most, known[i]);
        }
        TB_PUSH(chosen, points->items[best]);
        if (round >= 3) {
            sort_points(&chosen);
            solid = wrap(&chosen, p);
        }
    }
    free(known);
    free(points->items);
    *points = chosen;
    return solid;
}

static const tb_mesh *finish(tb_arena *arena, point_list *points, polyhedron *p) {
    keep_corners(points, p);
    tb_face *faces = tb_allocate((size_t)p->faces.count, sizeof *faces);
    int *corners = tb_allocate((size_t)p->corners.count, sizeof(int)), count = 0;
    for (int i = 0; i < p->faces.count; i++) {
        tb_face face = p->faces.items[i].face;
        faces[i] = (tb_face){.first = count, .count = face.count};
        for (int k = 0; k < face.count; k++)
            corners[count++] = p->corners.items[face.first + k];
    }
    const tb_mesh *hull = tb_make_hull(arena, points->items, points->count, faces, p->faces.count, corners);
    free(faces);
    free(corners);
    return tb_length(hull->thinnest) > 1e-5 * tb_length(hull->half) && hull->spread.volume > 0 ? hull : NULL;
}

const tb_mesh *tb_convex_hull(tb_arena *arena, const tb_vec3 *points, int count, int most_points) {
    point_list own = {0};
    polyhedron p = {0};
    TB_RESIZE(own, count);
    for (int i = 0; i < count; i++)
        own.items[i] = tb_add(points[i], (tb_vec3){0, 0, 0}); // a zero has one sign
    sort_points(&own);
    bool solid = wrap(&own, &p);
    if (solid)
        keep_corners(&own, &p);
    if (solid && most_points && own.count > most_points)
        solid = simplify(&own, &p, most_points);
    const tb_mesh *hull = solid ? finish(arena, &own, &p) : NULL;
    free(own.items);
    free(p.faces.items);
    free(p.corners.items);
    return hull;
}
