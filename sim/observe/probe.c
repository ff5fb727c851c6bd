#include "sim/observe/probe.h"

#include "sim/collide/distance.h"
#include "sim/observe/body_state.h"

// A probe in the world. Its way is a line, or for an arc a chain of them.
typedef struct {
    const tb_probe *probe;
    tb_transform start;
    tb_vec3 travel; // or an arc's velocity
} way;

static way way_of(const tb_batch *batch, int world, const tb_probe *probe) {
    tb_transform frame =
        probe->frame < 0 ? (tb_transform){.rotation.w = 1} : tb_read_body(batch, world, probe->frame).frame;
    way w = {probe,
             {tb_to_world(frame, probe->from), frame.rotation},
             tb_rotate(frame.rotation,
                       probe->type == TB_ARC ? probe->velocity : tb_subtract(probe->to, probe->from))};
    if (probe->body >= 0) {
        tb_body_state state = tb_read_body(batch, world, probe->body);
        w.start.position = state.center;
        w.travel = state.velocity;
    }
    return w;
}

static tb_vec3 corner_of(const way *w, int index) {
    if (w->probe->type != TB_ARC)
        return tb_add(w->start.position, tb_scale(w->travel, index));
    double time = index * w->probe->time_step;
    return tb_add(w->start.position,
                  tb_scale(tb_add(w->travel, tb_scale(w->probe->gravity, time / 2)), time));
}

// How far along the way a shape is met, and where. Infinite if it is not.
static double meet(const way *w, const tb_shape *shape, tb_transform frame, tb_vec3 *point) {
    const tb_probe *probe = w->probe;
    if (probe->type == TB_OVERLAP_PROBE) {
        *point = frame.position;
        return tb_shape_gap(&probe->shape, w->start, shape, frame, 0) <= 0
                   ? tb_length(tb_subtract(frame.position, w->start.position))
                   : INFINITY;
    }
    double covered = 0;
    for (int i = 1; i < (probe->type == TB_ARC ? probe->points : 2); i++) {
        tb_vec3 from = corner_of(w, i - 1), travel = tb_subtract(corner_of(w, i), from);
        double share =
            tb_shape_sweep(&probe->shape, (tb_transform){from, w->start.rotation}, travel, shape, frame);
        if (share <= 1) {
            *point = tb_add(from, tb_scale(travel, share));
            return covered + share * tb_length(travel);
        }
        covered += tb_length(travel);
    }
    return INFINITY;
}

static bool is_own(const tb_model *model, int body, int owner) {
    return owner >= 0 && tb_descends_from(model, body, (tb_body_range){owner, 1});
}

tb_probe_result tb_run_probe(const tb_batch *batch, int world, int index) {
    const tb_model *model = batch->worlds[world].model;
    const tb_probe *probe = &model->probes.items[index];
    way w = way_of(batch, world, probe);
    tb_probe_result result = {0, -1, -1, NAN, {NAN, NAN, NAN}};
    for (int number = 0; number < model->bodies.count; number++) {
        const tb_body *body = &model->bodies.items[number];
        if (!body->present || is_own(model, number, probe->frame) || is_own(model, number, probe->body))
            continue;
        bool met = false;
        for (int part = 0; part < body->shape_count; part++) {
            tb_vec3 point = {0, 0, 0};
            tb_shape shape = tb_read_shape(batch, world, &model->shapes.items[body->first_shape + part]);
            double distance = tb_accepts(model, probe->hits, body->first_shape + part)
                                  ? meet(&w, &shape, tb_read_body(batch, world, number).frame, &point)
                                  : INFINITY;
            met |= distance < INFINITY;
            if (distance < INFINITY && !(distance >= result.distance))
                result = (tb_probe_result){result.count, number, part, distance, point};
        }
        result.count += met;
    }
    return result;
}

void tb_list_probe_result(tb_probe_result result, double numbers[TB_PROBE_NUMBERS]) {
    const double listed[TB_PROBE_NUMBERS] = {result.count > 0, result.distance, result.point.x,
                                             result.point.y,   result.point.z,  result.count,
                                             result.body,      result.part};
    for (int i = 0; i < TB_PROBE_NUMBERS; i++)
        numbers[i] = listed[i];
}
