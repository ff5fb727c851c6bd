"""Joints, probes and events in the results, and the warnings for newcomers."""

import numpy as np
import pytest
from conftest import run, texts, tumble, write

FLOOR = "floor: {type: static, shape: {type: plane}}"
BOX = "shape: {type: box, size: 1}"


def test_a_servo_follows_a_signal_and_joints_and_probes_are_recorded():
    results = run(f"""
        duration: 2
        world: {{gravity: [0, 0, 0]}}
        bodies:
          b: {{repeat: {{i: 2}}, {BOX}, mass: 1, position: [0, 0, 3 * i]}}
        joints:
          j:
            repeat: {{i: 2}}
            type: slider
            a: b_(i)
            axis: [1, 0, 0]
            motor: {{target: (i + 1) * t / 10, stiffness: 1e4, damping: 200}}
        probes: {{eye: {{type: ray, from: [5, 0, 0], to: [-5, 0, 0]}}}}
        metrics: {{far: final(highest(j.length)), seen: final(eye.distance)}}
        """)
    assert texts(results["joints/joint"]) == ["j_0", "j_1"]
    assert results["joints/position"][0, -1] == pytest.approx([0.2, 0.4], abs=0.01)
    assert results["metrics/far"][0] == results["joints/position"][0, -1, 1]
    travel = results["joints/position"][0, :, 0]
    assert np.allclose(results["probes/eye/distance"][0], 4.5 - travel, atol=1e-5)
    assert results["metrics/seen"][0] == results["probes/eye/distance"][0, -1]


def test_the_last_copy_can_be_named_when_their_number_is_swept():
    results = run(f"""
        parameters: {{n: 1}}
        duration: 0.1
        bodies: {{b: {{repeat: {{i: n}}, {BOX}, position: [2 * i, 0, 0]}}}}
        sweep: {{n: [1, 4]}}
        metrics: {{last: final(b_(n - 1).x)}}
        """)
    assert list(results["metrics/last"]) == [0, 6]


@pytest.mark.parametrize("joint, advice", [
    ("{type: point, a: bb}", "did you mean 'b'"),
    ("{type: point, a: c}", "is repeated"),
    ("{type: point, a: c_(i + 1), repeat: {i: 2}}", "no body 'c_2'"),
    ("{type: point, a: b, b: b}", "two different bodies"),
    ("{type: point, a: b, limits: [0, 1]}", "has no 'limits'"),
    ("{type: hinge, a: b}", "'axis' is missing"),
    ("{type: hinge, a: b, axis: [0, 1, 0], limits: [0, 1 m]}", "wrong kind of unit"),
    ("{type: hinge, a: b, axis: [0, 1, 0], motor: {speed: b.wq}}", "no signal 'wq'"),
    ("{type: hinge, a: b, axis: [0, 1, 0], motor: {target: 1}}", "stiffness"),
])
def test_a_wrong_joint_is_refused(joint, advice):
    scene = f"bodies: {{b: {{{BOX}}}, c: {{{BOX}, repeat: {{i: 2}}}}}}\njoints: {{j: {joint}}}"
    assert advice in tumble("check", write(scene), status=2).stderr


UP = "position: [0, 2, 0]"
MISTAKES = {
    "looks like a floor": "bodies: {floor: {shape: {type: box, size: [9, 0.5, 9]}}, "
                          f"b: {{{BOX}, {UP}}}}}",
    "nothing to land on": f"bodies: {{b: {{{BOX}}}}}",
    "start overlapping": f"bodies: {{{FLOOR}, b: {{{BOX}}}}}",
    "cannot collide": f"bodies: {{{FLOOR}, b: {{{BOX}, {UP}, collides: {{types: dynamic}}}}}}",
    "will not bounce": f"bodies: {{b: {{{BOX}, {UP}, material: {{restitution: 1}}}}, {FLOOR}}}\n"
                       "world: {material: {restitution: 0}}",
    "slide freely": f"bodies: {{b: {{{BOX}, {UP}, material: {{friction: 1}}}}, {FLOOR}}}\n"
                    "world: {material: {friction: 0}}",
    "gets its square": f"bodies: {{b: {{{BOX}, {UP}}}, {FLOOR}}}\n"
                       "sweep: {world.material.friction: [0.2, 0.4]}",
    "peak contact_force": f"bodies: {{b: {{{BOX}, {UP}}}, {FLOOR}}}\nmetrics: {{m: max(b.contact_force)}}",
    "mass ratio": f"bodies: {{b: {{{BOX}, {UP}, mass: 1}}, c: {{{BOX}, position: [0, 4, 0]}}, {FLOOR}}}",
    "in radians": f"bodies: {{b: {{{BOX}, {UP}, rotation: {{euler: [0, 45, 0]}}}}, {FLOOR}}}",
    "centimetres": f"bodies: {{b: {{shape: {{type: box, size: 50}}, position: [0, 99, 0]}}, {FLOOR}}}",
    "fell out": f"bodies: {{b: {{{BOX}, {UP}}}, far: {{type: static, {BOX}, position: [9, 0, 0]}}}}",
}


@pytest.mark.parametrize("warning", MISTAKES)
def test_a_newcomers_mistake_gets_one_warning(warning):
    shown = tumble("run", write(MISTAKES[warning]), "--set", "record=false").stderr
    assert warning in shown and shown.count("warning:") == 1
