// Which part of a sweep this process is to run.
#ifndef TB_CLI_SHARD_H
#define TB_CLI_SHARD_H

#include "io/text/problems.h"

enum { TB_MOST_SHARDS = 1000000 };

typedef struct {
    long index, count; // a count of 0 for a run that is not sharded
    char text[24];     // "I/N"
    const char *among; // the variants of all the shards, as a list
} tb_shard;

// Reads "I/N". Returns whether it is valid.
bool tb_parse_shard(tb_shard *shard, const char *text);

// Reads the value of --shard, which may be NULL or "auto". Returns false after an error.
bool tb_choose_shard(tb_shard *shard, const char *option, tb_problems *problems);

#endif
