#include "sim/observe/meetings.h"

#include "sim/collide/distance.h"
#include "sim/collide/nearness.h"
#include "sim/observe/body_state.h"

static int compare_keys(const void *first, const void *second) {
    tb_pair_key a = *(const tb_pair_key *)first, b = *(const tb_pair_key *)second;
    return (a > b) - (a < b);
}

static bool holds(const tb_pair_keys *keys, tb_pair_key key) {
    return keys->count && bsearch(&key, keys->items, (size_t)keys->count, sizeof key, compare_keys);
}

// `share` is how far through the latest step it happened.
static tb_event *log_meeting(tb_batch *batch, int world, tb_event_kind kind, tb_pair_key key, double share) {
    int first = world * batch->body_stride, other = (int)(uint32_t)key;
    tb_event *event = tb_log_event(batch, kind, first + (int)(key >> 32));
    event->time = tb_max(event->time - (1 - share) / batch->worlds[world].model->settings.rate, 0);
    event->other = other;
    if (kind == TB_EVENT_OVERLAP_ENTER || kind == TB_EVENT_OVERLAP_EXIT)
        event->point = tb_lerp(batch->earlier[first + other].position,
                               tb_read_body(batch, world, other).frame.position, share);
    return event;
}

// The shares of the step at which a body first and last overlaps a sensor body, moving in a straight line.
typedef struct {
    double enter, leave;
    bool inside; // at its end
} passage;

static passage trace(const tb_batch *batch, int world, int sensor, int other, bool was_inside) {
    const tb_model *model = batch->worlds[world].model;
    const tb_body *region = &model->bodies.items[sensor], *body = &model->bodies.items[other];
    int first = world * batch->body_stride;
    tb_transform there = tb_read_body(batch, world, sensor).frame,
                 end = tb_read_body(batch, world, other).frame;
    tb_transform start = {tb_to_world(there, tb_to_local(batch->earlier[first + sensor],
                                                         batch->earlier[first + other].position)),
                          end.rotation};
    tb_vec3 travel = tb_subtract(end.position, start.position);
    passage found = {INFINITY, -INFINITY, false};
    for (int i = region->first_shape; i < region->first_shape + region->shape_count; i++)
        for (int k = body->first_shape;
             model->shapes.items[i].sensor && k < body->first_shape + body->shape_count; k++) {
            tb_shape moving = tb_read_shape(batch, world, &model->shapes.items[k]),
                     sensing = tb_read_shape(batch, world, &model->shapes.items[i]);
            const tb_shape *a = &moving, *b = &sensing;
            if ((a->sensor && region->overlaps == TB_EVERYTHING) || !tb_accepts(model, region->overlaps, k))
                continue;
            if (was_inside && tb_shapes_overlap(a, end, b, there))
                return (passage){.inside = true};
            double gap = tb_shape_gap(a, end, b, there, tb_length(travel));
            if (!(gap <= tb_length(travel)))
                continue;
            found.inside |= gap <= 0;
            found.enter = tb_min(found.enter, tb_shape_sweep(a, start, travel, b, there));
            found.leave = tb_max(found.leave, 1 - tb_shape_sweep(a, end, tb_scale(travel, -1), b, there));
        }
    return found;
}

static bool is_turned(tb_quat rotation) {
    return rotation.x != 0 || rotation.y != 0 || rotation.z != 0;
}

// From the nearest point of a box's core, which lies at the origin, to `point`.
static tb_vec3 beyond_box(const tb_shape *box, tb_vec3 point) {
    return tb_subtract(point, (tb_vec3){tb_clamp(point.x, -box->half.x, box->half.x),
                                        tb_clamp(point.y, -box->half.y, box->half.y),
                                        tb_clamp(point.z, -box->half.z, box->half.z)});
}

// Proves the usual overlap cheaply: that of a fixed box with a box, capsule or sphere whose middle is near
// it, or whose leading corner is. False leaves the question open.
static bool is_plainly_inside(const tb_batch *batch, int world, const tb_body *region, int other) {
    const tb_model *model = batch->worlds[world].model;
    const tb_body *body = &model->bodies.items[other];
    if (region->type != TB_STATIC || region->overlaps != TB_EVERYTHING || region->shape_count != 1 ||
        body->type != TB_DYNAMIC || body->shape_count != 1)
        return false;
    const tb_shape *box = &model->shapes.items[region->first_shape],
                   *own = &model->shapes.items[body->first_shape];
    tb_vec3 offset = tb_subtract(own->place.position, body->principal.position);
    if (box->type != TB_BOX || own->sensor || own->type > TB_SPHERE || tb_dot(offset, offset) > 0)
        return false;
    int index = world * batch->body_stride + other;
    tb_transform place = {tb_add(region->start.position, box->place.position), TB_NO_ROTATION};
    tb_vec3 middle = tb_subtract(batch->position[index], place.position);
    if (is_turned(region->start.rotation) || is_turned(box->place.rotation)) {
        place = tb_attach(region->start, box->place);
        middle = tb_to_local(place, batch->position[index]);
    }
    tb_vec3 beyond = beyond_box(box, middle);
    double thickness = own->radius + tb_min(own->half.x, tb_min(own->half.y, own->half.z));
    if (tb_dot(beyond, beyond) < thickness * thickness)
        return true;
    tb_quat axes =
        tb_compose(tb_compose(tb_conjugate(place.rotation), tb_to_quat(batch->pose[index].rotation)),
                   tb_compose(tb_conjugate(body->principal.rotation), own->place.rotation));
    tb_vec3 away = tb_unrotate(axes, beyond),
            corner = tb_multiply(own->half,
                                 (tb_vec3){away.x > 0 ? -1 : 1, away.y > 0 ? -1 : 1, away.z > 0 ? -1 : 1});
    beyond = beyond_box(box, tb_add(middle, tb_rotate(axes, corner)));
    return tb_dot(beyond, beyond) <= own->radius * own->radius;
}

static void watch_sensor(tb_batch *batch, int index, int sensor) {
    const tb_world *world = &batch->worlds[index];
    const tb_body *bodies = world->model->bodies.items;
    for (int other = 0; other < world->model->bodies.count; other++) {
        if (other == sensor || !bodies[other].present || bodies[other].world != bodies[sensor].world ||
            (bodies[other].type == TB_STATIC && bodies[sensor].type == TB_STATIC) ||
            (bodies[sensor].follows && tb_descends_from(world->model, sensor, (tb_body_range){other, 1})))
            continue;
        tb_pair_key key = tb_key_of(sensor, other);
        bool was_inside = holds(&world->overlapping, key);
        passage found = was_inside && is_plainly_inside(batch, index, &bodies[sensor], other)
                            ? (passage){.inside = true}
                            : trace(batch, index, sensor, other, was_inside);
        bool passed = !was_inside && !found.inside && found.enter > 0 && found.enter < found.leave;
        if (found.inside)
            TB_PUSH(batch->scratch.found, key);
        if (passed || (found.inside && !was_inside))
            log_meeting(batch, index, TB_EVENT_OVERLAP_ENTER, key, tb_min(found.enter, 1));
        if (passed || (was_inside && !found.inside))
            log_meeting(batch, index, TB_EVENT_OVERLAP_EXIT, key, tb_max(found.leave, 0));
    }
}

static void keep_found(const tb_batch *batch, tb_pair_keys *keys) {
    keys->count = 0;
    for (int i = 0; i < batch->scratch.found.count; i++)
        if (!i || batch->scratch.found.items[i] != batch->scratch.found.items[i - 1])
            TB_PUSH(*keys, batch->scratch.found.items[i]);
}

static void watch_sensors(tb_batch *batch, int index) {
    tb_world *world = &batch->worlds[index];
    const tb_model *model = world->model;
    batch->scratch.found.count = 0;
    for (int number = 0; number < model->bodies.count; number++) {
        const tb_body *body = &model->bodies.items[number];
        bool senses = false;
        for (int i = 0; body->present && i < body->shape_count; i++)
            senses |= model->shapes.items[body->first_shape + i].sensor;
        if (senses)
            watch_sensor(batch, index, number);
    }
    keep_found(batch, &world->overlapping);
    for (int number = 0; number < model->bodies.count; number++)
        if (batch->links[index * batch->body_stride + number].activity > TB_FIXED) // else it is as loaded
            batch->earlier[index * batch->body_stride + number] = tb_read_body(batch, index, number).frame;
}

static void note_contact(tb_batch *batch, const tb_model *model, int a, int b) {
    if (model->bodies.items[a].contact_events)
        TB_PUSH(batch->scratch.found, tb_key_of(a, b));
    if (model->bodies.items[b].contact_events)
        TB_PUSH(batch->scratch.found, tb_key_of(b, a));
}

static tb_vec3 place_of_point(const tb_batch *batch, const tb_contact *contact,
                              const tb_contact_point *point) {
    int a = contact->body_a, b = contact->body_b;
    tb_vec3 normal = tb_to_vec3(contact->normal);
    if (point->follows_a == 0)
        return tb_add_scaled(tb_add(batch->position[b], tb_rotate(tb_to_quat(batch->pose[b].rotation),
                                                                  tb_to_vec3(point->anchor_b))),
                             normal, -contact->radius_b);
    tb_vec3 span = tb_add(tb_to_vec3(contact->span), tb_subtract(tb_to_vec3(batch->stance[b].drift),
                                                                 tb_to_vec3(batch->stance[a].drift)));
    return tb_add_scaled(tb_add(tb_subtract(batch->position[b], span),
                                tb_rotate(tb_to_quat(batch->pose[a].rotation), tb_to_vec3(point->anchor_a))),
                         normal, contact->radius_a);
}

// The first impact of the two in the latest step, or NULL.
static const tb_impact *latest_strike(const tb_world *world, int body, int other) {
    for (int i = 0; i < world->log.impacts.count; i++) {
        const tb_impact *impact = &world->log.impacts.items[i];
        if (impact->last_step == world->step - 1 &&
            tb_pair_of_bodies(impact->body_a, impact->body_b) == tb_pair_of_bodies(body, other))
            return impact;
    }
    return NULL;
}

tb_vec3 tb_center_of_pressure(const tb_batch *batch, int index, int body, int other) {
    const double least_weight = 1e-20; // of a point that did not push in the last substep
    const tb_world *world = &batch->worlds[index];
    const tb_impact *impact = latest_strike(world, body, other);
    tb_vec3 center = impact ? impact->point : batch->position[index * batch->body_stride + body];
    double total = impact ? 1e6 * least_weight : 0;
    for (int i = 0; i < world->pairs.count; i++) {
        const tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (tb_pair_of_bodies(batch->geometry[contact->shape_a].body % batch->body_stride,
                              contact->body_b % batch->body_stride) != tb_pair_of_bodies(body, other))
            continue;
        for (int k = 0; k < contact->point_count; k++) {
            double weight = tb_max(contact->normal_impulse[k], least_weight);
            if (contact->points[k].absence != 0)
                continue;
            total += weight;
            center = tb_lerp(center, place_of_point(batch, contact, &contact->points[k]), weight / total);
        }
    }
    return center;
}

// It begins when the two first struck each other in the step, or else at its end.
static void log_touch(tb_batch *batch, int index, tb_pair_key key) {
    const tb_world *world = &batch->worlds[index];
    int body = (int)(key >> 32), other = (int)(uint32_t)key;
    const tb_impact *impact = latest_strike(world, body, other);
    double share = impact ? impact->time * world->model->settings.rate - (double)(world->step - 1) : 1;
    log_meeting(batch, index, TB_EVENT_CONTACT_BEGIN, key, tb_clamp(share, 0, 1))->point =
        impact ? impact->point : tb_center_of_pressure(batch, index, body, other);
}

// Two bodies are in contact in a step if they pushed each other in it.
static void watch_contacts(tb_batch *batch, int index) {
    tb_world *world = &batch->worlds[index];
    tb_pair_keys *found = &batch->scratch.found;
    found->count = 0;
    for (int i = 0; i < world->pairs.count; i++) {
        const tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (contact->pressed_step == (uint32_t)world->step)
            note_contact(batch, world->model, batch->geometry[contact->shape_a].body % batch->body_stride,
                         contact->body_b % batch->body_stride);
    }
    for (int i = 0; i < world->log.impacts.count; i++)
        if (world->log.impacts.items[i].last_step == world->step - 1)
            note_contact(batch, world->model, world->log.impacts.items[i].body_a,
                         world->log.impacts.items[i].body_b);
    if (found->count)
        qsort(found->items, (size_t)found->count, sizeof *found->items, compare_keys);
    for (int i = 0; i < world->touching.count; i++)
        if (!holds(found, world->touching.items[i]))
            log_meeting(batch, index, TB_EVENT_CONTACT_END, world->touching.items[i], 0);
    for (int i = 0; i < found->count; i++)
        if ((!i || found->items[i] != found->items[i - 1]) && !holds(&world->touching, found->items[i]))
            log_touch(batch, index, found->items[i]);
    keep_found(batch, &world->touching);
}

bool tb_sensor_holds(const tb_world *world, int sensor, int body) {
    return holds(&world->overlapping, tb_key_of(sensor, body));
}

void tb_log_meetings(tb_batch *batch) {
    for (int w = 0; batch->watchful && w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        if (!world->running)
            continue;
        if (world->has_sensors)
            watch_sensors(batch, w);
        if (world->has_contact_events && world->step > 0)
            watch_contacts(batch, w);
        if (!world->own) // whose behaviours have yet to hear of them
            tb_sort_events(&world->log);
    }
}
