"""The search for the best values, and its tutorial."""

import json
import math
import os
import pty
import re
import shlex
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, ROOT, TOSSES, run, tumble, write

FORMULA = """
parameters: {a: 0.5, b: 0.5, k: 0}
duration: 0.02
bodies: {ball: {shape: {type: sphere, radius: 1}}}
"""
SQUARE = "vary: {a: [0, 1], b: [0, 1]}"


def tune(scene, *arguments, status=0):
    path = scene if isinstance(scene, Path) else write(scene)
    return json.loads(tumble("tune", path, "--format", "json", *arguments, status=status).stdout)


def test_rosenbrock_in_ten_dimensions_takes_the_usual_evaluations():
    names = [f"x{i}" for i in range(10)]
    valley = " + ".join(f"100 * ({y} - {x}^2)^2 + (1 - {x})^2" for x, y in zip(names, names[1:]))
    scene = FORMULA.replace("k: 0", ", ".join(f"{x}: 0" for x in names)) + (
        f"tune: {{vary: {{{', '.join(f'{x}: [-5, 5]' for x in names)}}}, minimize: {valley}, budget: 7000}}")
    # About one run in six ends in the function's other minimum, and needs a restart.
    assert sum(tune(scene, "--set", f"seed={seed}", "--threads", 1)["objective"] < 1e-8
               for seed in range(3)) >= 2


COLLISION = """
parameters: {mu: 0.6, e: 0.2, m: 3, speed: 2}
duration: 1
world: {contact: {friction: mu, restitution: e}}
bodies:
  floor: {type: static, shape: {type: plane}}
  puck: {shape: {type: box, size: [0.2, 0.05, 0.2]}, mass: m, position: [0.2, 0.025, 0]}
  striker:
    shape: {type: sphere, radius: 0.02}
    mass: 1
    gravity_scale: 0
    position: [0, 0.025, 0]
    velocity: [speed, 0, 0]
sweep: {speed: [2, 3]}
"""


@pytest.mark.parametrize("noise, tolerance", [(0, 0.01), (0.002, 0.05)])
def test_hidden_friction_restitution_and_mass_are_recovered(noise, tolerance):
    hidden = {"mu": 0.31, "e": 0.62, "m": 1.4}
    truth = run(COLLISION, *(f"--set={name}={value}" for name, value in hidden.items()))
    xs = truth["trajectory/position"][..., 0]
    xs += np.random.default_rng(1).normal(0, noise, xs.shape)
    write("speed,time,p,s\n" + "".join(f"{speed},{t},{p},{s}\n" for speed, rows in zip((2, 3), xs)
                                       for t, (p, s) in zip(truth["time"], rows)), "seen.csv")
    found = tune(COLLISION + """
measured: {file: seen.csv, match: speed, columns: {p: puck.x, s: striker.x}}
tune: {vary: {mu: [0.05, 1], e: [0, 1], m: {from: 0.2, to: 10, scale: log}}, minimize: p_error + s_error}
""", "--threads", 1)
    assert found["best"] == pytest.approx(hidden, rel=tolerance)
    assert {key["verdict"] for key in found["keys"].values()} == {"well fixed"}


@pytest.mark.skipif(not TOSSES.exists(), reason="the recorded tosses are not here")
def test_the_recorded_tosses_fix_friction_and_hardly_restitution():
    found = tune(TOSSES, "--set", "mu=0.5", "--set", "e=0.55", "--budget", 100)
    assert 0.17 < found["best"]["mu"] < 0.19
    assert [found["keys"][name]["verdict"] for name in ("mu", "e")] == ["well fixed", "weakly fixed"]


def test_a_smooth_objective_needs_few_candidates():
    found = tune(FORMULA + "tune: {vary: {a: [0, 1]}, maximize: sin(3 * a), budget: 30}")
    assert found["best"]["a"] == pytest.approx(math.pi / 6, abs=1e-3) and found["evaluations"] <= 30


def test_the_range_near_the_best_is_found():
    found = tune(FORMULA + f"tune: {{{SQUARE}, minimize: (a - 0.3)^2 + 100 * (b - 0.6)^2, near: 0.01}}")
    for name, best, reach in ("a", 0.3, 0.1), ("b", 0.6, 0.01):
        assert found["best"][name] == pytest.approx(best, abs=reach / 20)
        for end in best - found["keys"][name]["low"], found["keys"][name]["high"] - best:
            assert 0.8 * reach < end < 1.01 * reach


def test_bounds_idle_keys_and_valleys_are_said_plainly():
    printed = tumble("tune", write(FORMULA + f"tune: {{{SQUARE}, maximize: a}}")).stdout
    assert "best a lies on its upper bound" in printed and "does not fix b" in printed
    for valley in "(a + b - 1)^2", "abs(a * b - 0.2)":
        keys = tune(FORMULA + f"tune: {{{SQUARE}, minimize: {valley}}}")["keys"]
        assert all(key["verdict"] != "well fixed" for key in keys.values())


@pytest.mark.parametrize("condition, best", [("a + b >= 1 + k", 0.6), ("mean(left) >= 1", 0.55)])
def test_conditions_hold_in_every_variant_or_overall(condition, best):
    found = tune(FORMULA + "sweep: {k: [0, 0.2]}\nmetrics: {left: final(a + b - k)}\n"
                 f"tune: {{{SQUARE}, minimize: a^2 + b^2, subject_to: [{condition}], budget: 600}}")
    assert found["best"] == pytest.approx({"a": best, "b": best}, abs=0.01)
    assert sum(found["best"].values()) >= 2 * best - 1e-12


def test_an_impossible_search_exits_1_and_writes_no_scene():
    scene = FORMULA + f"tune: {{{SQUARE}, minimize: a, subject_to: [b > 2]}}"
    assert not tune(scene, "--write", "best.yaml", status=1)["feasible"]
    assert tune(FORMULA + f"tune: {{{SQUARE}, minimize: sqrt(-1 - a)}}", status=1)["objective"] is None
    assert not Path("best.yaml").exists()


def test_an_overall_figure_may_use_a_varied_key():
    found = tune(FORMULA + "sweep: {k: [0, 0.1, 0.8]}\noverall: {cost: max(abs(a - k)) + (b - 0.2)^2}\n"
                 f"tune: {{{SQUARE}, minimize: cost}}", "-o", "search.h5")
    assert found["best"] == pytest.approx({"a": 0.4, "b": 0.2}, abs=0.02)


def test_a_whole_number_can_add_bodies():
    found = tune(FORMULA.replace("radius: 1}", "radius: 1}, repeat: {i: k + 1}, position: [3 * i, 0, 0]")
                 + "tune: {vary: {k: {from: 0, to: 30, integer: true}, a: [0, 1]},\n"
                 "  minimize: abs(final(count(ball.x >= 0)) - 18) + (a - 0.25)^2}")
    assert found["best"] == {"k": 17, "a": pytest.approx(0.25, abs=0.01)}


def test_invalid_and_nan_candidates_rank_last_and_are_saved():
    scene = FORMULA + """
sweep: {k: [0, 0.5]}
metrics: {cost: (b - 0.1)^2 + sqrt(a - k)}
tune: {vary: {b: [-1, 1], a: [0, 1]}, minimize: cost}
"""
    found = tune(scene.replace("radius: 1}", "radius: 1}, mass: b"), "-o", "search.h5")
    assert found["best"]["a"] == pytest.approx(0.5, abs=0.01) and found["best"]["b"] > 0
    with h5py.File("search.h5") as saved:
        a, b, objective = saved["parameters/a"][:], saved["parameters/b"][:], saved["metrics/objective"][:]
        bad = (b <= 0) | (a < 0.5)
        assert len(a) == found["evaluations"] <= 300 and bad.sum() == found["failed"] and min(b) < 0
        assert list(saved["status"]) == list(2 * bad) and np.isnan(objective[bad]).all()
        a, b = a[~bad], b[~bad]
        assert objective[~bad] == pytest.approx((b - 0.1)**2 + (np.sqrt(a) + np.sqrt(a - 0.5)) / 2)
        assert np.nanmin(objective) == found["objective"]
        assert set(np.diff(saved["metrics/generation"])) == {0, 1}


def test_a_joint_is_tuned_past_limits_that_cross():
    found = tune("""
        parameters: {stop: 0}
        duration: 1.5
        bodies: {weight: {shape: {type: sphere, radius: 0.1}}}
        joints: {rail: {type: slider, a: weight, axis: [0, 1, 0], limits: [-0.5 - stop, 0.5 + stop]}}
        tune: {vary: {stop: [-1, 1]}, minimize: abs(final(weight.y) + 0.75), budget: 60}
        """)
    assert found["best"]["stop"] == pytest.approx(0.25, abs=0.005) and found["failed"] > 0


def test_threads_and_lanes_change_nothing():
    scene = ROOT / "configs" / "aim.yaml"
    one = tune(scene, "--budget", 30, "--threads", 1, "--simd", "scalar", "-o", "one.h5")
    assert one == tune(scene, "--budget", 30, "--threads", 3, "-o", "three.h5")
    assert Path("one.h5").read_bytes() == Path("three.h5").read_bytes()


def test_set_gives_the_start_and_holdout_scores_the_rest():
    scene = FORMULA + "sweep: {k: [0.1, 0.3, 0.9]}\ntune: {vary: {a: [0, 1]}, minimize: (a - k)^2}"
    assert tune(scene, "--set", "a=0.125", "--budget", 1)["best"] == {"a": 0.125}
    found = tune(scene, "--holdout", 2)
    assert found["best"]["a"] == pytest.approx(0.2, abs=1e-3)
    assert found["holdout"] == {"objective": pytest.approx(0.49, abs=2e-3), "variants": 1}
    assert tune(scene, "--holdout", "60%")["holdout"]["variants"] == 2
    for wrong in "1.5", "0-2", "7", "half":
        tumble("tune", "scene.yaml", "--holdout", wrong, status=2)


def test_the_written_scene_gives_the_best_objective_from_any_folder():
    write("k,b\n1,0.1\n2,0.2\n", "in/rows.csv")
    scene = write(FORMULA + """
sweep: [{table: rows.csv}]
metrics: {miss: abs(final(ball.y) - k * b - a)}
tune: {vary: {bodies.ball.position.y: [0, 2 m], a: [0, 0.1]}, minimize: miss, budget: 40}
""", "in/scene.yaml")
    Path("out").mkdir()
    for changes in [], ["--set", "b=0.3", "--set", "duration=0.1"]:
        found = tune(scene, "--write", "out/best.yaml", *changes)
        with run(Path("out/best.yaml")) as results:
            assert results["metrics/miss"][:].mean() == pytest.approx(found["objective"], rel=1e-12)
        assert ("sweep" in Path("out/best.yaml").read_text()) == bool(changes)
    for precious in scene, write("mine", "notes.txt"):
        before = precious.read_text()
        tumble("tune", scene, "--write", precious, status=2)
        assert precious.read_text() == before


@pytest.mark.parametrize("block, message", [
    ("vary: {aa: [0, 1]}, minimize: a", "did you mean 'a'"), ("vary: {a: [1, 0]}, minimize: a", "low end"),
    ("vary: {a: [0, 1]}", "either 'minimize' or 'maximize'"), ("vary: {a: 1}, minimize: a", "[low, high]"),
    ("vary: {a: [0, 1]}, minimize: nothing", "nothing"), ("vary: {}, minimize: a", "one key"),
    ("vary: {a: {from: 0, to: 1, scale: log}}, minimize: a", "above 0"),
    ("vary: {world.gravity: [0, 1]}, minimize: a", "single number"),
    ("vary: {bodies.ball.mass: [1 s, 2 s]}, minimize: a", "kind of unit"),
    ("vary: {a: [0, 1]}, minimize: a, subject_to: [ball.z <]", "subject_to")])
def test_check_refuses_a_wrong_tune_block(block, message):
    assert message in tumble("check", write(FORMULA + f"tune: {{{block}}}"), status=2).stderr


def test_ctrl_c_gives_the_best_so_far():
    ours, theirs = pty.openpty()
    command = [PROGRAM, "tune", ROOT / "configs" / "aim.yaml", "--budget", "1000000", "--format", "json",
               "--set", "tune.population=64", "--set", "world.substeps=8", "--write", "best.yaml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs,
                          env={**os.environ, "TERM": "xterm"}) as search:
        os.close(theirs)
        seen = b""
        while b"candidates" not in seen:  # the progress line
            seen += os.read(ours, 4096)
        search.send_signal(signal.SIGINT)
        found = json.loads(search.communicate()[0])
    os.close(ours)
    assert search.returncode == 130 and found["interrupted"] and math.isfinite(found["objective"])
    assert repr(found["best"]["speed"]) in Path("best.yaml").read_text()


def test_the_tutorial_works_as_written():
    page, printed = (ROOT / "docs" / "fitting.md").read_text(), ""
    for name, text in re.findall(r"Save this as `(.*?)`.*?```\w+\n(.*?)```", page, re.S):
        write(text, name)
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines():
        printed += tumble(*shlex.split(line)[1:]).stdout
    assert float(re.search(r"mu: (.*)", Path("fitted.yaml").read_text())[1]) == pytest.approx(0.27, rel=0.01)
    assert "does not fix mass" in printed and "travel is converged" in printed
