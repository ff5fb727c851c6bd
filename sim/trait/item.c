#include "sim/action/hands.h"
#include "sim/edit.h"
#include "sim/trait/traits.h"

static void enter(const tb_actor *self) {
    tb_item *item = self->record;
    item->quiet_until = item->free_since = 0;
    item->freeze_time = INFINITY;
    if (item->enabled != 0 && item->start_with_physics == 0)
        tb_set_type(self->batch, self->first + self->body, TB_STATIC);
}

void tb_free_item(const tb_actor *self, int body) {
    tb_item *item = tb_trait_of(self->model, body, &TB_ITEM_KIND);
    if (!item)
        return;
    item->free_since = tb_time_of(self);
    item->freeze_time = item->freezes ? tb_time_of(self) + item->freeze_delay : INFINITY;
}

static bool is_stuck(const tb_actor *self) {
    for (int i = 0; i < self->model->joints.count; i++) {
        const tb_joint *joint = &self->model->joints.items[i];
        if (joint->added && joint->present && (joint->a == self->body || joint->b == self->body))
            return true;
    }
    return false;
}

// One that is stuck to something goes on moving with that, and freezes later.
static void act(const tb_actor *self) {
    tb_item *item = self->record;
    if (tb_time_of(self) < item->freeze_time - 1e-9 || tb_is_held(self->model, self->body))
        return;
    if (is_stuck(self)) {
        item->freeze_time = tb_time_of(self) + item->freeze_delay;
        return;
    }
    item->freeze_time = INFINITY;
    tb_set_type(self->batch, self->first + self->body, TB_STATIC);
}

static void on_impact(const tb_actor *self, const tb_impact *impact) {
    tb_item *item = self->record;
    int other = impact->body_a + impact->body_b - self->body,
        holder = tb_body_of(self, self->body)->last_holder;
    if (tb_is_held(self->model, self->body) || impact->time < item->free_since)
        return;
    if (item->sound.enabled != 0 && impact->impulse >= item->sound.min_impulse &&
        impact->time >= item->quiet_until) {
        item->quiet_until = impact->time + item->sound.cooldown;
        *tb_announce(self, TB_EVENT_SOUND, self->body, other) = (tb_event){
            impact->time, TB_EVENT_SOUND, self->body, other, holder, impact->impulse, impact->point};
    }
    if (item->damage.enabled != 0 && impact->impulse >= item->damage.min_impulse)
        tb_deal_damage(self, (tb_event){impact->time, item->damage.kind, other, self->body, holder,
                                        item->damage.per_impulse * impact->impulse, impact->point});
}

const tb_behavior_kind TB_ITEM_KIND = {
    .needs.impacts = true, .enter = enter, .act = act, .on_impact = on_impact};
