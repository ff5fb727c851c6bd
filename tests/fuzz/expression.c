#include "io/expression/compiler.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tb_arena arena = {0};
    tb_problems problems = {0};
    tb_source source = {"input", tb_arena_text(&arena, (const char *)bytes, size), size, false};
    tb_compiler compiler = {.arena = &arena, .problems = &problems, .subject = "key"};
    tb_emit(&compiler, tb_parse(&arena, source.text, (tb_location){&source, 1, 1}, "key", &problems));
    conclude(tb_finish(&compiler).length > 0, &problems);
    tb_arena_free(&arena);
    return 0;
}
