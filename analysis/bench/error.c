#include "analysis/bench/bench.h"

#include "io/scene/builder.h"

// Adds the greatest value of a signal, over the steps and the variants, to the overall figures. Returns its
// place among them.
static int add_peak(tb_scene *scene, const char *signal, tb_problems *problems) {
    return tb_add_hidden_figure(scene, tb_format(&scene->arena, "max(max(%s))", signal), problems);
}

tb_solver_error tb_find_solver_error(const tb_trial *trial, tb_problems *problems) {
    tb_scene *scene = trial->scene;
    int penetration = add_peak(scene, "penetration", problems),
        residual = add_peak(scene, "abs(energy.residual)", problems),
        gain = add_peak(scene, "energy.solver_gain", problems),
        kinetic = add_peak(scene, "energy.kinetic", problems), first_gap = kinetic + 1;
    for (int i = 0; i < scene->groups.count; i++) {
        const tb_body_group *group = &scene->groups.items[i];
        if (group->kind == TB_JOINTS && group->range.count)
            add_peak(scene,
                     tb_format(&scene->arena, group->repeated ? "highest(%s.error)" : "%s.error",
                               scene->group_names.list.items[i]),
                     problems);
    }
    tb_outcome outcome = tb_run_trial(trial);
    tb_problems unheard = {0};
    tb_outcome_finish(&outcome, &unheard);
    tb_problems_free(&unheard);
    const double *peaks = outcome.overall;
    tb_solver_error error = {peaks[penetration], NAN, peaks[residual], peaks[gain], peaks[kinetic]};
    for (int i = first_gap; i < scene->measures.overall.count; i++)
        if (isnan(error.joint_gap) || peaks[i] > error.joint_gap)
            error.joint_gap = peaks[i];
    tb_outcome_free(&outcome);
    return error;
}
