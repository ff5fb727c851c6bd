#include "analysis/run/rehearsal.h"

#include "sim/checkpoint.h"

#include <string.h>

const char *tb_spill_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

tb_rehearsal *tb_rehearsal_create(const tb_layout *layout, tb_staging staging) {
    tb_rehearsal *r = tb_allocate(1, sizeof *r);
    *r = (tb_rehearsal){
        .staging = staging,
        .scene = *layout->scene,
        .layout = *layout,
        .builder = tb_make_builder(layout->scene, NULL),
        .variables = tb_allocate((size_t)staging.size * (size_t)layout->scene->variables, sizeof(double)),
        .seats = tb_allocate((size_t)staging.size, sizeof *r->seats),
    };
    r->scene.recording.energy = r->scene.recording.forces = r->scene.recording.impacts = staging.observed;
    r->layout.scene = &r->scene;
    r->layout.piece_size = staging.size;
    r->piece = tb_piece_create(&r->layout, tb_spill_folder());
    return r;
}

void tb_rehearsal_free(tb_rehearsal *r) {
    for (int i = 0; i < r->crews.count; i++)
        tb_crew_free(r->crews.items[i]);
    free(r->crews.items);
    tb_piece_free(r->piece);
    tb_model_free(&r->spare);
    tb_builder_free(&r->builder);
    free(r->variables);
    free(r->seats);
    free(r);
}

static int crew_for(tb_rehearsal *r, int substeps) {
    for (int i = 0; i < r->crews.count; i++)
        if (!r->crews.items[i]->count || r->crews.items[i]->models[0].settings.substeps == substeps)
            return i;
    TB_PUSH(r->crews, tb_crew_create(&r->layout, r->staging.engine, NULL));
    r->crews.items[r->crews.count - 1]->batch->watch.history = true;
    return r->crews.count - 1;
}

void tb_rehearsal_start(tb_rehearsal *r, const long *variants, int count) {
    tb_piece_reset(r->piece, 0, count);
    r->step = 0;
    for (int member = 0; member < count; member++) {
        r->piece->variants[member] = variants[member];
        tb_build_model(&r->builder, variants[member], &r->spare);
        memcpy(r->variables + (ptrdiff_t)member * r->scene.variables, r->builder.machine.variables,
               sizeof(double) * (size_t)r->scene.variables);
        r->seats[member].crew = crew_for(r, r->spare.settings.substeps);
        tb_crew *crew = r->crews.items[r->seats[member].crew];
        r->seats[member].world = crew->count;
        tb_crew_add(crew, member, &r->spare);
    }
    for (int i = 0; i < r->crews.count && r->crews.items[i]->count; i++)
        tb_crew_start(r->crews.items[i], r->piece, r->variables);
}

// The old memory is freed, so any state that the checkpoint lacks is lost, and shows.
static void move_through_checkpoint(tb_crew *crew) {
    tb_batch *batch = crew->batch;
    tb_checkpoint checkpoint = {0};
    tb_batch *other =
        tb_batch_create(batch->world_capacity, batch->body_stride, batch->shape_stride, batch->watch);
    tb_batch_load(other, crew->models, crew->count);
    tb_save_checkpoint(&checkpoint, batch);
    tb_restore_checkpoint(&checkpoint, other);
    tb_batch old = *batch;
    *batch = *other;
    *other = old;
    tb_batch_free(other);
    tb_checkpoint_free(&checkpoint);
}

bool tb_rehearsal_step(tb_rehearsal *r) {
    enum { STEPS_BETWEEN_MOVES = 37 };
    bool stepped = false;
    for (int i = 0; i < r->crews.count; i++) {
        tb_crew *crew = r->crews.items[i];
        if (!crew->running)
            continue;
        if (r->staging.restored &&
            (r->step % STEPS_BETWEEN_MOVES == 1 || r->step == crew->models[0].steps / 2))
            move_through_checkpoint(crew);
        tb_crew_step(crew);
        stepped = true;
    }
    r->step += stepped;
    return stepped;
}

void tb_rehearsal_finish(tb_rehearsal *r) {
    while (tb_rehearsal_step(r))
        continue;
    for (int i = 0; i < r->crews.count && r->crews.items[i]->count; i++)
        tb_crew_finish(r->crews.items[i]);
}
