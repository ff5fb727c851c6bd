#include "sim/observe/signal.h"

#include "sim/action/hands.h"
#include "sim/base/elementary.h"
#include "sim/collide/distance.h"
#include "sim/network/network.h"
#include "sim/observe/body_state.h"
#include "sim/observe/ledger.h"
#include "sim/observe/probe.h"
#include "sim/solve/sleep.h"
#include "sim/trait/traits.h"

#include <string.h>

static bool covers(tb_body_range range, int body) {
    return !range.count || (body >= range.first && body < range.first + range.count);
}

// ---- Of the scene ----

static double clock_time(const tb_batch *batch, int world, const tb_signal *signal) {
    (void)signal;
    return tb_substep_time(batch, &batch->worlds[world]);
}

static double at_rest(const tb_batch *batch, int world, const tb_signal *signal) {
    (void)signal;
    for (int i = 0; i < batch->body_stride; i++)
        if (!tb_is_resting(batch, world * batch->body_stride + i))
            return 0;
    return 1;
}

static double gap_of_shapes(const tb_batch *batch, int world, int shape_a, int shape_b, double enough) {
    const tb_shape *shapes = batch->worlds[world].model->shapes.items;
    tb_shape a = tb_read_shape(batch, world, &shapes[shape_a]),
             b = tb_read_shape(batch, world, &shapes[shape_b]);
    return tb_shape_gap(&a, tb_read_body(batch, world, a.body).frame, &b,
                        tb_read_body(batch, world, b.body).frame, enough);
}

static double penetration(const tb_batch *batch, int world, const tb_signal *signal) {
    (void)signal;
    const tb_pairs *pairs = &batch->worlds[world].pairs;
    double least = 0;
    for (int i = 0, first = world * batch->shape_stride; i < pairs->count; i++) {
        const tb_contact *contact = &batch->contacts.items[pairs->items[i].contact];
        bool joined = contact->joint && !tb_read_joint(batch, world, contact->joint - 1)->broken;
        if (!joined && (i == 0 || pairs->items[i].key != pairs->items[i - 1].key))
            least =
                tb_min(gap_of_shapes(batch, world, contact->shape_a - first, contact->shape_b - first, least),
                       least);
    }
    return 0 - least;
}

static double energy(const tb_batch *batch, int world, const tb_signal *signal) {
    return tb_world_totals(batch, world).energy[signal->which];
}

static double network(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_network *own = tb_network_of(batch->worlds[world].model);
    return own ? own->figures[signal->which] : NAN;
}

// ---- Of one body ----

static double state_field(const tb_batch *batch, int world, const tb_signal *signal) {
    tb_body_state state = tb_read_body(batch, world, signal->a.first);
    double value = 0;
    memcpy(&value, (const char *)&state + signal->kind->detail, sizeof value);
    return value;
}

static double state_length(const tb_batch *batch, int world, const tb_signal *signal) {
    tb_body_state state = tb_read_body(batch, world, signal->a.first);
    tb_vec3 value;
    memcpy(&value, (const char *)&state + signal->kind->detail, sizeof value);
    return tb_length(value);
}

static double tilt(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_model *model = batch->worlds[world].model;
    tb_vec3 up = tb_up(&model->settings),
            own = tb_unrotate(batch->worlds[world].source->bodies.items[signal->a.first].start.rotation, up);
    tb_vec3 now = tb_rotate(tb_read_body(batch, world, signal->a.first).frame.rotation, own);
    return tb_atan2(tb_length(tb_cross(up, now)), tb_dot(up, now));
}

static double face_up(const tb_batch *batch, int world, const tb_signal *signal) {
    tb_vec3 up = tb_unrotate(tb_read_body(batch, world, signal->a.first).frame.rotation,
                             tb_up(&batch->worlds[world].model->settings));
    tb_vec3 size = tb_absolute(up);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    return isnan(up.x) ? NAN : 2.0 * axis + (tb_component(up, axis) < 0);
}

static tb_activity activity_of(const tb_batch *batch, int world, int body) {
    return batch->links[world * batch->body_stride + body].activity;
}

static double asleep(const tb_batch *batch, int world, const tb_signal *signal) {
    return activity_of(batch, world, signal->a.first) == TB_ASLEEP;
}

static double alive(const tb_batch *batch, int world, const tb_signal *signal) {
    return activity_of(batch, world, signal->a.first) != TB_ABSENT;
}

static double hardest_impact(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_world_log *log = &batch->worlds[world].log;
    double hardest = 0;
    for (int i = 0; i < log->impacts.count; i++) {
        const tb_impact *impact = &log->impacts.items[i];
        if (impact->last_step == batch->worlds[world].step - 1 &&
            (covers(signal->a, impact->body_a) || covers(signal->a, impact->body_b)))
            hardest = tb_max(hardest, impact->impulse);
    }
    return hardest;
}

static double health(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_destructible *trait =
        tb_trait_of(batch->worlds[world].model, signal->a.first, &TB_DESTRUCTIBLE_KIND);
    return trait ? trait->health : NAN;
}

static double grounded(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_character *trait = tb_trait_of(batch->worlds[world].model, signal->a.first, &TB_CHARACTER_KIND);
    return trait ? (double)(alive(batch, world, signal) != 0 && trait->ground >= 0) : NAN;
}

static double held(const tb_batch *batch, int world, const tb_signal *signal) {
    return tb_is_held(batch->worlds[world].model, signal->a.first);
}

// ---- Of a joint, and of a probe ----

enum { POSITION, SPEED, FORCE, TORQUE, ERROR, BROKEN, PRESENT };

static inline double figure_of_joint(const tb_joint_state *joint, int figure) {
    if (!joint->present)
        return figure == PRESENT ? 0 : NAN;
    switch (figure) {
    case POSITION:
        return joint->position;
    case SPEED:
        return joint->speed;
    case FORCE:
        return joint->force;
    case TORQUE:
        return joint->torque;
    case ERROR:
        return joint->error;
    default:
        return figure == BROKEN ? joint->broken : 1;
    }
}

// Of those that are present. NaN if there are none, or if one's figure is.
__attribute__((always_inline)) static inline double extreme_of(int figure, const tb_joint_state *joints,
                                                               int count, bool highest) {
    double extreme = highest ? -INFINITY : INFINITY;
    bool any = false;
    for (int i = 0; i < count; i++) {
        if (!joints[i].present)
            continue;
        double value = figure_of_joint(&joints[i], figure);
        if (isnan(value))
            return value;
        extreme = highest ? tb_max(extreme, value) : tb_min(extreme, value);
        any = true;
    }
    return any ? extreme : NAN;
}

// Each common figure gets a loop of its own.
__attribute__((always_inline)) static inline double
extreme_of_joints(int figure, const tb_joint_state *joints, int count, bool highest) {
    return figure == ERROR   ? extreme_of(ERROR, joints, count, highest)
           : figure == FORCE ? extreme_of(FORCE, joints, count, highest)
                             : extreme_of(figure, joints, count, highest);
}

static double of_joint(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_joint_state *first =
        &batch->joints.items[(ptrdiff_t)world * batch->joint_stride + signal->a.first];
    if (signal->which == TB_HIGHEST_COPY)
        return extreme_of_joints(signal->kind->detail, first, signal->a.count, true);
    if (signal->which == TB_LOWEST_COPY)
        return extreme_of_joints(signal->kind->detail, first, signal->a.count, false);
    return figure_of_joint(first, signal->kind->detail);
}

static inline void read_joints(int figure, const tb_joint_state *joint, ptrdiff_t stride, const bool *wanted,
                               int count, double *values) {
    for (int w = 0; w < count; w++)
        values[w] = wanted[w] ? figure_of_joint(joint + w * stride, figure) : NAN;
}

static double of_probe(const tb_batch *batch, int world, const tb_signal *signal) {
    double numbers[TB_PROBE_NUMBERS];
    tb_list_probe_result(tb_run_probe(batch, world, signal->a.first), numbers);
    return numbers[signal->kind->detail];
}

// ---- Of two bodies. Over repeated ones, each is the least among their pairs. ----

typedef double pair_measure(const tb_batch *batch, int world, int a, int b, double least);

static double least_over_pairs(const tb_batch *batch, int world, const tb_signal *signal,
                               pair_measure *measure) {
    double least = INFINITY;
    for (int a = signal->a.first; covers(signal->a, a); a++)
        for (int b = signal->b.first; covers(signal->b, b); b++)
            if ((a != b || signal->a.count + signal->b.count == 2) &&
                activity_of(batch, world, a) != TB_ABSENT && activity_of(batch, world, b) != TB_ABSENT)
                least = tb_min(measure(batch, world, a, b, least), least);
    return least < INFINITY ? least : NAN;
}

static double frame_distance(const tb_batch *batch, int world, int a, int b, double least) {
    (void)least;
    return tb_length(tb_subtract(tb_read_body(batch, world, a).frame.position,
                                 tb_read_body(batch, world, b).frame.position));
}

// A body without shapes is the point at its origin.
static const tb_shape *shape_or_point(const tb_model *model, int body, int index) {
    static const tb_shape POINT = {.type = TB_SPHERE, .place.rotation.w = 1};
    const tb_body *definition = &model->bodies.items[body];
    return index < definition->shape_count ? &model->shapes.items[definition->first_shape + index]
           : index == 0                    ? &POINT
                                           : NULL;
}

// With `touch`, the gap is in units of the pair's tolerance.
static double least_gap(const tb_batch *batch, int world, int a, int b, double least, bool touch) {
    const tb_model *model = batch->worlds[world].model;
    tb_transform frame_a = tb_read_body(batch, world, a).frame, frame_b = tb_read_body(batch, world, b).frame;
    const tb_shape *shape_a = NULL, *shape_b = NULL;
    for (int i = 0; (shape_a = shape_or_point(model, a, i)); i++)
        for (int j = 0; (shape_b = shape_or_point(model, b, j)); j++) {
            double unit =
                touch
                    ? tb_max(TB_TOLERANCE * tb_min(tb_shape_thickness(shape_a), tb_shape_thickness(shape_b)),
                             1e-12)
                    : 1;
            tb_shape now_a = tb_read_shape(batch, world, shape_a),
                     now_b = tb_read_shape(batch, world, shape_b);
            least =
                tb_min(tb_shape_gap(&now_a, frame_a, &now_b, frame_b, touch ? unit : least) / unit, least);
        }
    return least;
}

static double surface_gap(const tb_batch *batch, int world, int a, int b, double least) {
    return least_gap(batch, world, a, b, least, false);
}

static double tolerances_apart(const tb_batch *batch, int world, int a, int b, double least) {
    return least_gap(batch, world, a, b, least, true);
}

static double outside(const tb_batch *batch, int world, int a, int b, double least) {
    (void)least;
    const tb_model *model = batch->worlds[world].model;
    const tb_body *region = &model->bodies.items[b];
    for (int i = 0; i < region->shape_count; i++)
        if (tb_shape_contains(&model->shapes.items[region->first_shape + i],
                              tb_read_body(batch, world, b).frame, tb_read_body(batch, world, a).center))
            return 0;
    return 1;
}

static double distance(const tb_batch *batch, int world, const tb_signal *signal) {
    return least_over_pairs(batch, world, signal, frame_distance);
}

static double gap(const tb_batch *batch, int world, const tb_signal *signal) {
    return least_over_pairs(batch, world, signal, surface_gap);
}

static double inside(const tb_batch *batch, int world, const tb_signal *signal) {
    return least_over_pairs(batch, world, signal, outside) == 0;
}

static bool joins(const tb_signal *signal, int a, int b) {
    return (covers(signal->a, a) && covers(signal->b, b)) || (covers(signal->a, b) && covers(signal->b, a));
}

// A bounce within the step counts, though the bodies are apart again by its end.
static double touching(const tb_batch *batch, int world_index, const tb_signal *signal) {
    const tb_world *world = &batch->worlds[world_index];
    for (int i = 0; world->step > 0 && i < world->pairs.count; i++) {
        const tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (contact->pressed_step == (uint32_t)world->step &&
            joins(signal, batch->geometry[contact->shape_a].body % batch->body_stride,
                  contact->body_b % batch->body_stride))
            return 1;
    }
    for (int i = 0; i < world->log.impacts.count; i++) {
        const tb_impact *impact = &world->log.impacts.items[i];
        if (impact->last_step == world->step - 1 && joins(signal, impact->body_a, impact->body_b))
            return 1;
    }
    return least_over_pairs(batch, world_index, signal, tolerances_apart) <= 1;
}

// ---- Counts ----

static double new_impacts(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_world_log *log = &batch->worlds[world].log;
    long first_substep = (batch->worlds[world].step - 1) * batch->substeps;
    int count = 0;
    for (int i = log->impacts.count - 1; i >= 0 && log->impacts.items[i].substep >= first_substep; i--)
        count += joins(signal, log->impacts.items[i].body_a, log->impacts.items[i].body_b);
    return count;
}

static double new_events(const tb_batch *batch, int world, const tb_signal *signal) {
    const tb_world_log *log = &batch->worlds[world].log;
    int count = 0;
    for (int i = 0; i < log->events.count; i++) {
        const tb_event *event = &log->events.items[i];
        count += event->kind == signal->which &&
                 (covers(signal->a, event->body) || covers(signal->a, event->other));
    }
    return count;
}

#define FIELD(name, unit, member)                                                                            \
    {                                                                                                        \
        name, TB_OF_BODY, unit, state_field, offsetof(tb_body_state, member), {                              \
            0                                                                                                \
        }                                                                                                    \
    }

const tb_signal_kind TB_SIGNAL_KINDS[] = {
    {"t", TB_OF_SCENE, "s", clock_time, 0, {0}},
    {"at_rest", TB_OF_SCENE, "1", at_rest, 0, {0}},
    {"penetration", TB_OF_SCENE, "m", penetration, 0, {0}},
    {"energy", TB_OF_TOTALS, "J", energy, 0, {.ledger = true}},
    {"network", TB_OF_TOTALS, "1", network, 0, {0}},
    FIELD("x", "m", frame.position.x),
    FIELD("y", "m", frame.position.y),
    FIELD("z", "m", frame.position.z),
    FIELD("cx", "m", center.x),
    FIELD("cy", "m", center.y),
    FIELD("cz", "m", center.z),
    FIELD("qx", "1", frame.rotation.x),
    FIELD("qy", "1", frame.rotation.y),
    FIELD("qz", "1", frame.rotation.z),
    FIELD("qw", "1", frame.rotation.w),
    FIELD("vx", "m/s", velocity.x),
    FIELD("vy", "m/s", velocity.y),
    FIELD("vz", "m/s", velocity.z),
    FIELD("wx", "rad/s", spin.x),
    FIELD("wy", "rad/s", spin.y),
    FIELD("wz", "rad/s", spin.z),
    {"speed", TB_OF_BODY, "m/s", state_length, offsetof(tb_body_state, velocity), {0}},
    {"spin", TB_OF_BODY, "rad/s", state_length, offsetof(tb_body_state, spin), {0}},
    {"contact_force",
     TB_OF_BODY,
     "N",
     state_length,
     offsetof(tb_body_state, contact_force),
     {.ledger = true}},
    {"tilt", TB_OF_BODY, "rad", tilt, 0, {0}},
    {"face_up", TB_OF_BODY, "1", face_up, 0, {0}},
    {"asleep", TB_OF_BODY, "1", asleep, 0, {0}},
    {"alive", TB_OF_BODY, "1", alive, 0, {0}},
    {"impact", TB_OF_BODY, "N*s", hardest_impact, 0, {.impacts = true}},
    {"health", TB_OF_BODY, "1", health, 0, {0}},
    {"grounded", TB_OF_BODY, "1", grounded, 0, {0}},
    {"held", TB_OF_BODY, "1", held, 0, {0}},
    {"angle", TB_OF_JOINT, "rad", of_joint, POSITION, {0}},
    {"length", TB_OF_JOINT, "m", of_joint, POSITION, {0}},
    {"speed", TB_OF_JOINT, "", of_joint, SPEED, {0}},
    {"force", TB_OF_JOINT, "N", of_joint, FORCE, {0}},
    {"torque", TB_OF_JOINT, "N*m", of_joint, TORQUE, {0}},
    {"error", TB_OF_JOINT, "m", of_joint, ERROR, {0}},
    {"broken", TB_OF_JOINT, "1", of_joint, BROKEN, {0}},
    {"alive", TB_OF_JOINT, "1", of_joint, PRESENT, {0}},
    {"hit", TB_OF_PROBE, "1", of_probe, 0, {0}},
    {"distance", TB_OF_PROBE, "m", of_probe, 1, {0}},
    {"x", TB_OF_PROBE, "m", of_probe, 2, {0}},
    {"y", TB_OF_PROBE, "m", of_probe, 3, {0}},
    {"z", TB_OF_PROBE, "m", of_probe, 4, {0}},
    {"count", TB_OF_PROBE, "1", of_probe, 5, {0}},
    {"body", TB_OF_PROBE, "1", of_probe, 6, {0}},
    {"part", TB_OF_PROBE, "1", of_probe, 7, {0}},
    {"distance", TB_OF_PAIR, "m", distance, 0, {0}},
    {"gap", TB_OF_PAIR, "m", gap, 0, {0}},
    {"touching", TB_OF_PAIR, "1", touching, 0, {.ledger = true, .impacts = true}},
    {"inside", TB_OF_PAIR, "1", inside, 0, {0}},
    {"impacts", TB_OF_IMPACTS, "1", new_impacts, 0, {.impacts = true}},
    {"events", TB_OF_EVENTS, "1", new_events, 0, {0}},
};

const int TB_SIGNAL_KIND_COUNT = TB_COUNT(TB_SIGNAL_KINDS);

const tb_signal_kind *tb_find_signal_kind(tb_signal_form form, const char *name) {
    for (int i = 0; i < TB_SIGNAL_KIND_COUNT; i++)
        if (TB_SIGNAL_KINDS[i].form == form && strcmp(TB_SIGNAL_KINDS[i].name, name) == 0)
            return &TB_SIGNAL_KINDS[i];
    return NULL;
}

tb_watch tb_needs_of(const tb_signal *signal) {
    bool held_now = signal->kind->read == energy && signal->which <= TB_ENERGY_total;
    return held_now ? (tb_watch){0} : signal->kind->needs;
}

void tb_read_signal(const tb_batch *batch, const tb_signal *signal, const bool *wanted, int count,
                    double *values) {
    if (signal->kind->form == TB_OF_JOINT &&
        signal->which == TB_ONE_COPY) { // too cheap to be worth a call for each world
        const tb_joint_state *first = batch->joints.items + signal->a.first;
        if (signal->kind->detail == PRESENT) // which each aggregate asks of each copy
            read_joints(PRESENT, first, batch->joint_stride, wanted, count, values);
        else
            read_joints(signal->kind->detail, first, batch->joint_stride, wanted, count, values);
        return;
    }
    for (int w = 0; w < count; w++)
        values[w] = wanted[w] ? signal->kind->read(batch, w, signal) : NAN;
}
