#include "io/results/provenance.h"
#include "io/results/reader.h"
#include "tests/fuzz/harness.h"

enum { ROWS = 16 };

// HDF5 loses some of its own memory when it gives up on a damaged file. Linked from its archives, it is known
// only by the names of its functions.
const char *__lsan_default_suppressions(void);  // NOLINT: the sanitizer's name for it
const char *__lsan_default_suppressions(void) { // NOLINT
    return "leak:libhdf5\nleak:^H5\n";
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tb_problems problems = {0};
    tb_arena arena = {0};
    const char *path = as_file(bytes, size), *texts[ROWS];
    double numbers[ROWS];
    tb_results *results = tb_open_results(path, &problems);
    bool read = results;
    for (int i = 0; read && i < results->columns.count; i++) {
        long count = results->variants < ROWS ? results->variants : ROWS;
        read = results->columns.items[i].is_text
                   ? tb_read_texts(results, i, 0, count, texts, &arena, &problems)
                   : tb_read_numbers(results, i, 0, count, numbers, &problems);
    }
    tb_close_results(results);
    conclude(read && tb_read_provenance(&arena, path, &(tb_provenance){0}, &problems), &problems);
    tb_arena_free(&arena);
    return 0;
}
