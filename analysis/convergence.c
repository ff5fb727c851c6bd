#include "analysis/convergence.h"

#include "analysis/run/outcome.h"
#include "analysis/run/runner.h"
#include "io/scene/builder.h"

#include <time.h>

tb_resolution tb_own_resolution(const tb_convergence *study) {
    tb_builder builder = tb_make_builder(study->original, NULL);
    tb_model model = {0};
    tb_build_model(&builder, tb_selected_variant(study->selection, 0), &model);
    tb_resolution own = {.rate = model.settings.rate, .substeps = model.settings.substeps};
    tb_model_free(&model);
    tb_builder_free(&builder);
    return own;
}

static double cost_of(const tb_resolution *resolution) {
    return resolution->rate * resolution->substeps;
}

void tb_add_resolution(tb_convergence *study, double rate, int substeps) {
    tb_resolution added = {.rate = rate, .substeps = substeps};
    for (int i = 0; i < study->resolutions.count; i++)
        if (study->resolutions.items[i].rate == rate && study->resolutions.items[i].substeps == substeps)
            return;
    TB_ARENA_PUSH(&study->arena, study->resolutions, added);
    for (tb_resolution *at = &study->resolutions.items[study->resolutions.count - 1];
         at > study->resolutions.items &&
         (cost_of(at - 1) > cost_of(at) || (cost_of(at - 1) == cost_of(at) && at[-1].rate > at->rate));
         at--) {
        at[0] = at[-1];
        at[-1] = added;
    }
}

void tb_convergence_free(tb_convergence *study) {
    for (int i = 0; i < study->answers.count; i++)
        free(study->answers.items[i].finest.items);
    tb_arena_free(&study->arena);
}

typedef struct {
    double squares, finest_squares, count;
    long mismatched; // a number in one run and not in the other
    int next;        // among the finest's values
} comparison;

typedef struct {
    tb_convergence *study;
    tb_resolution *resolution;
    bool is_finest;
    double done, share; // of the study's work: before this run, and in it
    comparison *comparisons;
    tb_outcome outcome;
    tb_problems *problems;
} pass;

static void compare(pass *p, int index, double value) {
    tb_answer *answer = &p->study->answers.items[index];
    comparison *c = &p->comparisons[index];
    tb_moments_add(&p->resolution->values[index], value);
    if (p->is_finest)
        TB_PUSH(answer->finest, value);
    double finest = answer->finest.items[c->next++];
    if (!isfinite(value) || !isfinite(finest)) {
        c->mismatched += !isfinite(value) != !isfinite(finest);
        return;
    }
    c->squares += fabs(value - finest) > p->study->least_difference ? (value - finest) * (value - finest) : 0;
    c->finest_squares += finest * finest;
    c->count++;
}

// A value that only one run has counts as wrong by the whole of its typical size.
static double distance_of(const comparison *c) {
    double count = c->count + (double)c->mismatched;
    return count == 0 ? NAN
                      : sqrt(((c->squares > 0 ? c->squares / c->finest_squares * c->count : 0) +
                              (double)c->mismatched) /
                             count);
}

static bool take_piece(void *context, tb_piece *piece) {
    pass *p = context;
    const tb_layout *layout = piece->layout;
    tb_outcome_add(&p->outcome, piece);
    for (int i = 0; p->study->fail_fast && i < piece->count; i++)
        if ((p->study->failed_fast = piece->statuses[i] == TB_FAILED))
            return tb_error(p->problems, TB_NOWHERE, "variant %ld at rate %g with %d substep%s: %s",
                            (long)piece->variants[i], p->resolution->rate, p->resolution->substeps,
                            tb_plural(p->resolution->substeps), piece->messages[i].items);
    for (int i = 0; i < p->study->answers.count; i++) {
        int dataset = p->study->answers.items[i].dataset;
        if (dataset < 0)
            continue;
        dataset += layout->first_metric; // the final positions follow the metrics
        for (int k = 0; k < piece->count * layout->values.items[dataset].width; k++)
            compare(p, i, tb_piece_values(piece, dataset, 0)[k]);
    }
    return true;
}

static void show_progress(void *context, double done) {
    const pass *p = context;
    p->study->progress(p->study->context, p->done * (double)p->study->selection->count + p->share * done);
}

static void simulate(pass *p, tb_scene *scene, tb_problems *problems) {
    tb_convergence *study = p->study;
    tb_resolution *resolution = p->resolution;
    int energy = tb_add_hidden_figure(scene,
                                      "mean(abs(final(energy.residual)) + final(energy.solver_gain)) / "
                                      "max(mean(max(energy.kinetic)), 1e-9)",
                                      problems);
    int penetration = tb_add_hidden_figure(scene, "max(max(penetration))", problems);
    tb_layout layout = tb_plan_layout(scene, study->selection->count);
    p->outcome = tb_make_outcome(scene);
    clock_t started = clock();
    tb_run_sweep(&(tb_run){.layout = &layout,
                           .selection = study->selection,
                           .engine = study->engine,
                           .threads = study->threads,
                           .spool_folder = ".",
                           .take = take_piece,
                           .progress = show_progress,
                           .context = p});
    resolution->cpu_seconds = (double)(clock() - started) / CLOCKS_PER_SEC;
    tb_problems unheard = {0};
    tb_outcome_finish(&p->outcome, &unheard);
    tb_problems_free(&unheard);
    resolution->energy_error = p->outcome.overall[energy];
    resolution->penetration = p->outcome.overall[penetration];
    resolution->failed = p->outcome.statuses[TB_FAILED];
    for (int i = 0; !study->failed_fast && i < study->answers.count; i++) {
        if (study->answers.items[i].figure >= 0)
            compare(p, i, p->outcome.overall[study->answers.items[i].figure]);
        resolution->distances[i] = distance_of(&p->comparisons[i]);
    }
    tb_outcome_free(&p->outcome);
    tb_layout_free(&layout);
}

static tb_scene *load_at(tb_convergence *study, const tb_resolution *resolution, tb_problems *problems) {
    tb_arena *arena = &study->arena;
    const char *sets[] = {tb_format(arena, "world.rate=%s", tb_exact_number(resolution->rate).text),
                          tb_format(arena, "world.substeps=%d", resolution->substeps), "record=false"};
    tb_scene_request request = {.path = study->request.path, .sweeps = study->request.sweeps};
    for (int i = 0; i < study->request.sets.count + TB_COUNT(sets); i++)
        TB_ARENA_PUSH(arena, request.sets,
                      i < study->request.sets.count ? study->request.sets.items[i]
                                                    : sets[i - study->request.sets.count]);
    return tb_load_scene(&request, problems);
}

static bool run_at(pass *p, tb_resolution *resolution, double total_cost, tb_problems *problems) {
    tb_convergence *study = p->study;
    size_t answers = (size_t)study->answers.count;
    tb_scene *scene = load_at(study, resolution, problems);
    if (!scene)
        return false;
    p->resolution = resolution;
    p->done += p->share;
    p->share = cost_of(resolution) / total_cost;
    p->comparisons = tb_arena_take(&study->arena, answers, sizeof *p->comparisons);
    resolution->distances = tb_arena_take(&study->arena, answers, sizeof(double));
    resolution->values = tb_arena_take(&study->arena, answers, sizeof(tb_moments));
    bool alike = scene->sweep.variants == study->original->sweep.variants &&
                 scene->extent.bodies == study->original->extent.bodies;
    if (alike)
        simulate(p, scene, problems);
    tb_scene_free(scene);
    p->is_finest = false;
    return alike ? !study->failed_fast
                 : tb_error(problems, TB_NOWHERE,
                            "the sweep depends on the rate or the substeps; fix them with --set");
}

static void list_answers(tb_convergence *study) {
    const tb_measures *measures = &study->original->measures;
    for (int i = 0; i < measures->metrics.count; i++)
        TB_ARENA_PUSH(&study->arena, study->answers,
                      (tb_answer){.name = measures->metrics.items[i].name, .dataset = i, .figure = -1});
    for (int i = 0; i < measures->overall.count; i++) {
        const char *name = tb_format(&study->arena, "overall.%s", measures->overall.items[i].name);
        TB_ARENA_PUSH(&study->arena, study->answers, (tb_answer){.name = name, .dataset = -1, .figure = i});
    }
    if (!study->answers.count)
        TB_ARENA_PUSH(&study->arena, study->answers, (tb_answer){.name = "final.position", .figure = -1});
}

// An answer may depend on the rate alone, as a time does, so the finest has a neighbour in each direction.
static const tb_resolution *further_neighbour(const tb_convergence *study, int index) {
    const tb_resolution *finest = &study->resolutions.items[study->resolutions.count - 1];
    const tb_resolution *slower = NULL, *fewer = NULL;
    for (const tb_resolution *run = study->resolutions.items; run < finest; run++) {
        slower = run->substeps == finest->substeps ? run : slower;
        fewer = run->rate == finest->rate ? run : fewer;
    }
    if (slower && fewer)
        return slower->distances[index] < fewer->distances[index] ? fewer : slower;
    return finest - 1;
}

static void judge(tb_convergence *study, int index) {
    tb_answer *answer = &study->answers.items[index];
    const tb_resolution *finest = &study->resolutions.items[study->resolutions.count - 1],
                        *next = further_neighbour(study, index);
    double distance = answer->distance = next->distances[index], noise = study->nudged.distances[index];
    answer->verdict = isnan(distance)                                      ? TB_UNDEFINED
                      : noise > study->tolerance && noise > 0.1 * distance ? TB_CHAOTIC
                      : distance <= study->tolerance                       ? TB_CONVERGED
                                                                           : TB_UNCONVERGED;
    const tb_moments *a = &finest->values[index], *b = &next->values[index];
    double error =
        sqrt(a->squares / (double)(a->count * a->count) + b->squares / (double)(b->count * b->count));
    answer->mean_agrees =
        study->selection->count >= 10 && answer->figure < 0 &&
        fabs(tb_mean(a) - tb_mean(b)) <= tb_max(TB_NORMAL_95 * error, study->tolerance * fabs(tb_mean(a)));
}

bool tb_study_convergence(tb_convergence *study, tb_problems *problems) {
    tb_resolution *all = study->resolutions.items, *finest = &all[study->resolutions.count - 1];
    study->nudged = (tb_resolution){.rate = finest->rate * (1 - 1e-6), .substeps = finest->substeps};
    double cost = cost_of(&study->nudged);
    for (int i = 0; i < study->resolutions.count; i++)
        cost += cost_of(&all[i]);
    list_answers(study);
    tb_scene *coarsest = load_at(study, all, problems); // so that one with no steps is refused at once
    bool going = coarsest;
    tb_scene_free(coarsest);
    pass p = {.study = study, .is_finest = true, .problems = problems};
    for (int i = study->resolutions.count - 1; going && i >= 0; i--)
        going = run_at(&p, &all[i], cost, problems);
    if (!going || !run_at(&p, &study->nudged, cost, problems))
        return false;
    int judged = 0;
    for (int k = 0; k < study->answers.count; k++) {
        judge(study, k);
        judged += study->answers.items[k].verdict <= TB_UNCONVERGED;
    }
    study->cheapest = -1;
    for (int i = study->resolutions.count - 1; i >= 0; i--) {
        all[i].within = judged && all[i].failed <= finest->failed;
        for (int k = 0; k < study->answers.count; k++)
            all[i].within &=
                study->answers.items[k].verdict == TB_CHAOTIC || !(all[i].distances[k] > study->tolerance);
        study->cheapest = all[i].within && &all[i] != finest ? i : study->cheapest;
    }
    return true;
}
