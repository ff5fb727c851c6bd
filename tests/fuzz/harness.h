// What the libFuzzer targets share. Each gives arbitrary bytes to one reader, which must accept them or say
// why not, and never crash, leak or hang.
#ifndef TB_TESTS_FUZZ_HARNESS_H
#define TB_TESTS_FUZZ_HARNESS_H

#include "io/text/problems.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Writes the bytes to a file in the working folder, and returns its name.
const char *as_file(const uint8_t *bytes, size_t size);

// Aborts if a reader refused without an error. Releases the problems.
void conclude(bool accepted, tb_problems *problems);

#endif
