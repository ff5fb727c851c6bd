#include "io/table/table.h"

#include "io/table/number.h"

#include <string.h>

enum { ROWS_SAMPLED = 64, MOST_EMPTY_CELLS = 10000000 };

typedef TB_ARRAY(const char *) cell_list;

typedef struct {
    char *at; // in a copy of the text, which is cut into cells where it lies
    int line;
    char delimiter;
    bool unclosed;
} scanner;

static size_t blank_length(const char *text, char delimiter) {
    if (*text == ' ' || (*text == '\t' && delimiter != '\t'))
        return 1;
    return tb_starts_with(text, "\xC2\xA0") ? 2 : 0; // a no-break space
}

// Returns the cell, and in `ender` what followed it: the delimiter, a newline or the end of the text.
static const char *read_cell(scanner *s, char *ender) {
    for (size_t blank = 0; (blank = blank_length(s->at, s->delimiter));)
        s->at += blank;
    char *cell = s->at, *out = cell, *end = cell;
    bool quoted = *s->at == '"';
    for (s->at += quoted; *s->at && (quoted || (*s->at != s->delimiter && *s->at != '\n'));) {
        if (quoted && *s->at == '"' && *++s->at != '"') {
            quoted = false;
            continue;
        }
        size_t blank = blank_length(s->at, s->delimiter);
        s->line += *s->at == '\n';
        if (blank && out == cell) {
            s->at += blank;
            continue;
        }
        for (size_t i = 0; i < (blank ? blank : 1); i++)
            *out++ = *s->at++;
        end = blank ? end : out;
    }
    s->unclosed |= quoted;
    *ender = *s->at;
    s->line += *ender == '\n';
    s->at += *ender != '\0';
    *end = '\0';
    return cell;
}

// A row may also begin with a spreadsheet's error, or with a label such as #3, and must not vanish for that.
static bool is_comment(const char *line, char delimiter) {
    static const char *const ERRORS[] = {"#N/A", "#NV", "##"};
    if (*line != '#')
        return tb_starts_with(line, "```");
    size_t first = strcspn(line, (char[]){delimiter, '\n', '\0'});
    bool one_word = strcspn(line, " ") >= first && line[first] == delimiter;
    if (one_word && (first == 1 || strchr("!?", line[first - 1]) || (line[1] >= '0' && line[1] <= '9')))
        return false;
    for (int i = 0; one_word && i < TB_COUNT(ERRORS); i++)
        if (tb_starts_with(line, ERRORS[i]))
            return false;
    return true;
}

// Reads the next row that has anything in it. Returns its line, or 0 at the end. `used` counts the cells up
// to the last that is not empty.
static int read_row(scanner *s, cell_list *cells, int *used) {
    while (*s->at) {
        int line = s->line;
        cells->count = *used = 0;
        if (is_comment(s->at, s->delimiter)) {
            s->at += strcspn(s->at, "\n");
            continue;
        }
        for (char ender = s->delimiter; ender == s->delimiter;) {
            const char *cell = read_cell(s, &ender);
            TB_PUSH(*cells, cell);
            *used = *cell ? cells->count : *used;
        }
        if (*used)
            return line;
    }
    return 0;
}

typedef struct {
    char delimiter;
    int header_line, columns;
    int agreeing; // rows from the header on that have its number of cells, less those that have more
} layout;

// The header is the first row that fills about half the columns or more, which a title does not.
static layout try_delimiter(const tb_source *source, char delimiter) {
    enum { BYTES_SAMPLED = 1 << 20 };
    tb_text copy = {0};
    tb_append(&copy, source->text, source->length < BYTES_SAMPLED ? source->length : BYTES_SAMPLED);
    scanner s = {copy.items, 1, delimiter, false};
    cell_list cells = {0};
    int lines[ROWS_SAMPLED], widths[ROWS_SAMPLED], filled[ROWS_SAMPLED], rows = 0, used = 0, most_filled = 0;
    for (; rows < ROWS_SAMPLED && (lines[rows] = read_row(&s, &cells, &used)); rows++) {
        widths[rows] = cells.count;
        filled[rows] = 0;
        for (int i = 0; i < used; i++)
            filled[rows] += *cells.items[i] != '\0';
        filled[rows] = tb_starts_with(cells.items[0], "sep=") ? 0 : filled[rows];
        most_filled = filled[rows] > most_filled ? filled[rows] : most_filled;
    }
    layout best = {.delimiter = delimiter};
    for (int header = 0; header < rows && !best.header_line; header++) {
        if (filled[header] == 0 || 2 * filled[header] <= most_filled - (most_filled > 2))
            continue;
        best = (layout){delimiter, lines[header], widths[header], 0};
        for (int row = header; row < rows; row++)
            best.agreeing += widths[row] == widths[header] ? 1 : -(widths[row] > widths[header]);
    }
    free(cells.items);
    free(copy.items);
    return best;
}

static layout find_layout(const tb_source *source) {
    layout best = try_delimiter(source, ',');
    for (const char *other = ";\t"; *other; other++) {
        layout tried = try_delimiter(source, *other);
        if (tried.columns > 1 && (best.columns == 1 || tried.agreeing >= best.agreeing))
            best = tried;
    }
    return best;
}

// Reads all of `length` bytes as a unit, or as one of the ways of saying that there is none.
static bool read_whole_unit(const char *text, size_t length, tb_unit *unit) {
    *unit = (tb_unit){1, 1, {.certainty = TB_BARE}};
    return length == 0 || (length == 1 && *text == '-') || tb_read_unit(text, unit) == length;
}

static bool read_bracketed_unit(const char *text, tb_unit *unit) {
    size_t length = strlen(text);
    return length > 2 && strchr("[(", *text) && strchr("])", text[length - 1]) &&
           read_whole_unit(text + 1, length - 2, unit);
}

// Splits `mass [g]` or `mass (g)`. Brackets that hold no unit stay part of the name.
static tb_table_column read_header(tb_arena *arena, const char *text) {
    tb_table_column column = {.name = text, .unit = {1, 1, {.certainty = TB_BARE}}};
    size_t name_length = strcspn(text, "[(");
    tb_unit unit;
    if (name_length && read_bracketed_unit(text + name_length, &unit)) {
        while (name_length > 1 && text[name_length - 1] == ' ')
            name_length--;
        column.name = tb_arena_text(arena, text, name_length);
        column.unit = unit;
    }
    return column;
}

static bool read_columns(tb_arena *arena, tb_table *table, const cell_list *cells, int line,
                         tb_problems *problems) {
    tb_names names = {0};
    table->columns = tb_arena_take(arena, (size_t)table->column_count, sizeof *table->columns);
    for (int i = 0; i < table->column_count; i++) {
        tb_table_column *column = &table->columns[i];
        double number = 0;
        *column = read_header(arena, cells->items[i]);
        column->where = (tb_location){table->source, line, 1};
        if (tb_read_number(column->name, &number))
            return tb_error(problems, column->where,
                            "the table needs a header row of names, but starts with the number %s",
                            column->name);
        int known = names.list.count;
        if (*column->name && tb_add_name(arena, &names, column->name) < known)
            return tb_error(problems, column->where, "repeated column '%s'", column->name);
    }
    return true;
}

static bool read_rows(scanner *s, tb_table *table, cell_list *all, tb_ints *lines, tb_problems *problems) {
    cell_list cells = {0};
    int used = 0, errors = problems->errors;
    for (int line = 0; (line = read_row(s, &cells, &used));) {
        tb_location where = {table->source, line, 1};
        if (s->unclosed)
            tb_error(problems, where, "a quote on this line is never closed");
        else if (used > table->column_count)
            tb_error(problems, where, "this row has %d cells, but the header has %d%s", used,
                     table->column_count,
                     s->delimiter == ',' ? "; with decimal commas, separate cells with semicolons" : "");
        if ((size_t)all->count > MOST_EMPTY_CELLS + table->source->length) {
            tb_error(problems, where, "short rows leave out more than the limit of %d cells",
                     MOST_EMPTY_CELLS);
            break;
        }
        for (int i = 0; i < table->column_count; i++)
            TB_PUSH(*all, i < cells.count ? cells.items[i] : "");
        TB_PUSH(*lines, line);
    }
    free(cells.items);
    return problems->errors == errors;
}

// Loggers put the units in a row of their own. It is that if it holds nothing else, and a number lies below
// it.
static void take_units_row(tb_table *table) {
    bool above_number = false;
    for (int pass = 0; pass < 2 && table->row_count > 1; pass++) {
        for (int i = 0; i < table->column_count; i++) {
            const char *cell = tb_cell(table, 0, i);
            tb_unit unit;
            double number = 0;
            if (!read_bracketed_unit(cell, &unit) && !read_whole_unit(cell, strlen(cell), &unit))
                return;
            above_number |= *cell && tb_read_spelt_number(tb_cell(table, 1, i), &number);
            if (pass == 1 && unit.dimension.certainty != TB_BARE)
                table->columns[i].unit = unit;
        }
        if (!above_number)
            return;
    }
    table->cells += above_number ? table->column_count : 0;
    table->lines += above_number;
    table->row_count -= above_number;
}

// 1,500 and 1.500 are each one and a half, unless the rest of the table marks its decimals the other way.
static bool check_marks(const tb_table *table, tb_problems *problems) {
    bool points = table->delimiter == ',', commas = false;
    size_t cells = (size_t)table->row_count * (size_t)table->column_count;
    for (size_t i = 0; i < cells; i++) {
        char mark = tb_decimal_mark(table->cells[i]);
        points |= mark == '.';
        commas |= mark == ',';
    }
    for (int column = 0; points != commas && column < table->column_count; column++) {
        int doubtful = -1, row = 0;
        for (double number = 0; row < table->row_count; row++) {
            const char *cell = tb_cell(table, row, column);
            doubtful = doubtful < 0 && tb_doubtful_mark(cell) == (points ? ',' : '.') ? row : doubtful;
            if (doubtful >= 0 && *cell && !tb_read_spelt_number(cell, &number))
                break; // a column of labels
        }
        if (doubtful >= 0 && row == table->row_count)
            return tb_error(
                problems, tb_row_location(table, doubtful),
                "column '%s': '%s' is ambiguous, since this table's decimals take a %s; save it without "
                "separators of thousands",
                table->columns[column].name, tb_cell(table, doubtful, column), points ? "point" : "comma");
    }
    return true;
}

bool tb_read_table(tb_arena *arena, const tb_source *source, tb_table *table, tb_problems *problems) {
    layout found = find_layout(source);
    *table = (tb_table){.source = source, .delimiter = found.delimiter};
    scanner s = {tb_arena_text(arena, source->text, source->length), 1, found.delimiter, false};
    cell_list header = {0}, cells = {0};
    tb_ints lines = {0};
    int line = 0;
    do
        line = read_row(&s, &header, &table->column_count);
    while (line && line < found.header_line);
    bool read = !line || (read_columns(arena, table, &header, line, problems) &&
                          read_rows(&s, table, &cells, &lines, problems));
    if (read && !lines.count)
        read = tb_error(problems, (tb_location){source, line, 1}, "the table has no rows");
    table->row_count = lines.count;
    table->cells = tb_arena_copy(arena, cells.items, (size_t)cells.count, sizeof(const char *));
    table->lines = tb_arena_copy(arena, lines.items, (size_t)lines.count, sizeof(int));
    free(header.items);
    free(cells.items);
    free(lines.items);
    if (read)
        take_units_row(table);
    return read && check_marks(table, problems);
}

int tb_find_column(const tb_table *table, const char *name) {
    int found = -1;
    for (int i = 0; i < table->column_count; i++)
        if (tb_equal(table->columns[i].name, name) ||
            (found < 0 && tb_equal_ignoring_case(table->columns[i].name, name)))
            found = i;
    return found;
}

tb_location tb_row_location(const tb_table *table, int row) {
    return (tb_location){table->source, table->lines[row], 1};
}

bool tb_cell_number(const tb_table *table, int row, int column, double *value) {
    if (!tb_read_spelt_number(tb_cell(table, row, column), value))
        return false;
    *value = *value * table->columns[column].unit.times / table->columns[column].unit.over;
    return true;
}
