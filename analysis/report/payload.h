// A report's data as it is written: JSON, and beside it the arrays of numbers, which the JSON refers to.
//
// Each `put` writes a member of the object that is open, or an item of the list that is open if the key is
// NULL.
#ifndef TB_ANALYSIS_REPORT_PAYLOAD_H
#define TB_ANALYSIS_REPORT_PAYLOAD_H

#include "analysis/report/report.h"

// All zeros is empty.
typedef struct {
    tb_text json, arrays;
    bool too_large;
} tb_payload;

#define TB_MOST_PAYLOAD_BYTES ((size_t)256 << 20)

// The bracket is '{' or '['; and then '}' or ']'.
void tb_put_open(tb_payload *payload, const char *key, char bracket);
void tb_put_close(tb_payload *payload, char bracket);

void tb_put_text(tb_payload *payload, const char *key, const char *text);
void tb_put_number(tb_payload *payload, const char *key, double number); // null unless finite
void tb_put_flag(tb_payload *payload, const char *key, bool flag);
void tb_put_texts(tb_payload *payload, const char *key, const char *const *texts, long count);

// As float32 where that loses nothing, or where `exact` is false and the numbers are in its range.
void tb_put_array(tb_payload *payload, const char *key, const double *numbers, long count, bool exact);

// Writes the two elements that hold the data. The caller checks the stream.
void tb_write_payload(const tb_payload *payload, FILE *file);
void tb_payload_free(tb_payload *payload);

static inline void tb_push_vector(tb_doubles *to, tb_vec3 v) {
    TB_PUSH(*to, v.x);
    TB_PUSH(*to, v.y);
    TB_PUSH(*to, v.z);
}

static inline void tb_push_transform(tb_doubles *to, tb_transform transform) {
    tb_quat q = transform.rotation;
    tb_push_vector(to, transform.position);
    tb_push_vector(to, (tb_vec3){q.x, q.y, q.z});
    TB_PUSH(*to, q.w);
}

// The parts of a replay that are about water, joints and probes; and the numbers that probes take in each
// sample.
void tb_put_water(tb_payload *payload, const tb_model *model);
void tb_put_joints(tb_payload *payload, const tb_footage *footage);
void tb_put_probe_ways(tb_payload *payload, const tb_footage *footage);
long tb_probe_way_width(const tb_model *model);

// The parts of the data. The second returns false after an error.
void tb_put_variant_table(tb_payload *payload, const tb_report_plan *plan);
bool tb_put_replays(tb_payload *payload, const tb_report_plan *plan, tb_problems *problems);

#endif
