// Each pair of magnets is the work of the one that comes first among the behaviours.
#include "sim/behavior/loads.h"
#include "sim/collide/nearness.h"
#include "sim/solve/sleep.h"
#include "sim/trait/traits.h"

// m/s^2
static double pull_at(const tb_magnet *magnet, double gap) {
    double u = tb_max(gap, 0) / magnet->range, inverse = 1 / (1 + 10 * u);
    return u > 1 ? 0 : magnet->strength * (double[]){1, 1 - u, inverse, inverse * inverse}[magnet->falloff];
}

static double reach_of(const tb_magnet *magnet) {
    return magnet->strength > 0 ? magnet->range : 0;
}

static tb_nearness shortest_line(const tb_actor *self, int partner, double range) {
    const tb_body *a = tb_body_of(self, self->body), *b = tb_body_of(self, partner);
    tb_transform frame_a = tb_midway_frame(self->batch, self->first + self->body),
                 frame_b = tb_midway_frame(self->batch, self->first + partner);
    tb_nearness nearest = {.gap = INFINITY};
    for (int i = a->first_shape; i < a->first_shape + a->shape_count; i++)
        for (int k = b->first_shape; k < b->first_shape + b->shape_count; k++) {
            tb_shape one = tb_read_shape(self->batch, self->world, &self->model->shapes.items[i]),
                     other = tb_read_shape(self->batch, self->world, &self->model->shapes.items[k]);
            tb_nearness found = tb_nearest(&one, frame_a, &other, frame_b, tb_clamp(nearest.gap, 0, range));
            nearest = found.gap < nearest.gap ? found : nearest;
        }
    return nearest;
}

static double inverse_mass(const tb_actor *self, int body) {
    return tb_activity_of(self, body) >= TB_ASLEEP ? 1 / tb_body_of(self, body)->mass : 0;
}

static void hold_up(const tb_actor *self, int number, int partner, double strength, double gap) {
    const tb_body *body = tb_body_of(self, number);
    if (tb_activity_of(self, number) == TB_AWAKE && tb_activity_of(self, partner) == TB_FIXED &&
        strength >= 2 * tb_length(body->gravity) &&
        gap <= TB_SLOP * tb_shape_thickness(&self->model->shapes.items[body->first_shape]))
        tb_scale_gravity(self->batch, self->first + number, 0);
}

// The force on this magnet. Sets the gap, which is infinite out of range.
static tb_vec3 force_from(const tb_actor *self, int partner, const tb_magnet *other, double *gap) {
    const tb_magnet *own = self->record;
    tb_nearness line = shortest_line(self, partner, tb_max(reach_of(own), reach_of(other)));
    *gap = line.gap;
    if (!isfinite(line.gap))
        return TB_ZERO;
    return tb_scale(line.normal, (own->pole == other->pole ? -1 : 1) *
                                     tb_max(pull_at(own, line.gap), pull_at(other, line.gap)) /
                                     (inverse_mass(self, self->body) + inverse_mass(self, partner)));
}

static void push_pair(const tb_actor *self, int partner, const tb_magnet *other) {
    const tb_magnet *own = self->record;
    if (tb_activity_of(self, self->body) != TB_AWAKE && tb_activity_of(self, partner) != TB_AWAKE)
        return;
    double gap;
    tb_vec3 force = force_from(self, partner, other, &gap);
    tb_exert(self->batch, self->first + self->body, TB_BY_FIELDS, force, TB_ZERO);
    tb_exert(self->batch, self->first + partner, TB_BY_FIELDS, tb_negate(force), TB_ZERO);
    if (!isfinite(gap) || (own->hold == 0 && other->hold == 0) || own->pole == other->pole)
        return;
    hold_up(self, self->body, partner, tb_max(own->strength, other->strength), gap);
    hold_up(self, partner, self->body, tb_max(own->strength, other->strength), gap);
}

static bool may_reach(const tb_actor *self, int partner, double range) {
    int a = self->first + self->body, b = self->first + partner;
    if (tb_activity_of(self, self->body) < TB_ASLEEP || tb_activity_of(self, partner) < TB_ASLEEP)
        return true; // it may be a plane, which has no extent
    return tb_length(tb_subtract(tb_midway_center(self->batch, a), tb_midway_center(self->batch, b))) <=
           1.001 * (range + self->batch->constants[a].extent + self->batch->constants[b].extent);
}

// The trait's record, if it is a magnet that may act on this one; else NULL.
static const tb_magnet *as_partner(const tb_actor *self, const tb_behavior *trait) {
    const tb_magnet *own = self->record,
                    *other = (const tb_magnet *)(self->model->records.items + trait->record);
    bool acts = trait->kind == &TB_MAGNET_KIND && other != own && other->enabled != 0 &&
                tb_body_of(self, trait->body)->present &&
                tb_body_of(self, trait->body)->world == tb_body_of(self, self->body)->world &&
                (own->pole != TB_MAGNETIC || other->pole != TB_MAGNETIC) &&
                may_reach(self, trait->body, tb_max(reach_of(own), reach_of(other)));
    return acts ? other : NULL;
}

static tb_vec3 whole_force(const tb_actor *self) {
    tb_vec3 sum = TB_ZERO;
    for (int i = 0; i < self->model->trait_count; i++) {
        const tb_behavior *trait = &self->model->behaviors.items[i];
        const tb_magnet *other = as_partner(self, trait);
        if (other)
            sum = tb_add(sum, force_from(self, trait->body, other, &(double){0}));
    }
    return sum;
}

// A sleeper notes the pull on it before any action can change that.
static void react(const tb_actor *self) {
    tb_magnet *own = self->record;
    bool asleep = tb_activity_of(self, self->body) == TB_ASLEEP;
    if (asleep && !own->dozing)
        own->felt = whole_force(self);
    own->dozing = asleep;
}

// It wakes when that pull has changed, however slowly. Only a body that moves, or an edit, can change it.
static void prepare(const tb_actor *self) {
    const tb_world *world = &self->batch->worlds[self->world];
    tb_magnet *own = self->record;
    own->dozing &= tb_activity_of(self, self->body) == TB_ASLEEP;
    if (own->dozing && (world->awake || world->outdated) &&
        tb_length(tb_subtract(whole_force(self), own->felt)) >
            0.01 * tb_length(own->felt) + 1e-3 * tb_body_of(self, self->body)->mass) {
        own->dozing = false;
        tb_wake_body(self->batch, self->first + self->body);
    }
}

static void push(const tb_actor *self) {
    const tb_body *body = tb_body_of(self, self->body);
    for (int i = body->first_trait + body->trait_count; i < self->model->trait_count; i++) {
        const tb_behavior *trait = &self->model->behaviors.items[i];
        const tb_magnet *other = as_partner(self, trait);
        if (other)
            push_pair(self, trait->body, other);
    }
}

const tb_behavior_kind TB_MAGNET_KIND = {.prepare = prepare, .push = push, .react = react};
