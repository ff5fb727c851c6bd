#include "analysis/playback.h"

#include "sim/checkpoint.h"

#include <string.h>

enum { FIRST_SPACING = 16, MOST_BOOKMARKS = 64, MOST_BYTES = 256 << 20 };

// Besides the batch, what stop_when and the motors' programs can read.
struct tb_bookmark {
    tb_checkpoint checkpoint;
    double *variables, *counts;
};

static tb_crew *crew_of(const tb_playback *p) {
    return p->rehearsal->crews.items[0];
}

static double *copy_of(const double *numbers, int count) {
    return memcpy(tb_allocate((size_t)count, sizeof *numbers), numbers, (size_t)count * sizeof *numbers);
}

static void free_bookmark(struct tb_bookmark *bookmark) {
    tb_checkpoint_free(&bookmark->checkpoint);
    free(bookmark->variables);
    free(bookmark->counts);
}

static void add_bookmark(tb_playback *p) {
    const tb_monitor *monitor = crew_of(p)->monitor;
    struct tb_bookmark bookmark = {.variables =
                                       copy_of(monitor->machine.variables, monitor->scene->variables),
                                   .counts = copy_of(monitor->counts, monitor->counted.count)};
    tb_save_checkpoint(&bookmark.checkpoint, monitor->batch);
    TB_PUSH(p->bookmarks, bookmark);
    int count = p->bookmarks.count;
    if (count < 3 || (count <= MOST_BOOKMARKS && (size_t)count * bookmark.checkpoint.size <= MOST_BYTES))
        return;
    for (int i = 0; i < count; i++)
        if (i % 2)
            free_bookmark(&p->bookmarks.items[i]);
        else
            p->bookmarks.items[i / 2] = p->bookmarks.items[i];
    p->bookmarks.count = (count + 1) / 2;
    p->spacing *= 2;
}

// Bookmarks are only made while the variant is running.
static void go_to_bookmark(tb_playback *p, long index) {
    const struct tb_bookmark *bookmark = &p->bookmarks.items[index];
    tb_crew *crew = crew_of(p);
    tb_monitor *monitor = crew->monitor;
    tb_restore_checkpoint(&bookmark->checkpoint, crew->batch);
    memcpy(monitor->machine.variables, bookmark->variables,
           (size_t)monitor->scene->variables * sizeof(double));
    memcpy(monitor->counts, bookmark->counts, (size_t)monitor->counted.count * sizeof(double));
    crew->stages[0] = TB_RUNNING;
    crew->running = 1;
    monitor->watched[0] = true;
    p->rehearsal->step = index * p->spacing;
    tb_piece_reset(crew->piece, 0, 1);
}

static void take_stock(tb_playback *p) {
    if (!crew_of(p)->running) {
        p->end = p->rehearsal->step;
        p->final_hash = p->batch->worlds[0].hash;
    } else if (p->rehearsal->step == p->bookmarks.count * p->spacing) {
        add_bookmark(p);
    }
}

tb_playback *tb_playback_create(const tb_scene *scene, long variant, const tb_engine *engine) {
    tb_playback *p = tb_allocate(1, sizeof *p);
    *p = (tb_playback){.layout = tb_plan_layout(scene, 1), .spacing = FIRST_SPACING, .end = -1};
    p->rehearsal =
        tb_rehearsal_create(&p->layout, (tb_staging){.engine = engine, .size = 1, .observed = true});
    p->rehearsal->scene.measures.comparison = NULL; // it cannot go back, and only makes metrics
    tb_rehearsal_start(p->rehearsal, &variant, 1);
    p->batch = crew_of(p)->batch;
    take_stock(p);
    return p;
}

void tb_playback_free(tb_playback *p) {
    for (int i = 0; i < p->bookmarks.count; i++)
        free_bookmark(&p->bookmarks.items[i]);
    free(p->bookmarks.items);
    tb_rehearsal_free(p->rehearsal);
    tb_layout_free(&p->layout);
    free(p);
}

// It starts from before the step, because a bookmark does not hold the events of its own.
bool tb_seek(tb_playback *p, long step) {
    long index = (step - 1) / p->spacing;
    index = index < p->bookmarks.count ? index : p->bookmarks.count - 1;
    if (index >= 0 && (step < p->rehearsal->step || index * p->spacing > p->rehearsal->step))
        go_to_bookmark(p, index);
    while (p->rehearsal->step < step && crew_of(p)->running) {
        tb_piece_reset(crew_of(p)->piece, 0, 1);
        tb_rehearsal_step(p->rehearsal);
        take_stock(p);
    }
    return p->rehearsal->step == step;
}

const tb_event_row *tb_latest_events(const tb_playback *p, int *count) {
    const tb_rows *rows = &crew_of(p)->piece->rows[0][TB_EVENT_ROWS];
    *count = rows->latest.count / (int)sizeof(tb_event_row);
    return (const void *)rows->latest.items;
}
