// The network's hooks: setting clients up, and summing up how far they are from the server.
#include "sim/checkpoint.h"
#include "sim/engine.h"
#include "sim/network/session.h"
#include "sim/trait/traits.h"

#define NAME(name, unit) #name,
#define UNIT(name, unit) unit,
const char *const TB_NETWORK_NAMES[TB_NETWORK_FIGURE_COUNT] = {TB_NETWORK_FIGURES(NAME)},
                  *const TB_NETWORK_UNITS[TB_NETWORK_FIGURE_COUNT] = {TB_NETWORK_FIGURES(UNIT)};

// Stands on clients in the place of what they do not run.
static const tb_behavior_kind IDLE_KIND = {0};

const tb_network *tb_network_of(const tb_model *model) {
    for (int i = model->behaviors.count - 1; i >= model->trait_count; i--)
        if (model->behaviors.items[i].kind == &TB_NETWORK_KIND)
            return (const tb_network *)(model->records.items + model->behaviors.items[i].record);
    return NULL;
}

tb_body_state tb_read_client_body(const tb_network *network, int body) {
    const tb_client *client =
        network && network->session && network->clients ? network->session->clients : NULL;
    return client && client->joined ? tb_read_body(client->batch, 0, body) : tb_no_body_state();
}

// A client that knows all that the server does, and hears of everything at once, would reach the server's
// verdict in the same step. So it may reach that itself.
static bool is_in_lockstep(const tb_actor *self, const tb_link *link) {
    for (int i = self->model->trait_count; i < self->model->behaviors.count; i++)
        if (self->model->behaviors.items[i].kind->act)
            return false;
    return link->latency + link->jitter + link->loss + link->quantize + link->joins_at == 0;
}

static bool is_the_servers(const tb_model *model, const tb_behavior *trait) {
    const tb_behavior_kind *kind = trait->kind;
    return !model->bodies.items[trait->body].local &&
           (kind == &TB_STICKY_KIND || kind == &TB_SPEAR_KIND || kind == &TB_DESTRUCTIBLE_KIND ||
            (kind == &TB_SMOOTHING_KIND && !tb_find_trait(model, trait->body, &TB_DRIVE_KIND)));
}

static tb_batch *start_batch(const tb_actor *self, const tb_model *model) {
    tb_batch *batch = tb_batch_create(1, self->batch->body_stride, self->batch->shape_stride, (tb_watch){0});
    tb_batch_load(batch, model, 1);
    tb_find_engine("scalar")->survey(batch);
    tb_drop_events(&batch->worlds[0].log);
    return batch;
}

static void start(const tb_actor *self) {
    tb_network *network = self->record;
    tb_session *session = network->session = tb_allocate(1, sizeof *session);
    tb_copy_model(&session->model, self->batch->worlds[self->world].source);
    for (int i = session->model.trait_count; i < session->model.behaviors.count;
         i++) { // all but the fields go
        const tb_behavior_kind **kind = &session->model.behaviors.items[i].kind;
        *kind = (*kind)->act || *kind == &TB_NETWORK_KIND ? &IDLE_KIND : *kind;
    }
    session->scratch = start_batch(self, &session->model);
    session->clients = tb_allocate((size_t)(session->client_count = network->clients), sizeof(tb_client));
    for (int i = 0; i < network->clients; i++) {
        tb_client *client = &session->clients[i];
        client->link = ((const tb_link *)(self->model->records.items + network->first_link))[i];
        client->batch = start_batch(self, &session->model);
        TB_RESIZE(client->followers, self->model->bodies.count);
        tb_model *own = client->batch->worlds[0].own;
        for (int k = 0; k < own->trait_count && !is_in_lockstep(self, &client->link); k++)
            if (is_the_servers(own, &own->behaviors.items[k]))
                own->records.items[own->behaviors.items[k].record] = 0;
    }
    tb_actor first = tb_actor_in(session->scratch);
    for (int i = 0; i < self->model->bodies.count; i++)
        TB_PUSH(session->standings, tb_standing_of(&first, i));
    TB_RESIZE(session->broken, session->model.joints.count);
}

static void release(void *record) {
    tb_session *session = ((tb_network *)record)->session;
    if (!session)
        return;
#define RELEASE(name) free(owner->name.items);
    for (tb_client *owner = session->clients; owner < session->clients + session->client_count; owner++) {
        tb_batch_free(owner->batch);
        TB_CLIENT_LISTS(RELEASE)
    }
    tb_session *owner = session;
    TB_SESSION_LISTS(RELEASE)
    tb_batch_free(session->scratch);
    tb_model_free(&session->model);
    free(session->clients);
    free(session);
    ((tb_network *)record)->session = NULL;
}

static bool is_shared(const tb_actor *self, int a, int b) {
    return (a < 0 || !tb_body_of(self, a)->local) && (b < 0 || !tb_body_of(self, b)->local);
}

static void on_impact(const tb_actor *self, const tb_impact *impact) {
    if (is_shared(self, impact->body_a, impact->body_b))
        tb_send_reliably(self, (tb_message){.body = -1, .joint = -1});
}

static void on_event(const tb_actor *self, const tb_event *event) {
    if (!is_shared(self, event->body, event->other) || event->kind < TB_EVENT_JOINT_BREAK ||
        event->kind == TB_EVENT_BOUNCE)
        return;
    if (event->kind == TB_EVENT_SOUND)
        tb_send_unreliably(self);
    else
        tb_send_reliably(self, (tb_message){.body = -1, .joint = -1});
}

static void sum_up(const tb_actor *server, const tb_client *client, double *figures) {
    tb_actor self = tb_actor_in(client->batch);
    double tunnelled = 0;
    for (int i = 0; client->joined && i < self.model->bodies.count; i++) {
        const tb_drive *drive = tb_trait_of(server->model, i, &TB_DRIVE_KIND);
        tunnelled += client->followers.items[i].tunnelled;
        if (tb_body_of(&self, i)->local || tb_body_of(&self, i)->follows || !tb_body_of(&self, i)->present ||
            !tb_body_of(server, i)->present)
            continue;
        if (drive && tb_trait_of(self.model, i, &TB_DRIVE_KIND))
            figures[TB_NETWORK_phase_error] =
                tb_max(figures[TB_NETWORK_phase_error], fabs(tb_drive_lag(&self, i, drive->clock)));
        if (client->informed)
            figures[TB_NETWORK_error] = tb_max(tb_length(tb_subtract(tb_state_of(&self, i).frame.position,
                                                                     tb_state_of(server, i).frame.position)),
                                               figures[TB_NETWORK_error]);
    }
    figures[TB_NETWORK_penetration] = tb_max(figures[TB_NETWORK_penetration], client->penetration);
    figures[TB_NETWORK_tunnelled] = tb_max(figures[TB_NETWORK_tunnelled], tunnelled);
    figures[TB_NETWORK_bytes] = tb_max(figures[TB_NETWORK_bytes], client->bytes);
    figures[TB_NETWORK_delivered] = tb_min(figures[TB_NETWORK_delivered], client->delivered);
}

static void react(const tb_actor *self) {
    tb_network *network = self->record;
    double *figures = network->figures;
    tb_send_changes(self);
    figures[TB_NETWORK_error] = figures[TB_NETWORK_penetration] = figures[TB_NETWORK_phase_error] = 0;
    figures[TB_NETWORK_delivered] = network->clients ? INFINITY : 0;
    for (tb_client *client = network->session->clients; client < network->session->clients + network->clients;
         client++) {
        tb_advance_client(self, network->session, client);
        sum_up(self, client, figures);
        if (!client->batch->worlds[0].running)
            tb_fail_world(self->batch, self->world, "the state of a body on a client is no longer finite");
    }
}

// ---- Checkpoints ----

#define PUT(name)                                                                                            \
    tb_checkpoint_put(cursor, &owner->name.count, sizeof(int));                                              \
    tb_checkpoint_put(cursor, owner->name.items, sizeof *owner->name.items *(size_t)owner->name.count);
#define TAKE(name)                                                                                           \
    tb_checkpoint_take(cursor, &owner->name.count, sizeof(int));                                             \
    TB_RESERVE(owner->name, owner->name.count);                                                              \
    tb_checkpoint_take(cursor, owner->name.items, sizeof *owner->name.items *(size_t)owner->name.count);

// What a client has between its batch and its lists.
enum { PLAIN_START = offsetof(tb_client, joined), PLAIN_SIZE = offsetof(tb_client, snapshots) - PLAIN_START };

static void save(const tb_actor *self, tb_checkpoint_cursor *cursor) {
    tb_session *session = ((const tb_network *)self->record)->session;
    if (!session)
        return;
    for (tb_client *owner = session->clients; owner < session->clients + session->client_count; owner++) {
        tb_checkpoint_put(cursor, (char *)owner + PLAIN_START, PLAIN_SIZE);
        TB_CLIENT_LISTS(PUT)
        tb_checkpoint_put_batch(cursor, owner->batch);
    }
    const tb_session *owner = session;
    TB_SESSION_LISTS(PUT)
}

static void restore(const tb_actor *self, tb_checkpoint_cursor *cursor) {
    if (!((const tb_network *)self->record)->session)
        return;
    start(self);
    tb_session *session = ((const tb_network *)self->record)->session;
    for (tb_client *owner = session->clients; owner < session->clients + session->client_count; owner++) {
        tb_checkpoint_take(cursor, (char *)owner + PLAIN_START, PLAIN_SIZE);
        TB_CLIENT_LISTS(TAKE)
        tb_checkpoint_take_batch(cursor, owner->batch);
    }
    tb_session *owner = session;
    TB_SESSION_LISTS(TAKE)
}

const tb_behavior_kind TB_NETWORK_KIND = {.needs.impacts = true,
                                          .start = start,
                                          .on_impact = on_impact,
                                          .on_event = on_event,
                                          .react = react,
                                          .release = release,
                                          .save = save,
                                          .restore = restore};
