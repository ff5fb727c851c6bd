// tumble inspect
#include "cli/console.h"
#include "cli/setup.h"
#include "cli/snapshot.h"
#include "io/results/arrays.h"
#include "io/results/stored_inputs.h"

#include <string.h>
#include <unistd.h>

#define ORDERS                                                                                               \
    "  Enter, n [K]   forward one step, or K\n"                                                              \
    "  b [K]          back one step, or K\n"                                                                 \
    "  g K, t T       go to a step, or a time\n"                                                             \
    "  i              forward to the next impact\n"                                                          \
    "  e              go to the end\n"                                                                       \
    "  q              quit\n"

typedef struct {
    tb_playback *playback;
    long variant;
    bool json;
    bool unchecked; // the results hold a hash that the replay has yet to be compared with
    uint64_t hash;
} inspection;

static const tb_world *world_of(const inspection *s) {
    return &s->playback->batch->worlds[0];
}

// Without --variant it takes the file's first.
static bool find_in_results(inspection *s, const char *path, tb_problems *problems) {
    tb_arrays arrays;
    if (tb_open_arrays(&arrays, path, problems)) {
        tb_array *numbers = tb_find_array(&arrays, "/variant");
        long row = tb_search_rows(&arrays, numbers, (double)s->variant, 0);
        if (s->variant < 0 && row < numbers->rows)
            s->variant = (long)tb_row_value(&arrays, numbers, row);
        if ((s->unchecked = row < numbers->rows && tb_row_value(&arrays, numbers, row) == (double)s->variant))
            memcpy(&s->hash, tb_array_cells(&arrays, tb_find_array(&arrays, "/hash"), row, 0),
                   sizeof s->hash);
        else
            tb_error(problems, TB_NOWHERE,
                     "'%s' has no variant %ld; 'tumble summary' lists those that it has", path, s->variant);
        tb_arrays_are_sound(&arrays, problems);
    }
    tb_close_arrays(&arrays);
    return !problems->errors;
}

static void show(inspection *s, tb_problems *problems) {
    tb_print_snapshot(s->playback, s->variant, s->json);
    if (!s->unchecked || s->playback->end < 0)
        return;
    s->unchecked = false;
    if (s->hash != s->playback->final_hash)
        tb_report(
            problems, TB_WARNING, TB_NOWHERE,
            "this replay does not end with the hash in the results, so it is not the run that they hold; "
            "another release may have written them");
    tb_print_problems(problems, false);
}

static long nearest_step(double steps) {
    return lround(tb_clamp(steps, 0, 2 * TB_MOST_STEPS));
}

static bool has_impact(const tb_world *world) {
    for (int i = 0; i < world->log.impacts.count; i++)
        if (world->log.impacts.items[i].last_step == world->step - 1)
            return true;
    return false;
}

// Returns false if it is not an order.
static bool obey(inspection *s, const char *word, const char *operand) {
    const tb_world *world = world_of(s);
    double number = 1, now = (double)world->step;
    if (*operand && !tb_read_number(operand, &number))
        return false;
    if (tb_equal(word, "i") || tb_equal(word, "impact")) {
        while (tb_seek(s->playback, world->step + 1) && !has_impact(world))
            continue;
        return true;
    }
    double target = !*word || tb_equal(word, "n") || tb_equal(word, "next")     ? now + number
                    : tb_equal(word, "b") || tb_equal(word, "back")             ? now - number
                    : tb_equal(word, "e") || tb_equal(word, "end")              ? INFINITY
                    : *operand && (tb_equal(word, "g") || tb_equal(word, "go")) ? number
                    : *operand && (tb_equal(word, "t") || tb_equal(word, "time"))
                        ? number * world->model->settings.rate
                        : NAN;
    if (!isnan(target))
        tb_seek(s->playback, nearest_step(target));
    return !isnan(target);
}

static void converse(inspection *s, tb_problems *problems) {
    char *line = NULL;
    size_t capacity = 0;
    for (;;) {
        if (isatty(STDIN_FILENO))
            fputs("\nEnter steps, b goes back, ? helps, q quits> ", stderr);
        fflush(stderr);
        char word[32] = "", operand[64] = "";
        if (getline(&line, &capacity, stdin) < 0)
            break;
        sscanf(line, "%31s %63s", word, operand);
        if (tb_equal(word, "q") || tb_equal(word, "quit"))
            break;
        if (!obey(s, word, operand)) {
            fputs(ORDERS, stderr);
            continue;
        }
        fputs(s->json ? "" : "\n", stdout);
        show(s, problems);
    }
    free(line);
}

static bool go_to_start(inspection *s, const tb_arguments *arguments, tb_problems *problems) {
    enum { CHEAP_BODY_SUBSTEPS = 1000000 };
    const tb_model *model = world_of(s)->model;
    const char *time = tb_option_value(arguments, "time");
    long step = 0;
    double seconds = 0;
    if (time && tb_option_value(arguments, "step"))
        return tb_error(problems, TB_NOWHERE, "give --step or --time, not both");
    if (time && !(tb_read_number(time, &seconds) && seconds >= 0))
        return tb_error(problems, TB_NOWHERE, "--time takes seconds, 0 or more, not '%s'", time);
    if (!tb_whole_option(arguments, "step", 0, (long)TB_MOST_STEPS, &step, problems))
        return false;
    step = time ? nearest_step(seconds * model->settings.rate) : step;
    // Only the end tells whether the replay is faithful, and for most variants that takes a moment.
    if ((double)model->steps * model->bodies.count * model->settings.substeps <= CHEAP_BODY_SUBSTEPS)
        tb_seek(s->playback, model->steps);
    long end = model->steps;
    if (step <= end && tb_seek(s->playback, step))
        return true;
    end = s->playback->end < 0 ? end : s->playback->end;
    return tb_error(problems, TB_NOWHERE, "there is no step %ld: variant %ld ends by step %ld (t = %.6g s)",
                    step, s->variant, end, (double)end / model->settings.rate);
}

static tb_exit inspect(tb_arguments *arguments, tb_problems *problems) {
    const char *path = arguments->operands.items[0];
    int json = tb_json_option(arguments, problems);
    inspection s = {.variant = -1, .json = json > 0};
    const tb_engine *engine = tb_choose_engine(arguments, problems);
    if (json < 0 || !engine ||
        !tb_whole_option(arguments, "variant", 0, TB_MOST_VARIANTS, &s.variant, problems) ||
        (tb_looks_like_results(path) && !find_in_results(&s, path, problems)))
        return TB_EXIT_BAD_INPUT;
    tb_scene_request request = {.path = path, .sets = tb_option_values(arguments, "set")};
    tb_scene *scene = tb_load_scene(&request, problems);
    s.variant = s.variant < 0 ? 0 : s.variant;
    s.unchecked &= !request.sets.count;
    bool ready = scene && (s.variant < scene->sweep.variants ||
                           tb_error(problems, TB_NOWHERE, "there is no variant %ld; this sweep has 0 to %ld",
                                    s.variant, scene->sweep.variants - 1));
    if (ready) {
        s.playback = tb_playback_create(scene, s.variant, engine);
        if ((ready = go_to_start(&s, arguments, problems)))
            show(&s, problems);
        if (ready && tb_option_value(arguments, "interactive"))
            converse(&s, problems);
        tb_playback_free(s.playback);
    }
    tb_scene_free(scene);
    return ready ? TB_EXIT_OK : TB_EXIT_BAD_INPUT;
}

static const tb_option OPTIONS[] = {
    {"variant", 0, "N", "Default: the first"},
    {"step", 0, "K", "Default: 0, the start"},
    {"time", 0, "T", "The step nearest to this many seconds"},
    {"interactive", 'i', NULL, "Then take orders from standard input"},
    {"set", 0, "KEY=VALUE", "Override a parameter or a path"},
    {"simd", 0, "SET", "auto (default), scalar, sse2, avx2, avx512 or neon"},
    {"format", 0, "FORMAT", "table (default) or json"},
    {0},
};

const tb_command TB_INSPECT_COMMAND = {
    .name = "inspect",
    .operands = "RESULTS",
    .summary = "Replay one variant to any step, and print its whole state.",
    .details = "It prints bodies, contacts, joints, impacts, events and the ledger, whatever\n"
               "was recorded. A scene can stand in for results. The orders under -i are:\n\n" ORDERS "\n"
               "  tumble inspect toss.h5 --variant 7 --time 0.5 -i",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS,
    .run = inspect,
};
