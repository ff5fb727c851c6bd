// The joints, probes and water of a replay, in the form in which the page draws them.
#include "analysis/report/payload.h"

#include "sim/collide/distance.h"
#include "sim/field/waves.h"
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

static void push_surface(tb_doubles *numbers, const tb_model *model, const tb_field *field, int number) {
    const tb_body *region = &model->bodies.items[number];
    tb_transform surface = tb_water_surface(model, region, region->start),
                 place = field->moving_surface ? tb_relative(region->start, surface) : surface;
    tb_vec3 direction = tb_rotate(start_of(model, field->frame).rotation, field->waves.direction);
    tb_wave_train train = tb_wave_train_of(&field->waves, direction, tb_rotate(surface.rotation, tb_axis(1)),
                                           tb_length(tb_settings_of(model, region)->gravity));
    TB_PUSH(*numbers, field->moving_surface ? number : -1);
    tb_push_transform(numbers, place);
    for (int side = 0; side < 4; side++) {
        tb_vec3 way = tb_rotate(surface.rotation, tb_scale(tb_axis(side / 2 * 2), side % 2 ? 1 : -1));
        double reach = -INFINITY;
        for (int i = region->first_shape; i < region->first_shape + region->shape_count; i++)
            reach = tb_max(reach, tb_shape_reach(&model->shapes.items[i], region->start, way));
        TB_PUSH(*numbers, (side % 2 ? 1 : -1) * tb_min(reach - tb_dot(way, surface.position), 1e9));
    }
    tb_push_vector(numbers, train.wave);
    TB_PUSH(*numbers, field->waves.enabled != 0 ? train.amplitude : 0);
    TB_PUSH(*numbers, train.rate / (model->settings.slow_time * model->settings.slow_step));
}

void tb_put_water(tb_payload *payload, const tb_model *model) {
    tb_doubles numbers = {0};
    for (int i = 0; i < model->behaviors.count; i++) {
        const tb_field *field = (const tb_field *)(model->records.items + model->behaviors.items[i].record);
        if (model->behaviors.items[i].kind != &TB_BUOYANCY_FIELD_KIND || field->region == TB_EVERYTHING)
            continue;
        for (int k = 0; k < model->bodies.count; k++) {
            const tb_body *body = &model->bodies.items[k];
            if (body->present && body->shape_count && model->shapes.items[body->first_shape].sensor &&
                tb_accepts_body(model, field->region, k))
                push_surface(&numbers, model, field, k);
        }
    }
    tb_put_array(payload, "water", numbers.items, numbers.count, true);
    free(numbers.items);
}
