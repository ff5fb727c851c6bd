#include "cli/command.h"
#include "cli/console.h"
#include "io/results/layout.h"

#include <errno.h>
#include <string.h>

extern const tb_command TB_RUN_COMMAND, TB_CHECK_COMMAND, TB_SUMMARY_COMMAND, TB_INSPECT_COMMAND,
    TB_DIFF_COMMAND, TB_VERIFY_COMMAND, TB_ANALYZE_COMMAND, TB_TUNE_COMMAND, TB_REPORT_COMMAND,
    TB_EXPORT_COMMAND, TB_MERGE_COMMAND, TB_BENCH_COMMAND, TB_EXAMPLES_COMMAND, TB_SCHEMA_COMMAND;

static const tb_command *const COMMANDS[] = {
    &TB_RUN_COMMAND,    &TB_CHECK_COMMAND,   &TB_SUMMARY_COMMAND,  &TB_INSPECT_COMMAND, &TB_DIFF_COMMAND,
    &TB_VERIFY_COMMAND, &TB_ANALYZE_COMMAND, &TB_TUNE_COMMAND,     &TB_REPORT_COMMAND,  &TB_EXPORT_COMMAND,
    &TB_MERGE_COMMAND,  &TB_BENCH_COMMAND,   &TB_EXAMPLES_COMMAND, &TB_SCHEMA_COMMAND};

static void print_usage(FILE *stream) {
    fputs("tumble simulates thousands of variants of a rigid-body scene, with the same bits\non every "
          "machine.\n\nUsage: tumble COMMAND [ARGUMENT]...\n\n",
          stream);
    for (int i = 0; i < TB_COUNT(COMMANDS); i++)
        fprintf(stream, "  %-10s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n'tumble help COMMAND' explains a command, and 'tumble help keys' lists every key\nof a scene. "
          "To begin:\n\n"
          "  tumble examples bounce > bounce.yaml\n  tumble run bounce.yaml\n  tumble summary bounce.h5\n\n"
          "Exit status: 0 success, 1 a variant failed or an expectation is false, 2 bad\nusage or input, 3 "
          "the system failed, 130 or 143 on a signal.\n",
          stream);
}

static const tb_command *find_command(const char *name, tb_problems *problems) {
    tb_suggestion suggestion = {.typed = name};
    for (int i = 0; i < TB_COUNT(COMMANDS); i++) {
        if (tb_equal(COMMANDS[i]->name, name))
            return COMMANDS[i];
        tb_consider(&suggestion, COMMANDS[i]->name);
    }
    tb_error(problems, TB_NOWHERE, "unknown command '%s'%s", name,
             suggestion.best ? tb_advice(&suggestion) : "; see 'tumble --help'");
    return NULL;
}

static tb_exit help(const char *topic, tb_problems *problems) {
    if (!topic) {
        print_usage(stdout);
    } else if (tb_equal(topic, "keys")) {
        tb_text reference = {0};
        tb_write_reference(&reference);
        fputs(reference.items, stdout);
        free(reference.items);
    } else {
        const tb_command *command = find_command(topic, problems);
        if (!command)
            return TB_EXIT_BAD_INPUT;
        tb_print_help(command);
    }
    return TB_EXIT_OK;
}

static tb_exit dispatch(int count, char **words, tb_arguments *arguments, tb_problems *problems) {
    if (count == 0) {
        print_usage(stderr);
        return TB_EXIT_BAD_INPUT;
    }
    if (tb_equal(words[0], "help") || tb_equal(words[0], "--help") || tb_equal(words[0], "-h"))
        return help(count > 1 ? words[1] : NULL, problems);
    if (tb_equal(words[0], "--version")) {
        puts("tumble " TB_VERSION);
        return TB_EXIT_OK;
    }
    bool wants_help = false;
    const tb_command *command = find_command(words[0], problems);
    if (!command || !tb_parse_arguments(command, count - 1, words + 1, arguments, &wants_help, problems))
        return TB_EXIT_BAD_INPUT;
    return wants_help ? help(command->name, problems) : command->run(arguments, problems);
}

int main(int argc, char **argv) {
    tb_problems problems = {0};
    tb_arguments arguments = {0};
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    tb_handle_signals();
    tb_exit status = dispatch(argc - 1, argv + 1, &arguments, &problems);
    if (fflush(stdout) != 0 || ferror(stdout))
        tb_system_error(&problems, "cannot write to standard output: %s", strerror(errno));
    tb_print_problems(&problems, tb_option_value(&arguments, "quiet"));
    status = problems.system_failed ? TB_EXIT_SYSTEM : status;
    tb_problems_free(&problems);
    tb_arena_free(&arguments.arena);
    return (int)status;
}
