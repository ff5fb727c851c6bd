// The shape of a run's results: which datasets there are, and how they are cut into chunks.
//
// It depends on the scene and on how many variants are run, never on threads or lanes, which is what makes
// the file the same bytes everywhere. docs/results.md describes the file.
#ifndef TB_IO_RESULTS_LAYOUT_H
#define TB_IO_RESULTS_LAYOUT_H

#include "io/scene/scene.h"

#define TB_RESULTS_FORMAT "tumble-results"
#define TB_RESULTS_VERSION 1
#define TB_FALSE_EXPECTATIONS "false_expectations" // an attribute of /overall, with one on each line
#define TB_VERSION "0.1.0"

// A dataset with a row for each variant.
typedef struct {
    const char *group, *name, *unit;
    const char *axis; // of its bodies, or NULL
    int bodies;       // 1 without that axis
    int components;   // 0 for a single number
    int width;        // numbers for each body, times the bodies
    size_t offset;    // of its numbers among those of one variant, or of one sample
    bool single;      // stored as float32
    bool is_rotation;
    const char *const *labels; // `bodies` of them, for an axis other than "body" and "recorded"
} tb_dataset;

typedef TB_ARRAY(tb_dataset) tb_datasets;

// The first of the `final` and `trajectory` datasets are these, in this order.
typedef enum { TB_POSITION, TB_ROTATION, TB_VELOCITY, TB_SPIN, TB_CONTACT_FORCE } tb_body_quantity;

typedef struct {
    const tb_scene *scene;
    long variants;
    int piece_size; // variants that are simulated, and stored, together

    // One for each of the scene's reported values, of width 0 where that is text; then the metrics; then the
    // final states.
    tb_datasets values;
    int first_metric, first_final;
    size_t value_count;

    // With a time axis: the trajectory, then energy and momentum, joints, probes, the network and signals.
    tb_datasets series;
    int first_force, first_energy, first_joint, first_probe, first_network,
        first_signal; // -1 for those that are absent
    size_t sample_width;
    long slab_samples; // in one chunk
    tb_arena arena;
} tb_layout;

tb_layout tb_plan_layout(const tb_scene *scene, long variants);
void tb_layout_free(tb_layout *layout);

static inline size_t tb_number_size(const tb_dataset *dataset) {
    return dataset->single ? sizeof(float) : sizeof(double);
}

size_t tb_chunk_bytes(const tb_layout *layout, const tb_dataset *series);

// The file's size without its impacts and events, and without compression.
double tb_file_bytes(const tb_layout *layout);

// About how much memory one thread needs.
double tb_worker_bytes(const tb_layout *layout);

#endif
