// A report's replays: for each chosen variant its bodies, their shapes, and what was recorded of them.
#include "analysis/report/color.h"
#include "analysis/report/figure.h"
#include "analysis/report/payload.h"

#include <string.h>

enum { MOST_SAMPLES = 4000, MOST_TRACKS_WITH_VELOCITY = 64, NUMBERS_PER_ROW = 16 };

typedef struct {
    tb_payload *payload;
    const tb_report_plan *plan;
    tb_problems *problems;
    tb_figures figures;
    long allowance; // of numbers, for each footage
} replayer;

// Empties the numbers, for the next array.
static void put_gathered(tb_payload *payload, const char *key, tb_doubles *numbers) {
    tb_put_array(payload, key, numbers->items, numbers->count, true);
    numbers->count = 0;
}

static void put_bodies(replayer *r, const tb_footage *p) {
    enum { ABSENT = -3, UNRECORDED, FIXED };
    const tb_model *model = &p->model;
    int *colors = tb_allocate((size_t)model->bodies.count, sizeof *colors);
    tb_doubles numbers = {0};
    int segments = model->shapes.count > 200 ? 12 : 32; // a crowd is drawn small, and has to stay smooth
    tb_color_bodies(p->scene, p->variant, model, colors, r->problems);
    for (int i = 0; i < model->bodies.count; i++) {
        const tb_body *body = &model->bodies.items[i];
        TB_PUSH(numbers, body->made && p->track_of[i] >= 0 ? p->track_of[i]
                         : !body->present                  ? ABSENT
                         : body->type == TB_STATIC         ? FIXED
                                                           : UNRECORDED);
        TB_PUSH(numbers, colors[i]);
        tb_push_transform(&numbers, body->start);
    }
    put_gathered(r->payload, "bodies", &numbers);
    for (int i = 0; i < model->shapes.count; i++) {
        const tb_shape *shape = &model->shapes.items[i];
        tb_push_vector(&numbers,
                       (tb_vec3){shape->body, tb_figure_of(&r->figures, shape, segments), shape->sensor});
        tb_push_transform(&numbers, shape->place);
    }
    for (int i = 0; i < model->probes.count; i++) { // an overlap is drawn as a sensor is
        const tb_probe *probe = &model->probes.items[i];
        if (probe->type != TB_OVERLAP_PROBE)
            continue;
        tb_push_vector(&numbers,
                       (tb_vec3){probe->frame, tb_figure_of(&r->figures, &probe->shape, segments), true});
        tb_push_transform(&numbers,
                          tb_attach((tb_transform){probe->from, TB_NO_ROTATION}, probe->shape.place));
    }
    put_gathered(r->payload, "shapes", &numbers);
    tb_push_vector(&numbers, tb_up(&model->settings));
    put_gathered(r->payload, "up", &numbers);
    free(numbers.items);
    free(colors);
}

// Among many bodies, the numbers are better spent on more samples of the poses.
static bool is_kept(const tb_footage *p, const tb_excerpt *series) {
    return p->tracks <= MOST_TRACKS_WITH_VELOCITY || !tb_starts_with(series->path, "trajectory/") ||
           series->numbers == p->positions || series->numbers == p->rotations;
}

static long kept_width(const tb_footage *p) {
    long width = 1 + tb_probe_way_width(&p->model);
    for (int i = 0; i < p->series.count; i++)
        width += is_kept(p, &p->series.items[i]) ? tb_sample_width(&p->series.items[i]) : 0;
    return width;
}

// float32 resolves a tenth of a millimetre up to a kilometre from the origin.
static bool is_far(const double *positions, long count) {
    for (long i = 0; i < count; i++)
        if (fabs(positions[i]) > 1000)
            return true;
    return false;
}

static void put_series(tb_payload *payload, const tb_footage *p) {
    tb_put_array(payload, "time", p->time, p->samples, true);
    tb_put_open(payload, "series", '{');
    for (int i = 0; i < p->series.count; i++) {
        const tb_excerpt *series = &p->series.items[i];
        long count = p->samples * tb_sample_width(series);
        if (!is_kept(p, series))
            continue;
        tb_put_open(payload, series->path, '{');
        tb_put_text(payload, "unit", series->unit);
        tb_put_number(payload, "width", (double)tb_sample_width(series));
        tb_put_array(payload, "values", series->numbers, count,
                     series->numbers == p->positions && is_far(series->numbers, count));
        tb_put_close(payload, '}');
    }
    tb_put_close(payload, '}');
}

static void put_rows(tb_payload *payload, const char *key, const tb_excerpts *columns, long total) {
    tb_put_open(payload, key, '{');
    tb_put_number(payload, "total", (double)total);
    for (int i = 0; i < columns->count; i++) {
        const tb_excerpt *column = &columns->items[i];
        if (!column->is_text && !tb_equal(column->name, "variant") && !tb_equal(column->name, "local_point"))
            tb_put_array(payload, column->name, column->numbers, column->count,
                         tb_equal(column->name, "time") || is_far(column->numbers, column->count));
    }
    tb_put_close(payload, '}');
}

static void put_measured(replayer *r, const tb_footage *p) {
    const tb_comparison *comparison = p->scene->measures.comparison;
    if (!p->measured_rows || !comparison->position_variable)
        return;
    tb_doubles numbers = {0};
    for (long row = 0; row < p->measured_rows; row += 1 + p->measured_rows / MOST_SAMPLES)
        for (int i = 0; i < 8; i++)
            TB_PUSH(numbers,
                    i < 4 || comparison->rotation_variable ? p->measured[row * comparison->width + i] : NAN);
    tb_put_open(r->payload, "measured", '{');
    tb_put_number(r->payload, "body", comparison->body);
    put_gathered(r->payload, "rows", &numbers);
    tb_put_close(r->payload, '}');
    free(numbers.items);
}

static void put_run(replayer *r, tb_footage *p) {
    tb_payload *payload = r->payload;
    tb_thin_footage(p, (long)tb_min(MOST_SAMPLES, (double)r->allowance / (double)kept_width(p)));
    tb_put_open(payload, NULL, '{');
    tb_put_number(payload, "variant", (double)p->variant);
    tb_put_flag(payload, "simulated", p->simulated);
    tb_put_flag(payload, "departs", p->departs);
    tb_put_number(payload, "stride", (double)p->stride);
    put_bodies(r, p);
    tb_put_joints(payload, p);
    tb_put_probe_ways(payload, p);
    tb_put_water(payload, &p->model);
    put_series(payload, p);
    put_rows(payload, "impacts", &p->impacts, p->impact_count);
    put_rows(payload, "events", &p->events, p->event_count);
    put_measured(r, p);
    tb_put_close(payload, '}');
    if (p->departs)
        tb_report(
            r->problems, TB_WARNING, TB_NOWHERE,
            "this version does not give the hashes in the results, so replays that were simulated again "
            "may differ from the run");
}

// The first body whose pose differs between two samples, or -1.
static int first_apart(const tb_footage *a, long sample_a, const tb_footage *b, long sample_b,
                       const int *in_b, tb_transform poses[2]) {
    for (int body = 0; body < a->model.bodies.count; body++)
        if (in_b[body] >= 0 && tb_footage_pose(a, body, sample_a, &poses[0]) &&
            tb_footage_pose(b, in_b[body], sample_b, &poses[1])) {
            tb_quat p = poses[0].rotation, q = poses[1].rotation;
            if (tb_length(tb_subtract(poses[0].position, poses[1].position)) > 0 || p.x != q.x ||
                p.y != q.y || p.z != q.z || p.w != q.w)
                return body;
        }
    return -1;
}

// Looks at the times that both have, before they are thinned or rounded for the page.
static void put_divergence(tb_payload *payload, const tb_footage *a, const tb_footage *b) {
    int *in_b = tb_allocate((size_t)a->model.bodies.count, sizeof *in_b), body = -1;
    for (int i = 0; i < a->model.bodies.count; i++) {
        tb_body_range range;
        in_b[i] =
            tb_find_bodies(b->scene, a->scene->body_names[i], &range) && range.count == 1 ? range.first : -1;
    }
    tb_transform poses[2];
    for (long i = 0, k = 0; body < 0 && i < a->samples && k < b->samples;) {
        double ahead = a->time[i] - b->time[k];
        if (fabs(ahead) < 1e-9 && (body = first_apart(a, i, b, k, in_b, poses)) >= 0) {
            tb_put_open(payload, "divergence", '{');
            tb_put_number(payload, "time", a->time[i]);
            tb_put_number(payload, "body", body);
            tb_put_number(payload, "distance", tb_length(tb_subtract(poses[0].position, poses[1].position)));
            tb_put_number(payload, "angle", tb_angle_between(poses[0].rotation, poses[1].rotation));
            tb_put_close(payload, '}');
        }
        i += !(ahead >= 1e-9);
        k += !(ahead <= -1e-9);
    }
    free(in_b);
}

static bool put_replay(replayer *r, tb_report_pick pick) {
    const tb_report_plan *plan = r->plan;
    tb_footage footages[2] = {0};
    int rows[2] = {pick.row, plan->counterparts ? plan->counterparts[pick.row] : -1};
    int count = rows[1] >= 0 && plan->sides[1].showing.scene ? 2 : 1;
    bool loaded = true;
    for (int i = 0; loaded && i < count; i++)
        loaded = tb_load_footage(&footages[i], &plan->sides[i].showing,
                                 (long)plan->sides[i].table.numbers[TB_VARIANT_COLUMN][rows[i]],
                                 1 + r->allowance / 4 / NUMBERS_PER_ROW, r->problems);
    if (loaded) {
        tb_put_open(r->payload, NULL, '{');
        tb_put_text(r->payload, "reason", pick.reason);
        if (count == 2)
            put_divergence(r->payload, &footages[0], &footages[1]);
        tb_put_open(r->payload, "runs", '[');
        for (int i = 0; i < count; i++)
            put_run(r, &footages[i]);
        tb_put_close(r->payload, ']');
        tb_put_close(r->payload, '}');
    }
    for (int i = 0; i < count; i++)
        tb_footage_free(&footages[i]);
    return loaded;
}

static void put_figure(tb_payload *payload, const tb_figure *figure) {
    tb_doubles numbers = {0};
    tb_put_open(payload, NULL, '{');
    for (int i = 0; i < figure->positions.count; i++)
        tb_push_vector(&numbers, tb_to_vec3(figure->positions.items[i]));
    put_gathered(payload, "positions", &numbers);
    for (int i = 0; i < figure->normals.count; i++)
        tb_push_vector(&numbers, tb_to_vec3(figure->normals.items[i]));
    put_gathered(payload, "normals", &numbers);
    for (int i = 0; i < figure->indices.count; i++)
        TB_PUSH(numbers, figure->indices.items[i]);
    put_gathered(payload, "indices", &numbers);
    tb_put_number(payload, "reach", figure->reach);
    tb_put_close(payload, '}');
    free(numbers.items);
}

bool tb_put_replays(tb_payload *payload, const tb_report_plan *plan, tb_problems *problems) {
    enum { MOST_SHARING = 48 }; // more replays than this, which were asked for, make the page grow
    int footages = plan->sides[0].replayed.count + plan->sides[1].replayed.count;
    replayer r = {payload, plan, problems,
                  .allowance = (long)(TB_REPLAY_NUMBERS / tb_clamp(footages, 1, MOST_SHARING))};
    for (int i = 0; plan->picks.count && i < plan->side_count;
         i++) { // one replay of a large scene may exceed it
        const tb_scene *scene = plan->sides[i].showing.scene;
        long least = scene ? 7L * scene->extent.bodies * TB_FEWEST_REPLAY_SAMPLES / 4 : 0;
        r.allowance = least > r.allowance ? least : r.allowance;
    }
    bool read = true;
    tb_put_open(payload, "replays", '[');
    for (int i = 0; read && !payload->too_large && i < plan->picks.count; i++)
        read = put_replay(&r, plan->picks.items[i]);
    tb_put_close(payload, ']');
    tb_put_open(payload, "figures", '[');
    for (int i = 0; i < r.figures.list.count; i++)
        put_figure(payload, &r.figures.list.items[i]);
    tb_put_close(payload, ']');
    tb_figures_free(&r.figures);
    return read;
}
