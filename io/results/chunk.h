// HDF5's shuffle, deflate and Fletcher32 filters, done here so that the workers can run them in parallel.
#ifndef TB_IO_RESULTS_CHUNK_H
#define TB_IO_RESULTS_CHUNK_H

#include "sim/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { TB_CHECKSUM_BYTES = 4, TB_DEFLATE_LEVEL = 1 };

// All zeros is ready for use.
typedef struct {
    struct libdeflate_compressor *compressor;
    TB_ARRAY(unsigned char) shuffled, packed;
} tb_encoder;

// Returns a chunk as the file holds it, and updates *size. `bytes` needs room for a checksum after its end.
const void *tb_encode_chunk(tb_encoder *encoder, unsigned char *bytes, size_t *size, size_t number_size,
                            bool compress);

void tb_encoder_free(tb_encoder *encoder);

uint32_t tb_fletcher32(const unsigned char *bytes, size_t size);

#endif
