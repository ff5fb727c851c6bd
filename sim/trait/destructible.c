#include "sim/action/action.h"
#include "sim/collide/distance.h"
#include "sim/edit.h"
#include "sim/trait/traits.h"

static void enter(const tb_actor *self) {
    const tb_model *source = self->batch->worlds[self->world].source;
    const tb_destructible *original =
        (const tb_destructible *)(source->records.items +
                                  ((double *)self->record - self->model->records.items));
    ((tb_destructible *)self->record)->health = original->health;
}

static bool is_unused(const tb_actor *self, int filter, int body) {
    return tb_body_of(self, body)->made && !tb_body_of(self, body)->present &&
           tb_is_topmost(self->model, filter, body);
}

// Of the copies of each piece, the first that is absent.
static tb_ints list_debris(const tb_actor *self, int filter) {
    tb_ints debris = {0};
    for (int i = 0; i < self->model->bodies.count; i++) {
        bool first = is_unused(self, filter, i);
        for (int k = i; first && tb_body_of(self, k)->spare_for;)
            first = !is_unused(self, filter, k -= tb_body_of(self, k)->spare_for);
        if (first)
            TB_PUSH(debris, i);
    }
    return debris;
}

// The point of the scene that the body's centre stands for. That is its own start, for pieces that are laid
// out within it; for those that are laid out elsewhere, it is their common centre.
static tb_vec3 center_of_debris(const tb_actor *self, const tb_ints *debris, int body) {
    const tb_body *pieces = self->batch->worlds[self->world].source->bodies.items;
    tb_vec3 center = TB_ZERO, own = tb_to_world(pieces[body].start, pieces[body].principal.position);
    double mass = 0;
    for (int i = 0; i < debris->count; i++) {
        const tb_body *piece = &pieces[debris->items[i]];
        mass += piece->mass;
        if (piece->mass > 0)
            center =
                tb_lerp(center, tb_to_world(piece->start, piece->principal.position), piece->mass / mass);
    }
    for (int i = pieces[body].first_shape; i < pieces[body].first_shape + pieces[body].shape_count; i++)
        if (tb_shape_contains(&self->model->shapes.items[i], pieces[body].start, center))
            return own;
    return center;
}

static void scatter_debris(const tb_actor *self, int filter, int body, const tb_body_state *state) {
    const tb_body *pieces = self->batch->worlds[self->world].source->bodies.items;
    tb_ints debris = list_debris(self, filter);
    tb_vec3 center = center_of_debris(self, &debris, body);
    tb_quat turn = tb_carrying(pieces[body].start, state->frame).rotation;
    for (int k = 0; k < debris.count; k++) {
        int i = debris.items[k];
        tb_spawn_body(self->batch, self->first + i,
                      tb_attach((tb_transform){state->center, turn},
                                (tb_transform){tb_subtract(pieces[i].start.position, center),
                                               pieces[i].start.rotation}));
        tb_set_motion(
            self->batch, self->first + i,
            tb_add(tb_velocity_at(state, tb_state_of(self, i).center), tb_rotate(turn, pieces[i].velocity)),
            tb_add(state->spin, tb_rotate(turn, pieces[i].spin)), TB_BY_ACTIONS);
    }
    free(debris.items);
}

void tb_deal_damage(const tb_actor *self, tb_event event) {
    *tb_announce(self, event.kind, event.body, event.other) = event;
    tb_destructible *victim = tb_trait_of(self->model, event.body, &TB_DESTRUCTIBLE_KIND);
    if (!victim || !tb_body_of(self, event.body)->present)
        return;
    victim->health = tb_max(victim->health - event.value, 0);
    if (victim->health > 0)
        return;
    tb_body_state state = tb_state_of(self, event.body);
    *tb_announce(self, TB_EVENT_DESTROY, event.body, event.other) =
        (tb_event){event.time, TB_EVENT_DESTROY, event.body, event.other, event.by, 0, state.center};
    tb_remove_body(self->batch, self->first + event.body);
    scatter_debris(self, victim->debris, event.body, &state);
}

static void on_impact(const tb_actor *self, const tb_impact *impact) {
    const tb_destructible *destructible = self->record;
    int other = impact->body_a + impact->body_b - self->body, by = tb_body_of(self, other)->last_holder;
    double amount = destructible->per_impulse * impact->impulse;
    if (amount > destructible->min_damage)
        tb_deal_damage(self, (tb_event){impact->time, TB_EVENT_DAMAGE, self->body, other,
                                        by >= 0 ? by : tb_body_of(self, self->body)->last_holder, amount,
                                        impact->point});
}

const tb_behavior_kind TB_DESTRUCTIBLE_KIND = {.needs.impacts = true, .enter = enter, .on_impact = on_impact};
