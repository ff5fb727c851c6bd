#include "io/results/conveyor.h"
#include "tests/support.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { ROOM = 24 << 20, LONGEST = 3 << 20 };

// Mostly appends, some of them after a gap, among reads and writes of what came before.
static size_t exercise(tb_conveyor *conveyor, unsigned char *copy, unsigned char *read, uint64_t seed) {
    size_t end = 0;
    for (int turn = 0; end < ROOM - 2 * LONGEST; turn++) {
        double kind = draw(&seed, 0, 1), longest = draw(&seed, 0, 1) < 0.2 ? LONGEST : 9000;
        size_t size = (size_t)draw(&seed, 1, longest);
        size_t at = kind < 0.5   ? end
                    : kind < 0.6 ? end + (size_t)draw(&seed, 0, longest)
                                 : end - (size_t)draw(&seed, 0, tb_min((double)end, 2 * longest));
        if (turn == 5)
            tb_conveyor_start(conveyor);
        if (kind > 0.9) {
            ck_assert(!tb_conveyor_read(conveyor, read, size, (int64_t)at) && !memcmp(read, copy + at, size));
            continue;
        }
        memset(copy + at, 1 + turn % 255, size);
        ck_assert(!tb_conveyor_write(conveyor, copy + at, size, (int64_t)at));
        ck_assert(turn % 7 || !tb_conveyor_send(conveyor));
        end = at + size > end ? at + size : end;
    }
    return end;
}

LOOP_TEST(a_conveyor_leaves_the_bytes_that_plain_writes_would, 2) {
    char path[] = "/tmp/tumble-conveyor-XXXXXX";
    int descriptor = mkstemp(path);
    tb_conveyor *conveyor = tb_conveyor_open(path, O_RDWR);
    unlink(path);
    unsigned char *copy = tb_allocate(ROOM, 1), *read = tb_allocate(ROOM, 1);
    size_t end = exercise(conveyor, copy, read, (uint64_t)_i + 1);
    ck_assert(tb_conveyor_size(conveyor) == (int64_t)end && !tb_conveyor_close(conveyor));
    ck_assert(pread(descriptor, read, ROOM, 0) == (ssize_t)end && !memcmp(read, copy, end));
    close(descriptor);
    free(copy);
    free(read);
}
