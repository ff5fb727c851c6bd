#include "tests/fuzz/harness.h"

#include <stdio.h>

void tb_out_of_memory(size_t bytes) {
    fprintf(stderr, "out of memory for %zu bytes\n", bytes);
    abort();
}

const char *as_file(const uint8_t *bytes, size_t size) {
    static const char NAME[] = "input";
    remove(NAME); // some file systems wait for the disk when a file is cut short
    FILE *file = fopen(NAME, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
    return NAME;
}

void conclude(bool accepted, tb_problems *problems) {
    if (!accepted && !problems->errors)
        abort();
    tb_problems_free(problems);
}
