// What the server sends, and what becomes of it on the way.
#include "sim/base/random.h"
#include "sim/network/session.h"
#include "sim/trait/traits.h"

#include <string.h>

// In bytes. A packet has the headers of IP and UDP, a sequence number and a step.
enum {
    PACKET = 36,
    BODY = 2 + 16 + 24,
    EXACT_POSITION = 24,
    ROUNDED_POSITION = 9,
    CLOCK = 2 + 8,
    EVENT = 24
};

static double draw(const tb_actor *server, tb_client *client) {
    const tb_session *session = ((const tb_network *)server->record)->session;
    return tb_uniform(tb_mix(tb_mix(server->key, (uint64_t)(client - session->clients)), client->draws++));
}

// The time that one packet takes, which is infinite if it is lost.
static double transit(const tb_actor *server, tb_client *client) {
    bool lost = draw(server, client) < client->link.loss;
    double time = tb_max(client->link.latency + client->link.jitter * (2 * draw(server, client) - 1), 0);
    return lost ? INFINITY : time;
}

tb_bearing tb_bearing_of(const tb_actor *self, int body) {
    const tb_character *character = tb_trait_of(self->model, body, &TB_CHARACTER_KIND);
    return character ? (tb_bearing){character->move, character->carried, character->ground >= 0}
                     : (tb_bearing){0};
}

static tb_replica replica_of(const tb_actor *server, int body, double grain) {
    const tb_drive *drive = tb_trait_of(server->model, body, &TB_DRIVE_KIND);
    tb_replica replica = {tb_state_of(server, body), drive ? drive->clock : NAN, tb_bearing_of(server, body)};
    tb_vec3 *p = &replica.state.frame.position;
    if (grain > 0)
        *p = tb_scale((tb_vec3){round(p->x / grain), round(p->y / grain), round(p->z / grain)}, grain);
    return replica;
}

static bool has_changed(const tb_body_state *a, const tb_body_state *b) {
    return !(tb_length(tb_subtract(a->frame.position, b->frame.position)) +
                 tb_length(tb_subtract(a->velocity, b->velocity)) + tb_length(a->spin) + tb_length(b->spin) ==
             0);
}

// It costs only the bodies that have changed since the last that got through, and nothing if there are none
// to tell of.
void tb_send_snapshot(const tb_actor *server, tb_client *client) {
    long step = server->batch->worlds[server->world].step;
    double share = client->link.send_rate / server->model->settings.rate;
    if (floor((double)step * share + 1e-9) == floor((double)(step - 1) * share + 1e-9))
        return;
    double arrival = tb_time_of(server) + transit(server, client);
    bool any = false;
    for (int i = 0; i < server->model->bodies.count; i++) {
        const tb_body *body = tb_body_of(server, i);
        tb_replica replica = replica_of(server, i, client->link.quantize),
                   *sent = &client->followers.items[i].sent;
        bool told = body->present && !body->local && body->type != TB_STATIC && !body->follows;
        any |= told;
        if (told)
            client->bytes += !isnan(replica.clock) ? CLOCK
                             : has_changed(&replica.state, &sent->state)
                                 ? BODY + (client->link.quantize > 0 ? ROUNDED_POSITION : EXACT_POSITION)
                                 : 0;
        if (isinf(arrival))
            continue;
        *sent = replica;
        TB_PUSH(client->replicas, replica);
    }
    client->bytes += any ? PACKET : 0;
    if (!isinf(arrival))
        TB_PUSH(client->snapshots, (tb_snapshot){step, arrival});
}

// It is sent again after each round trip, until both it and its acknowledgement have got through. The client
// keeps the first copy, and takes messages in order.
static void send_to(const tb_actor *server, tb_client *client, tb_message message) {
    enum { MOST_TRIES = 200 };
    double time = tb_max(tb_time_of(server), client->link.joins_at),
           patience = 2 * (client->link.latency + client->link.jitter) + 1 / server->model->settings.rate;
    message.arrival = INFINITY;
    for (int i = 0; i < MOST_TRIES; i++) {
        double there = transit(server, client);
        client->bytes += PACKET + (message.body < 0 ? EVENT : BODY + EXACT_POSITION);
        message.arrival = tb_min(message.arrival, time + i * patience + there);
        if (!isinf(there + transit(server, client)))
            break;
    }
    TB_PUSH(client->messages, message);
}

void tb_send_reliably(const tb_actor *server, tb_message message) {
    tb_network *network = server->record;
    network->figures[TB_NETWORK_sent] += message.body < 0 && message.joint < 0;
    for (int i = 0; i < network->clients; i++)
        send_to(server, &network->session->clients[i], message);
}

void tb_send_unreliably(const tb_actor *server) {
    const tb_network *network = server->record;
    for (int i = 0; i < network->clients; i++)
        network->session->clients[i].bytes += network->session->clients[i].joined ? PACKET + EVENT : 0;
}

tb_standing tb_standing_of(const tb_actor *self, int number) {
    const tb_body *body = tb_body_of(self, number);
    const tb_behavior *trait = tb_find_trait(self->model, number, &TB_DRIVE_KIND);
    tb_standing standing = {.present = body->present, .type = body->type, .resets = body->resets, .base = -1};
    if (body->present && body->type == TB_STATIC) {
        standing.home = tb_state_of(self, number).frame;
    } else if (body->present && trait) {
        const tb_drive *drive = (const tb_drive *)(self->model->records.items + trait->record);
        standing.home = drive->home;
        memcpy(standing.pace, (double[]){drive->enabled, drive->amplitude, drive->speed, drive->spin_speed},
               sizeof standing.pace);
    }
    for (int i = 0; body->jointed && i < self->model->joints.count; i++) {
        const tb_joint *joint = &self->model->joints.items[i];
        if (joint->added && joint->present && joint->a == number)
            standing.base = joint->b;
    }
    return standing;
}

// A pose that has only been rounded afresh is the same.
bool tb_is_same_standing(const tb_standing *a, const tb_standing *b) {
    const double rounding = 1e-6;
    tb_quat p = a->home.rotation, q = b->home.rotation;
    double change = tb_length(tb_subtract(a->home.position, b->home.position)) + fabs(p.x - q.x) +
                    fabs(p.y - q.y) + fabs(p.z - q.z) + fabs(p.w - q.w);
    for (int i = 0; i < TB_COUNT(a->pace); i++)
        change += tb_given_or(fabs(a->pace[i] - b->pace[i]), 0);
    return a->present == b->present && a->type == b->type && a->resets == b->resets && a->base == b->base &&
           change < rounding;
}

static void send_standing(const tb_actor *server, int body, tb_standing standing) {
    const tb_behavior *drive = tb_find_trait(server->model, body, &TB_DRIVE_KIND);
    tb_message message = {.body = body,
                          .joint = -1,
                          .standing = standing,
                          .state = tb_state_of(server, body),
                          .step = server->batch->worlds[server->world].step};
    if (standing.base >= 0)
        message.state.frame = tb_relative(tb_state_of(server, standing.base).frame, message.state.frame);
    if (drive)
        memcpy(&message.drive, server->model->records.items + drive->record, sizeof message.drive);
    tb_send_reliably(server, message);
}

void tb_send_changes(const tb_actor *server) {
    tb_session *session = ((const tb_network *)server->record)->session;
    for (int i = 0; i < session->standings.count; i++) {
        tb_standing now = tb_standing_of(server, i), *sent = &session->standings.items[i];
        if (!tb_body_of(server, i)->local && !tb_is_same_standing(&now, sent))
            send_standing(server, i, *sent = now);
    }
    for (int i = 0; i < session->broken.count; i++) {
        const tb_joint_state *joint = tb_read_joint(server->batch, server->world, i);
        if (joint && (joint->broken != 0) != session->broken.items[i])
            tb_send_reliably(
                server,
                (tb_message){.body = -1, .joint = i, .broken = session->broken.items[i] = joint->broken});
    }
}
