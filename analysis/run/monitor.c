#include "analysis/run/monitor.h"

#include <string.h>

static void read_signal(void *context, int index, double *column) {
    const tb_monitor *monitor = context;
    const tb_signal *signal = &monitor->scene->measures.signals.items[index];
    int width = monitor->machine.width;
    if (tb_is_count(signal)) {
        memcpy(column, monitor->counts + (ptrdiff_t)monitor->count_of[index] * width,
               sizeof *column * (size_t)width);
        return;
    }
    tb_read_signal(monitor->batch, signal, monitor->watched, width, column);
}

tb_monitor *tb_monitor_create(const tb_scene *scene, tb_batch *batch) {
    const tb_measures *measures = &scene->measures;
    size_t worlds = (size_t)batch->world_capacity;
    tb_monitor *monitor = tb_allocate(1, sizeof *monitor);
    *monitor = (tb_monitor){
        .scene = scene,
        .batch = batch,
        .machine = {.variables = tb_allocate(worlds * (size_t)scene->variables, sizeof(double)),
                    .read_input = read_signal,
                    .context = monitor},
        .watched = tb_allocate(worlds, sizeof(bool)),
        .count_of = tb_allocate((size_t)measures->signals.count, sizeof(int)),
        .cued = tb_allocate(worlds * (size_t)measures->cues.count, sizeof(double)),
        .states = tb_allocate(worlds * (size_t)measures->reducers.count, sizeof(tb_reducer_state)),
        .state_count = (int)worlds * measures->reducers.count,
    };
    for (int i = 0; i < measures->signals.count; i++)
        if (tb_is_count(&measures->signals.items[i])) {
            monitor->count_of[i] = monitor->counted.count;
            TB_PUSH(monitor->counted, i);
        }
    monitor->counts = tb_allocate(worlds * (size_t)monitor->counted.count, sizeof(double));
    return monitor;
}

void tb_monitor_free(tb_monitor *monitor) {
    tb_machine_free(&monitor->machine);
    free(monitor->machine.variables);
    free(monitor->watched);
    free(monitor->counted.items);
    free(monitor->counts);
    free(monitor->count_of);
    for (int i = 0; i < monitor->state_count; i++)
        free(monitor->states[i].history.items);
    free(monitor->states);
    free(monitor->cued);
    free(monitor);
}

static void assign(tb_monitor *monitor, int variable, const tb_program *program) {
    memcpy(tb_monitor_column(monitor, variable), tb_machine_run(&monitor->machine, program),
           sizeof(double) * (size_t)monitor->machine.width);
}

static tb_reducer_state *states_of(const tb_monitor *monitor, int reducer) {
    return monitor->states + (ptrdiff_t)reducer * monitor->machine.width;
}

// How many steps after this world's latest the time of an at() lies.
static double steps_ahead(const tb_world *world, const tb_reducer_state *state) {
    double ahead = state->time * world->model->settings.rate - (double)world->step;
    return fabs(ahead - round(ahead)) < 1e-9 ? round(ahead) : ahead;
}

static bool is_near(const tb_world *world, const tb_reducer_state *state) {
    return fabs(state->time * world->model->settings.rate - (double)world->step) < 1 && // which is quicker
           fabs(steps_ahead(world, state)) < 1;
}

// at() reads its signal only on the steps around its time, and first() only until it has its answer.
static bool wants_this_step(const tb_monitor *monitor, int index) {
    const tb_reducer *reducer = &monitor->scene->measures.reducers.items[index];
    if (reducer->kind != TB_AT && reducer->kind != TB_FIRST && reducer->kind != TB_AT_FIRST)
        return reducer->kind != TB_INITIAL && reducer->kind != TB_FINAL;
    for (int w = 0; w < monitor->machine.width; w++)
        if (monitor->watched[w] &&
            (reducer->kind != TB_FIRST ? is_near(&monitor->batch->worlds[w], &states_of(monitor, index)[w])
                                       : isnan(tb_monitor_column(monitor, reducer->variable)[w])))
            return true;
    return false;
}

// Returns the reducer's result so far, which starts as NaN.
static double reduce(tb_reducer_kind kind, const tb_world *world, tb_reducer_state *state, double result,
                     double value) {
    double rate = world->model->settings.rate,
           ahead = kind == TB_AT || kind == TB_AT_FIRST ? steps_ahead(world, state) : 0;
    switch (kind) {
    case TB_LEAST:
        return isnan(result) || value < result ? value : result;
    case TB_GREATEST:
        return isnan(result) || value > result ? value : result;
    case TB_MEAN:
        return (state->sum += value) / (double)(world->step + 1);
    case TB_RMS:
        return sqrt((state->sum += value * value) / (double)(world->step + 1));
    case TB_INTEGRAL: // by the trapezoid rule
        return world->step ? (state->sum += (state->previous + value) / 2) / rate : 0;
    case TB_AT_LATE:
        state->history.count = (int)world->step;
        TB_PUSH(state->history, value);
        return NAN;
    case TB_AT_FIRST:
    case TB_AT: // up to half a step past the latest counts as the latest, in case the run ends there
        if (ahead >= 0 || ahead <= -1)
            return ahead >= 0 && ahead <= 0.5 ? value : ahead < 0 ? result : NAN;
        return world->step ? value + (value - state->previous) * ahead : NAN;
    default:
        return isnan(result) && tb_is_true(value) ? (double)world->step / rate : result;
    }
}

static void find_times(tb_monitor *monitor, int index) {
    const double *times =
        tb_machine_run(&monitor->machine, &monitor->scene->measures.reducers.items[index].time);
    for (int w = 0; w < monitor->machine.width; w++)
        states_of(monitor, index)[w].time = times[w];
}

static void update_reducers(tb_monitor *monitor) {
    const tb_measures *measures = &monitor->scene->measures;
    for (int i = 0; i < measures->reducers.count; i++) {
        if (measures->reducers.items[i].kind == TB_AT_FIRST)
            find_times(monitor, i);
        if (!wants_this_step(monitor, i))
            continue;
        const tb_reducer *reducer = &measures->reducers.items[i];
        const double *values = tb_machine_run(&monitor->machine, &reducer->signal);
        double *results = tb_monitor_column(monitor, reducer->variable);
        tb_reducer_state *states = states_of(monitor, i);
        for (int w = 0; w < monitor->machine.width; w++)
            if (monitor->watched[w]) {
                results[w] =
                    reduce(reducer->kind, &monitor->batch->worlds[w], &states[w], results[w], values[w]);
                states[w].previous = values[w];
            }
    }
}

static void start_reducer(tb_monitor *monitor, int index) {
    const tb_reducer *reducer = &monitor->scene->measures.reducers.items[index];
    for (int w = 0; w < monitor->machine.width; w++) {
        tb_reducer_state *state = &states_of(monitor, index)[w];
        *state = (tb_reducer_state){.history = {state->history.items, 0, state->history.capacity}};
        tb_monitor_column(monitor, reducer->variable)[w] = NAN;
    }
    if (reducer->kind == TB_AT)
        find_times(monitor, index);
    if (reducer->kind == TB_INITIAL)
        assign(monitor, reducer->variable, &reducer->signal);
}

// Sets the goals of the motors that follow signals, for the next step.
static void steer(tb_monitor *monitor) {
    const tb_measures *measures = &monitor->scene->measures;
    for (int i = 0; i < measures->steerings.count; i++) {
        const tb_steering *steering = &measures->steerings.items[i];
        const double *goals = tb_machine_run(&monitor->machine, &steering->goal);
        for (int w = 0; w < monitor->machine.width; w++)
            if (monitor->watched[w] &&
                monitor->batch->worlds[w].model->joints.items[steering->joint].steering == i)
                tb_steer_joint(monitor->batch, w, steering->joint, goals[w]);
    }
}

// Writes the numbers of behaviours that follow signals, likewise.
static void cue(tb_monitor *monitor) {
    const tb_measures *measures = &monitor->scene->measures;
    size_t width = (size_t)monitor->machine.width;
    for (int i = 0; i < measures->cues.count; i++)
        memcpy(monitor->cued + (size_t)i * width, tb_machine_run(&monitor->machine, &measures->cues.items[i]),
               sizeof(double) * width);
    for (size_t w = 0; measures->cues.count && w < width; w++) {
        tb_model *model = monitor->batch->worlds[w].own;
        for (int i = 0; monitor->watched[w] && model && i < model->cues.count; i++)
            model->records.items[model->cues.items[i].record] =
                monitor->cued[(size_t)model->cues.items[i].program * width + w];
    }
}

static void count_news(tb_monitor *monitor) {
    for (int i = 0; i < monitor->counted.count; i++) {
        const tb_signal *signal = &monitor->scene->measures.signals.items[monitor->counted.items[i]];
        for (int w = 0; w < monitor->machine.width; w++)
            if (monitor->watched[w])
                monitor->counts[(ptrdiff_t)i * monitor->machine.width + w] +=
                    signal->kind->read(monitor->batch, w, signal);
    }
}

static void watch_all(tb_monitor *monitor) {
    for (int w = 0; w < monitor->machine.width; w++)
        monitor->watched[w] = monitor->batch->worlds[w].failed_body < 0;
}

// Variables are numbered so that each comes after those that it reads.
void tb_monitor_start(tb_monitor *monitor) {
    const tb_measures *measures = &monitor->scene->measures;
    watch_all(monitor);
    memset(monitor->counts, 0,
           sizeof(double) * (size_t)monitor->counted.count * (size_t)monitor->machine.width);
    count_news(monitor);
    int reducer = 0;
    for (int i = 0; i <= measures->metrics.count; i++) {
        const tb_metric *metric = i < measures->metrics.count ? &measures->metrics.items[i] : NULL;
        while (reducer < measures->reducers.count &&
               (!metric || measures->reducers.items[reducer].variable < metric->variable))
            start_reducer(monitor, reducer++);
        if (metric && metric->early)
            assign(monitor, metric->variable, &metric->program);
    }
    update_reducers(monitor);
    steer(monitor);
    cue(monitor);
}

void tb_monitor_step(tb_monitor *monitor) {
    count_news(monitor);
    update_reducers(monitor);
    steer(monitor);
    cue(monitor);
}

// As an at() whose time was known would have found it.
static double look_back(const tb_world *world, const tb_reducer_state *state) {
    const double *values = state->history.items, last = state->history.count - 1;
    double place = (double)world->step + steps_ahead(world, state), whole = floor(place);
    if (!(place >= 0 && place <= last + 0.5))
        return NAN;
    const double *before = &values[(int)whole];
    return place == whole || whole == last ? *before
                                           : before[1] + (before[1] - *before) * (place - whole - 1);
}

static void finish_reducer(tb_monitor *monitor, int index) {
    const tb_reducer *reducer = &monitor->scene->measures.reducers.items[index];
    if (reducer->kind == TB_FINAL)
        assign(monitor, reducer->variable, &reducer->signal);
    if (reducer->kind != TB_AT_LATE)
        return;
    find_times(monitor, index);
    for (int w = 0; w < monitor->machine.width; w++)
        tb_monitor_column(monitor, reducer->variable)[w] =
            look_back(&monitor->batch->worlds[w], &states_of(monitor, index)[w]);
}

void tb_monitor_finish(tb_monitor *monitor) {
    const tb_measures *measures = &monitor->scene->measures;
    watch_all(monitor);
    int reducer = 0;
    for (int i = 0; i < measures->metrics.count; i++) {
        const tb_metric *metric = &measures->metrics.items[i];
        while (reducer < measures->reducers.count &&
               measures->reducers.items[reducer].variable < metric->variable)
            finish_reducer(monitor, reducer++);
        if (metric->program.length)
            assign(monitor, metric->variable, &metric->program);
        double *values = tb_monitor_column(monitor, metric->variable);
        for (int w = 0; w < monitor->machine.width; w++)
            values[w] =
                monitor->watched[w] && !isnan(values[w]) ? values[w] : NAN; // one NaN, whatever the CPU made
    }
    while (reducer < measures->reducers.count)
        finish_reducer(monitor, reducer++);
}
