#include "tests/cross/tape.h"

#include "sim/base/random.h"

#include <inttypes.h>

static _Noreturn void give_up(const char *reason, const char *subject) {
    fprintf(stderr, "tape: %s%s\n", reason, subject);
    exit(3);
}

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        digest = tb_mix(digest, ((const unsigned char *)bytes)[i]);
    return digest;
}

FILE *try_track(const char *kind, uint64_t question) {
    const char *folder = getenv("TUMBLE_TAPE");
    if (!folder)
        give_up("TUMBLE_TAPE must name a folder", "");
    tb_text path = {0};
    tb_appendf(&path, "%s/%s-%016" PRIx64, folder, kind, question);
    FILE *track = fopen(path.items, TB_FROM_TAPE ? "rb" : "wb");
    free(path.items);
    return track;
}

FILE *open_track(const char *kind, uint64_t question) {
    FILE *track = try_track(kind, question);
    if (!track)
        give_up(TB_FROM_TAPE ? "the native build was never asked this: " : "cannot write: ", kind);
    return track;
}

void transfer(FILE *track, void *bytes, size_t size) {
    if (size && (TB_FROM_TAPE ? fread(bytes, size, 1, track) : fwrite(bytes, size, 1, track)) != 1)
        give_up("a track is cut short", "");
}

void *transfer_block(FILE *track, const void *bytes, size_t size) {
    bool there = bytes;
    TRANSFER(track, there);
    if (!there)
        return NULL;
    TRANSFER(track, size);
    void *block = TB_FROM_TAPE ? tb_allocate(size + 1, 1) : (void *)bytes;
    transfer(track, block, size);
    return block;
}

void absent_library(void) {
    give_up("a library was called that has no stand-in in tests/cross", "");
}
