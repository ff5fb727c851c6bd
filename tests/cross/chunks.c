// In place of libdeflate: `verify` only compares chunks with each other, so they can stay as they are.
#include "io/results/chunk.h"
#include "tests/cross/tape.h"

const void *encode_chunk(tb_encoder *encoder, unsigned char *bytes, size_t *size, size_t number_size,
                         bool compress) DIVERTED(tb_encode_chunk);
const void *real_encode_chunk(tb_encoder *encoder, unsigned char *bytes, size_t *size, size_t number_size,
                              bool compress) ORIGINAL(tb_encode_chunk);
void free_compressor(struct libdeflate_compressor *compressor) DIVERTED(libdeflate_free_compressor);

const void *encode_chunk(tb_encoder *encoder, unsigned char *bytes, size_t *size, size_t number_size,
                         bool compress) {
    (void)compress;
    return real_encode_chunk(encoder, bytes, size, number_size, false);
}

void free_compressor(struct libdeflate_compressor *compressor) {
    (void)compressor;
}
