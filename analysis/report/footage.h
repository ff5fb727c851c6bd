// What it takes to show one variant in motion: its model, from the scene that the results hold, and its
// samples, from the results or, where they have no trajectory, from simulating it again.
#ifndef TB_ANALYSIS_REPORT_FOOTAGE_H
#define TB_ANALYSIS_REPORT_FOOTAGE_H

#include "analysis/run/selection.h"
#include "io/results/excerpt.h"
#include "io/scene/scene.h"
#include "sim/model.h"

// A results file, opened for showing.
typedef struct {
    tb_results *results;
    tb_scene *scene;       // NULL if this version cannot build it
    tb_problems remarks;   // from reading the scene
    tb_results *simulated; // some variants again, with everything recorded; or NULL
} tb_showing;

// Returns false after an error. Either way, tb_close_showing must follow.
bool tb_open_showing(tb_showing *showing, const char *path, tb_problems *problems);
void tb_close_showing(tb_showing *showing);

// Why there is no scene.
const char *tb_scene_fault(const tb_showing *showing);

bool tb_has_trajectory(const tb_showing *showing);

// Simulates the variants into a scratch file in `folder`, which the caller may remove as soon as this
// returns. The showing must have a scene.
bool tb_simulate_for_footage(tb_showing *showing, const tb_ints *variants, const char *scratch,
                             const char *folder, tb_problems *problems);

typedef struct {
    long variant;
    const tb_scene *scene;
    tb_model model;
    bool simulated, departs; // it was simulated again; and did not give the hash in the results
    long samples, stride;    // up to the variant's end; and how many recorded samples each stands for
    double *time;
    tb_excerpts series;                  // each of `samples` rows
    const double *positions, *rotations; // by sample and track; NULL if nothing moves
    int tracks;
    int *track_of; // for each body, or -1
    tb_excerpts impacts, events;
    long impact_count, event_count; // before the limit on rows
    const double *measured;         // rows of the scene's comparison
    long measured_rows;
    tb_arena arena;
} tb_footage;

// Returns false after an error. Either way, tb_footage_free must follow.
bool tb_load_footage(tb_footage *footage, const tb_showing *showing, long variant, long most_rows,
                     tb_problems *problems);
void tb_footage_free(tb_footage *footage);

// Keeps evenly spaced samples, with the first and the last among them.
void tb_thin_footage(tb_footage *footage, long most_samples);

// Where a body is in a sample. Returns false if it is absent then, or moves but was not recorded.
bool tb_footage_pose(const tb_footage *footage, int body, long sample, tb_transform *pose);

#endif
