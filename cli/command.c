#include "cli/command.h"

#include <errno.h>
#include <math.h>
#include <string.h>

// The options of both lists, by number. NULL past the end.
static const tb_option *option_at(const tb_command *command, int index) {
    const tb_option *lists[] = {command->options, command->shared_options};
    for (int i = 0; i < TB_COUNT(lists); i++)
        for (const tb_option *option = lists[i]; option && option->name; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

// Finds the option that a word names, and any value that is attached to it.
static tb_given_option match(const tb_command *command, tb_arguments *arguments, const char *word,
                             tb_problems *problems) {
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    const char *name = tb_arena_text(&arguments->arena, word + 1 + is_long, length - 1 - is_long);
    tb_suggestion suggestion = {.typed = is_long ? name : word + 1};
    const tb_option *option = NULL;
    for (int i = 0; (option = option_at(command, i)); i++) {
        if (is_long ? tb_equal(option->name, name) : option->letter == *name && (option->value || !word[2]))
            return (tb_given_option){option, word[length] ? word + length + is_long : NULL};
        tb_consider(&suggestion, option->name);
    }
    if (suggestion.best)
        tb_error(problems, TB_NOWHERE, "unknown option '%s'; did you mean '--%s'?", word, suggestion.best);
    else
        tb_error(problems, TB_NOWHERE, "unknown option '%s'; see 'tumble %s --help'", word, command->name);
    return (tb_given_option){0};
}

bool tb_parse_arguments(const tb_command *command, int count, char **words, tb_arguments *arguments,
                        bool *help, tb_problems *problems) {
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            TB_ARENA_PUSH(&arguments->arena, arguments->operands, word);
            continue;
        }
        if ((*help = tb_equal(word, "--help") || tb_equal(word, "-h")))
            return true;
        if ((options_ended = tb_equal(word, "--")))
            continue;
        tb_given_option given = match(command, arguments, word, problems);
        if (!given.option)
            return false;
        if (given.option->value ? !given.value && i + 1 == count : given.value != NULL)
            return tb_error(problems, TB_NOWHERE, "--%s takes %s", given.option->name,
                            given.option->value ? given.option->value : "no value");
        given.value = !given.option->value ? "" : given.value ? given.value : words[++i];
        TB_ARENA_PUSH(&arguments->arena, arguments->options, given);
    }
    if (arguments->operands.count > command->most_operands)
        return tb_error(problems, TB_NOWHERE, "unexpected '%s'; usage: tumble %s %s",
                        arguments->operands.items[command->most_operands], command->name, command->operands);
    return arguments->operands.count >= command->least_operands ||
           tb_error(problems, TB_NOWHERE, "usage: tumble %s %s [OPTION]...", command->name,
                    command->operands);
}

void tb_print_help(const tb_command *command) {
    printf("Usage: tumble %s%s%s%s\n\n%s\n\n%s\n", command->name, *command->operands ? " " : "",
           command->operands, option_at(command, 0) ? " [OPTION]..." : "", command->summary,
           command->details);
    const tb_option *option = NULL;
    for (int i = 0; (option = option_at(command, i)); i++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s--%s %s",
                 option->letter ? (char[]){'-', option->letter, ',', ' ', 0} : "    ", option->name,
                 option->value ? option->value : "");
        printf("%s  %-23s %s\n", i ? "" : "\nOptions:\n", usage, option->help);
    }
}

const char *tb_option_value(const tb_arguments *arguments, const char *name) {
    for (int i = arguments->options.count - 1; i >= 0; i--)
        if (tb_equal(arguments->options.items[i].option->name, name))
            return arguments->options.items[i].value;
    return NULL;
}

tb_texts tb_option_values(tb_arguments *arguments, const char *name) {
    tb_texts values = {0};
    for (int i = 0; i < arguments->options.count; i++)
        if (tb_equal(arguments->options.items[i].option->name, name))
            TB_ARENA_PUSH(&arguments->arena, values, arguments->options.items[i].value);
    return values;
}

bool tb_whole_option(const tb_arguments *arguments, const char *name, long least, long most, long *value,
                     tb_problems *problems) {
    const char *text = tb_option_value(arguments, name);
    if (!text)
        return true;
    char *end = NULL;
    errno = 0;
    *value = strtol(text, &end, 10);
    return (*text && !*end && !errno && *value >= least && *value <= most) ||
           tb_error(problems, TB_NOWHERE, "--%s takes a whole number from %ld to %ld, not '%s'", name, least,
                    most, text);
}

bool tb_limit_option(const tb_arguments *arguments, const char *name, double *value, tb_problems *problems) {
    const char *text = tb_option_value(arguments, name);
    if (!text)
        return true;
    char *end = NULL;
    *value = strtod(text, &end);
    *value /= *end == '%' ? 100 : 1;
    return (end > text && !end[*end == '%'] && *value >= 0 && isfinite(*value)) ||
           tb_error(problems, TB_NOWHERE, "--%s takes a number, 0 or more, not '%s'", name, text);
}

int tb_choice_option(const tb_arguments *arguments, const char *name, const char *const *choices,
                     tb_problems *problems) {
    const char *text = tb_option_value(arguments, name);
    for (int i = 0; choices[i]; i++)
        if (!text || tb_equal(text, choices[i]))
            return i;
    tb_text all = {0};
    tb_append_choices(&all, choices);
    tb_error(problems, TB_NOWHERE, "--%s takes %s, not '%s'", name, all.items, text);
    free(all.items);
    return -1;
}

int tb_json_option(const tb_arguments *arguments, tb_problems *problems) {
    return tb_choice_option(arguments, "format", (const char *const[]){"table", "json", NULL}, problems);
}
