// Makes a contact of a touch: chooses its points, and hands them the impulses of the old ones.
#ifndef TB_SIM_COLLIDE_TOUCH_H
#define TB_SIM_COLLIDE_TOUCH_H

#include "sim/collide/meeting.h"

// The touch is one of scratch.collide.touches. `span` is as the contact's.
void tb_store_touch(const tb_batch *batch, tb_contact *contact, const tb_touch *touch, tb_float3 span);

#endif
