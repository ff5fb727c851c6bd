// A command: its options, its help and its work. Each lives in a file of its own, with a row in main.c.
#ifndef TB_CLI_COMMAND_H
#define TB_CLI_COMMAND_H

#include "io/scene/document.h"

#include <stdio.h>

typedef enum { TB_EXIT_OK, TB_EXIT_CHECK_FAILED, TB_EXIT_BAD_INPUT, TB_EXIT_SYSTEM } tb_exit;

typedef struct {
    const char *name;  // without its dashes
    char letter;       // or 0
    const char *value; // what the help calls its value; NULL for a flag
    const char *help;
} tb_option;

typedef struct {
    const tb_option *option;
    const char *value;
} tb_given_option;

typedef struct {
    tb_texts operands;
    TB_ARRAY(tb_given_option) options;
    tb_arena arena;
} tb_arguments;

typedef struct {
    const char *name, *operands, *summary;
    const char *details; // for its help
    int least_operands, most_operands;
    const tb_option *options, *shared_options; // each ends in one without a name; either may be NULL
    tb_exit (*run)(tb_arguments *arguments, tb_problems *problems);
} tb_command;

// Returns false after an error. Sets *help if that was asked for.
bool tb_parse_arguments(const tb_command *command, int count, char **words, tb_arguments *arguments,
                        bool *help, tb_problems *problems);

void tb_print_help(const tb_command *command);

// The last value given, "" for a flag that was given, or NULL.
const char *tb_option_value(const tb_arguments *arguments, const char *name);

tb_texts tb_option_values(tb_arguments *arguments, const char *name);

// Leaves *value alone if the option was not given. Returns false after an error.
bool tb_whole_option(const tb_arguments *arguments, const char *name, long least, long most, long *value,
                     tb_problems *problems);

// The same for a number that is 0 or more, and may end in %.
bool tb_limit_option(const tb_arguments *arguments, const char *name, double *value, tb_problems *problems);

// The place of the option's value among `choices`, which end in NULL; 0 if it was not given; -1 after an
// error.
int tb_choice_option(const tb_arguments *arguments, const char *name, const char *const *choices,
                     tb_problems *problems);

// For `--format table|json`: 1 for JSON, 0 for a table, and -1 after an error.
int tb_json_option(const tb_arguments *arguments, tb_problems *problems);

#endif
