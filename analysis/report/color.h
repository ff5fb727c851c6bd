// The colours of bodies, the same in a report and in an exported model.
#ifndef TB_ANALYSIS_REPORT_COLOR_H
#define TB_ANALYSIS_REPORT_COLOR_H

#include "io/scene/scene.h"
#include "sim/model.h"

// Reads a CSS name, "#rgb", "#rrggbb" or [r, g, b] as 0xRRGGBB in sRGB. Returns -1 for anything else.
int tb_read_color(const tb_node *node);

// Sets a colour for each of a variant's bodies: its own, or else green for a sensor, grey for a static body,
// and one that is safe for colour blindness for the rest. A colour that cannot be read is a warning.
void tb_color_bodies(const tb_scene *scene, long variant, const tb_model *model, int *colors,
                     tb_problems *problems);

#endif
