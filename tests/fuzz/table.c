#include "io/table/table.h"
#include "io/text/encoding.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    tb_text text = {0};
    if (tb_decode(bytes, size, &text)) {
        tb_problems problems = {0};
        tb_source source = {"input", text.items, (size_t)text.count, false};
        tb_table table;
        bool read = tb_read_table(&problems.arena, &source, &table, &problems);
        for (int row = 0; read && row < table.row_count; row++)
            for (int column = 0; column < table.column_count; column++)
                tb_cell_number(&table, row, column, &(double){0});
        conclude(read, &problems);
    }
    free(text.items);
    return 0;
}
