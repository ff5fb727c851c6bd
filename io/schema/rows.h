// Shorthand for the tables of this folder, each of which first defines SPEC as the struct that it fills.
#ifndef TB_IO_SCHEMA_ROWS_H
#define TB_IO_SCHEMA_ROWS_H

// A row is KEY(name, type, the member of SPEC that it fills, help, anything else).
#define KEY(key, kind, member, ...)                                                                          \
    { .name = key, .type = TB_KEY_##kind, .offset = offsetof(SPEC, member), .help = __VA_ARGS__ }
// The same for a key that its owner looks up by name.
#define LOOSE_KEY(key, kind, ...)                                                                            \
    { .name = key, .type = TB_KEY_##kind, .offset = TB_NOT_STORED, .help = __VA_ARGS__ }
// Marks a key that `set` can change: LIVE(its tb_holder, that holder's struct, the member).
#define LIVE_AS(form, holder, type, member)                                                                  \
    .live = {TB_IN_##holder, offsetof(type, member), sizeof((type *)0)->member, TB_AS_##form}
#define LIVE(holder, type, member) LIVE_AS(TYPED, holder, type, member)
#define SECTION(title, rows, ...)                                                                            \
    { .name = title, .size = sizeof(SPEC), .keys = rows, .key_count = TB_COUNT(rows), .help = __VA_ARGS__ }
#define WORDS(...)                                                                                           \
    (const char *const[]) {                                                                                  \
        __VA_ARGS__, NULL                                                                                    \
    }
#define FOR(type) (1U << TB_##type)

// Rows that many behaviours have.
#define ENABLED(default) KEY("enabled", BOOLEAN, enabled, "Whether it acts.", .fallback = (default))
#define FILTER(key, member, ...) KEY(key, FILTER, member, __VA_ARGS__, .section = &TB_FILTER_SECTION)
#define AT_LEAST_0(key, member, units, default, ...)                                                         \
    KEY(key, NUMBER, member, __VA_ARGS__, .unit = (units), .fallback = (default), .range = TB_NOT_NEGATIVE)
#define ABOVE_0(key, member, units, default, ...)                                                            \
    KEY(key, NUMBER, member, __VA_ARGS__, .unit = (units), .fallback = (default), .range = TB_POSITIVE)

#endif
