// Turns models into the starting state of a batch.
#include "sim/base/elementary.h"
#include "sim/behavior/hooks.h"
#include "sim/collide/fixed_bounds.h"
#include "sim/observe/ledger.h"

#include <string.h>

static double substep_of(const tb_model *model, const tb_settings *settings) {
    return 1 / (model->settings.rate * model->settings.substeps * settings->slow_time);
}

// 1 for each of three locks, from `first` on.
static tb_vec3 locked_axes(const tb_body *body, int first) {
    return (tb_vec3){body->locks >> first & 1, body->locks >> (first + 1) & 1,
                     body->locks >> (first + 2) & 1};
}

static tb_vec3 unlocked_part(tb_vec3 a, tb_vec3 locked) {
    return tb_subtract(a, tb_multiply(a, locked));
}

static void load_dynamics(tb_batch *batch, const tb_body *body, int index) {
    tb_world *world = &batch->worlds[batch->links[index].world];
    double half_substep = substep_of(world->model, tb_settings_of(world->model, body)) / 2;
    tb_vec3 linear = locked_axes(body, 0), angular = locked_axes(body, 3),
            spin = unlocked_part(body->spin, angular);
    tb_quat rotation = tb_to_quat(batch->pose[index].rotation);
    batch->locks[index] = (tb_locks){.linear = tb_to_float3(linear), .angular = tb_to_float3(angular)};
    batch->motion[index] = (tb_motion){.velocity = tb_to_float3(unlocked_part(body->velocity, linear)),
                                       .spin = tb_to_float3(spin)};
    batch->rotor[index] = (tb_rotor){.momentum = tb_to_float3(tb_rotate(
                                         rotation, tb_multiply(body->inertia, tb_unrotate(rotation, spin)))),
                                     .spin = batch->motion[index].spin};
    tb_constants *constants = &batch->constants[index];
    tb_float3 inverse =
        tb_to_float3((tb_vec3){1 / body->inertia.x, 1 / body->inertia.y, 1 / body->inertia.z});
    bool tumbles = (inverse.x != inverse.y || inverse.y != inverse.z) && tb_length(angular) == 0;
    constants->inverse_inertia = inverse;
    constants->inverse_mass = (float)(1 / body->mass);
    constants->half_kick = tb_to_float3(tb_scale(unlocked_part(body->gravity, linear), half_substep));
    batch->load[index].own_kick = constants->half_kick;
    constants->inertia = tb_to_float3(body->inertia);
    constants->kept_speed = body->damping > 0 ? (float)tb_exp(-body->damping * half_substep) : 1;
    constants->kept_spin =
        body->angular_damping > 0 ? (float)tb_exp(-body->angular_damping * half_substep) : 1;
    constants->turning = !tumbles ? TB_TURNS_STEADILY : body->jointed ? TB_TUMBLES : TB_TUMBLES_AND_SWINGS;
    world->damped |= body->damping > 0 || body->angular_damping > 0 || isfinite(body->speed_limit) ||
                     isfinite(body->max_spin);
    batch->locked |= body->locks != 0;
    batch->swinging |= tumbles && !body->jointed;
}

void tb_load_body(tb_batch *batch, int world_index, int number) {
    tb_world *world = &batch->worlds[world_index];
    const tb_model *model = world->model;
    const tb_body *body = &model->bodies.items[number];
    const tb_settings *settings = tb_settings_of(model, body);
    int index = world_index * batch->body_stride + number;
    tb_transform principal = tb_attach(body->start, body->principal);
    batch->links[index] = (tb_body_links){
        .activity = !body->present               ? TB_ABSENT
                    : body->type == TB_DYNAMIC   ? TB_AWAKE
                    : body->type == TB_KINEMATIC ? TB_DRIVEN
                                                 : TB_FIXED,
        .world = world_index,
        .first_shape = world_index * batch->shape_stride + body->first_shape,
        .shape_count = body->shape_count,
        .steps_to_rest = (float)tb_clamp(
            ceil(settings->sleep.time * model->settings.rate * settings->slow_time - 1e-9), 1, 0x1p24),
        .may_sleep = settings->sleep.enabled,
        .first_contact = -1,
        .earliest_hit = -1,
        .latest_impact = -1,
    };
    batch->position[index] = principal.position;
    batch->pose[index].rotation = tb_to_float4(principal.rotation);
    batch->earlier[index] = body->start;
    double extent = tb_load_shapes(batch, model, body, index);
    batch->constants[index] = (tb_constants){.substep = (float)substep_of(model, settings),
                                             .extent = (float)extent,
                                             .sleep_speed = (float)settings->sleep.speed};
    for (int i = 0; !body->present && i < body->shape_count; i++)
        batch->bounds[batch->links[index].first_shape + i] = TB_NO_BOUNDS;
    if (!body->present)
        return;
    if (body->type == TB_DYNAMIC)
        load_dynamics(batch, body, index);
    if (body->type == TB_KINEMATIC)
        batch->motion[index] =
            (tb_motion){.velocity = tb_to_float3(body->velocity), .spin = tb_to_float3(body->spin)};
    world->has_followers |= body->follows;
    world->has_contact_events |= body->contact_events;
    batch->driven |= body->type == TB_KINEMATIC;
    batch->sleepy |= settings->sleep.enabled || body->asleep;
    tb_hash_body(batch, index);
}

void tb_sum_up_world(tb_batch *batch, int index) {
    tb_world *world = &batch->worlds[index];
    const tb_model *model = world->model;
    world->awake = world->sleepers = 0;
    world->substep = 0;
    double lightest = INFINITY, heaviest = 0;
    for (int i = 0; i < model->bodies.count; i++) {
        const tb_body *body = &model->bodies.items[i];
        tb_activity activity = batch->links[index * batch->body_stride + i].activity;
        world->awake += activity == TB_AWAKE || activity == TB_DRIVEN;
        world->sleepers += activity == TB_ASLEEP;
        if (body->present)
            world->substep =
                (float)tb_max(world->substep, batch->constants[index * batch->body_stride + i].substep);
        if (body->present && body->type == TB_DYNAMIC) {
            lightest = tb_min(lightest, body->mass);
            heaviest = tb_max(heaviest, body->mass);
        }
    }
    world->mass_ratio = heaviest / lightest;
    for (int i = 0; i < model->shapes.count; i++)
        world->has_sensors |= model->shapes.items[i].sensor;
    for (int i = 0; i < model->materials.count; i++)
        batch->rolling |=
            model->materials.items[i].rolling_friction + model->materials.items[i].spinning_friction > 0;
    batch->damped |= world->damped;
    batch->watchful |= world->has_sensors || world->has_contact_events;
    batch->slowed |= model->settings.slow_step > 1;
    if (world->has_contact_events) // which are told from what pushed
        batch->watch.ledger = batch->watch.impacts = true;
    batch->movers_outdated = true;
}

static void load_world(tb_batch *batch, int index, const tb_model *model) {
    tb_world *world = &batch->worlds[index], old = *world;
    *world = (tb_world){.model = model, .source = model, .running = true, .failed_body = -1};
#define REUSE(name) world->name.items = old.name.items, world->name.capacity = old.name.capacity;
    TB_WORLD_LISTS(REUSE)
    tb_load_behaviors(batch, world, old.own);
    tb_clear_shapes(batch, index);
    for (int i = 0; i < model->bodies.count; i++)
        if (model->bodies.items[i].made)
            tb_load_body(batch, index, i);
    tb_sum_up_world(batch, index);
}

void tb_batch_load(tb_batch *batch, const tb_model *models, int count) {
#define CLEAR(type, name) memset(batch->name, 0, ((size_t)batch->sink + 1) * sizeof(type));
#define EMPTY(name) batch->name.count = 0;
    TB_BODY_ARRAYS(CLEAR)
    TB_BATCH_LISTS(EMPTY)
    batch->pose[batch->ground].rotation.w = 1;
    batch->links[batch->ground] =
        (tb_body_links){.activity = TB_FIXED, .first_contact = -1, .earliest_hit = -1};
    batch->world_count = count;
    batch->substeps = models[0].settings.substeps;
    batch->damped = batch->sleepy = batch->locked = batch->rolling = batch->swinging = batch->driven =
        batch->watchful = batch->slowed = false;
    batch->substep = 0;
    batch->substeps_taken = batch->hooks = 0;
    for (int w = 0; w < count; w++)
        load_world(batch, w, &models[w]);
    tb_load_joints(batch);
    for (int w = 0; batch->watch.ledger && w < count; w++)
        tb_start_ledger(batch, w);
}
