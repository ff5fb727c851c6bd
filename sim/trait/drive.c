#include "sim/trait/drive.h"

#include "sim/base/elementary.h"
#include "sim/edit.h"

void tb_head_for(const tb_actor *self, int body, tb_transform frame) {
    tb_body_state state = tb_state_of(self, body);
    double rate = 1 / tb_step_of(self, body);
    tb_vec3 way = tb_subtract(tb_to_world(frame, tb_body_of(self, body)->principal.position), state.center),
            turn = tb_turn_between(state.frame.rotation, frame.rotation);
    // What rounding leaves is not chased, so that a body that has arrived is still.
    tb_set_motion(self->batch, self->first + body,
                  tb_length(way) > 1e-7 * self->batch->constants[self->first + body].extent
                      ? tb_scale(way, rate)
                      : TB_ZERO,
                  tb_length(turn) > 5e-7 ? tb_scale(turn, rate) : TB_ZERO, TB_BY_ACTIONS);
}

static const tb_keyframe *keys_of(const tb_model *model, const tb_drive *drive) {
    return drive->shared_keys ? drive->shared_keys
                              : (const tb_keyframe *)(model->records.items + drive->first_key);
}

// Which time round the keys a phase is in. The end of each belongs to it, and so does the start of the first.
static double lap_of(const tb_actor *self, double phase) {
    const tb_drive *drive = self->record;
    double end = drive->type == TB_KEYFRAMES && drive->wrap != TB_ONCE
                     ? keys_of(self->model, drive)[drive->key_count - 1].time
                     : 0;
    return end > 0 && phase != 0 ? floor(phase / end - 1e-9) : 0;
}

static tb_transform keyed_pose(const tb_actor *self, double phase, double lap) {
    const tb_drive *drive = self->record;
    const tb_keyframe *keys = keys_of(self->model, drive);
    int low = 0, high = drive->key_count - 1;
    double time = phase - lap * keys[high].time;
    if (drive->wrap == TB_PING_PONG && fmod(lap, 2) != 0)
        time = keys[high].time - time;
    while (high - low > 1)
        *(keys[(low + high) / 2].time <= time ? &low : &high) = (low + high) / 2;
    double share =
        high > low ? tb_clamp((time - keys[low].time) / (keys[high].time - keys[low].time), 0, 1) : 0;
    return (tb_transform){tb_lerp(keys[low].pose.position, keys[high].pose.position, share),
                          tb_slerp(keys[low].pose.rotation, keys[high].pose.rotation, share)};
}

static tb_transform from_home(const tb_drive *drive, tb_transform pose) {
    return (tb_transform){tb_add(drive->home.position, pose.position),
                          tb_compose(pose.rotation, drive->home.rotation)};
}

static tb_transform present_frame(const tb_actor *self) {
    const tb_drive *drive = self->record;
    if (drive->type == TB_KEYFRAMES)
        return from_home(drive, keyed_pose(self, drive->phase, lap_of(self, drive->phase)));
    return from_home(
        drive,
        (tb_transform){tb_scale(tb_direction_of(drive->axis), drive->amplitude * tb_sin(drive->phase)),
                       tb_turned(TB_NO_ROTATION, tb_scale(tb_direction_of(drive->spin_axis), drive->turn))});
}

static void enter(const tb_actor *self) {
    tb_drive *drive = self->record;
    drive->clock = drive->phase = drive->turn = 0;
    drive->playback = 1;
    drive->expected = drive->home = tb_state_of(self, self->body).frame;
    if (drive->enabled != 0 && drive->type == TB_KEYFRAMES) // whose first may lie away from the start
        tb_teleport_body(self->batch, self->first + self->body, drive->expected = present_frame(self));
}

// A loop whose ends differ goes back to its start at once, and does not sweep through what lies between.
static void jump_if_looped(const tb_actor *self, double before) {
    const tb_drive *drive = self->record;
    double lap = lap_of(self, drive->phase);
    if (drive->wrap != TB_LOOP || lap == lap_of(self, before))
        return;
    tb_transform left = from_home(drive, keyed_pose(self, drive->phase, lap_of(self, before))),
                 entered = from_home(drive, keyed_pose(self, before, lap));
    tb_nudge_body(self->batch, self->first + self->body,
                  tb_attach(tb_carrying(left, entered), tb_state_of(self, self->body).frame), TB_BY_ACTIONS);
}

// If something else has moved the body, its path moves with it.
static void keep_up(tb_drive *drive, tb_transform now) {
    tb_vec3 shift = tb_subtract(now.position, drive->expected.position),
            turn = tb_turn_between(drive->expected.rotation, now.rotation);
    if (tb_length(shift) > 1e-3 || tb_length(turn) > 1e-3)
        drive->home =
            (tb_transform){tb_add(drive->home.position, shift), tb_turned(drive->home.rotation, turn)};
}

static void play(const tb_actor *self, double seconds) {
    tb_drive *drive = self->record;
    drive->clock += seconds;
    drive->phase += drive->speed * seconds;
    drive->turn += drive->spin_speed * seconds;
    drive->expected = present_frame(self);
}

double tb_drive_period(const tb_model *model, const tb_drive *drive) {
    bool swings = drive->amplitude != 0 && drive->speed != 0, spins = drive->spin_speed != 0;
    double period = drive->type == TB_OSCILLATE
                        ? (swings == spins ? 0 : 2 * TB_PI / (swings ? drive->speed : drive->spin_speed))
                    : drive->wrap == TB_ONCE || drive->speed == 0
                        ? 0
                        : (drive->wrap == TB_LOOP ? 1 : 2) *
                              keys_of(model, drive)[drive->key_count - 1].time / drive->speed;
    return period != 0 ? fabs(period) : INFINITY;
}

void tb_skip_drive(const tb_actor *self, int body, double seconds) {
    tb_actor own = tb_actor_for(self->batch, self->world, tb_find_trait(self->model, body, &TB_DRIVE_KIND));
    tb_drive *drive = own.record;
    tb_smoothing *smoothing = tb_trait_of(self->model, body, &TB_SMOOTHING_KIND);
    tb_transform before = drive->expected;
    drive->playback = 1;
    play(&own, seconds);
    tb_nudge_body(self->batch, self->first + body,
                  tb_attach(tb_carrying(before, drive->expected), tb_state_of(self, body).frame),
                  TB_BY_ACTIONS);
    if (smoothing)
        smoothing->goal = smoothing->last_goal = drive->expected;
}

static void prepare(const tb_actor *self) {
    tb_drive *drive = self->record;
    tb_smoothing *smoothing = tb_trait_of(self->model, self->body, &TB_SMOOTHING_KIND);
    if (tb_activity_of(self, self->body) != TB_DRIVEN)
        return;
    keep_up(drive, smoothing ? smoothing->goal : tb_state_of(self, self->body).frame);
    double step = tb_step_of(self, self->body) * drive->playback, before = drive->phase;
    play(self, step);
    if (smoothing) {
        smoothing->goal = drive->expected;
    } else if (drive->teleport != 0) {
        tb_nudge_body(self->batch, self->first + self->body, drive->expected, TB_BY_ACTIONS);
        tb_set_motion(self->batch, self->first + self->body, TB_ZERO, TB_ZERO, TB_BY_ACTIONS);
    } else {
        jump_if_looped(self, before);
        tb_head_for(self, self->body, drive->expected);
    }
}

const tb_behavior_kind TB_DRIVE_KIND = {.enter = enter, .prepare = prepare};
