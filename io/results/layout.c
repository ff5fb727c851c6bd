#include "io/results/layout.h"

#include "sim/observe/ledger.h"

static void add(tb_datasets *datasets, size_t *total, tb_dataset dataset) {
    dataset.bodies = dataset.axis ? dataset.bodies : 1;
    dataset.width =
        dataset.components < 0 ? 0 : dataset.bodies * (dataset.components ? dataset.components : 1);
    dataset.offset = *total;
    *total += (size_t)dataset.width;
    TB_PUSH(*datasets, dataset);
}

static tb_dataset of_bodies(const char *group, const char *axis, int bodies, tb_body_quantity quantity) {
    static const char *const NAMES[] = {"position", "rotation", "velocity", "angular_velocity",
                                        "contact_force"};
    static const char *const UNITS[] = {"m", "1", "m/s", "rad/s", "N"};
    return (tb_dataset){.group = group,
                        .name = NAMES[quantity],
                        .unit = UNITS[quantity],
                        .axis = axis,
                        .bodies = bodies,
                        .components = quantity == TB_ROTATION ? 4 : 3,
                        .is_rotation = quantity == TB_ROTATION};
}

static void plan_values(tb_layout *layout) {
    const tb_scene *scene = layout->scene;
    for (int i = 0; i < scene->reported.count; i++) {
        const tb_reported_value *value = &scene->reported.items[i];
        add(&layout->values, &layout->value_count,
            (tb_dataset){.group = "parameters",
                         .name = value->name,
                         .unit = value->unit,
                         .components = value->length});
    }
    layout->first_metric = layout->values.count;
    for (int i = 0; i < scene->measures.metrics.count; i++) {
        const tb_metric *metric = &scene->measures.metrics.items[i];
        add(&layout->values, &layout->value_count,
            (tb_dataset){.group = "metrics", .name = metric->name, .unit = metric->unit});
    }
    layout->first_final = layout->values.count;
    for (tb_body_quantity quantity = TB_POSITION; quantity <= TB_SPIN; quantity++)
        add(&layout->values, &layout->value_count,
            of_bodies("final", "body", scene->extent.bodies, quantity));
}

static void plan_joints_and_probes(tb_layout *layout) {
    // A joint's position is an angle or a length, so it has no one unit.
    static const char *const OF_JOINTS[][2] = {
        {"position", ""}, {"force", "N"}, {"torque", "N*m"}, {"error", "m"}};
    const tb_scene *scene = layout->scene;
    layout->first_joint = scene->recording.joints ? layout->series.count : -1;
    for (int i = 0; scene->recording.joints && i < TB_COUNT(OF_JOINTS); i++)
        add(&layout->series, &layout->sample_width,
            (tb_dataset){.group = "joints",
                         .name = OF_JOINTS[i][0],
                         .unit = OF_JOINTS[i][1],
                         .axis = "joint",
                         .labels = scene->joint_names,
                         .bodies = scene->extent.joints});
    layout->first_probe = scene->recording.probes ? layout->series.count : -1;
    for (int probe = 0; scene->recording.probes && probe < scene->extent.probes; probe++)
        for (const tb_signal_kind *kind = TB_SIGNAL_KINDS; kind < TB_SIGNAL_KINDS + TB_SIGNAL_KIND_COUNT;
             kind++)
            if (kind->form == TB_OF_PROBE)
                add(&layout->series, &layout->sample_width,
                    (tb_dataset){.group = tb_format(&layout->arena, "probes/%s", scene->probe_names[probe]),
                                 .name = kind->name,
                                 .unit = kind->unit});
}

// Its figures; and along with a trajectory, the positions and rotations on the first client.
static void plan_network(tb_layout *layout) {
    const tb_recording *recording = &layout->scene->recording;
    layout->first_network = recording->network ? layout->series.count : -1;
    for (int i = 0; recording->network && i < TB_NETWORK_FIGURE_COUNT; i++)
        add(&layout->series, &layout->sample_width,
            (tb_dataset){.group = "network", .name = TB_NETWORK_NAMES[i], .unit = TB_NETWORK_UNITS[i]});
    for (tb_body_quantity quantity = TB_POSITION;
         recording->network && recording->trajectory && quantity <= TB_ROTATION; quantity++) {
        tb_dataset dataset = of_bodies("network", "recorded", recording->bodies.count, quantity);
        dataset.single = quantity != TB_POSITION;
        add(&layout->series, &layout->sample_width, dataset);
    }
}

static void plan_series(tb_layout *layout) {
    const tb_recording *recording = &layout->scene->recording;
    tb_datasets *series = &layout->series;
    layout->first_force = layout->first_energy = layout->first_signal = -1;
    for (tb_body_quantity quantity = TB_POSITION; quantity <= TB_CONTACT_FORCE; quantity++) {
        if (!(quantity == TB_CONTACT_FORCE ? recording->forces : recording->trajectory))
            continue;
        tb_dataset dataset = of_bodies("trajectory", "recorded", recording->bodies.count, quantity);
        dataset.single = quantity != TB_POSITION; // which is all the precision that the engine has
        layout->first_force = quantity == TB_CONTACT_FORCE ? series->count : -1;
        add(series, &layout->sample_width, dataset);
    }
    if (recording->energy) {
        layout->first_energy = series->count;
        for (int term = 0; term < TB_ENERGY_COUNT; term++)
            add(series, &layout->sample_width,
                (tb_dataset){.group = "energy", .name = TB_ENERGY_NAMES[term], .unit = "J"});
        add(series, &layout->sample_width,
            (tb_dataset){.group = "momentum", .name = "linear", .unit = "kg*m/s", .components = 3});
        add(series, &layout->sample_width,
            (tb_dataset){.group = "momentum", .name = "angular", .unit = "kg*m^2/s", .components = 3});
    }
    plan_joints_and_probes(layout);
    plan_network(layout);
    layout->first_signal = recording->signals.count ? series->count : -1;
    for (int i = 0; i < recording->signals.count; i++)
        add(series, &layout->sample_width,
            (tb_dataset){.group = "signals",
                         .name = recording->signals.items[i].name,
                         .unit = recording->signals.items[i].unit});
}

// A batch should stay in the second-level cache. Joints and small worlds' pairs take a lane for each world,
// though, and filling the widest lanes is worth some overflow.
static bool is_worth_batching(int worlds, int weight) {
    enum { BODIES_IN_CACHE = 288, WIDEST = 16, SPILL = 2 };
    return worlds * weight <= BODIES_IN_CACHE * (worlds <= WIDEST ? SPILL : 1);
}

// A sweep should have enough pieces to share among many threads. A world with behaviours reads its own model
// in every step, so fewer of those go together.
static int plan_piece_size(const tb_scene *scene, long variants) {
    enum { MOST = 128, ENOUGH_BODIES = 32, ENOUGH_PIECES = 16 };
    int weight = scene->extent.most_shapes > scene->extent.bodies ? scene->extent.most_shapes
                                                                  : scene->extent.bodies,
        most = scene->eventful ? MOST / 4 : MOST, size = 1;
    while (size < most && is_worth_batching(2 * size, weight) &&
           (size * weight < ENOUGH_BODIES || 2L * size * ENOUGH_PIECES <= variants))
        size *= 2;
    return size < variants ? size : (int)variants;
}

tb_layout tb_plan_layout(const tb_scene *scene, long variants) {
    enum { SLAB_BYTES = 4 << 20 };
    tb_layout layout = {.scene = scene, .variants = variants, .piece_size = plan_piece_size(scene, variants)};
    plan_values(&layout);
    plan_series(&layout);
    if (layout.series.count) {
        long samples = scene->recording.samples,
             most = 1 + SLAB_BYTES / (long)(layout.sample_width * sizeof(double) * (size_t)layout.piece_size);
        long slabs = (samples + most - 1) / most;
        layout.slab_samples = (samples + slabs - 1) / slabs;
    }
    return layout;
}

void tb_layout_free(tb_layout *layout) {
    free(layout->values.items);
    free(layout->series.items);
    tb_arena_free(&layout->arena);
}

size_t tb_chunk_bytes(const tb_layout *layout, const tb_dataset *series) {
    return (size_t)layout->piece_size * (size_t)layout->slab_samples * (size_t)series->width *
           tb_number_size(series);
}

double tb_file_bytes(const tb_layout *layout) {
    enum { PER_DATASET = 4096, PER_VARIANT = 17 };
    double samples = (double)layout->scene->recording.samples,
           each = PER_VARIANT + (double)layout->value_count * sizeof(double);
    for (int i = 0; i < layout->series.count; i++)
        each += samples * layout->series.items[i].width * (double)tb_number_size(&layout->series.items[i]);
    double fixed =
        samples * sizeof(double) + (double)PER_DATASET * (layout->values.count + layout->series.count + 24);
    for (int i = 0; i < layout->scene->inputs.files.count; i++)
        fixed += (double)layout->scene->inputs.files.items[i]->source.length;
    return fixed + each * (double)layout->variants;
}

double tb_worker_bytes(const tb_layout *layout) {
    enum { PER_BODY = 1000, PER_SHAPE = 4000 }; // with a few contacts each
    const tb_extent *extent = &layout->scene->extent;
    double samples = (double)layout->sample_width * sizeof(double) * (3.0 * (double)layout->slab_samples + 2);
    return layout->piece_size *
           ((double)PER_BODY * extent->bodies + (double)PER_SHAPE * extent->most_shapes + samples);
}
