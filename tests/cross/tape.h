// Lets the program be built for a CPU for which none of its libraries is installed.
//
// The linker diverts the few calls that matter to a scene. A native build passes them on, and writes each
// answer to a file in the folder $TUMBLE_TAPE, named by a digest of the question. The cross-build, which has
// TB_FROM_TAPE defined, reads the answer back, so it fails if it asks anything else. All our own code,
// from the scene reader to the engine, runs on the other CPU.
#ifndef TB_TESTS_CROSS_TAPE_H
#define TB_TESTS_CROSS_TAPE_H

#include "io/text/text.h"

#include <stdint.h>
#include <stdio.h>

#ifndef TB_FROM_TAPE
#define TB_FROM_TAPE 0
#endif

// The linker's names for what takes a function's place, and for the function itself.
#define DIVERTED(name) __asm__("__wrap_" #name)
#define ORIGINAL(name) __asm__("__real_" #name)

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size);

// Opens a track of the tape. NULL if it is to be read and is not there.
FILE *try_track(const char *kind, uint64_t question);
FILE *open_track(const char *kind, uint64_t question);

// These write or read, whichever the build does.
void transfer(FILE *track, void *bytes, size_t size);
#define TRANSFER(track, value) transfer(track, &(value), sizeof(value))

// Returns the bytes: those given, or a copy from the tape with a NUL after it, which the caller frees. NULL
// stays NULL.
void *transfer_block(FILE *track, const void *bytes, size_t size);

// The cross-build links this in place of every library function that has no stand-in.
_Noreturn void absent_library(void);

#endif
