// Reads the keys of a sweep's `sample` block.
#ifndef TB_IO_SCENE_SAMPLE_READER_H
#define TB_IO_SCENE_SAMPLE_READER_H

#include "io/scene/constants.h"

// Gives a column the distribution in entry number `place` of the block's `of`. Returns false after an error.
bool tb_read_sampled_key(tb_constant_scope *constants, const tb_sample_spec *sample, uint64_t seed, int place,
                         tb_sweep_column *column);

static inline double tb_sample_rows(const tb_sample_spec *sample) {
    return sample->count * (sample->method == TB_SALTELLI ? sample->of->children.count + 2 : 1);
}

#endif
