#include "sim/observe/ledger.h"

#include "sim/collide/contacts.h"

#define NAME(name) #name,
const char *const TB_ENERGY_NAMES[TB_ENERGY_COUNT] = {TB_ENERGY_TERMS(NAME)};

// About the body's own centre.
static inline tb_vec3 own_momentum(const tb_batch *batch, int body, tb_vec3 inertia) {
    tb_vec3 spin = tb_to_vec3(batch->motion[body].spin);
    if (inertia.x == inertia.y && inertia.y == inertia.z)
        return tb_scale(spin, inertia.x);
    tb_quat rotation = tb_to_quat(batch->pose[body].rotation);
    return tb_rotate(rotation, tb_multiply(inertia, tb_unrotate(rotation, spin)));
}

static double kinetic_energy(const tb_motion *motion, double mass, tb_vec3 momentum) {
    tb_vec3 velocity = tb_to_vec3(motion->velocity);
    return (mass * tb_dot(velocity, velocity) + tb_dot(momentum, tb_to_vec3(motion->spin))) / 2;
}

double tb_kinetic_energy(const tb_batch *batch, int body) {
    const tb_body *model = tb_model_of(batch, body);
    return kinetic_energy(&batch->motion[body], model->mass, own_momentum(batch, body, model->inertia));
}

tb_totals tb_world_totals(const tb_batch *batch, int world_index) {
    const tb_world *world = &batch->worlds[world_index];
    const tb_ledger *ledger = &world->ledger;
    tb_totals totals = {0};
    double kinetic = 0, potential = 0, own_gravity = 0;
    for (int i = 0; i < world->model->bodies.count; i++) {
        int body = world_index * batch->body_stride + i;
        if (!tb_is_pushed(batch, body))
            continue;
        const tb_body *model = &world->model->bodies.items[i];
        tb_vec3 position = batch->position[body], gravity = tb_settings_of(world->model, model)->gravity;
        tb_vec3 linear = tb_scale(tb_to_vec3(batch->motion[body].velocity), model->mass),
                angular = own_momentum(batch, body, model->inertia);
        kinetic += kinetic_energy(&batch->motion[body], model->mass, angular);
        potential -= model->mass * tb_dot(gravity, position);
        own_gravity += model->mass * tb_dot(tb_subtract(model->gravity, gravity), position);
        totals.linear_momentum = tb_add(totals.linear_momentum, linear);
        totals.angular_momentum =
            tb_add(totals.angular_momentum, tb_add(angular, tb_cross(position, linear)));
    }
    double *energy = totals.energy;
    energy[TB_ENERGY_kinetic] = kinetic;
    energy[TB_ENERGY_potential] = potential;
    energy[TB_ENERGY_elastic] = tb_elastic_energy(batch, world_index);
    energy[TB_ENERGY_total] = kinetic + potential + energy[TB_ENERGY_elastic];
    energy[TB_ENERGY_work_drives] = ledger->work_drives;
    energy[TB_ENERGY_loss_joints] = ledger->loss_joints;
    // Whatever gravity a body has beyond the world's is a uniform field, whose work is a matter of position.
    energy[TB_ENERGY_work_fields] = own_gravity - ledger->start_field + ledger->work_fields;
    energy[TB_ENERGY_work_actions] = ledger->work_actions;
    energy[TB_ENERGY_loss_impact] = ledger->loss_impact;
    energy[TB_ENERGY_loss_friction] = ledger->loss_friction;
    energy[TB_ENERGY_loss_damping] = ledger->loss_damping;
    energy[TB_ENERGY_loss_limits] = ledger->loss_limits;
    energy[TB_ENERGY_solver_gain] = ledger->solver_gain;
    energy[TB_ENERGY_residual] = (energy[TB_ENERGY_total] - ledger->start_total) -
                                 energy[TB_ENERGY_work_fields] - ledger->work_drives - ledger->work_actions -
                                 ledger->solver_gain +
                                 (ledger->loss_impact + ledger->loss_friction + ledger->loss_damping +
                                  ledger->loss_joints + ledger->loss_limits);
    return totals;
}

// Friction can seem to gain energy that the normal impulse then loses, and the reverse, so the two are
// netted. Only a gain of both together is the solver's.
static void book(tb_ledger *ledger, double normal_work, double friction_work) {
    double net = normal_work + friction_work;
    if (net > 0) {
        ledger->solver_gain += net;
        return;
    }
    double friction = tb_clamp(friction_work, net, 0);
    ledger->loss_friction -= friction;
    ledger->loss_impact -= net - friction;
}

static inline void add_impulse(tb_batch *batch, tb_contact *contact, tb_vec3 impulse) {
    if (impulse.x == 0 && impulse.y == 0 && impulse.z == 0)
        return;
    tb_vec3 *on_a = &batch->contact_impulse[batch->geometry[contact->shape_a].body],
            *on_b = &batch->contact_impulse[contact->body_b];
    *on_a = tb_subtract(*on_a, impulse);
    *on_b = tb_add(*on_b, impulse);
    uint32_t step = (uint32_t)batch->worlds[contact->world].step + 1;
    if (!(tb_dot(impulse, impulse) > 0))
        return;
    if (!contact->pressed_step || contact->pressed_step + 1 < step)
        contact->pressed_since = step;
    contact->pressed_step = step;
}

void tb_book_impact(tb_batch *batch, tb_contact *contact, tb_vec3 impulse, double normal_work,
                    double friction_work) {
    book(&batch->worlds[contact->world].ledger, normal_work, friction_work);
    add_impulse(batch, contact, impulse);
}

static void collect(tb_batch *batch, tb_world *world) {
    tb_ledger *ledger = &world->ledger;
    double normal = ledger->normal_work, friction = ledger->friction_work, drives = ledger->work_drives;
    for (int i = 0; i < world->pairs.count; i++) {
        tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (!contact->point_count)
            continue;
        normal += contact->normal_work;
        friction += contact->friction_work;
        drives += contact->drive_work;
        add_impulse(batch, contact, tb_to_vec3(contact->impulse));
        contact->normal_work = contact->friction_work = contact->drive_work = 0;
        contact->impulse = (tb_float3){0, 0, 0};
    }
    ledger->normal_work = normal;
    ledger->friction_work = friction;
    ledger->work_drives = drives;
}

void tb_collect_work(tb_batch *batch) {
    for (int i = 0; batch->watch.ledger && i < batch->scratch.stale_worlds.count; i++) {
        tb_world *world = &batch->worlds[batch->scratch.stale_worlds.items[i]];
        if (batch->substep > 0)
            collect(batch, world);
    }
}

void tb_book_holding(tb_batch *batch, int body, tb_account account, double sign) {
    if (!batch->watch.ledger || !tb_is_pushed(batch, body))
        return;
    tb_world *world = &batch->worlds[batch->links[body].world];
    const tb_body *model = tb_model_of(batch, body);
    tb_vec3 position = batch->position[body], gravity = tb_settings_of(world->model, model)->gravity;
    *(account == TB_BY_FIELDS ? &world->ledger.work_fields : &world->ledger.work_actions) +=
        sign * (tb_kinetic_energy(batch, body) - model->mass * tb_dot(gravity, position));
    world->ledger.start_field += sign * model->mass * tb_dot(tb_subtract(model->gravity, gravity), position);
}

void tb_start_ledger(tb_batch *batch, int world) {
    tb_totals totals = tb_world_totals(batch, world);
    batch->worlds[world].ledger.elastic = totals.energy[TB_ENERGY_elastic];
    batch->worlds[world].ledger.start_total = totals.energy[TB_ENERGY_total];
    batch->worlds[world].ledger.start_field = totals.energy[TB_ENERGY_work_fields];
}

void tb_open_ledgers(tb_batch *batch) {
    for (int w = 0; batch->watch.ledger && w < batch->world_count; w++)
        for (int i = 0; batch->worlds[w].running && i < batch->body_stride; i++)
            batch->contact_impulse[w * batch->body_stride + i] = (tb_vec3){0, 0, 0};
}

// A sleeping contact goes on carrying the load that it had.
static void add_sleeping_loads(tb_batch *batch, const tb_world *world) {
    for (int i = 0; i < world->pairs.count; i++) {
        tb_contact *contact = &batch->contacts.items[world->pairs.items[i].contact];
        if (contact->point_count && !tb_contact_is_awake(batch, contact))
            add_impulse(batch, contact, tb_scale(tb_substep_impulse(contact), batch->substeps));
    }
}

// What joints did to the bodies, beyond what their springs gave up, is lost or gained.
static void book_joints(tb_batch *batch, int world) {
    tb_ledger *ledger = &batch->worlds[world].ledger;
    double elastic = tb_elastic_energy(batch, world), net = elastic - ledger->elastic;
    for (int i = 0; i < batch->joint_stride; i++) {
        tb_joint_state *joint = &batch->joints.items[(ptrdiff_t)world * batch->joint_stride + i];
        net += joint->work;
        ledger->work_drives += joint->drive_work;
        joint->work = joint->drive_work = 0;
    }
    ledger->elastic = elastic;
    *(net > 0 ? &ledger->solver_gain : &ledger->loss_joints) += fabs(net);
}

void tb_close_ledgers(tb_batch *batch) {
    for (int w = 0; batch->watch.ledger && w < batch->world_count; w++) {
        tb_world *world = &batch->worlds[w];
        if (!world->running)
            continue;
        collect(batch, world);
        if (world->sleepers)
            add_sleeping_loads(batch, world);
        if (batch->rigging)
            book_joints(batch, w);
        book(&world->ledger, world->ledger.normal_work, world->ledger.friction_work);
        world->ledger.normal_work = world->ledger.friction_work = 0;
    }
}
