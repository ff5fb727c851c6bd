// What happened in a world: its impacts and events, kept until the caller takes them.
#ifndef TB_SIM_OBSERVE_LOG_H
#define TB_SIM_OBSERVE_LOG_H

#include "sim/base/memory.h"
#include "sim/records.h"

struct tb_batch;

// One collision of two bodies, however many blows the solver made of it. Bodies are numbered as in the
// model; b is dynamic, and the later of the two if both are.
typedef struct {
    double time; // s, of the first touch
    int body_a, body_b;
    double impulse;      // N s along the normal
    tb_vec3 friction;    // N s on b, across the normal
    double speed;        // m/s of approach at the first touch
    tb_vec3 point;       // m
    tb_vec3 normal;      // from a to b
    tb_vec3 local_point; // in b's own frame

    double open_until; // s: a blow up to this time is part of the same collision
    long last_step;    // in which its latest blow fell
    long substep;      // in which it began, counted from the start of the run
    long number;       // in the order of logging, from 0
    bool told;         // to behaviours
    long previous;     // the number of b's impact before it, or -1
} tb_impact;

// Results files store these numbers, so new kinds go at the end.
typedef enum {
    TB_EVENT_SLEEP,
    TB_EVENT_WAKE,
    TB_EVENT_CONTACT_BEGIN,
    TB_EVENT_CONTACT_END,
    TB_EVENT_OVERLAP_ENTER,
    TB_EVENT_OVERLAP_EXIT,
    TB_EVENT_JOINT_BREAK,
    TB_EVENT_STICK,
    TB_EVENT_BOUNCE,
    TB_EVENT_SOUND,
    TB_EVENT_DAMAGE,
    TB_EVENT_DESTROY,
    TB_EVENT_EMBED,
    TB_EVENT_GRAB,
    TB_EVENT_RELEASE,
    TB_EVENT_KINDS
} tb_event_kind;
extern const char *const TB_EVENT_NAMES[TB_EVENT_KINDS];

typedef struct {
    double time;         // s
    int kind;            // a tb_event_kind, or past those, one that the scene names
    int body, other, by; // -1 for none
    double value;
    tb_vec3 point;
} tb_event;

enum { TB_LINE_BYTES = 240 }; // with the zero at its end

// What a script has printed.
typedef struct {
    double time; // s
    char text[TB_LINE_BYTES];
} tb_print;

typedef struct {
    TB_ARRAY(tb_impact) impacts;
    long impacts_taken; // how many have left the front of the array
    TB_ARRAY(tb_event) events;
    int events_told; // to behaviours
    TB_ARRAY(tb_print) prints;
} tb_world_log;

// One solved impact of a contact.
typedef struct {
    double time;       // s into the substep
    double speed;      // m/s
    tb_vec3 impulse;   // N s on the contact's b
    tb_vec3 arm;       // m from b's centre to where it acts
    tb_transform a, b; // the bodies' shifts and rotations at that time
} tb_blow;

// Logs an event now, at a body of the batch. The caller may fill in more, until the next is logged.
tb_event *tb_log_event(struct tb_batch *batch, int kind, int body);

// Puts the events in order of time, and those of one time in the order of logging.
void tb_sort_events(tb_world_log *log);
void tb_drop_events(tb_world_log *log);

void tb_log_impact(struct tb_batch *batch, const tb_contact *contact, const tb_blow *blow);

// Adds impulses on the contact's b to its impact of this substep, and keeps that open for the next.
void tb_extend_impact(struct tb_batch *batch, const tb_contact *contact, double impulse, tb_vec3 friction);

// Between steps: sorts by time the leading impacts that nothing can add to or come before, and returns how
// many they are. The caller reads them and then calls tb_drop_impacts.
int tb_settled_impacts(struct tb_batch *batch, int world);
void tb_drop_impacts(tb_world_log *log, int count);

#endif
