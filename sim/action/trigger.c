#include "sim/action/action.h"

static bool has_come(const tb_actor *self, double time) {
    return (tb_time_of(self) - time) * self->model->settings.rate > -1e-6;
}

static int own_record(const tb_actor *self) {
    return (int)((double *)self->record - self->model->records.items);
}

static void fire(const tb_actor *self, double time) {
    tb_action *action = self->record;
    if ((action->once == 0 || action->firings == 0) &&
        !((time - action->until) * self->model->settings.rate > 1e-6))
        TB_PUSH(self->model->agenda, (tb_appointment){own_record(self), time + action->delay});
    action->firings++;
}

// Firings that fall within one step count as one, and so do those that it missed while it was not enabled.
static void watch_clock(const tb_actor *self) {
    tb_action *action = self->record;
    double next = action->at + (action->firings > 0 ? action->firings * action->every : 0);
    if (!has_come(self, next))
        return;
    fire(self, next);
    if (action->every > 0)
        action->firings = tb_max(
            action->firings,
            1 + floor((tb_time_of(self) + 1e-6 / self->model->settings.rate - action->at) / action->every));
}

static void act(const tb_actor *self) {
    tb_action *action = self->record;
    tb_model *model = self->model;
    watch_clock(self);
    bool is_true = action->when != 0 && !isnan(action->when);
    if (is_true && !action->was_true)
        fire(self, tb_time_of(self));
    action->was_true = is_true;
    int due = 0, kept = 0;
    for (int i = 0; i < model->agenda.count; i++)
        if (model->agenda.items[i].record == own_record(self) && has_come(self, model->agenda.items[i].time))
            due++;
        else
            model->agenda.items[kept++] = model->agenda.items[i];
    model->agenda.count = kept;
    for (; due > 0 && self->batch->worlds[self->world].running; due--)
        tb_do_deed(self, &action->deed, &action->spawned);
}

static bool accepts(const tb_model *model, int filter, int body) {
    return filter == TB_EVERYTHING || (body >= 0 && tb_accepts_body(model, filter, body));
}

// Two bodies that both report their contacts log each one twice.
static bool is_echo(const tb_model *model, const tb_event *event) {
    return (event->kind == TB_EVENT_CONTACT_BEGIN || event->kind == TB_EVENT_CONTACT_END) &&
           event->other >= 0 && event->other < event->body &&
           model->bodies.items[event->other].contact_events;
}

static void on_event(const tb_actor *self, const tb_event *event) {
    const tb_event_trigger *upon = &((const tb_action *)self->record)->upon;
    const tb_model *model = self->model;
    if (event->kind == upon->kind && !is_echo(model, event) &&
        ((accepts(model, upon->body, event->body) && accepts(model, upon->other, event->other)) ||
         (accepts(model, upon->body, event->other) && accepts(model, upon->other, event->body))))
        fire(self, event->time);
}

const tb_behavior_kind TB_ACTION_KIND = {.act = act, .on_event = on_event};
