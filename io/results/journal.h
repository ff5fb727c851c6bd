// What lets an interrupted run go on: its provenance, then each piece as it is finished.
//
// An HDF5 file that was cut off cannot be opened, so a resumed run writes a new one from the start, recalling
// the pieces that the journal has and simulating the rest. The bulk of a piece is its chunks, and those are
// read back from their places in the unfinished file, the draft, so that nothing large is written twice.
// Every byte is under a checksum, and whatever fails it is simulated again: no order of writes matters.
//
// Beside an output NAME lie .NAME.journal, which is also the lock on NAME, and .NAME.draft. A resumed run
// writes .NAME.redraft until that holds all that the draft does, and then takes its place.
#ifndef TB_IO_RESULTS_JOURNAL_H
#define TB_IO_RESULTS_JOURNAL_H

#include "io/results/output.h"
#include "io/results/piece.h"
#include "io/results/provenance.h"

typedef struct tb_journal tb_journal;

// Whether a run at this output has begun and not finished, and the bytes in its draft.
bool tb_was_interrupted(const char *output_path, double *draft_bytes);

// Takes the output, which has just been begun, for this run alone. With `resume` it goes on from any earlier
// journal. Returns NULL after an error, which leaves an earlier journal as it was.
tb_journal *tb_journal_open(tb_output *output, const tb_provenance *provenance, bool resume,
                            tb_problems *problems);

// How many variants earlier runs finished.
long tb_journal_variants(const tb_journal *journal);

// Fills a piece that has been reset, if an earlier run finished it. Any thread may call this at any time.
bool tb_journal_recall(const tb_journal *journal, tb_piece *piece);

// Records a piece that is finished but not yet written. It is on the disk within a second.
void tb_journal_set_aside(tb_journal *journal, tb_piece *piece);

// The same for each piece in turn once it is written. Returns the errno of the journal's first failure, or 0.
int tb_journal_add(tb_journal *journal, tb_piece *piece);

// Whether adding this piece gives up the earlier draft, so that the writer has to be flushed first.
bool tb_journal_drops_draft_at(const tb_journal *journal, const tb_piece *piece);

// Stops making the files durable, as the output's commit is about to. Returns the errno of a failure to, or
// 0.
int tb_journal_settle(tb_journal *journal);

// Leaves its files for a later run, or removes them. It comes before tb_output_discard.
void tb_journal_close(tb_journal *journal, bool keep);

#endif
