// Reads the keys of a sweep's `sample` block.
#ifndef TB_IO_SCENE_SAMPLE_READER_H
#define TB_IO_SCENE_SAMPLE_READER_H

#include "io/scene/form.h"
#include "io/scene/sweep.h"

// The seed that a document states, for draws that are made before it has variants.
uint64_t tb_document_seed(const tb_node *document);

// Reads `[first, second]`, two constants in one kind of unit, and widens *dimension by them. Returns false
// after an error, in which `form` shows what is expected.
bool tb_read_pair(const tb_node *node, const char *path, const char *form, double pair[2],
                  tb_dimension *dimension, tb_problems *problems);

// Gives a column the distribution in entry number `place` of the block's `of`. Returns false after an error.
bool tb_read_sampled_key(const tb_form_context *context, const tb_sample_spec *sample, uint64_t seed,
                         int place, tb_sweep_column *column);

static inline double tb_sample_rows(const tb_sample_spec *sample) {
    return sample->count * (sample->method == TB_SALTELLI ? sample->of->children.count + 2 : 1);
}

#endif
