#include "sim/edit.h"
#include "sim/trait/traits.h"

static void strike(const tb_actor *self, const tb_strike_view *view) {
    tb_sticky *sticky = self->record;
    if (sticky->after > 0 || !tb_accepts(self->model, sticky->to, view->other_shape))
        return;
    tb_catch caught = tb_catch_fast(self, view);
    if (!sticky->caught.pending) // any others of this step are found by their contacts
        sticky->caught = caught;
}

static bool stick(const tb_actor *self, const tb_catch *caught) {
    const tb_sticky *sticky = self->record;
    if (!tb_weld(self, caught, TB_EVENT_STICK))
        return false;
    tb_body_of(self, self->body)->shuns = true;
    tb_body_of(self, self->body)->shunned = sticky->no_collision;
    tb_refresh_pairs(self->batch, self->world);
    return true;
}

// Sticking changes the pairs, so each success starts the search again.
static bool stick_to_one_pressed(const tb_actor *self) {
    const tb_sticky *sticky = self->record;
    const tb_world *world = &self->batch->worlds[self->world];
    for (int i = 0; i < world->pairs.count; i++) {
        const tb_contact *contact = &self->batch->contacts.items[world->pairs.items[i].contact];
        int shape = tb_pressed_shape(self, contact);
        if (shape < 0 || !tb_accepts(self->model, sticky->to, shape) ||
            (contact->pressed_step - contact->pressed_since + 1) / self->model->settings.rate <
                sticky->after - 1e-9)
            continue;
        int other = self->model->shapes.items[shape].body;
        tb_body_state state = tb_state_of(self, self->body);
        if (stick(self, &(tb_catch){true, other, tb_relative(tb_state_of(self, other).frame, state.frame),
                                    state.center, tb_time_of(self), 0}))
            return true;
    }
    return false;
}

static void react(const tb_actor *self) {
    tb_sticky *sticky = self->record;
    if (sticky->caught.pending)
        stick(self, &sticky->caught);
    sticky->caught.pending = false;
    while (stick_to_one_pressed(self))
        continue;
}

const tb_behavior_kind TB_STICKY_KIND = {.needs.ledger = true, .strike = strike, .react = react};
