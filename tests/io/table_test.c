#include "io/table/table.h"
#include "io/text/encoding.h"
#include "tests/support.h"

#include <string.h>

static const char *const SAME_TABLE[] = {
    "mass,note\n0.5,a b\n2,\"c,d\"\n",
    "\xEF\xBB\xBFmass,note\r\n0.5,a b\r\n2,\"c,d\"",
    "mass;note\n0,5;a b\n2;c,d\n",
    "mass\tnote\r0.5\ta b\r2\tc,d\r",
    "Drop test,\n\n Mass , note \n 0.5 , a b \n,\n\"2\",\"c,d\"\n\n",
    "# from the lab\nmass [g],note,\n500,a b,\n2000,\"c,d\",\n",
    "sep=;\nmass (kg);note\n0.5;a b\n2;c,d\n",
};

LOOP_TEST(a_table_reads_the_same_however_it_was_saved, TB_COUNT(SAME_TABLE)) {
    tb_problems problems = {0};
    tb_text text = {0};
    tb_table table;
    double first = 0, second = 0;
    ck_assert(tb_decode((const unsigned char *)SAME_TABLE[_i], strlen(SAME_TABLE[_i]), &text));
    ck_assert(tb_read_table(&problems.arena, &(tb_source){"t.csv", text.items, (size_t)text.count, false},
                            &table, &problems));
    ck_assert(table.row_count == 2 && table.column_count == 2 && tb_find_column(&table, "mass") == 0);
    ck_assert(tb_cell_number(&table, 0, 0, &first) && tb_cell_number(&table, 1, 0, &second) && first == 0.5 &&
              second == 2);
    ck_assert_str_eq(tb_cell(&table, 0, 1), "a b");
    ck_assert_str_eq(tb_cell(&table, 1, 1), "c,d");
    free(text.items);
    tb_problems_free(&problems);
}

TEST(other_encodings_become_utf8) {
    tb_text wide = {0}, windows = {0}, binary = {0};
    ck_assert(tb_decode((const unsigned char *)"\xFF\xFE\xE9\0\r\0\n\0", 8, &wide) &&
              tb_decode((const unsigned char *)"\xE9\n", 2, &windows));
    ck_assert_str_eq(wide.items, "é\n");
    ck_assert_str_eq(windows.items, "é\n");
    ck_assert(!tb_decode((const unsigned char *)"ab\0c", 4, &binary));
    free(wide.items);
    free(windows.items);
    free(binary.items);
}
