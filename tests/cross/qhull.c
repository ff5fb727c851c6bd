// qhull, by tape: each facet's normal, and its vertices in order.
#include "tests/cross/tape.h"

#include <libqhull_r/qhull_ra.h>

int new_hull(qhT *qh, int axes, int count, coordT *points, boolT owned, char *options, FILE *out,
             FILE *errors) DIVERTED(qh_new_qhull);

static FILE *track_for(int axes, int count, const coordT *points) {
    return open_track("hull", digest_bytes(0, points, (size_t)axes * (size_t)count * sizeof *points));
}

#if !TB_FROM_TAPE

int real_new_hull(qhT *qh, int axes, int count, coordT *points, boolT owned, char *options, FILE *out,
                  FILE *errors) ORIGINAL(qh_new_qhull);

int new_hull(qhT *qh, int axes, int count, coordT *points, boolT owned, char *options, FILE *out,
             FILE *errors) {
    FILE *track = track_for(axes, count, points);
    int status = real_new_hull(qh, axes, count, points, owned, options, out, errors), none = 0;
    TRANSFER(track, status);
    for (facetT *facet = status ? NULL : qh->facet_list; facet && facet->next; facet = facet->next) {
        setT *ring = qh_facet3vertex(qh, facet);
        int corners = qh_setsize(qh, ring);
        TRANSFER(track, corners);
        transfer(track, facet->normal, 3 * sizeof(coordT));
        for (int i = 0; i < corners; i++) {
            int id = qh_pointid(qh, ((vertexT *)SETelem_(ring, i))->point);
            TRANSFER(track, id);
        }
        qh_settempfree(qh, &ring);
    }
    TRANSFER(track, none);
    fclose(track);
    return status;
}

#else

static tb_arena arena; // one hull is made at a time

// As in qhull, the list ends in a facet that is not one.
int new_hull(qhT *qh, int axes, int count, coordT *points, boolT owned, char *options, FILE *out,
             FILE *errors) {
    (void)owned, (void)options, (void)out, (void)errors;
    FILE *track = track_for(axes, count, points);
    int status = 0, corners = 0;
    TRANSFER(track, status);
    qh->first_point = points;
    facetT *facet = qh->facet_list = tb_arena_take(&arena, 1, sizeof *facet);
    for (TRANSFER(track, corners); corners; TRANSFER(track, corners)) {
        facet->normal = tb_arena_take(&arena, 3, sizeof(coordT));
        transfer(track, facet->normal, 3 * sizeof(coordT));
        facet->vertices = tb_arena_take(&arena, 1, sizeof(setT) + (size_t)corners * sizeof(setelemT));
        facet->vertices->maxsize = corners;
        setelemT *elements = facet->vertices->e;
        for (int i = 0, id = 0; i < corners; i++) {
            TRANSFER(track, id);
            elements[i].p = tb_arena_copy(&arena, &(vertexT){.point = points + 3L * id}, 1, sizeof(vertexT));
        }
        facet = facet->next = tb_arena_take(&arena, 1, sizeof *facet);
    }
    fclose(track);
    return status;
}

setT *qh_facet3vertex(qhT *qh, facetT *facet) {
    (void)qh;
    return facet->vertices;
}

int qh_setsize(qhT *qh, setT *set) {
    (void)qh;
    return set->maxsize;
}

int qh_pointid(qhT *qh, pointT *point) {
    return (int)((point - qh->first_point) / 3);
}

void qh_zero(qhT *qh, FILE *errfile) {
    (void)qh, (void)errfile;
}

void qh_settempfree(qhT *qh, setT **set) {
    (void)qh, (void)set;
}

void qh_memfreeshort(qhT *qh, int *curlong, int *totlong) {
    (void)qh, (void)curlong, (void)totlong;
}

void qh_freeqhull(qhT *qh, boolT allmem) {
    (void)qh, (void)allmem;
    tb_arena_free(&arena);
    arena = (tb_arena){0};
}

#endif
