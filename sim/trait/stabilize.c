// The factor on inertia is applied when the model is built.
#include "sim/joint/edit.h"
#include "sim/observe/ledger.h"
#include "sim/trait/traits.h"

static void book_all(const tb_actor *self, double sign) {
    for (int i = 0; self->batch->watch.ledger && i < self->model->bodies.count; i++)
        tb_book_holding(self->batch, self->first + i, TB_BY_ACTIONS, sign);
}

static void correct(const tb_actor *self) {
    const tb_stabilize *stabilize = self->record;
    if (isnan(stabilize->projection))
        return;
    book_all(self, -1);
    for (int i = 0; i < self->model->bodies.count; i++)
        if (tb_activity_of(self, i) == TB_AWAKE &&
            tb_descends_from(self->model, i, (tb_body_range){self->body, 1}))
            tb_project_joints(self->batch, self->world, i, stabilize->projection);
    book_all(self, 1);
}

const tb_behavior_kind TB_STABILIZE_KIND = {.correct = correct};
