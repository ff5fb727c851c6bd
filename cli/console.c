#include "cli/console.h"

#include "cli/command.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool on_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && tb_equal(terminal, "dumb"));
}

static const char *colour(const char *code) {
    const char *refusal = getenv("NO_COLOR");
    return on_terminal() && !(refusal && *refusal) ? code : "";
}

// A message may quote a file, whose control characters must not reach the terminal.
static void print_plain(const char *text) {
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? ' ' : *text, stderr);
}

static void print_problem(const tb_problem *problem) {
    static const char *const NAMES[] = {"note", "warning", "error"}, *const COLOURS[] = {"\033[1;36m",
                                                                                         "\033[1;33m",
                                                                                         "\033[1;31m"};
    fputs(colour("\033[1m"), stderr);
    print_plain(problem->path ? problem->path : "tumble");
    if (problem->line)
        fprintf(stderr, ":%d:%d", problem->line, problem->column);
    fprintf(stderr, ": %s%s:%s ", colour(COLOURS[problem->severity]), NAMES[problem->severity],
            colour("\033[0m"));
    print_plain(problem->message);
    fputc('\n', stderr);
    if (problem->excerpt && problem->severity != TB_NOTE)
        fprintf(stderr, "%5d | %s\n      | %*s%s^%s\n", problem->line, problem->excerpt, problem->caret, "",
                colour(COLOURS[problem->severity]), colour("\033[0m"));
}

static bool comes_before(const tb_problem *a, const tb_problem *b) {
    return a->line && b->line && tb_equal(a->path, b->path) &&
           (a->line < b->line || (a->line == b->line && a->column < b->column));
}

void tb_print_problems(tb_problems *problems, bool quiet) {
    tb_problem *list = problems->list.items;
    for (int i = 1; i < problems->list.count; i++)
        for (int k = i; k > 0 && comes_before(&list[k], &list[k - 1]); k--) {
            tb_problem earlier = list[k];
            list[k] = list[k - 1];
            list[k - 1] = earlier;
        }
    fflush(stdout);
    for (int i = 0; i < problems->list.count; i++)
        if (!quiet || list[i].severity == TB_ERROR || (list[i].severity == TB_NOTE && problems->errors))
            print_problem(&list[i]);
    if (problems->omitted)
        fprintf(stderr, "tumble: and %d more problems\n", problems->omitted);
    fflush(stderr);
    problems->list.count = problems->omitted = 0;
}

double tb_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

tb_progress tb_start_progress(double total_variants, bool quiet) {
    return (tb_progress){
        .total = total_variants, .started = tb_now(), .drawn = tb_now(), .enabled = !quiet && on_terminal()};
}

void tb_show_progress(tb_progress *progress, double done) {
    enum { WIDTH = 24 };
    double now = tb_now();
    if (!progress->enabled || now - progress->drawn < 0.1 || done <= 0)
        return;
    progress->drawn = now;
    progress->visible = true;
    char bar[WIDTH + 1] = {0};
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i < WIDTH * done / progress->total ? '#' : '-';
    double rate = done / (now - progress->started);
    long left = (long)((progress->total - done) / rate + 0.999);
    fprintf(stderr, "\r[%s] %3.0f%%  %.*f variants/s  %ld:%02ld left    ", bar, 100 * done / progress->total,
            rate < 100 ? 2 : 0, rate, left / 60, left % 60);
    fflush(stderr);
}

void tb_end_progress(tb_progress *progress) {
    if (progress->visible)
        fprintf(stderr, "\r%72s\r", "");
    fflush(stderr);
    progress->visible = false;
}

static _Atomic(const char *) unfinished_file;

void tb_remove_if_aborted(const char *path) {
    unfinished_file = path;
}

static _Atomic(const char *) parting_advice;

void tb_say_if_aborted(const char *advice) {
    parting_advice = advice;
}

static void say(const char *text) {
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written; // there is nowhere left to report a failure
}

// Files are safe from a kill at any moment, so there is nothing to wait for.
static _Noreturn void abandon(const char *message, int status) {
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&ending)) // another thread has the last word
        pause();
    const char *path = unfinished_file, *advice = parting_advice;
    if (path)
        unlink(path);
    say(message);
    if (advice) {
        say("tumble: the finished variants are kept; ");
        say(advice);
        say("\n");
    }
    _exit(status);
}

static void on_signal(int number) {
    abandon("\ntumble: interrupted; any earlier results are untouched\n", 128 + number);
}

void tb_handle_signals(void) {
    struct sigaction action = {.sa_handler = on_signal}, hangup;
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) // as under nohup
        sigaction(SIGHUP, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error like a full disk
}

void tb_out_of_memory(size_t bytes) {
    (void)bytes;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    abandon("tumble: error: out of memory; try fewer threads, or a smaller scene\n", TB_EXIT_SYSTEM);
}
