#include "io/results/chunk.h"

#include <libdeflate.h>
#include <string.h>

enum { MODULUS = 65535, COLUMNS = 16, MOST_ROWS = 256 };

// The sums are kept for sixteen interleaved columns, which the compiler turns into vector code.
static void add_rows(uint64_t sums[2], const unsigned char *bytes, size_t rows) {
    uint32_t plain[COLUMNS] = {0}, running[COLUMNS] = {0};
    for (size_t row = 0; row < rows; row++) {
        uint16_t words[COLUMNS];
        memcpy(words, bytes + row * sizeof words, sizeof words);
        for (int i = 0; i < COLUMNS; i++) {
            plain[i] += words[i];
            running[i] += plain[i];
        }
    }
    sums[1] += sums[0] * rows * COLUMNS;
    for (int i = 0; i < COLUMNS; i++) {
        sums[0] += plain[i];
        sums[1] += (uint64_t)running[i] * COLUMNS - (uint64_t)plain[i] * (uint64_t)i;
    }
}

// Sums in ones' complement, where only a sum of nothing but zeros is 0.
static uint64_t reduced(uint64_t sum) {
    return sum ? (sum - 1) % MODULUS + 1 : 0;
}

// HDF5 sums big-endian words. Summing little-endian ones gives the same with its bytes swapped.
uint32_t tb_fletcher32(const unsigned char *bytes, size_t size) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "chunks are written as they lie in memory");
    const size_t row_bytes = sizeof(uint16_t) * COLUMNS;
    uint64_t sums[2] = {0, 0};
    size_t done = 0;
    while (size - done >= row_bytes) {
        size_t rows = (size - done) / row_bytes < MOST_ROWS ? (size - done) / row_bytes : MOST_ROWS;
        add_rows(sums, bytes + done, rows);
        sums[0] = reduced(sums[0]);
        sums[1] = reduced(sums[1]);
        done += rows * row_bytes;
    }
    for (; done < size; done += 2) {
        sums[0] += bytes[done] + (done + 1 < size ? 256U * bytes[done + 1] : 0);
        sums[1] += sums[0];
    }
    return (uint32_t)__builtin_bswap16((uint16_t)reduced(sums[1])) << 16 |
           __builtin_bswap16((uint16_t)reduced(sums[0]));
}

static unsigned char *deflate(tb_encoder *encoder, const unsigned char *bytes, size_t *size,
                              size_t number_size) {
    if (!encoder->compressor && !(encoder->compressor = libdeflate_alloc_compressor(TB_DEFLATE_LEVEL)))
        tb_out_of_memory(*size);
    size_t count = *size / number_size, bound = libdeflate_zlib_compress_bound(encoder->compressor, *size);
    TB_RESERVE(encoder->shuffled, (long)*size);
    TB_RESERVE(encoder->packed, (long)bound + TB_CHECKSUM_BYTES);
    for (size_t place = 0; place < number_size; place++)
        for (size_t i = 0; i < count; i++)
            encoder->shuffled.items[place * count + i] = bytes[i * number_size + place];
    *size = libdeflate_zlib_compress(encoder->compressor, encoder->shuffled.items, *size,
                                     encoder->packed.items, bound);
    return encoder->packed.items;
}

const void *tb_encode_chunk(tb_encoder *encoder, unsigned char *bytes, size_t *size, size_t number_size,
                            bool compress) {
    if (compress)
        bytes = deflate(encoder, bytes, size, number_size);
    uint32_t checksum = tb_fletcher32(bytes, *size);
    memcpy(bytes + *size, &checksum, sizeof checksum);
    *size += sizeof checksum;
    return bytes;
}

void tb_encoder_free(tb_encoder *encoder) {
    libdeflate_free_compressor(encoder->compressor);
    free(encoder->shuffled.items);
    free(encoder->packed.items);
}
