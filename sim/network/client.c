// A client: it simulates by itself, and takes in what arrives.
#include "sim/base/elementary.h"
#include "sim/checkpoint.h"
#include "sim/edit.h"
#include "sim/engine.h"
#include "sim/joint/edit.h"
#include "sim/network/session.h"
#include "sim/trait/traits.h"

#include <string.h>

// The times in which a smooth correction, and the lag of a drive, fall by a factor of e.
static const double SMOOTHING_TIME = 0.1, CATCH_UP_TIME = 0.5; // s

static bool has_arrived(const tb_actor *server, double time) {
    return (tb_time_of(server) - time) * server->model->settings.rate > -1e-6;
}

// A client knows the scene's expressions. Their values are taken from the server, which has worked them out.
static void take_step(const tb_actor *server, tb_batch *batch) {
    tb_world *world = &batch->worlds[0];
    for (int i = 0; i < server->model->cues.count; i++)
        world->own->records.items[server->model->cues.items[i].record] =
            server->model->records.items[server->model->cues.items[i].record];
    for (int i = 0; i < world->source->joints.count; i++)
        if (server->model->joints.items[i].steering >= 0 && tb_read_joint(server->batch, server->world, i) &&
            tb_read_joint(batch, 0, i))
            tb_steer_joint(batch, 0, i, tb_read_joint(server->batch, server->world, i)->goal);
    tb_find_engine("scalar")->step(batch);
    tb_drop_impacts(&world->log, tb_settled_impacts(batch, 0));
    tb_drop_events(&world->log);
}

static void put_body(const tb_actor *self, int body, const tb_body_state *state) {
    if (tb_body_of(self, body)->type == TB_STATIC)
        tb_teleport_body(self->batch, body, state->frame);
    else
        tb_nudge_body(self->batch, body, state->frame, TB_BY_ACTIONS);
    tb_set_motion(self->batch, body, state->velocity, state->spin, TB_BY_ACTIONS);
}

// For a body that has been moved, if it is a character.
static void give_bearing(const tb_actor *self, int body, tb_bearing bearing) {
    tb_character *character = tb_trait_of(self->model, body, &TB_CHARACTER_KIND);
    if (!character)
        return;
    character->move = bearing.move;
    tb_place_character(self, body, bearing.carried, bearing.standing);
}

// ---- Reliable messages ----

// Seconds of a drive's clock since a step.
static double played_since(const tb_actor *self, int body, long step) {
    return (double)(self->batch->worlds[0].step - step) * tb_step_of(self, body) /
           self->model->settings.slow_step;
}

static void take_drive(const tb_actor *self, const tb_message *message) {
    const tb_behavior *drive = tb_find_trait(self->model, message->body, &TB_DRIVE_KIND);
    if (!drive)
        return;
    memcpy(self->model->records.items + drive->record, &message->drive, sizeof message->drive);
    if (message->drive.enabled != 0 && tb_activity_of(self, message->body) == TB_DRIVEN)
        tb_skip_drive(self, message->body, played_since(self, message->body, message->step));
}

static void take_standing(const tb_actor *self, const tb_message *message) {
    int body = message->body;
    tb_standing now = tb_standing_of(self, body), wanted = message->standing;
    if (tb_is_same_standing(&now, &wanted))
        return;
    if (!wanted.present) {
        tb_remove_body(self->batch, body);
        return;
    }
    tb_body_state state = message->state;
    bool stuck = wanted.base >= 0 && tb_body_of(self, wanted.base)->present;
    if (wanted.base >= 0)
        state.frame = stuck ? tb_attach(tb_state_of(self, wanted.base).frame, state.frame)
                            : tb_state_of(self, body).frame;
    if (!now.present)
        tb_spawn_body(self->batch, body,
                      isnan(state.frame.position.x) ? tb_body_of(self, body)->start : state.frame);
    if (now.base >= 0)
        tb_unstick(self->batch, body);
    tb_body_of(self, body)->resets = wanted.resets;
    tb_set_type(self->batch, body, wanted.type);
    if (!isnan(state.frame.position.x))
        put_body(self, body, &state);
    take_drive(self, message);
    if (!stuck)
        return;
    tb_open_joint_edit(self->batch, 0);
    tb_add_joint(self->batch, 0, self->model,
                 tb_plain_joint(TB_FIXED_JOINT, body, wanted.base, tb_state_of(self, body).center));
    tb_close_joint_edit(self->batch, 0);
}

static void take_messages(const tb_actor *server, tb_client *client) {
    tb_actor self = tb_actor_in(client->batch);
    int taken = 0;
    for (; taken < client->messages.count && has_arrived(server, client->messages.items[taken].arrival);
         taken++) {
        const tb_message *message = &client->messages.items[taken];
        const tb_joint_state *joint =
            message->joint < 0 ? NULL : tb_read_joint(self.batch, 0, message->joint);
        client->delivered += message->body < 0 && message->joint < 0;
        if (message->body >= 0) {
            take_standing(&self, message);
            tb_follower *follower = &client->followers.items[message->body];
            follower->shift = follower->turn = TB_ZERO;
            follower->lag = 0;
        } else if (joint && (joint->broken != 0) != message->broken) {
            tb_open_joint_edit(self.batch, 0);
            (message->broken ? tb_remove_joint : tb_reanchor_joint)(self.batch, 0, self.model,
                                                                    message->joint);
            tb_close_joint_edit(self.batch, 0);
        }
    }
    client->messages.count -= taken;
    if (taken)
        memmove(client->messages.items, client->messages.items + taken,
                sizeof(tb_message) * (size_t)client->messages.count);
}

// ---- Snapshots ----

static bool is_replicated(const tb_actor *self, int number) {
    const tb_body *body = tb_body_of(self, number);
    return body->present && !body->local && body->type != TB_STATIC && !body->follows &&
           !tb_trait_of(self->model, number, &TB_DRIVE_KIND) && tb_standing_of(self, number).base < 0;
}

static bool differs(const tb_body_state *a, const tb_body_state *b) {
    tb_quat p = a->frame.rotation, q = b->frame.rotation;
    return tb_length(tb_subtract(a->frame.position, b->frame.position)) +
               tb_length(tb_subtract(a->velocity, b->velocity)) + tb_length(tb_subtract(a->spin, b->spin)) +
               fabs(p.x - q.x) + fabs(p.y - q.y) + fabs(p.z - q.z) + fabs(p.w - q.w) >
           0;
}

// Puts the snapshot into a copy of the client's world, at its own time and with the server's drives, and
// simulates that up to the present.
static void bring_forward(const tb_actor *server, tb_session *session, const tb_client *client, long step,
                          const tb_replica *replicas) {
    tb_checkpoint checkpoint = {0};
    tb_save_checkpoint(&checkpoint, client->batch);
    tb_restore_checkpoint(&checkpoint, session->scratch);
    tb_checkpoint_free(&checkpoint);
    tb_actor self = tb_actor_in(session->scratch);
    tb_world *world = &self.batch->worlds[0];
    long steps = world->step - step;
    world->step = step;
    world->log.impacts_taken += world->log.impacts.count;
    world->log.impacts.count = 0;
    for (int i = 0; i < self.model->bodies.count; i++) {
        if (tb_trait_of(self.model, i, &TB_DRIVE_KIND) && tb_activity_of(&self, i) == TB_DRIVEN)
            tb_skip_drive(&self, i, tb_drive_lag(&self, i, replicas[i].clock));
        tb_body_state state = tb_state_of(&self, i);
        if (is_replicated(&self, i) && differs(&state, &replicas[i].state))
            put_body(&self, i, &replicas[i].state);
    }
    for (int i = 0; i < self.model->bodies.count; i++) // once their ground is in place
        if (is_replicated(&self, i) && !isnan(replicas[i].state.center.x))
            give_bearing(&self, i, replicas[i].bearing);
    for (long i = 0; i < steps; i++)
        take_step(server, self.batch);
}

// Moves a body by a share of its correction.
static void correct(const tb_actor *server, tb_client *client, int body, double share) {
    tb_actor self = tb_actor_in(client->batch);
    tb_follower *follower = &client->followers.items[body];
    tb_body_state state = tb_state_of(&self, body);
    double depth = tb_depth_of(&self, body);
    tb_nudge_body(self.batch, body,
                  (tb_transform){tb_add_scaled(state.frame.position, follower->shift, share),
                                 tb_turned(state.frame.rotation, tb_scale(follower->turn, share))},
                  TB_BY_ACTIONS);
    give_bearing(&self, body, follower->bearing_due ? follower->bearing : tb_bearing_of(&self, body));
    follower->bearing_due = false;
    follower->shift = tb_scale(follower->shift, 1 - share);
    follower->turn = tb_scale(follower->turn, 1 - share);
    follower->corrected = share < 1 && tb_length(follower->shift) + tb_length(follower->turn) > 1e-6;
    if (!client->informed) // the first snapshot is not a correction
        return;
    client->penetration = tb_max(client->penetration, tb_depth_of(&self, body) - depth);
    tb_watch_walls(server, client, body, state.center);
}

static void take_snapshot(const tb_actor *server, tb_session *session, tb_client *client, long step,
                          const tb_replica *replicas) {
    tb_actor self = tb_actor_in(client->batch), scratch = tb_actor_in(session->scratch);
    long age = self.batch->worlds[0].step - step;
    if (age > 0)
        bring_forward(server, session, client, step, replicas);
    for (int i = 0; i < self.model->bodies.count; i++) {
        tb_follower *follower = &client->followers.items[i];
        if (!isnan(replicas[i].clock) && !tb_body_of(&self, i)->local &&
            tb_trait_of(self.model, i, &TB_DRIVE_KIND))
            follower->lag = tb_drive_lag(&self, i, replicas[i].clock + played_since(&self, i, step));
        tb_body_state now = tb_state_of(&self, i),
                      wanted = age > 0 ? tb_read_body(session->scratch, 0, i) : replicas[i].state;
        if (!is_replicated(&self, i) || isnan(replicas[i].state.center.x) || !differs(&now, &wanted))
            continue;
        follower->shift = tb_subtract(wanted.frame.position, now.frame.position);
        follower->turn = tb_turn_between(now.frame.rotation, wanted.frame.rotation);
        follower->corrected = follower->bearing_due = true;
        follower->bearing = age > 0 ? tb_bearing_of(&scratch, i) : replicas[i].bearing;
        tb_set_motion(self.batch, i, wanted.velocity, wanted.spin, TB_BY_ACTIONS);
    }
}

// Of those that have arrived, only the newest counts. Returns whether there was one.
static bool take_snapshots(const tb_actor *server, tb_session *session, tb_client *client) {
    int bodies = server->model->bodies.count, newest = -1, kept = 0;
    for (int i = 0; i < client->snapshots.count; i++)
        newest = has_arrived(server, client->snapshots.items[i].arrival) ? i : newest;
    if (newest < 0)
        return false;
    take_snapshot(server, session, client, client->snapshots.items[newest].step,
                  client->replicas.items + (ptrdiff_t)newest * bodies);
    for (ptrdiff_t i = newest + 1; i < client->snapshots.count; i++, kept++) {
        client->snapshots.items[kept] = client->snapshots.items[i];
        memcpy(client->replicas.items + (ptrdiff_t)kept * bodies, client->replicas.items + i * bodies,
               sizeof(tb_replica) * (size_t)bodies);
    }
    client->snapshots.count = kept;
    client->replicas.count = kept * bodies;
    return true;
}

// ---- Drives ----

double tb_drive_lag(const tb_actor *self, int body, double clock) {
    const tb_drive *drive = tb_trait_of(self->model, body, &TB_DRIVE_KIND);
    double period = tb_drive_period(self->model, drive), lag = tb_given_or(clock - drive->clock, 0);
    return isinf(period) ? lag : lag - period * round(lag / period);
}

// A drive plays at between half and twice its speed until it is in step.
static void pace_drives(tb_client *client) {
    tb_actor self = tb_actor_in(client->batch);
    for (int i = 0; i < self.model->bodies.count; i++) {
        tb_drive *drive = tb_trait_of(self.model, i, &TB_DRIVE_KIND);
        double *lag = &client->followers.items[i].lag, step = tb_step_of(&self, i);
        if (!drive)
            continue;
        drive->playback = fabs(*lag) < 1e-9 ? 1 : 1 + tb_clamp(*lag / tb_max(CATCH_UP_TIME, step), -0.5, 1);
        *lag -= (drive->playback - 1) * step / self.model->settings.slow_step;
    }
}

void tb_advance_client(const tb_actor *server, tb_session *session, tb_client *client) {
    long step = server->batch->worlds[server->world].step;
    tb_actor self = tb_actor_in(client->batch);
    if (client->joined) {
        pace_drives(client);
        take_step(server, client->batch);
    }
    client->joined |= has_arrived(server, client->link.joins_at);
    if (!client->joined || !self.batch->worlds[0].running)
        return;
    self.batch->worlds[0].step = step;
    tb_send_snapshot(server, client);
    take_messages(server, client);
    bool heard = take_snapshots(server, session, client);
    client->penetration = 0;
    for (int i = 0; i < self.model->bodies.count; i++) {
        tb_follower *follower = &client->followers.items[i];
        follower->corrected &= is_replicated(&self, i);
        if (follower->corrected)
            correct(server, client, i,
                    client->link.smooth && client->informed
                        ? 1 - tb_exp(-1 / (self.model->settings.rate * SMOOTHING_TIME))
                        : 1);
        else if (follower->wall && tb_body_of(&self, i)->present)
            tb_watch_walls(server, client, i, tb_state_of(&self, i).center);
    }
    client->informed |= heard || step == 0;
}
