#include "io/schema/network.h"
#include "io/behavior/behavior.h"

enum { MOST_CLIENTS = 256 };

// The template's detail.
typedef struct {
    tb_program count; // empty where they are listed
    TB_ARRAY(tb_form) listed;
} clients;

static void compile(tb_compilation *c, tb_behavior_template *own) {
    clients *given = tb_arena_take(c->context.arena, 1, sizeof *given);
    const tb_node *node = tb_resolve(&c->context, tb_lookup(own->form.node, "clients"));
    if (!node || node->kind != TB_LIST)
        given->count =
            tb_compile_number(&c->context, node ? node : tb_new_scalar(c->context.arena, "1", TB_NOWHERE),
                              "network.clients", NULL);
    else
        TB_EACH_CHILD (item, node)
            TB_ARENA_PUSH(c->context.arena, given->listed,
                          tb_compile_form(&c->context, &TB_CLIENT_SECTION, item,
                                          tb_format(c->context.arena, "network.clients.%d", item_index)));
    own->detail = given;
}

static void fill(tb_making *m) {
    tb_network *network = m->record;
    const clients *given = m->from->detail;
    const tb_link *common = &network->link;
    double count = given->count.length ? tb_evaluate(m->builder, &given->count) : given->listed.count;
    if (!(count >= 0 && count <= MOST_CLIENTS && count == floor(count))) {
        tb_refuse_key(m, "clients", "expected a whole number from 0 to the limit of 256");
        return;
    }
    network->enabled = 1;
    network->clients = (int)count;
    network->first_link = m->model->records.count;
    for (int i = 0; i < network->clients; i++) {
        tb_link own = *common;
        if (given->listed.count)
            tb_fill(m->builder, &given->listed.items[i], &own);
        tb_add_record(m->model,
                      &(tb_link){tb_given_or(own.send_rate, common->send_rate),
                                 tb_given_or(own.latency, common->latency),
                                 tb_given_or(own.jitter, common->jitter), tb_given_or(own.loss, common->loss),
                                 tb_given_or(own.quantize, common->quantize),
                                 tb_given_or(own.joins_at, common->joins_at),
                                 own.smooth < 0 ? common->smooth : own.smooth},
                      sizeof own);
    }
}

const tb_behavior_format TB_NETWORK_FORMAT = {
    &TB_NETWORK_SECTION, &TB_NETWORK_KIND, sizeof(tb_network), compile, fill, NULL};
