// The joints and probes of a replay, in the form in which the page draws them.
#include "analysis/report/payload.h"

#include "sim/observe/log.h"

// Of an arc, which is drawn with no more however many it tests.
enum { MOST_CORNERS = 17 };

static tb_transform start_of(const tb_model *model, int body) {
    return body < 0 ? (tb_transform){.rotation = TB_NO_ROTATION} : model->bodies.items[body].start;
}

static const double *numbers_of(const tb_excerpts *list, const char *path, long count) {
    for (int i = 0; i < list->count; i++)
        if (tb_equal(list->items[i].path, path) && list->items[i].count >= count)
            return list->items[i].numbers;
    return NULL;
}

// The event names the joint's bodies. NaN if there is none.
static double break_time(const tb_footage *footage, const tb_joint *joint) {
    long rows = footage->events.count ? footage->events.items[0].count : 0;
    const double *times = numbers_of(&footage->events, "events/time", rows),
                 *kinds = numbers_of(&footage->events, "events/kind", rows),
                 *bodies = numbers_of(&footage->events, "events/body", rows),
                 *others = numbers_of(&footage->events, "events/other", rows);
    bool can_break = isfinite(joint->break_force) || isfinite(joint->break_torque);
    for (long i = 0; can_break && times && kinds && bodies && others && i < rows; i++)
        if (kinds[i] == TB_EVENT_JOINT_BREAK && bodies[i] == joint->a && others[i] == joint->b)
            return times[i];
    return NAN;
}

void tb_put_joints(tb_payload *payload, const tb_footage *footage) {
    const tb_model *model = &footage->model;
    tb_doubles numbers = {0}, breaks = {0};
    for (int i = 0; i < model->joints.count; i++) {
        const tb_joint *joint = &model->joints.items[i];
        if (!joint->present)
            continue;
        tb_transform a = start_of(model, joint->a), b = start_of(model, joint->b);
        bool has_axis = joint->type == TB_HINGE || joint->type == TB_SLIDER;
        TB_PUSH(numbers, joint->a);
        TB_PUSH(numbers, joint->b);
        tb_push_vector(&numbers, tb_to_local(a, joint->anchor));
        tb_push_vector(&numbers,
                       tb_to_local(b, joint->type == TB_DISTANCE_JOINT ? joint->anchor_b : joint->anchor));
        tb_push_vector(&numbers, has_axis ? tb_unrotate(a.rotation, joint->axis) : (tb_vec3){0});
        TB_PUSH(breaks, break_time(footage, joint));
    }
    tb_put_array(payload, "joints", numbers.items, numbers.count, true);
    tb_put_array(payload, "jointBreaks", breaks.items, breaks.count, true);
    free(numbers.items);
    free(breaks.items);
}

static int corners_of(const tb_probe *probe) {
    return probe->type == TB_ARC             ? (int)tb_clamp(probe->points, 0, MOST_CORNERS)
           : probe->type == TB_OVERLAP_PROBE ? 0
                                             : 2;
}

long tb_probe_way_width(const tb_model *model) {
    long width = 0;
    for (int i = 0; i < model->probes.count; i++)
        width += 3L * corners_of(&model->probes.items[i]);
    return width;
}

// Where a probe starts in a sample, and its travel or an arc's velocity. NaN if its body was not recorded.
static void aim(const tb_footage *footage, const tb_probe *probe, long sample, tb_vec3 *from,
                tb_vec3 *travel) {
    int body = probe->body >= 0 ? probe->body : probe->frame;
    tb_transform frame = start_of(&footage->model, body);
    *from = *travel = (tb_vec3){NAN, NAN, NAN};
    if (body >= 0 && !tb_footage_pose(footage, body, sample, &frame))
        return;
    if (probe->body < 0) {
        *from = tb_to_world(frame, probe->from);
        *travel = tb_rotate(frame.rotation,
                            probe->type == TB_ARC ? probe->velocity : tb_subtract(probe->to, probe->from));
        return;
    }
    const double *velocities =
        numbers_of(&footage->series, "trajectory/velocity", 3 * footage->samples * footage->tracks);
    if (velocities && footage->track_of[body] >= 0) {
        const double *v = velocities + 3 * (sample * footage->tracks + footage->track_of[body]);
        *from = tb_to_world(frame, footage->model.bodies.items[body].principal.position);
        *travel = (tb_vec3){v[0], v[1], v[2]};
    }
}

void tb_put_probe_ways(tb_payload *payload, const tb_footage *footage) {
    tb_doubles numbers = {0};
    tb_put_open(payload, "ways", '[');
    for (int i = 0; i < footage->model.probes.count; i++) {
        const tb_probe *probe = &footage->model.probes.items[i];
        int corners = corners_of(probe);
        bool is_arc = probe->type == TB_ARC;
        numbers.count = 0;
        for (long sample = 0; corners > 1 && sample < footage->samples; sample++) {
            tb_vec3 from, travel;
            aim(footage, probe, sample, &from, &travel);
            for (int k = 0; k < corners; k++) {
                double along = is_arc ? probe->time_step * (probe->points - 1) * k / (corners - 1) : k;
                tb_vec3 fall = tb_scale(probe->gravity, is_arc ? along / 2 : 0);
                tb_push_vector(&numbers, tb_add(from, tb_scale(tb_add(travel, fall), along)));
            }
        }
        if (numbers.count)
            tb_put_array(payload, NULL, numbers.items, numbers.count, false);
    }
    tb_put_close(payload, ']');
    free(numbers.items);
}
