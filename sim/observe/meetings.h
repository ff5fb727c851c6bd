// Events for bodies that enter and leave sensors, and that begin and end a contact.
#ifndef TB_SIM_OBSERVE_MEETINGS_H
#define TB_SIM_OBSERVE_MEETINGS_H

#include "sim/batch.h"

// At the start, and after each step. It leaves the step's events in the order of their times.
void tb_log_meetings(tb_batch *batch);

// Whether a sensor reported a body at the end of the last step. Both are numbered as in the model.
bool tb_sensor_holds(const tb_world *world, int sensor, int body);

// Where two bodies of a world pushed each other in its latest step: the mean of their points, by impulse.
tb_vec3 tb_center_of_pressure(const tb_batch *batch, int index, int body, int other);

#endif
