// tumble check
#include "analysis/surfaces.h"
#include "cli/setup.h"

#include <string.h>

static tb_number_text range_text(const tb_moments *values) {
    tb_number_text text;
    snprintf(text.text, sizeof text.text, values->least == values->greatest ? "%.4g" : "%.4g to %.4g",
             values->least, values->greatest);
    return text;
}

static void print_surfaces(const tb_setup *setup) {
    tb_surfaces surfaces = tb_list_surfaces(setup->scene, &setup->selection);
    int width = (int)strlen("material pair");
    for (int i = 0; i < surfaces.pairs.count; i++)
        width = (int)strlen(surfaces.pairs.items[i].name) > width ? (int)strlen(surfaces.pairs.items[i].name)
                                                                  : width;
    if (surfaces.pairs.count)
        printf("\n%-*s  %-16s  %s\n", width, "material pair", "friction", "restitution");
    for (int i = 0; i < surfaces.pairs.count; i++) {
        const tb_surface_range *pair = &surfaces.pairs.items[i];
        printf("%-*s  %-16s  %s\n", width, pair->name, range_text(&pair->friction).text,
               range_text(&pair->restitution).text);
    }
    if (surfaces.pairs.count && surfaces.variants_seen < setup->selection.count)
        printf("(in %ld of the variants, evenly spread)\n", surfaces.variants_seen);
    tb_arena_free(&surfaces.arena);
}

static void print_facts(const tb_setup *setup) {
    const tb_scene *scene = setup->scene;
    long variants = setup->selection.count;
    printf("%s is valid: %ld variant%s", scene->path, variants, tb_plural(variants));
    if (variants < scene->sweep.variants)
        printf(" of %ld", scene->sweep.variants);
    printf(", %d bod%s, %.6g steps %s\n", scene->extent.bodies, scene->extent.bodies == 1 ? "y" : "ies",
           scene->extent.steps / (double)scene->sweep.variants,
           scene->measures.stop_when.length ? "each at most" : "each on average");
    printf("Output size: about %s%s%s\n", tb_size_text(tb_file_bytes(&setup->layout)).text,
           scene->recording.compress ? " before compression" : "",
           scene->recording.impacts ? ", plus impacts" : "");
    print_surfaces(setup);
}

static tb_exit check(tb_arguments *arguments, tb_problems *problems) {
    tb_setup setup;
    bool valid = tb_set_up(&setup, arguments->operands.items[0], arguments, problems);
    if (valid && !setup.quiet)
        print_facts(&setup);
    tb_setup_free(&setup);
    return valid ? TB_EXIT_OK : TB_EXIT_BAD_INPUT;
}

const tb_command TB_CHECK_COMMAND = {
    .name = "check",
    .operands = "SCENE",
    .summary = "Validate every variant of a scene, without simulating.",
    .details = "Prints the number of variants, the size of the results, and the friction and\n"
               "restitution that each pair of materials ends up with. It takes the options of\n"
               "'run', apart from -o, so that a command can be checked as it stands.",
    .least_operands = 1,
    .most_operands = 1,
    .shared_options = TB_SCENE_OPTIONS,
    .run = check,
};
