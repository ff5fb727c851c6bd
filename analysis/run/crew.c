#include "analysis/run/crew.h"

#include "sim/collide/distance.h"
#include "sim/observe/body_state.h"

#include <limits.h>
#include <string.h>

tb_crew *tb_crew_create(const tb_layout *layout, const tb_engine *engine, tb_sampler *sampler) {
    const tb_scene *scene = layout->scene;
    size_t size = (size_t)layout->piece_size;
    tb_watch watch = {.ledger =
                          scene->measures.needs.ledger || scene->recording.energy || scene->recording.forces,
                      .impacts = scene->measures.needs.impacts || scene->recording.impacts};
    tb_crew *crew = tb_allocate(1, sizeof *crew);
    *crew = (tb_crew){
        .engine = engine,
        .sampler = sampler,
        .members = tb_allocate(size, sizeof(int)),
        .stages = tb_allocate(size, sizeof(tb_stage)),
        .models = tb_allocate(size, sizeof(tb_model)),
        .batch = tb_batch_create(layout->piece_size, scene->extent.bodies, scene->extent.most_shapes, watch),
    };
    crew->monitor = tb_monitor_create(scene, crew->batch);
    crew->comparer = scene->measures.comparison ? tb_comparer_create(crew->monitor) : NULL;
    return crew;
}

void tb_crew_free(tb_crew *crew) {
    for (int i = 0; i < crew->batch->world_capacity; i++)
        tb_model_free(&crew->models[i]);
    tb_comparer_free(crew->comparer);
    tb_monitor_free(crew->monitor);
    tb_batch_free(crew->batch);
    free(crew->members);
    free(crew->stages);
    free(crew->models);
    free(crew);
}

void tb_crew_add(tb_crew *crew, int member, tb_model *model) {
    tb_model spare = crew->models[crew->count];
    crew->models[crew->count] = *model;
    crew->members[crew->count++] = member;
    *model = spare;
}

static void take_impacts(tb_crew *crew, int world) {
    const tb_recording *recording = &crew->monitor->scene->recording;
    tb_world_log *log = &crew->batch->worlds[world].log;
    int member = crew->members[world], count = tb_settled_impacts(crew->batch, world);
    for (int i = 0; recording->impacts && i < count; i++) {
        const tb_impact *from = &log->impacts.items[i];
        tb_vec3 zero = {0, 0, 0}; // adding it makes every zero positive
        tb_impact_row row = {crew->piece->variants[member],
                             from->time,
                             from->body_a,
                             from->body_b,
                             from->impulse,
                             tb_length(from->friction),
                             from->speed,
                             tb_add(from->point, zero),
                             tb_add(from->normal, zero),
                             tb_add(from->local_point, zero)};
        if (row.speed >= recording->min_speed && row.impulse >= recording->min_impulse)
            tb_piece_add_row(crew->piece, member, TB_IMPACT_ROWS, &row, sizeof row);
    }
    tb_drop_impacts(log, count);
}

static void take_events(tb_crew *crew, int world) {
    tb_world_log *log = &crew->batch->worlds[world].log;
    int member = crew->members[world];
    for (int i = 0; i < log->events.count; i++) {
        const tb_event *from = &log->events.items[i];
        tb_event_row row = {crew->piece->variants[member],
                            from->time,
                            from->value,
                            from->kind,
                            from->body,
                            from->other,
                            from->by,
                            from->point};
        tb_piece_add_row(crew->piece, member, TB_EVENT_ROWS, &row, sizeof row);
    }
    tb_drop_events(log);
}

// Even from a world that has failed, whose last words may say why.
static void take_prints(tb_crew *crew, int world) {
    tb_world_log *log = &crew->batch->worlds[world].log;
    for (int i = 0; i < log->prints.count; i++) {
        tb_print_row row = {crew->piece->variants[crew->members[world]], log->prints.items[i].time, ""};
        memcpy(row.text, log->prints.items[i].text, sizeof row.text);
        tb_piece_add_row(crew->piece, crew->members[world], TB_PRINT_ROWS, &row, sizeof row);
    }
    log->prints.count = 0;
}

static void halt(tb_crew *crew, int world, tb_stage stage) {
    tb_batch_stop(crew->batch, world);
    crew->stages[world] = stage;
    crew->monitor->watched[world] = false;
    crew->running--;
}

// Takes in the state of the running worlds, which the monitor has already seen.
static void observe(tb_crew *crew) {
    const tb_program *stop_when = &crew->monitor->scene->measures.stop_when;
    if (crew->comparer)
        tb_comparer_step(crew->comparer);
    if (crew->sampler)
        tb_sampler_capture(crew->sampler, crew->monitor, crew->members);
    const double *stop = stop_when->length ? tb_machine_run(&crew->monitor->machine, stop_when) : NULL;
    crew->steps_left = LONG_MAX;
    for (int w = 0; w < crew->count; w++) {
        const tb_world *world = &crew->batch->worlds[w];
        take_prints(crew, w);
        if (crew->stages[w] != TB_RUNNING)
            continue;
        if (world->log.impacts.count)
            take_impacts(crew, w);
        if (world->log.events.count)
            take_events(crew, w);
        bool stored = !crew->sampler || tb_sampler_store(crew->sampler, crew->members[w], world);
        if (world->step == world->model->steps || (stop && tb_is_true(stop[w])))
            halt(crew, w, stored ? TB_ENDED : TB_ENDING);
        else if (!stored)
            halt(crew, w, TB_WAITING);
        else if (world->model->steps - world->step < crew->steps_left)
            crew->steps_left = world->model->steps - world->step;
    }
    crew->batch->has_news = false;
}

// Whether any world may have more to take in from the latest step than the monitor does.
static bool needs_observing(const tb_crew *crew) {
    const tb_scene *scene = crew->monitor->scene;
    return crew->batch->has_news || crew->steps_left == 0 || crew->sampler || crew->comparer ||
           crew->batch->watch.impacts || scene->eventful || scene->measures.stop_when.length;
}

void tb_crew_start(tb_crew *crew, tb_piece *piece, const double *variables) {
    const tb_scene *scene = crew->monitor->scene;
    crew->piece = piece;
    crew->running = crew->monitor->machine.width = crew->count;
    tb_batch_load(crew->batch, crew->models, crew->count);
    crew->engine->survey(crew->batch);
    for (int w = 0; w < crew->count; w++) {
        const double *own = variables + (ptrdiff_t)crew->members[w] * scene->variables;
        crew->stages[w] = TB_RUNNING;
        for (int i = 0; i < scene->variables; i++)
            tb_monitor_column(crew->monitor, i)[w] = own[i];
        tb_monitor_column(crew->monitor, TB_VARIANT)[w] = (double)piece->variants[crew->members[w]];
        if (crew->comparer)
            tb_comparer_assign(crew->comparer, w,
                               tb_find_trace(scene, piece->variants[crew->members[w]], own));
    }
    tb_monitor_start(crew->monitor);
    observe(crew);
}

void tb_crew_resume(tb_crew *crew) {
    for (int w = 0; w < crew->count; w++) {
        if (crew->stages[w] == TB_RUNNING || crew->stages[w] == TB_ENDED ||
            !tb_sampler_store(crew->sampler, crew->members[w], &crew->batch->worlds[w]))
            continue;
        crew->stages[w] = crew->stages[w] == TB_WAITING ? TB_RUNNING : TB_ENDED;
        if (crew->stages[w] == TB_RUNNING) {
            tb_batch_resume(crew->batch, w);
            crew->monitor->watched[w] = true;
            crew->running++;
        }
    }
}

void tb_crew_step(tb_crew *crew) {
    crew->engine->step(crew->batch);
    crew->steps_left--;
    if (!needs_observing(crew)) {
        tb_monitor_step(crew->monitor);
        return;
    }
    for (int w = 0; w < crew->count; w++)
        if (crew->stages[w] == TB_RUNNING &&
            !crew->batch->worlds[w].running) { // it failed, or an action ended it
            if (crew->batch->worlds[w].ended || crew->batch->worlds[w].fault.count)
                take_events(crew, w);
            halt(crew, w, TB_ENDED);
        }
    tb_monitor_step(crew->monitor);
    observe(crew);
}

static void put_final_state(const tb_crew *crew, int world, bool failed) {
    int first = crew->piece->layout->first_final, member = crew->members[world];
    for (size_t body = 0; body < (size_t)crew->batch->body_stride; body++) {
        tb_body_state state = failed ? tb_no_body_state() : tb_read_body(crew->batch, world, (int)body);
        memcpy(tb_piece_values(crew->piece, first + TB_POSITION, member) + 3 * body, &state.frame.position,
               sizeof(tb_vec3));
        memcpy(tb_piece_values(crew->piece, first + TB_ROTATION, member) + 4 * body, &state.frame.rotation,
               sizeof(tb_quat));
        memcpy(tb_piece_values(crew->piece, first + TB_VELOCITY, member) + 3 * body, &state.velocity,
               sizeof(tb_vec3));
        memcpy(tb_piece_values(crew->piece, first + TB_SPIN, member) + 3 * body, &state.spin,
               sizeof(tb_vec3));
    }
}

// A body has left the scene if it ends far below every fixed shape that it could have landed on.
static void note_fallen(const tb_crew *crew, int world) {
    const tb_model *model = crew->batch->worlds[world].model;
    for (int number = 0; !crew->piece->warning.count && number < model->bodies.count; number++) {
        const tb_body *body = &model->bodies.items[number];
        tb_vec3 down = tb_scale(tb_up(tb_settings_of(model, body)), -1);
        tb_body_state state = tb_read_body(crew->batch, world, number);
        if (body->type != TB_DYNAMIC || !body->shape_count || !(tb_dot(state.velocity, down) > 10))
            continue;
        double bottom = -INFINITY;
        for (int i = 0; i < model->shapes.count; i++) {
            const tb_body *other = &model->bodies.items[model->shapes.items[i].body];
            if (other->type == TB_STATIC && tb_can_collide(model, i, body->first_shape))
                bottom = tb_max(bottom, tb_shape_reach(&model->shapes.items[i], other->start, down));
        }
        if (isfinite(bottom) && tb_dot(state.center, down) > bottom + 5)
            tb_appendf(
                &crew->piece->warning,
                "body '%s' fell out of the scene in variant %ld: it ends %.3g m below every static body",
                crew->monitor->scene->body_names[number], (long)crew->piece->variants[crew->members[world]],
                tb_dot(state.center, down) - bottom);
    }
}

static void put_world(tb_crew *crew, int index) {
    const tb_scene *scene = crew->monitor->scene;
    tb_world *world = &crew->batch->worlds[index];
    tb_piece *piece = crew->piece;
    int member = crew->members[index];
    bool failed = world->failed_body >= 0;
    piece->hashes[member] = world->hash;
    piece->statuses[member] = failed ? TB_FAILED : TB_OK;
    if (world->fault.count) {
        tb_appendf(&piece->messages[member], "%s", world->fault.items);
    } else if (failed) {
        tb_appendf(&piece->messages[member],
                   "the state of body '%s' is no longer finite at t = %.6g s (step %ld)",
                   scene->body_names[world->failed_body], tb_substep_time(crew->batch, world), world->step);
        tb_forget_last_step(world);
    }
    for (int i = 0; i < scene->measures.metrics.count; i++)
        *tb_piece_values(piece, piece->layout->first_metric + i, member) =
            tb_monitor_column(crew->monitor, scene->measures.metrics.items[i].variable)[index];
    put_final_state(crew, index, failed);
    note_fallen(crew, index);
    take_impacts(crew, index);
}

static void check_expectation(tb_crew *crew, const tb_expectation *expectation) {
    const double *holds = tb_machine_run(&crew->monitor->machine, &expectation->condition);
    for (int w = 0; w < crew->count; w++) {
        int8_t *status = &crew->piece->statuses[crew->members[w]];
        if (*status == TB_FAILED || tb_is_true(holds[w]))
            continue;
        tb_appendf(&crew->piece->messages[crew->members[w]], "%s%s",
                   *status == TB_OK ? "expectation is false: " : "; ", expectation->text);
        *status = TB_EXPECTATION_FALSE;
    }
}

void tb_crew_finish(tb_crew *crew) {
    const tb_measures *measures = &crew->monitor->scene->measures;
    if (crew->comparer)
        crew->piece->dropped_rows += tb_comparer_finish(crew->comparer);
    tb_monitor_finish(crew->monitor);
    for (int w = 0; w < crew->count; w++)
        put_world(crew, w);
    for (int i = 0; i < measures->expectations.count; i++)
        if (!measures->expectations.items[i].overall)
            check_expectation(crew, &measures->expectations.items[i]);
    for (int w = 0; w < crew->count; w++)
        tb_monitor_column(crew->monitor, TB_STATUS)[w] = crew->piece->statuses[crew->members[w]];
    for (int i = 0; i < measures->statistics.count; i++) {
        const double *values = tb_machine_run(&crew->monitor->machine, &measures->statistics.items[i].value);
        for (int w = 0; w < crew->count; w++)
            crew->piece->figures[(ptrdiff_t)crew->members[w] * measures->statistics.count + i] = values[w];
    }
    crew->count = 0;
}
