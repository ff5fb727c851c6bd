// What is measured and recorded in a run, compiled. Programs that run at every step read signals as inputs;
// reducers, comparisons and metrics each leave their result in a variable.
#ifndef TB_IO_SCENE_MEASURES_H
#define TB_IO_SCENE_MEASURES_H

#include "io/scene/template.h"
#include "sim/observe/signal.h"

typedef enum {
    TB_INITIAL,
    TB_FINAL,
    TB_LEAST,
    TB_GREATEST,
    TB_MEAN,
    TB_RMS,
    TB_INTEGRAL,
    TB_AT,
    TB_FIRST,
    TB_AT_FIRST, // an at() whose time is the result of a first()
    TB_AT_LATE   // one whose time is known only at the end
} tb_reducer_kind;

typedef struct {
    tb_reducer_kind kind;
    tb_program signal;
    tb_program time; // for the kinds of at()
    int variable;
} tb_reducer;

typedef struct {
    const char *name;
    tb_program program; // empty where a comparison sets the variable
    int variable;
    tb_dimension dimension;
    const char *unit;
    bool early; // it is known from the start of the run
} tb_metric;

typedef enum {
    TB_SHARE,
    TB_AVERAGE_OF,
    TB_LOWEST_OF,
    TB_HIGHEST_OF,
    TB_DEVIATION,
    TB_QUANTILE
} tb_statistic_kind;

// A figure across the variants.
typedef struct {
    tb_statistic_kind kind;
    tb_program value; // for each variant
    double fraction;  // of a quantile
    int variable;
    const char *subject;
} tb_statistic;

typedef struct {
    const char *text;
    tb_program condition;
    bool overall; // it is checked once, not for each variant
} tb_expectation;

// A motor whose goal follows signals.
typedef struct {
    int joint;
    tb_program goal;
} tb_steering;

// A column of the recording that a signal is compared with.
typedef struct {
    int column;
    tb_program signal;
    int variable;
} tb_compared_column;

// A recording: rows of `width` numbers, of which the first is the time. Each trace's rows are in order.
typedef struct {
    int width;
    const double *rows;
    tb_names traces;                          // the values of the matched column
    const int *trace_starts;                  // with one more for the end
    int match;                                // the reported value that picks a trace, or -1 for the only one
    int body;                                 // whose pose follows the time in each row, or -1
    int position_variable, rotation_variable; // 0 for none
    TB_ARRAY(tb_compared_column) columns;
} tb_comparison;

typedef struct {
    TB_ARRAY(tb_signal) signals;
    TB_ARRAY(tb_reducer) reducers;
    tb_names metric_names, overall_names;
    TB_ARRAY(tb_metric) metrics, overall;
    TB_ARRAY(tb_statistic) statistics;
    TB_ARRAY(tb_expectation) expectations;
    TB_ARRAY(tb_steering) steerings;
    TB_ARRAY(tb_program) cues; // see tb_cue
    tb_program stop_when;      // empty for none
    tb_comparison *comparison; // NULL for none
    tb_watch needs;
} tb_measures;

typedef struct {
    double rate;  // Hz
    long samples; // 0 if nothing is sampled
    bool trajectory, forces, energy, impacts, compress;
    double min_speed, min_impulse;
    tb_ints bodies;
    TB_ARRAY(tb_metric) signals;
    bool joints, probes, network;
} tb_recording;

// Where an expression stands, which decides what it may use.
typedef enum { TB_EACH_STEP, TB_EACH_VARIANT, TB_WHOLE_SWEEP } tb_level;

typedef struct {
    tb_scope names;
    tb_scene *scene;
    tb_level level;
    const char *counters[TB_MOST_COUNTERS];
    double counts[TB_MOST_COUNTERS];
    int counter_count;
    bool has_status; // the variant is over, and its expectations are checked
    bool in_expectation;
    bool fixed;                         // parameters must be the same in every variant, and become constants
    bool *met_varying;                  // if not NULL, it is set by one that is not
    const struct tb_copy_binding *copy; // within sum() and the like: which copy a repeated name stands for
} tb_measure_scope;

tb_measure_scope tb_make_measure_scope(tb_scene *scene, tb_level level);

// Compiles a scalar node. The program is empty after an error.
tb_metric tb_compile_measure(tb_measure_scope *scope, const tb_node *node, const char *path,
                             tb_problems *problems);

// Whether an expression is about the whole sweep.
bool tb_is_overall(const tb_scene *scene, const tb_syntax *syntax);

// For a name or a call that is a signal: compiles it and returns true.
bool tb_compile_signal(tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax,
                       tb_dimension *dimension);
void tb_suggest_signals(const tb_scene *scene, const tb_syntax *syntax, tb_suggestion *suggestion);

// Evaluates an index or a count, which must be a whole number that is the same in every variant. Returns
// -1 after an error, for which it emits a stand-in.
long tb_fixed_index(const tb_measure_scope *scope, tb_compiler *compiler, const tb_syntax *syntax);

// Gives a metric its variable and its name, unless that is taken. Returns the variable.
int tb_add_metric(tb_scene *scene, tb_metric metric, tb_location where, tb_problems *problems);

// Adds an overall figure that has no name, for a command's own use. Returns its place among them.
int tb_add_hidden_figure(tb_scene *scene, const char *expression, tb_problems *problems);

// Each reads its part of a scene whose bodies are known.
void tb_read_comparison(tb_scene *scene, const tb_node *node, tb_problems *problems);
void tb_read_measures(tb_scene *scene, const tb_scene_spec *spec, tb_problems *problems);
void tb_read_recording(tb_scene *scene, const tb_node *node, tb_problems *problems);

// The trace of the recording for a variant whose variables are given, or -1.
int tb_find_trace(const tb_scene *scene, long variant, const double *variables);

#endif
