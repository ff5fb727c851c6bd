#include "analysis/report/payload.h"

#include "io/results/piece.h"
#include "io/text/quoting.h"

#include <string.h>

enum { MOST_FAILURES = 1000, MOST_SCENE_BYTES = 200000 };

static void put_false_overall(tb_payload *payload, const tb_showing *showing) {
    tb_names untrue = tb_false_overall(&showing->results->arena, showing->results);
    for (int i = 0; i < untrue.list.count; i++)
        tb_put_text(payload, NULL, untrue.list.items[i]);
}

static void put_scene(tb_payload *payload, const tb_showing *showing, tb_problems *problems) {
    const tb_scene *scene = showing->scene;
    const tb_node *description = scene ? tb_lookup(scene->document, "description") : NULL;
    tb_text yaml = {0};
    tb_append(&yaml, "", 0);
    if (scene)
        tb_write_yaml(scene->document, false, &yaml);
    else
        tb_report(problems, TB_WARNING, TB_NOWHERE, "no replays, since the scene in '%s' cannot be built: %s",
                  showing->results->path, tb_scene_fault(showing));
    tb_put_text(payload, "description", description ? description->text : "");
    tb_put_text(payload, "scene", yaml.count <= MOST_SCENE_BYTES ? yaml.items : "# Too long to show here.");
    tb_put_number(payload, "sweepVariants",
                  (double)(scene ? scene->sweep.variants : showing->results->variants));
    tb_put_texts(payload, "bodies", scene ? scene->body_names : NULL, scene ? scene->extent.bodies : 0);
    tb_put_texts(payload, "joints", scene ? scene->joint_names : NULL, scene ? scene->extent.joints : 0);
    tb_put_open(payload, "warnings", '[');
    for (int i = 0; i < showing->remarks.list.count; i++)
        if (showing->remarks.list.items[i].severity != TB_NOTE)
            tb_put_text(payload, NULL, showing->remarks.list.items[i].message);
    tb_put_close(payload, ']');
    tb_put_open(payload, "falseOverall", '[');
    if (scene)
        put_false_overall(payload, showing);
    tb_put_close(payload, ']');
    free(yaml.items);
}

static bool put_failures(tb_payload *payload, const tb_results *results, tb_arena *arena,
                         tb_problems *problems) {
    tb_excerpt variants = {0}, messages = {0};
    if (tb_find_excerpt(results, "failures/variant", arena, &variants) &&
        tb_find_excerpt(results, "failures/message", arena, &messages) && messages.is_text &&
        !variants.is_text) {
        tb_window first = {.count =
                               variants.lengths[0] < MOST_FAILURES ? variants.lengths[0] : MOST_FAILURES};
        if (!tb_read_excerpt(results, &variants, first, arena, problems) ||
            !tb_read_excerpt(results, &messages, first, arena, problems))
            return false;
    }
    tb_put_array(payload, "failedVariants", variants.numbers, variants.count, true);
    tb_put_texts(payload, "failureMessages", messages.texts, messages.count);
    return true;
}

static bool put_file(tb_payload *payload, const tb_report_side *side, tb_problems *problems) {
    const tb_results *results = side->showing.results;
    double statuses[TB_FAILED + 1] = {0};
    for (long row = 0; row < results->variants; row++)
        statuses[(int)side->table.numbers[TB_STATUS_COLUMN][row]]++;
    tb_put_open(payload, NULL, '{');
    tb_put_text(payload, "name", tb_base_name(results->path));
    tb_put_number(payload, "variants", (double)results->variants);
    tb_put_array(payload, "statuses", statuses, TB_COUNT(statuses), true);
    put_scene(payload, &side->showing, problems);
    tb_put_open(payload, "overall", '[');
    for (int i = 0; i < results->overall.count; i++) {
        tb_put_open(payload, NULL, '{');
        tb_put_text(payload, "name", results->overall.items[i].name);
        tb_put_text(payload, "unit", results->overall.items[i].unit);
        tb_put_number(payload, "value", results->overall.items[i].value);
        tb_put_close(payload, '}');
    }
    tb_put_close(payload, ']');
    tb_arena arena = {0};
    tb_excerpt kinds = {0};
    bool read = put_failures(payload, results, &arena, problems) &&
                tb_read_axis(results, "events/kinds", true, &arena, &kinds, problems);
    tb_put_texts(payload, "eventKinds", kinds.texts, read ? kinds.count : 0);
    tb_put_close(payload, '}');
    tb_arena_free(&arena);
    return read;
}

// The policy makes the browser itself hold the page to its promise of using no network.
static void write_head(const tb_report_plan *plan, FILE *file) {
    tb_text title = {0};
    tb_quote_for_html(&title, tb_base_name(plan->sides[0].showing.results->path));
    fprintf(file,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n" TB_REPORT_MARK " " TB_VERSION
            "\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src "
            "'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n<title>%s - tumble report</title>\n<body>\n"
            "<noscript>This report needs JavaScript. Save it, and open it in a browser.</noscript>\n",
            title.items);
    free(title.items);
}

bool tb_write_report(const tb_report_plan *plan, const char *page, FILE *file, tb_problems *problems) {
    tb_payload payload = {0};
    bool read = true;
    tb_put_open(&payload, NULL, '{');
    tb_put_text(&payload, "version", TB_VERSION);
    if (plan->objective >= 0)
        tb_put_text(&payload, "tuning", plan->maximized ? "maximize" : "minimize");
    tb_put_open(&payload, "files", '[');
    for (int i = 0; read && i < plan->side_count; i++)
        read = put_file(&payload, &plan->sides[i], problems);
    tb_put_close(&payload, ']');
    tb_put_variant_table(&payload, plan);
    read =
        read && tb_put_replays(&payload, plan, problems) &&
        (!payload.too_large ||
         tb_error(problems, TB_NOWHERE, "the report is past the limit of %s of data; ask for fewer replays",
                  tb_size_text((double)TB_MOST_PAYLOAD_BYTES).text));
    tb_put_close(&payload, '}');
    if (read) {
        write_head(plan, file);
        tb_write_payload(&payload, file);
        fprintf(file, "%s</body>\n</html>\n", page);
    }
    tb_payload_free(&payload);
    return read;
}
