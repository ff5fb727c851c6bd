#include "cli/verdicts.h"

#include <string.h>

void tb_print_verdicts(const tb_verdicts *verdicts, int first, bool quiet) {
    static const char *const WORDS[] = {"ok", "note", "skip", "FAIL", "ERROR"};
    FILE *stream = quiet ? stderr : stdout;
    const char *subject = "";
    for (int i = first; i < verdicts->list.count; i++) {
        const tb_verdict *verdict = verdicts->list.items[i];
        if (quiet && verdict->result != TB_CHECK_FAILED)
            continue;
        if (!tb_equal(subject, verdict->subject))
            fprintf(stream, "%s\n", subject = verdict->subject);
        fprintf(stream, "  %-5s %-13s %s\n", WORDS[verdict->result], verdict->name, verdict->summary);
        for (int k = 0; k < verdict->details.count; k++)
            fprintf(stream, "        | %s\n", verdict->details.items[k]);
    }
    fflush(stream);
}

static void print_escaped(const char *text, const char *special, FILE *stream) {
    for (; *text; text++)
        fprintf(stream, strchr(special, *text) ? "%%%02X" : "%c", *text);
}

void tb_annotate_verdicts(const tb_verdicts *verdicts, int first, FILE *stream) {
    static const char IN_MESSAGE[] = "%\r\n", IN_PROPERTY[] = "%\r\n:,";
    const char *actions = getenv("GITHUB_ACTIONS");
    for (int i = first; actions && tb_equal(actions, "true") && i < verdicts->list.count; i++) {
        const tb_verdict *verdict = verdicts->list.items[i];
        if (verdict->result < TB_CHECK_FAILED)
            continue;
        fputs("::error file=", stream);
        print_escaped(verdict->file ? verdict->file : verdict->subject, IN_PROPERTY, stream);
        if (verdict->line)
            fprintf(stream, ",line=%d", verdict->line);
        fprintf(stream, ",title=tumble %s::", verdict->name);
        print_escaped(verdict->summary, IN_MESSAGE, stream);
        for (int k = 0; k < verdict->details.count; k++) {
            fputs("%0A", stream);
            print_escaped(verdict->details.items[k], IN_MESSAGE, stream);
        }
        fputc('\n', stream);
    }
}

tb_exit tb_exit_for_verdicts(const tb_verdicts *verdicts) {
    tb_check_result worst = tb_worst_result(verdicts, 0);
    return worst == TB_CHECK_BROKEN   ? TB_EXIT_BAD_INPUT
           : worst == TB_CHECK_FAILED ? TB_EXIT_CHECK_FAILED
                                      : TB_EXIT_OK;
}
