#include "io/baseline/baseline.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tb_problems problems = {0};
    tb_baseline baseline = {0};
    tb_text text = {0};
    bool read = tb_read_baseline(&baseline, as_file(bytes, size), &problems);
    if (read)
        tb_write_baseline(&baseline, &text);
    conclude(read, &problems);
    free(text.items);
    tb_arena_free(&baseline.arena);
    return 0;
}
