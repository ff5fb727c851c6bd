#include "tests/support.h"

static const struct {
    const char *text, *message;
} FAULTS[] = {
    {"fields: {f: {type: buoyancy, region: floor}}", "'floor' is not a sensor"},
    {"fields: {f: {type: buoyancy, region: pol}}", "unknown body 'pol'; did you mean 'pool'?"},
    {"fields: {f: {type: buoyancy, waves: true}}", "waves need a surface"},
    {"fields: {f: {type: containment}}", "'region' is missing"},
    {"fields: {f: {type: orbit, gravity: 1, center: moon}}", "unknown body 'moon'"},
    {"fields: {f: {type: orbit, gravity: 1, wind: [1, 0, 0]}}", "an orbit has no 'wind'"},
    {"fields: {f: {type: direction}}", "give either 'target' or 'toward'"},
    {"fields: {f: {type: speed, min: 3, max: 2}}", "cannot be less than 'min'"},
    {"fields: {f: {type: drag, frame: gone}}", "'gone' is left out"},
    {"fields: {f: {type: direction, target: [0, 0, 0]}}", "cannot be zero"},
    {"fields: {f: {type: align, toward: [0, 0, 0]}}", "cannot be zero"},
    {"fields: {f: {type: direction, toward: velocity}}", "only an align field"},
    {"fields: {f: {type: velocity, target: [60 rpm, 0, 0]}}", "wrong kind of unit"},
    {"fields: {f: {type: speed, quantity: angular, max: 3 m/s}}", "wrong kind of unit"},
    {"fields: {f: {type: buoyancy, region: pool, waves: {direction: y}}}", "along the surface"},
    {"fields: {f: {type: drag}}\nactions: [{at: 1, do: set, path: fields.f.scale, value: 1}]", "no such key"},
    {"actions: [{at: 1, do: set, path: bodies.ball, value: {color: red}}]", "cannot change during a run"},
    {"actions: [{at: 1, do: set, path: world.contact, value: {frction: 1}}]", "did you mean 'friction'?"},
    {"actions: [{at: 1, do: explode, strength: 1, center: ball, falloff: linear}]", "needs a 'range'"},
    {"actions: [{at: 1, do: explode, strength: 1, region: pool, direction: [0, 0, 0]}]", "cannot be zero"},
    {"actions: [{do: stop}]", "give one trigger"},
    {"actions: [{at: 1, when: t > 1, do: stop}]", "give one trigger"},
    {"actions: [{when: bal.y > 1, do: stop}]", "unknown body 'bal'"},
    {"actions: [{upon: {event: slep}, do: stop}]", "did you mean 'sleep'?"},
    {"actions: [{at: 1, do: remove}]", "'body' is missing"},
    {"actions: [{at: 1, do: impulse, body: ball, value: [1 m, 0, 0]}]", "wrong kind of unit"},
    {"actions: [{at: 1, do: explode, strength: 1, region: floor, direction: x}]", "not a sensor"},
    {"actions: [{at: 1, do: explode, strength: 1}]", "give a 'center'"},
    {"actions: [{at: 1, do: jump, body: ball}]", "only a body with 'character'"},
    {"actions: [{at: 1, do: grab, body: ball, by: ball}]", "a hand cannot be dynamic"},
    {"actions: [{at: 1, do: detach, joint: ball}]", "unknown joint 'ball'"},
    {"actions: [{at: 1, do: set, path: world.rate, value: 30}]", "cannot change during a run"},
    {"actions: [{at: 1, do: set, path: duration, value: 30}]", "cannot change during a run"},
    {"actions: [{at: 1, do: set, path: bodies.ball.shape.radius, value: 1}]", "cannot change during a run"},
    {"actions: [{at: 1, do: set, path: bodies.ball.veloctiy, value: 1}]", "did you mean 'velocity'?"},
    {"actions: [{at: 1, do: set, path: bodies.ball.velocity, value: 1}]", "expected a list of 3"},
    {"actions: [{at: 1, do: set, path: bodies.ball.mass, value: -1}]", "must be above 0"},
    {"actions: [{at: 1, do: set, path: bodies.ball.magnet.strength, value: 1}]", "no such trait"},
    {"actions: [{at: 1, do: set, path: bodies.floor.type, value: dynamic}]", "cannot become dynamic"},
    {"  a: {type: static, drive: {type: oscillate}}", "needs a body of 'type: kinematic'"},
    {"  a: {drive: {type: keyframes}}", "give either 'keys'"},
    {"  a: {drive: {type: keyframes, keys: [{time: 1}, {time: 1}]}}", "later than the one before"},
    {"  a: {shape: {type: box, size: 1}, character: true}", "which is a capsule"},
    {"  a: {bounce: {mode: toward}}", "needs a 'target'"},
    {"  a: {destructible: {debris: ball}}", "must have 'enabled: false'"},
};

LOOP_TEST(a_wrong_behaviour_is_refused_before_the_run, TB_COUNT(FAULTS)) {
    tb_text text = {0};
    tb_appendf(
        &text,
        "bodies:\n  floor: {type: static, shape: {type: plane}}\n  ball: {shape: {type: sphere, radius: 1}}\n"
        "  pool: {type: static, sensor: true, shape: {type: box, size: 1}}\n  gone: {if: false}\n%s",
        FAULTS[_i].text);
    assert_refused(text.items, FAULTS[_i].message);
    free(text.items);
}
