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
    "mass,note\n[g],-\n500,a b\n2000,\"c,d\"\n",
    "mass [mg];note [-]\n500.000,0;a b\n2 000 000;c,d\n",
    "```csv\nmass (mg),note\n\"500,000.0\",a b\n2'000'000,\"c,d\"\n```\n",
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

static bool read_text(const char *text, tb_table *table, tb_problems *problems) {
    return tb_read_table(&problems->arena, &(tb_source){"t.csv", text, strlen(text), false}, table, problems);
}

static const char *const AMBIGUOUS[] = {"a;b\n0,5;1.500\n", "a\tb\n0.5\t1,500\n", "a,b\n1,\"1,500\"\n"};

LOOP_TEST(a_mark_that_could_separate_thousands_is_refused, TB_COUNT(AMBIGUOUS)) {
    tb_problems problems = {0};
    tb_table table;
    ck_assert(!read_text(AMBIGUOUS[_i], &table, &problems));
    ck_assert(problems.list.items[0].line == 2 && strstr(problems.list.items[0].message, "ambiguous"));
    tb_problems_free(&problems);
}

TEST(three_decimals_are_decimals_where_the_table_agrees) {
    tb_problems problems = {0};
    tb_table table;
    double value = 0;
    ck_assert(read_text("a;b\n0,5;1,500\n", &table, &problems) && tb_cell_number(&table, 0, 1, &value) &&
              value == 1.5);
    ck_assert(read_text("a;b\n2;1.500\n", &table, &problems) && tb_cell_number(&table, 0, 1, &value) &&
              value == 1.5);
    ck_assert(read_text("a;b\n1 2;1.2.3\n", &table, &problems) && !tb_cell_number(&table, 0, 0, &value) &&
              !tb_cell_number(&table, 0, 1, &value));
    tb_problems_free(&problems);
}

TEST(a_row_that_begins_with_a_spreadsheet_error_or_a_numbered_label_is_no_comment) {
    tb_problems problems = {0};
    tb_table table;
    ck_assert(read_text("a,b\n#N/A,1\n#DIV/0!,2\n#3,3\n#note, with a comma\n# 4,4\n", &table, &problems));
    ck_assert_int_eq(table.row_count, 3);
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
