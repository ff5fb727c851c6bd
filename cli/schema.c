// tumble schema
#include "cli/command.h"
#include "io/schema/reference.h"

static tb_exit schema(tb_arguments *arguments, tb_problems *problems) {
    (void)arguments;
    (void)problems;
    tb_text text = {0};
    tb_write_json_schema(&text);
    fputs(text.items, stdout);
    free(text.items);
    return TB_EXIT_OK;
}

const tb_command TB_SCHEMA_COMMAND = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of scene files, for editors.",
    .details = "Editors with a YAML language server then complete and check keys, in a scene\n"
               "that begins with the second of these lines:\n\n"
               "  tumble schema > tumble.schema.json\n"
               "  # yaml-language-server: $schema=tumble.schema.json",
    .run = schema,
};
