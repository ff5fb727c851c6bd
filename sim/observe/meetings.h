// Events for bodies that enter and leave sensors, and that begin and end a contact.
#ifndef TB_SIM_OBSERVE_MEETINGS_H
#define TB_SIM_OBSERVE_MEETINGS_H

#include "sim/batch.h"

// At the start, and after each step. It leaves the step's events in the order of their times.
void tb_log_meetings(tb_batch *batch);

// Whether a sensor reported a body at the end of the last step. Both are numbered as in the model.
bool tb_sensor_holds(const tb_world *world, int sensor, int body);

#endif
