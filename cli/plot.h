// Small pictures of a metric, drawn with text on standard output.
#ifndef TB_CLI_PLOT_H
#define TB_CLI_PLOT_H

#include "analysis/query.h"

// Draws one column over the table's chosen rows: a heat map if they are a grid of two parameters, and
// otherwise a histogram.
void tb_plot_column(const tb_variant_table *table, int column);

#endif
