// The sweep is given an engine that wraps the real one, so the runner is the same as in any other run.
#include "analysis/bench/bench.h"

#include <omp.h>

#define NAME(name) #name,
const char *const TB_PROFILE_NAMES[TB_PROFILE_PARTS] = {TB_PHASES(NAME) "outside"};
#undef NAME

enum { OUTSIDE = TB_PHASE_COUNT };

typedef struct {
    const tb_engine *engine;
    const tb_batch *batch;
    double latest;                    // s: when the stretch under way began
    double seconds[TB_PROFILE_PARTS]; // the meter's own counting is in none of them
    double reading;                   // s that it takes to read the clock, which is taken off each stretch
    bool counted;                     // this step's contacts
    double variant_steps, running;    // in all; in this step
    double contacts, most_contacts, lanes, busy, places;
} meter;

// An engine's step has no context of its own.
static _Thread_local meter *current;

static void book(meter *m, int part) {
    double now = omp_get_wtime();
    m->seconds[part] += now - m->latest - m->reading;
    m->latest = now;
}

static double time_a_reading(void) {
    enum { TRIES = 10, READINGS = 100 };
    double least = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double first = omp_get_wtime(), last = first;
        for (int k = 0; k < READINGS; k++)
            last = omp_get_wtime();
        least = tb_min(least, (last - first) / READINGS);
    }
    return least;
}

static void count_contacts(meter *m) {
    const tb_scratch *scratch = &m->batch->scratch;
    double contacts = 0;
    for (int i = 0; i < scratch->blocks.count; i++)
        contacts += scratch->blocks.items[i].count;
    m->contacts += contacts;
    m->most_contacts = tb_max(m->most_contacts, contacts / tb_max(m->running, 1));
    m->lanes += (double)scratch->blocks.count * m->engine->lanes;
    m->counted = true;
    m->latest = omp_get_wtime();
}

// Contacts are packed by the time that bodies first move.
static void lap(void *context, tb_phase phase) {
    meter *m = context;
    book(m, (int)phase);
    if (phase == TB_PHASE_motion && !m->counted)
        count_contacts(m);
}

static void metered_step(tb_batch *batch) {
    meter *m = current;
    book(m, OUTSIDE);
    m->batch = batch;
    m->counted = false;
    m->running = 0;
    for (int w = 0; w < batch->world_count; w++) {
        m->running += batch->worlds[w].running;
        m->busy += batch->worlds[w].running && batch->worlds[w].awake;
        m->variant_steps -= (double)batch->worlds[w].step;
    }
    m->places += batch->world_count;
    tb_stopwatch stopwatch = {lap, m};
    batch->stopwatch = &stopwatch;
    m->latest = omp_get_wtime();
    m->engine->step(batch);
    batch->stopwatch = NULL;
    for (int w = 0; w < batch->world_count; w++)
        m->variant_steps += (double)batch->worlds[w].step;
    m->latest = omp_get_wtime();
}

tb_profile tb_profile_trial(const tb_trial *trial) {
    meter m = {.engine = trial->engine, .reading = time_a_reading()};
    tb_engine engine = *trial->engine;
    engine.step = metered_step;
    tb_trial metered = *trial;
    metered.engine = &engine;
    metered.threads = 1;
    current = &m;
    m.latest = omp_get_wtime();
    tb_outcome outcome = tb_run_trial(&metered);
    current = NULL;
    book(&m, OUTSIDE);
    tb_profile profile = {.failed = outcome.statuses[TB_FAILED],
                          .variant_steps = m.variant_steps,
                          .contacts = m.contacts / m.variant_steps,
                          .most_contacts = m.most_contacts,
                          .contact_lanes = m.contacts / m.lanes,
                          .busy_variants = m.busy / m.places};
    tb_outcome_free(&outcome);
    double total = 0;
    for (int i = 0; i < TB_PROFILE_PARTS; i++)
        total += tb_max(m.seconds[i], 0);
    for (int i = 0; i < TB_PROFILE_PARTS; i++)
        profile.shares[i] = tb_max(m.seconds[i], 0) / total;
    return profile;
}
