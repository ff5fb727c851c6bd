// Everything that decides a run's results, as text: what a resumed run must share with the one that it
// continues, and a shard with its fellows.
#ifndef TB_IO_RESULTS_PROVENANCE_H
#define TB_IO_RESULTS_PROVENANCE_H

#include "io/scene/scene.h"

typedef struct {
    const char *version;  // of the program
    const char *engine;   // a digest of its source; "" where that is not known
    const char *variants; // such as "0-99,512"
    const char *shard;    // such as "3/8"; "" for none
    const char *inputs;   // a line for each: its digest, a space, its name
    const char *scene;
} tb_provenance;

tb_provenance tb_provenance_of(tb_arena *arena, const tb_scene *scene, const char *engine,
                               const char *variants, const char *shard);

// Returns false after an error.
bool tb_read_provenance(tb_arena *arena, const char *results_path, tb_provenance *provenance,
                        tb_problems *problems);

// The first difference in words, such as "world.rate was 60 and is now 120". NULL if there is none.
const char *tb_provenance_difference(tb_arena *arena, const tb_provenance *old, const tb_provenance *new);

// Builds a list such as "0-99,512" from rising ranges. All zeros is the empty list.
typedef struct {
    tb_text text;
    long first, end; // of the range that may yet grow
} tb_number_list;

void tb_list_numbers(tb_number_list *list, long first, long last);

// Releases the list.
const char *tb_finish_number_list(tb_arena *arena, tb_number_list *list);

#endif
