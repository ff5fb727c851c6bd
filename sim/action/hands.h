// Hands that hold bodies. Bodies are numbered as in the model.
#ifndef TB_SIM_ACTION_HANDS_H
#define TB_SIM_ACTION_HANDS_H

#include "sim/behavior/behavior.h"

// Carries what is held. A scene in which anything can be grabbed has one; its record is `enabled` alone.
extern const tb_behavior_kind TB_HANDS_KIND;

bool tb_is_held(const tb_model *model, int body);

void tb_grab(const tb_actor *self, int body, int hand, bool direct);

// A hand of -1 is all of them. When the last lets go, a body that is not `simulated` stays where it is.
void tb_let_go(const tb_actor *self, int body, int hand, bool thrown, bool simulated);

#endif
