// Replication, simulated: the world is a server, and each client runs a copy of it that hears of the server
// over a link. docs/network.md describes the method.
#ifndef TB_SIM_NETWORK_NETWORK_H
#define TB_SIM_NETWORK_NETWORK_H

#include "sim/behavior/behavior.h"

typedef struct {
    double send_rate, latency, jitter, loss, quantize, joins_at;
    int smooth;
} tb_link;

// clang-format off
#define TB_NETWORK_FIGURES(X) \
    X(error, "m") X(penetration, "m") X(tunnelled, "1") X(phase_error, "s") X(bytes, "1") X(sent, "1") X(delivered, "1")
// clang-format on

#define TB_ENUMERATE(name, unit) TB_NETWORK_##name,
typedef enum { TB_NETWORK_FIGURES(TB_ENUMERATE) TB_NETWORK_FIGURE_COUNT } tb_network_figure;
#undef TB_ENUMERATE

extern const char *const TB_NETWORK_NAMES[TB_NETWORK_FIGURE_COUNT],
    *const TB_NETWORK_UNITS[TB_NETWORK_FIGURE_COUNT];

typedef struct {
    double enabled;
    tb_link link;            // that each client's starts from
    int first_link, clients; // where theirs lie among the model's records

    double figures[TB_NETWORK_FIGURE_COUNT]; // the worst over the clients
    struct tb_session *session;
} tb_network;

extern const tb_behavior_kind TB_NETWORK_KIND;

// NULL for a world without one.
const tb_network *tb_network_of(const tb_model *model);

// A body as the first client shows it; NaN before that has joined.
tb_body_state tb_read_client_body(const tb_network *network, int body);

#endif
