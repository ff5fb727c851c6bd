#include "io/scene/sample_reader.h"

#include "sim/base/random.h"

// Choices that are all numbers are patched into a variable. Any others need their node in every row.
static bool read_choices(const tb_form_context *context, const tb_node *list, const char *path, long rows,
                         tb_sampled_key *key, tb_sweep_column *column) {
    int count = list->children.count;
    double *numbers = tb_arena_take(context->arena, (size_t)count, sizeof *numbers);
    if (!count)
        return tb_error(context->problems, list->where, "%s: there is nothing to choose from", path);
    key->distribution = TB_CHOICE;
    key->second = count;
    for (int i = 0; i < count && column->kind == TB_NUMBERS; i++) {
        tb_dimension found;
        if (!tb_constant_of(list->children.items[i]->text, &numbers[i], &found))
            column->kind = TB_CHOICES;
        else if (!tb_widen_dimension(&column->dimension, found))
            return tb_error(context->problems, list->children.items[i]->where,
                            "%s: the numbers are in different kinds of unit", path);
    }
    if (column->kind == TB_NUMBERS) {
        key->choices = numbers;
        return true;
    }
    column->nodes = tb_arena_take(context->arena, (size_t)rows, sizeof(tb_node *));
    for (long row = 0; row < rows; row++)
        column->nodes[row] = list->children.items[(int)tb_sampled_value(key, row)];
    return true;
}

static bool cut_normal(tb_constant_scope *constants, const tb_node *within, const char *path,
                       tb_sampled_key *key, tb_sweep_column *column) {
    double ends[2] = {0};
    if (!tb_read_pair(constants, within, path, "'within: [low, high]'", ends, &column->dimension))
        return false;
    key->least = ends[0];
    key->most = ends[1];
    key->from = tb_normal_probability((ends[0] - key->first) / key->second);
    key->to = tb_normal_probability((ends[1] - key->first) / key->second);
    return key->to - key->from > 1e-9 ||
           tb_error(constants->context.problems, within->where,
                    "%s: 'within' must rise, and hold some of the distribution", path);
}

static bool read_numeric(tb_constant_scope *constants, const tb_distribution_spec *spec, const char *path,
                         tb_sampled_key *key, tb_sweep_column *column) {
    const tb_node *node = spec->uniform ? spec->uniform : spec->normal ? spec->normal : spec->log_uniform;
    double pair[2] = {0};
    if (!tb_read_pair(constants, node, path, spec->normal ? "[mean, deviation]" : "[low, high]", pair,
                      &column->dimension))
        return false;
    key->distribution = spec->uniform ? TB_UNIFORM : spec->normal ? TB_NORMAL : TB_LOG_UNIFORM;
    key->first = pair[0];
    key->second = pair[1];
    const char *fault = spec->normal        ? (pair[1] < 0 ? "the deviation cannot be negative" : NULL)
                        : pair[0] > pair[1] ? "the low end must come first"
                        : spec->log_uniform && pair[0] <= 0 ? "'log_uniform' needs ends above 0"
                                                            : NULL;
    if (fault)
        return tb_error(constants->context.problems, node->where, "%s: %s", path, fault);
    return !spec->within || cut_normal(constants, spec->within, path, key, column);
}

bool tb_read_sampled_key(tb_constant_scope *constants, const tb_sample_spec *sample, uint64_t seed, int place,
                         tb_sweep_column *column) {
    const tb_form_context *context = &constants->context;
    const tb_node *entry = sample->of->children.items[place];
    const char *path = tb_format(context->arena, "sweep.sample.of.%s", column->key);
    tb_form form = tb_compile_form(context, &TB_DISTRIBUTION_SECTION, entry, path);
    const tb_distribution_spec *spec = form.prototype;
    if (form.broken)
        return false;
    if (!!spec->uniform + !!spec->log_uniform + !!spec->normal + !!spec->choice != 1)
        return tb_error(context->problems, entry->where,
                        "%s: give exactly one of uniform, log_uniform, normal and choice", path);
    if (spec->within && !spec->normal)
        return tb_error(context->problems, tb_key_location(spec->within), "%s: only 'normal' takes 'within'",
                        path);
    tb_sampled_key *key = tb_arena_take(context->arena, 1, sizeof *key);
    *key = (tb_sampled_key){.method = sample->method,
                            .count = (long)sample->count,
                            .place = place,
                            .keys = sample->of->children.count,
                            .seed = tb_mix_text(tb_mix(0, seed), column->key),
                            .to = 1,
                            .least = -INFINITY,
                            .most = INFINITY};
    for (int i = 0; i < (key->method == TB_SALTELLI ? 2 : key->method == TB_SOBOL); i++)
        key->axes[i] = tb_make_sobol_axis(place + i * key->keys, tb_mix(key->seed, (uint64_t)i));
    column->sampled = key;
    return spec->choice ? read_choices(context, spec->choice, path, (long)tb_sample_rows(sample), key, column)
                        : read_numeric(constants, spec, path, key, column);
}
