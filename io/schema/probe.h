// The keys of probes.
#ifndef TB_IO_SCHEMA_PROBE_H
#define TB_IO_SCHEMA_PROBE_H

#include "io/schema/body.h"

typedef struct {
    int type; // tb_probe_type
    const tb_node *frame, *hits, *shape, *body;
    tb_vec3 from, to, position, velocity, gravity;
    double points, time_step;
} tb_probe_spec;

extern const tb_section TB_PROBE_SECTION;

#endif
