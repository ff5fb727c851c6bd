#include "analysis/run/comparer.h"

#include "sim/observe/body_state.h"

typedef struct {
    double sum, count;
} tally;

typedef struct {
    int row, end;
    tb_transform before, now;
    tally position, rotation;
} progress;

typedef struct {
    double before, now;
    tally squares;
} column_progress;

struct tb_comparer {
    tb_monitor *monitor;
    const tb_comparison *comparison;
    progress *worlds;
    column_progress *columns; // world by world
};

tb_comparer *tb_comparer_create(tb_monitor *monitor) {
    const tb_comparison *comparison = monitor->scene->measures.comparison;
    size_t worlds = (size_t)monitor->batch->world_capacity;
    tb_comparer *comparer = tb_allocate(1, sizeof *comparer);
    *comparer =
        (tb_comparer){monitor, comparison, tb_allocate(worlds, sizeof(progress)),
                      tb_allocate(worlds * (size_t)comparison->columns.count, sizeof(column_progress))};
    return comparer;
}

void tb_comparer_free(tb_comparer *comparer) {
    if (!comparer)
        return;
    free(comparer->worlds);
    free(comparer->columns);
    free(comparer);
}

static column_progress *columns_of(const tb_comparer *comparer, int world) {
    return comparer->columns + (ptrdiff_t)world * comparer->comparison->columns.count;
}

void tb_comparer_assign(tb_comparer *comparer, int world, int trace) {
    comparer->worlds[world] = (progress){.row = comparer->comparison->trace_starts[trace],
                                         .end = comparer->comparison->trace_starts[trace + 1]};
    for (int i = 0; i < comparer->comparison->columns.count; i++)
        columns_of(comparer, world)[i] = (column_progress){0};
}

// `measured` is NaN where the recording has a gap.
static void add(tally *to, double measured, double error) {
    if (!isnan(measured))
        *to = (tally){to->sum + error, to->count + 1};
}

// `share` is how far the row lies from the step before to the latest.
static void compare_row(tb_comparer *comparer, int world, const double *row, double share) {
    const tb_comparison *comparison = comparer->comparison;
    progress *p = &comparer->worlds[world];
    if (comparison->position_variable) {
        tb_vec3 position = share < 1 ? tb_lerp(p->before.position, p->now.position, share) : p->now.position;
        add(&p->position, row[1] + row[2] + row[3],
            tb_length(tb_subtract(position, (tb_vec3){row[1], row[2], row[3]})));
    }
    if (comparison->rotation_variable) {
        tb_quat rotation = share < 1 ? tb_slerp(p->before.rotation, p->now.rotation, share) : p->now.rotation;
        add(&p->rotation, row[4] + row[5] + row[6] + row[7],
            tb_angle_between(rotation, (tb_quat){row[4], row[5], row[6], row[7]}));
    }
    for (int i = 0; i < comparison->columns.count; i++) {
        column_progress *column = &columns_of(comparer, world)[i];
        double measured = row[comparison->columns.items[i].column];
        double error =
            (share < 1 ? column->before + (column->now - column->before) * share : column->now) - measured;
        add(&column->squares, measured, error * error);
    }
}

// Compares the rows up to `beyond` steps past the world's latest.
static void catch_up(tb_comparer *comparer, int index, double beyond) {
    const tb_world *world = &comparer->monitor->batch->worlds[index];
    for (progress *p = &comparer->worlds[index]; p->row < p->end; p->row++) {
        const double *row = comparer->comparison->rows + (ptrdiff_t)p->row * comparer->comparison->width;
        double ahead = row[0] * world->model->settings.rate - (double)world->step;
        if (ahead > beyond + 1e-9)
            return;
        compare_row(comparer, index, row, ahead > -1e-9 ? 1 : 1 + ahead);
    }
}

void tb_comparer_step(tb_comparer *comparer) {
    const tb_comparison *comparison = comparer->comparison;
    tb_monitor *monitor = comparer->monitor;
    for (int i = 0; i < comparison->columns.count; i++) {
        const double *values = tb_machine_run(&monitor->machine, &comparison->columns.items[i].signal);
        for (int w = 0; w < monitor->machine.width; w++) {
            column_progress *column = &columns_of(comparer, w)[i];
            if (monitor->watched[w])
                *column = (column_progress){column->now, values[w], column->squares};
        }
    }
    for (int w = 0; w < monitor->machine.width; w++) {
        if (!monitor->watched[w])
            continue;
        comparer->worlds[w].before = comparer->worlds[w].now;
        if (comparison->body >= 0)
            comparer->worlds[w].now = tb_read_body(monitor->batch, w, comparison->body).frame;
        catch_up(comparer, w, 0);
    }
}

long tb_comparer_finish(tb_comparer *comparer) {
    const tb_comparison *comparison = comparer->comparison;
    const tb_monitor *monitor = comparer->monitor;
    long dropped = 0;
    for (int w = 0; w < monitor->machine.width; w++) {
        const progress *p = &comparer->worlds[w];
        catch_up(comparer, w, 0.5);
        dropped += monitor->batch->worlds[w].failed_body < 0 ? p->end - p->row : 0;
        if (comparison->position_variable)
            tb_monitor_column(monitor, comparison->position_variable)[w] =
                p->position.sum / p->position.count;
        if (comparison->rotation_variable)
            tb_monitor_column(monitor, comparison->rotation_variable)[w] =
                p->rotation.sum / p->rotation.count;
        for (int i = 0; i < comparison->columns.count; i++) {
            tally squares = columns_of(comparer, w)[i].squares;
            tb_monitor_column(monitor, comparison->columns.items[i].variable)[w] =
                sqrt(squares.sum / squares.count);
        }
    }
    return dropped;
}
