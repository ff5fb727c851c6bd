#include "io/results/chunk.h"
#include "tests/support.h"

// By its definition, on big-endian words in ones' complement.
static uint32_t plain_fletcher32(const unsigned char *bytes, size_t size) {
    uint32_t sum = 0, sum_of_sums = 0;
    for (size_t i = 0; i < size; i += 2) {
        sum += 256U * bytes[i] + (i + 1 < size ? bytes[i + 1] : 0);
        sum = (sum & 0xFFFF) + (sum >> 16);
        sum_of_sums += sum;
        sum_of_sums = (sum_of_sums & 0xFFFF) + (sum_of_sums >> 16);
    }
    return sum_of_sums << 16 | sum;
}

LOOP_TEST(the_checksum_is_fletchers_at_any_length, 3) {
    static unsigned char bytes[40000];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = _i == 0 ? 0 : _i == 1 ? 0xFF : (unsigned char)draw(&seed, 0, 256);
    for (size_t size = 0; size < sizeof bytes; size += 1 + size / 8)
        ck_assert_uint_eq(tb_fletcher32(bytes, size), plain_fletcher32(bytes, size));
}
