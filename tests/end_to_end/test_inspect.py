"""`tumble inspect`."""

import json
import math

import h5py
import pytest
from conftest import DROP, run, tumble
from machines import ARM

SCENE = DROP + """
  crate: {shape: {type: box, size: 0.2}, mass: 3, position: [2, 0.1, 0]}
sweep: {e: [0.3, 0.5]}
"""


def inspect(*arguments, orders=None):
    done = tumble("inspect", "out.h5", "--format", "json", *arguments, input=orders)
    assert "warning" not in done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_replay_is_the_recorded_run():
    results = run(SCENE)
    state, = inspect("--variant", 1, "--step", 45)
    assert state["bodies"][1]["position"] == list(results["trajectory/position"][1, 45, 0])
    assert state["energy"]["loss_impact"] == results["energy/loss_impact"][1, 45]
    assert inspect("--variant", 1, "--time", 0.75) == [state]
    said = tumble("inspect", "out.h5", "--variant", 1, "--step", 45).stdout
    assert "variant 1 (e = 0.5): step 45 of 60" in said and "floor, crate" in said


def test_a_resting_body_has_a_contact_that_carries_its_weight():
    run(SCENE, "--set", "record=false")
    contact, = inspect("--step", 20)[0]["contacts"]
    assert (contact["body_a"], contact["body_b"]) == ("floor", "crate")
    assert contact["force"] == pytest.approx([0, 3 * 9.81, 0], abs=0.01)
    assert contact["point"] == pytest.approx([2, 0, 0], abs=1e-3)


def test_going_back_gives_what_going_forward_gave():
    results = run(SCENE, "--set", "duration=40", "--set", "record=false")
    states = inspect("-i", orders="\n" * 70 + "e\ng 70\n" + "b\n" * 71 + "i\nq\nn\n")
    assert [state["step"] for state in states[:71]] == list(range(71))
    assert states[71]["ended"] and int(states[71]["hash"], 16) == results["hash"][0]
    assert states[72:143] == states[70::-1] and states[143]["step"] == 0
    assert any(state["events"] for state in states[:71])
    assert states[-1]["impacts"][0]["time"] == pytest.approx(math.sqrt(2 * 1.25 / 9.81), abs=1e-4)


def test_what_was_not_run_is_refused():
    run(SCENE + "stop_when: ball.y < 1", "--variants", 1)
    assert inspect()[0]["variant"] == 1
    assert "has no variant 0" in tumble("inspect", "out.h5", "--variant", 0, status=2).stderr
    last = math.ceil(60 * math.sqrt(2 * 0.35 / 9.81))
    assert f"ends by step {last} " in tumble("inspect", "out.h5", "--step", 50, status=2).stderr
    tumble("inspect", "out.h5", "--step", 1, "--time", 1, status=2)


def test_a_replay_that_is_not_the_recorded_run_says_so():
    run(SCENE).close()
    with h5py.File("out.h5", "r+") as results:
        results["hash"][0] = 1
    assert "not the run that they hold" in tumble("inspect", "out.h5").stderr


def test_joints_are_shown_and_a_steered_motor_survives_going_back():
    results = run(ARM, "--variants", 1)
    states = inspect("--step", 50, "-i", orders="e\ng 50\n")
    joint = states[0]["joints"][0]
    assert (joint["name"], joint["type"]) == ("elbow", "hinge")
    assert joint["position"] == results["joints/position"][0, 50, 0]
    assert states[2] == states[0]
