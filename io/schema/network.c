#include "io/schema/network.h"

#include "io/schema/rows.h"

// clang-format off

// A client has the same keys as the network, without their defaults.
#define LINK_KEYS(link, DEFAULT) \
    ABOVE_0("send_rate", link send_rate, "Hz", DEFAULT("20"), "Snapshots a second, and at most one a step."), \
    AT_LEAST_0("latency", link latency, "s", DEFAULT("0"), "One way."), \
    AT_LEAST_0("jitter", link jitter, "s", DEFAULT("0"), "Each packet takes up to this much more or less."), \
    KEY("loss", NUMBER, link loss, "The share of packets that are lost.", .unit = "1", .fallback = DEFAULT("0"), \
        .range = TB_FRACTION), \
    AT_LEAST_0("quantize", link quantize, "m", DEFAULT("0"), "Positions are rounded to this."), \
    KEY("correction", CHOICE, link smooth, "At once, or over about 0.1 s.", .fallback = DEFAULT("snap"), \
        .choices = WORDS("snap", "smooth")), \
    AT_LEAST_0("joins_at", link joins_at, "s", DEFAULT("0"), "A late client starts from the scene as it is written.")
#define WITH(text) text
#define WITHOUT(text) NULL

#define SPEC tb_link
static const tb_key CLIENT_KEYS[] = {LINK_KEYS(, WITHOUT)};
const tb_section TB_CLIENT_SECTION = SECTION("client", CLIENT_KEYS,
    "An item of `network.clients`. What it leaves out is the network's.");
#undef SPEC

#define SPEC tb_network
static const tb_key NETWORK_KEYS[] = {
    LOOSE_KEY("clients", OTHER, "How many, by default 1; or a list of them.", .section = &TB_CLIENT_SECTION),
    LINK_KEYS(link., WITH),
};
const tb_section TB_NETWORK_SECTION = SECTION("network", NETWORK_KEYS, "A server and its clients, within each variant.");
#undef SPEC
