#include "analysis/run/worker.h"

#include "analysis/run/crew.h"
#include "analysis/run/gang.h"

#include <string.h>

struct tb_worker {
    const tb_layout *layout;
    const tb_engine *engine;
    tb_team *team;
    tb_worker_report *report;
    void *context;
    tb_builder builder;
    tb_model model;
    double *variables; // of each member of the piece
    tb_sampler *sampler;
    TB_ARRAY(tb_crew *) crews; // those in use come first
    double reported;           // of this piece, in variants
};

tb_worker *tb_worker_create(const tb_layout *layout, const tb_engine *engine, tb_team *team,
                            tb_worker_report *report, void *context) {
    tb_worker *worker = tb_allocate(1, sizeof *worker);
    *worker = (tb_worker){
        .layout = layout,
        .engine = engine,
        .team = team,
        .report = report,
        .context = context,
        .builder = tb_make_builder(layout->scene, NULL),
        .variables =
            tb_allocate((size_t)layout->piece_size * (size_t)layout->scene->variables, sizeof(double)),
        .sampler = layout->series.count ? tb_sampler_create(layout) : NULL,
    };
    return worker;
}

void tb_worker_free(tb_worker *worker) {
    if (!worker)
        return;
    for (int i = 0; i < worker->crews.count; i++)
        tb_crew_free(worker->crews.items[i]);
    free(worker->crews.items);
    tb_sampler_free(worker->sampler);
    tb_model_free(&worker->model);
    tb_builder_free(&worker->builder);
    free(worker->variables);
    free(worker);
}

static tb_crew *crew_for(tb_worker *worker, int substeps) {
    for (int i = 0; i < worker->crews.count; i++) {
        tb_crew *crew = worker->crews.items[i];
        if (!crew->count || crew->models[0].settings.substeps == substeps)
            return crew;
    }
    tb_crew *crew = tb_crew_create(worker->layout, worker->engine, worker->sampler);
    TB_PUSH(worker->crews, crew);
    return crew;
}

// Returns how many crews are in use.
static int build_members(tb_worker *worker, tb_piece *piece) {
    const tb_scene *scene = worker->layout->scene;
    tb_machine *machine = &worker->builder.machine;
    for (int member = 0; member < piece->count; member++) {
        tb_build_model(&worker->builder, piece->variants[member], &worker->model);
        memcpy(worker->variables + (ptrdiff_t)member * scene->variables, machine->variables,
               sizeof(double) * (size_t)scene->variables);
        for (int i = 0; i < scene->reported.count; i++)
            if (scene->reported.items[i].length != TB_AS_TEXT)
                tb_reported_numbers(scene, &scene->reported.items[i], piece->variants[member], machine,
                                    tb_piece_values(piece, i, member));
        tb_crew_add(crew_for(worker, worker->model.settings.substeps), member, &worker->model);
    }
    int used = 0;
    while (used < worker->crews.count && worker->crews.items[used]->count)
        used++;
    return used;
}

static bool report_progress(tb_worker *worker, int crews) {
    double done = 0;
    for (int i = 0; i < crews; i++) {
        const tb_crew *crew = worker->crews.items[i];
        for (int w = 0; w < crew->count; w++)
            done += crew->stages[w] == TB_ENDED
                        ? 1
                        : (double)crew->batch->worlds[w].step / (double)crew->models[w].steps;
    }
    double more = done - worker->reported;
    worker->reported = done;
    return worker->report(worker->context, more);
}

// Runs every crew to the end of the slab.
static bool fill_slab(tb_worker *worker, int crews) {
    enum { BODY_SUBSTEPS_PER_REPORT = 100000 };
    long work = 0;
    for (int i = 0; i < crews; i++) {
        tb_crew *crew = worker->crews.items[i];
        for (tb_crew_resume(crew); crew->running > 0;) {
            crew->batch->team = tb_gang_for_step(worker->team);
            tb_crew_step(crew);
            work += (long)crew->count * crew->batch->body_stride * crew->batch->substeps;
            if (work >= BODY_SUBSTEPS_PER_REPORT && !report_progress(worker, crews))
                return false;
            work = work >= BODY_SUBSTEPS_PER_REPORT ? 0 : work;
        }
    }
    return report_progress(worker, crews);
}

bool tb_simulate_piece(tb_worker *worker, tb_piece *piece) {
    int crews = build_members(worker, piece);
    worker->reported = 0;
    if (worker->sampler)
        tb_sampler_restart(worker->sampler);
    for (int i = 0; i < crews; i++)
        tb_crew_start(worker->crews.items[i], piece, worker->variables);
    do {
        if (!fill_slab(worker, crews))
            return false;
    } while (worker->sampler && tb_sampler_flush(worker->sampler, piece) && !piece->spool.error);
    for (int i = 0; i < crews; i++)
        tb_crew_finish(worker->crews.items[i]);
    return true;
}
