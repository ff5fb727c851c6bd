// The keys of `record`, `measured` and `metrics`.
#ifndef TB_IO_SCHEMA_MEASURE_H
#define TB_IO_SCHEMA_MEASURE_H

#include "io/schema/body.h"

typedef struct {
    double enabled, min_speed, min_impulse;
} tb_impacts_spec;

typedef struct {
    double enabled, rate, trajectory, energy, joints, forces, compress;
    tb_impacts_spec impacts;
    const tb_node *bodies, *signals;
} tb_record_spec;

typedef struct {
    const tb_node *file, *match, *body, *columns;
} tb_measured_spec;

typedef struct {
    const tb_node *value, *repeat, *condition;
} tb_metric_spec;

extern const tb_section TB_RECORD_SECTION, TB_MEASURED_SECTION, TB_METRIC_SECTION;

#endif
