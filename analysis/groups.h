// Gathers the variants that have the same values of some keys, and summarises each group.
#ifndef TB_ANALYSIS_GROUPS_H
#define TB_ANALYSIS_GROUPS_H

#include "analysis/query.h"

enum { TB_SHARE_COLUMNS = 4, TB_COLUMNS_PER_METRIC = 6 };

// A table with a row for each group, by rising keys. Its columns are the keys; then count, share, share_low
// and share_high; then for each metric that is not a key NAME_mean, _std, _p05, _p50, _p95 and _nan.
typedef struct {
    tb_variant_table table;
    tb_results description; // of the table; it has no file
    int keys;
} tb_groups;

// Groups the chosen rows. `keys` are columns or expressions, apart by commas. Returns false after an error.
// Either way, free groups->table before `variants`.
bool tb_group_variants(tb_groups *groups, const tb_variant_table *variants, const char *keys,
                       tb_problems *problems);

#endif
