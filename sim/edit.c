#include "sim/edit.h"

#include "sim/behavior/hooks.h"
#include "sim/behavior/loads.h"
#include "sim/collide/fixed_bounds.h"
#include "sim/joint/edit.h"
#include "sim/observe/body_state.h"
#include "sim/observe/ledger.h"
#include "sim/solve/sleep.h"
#include "sim/solve/surface.h"

static tb_world *world_of(const tb_batch *batch, int body) {
    return &batch->worlds[batch->links[body].world];
}

static tb_body_state state_of(const tb_batch *batch, int body) {
    return tb_read_body(batch, batch->links[body].world, body % batch->body_stride);
}

// ---- Contacts ----

static bool overlap(const tb_bounds *a, const tb_bounds *b) {
    return a->low.x <= b->high.x && b->low.x <= a->high.x && a->low.y <= b->high.y && b->low.y <= a->high.y &&
           a->low.z <= b->high.z && b->low.z <= a->high.z;
}

void tb_wake_around(tb_batch *batch, int body) {
    const tb_world *world = world_of(batch, body);
    const tb_body_links *links = &batch->links[body];
    int first = links->world * batch->shape_stride;
    for (int own = links->first_shape; world->sleepers && own < links->first_shape + links->shape_count;
         own++)
        for (int shape = first; shape < first + world->model->shapes.count; shape++)
            if (batch->links[batch->geometry[shape].body].activity == TB_ASLEEP &&
                !world->model->shapes.items[own - first].sensor &&
                overlap(&batch->bounds[own], &batch->bounds[shape]))
                tb_wake_body(batch, batch->geometry[shape].body);
}

// Drops the contacts of a body; or for -1, those that can no longer collide, and renews the others' surfaces.
static void sift_contacts(tb_batch *batch, tb_world *world, int body) {
    int kept = 0;
    for (int i = 0; i < world->pairs.count; i++) {
        tb_pair pair = world->pairs.items[i];
        tb_contact *contact = &batch->contacts.items[pair.contact];
        if (body < 0 ? !tb_can_collide(world->model, (int)(pair.key >> 32), (int)(uint32_t)pair.key)
                     : contact->body_b == body || batch->geometry[contact->shape_a].body == body) {
            TB_PUSH(batch->free_contacts, pair.contact);
            continue;
        }
        if (body < 0)
            tb_set_surface(batch, contact);
        world->pairs.items[kept++] = pair;
    }
    world->pairs.count = kept;
    world->outdated = true;
    tb_disturb(batch, (int)(world - batch->worlds));
}

void tb_refresh_pairs(tb_batch *batch, int world) {
    sift_contacts(batch, &batch->worlds[world], -1);
}

// ---- Motion and pose ----

// The angular momentum of a body that tumbles is state of its own.
static void store_motion(tb_batch *batch, int body, tb_vec3 velocity, tb_vec3 spin) {
    const tb_locks *locks = &batch->locks[body];
    tb_quat rotation = tb_to_quat(batch->pose[body].rotation);
    velocity = tb_subtract(velocity, tb_multiply(velocity, tb_to_vec3(locks->linear)));
    spin = tb_subtract(spin, tb_multiply(spin, tb_to_vec3(locks->angular)));
    batch->motion[body] = (tb_motion){.velocity = tb_to_float3(velocity), .spin = tb_to_float3(spin)};
    batch->rotor[body] = (tb_rotor){
        .momentum = tb_to_float3(tb_rotate(
            rotation, tb_multiply(tb_to_vec3(batch->constants[body].inertia), tb_unrotate(rotation, spin)))),
        .spin = batch->motion[body].spin};
    batch->carry[body].compensation = (tb_float3){0, 0, 0};
}

void tb_set_motion(tb_batch *batch, int body, tb_vec3 velocity, tb_vec3 spin, tb_account account) {
    if (batch->links[body].activity < TB_DRIVEN)
        return;
    if (tb_dot(velocity, velocity) + tb_dot(spin, spin) != 0)
        tb_wake_body(batch, body);
    tb_book_holding(batch, body, account, -1);
    store_motion(batch, body, velocity, spin);
    tb_book_holding(batch, body, account, 1);
}

void tb_apply_impulse(tb_batch *batch, int body, tb_vec3 impulse, tb_vec3 angular_impulse) {
    if (!tb_is_pushed(batch, body))
        return;
    tb_set_motion(
        batch, body,
        tb_add_scaled(tb_to_vec3(batch->motion[body].velocity), impulse, 1 / tb_model_of(batch, body)->mass),
        tb_add(tb_to_vec3(batch->motion[body].spin), tb_over_inertia(batch, body, angular_impulse)),
        TB_BY_ACTIONS);
}

void tb_nudge_body(tb_batch *batch, int body, tb_transform frame, tb_account account) {
    tb_body *model = tb_own_body(batch, body);
    const tb_shape *shapes = world_of(batch, body)->model->shapes.items + model->first_shape;
    tb_transform principal = tb_attach(frame, model->principal);
    tb_wake_around(batch, body);
    tb_book_holding(batch, body, account, -1);
    tb_disturb(batch, batch->links[body].world);
    batch->position[body] = principal.position;
    batch->pose[body].rotation = tb_to_float4(tb_quat_normalize(principal.rotation));
    store_motion(batch, body, tb_to_vec3(batch->motion[body].velocity), tb_to_vec3(batch->motion[body].spin));
    tb_book_holding(batch, body, account, 1);
    for (int i = 0; i < model->shape_count; i++)
        batch->bounds[batch->links[body].first_shape + i] =
            tb_fixed_bounds(&shapes[i], tb_attach(frame, shapes[i].place));
    tb_wake_around(batch, body);
}

// ---- Loading a body again ----

static int root_of(const tb_model *model, int body) {
    while (model->bodies.items[body].parent >= 0)
        body = model->bodies.items[body].parent;
    return body;
}

static void start_from_now(tb_batch *batch, int body) {
    tb_body *model = tb_own_body(batch, body);
    tb_body_state state = state_of(batch, body);
    model->start = (tb_transform){state.frame.position, tb_quat_normalize(state.frame.rotation)};
    model->velocity = state.velocity;
    model->spin = state.spin;
}

// A body is loaded from its start, and a follower's place is read from its start and its carrier's. So the
// starts of a whole family become their present frames together.
static void take_state(tb_batch *batch, int body) {
    tb_model *model = world_of(batch, body)->own;
    int first = body - body % batch->body_stride;
    tb_body_range root = {root_of(model, body - first), 1};
    for (int i = 0; i < model->bodies.count; i++) {
        const tb_body *member = &model->bodies.items[i];
        if (member->present && tb_descends_from(model, i, root))
            start_from_now(batch, first + i);
    }
}

static void lift(tb_batch *batch, int body) {
    tb_wake_body(batch, body);
    tb_wake_around(batch, body);
    tb_book_holding(batch, body, TB_BY_ACTIONS, -1);
}

static void load_again(tb_batch *batch, int body) {
    long latest_impact = batch->links[body].latest_impact;
    batch->motion[body] = (tb_motion){0};
    batch->carry[body] = (tb_carry){0};
    batch->locks[body] = (tb_locks){0};
    batch->load[body] = (tb_load){0};
    tb_load_body(batch, batch->links[body].world, body % batch->body_stride);
    batch->links[body].latest_impact = latest_impact;
    tb_book_holding(batch, body, TB_BY_ACTIONS, 1);
}

static void put_down(tb_batch *batch, int body) {
    sift_contacts(batch, world_of(batch, body), body);
    load_again(batch, body);
    tb_wake_around(batch, body);
}

void tb_open_joint_edit(tb_batch *batch, int world) {
    batch->worlds[world].ledger.work_actions -= tb_elastic_energy(batch, world);
}

void tb_close_joint_edit(tb_batch *batch, int world) {
    tb_refresh_joints(batch, world, batch->worlds[world].own);
    batch->worlds[world].ledger.work_actions += tb_elastic_energy(batch, world);
    tb_refresh_pairs(batch, world);
}

static void settle(tb_batch *batch, int world) {
    tb_sum_up_world(batch, world);
    tb_open_joint_edit(batch, world);
    tb_close_joint_edit(batch, world);
}

void tb_open_body(tb_batch *batch, int body) {
    take_state(batch, body);
    lift(batch, body);
}

void tb_close_body(tb_batch *batch, int body) {
    put_down(batch, body);
    settle(batch, batch->links[body].world);
}

void tb_open_world(tb_batch *batch, int world) {
    const tb_model *model = batch->worlds[world].own;
    for (int i = 0; i < model->bodies.count; i++)
        if (model->bodies.items[i].present) {
            start_from_now(batch, world * batch->body_stride + i);
            tb_wake_body(batch, world * batch->body_stride + i);
            tb_book_holding(batch, world * batch->body_stride + i, TB_BY_ACTIONS, -1);
        }
}

void tb_close_world(tb_batch *batch, int world) {
    const tb_model *model = batch->worlds[world].own;
    for (int i = 0; i < model->bodies.count; i++)
        if (model->bodies.items[i].present)
            load_again(batch, world * batch->body_stride + i);
    settle(batch, world);
}

// Calls `change` on a body and then on its descendants, each of which is loaded again.
typedef void family_change(tb_model *model, const tb_model *source, int number, const void *detail);

static void change_from(tb_batch *batch, int body, family_change *change, const void *detail) {
    tb_world *world = world_of(batch, body);
    int number = body % batch->body_stride;
    lift(batch, body);
    change(world->own, world->source, number, detail);
    put_down(batch, body);
    for (int i = 0; i < world->own->bodies.count; i++)
        if (world->own->bodies.items[i].made && world->own->bodies.items[i].parent == number)
            change_from(batch, body - number + i, change, detail);
}

static void change_family(tb_batch *batch, int body, family_change *change, const void *detail) {
    take_state(batch, body);
    change_from(batch, body, change, detail);
    settle(batch, batch->links[body].world);
}

typedef struct {
    int head;
    tb_transform frame, carry;
    tb_body_type type;
} order;

static void carry(tb_model *model, const tb_model *source, int number, const void *detail) {
    const order *o = detail;
    (void)source;
    model->bodies.items[number].start =
        number == o->head ? o->frame : tb_attach(o->carry, model->bodies.items[number].start);
}

void tb_teleport_body(tb_batch *batch, int body, tb_transform frame) {
    if (batch->links[body].activity != TB_ABSENT)
        change_family(
            batch, body, carry,
            &(order){body % batch->body_stride, frame, tb_carrying(state_of(batch, body).frame, frame), 0});
}

// A body that is not dynamic follows a parent that can move.
static void follow_if_carried(const tb_model *model, tb_body *body) {
    const tb_body *parent = body->parent < 0 ? NULL : &model->bodies.items[body->parent];
    bool followed = body->follows;
    body->follows = body->type != TB_DYNAMIC && parent && parent->present && parent->type != TB_STATIC;
    if (body->follows || (followed && body->type != TB_DYNAMIC))
        body->type = body->follows ? TB_KINEMATIC : TB_STATIC;
    body->principal.rotation = body->type == TB_DYNAMIC ? body->mass_axes : TB_NO_ROTATION;
}

static void retype(tb_model *model, const tb_model *source, int number, const void *detail) {
    const order *o = detail;
    tb_body *body = &model->bodies.items[number];
    (void)source;
    if (number == o->head)
        body->type = o->type;
    if (number == o->head && o->type != TB_DYNAMIC)
        body->velocity = body->spin = (tb_vec3){0, 0, 0};
    follow_if_carried(model, body);
}

void tb_set_type(tb_batch *batch, int body, tb_body_type type) {
    const tb_body *model = tb_model_of(batch, body);
    if (model->type != type && (type != TB_DYNAMIC || model->mass > 0))
        change_family(batch, body, retype, &(order){.head = body % batch->body_stride, .type = type});
}

static void appear(tb_model *model, const tb_model *source, int number, const void *detail) {
    tb_body *body = &model->bodies.items[number];
    const tb_body *original = &source->bodies.items[number];
    body->present = number == ((const order *)detail)->head ||
                    (original->enabled && model->bodies.items[body->parent].present);
    body->start = original->start;
    body->velocity = original->velocity;
    body->spin = original->spin;
    body->type = original->type;
    body->follows = original->follows;
    body->shuns = false;
    body->last_holder = -1;
    carry(model, source, number, detail);
    body->saved = body->start;
    follow_if_carried(model, body);
}

void tb_spawn_body(tb_batch *batch, int body, tb_transform frame) {
    const tb_world *world = world_of(batch, body);
    tb_body_range head = {body % batch->body_stride, 1};
    change_family(
        batch, body, appear,
        &(order){head.first, frame, tb_carrying(world->source->bodies.items[head.first].start, frame), 0});
    for (int i = 0; i < world->model->bodies.count; i++)
        if (tb_descends_from(world->model, i, head))
            tb_tell_of_entry(batch, body - head.first + i);
}

void tb_unstick(tb_batch *batch, int body) {
    int world = batch->links[body].world, number = body % batch->body_stride;
    tb_model *model = batch->worlds[world].own;
    for (int i = 0; i < model->joints.count; i++) {
        const tb_joint *joint = &model->joints.items[i];
        if (!joint->exists || !joint->added || (joint->a != number && joint->b != number))
            continue;
        model->bodies.items[joint->a].shuns = model->bodies.items[joint->b].shuns = false;
        tb_open_joint_edit(batch, world);
        tb_remove_joint(batch, world, model, i);
        tb_close_joint_edit(batch, world);
    }
}

static void vanish(tb_model *model, const tb_model *source, int number, const void *detail) {
    (void)source;
    (void)detail;
    model->bodies.items[number].present = false;
}

// Its island is woken with it, but a body that has gone has no waking to report.
static void drop_wakes_of_absent(tb_world *world, int first_event) {
    int kept = first_event;
    for (int i = first_event; i < world->log.events.count; i++) {
        const tb_event *event = &world->log.events.items[i];
        if (event->kind != TB_EVENT_WAKE || world->model->bodies.items[event->body].present)
            world->log.events.items[kept++] = *event;
    }
    world->log.events.count = kept;
}

void tb_remove_body(tb_batch *batch, int body) {
    if (batch->links[body].activity == TB_ABSENT)
        return;
    int first_event = world_of(batch, body)->log.events.count;
    tb_hash_body(batch, body);
    tb_unstick(batch, body);
    change_family(batch, body, vanish, NULL);
    drop_wakes_of_absent(world_of(batch, body), first_event);
}
