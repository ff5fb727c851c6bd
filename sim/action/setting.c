#include "sim/action/setting.h"

#include "sim/action/action.h"
#include "sim/edit.h"
#include "sim/solve/sleep.h"
#include "sim/trait/drive.h"

#include <string.h>

static tb_vec3 merged(tb_vec3 given, tb_vec3 old) {
    return (tb_vec3){tb_given_or(given.x, old.x), tb_given_or(given.y, old.y), tb_given_or(given.z, old.z)};
}

void tb_move_body_to(const tb_actor *self, int body, tb_vec3 position, tb_quat rotation) {
    tb_smoothing *smoothing = tb_trait_of(self->model, body, &TB_SMOOTHING_KIND);
    tb_transform frame = smoothing ? smoothing->goal : tb_state_of(self, body).frame;
    frame = (tb_transform){merged(position, frame.position), isnan(rotation.w) ? frame.rotation : rotation};
    if (smoothing) {
        smoothing->goal = frame;
    } else if (tb_body_of(self, body)->present) {
        if (tb_body_of(self, body)->type == TB_DYNAMIC)
            tb_unstick(self->batch, self->first + body);
        tb_teleport_body(self->batch, self->first + body, frame);
    }
}

void tb_give_motion(const tb_actor *self, int body, tb_vec3 velocity, tb_vec3 spin) {
    tb_smoothing *smoothing = tb_trait_of(self->model, body, &TB_SMOOTHING_KIND);
    tb_body_state state = tb_state_of(self, body);
    if (smoothing) {
        smoothing->goal_velocity = merged(velocity, smoothing->goal_velocity);
        smoothing->goal_spin = merged(spin, smoothing->goal_spin);
    } else {
        tb_set_motion(self->batch, self->first + body, merged(velocity, state.velocity),
                      merged(spin, state.spin), TB_BY_ACTIONS);
    }
}

static void write(void *holder, const tb_setting *setting, const tb_value *value) {
    char *place = (char *)holder + setting->offset;
    if (setting->is_aim)
        memcpy(place + offsetof(tb_aim, body), &value->aim.body, sizeof(int));
    if (setting->size == sizeof(bool))
        *(bool *)place = value->numbers[0] != 0;
    else if (setting->size == sizeof(int) || setting->size == sizeof value->blocked)
        memcpy(place, value, setting->size);
    else
        for (size_t i = 0; i < setting->size / sizeof(double); i++)
            if (!isnan(value->numbers[i]))
                memcpy(place + i * sizeof(double), &value->numbers[i], sizeof(double));
}

static void derive_gravity(const tb_model *model, tb_body *body) {
    body->gravity =
        tb_scale(tb_vector_or(body->own_gravity, tb_settings_of(model, body)->gravity), body->gravity_scale);
}

// A material that anything else uses is copied first.
static void change_own_material(tb_model *model, int shape, const tb_setting *setting,
                                const tb_value *value) {
    int *material = &model->shapes.items[shape].material;
    if (!model->materials.items[*material].is_copy) {
        tb_material copy = model->materials.items[*material];
        copy.is_copy = true;
        *material = model->materials.count;
        TB_PUSH(model->materials, copy);
    }
    write(&model->materials.items[*material], setting, value);
}

static void rewrite_body(const tb_actor *self, int number, const tb_setting *setting, const tb_value *value) {
    tb_body *body = tb_body_of(self, number);
    double mass = body->mass;
    if (body->present)
        tb_open_body(self->batch, self->first + number);
    if (setting->offset == offsetof(tb_body, own_gravity))
        body->own_gravity = tb_vector_or(body->own_gravity, tb_settings_of(self->model, body)->gravity);
    if (setting->holder == TB_IN_BODY)
        write(body, setting, value);
    for (int i = body->first_shape; i < body->first_shape + body->shape_count; i++)
        if (setting->holder == TB_IN_SHAPES)
            write(&self->model->shapes.items[i], setting, value);
        else if (setting->holder == TB_IN_OWN_MATERIAL)
            change_own_material(self->model, i, setting, value);
    if (body->mass != mass) // a body that had none turns like a ball of 0.1 m
        body->inertia = mass > 0 ? tb_scale(body->inertia, body->mass / mass)
                                 : tb_scale((tb_vec3){1, 1, 1}, 0.004 * body->mass);
    body->speed_limit = body->speed_limit > 0 ? body->speed_limit : INFINITY;
    body->max_spin = body->max_spin > 0 ? body->max_spin : INFINITY;
    derive_gravity(self->model, body);
    if (body->present)
        tb_close_body(self->batch, self->first + number);
}

static void change_body(const tb_actor *self, int number, const tb_setting *setting, const tb_value *value) {
    const double *n = value->numbers;
    const tb_vec3 vector = {n[0], n[1], n[2]}, none = {NAN, NAN, NAN};
    switch (setting->holder == TB_IN_BODY ? setting->offset : sizeof(tb_body)) {
    case offsetof(tb_body, type):
        tb_set_type(self->batch, self->first + number, (tb_body_type)value->whole);
        break;
    case offsetof(tb_body, present):
        if (n[0] == 0)
            tb_remove_body(self->batch, self->first + number);
        else if (!tb_body_of(self, number)->present)
            tb_spawn_body(self->batch, self->first + number, tb_usual_place(self, number));
        break;
    case offsetof(tb_body, start.position):
        tb_move_body_to(self, number, vector, (tb_quat){.w = NAN});
        break;
    case offsetof(tb_body, start.rotation):
        tb_move_body_to(self, number, none, (tb_quat){n[0], n[1], n[2], n[3]});
        break;
    case offsetof(tb_body, velocity):
        tb_give_motion(self, number, vector, none);
        break;
    case offsetof(tb_body, spin):
        tb_give_motion(self, number, none, vector);
        break;
    default:
        rewrite_body(self, number, setting, value);
    }
}

static void change_world(const tb_actor *self, const tb_setting *setting, const tb_value *value) {
    tb_model *model = self->model;
    int index = setting->range.first;
    tb_open_world(self->batch, self->world);
    write(setting->holder == TB_IN_MATERIAL ? (void *)&model->materials.items[index]
          : index                           ? &model->other_worlds.items[index - 1]
                                            : &model->settings,
          setting, value);
    for (int i = 0; i < model->bodies.count; i++)
        derive_gravity(model, &model->bodies.items[i]);
    tb_close_world(self->batch, self->world);
}

static void change_joint(const tb_actor *self, int index, const tb_setting *setting, const tb_value *value) {
    tb_joint *joint = &self->model->joints.items[index];
    if (!joint->exists)
        return;
    tb_wake_body(self->batch, self->first + joint->a);
    if (joint->b >= 0)
        tb_wake_body(self->batch, self->first + joint->b);
    if (setting->offset == offsetof(tb_joint, goal)) {
        joint->steering = -1;
        tb_steer_joint(self->batch, self->world, index, joint->goal = value->numbers[0]);
        return;
    }
    tb_open_joint_edit(self->batch, self->world);
    write(joint, setting, value);
    tb_close_joint_edit(self->batch, self->world);
}

// The setting no longer follows signals, if it did.
static void change_record(const tb_actor *self, const tb_behavior *behavior, const tb_setting *setting,
                          const tb_value *value) {
    tb_model *model = self->model;
    double *record = model->records.items + behavior->record;
    int first = behavior->record + (int)(setting->offset / sizeof(double)), kept = 0;
    for (int i = 0; i < model->cues.count; i++) {
        size_t part = (size_t)(model->cues.items[i].record - first);
        if (part >= setting->size / sizeof(double) || isnan(value->numbers[part]))
            model->cues.items[kept++] = model->cues.items[i];
    }
    model->cues.count = kept;
    write(record, setting, value);
    if (behavior->kind == &TB_DRIVE_KIND && *record == 0)
        tb_give_motion(self, behavior->body, TB_ZERO, TB_ZERO);
}

static void change_records(const tb_actor *self, const tb_setting *setting, const tb_value *value) {
    for (int i = 0; i < self->model->behaviors.count; i++) {
        const tb_behavior *behavior = &self->model->behaviors.items[i];
        if (behavior->name == setting->name &&
            (setting->holder == TB_IN_RECORD ||
             (behavior->body >= setting->range.first &&
              behavior->body < setting->range.first + setting->range.count)))
            change_record(self, behavior, setting, value);
    }
    for (int i = 0; i < self->model->bodies.count; i++)
        if (tb_activity_of(self, i) == TB_ASLEEP)
            tb_wake_body(self->batch, self->first + i);
}

static bool is_in_range(const tb_setting *setting, const tb_value *value) {
    size_t count = setting->size == sizeof value->blocked ? 0 : setting->size / sizeof(double);
    for (size_t i = 0; i < count; i++)
        if (value->numbers[i] < setting->least || value->numbers[i] > setting->most)
            return false;
    return true;
}

void tb_change_setting(const tb_actor *self, const tb_setting *setting, const tb_value *value) {
    if (!is_in_range(setting, value))
        tb_fail_world(self->batch, self->world, "a 'set' gave a key a value outside its range");
    else if (setting->holder == TB_IN_WORLD || setting->holder == TB_IN_MATERIAL)
        change_world(self, setting, value);
    else if (setting->holder >= TB_IN_TRAIT)
        change_records(self, setting, value);
    else
        for (int i = setting->range.first; i < setting->range.first + setting->range.count; i++)
            if (setting->holder == TB_IN_JOINT)
                change_joint(self, i, setting, value);
            else if (tb_body_of(self, i)->made)
                change_body(self, i, setting, value);
}
