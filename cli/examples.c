// tumble examples
#include "cli/examples.h"

#include "cli/command.h"

#include <string.h>

static void list_examples(tb_arena *arena, tb_problems *problems) {
    for (const tb_example *example = TB_EXAMPLES; example->name; example++) {
        const char *text = (const char *)example->text;
        tb_source source = {example->name, text, strlen(text), false};
        const tb_node *description = tb_lookup(tb_read_yaml(arena, &source, problems), "description");
        printf("%-14s %s\n", example->name, description ? description->text : "");
    }
}

static tb_exit examples(tb_arguments *arguments, tb_problems *problems) {
    if (!arguments->operands.count) {
        list_examples(&arguments->arena, problems);
        return TB_EXIT_OK;
    }
    tb_suggestion suggestion = {.typed = arguments->operands.items[0]};
    for (const tb_example *example = TB_EXAMPLES; example->name; example++) {
        if (tb_equal(example->name, suggestion.typed) ||
            tb_equal(tb_format(&arguments->arena, "%s.yaml", example->name), suggestion.typed)) {
            fputs((const char *)example->text, stdout);
            return TB_EXIT_OK;
        }
        tb_consider(&suggestion, example->name);
    }
    tb_error(problems, TB_NOWHERE, "there is no example '%s'%s", suggestion.typed,
             suggestion.best ? tb_advice(&suggestion) : "; 'tumble examples' lists them");
    return TB_EXIT_BAD_INPUT;
}

const tb_command TB_EXAMPLES_COMMAND = {
    .name = "examples",
    .operands = "[NAME]",
    .summary = "List the built-in example scenes, or print one.",
    .details = "Save one to run it, or to start a scene of your own:\n\n"
               "  tumble examples bounce > bounce.yaml",
    .most_operands = 1,
    .run = examples,
};
