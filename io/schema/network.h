// The keys of the network.
#ifndef TB_IO_SCHEMA_NETWORK_H
#define TB_IO_SCHEMA_NETWORK_H

#include "io/schema/schema.h"
#include "sim/network/network.h"

extern const tb_section TB_NETWORK_SECTION, TB_CLIENT_SECTION;

#endif
