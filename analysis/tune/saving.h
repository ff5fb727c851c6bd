// What a search leaves on disk.
#ifndef TB_ANALYSIS_TUNE_SAVING_H
#define TB_ANALYSIS_TUNE_SAVING_H

#include "analysis/tune/candidates.h"

// Writes a results file with a variant for each candidate, in order. Its metrics are means over the
// candidate's variants, with `objective` and `generation` added, and its overall figures are the best one's.
// All else is of the candidate on the sweep's first variant, which is what the file's scene replays.
// Returns an errno, or 0; or -1 after an error of another kind.
int tb_save_history(const tb_scorer *scorer, const tb_history *history, const char *path, const char *folder);

#define TB_FITTED_HEADER "# Written by 'tumble tune'."

// Appends a scene, to be kept in `folder`, that extends the job's with these values and with whatever the
// command line changed. Returns false after an error.
bool tb_write_fitted_scene(const tb_tuning_job *job, const double *values, const char *folder, tb_text *text);

#endif
