// Shorthand for the tables of this folder, each of which first defines SPEC as the struct that it fills.
#ifndef TB_IO_SCHEMA_ROWS_H
#define TB_IO_SCHEMA_ROWS_H

// A row is KEY(name, type, the member of SPEC that it fills, help, anything else).
#define KEY(key, kind, member, ...)                                                                          \
    { .name = key, .type = TB_KEY_##kind, .offset = offsetof(SPEC, member), .help = __VA_ARGS__ }
#define PLANNED(key)                                                                                         \
    { .name = (key), .type = TB_KEY_PLANNED }
#define SECTION(title, rows, ...)                                                                            \
    { .name = title, .size = sizeof(SPEC), .keys = rows, .key_count = TB_COUNT(rows), .help = __VA_ARGS__ }
#define WORDS(...)                                                                                           \
    (const char *const[]) {                                                                                  \
        __VA_ARGS__, NULL                                                                                    \
    }
#define FOR(type) (1U << TB_##type)

#endif
