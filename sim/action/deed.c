#include "sim/action/action.h"
#include "sim/action/hands.h"
#include "sim/behavior/loads.h"
#include "sim/edit.h"
#include "sim/joint/edit.h"
#include "sim/trait/drive.h"
#include "sim/trait/traits.h"

bool tb_is_topmost(const tb_model *model, int filter, int body) {
    if (!model->bodies.items[body].made || !tb_accepts_body(model, filter, body))
        return false;
    while ((body = model->bodies.items[body].parent) >= 0)
        if (tb_accepts_body(model, filter, body))
            return false;
    return true;
}

tb_transform tb_usual_place(const tb_actor *self, int body) {
    const tb_body *originals = self->batch->worlds[self->world].source->bodies.items;
    int parent = originals[body].parent;
    if (parent < 0 || !tb_body_of(self, parent)->present)
        return originals[body].start;
    return tb_attach(tb_state_of(self, parent).frame,
                     tb_relative(originals[parent].start, originals[body].start));
}

tb_transform tb_latest_frame(const tb_actor *self, int body) {
    return tb_body_of(self, body)->present ? tb_state_of(self, body).frame : tb_body_of(self, body)->start;
}

tb_transform tb_deed_frame(const tb_actor *self, const tb_deed *deed) {
    return deed->frame >= 0 ? tb_latest_frame(self, deed->frame) : (tb_transform){.rotation = TB_NO_ROTATION};
}

// What was not given stays NaN.
static tb_vec3 in_world(const tb_actor *self, const tb_deed *deed, tb_vec3 vector) {
    return tb_rotate(tb_deed_frame(self, deed).rotation, vector);
}

static tb_transform given_place(const tb_actor *self, const tb_deed *deed) {
    return tb_attach(tb_deed_frame(self, deed), (tb_transform){deed->position, deed->rotation});
}

static tb_vec3 value_of(const tb_deed *deed) {
    return tb_vector_or((tb_vec3){deed->value.numbers[0], deed->value.numbers[1], deed->value.numbers[2]},
                        TB_ZERO);
}

static tb_vec3 point_on(const tb_actor *self, const tb_deed *deed, int body) {
    return tb_vector_or(tb_to_world(tb_deed_frame(self, deed), deed->point), tb_state_of(self, body).center);
}

static void strike(const tb_actor *self, const tb_deed *deed, int body) {
    tb_vec3 impulse = in_world(self, deed, value_of(deed)),
            arm = tb_subtract(point_on(self, deed, body), tb_state_of(self, body).center);
    tb_apply_impulse(
        self->batch, self->first + body, impulse,
        tb_add(in_world(self, deed, tb_vector_or(deed->torque, TB_ZERO)), tb_cross(arm, impulse)));
}

static void begin_thrust(const tb_actor *self, const tb_deed *deed, int body) {
    tb_vec3 arm = tb_subtract(point_on(self, deed, body), tb_state_of(self, body).center);
    TB_PUSH(self->model->thrusts,
            (tb_thrust){body, deed->frame, value_of(deed), tb_vector_or(deed->torque, TB_ZERO),
                        tb_unrotate(tb_to_quat(self->batch->pose[self->first + body].rotation), arm),
                        tb_time_of(self) + tb_given_or(deed->duration, 1 / self->model->settings.rate)});
}

static void teleport(const tb_actor *self, const tb_deed *deed, int body) {
    tb_transform place = given_place(self, deed);
    tb_move_body_to(self, body, place.position, place.rotation);
}

static void remove_body(const tb_actor *self, const tb_deed *deed, int body) {
    (void)deed;
    tb_remove_body(self->batch, self->first + body);
}

static bool is_hinge_of(const tb_joint *joint, int body) {
    return joint->exists && joint->type == TB_HINGE && (joint->a == body || joint->b == body);
}

// Poses alone do not tell a hinge's whole turns.
static void save(const tb_actor *self, const tb_deed *deed, int body) {
    (void)deed;
    tb_body_of(self, body)->saved = tb_state_of(self, body).frame;
    for (int i = 0; i < self->model->joints.count; i++)
        if (is_hinge_of(&self->model->joints.items[i], body))
            self->model->joints.items[i].saved_angle = tb_read_joint(self->batch, self->world, i)->position;
}

static void rewind_hinges(const tb_actor *self, int body) {
    tb_open_joint_edit(self->batch, self->world);
    for (int i = 0; i < self->model->joints.count; i++)
        if (is_hinge_of(&self->model->joints.items[i], body))
            tb_wind_hinge(self->batch, self->world, i, self->model->joints.items[i].saved_angle);
    tb_close_joint_edit(self->batch, self->world);
}

static void start_again(const tb_actor *self, int body, const tb_behavior_kind *kind) {
    const tb_behavior *trait = tb_find_trait(self->model, body, kind);
    if (!trait)
        return;
    tb_actor actor = tb_actor_for(self->batch, self->world, trait);
    kind->enter(&actor);
}

// A parent takes its children along, so they go back after it.
static void reset(const tb_actor *self, const tb_deed *deed, int number) {
    const tb_body *body = tb_body_of(self, number);
    tb_transform now = tb_state_of(self, number).frame;
    bool moved = tb_length(tb_subtract(now.position, body->saved.position)) +
                     tb_angle_between(now.rotation, body->saved.rotation) >
                 0;
    if (!body->follows && (body->type != TB_STATIC || moved) &&
        tb_accepts_body(self->model, deed->body, number)) {
        tb_body_of(self, number)->resets++;
        tb_let_go(self, number, -1, false, true);
        tb_unstick(self->batch, self->first + number);
        tb_set_motion(self->batch, self->first + number, TB_ZERO, TB_ZERO, TB_BY_ACTIONS);
        tb_teleport_body(self->batch, self->first + number, body->saved);
        rewind_hinges(self, number);
        start_again(self, number, &TB_DRIVE_KIND);
        start_again(self, number, &TB_SMOOTHING_KIND);
        start_again(self, number, &TB_CHARACTER_KIND);
    }
    for (int i = 0; i < self->model->bodies.count; i++)
        if (tb_body_of(self, i)->present && tb_body_of(self, i)->parent == number)
            reset(self, deed, i);
}

static void grab(const tb_actor *self, const tb_deed *deed, int body) {
    tb_grab(self, body, deed->by, !deed->pulled);
}

static void release(const tb_actor *self, const tb_deed *deed, int body) {
    tb_let_go(self, body, deed->by, deed->thrown != 0, deed->simulate != 0);
}

static void launch(const tb_actor *self, const tb_deed *deed, int body) {
    tb_let_go(self, body, -1, false, true);
    tb_unstick(self->batch, self->first + body);
    tb_set_type(self->batch, self->first + body, tb_loose_type(self->model, body));
    tb_give_motion(self, body, in_world(self, deed, deed->velocity), in_world(self, deed, deed->spin));
    tb_free_item(self, body);
    tb_fly_spear(self, body);
    start_again(self, body, &TB_CHARACTER_KIND);
}

static void damage(const tb_actor *self, const tb_deed *deed, int body) {
    tb_deal_damage(self, (tb_event){tb_time_of(self), TB_EVENT_DAMAGE, body, -1, deed->by,
                                    tb_max(tb_given_or(deed->amount, 0), 0), point_on(self, deed, body)});
}

static void jump(const tb_actor *self, const tb_deed *deed, int body) {
    tb_character *character = tb_trait_of(self->model, body, &TB_CHARACTER_KIND);
    (void)deed;
    if (character)
        character->jumping = true;
}

// The first absent body that the filter accepts.
static int spawn(const tb_actor *self, const tb_deed *deed, double *spawned) {
    int body = 0;
    while (body < self->model->bodies.count &&
           (tb_body_of(self, body)->present || !tb_is_topmost(self->model, deed->body, body)))
        body++;
    if (body == self->model->bodies.count || *spawned >= deed->max)
        return -1;
    tb_transform usual = tb_usual_place(self, body), place = given_place(self, deed);
    tb_spawn_body(self->batch, self->first + body,
                  (tb_transform){tb_vector_or(place.position, usual.position),
                                 isnan(place.rotation.w) ? usual.rotation : place.rotation});
    tb_give_motion(self, body, in_world(self, deed, deed->velocity), in_world(self, deed, deed->spin));
    start_again(self, body, &TB_SPEAR_KIND);
    start_again(self, body, &TB_CHARACTER_KIND);
    ++*spawned;
    return body;
}

static void change_joints(const tb_actor *self, const tb_deed *deed) {
    tb_open_joint_edit(self->batch, self->world);
    for (int i = deed->joints.first; i < deed->joints.first + deed->joints.count; i++)
        (deed->type == TB_REANCHOR ? tb_reanchor_joint : tb_remove_joint)(self->batch, self->world,
                                                                          self->model, i);
    tb_close_joint_edit(self->batch, self->world);
}

// The deeds that are done to each body of a filter; or, where a body takes its children along, to the
// topmost.
static const struct {
    void (*apply)(const tb_actor *self, const tb_deed *deed, int body);
    bool topmost;
} TO_BODIES[TB_DEED_TYPES] = {
    [TB_IMPULSE] = {strike, false},    [TB_FORCE] = {begin_thrust, false}, [TB_TELEPORT] = {teleport, true},
    [TB_REMOVE] = {remove_body, true}, [TB_SAVE] = {save, false},          [TB_RESET] = {reset, true},
    [TB_GRAB] = {grab, true},          [TB_RELEASE] = {release, false},    [TB_LAUNCH] = {launch, true},
    [TB_DAMAGE] = {damage, true},      [TB_JUMP] = {jump, false},
};

int tb_do_deed(const tb_actor *self, const tb_deed *deed, double *spawned) {
    for (int i = 0; TO_BODIES[deed->type].apply && i < self->model->bodies.count; i++)
        if (tb_body_of(self, i)->present &&
            (TO_BODIES[deed->type].topmost ? tb_is_topmost : tb_accepts_body)(self->model, deed->body, i))
            TO_BODIES[deed->type].apply(self, deed, i);
    if (deed->type == TB_SET)
        tb_change_setting(self, &deed->setting, &deed->value);
    if (deed->type == TB_EXPLODE)
        tb_explode(self, deed);
    if (deed->type == TB_REANCHOR || deed->type == TB_DETACH)
        change_joints(self, deed);
    if (deed->type == TB_STOP) {
        self->batch->worlds[self->world].ended = true;
        tb_batch_stop(self->batch, self->world);
    }
    return deed->type == TB_SPAWN ? spawn(self, deed, spawned) : -1;
}
