#include "analysis/verify/departure.h"

#include "sim/observe/body_state.h"

#include <string.h>

static const struct {
    const char *name;
    size_t offset;
    int components;
} QUANTITIES[] = {
    {"centre", offsetof(tb_body_state, center), 3},
    {"rotation", offsetof(tb_body_state, frame.rotation), 4},
    {"velocity", offsetof(tb_body_state, velocity), 3},
    {"angular_velocity", offsetof(tb_body_state, spin), 3},
};

static bool same_bits(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static bool describe_body(const char *name, const tb_body_state states[2], tb_text *text) {
    for (int q = 0; q < TB_COUNT(QUANTITIES); q++)
        for (int i = 0; i < QUANTITIES[q].components; i++) {
            double values[2];
            for (int side = 0; side < 2; side++)
                memcpy(&values[side], (const char *)&states[side] + QUANTITIES[q].offset + i * sizeof(double),
                       sizeof(double));
            if (same_bits(values[0], values[1]))
                continue;
            tb_appendf(text, ": body '%s', %s.%c, %.17g -> %.17g", name, QUANTITIES[q].name, "xyzw"[i],
                       values[0], values[1]);
            return true;
        }
    return false;
}

static void describe_state(tb_rehearsal *const runs[2], const tb_cast casts[2], tb_text *text) {
    const tb_scene *scene = &runs[0]->scene;
    long step = runs[0]->step > runs[1]->step ? runs[0]->step : runs[1]->step;
    tb_appendf(text, "it departs at step %ld (t = %.6g s)", step,
               (double)step / tb_world_of_member(runs[0], casts[0].member)->model->settings.rate);
    for (int body = 0; body < scene->extent.bodies; body++) {
        tb_body_state states[2];
        for (int side = 0; side < 2; side++)
            states[side] = tb_read_body(tb_batch_of_member(runs[side], casts[side].member),
                                        runs[side]->seats[casts[side].member].world, body);
        if (describe_body(scene->body_names[body], states, text))
            return;
    }
}

static bool describe_metric(tb_rehearsal *const runs[2], const tb_cast casts[2], tb_text *text) {
    const tb_layout *layout = &runs[0]->layout;
    tb_rehearsal_finish(runs[0]);
    tb_rehearsal_finish(runs[1]);
    for (int i = layout->first_metric; i < layout->first_final; i++) {
        double a = *tb_piece_values(runs[0]->piece, i, casts[0].member),
               b = *tb_piece_values(runs[1]->piece, i, casts[1].member);
        if (same_bits(a, b))
            continue;
        tb_appendf(text, "its motion is the same, but not the metric '%s': %.17g -> %.17g",
                   layout->values.items[i].name, a, b);
        return true;
    }
    return false;
}

void tb_find_departure(const tb_layout *layout, const tb_cast casts[2], tb_text *text) {
    tb_rehearsal *runs[2];
    for (int side = 0; side < 2; side++) {
        runs[side] = tb_rehearsal_create(layout, casts[side].staging);
        tb_rehearsal_start(runs[side], casts[side].variants, casts[side].count);
    }
    bool parted = false;
    for (bool going = true; going && !(parted = tb_world_of_member(runs[0], casts[0].member)->hash !=
                                                tb_world_of_member(runs[1], casts[1].member)->hash);) {
        going = tb_rehearsal_step(runs[0]);
        going |= tb_rehearsal_step(runs[1]);
    }
    if (parted)
        describe_state(runs, casts, text);
    else if (!describe_metric(runs, casts, text))
        tb_appendf(text, "it did not happen again on one thread, which points to timing or to the hardware");
    tb_rehearsal_free(runs[0]);
    tb_rehearsal_free(runs[1]);
}
