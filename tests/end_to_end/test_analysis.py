"""Sampled sweeps, groups, plots, sensitivity and convergence."""

import json
import math
import os
import pty
import subprocess

import numpy as np
import pytest
from conftest import DROP, PROGRAM, run, texts, tumble, write

FORMULA = """
parameters: {a: 0, b: 0, c: 0, idle: 0, word: one}
duration: 0.02
record: false
bodies: {ball: {shape: {type: sphere, radius: 1}}}
"""


def sampled(method, count, of, metric="a", more=""):
    return (FORMULA + f"metrics: {{y: '{metric}'}}\n"
            f"sweep: [{{sample: {{method: {method}, count: {count}, of: {{{of}}}}}}}{more}]\n")


def sensitivity(scene, *arguments):
    run(scene, *arguments).close()
    return json.loads(tumble("analyze", "sensitivity", "out.h5", "--format", "json").stdout)["y"]


@pytest.mark.parametrize("method, slack", [("sobol", 1), ("latin", 1), ("random", 20)])
def test_samples_follow_their_distributions(method, slack):
    values = run(sampled(method, 1024, "a: {uniform: [20 cm, 1 m]}, b: {normal: [3, 2]}, "
                         "c: {log_uniform: [1, 100]}, idle: {normal: [0, 1], within: [0, 9]}, "
                         "word: {choice: [one, two]}"))["parameters"]
    a, b, c, half = (values[name][:] for name in ("a", "b", "c", "idle"))
    assert 0.2 < a.min() and a.max() < 1 and half.min() >= 0
    found = [a.mean(), b.mean(), b.std(), np.log10(c).mean(), half.mean()]
    assert found == pytest.approx([0.6, 3, 2, 1, math.sqrt(2 / math.pi)], abs=0.01 * slack)
    assert texts(values["word"]).count("two") == pytest.approx(512, abs=3 * slack)
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.1
    assert (len(set(((a - 0.2) / 0.8 * 1024).astype(int))) == 1024) == (method != "random")


def test_a_sample_follows_its_seed_and_replays_from_its_results():
    scene = sampled("sobol", 16, "a: {uniform: [0, 1]}, b: {uniform: [0, 1]}")
    first = run(scene, output="first.h5")["parameters/a"][:]
    assert run(scene, "--variants", 9, output="one.h5")["parameters/a"][0] == first[9]
    assert not np.any(run(scene, "--set", "seed=1", output="other.h5")["parameters/a"][:] == first)
    assert list(run(scene, "--set", "b=2", output="set.h5")["parameters/b"]) == [2] * 16
    tumble("run", "first.h5", "-o", "again.h5")
    assert open("first.h5", "rb").read() == open("again.h5", "rb").read()


@pytest.mark.parametrize("of, message", [
    ("a: {uniform: [2, 1]}", "low end"), ("a: {unifrom: [0, 1]}", "did you mean 'uniform'"),
    ("a: {normal: [0]}", "[mean, deviation]"), ("a: {log_uniform: [0, 1]}", "above 0"),
    ("a: {uniform: [1 m, 2 s]}", "kinds of unit"), ("a: {choice: []}", "nothing to choose"),
    ("a: [0, 1]", "expected a map"), ("", "one key"), ("bodies.ball.mass: {normal: [1, 5]}", "in variant")])
def test_a_wrong_sample_is_refused(of, message):
    assert message in tumble("check", write(sampled("sobol", 8, of)), status=2).stderr


def test_sobol_indices_of_the_ishigami_function_are_the_exact_ones():
    of = ", ".join(f"{name}: {{uniform: [-pi, pi]}}" for name in ("a", "b", "c", "idle"))
    found = sensitivity(sampled("saltelli", 4096, of, "sin(a) + 7 * sin(b)^2 + 0.1 * c^4 * sin(a)"))
    of_a, of_b, shared = (1 + 0.1 * math.pi**4 / 5)**2 / 2, 49 / 8, 0.01 * math.pi**8 * (1 / 18 - 1 / 50)
    variance = of_a + of_b + shared
    for name, first, total in ("a", of_a, of_a + shared), ("b", of_b, of_b), ("c", 0, shared), ("idle", 0, 0):
        for kind, exact in ("first", first / variance), ("total", total / variance):
            assert abs(found[name][kind] - exact) <= min(0.02, found[name][kind + "_margin"])
    assert [found[name]["effect"] for name in ("c", "idle")] == ["some", "none"]


def test_a_saltelli_sample_and_a_grid_share_the_variance():
    found = sensitivity(sampled("saltelli", 1024, "a: {normal: [0, 1]}", "a + b + a * b",
                                ", {grid: {b: [-1, 1]}}"))
    for name in "ab":
        assert [found[name]["first"], found[name]["total"]] == pytest.approx([1 / 3, 2 / 3], abs=0.02)


def test_a_grid_gives_exact_shares_and_flags_idle_keys():
    scene = FORMULA + "metrics: {y: 2 * a + a * b}\nsweep: {a: [-1, 1], word: [one, two], b: [-1, 1]}"
    found = sensitivity(scene)
    shares = [found[name][kind] for name in ("a", "b", "word") for kind in ("first", "total")]
    assert shares == pytest.approx([0.8, 1, 0, 0.2, 0, 0])
    assert "word  0.000  0.000  no effect" in tumble("analyze", "sensitivity", "out.h5").stdout
    assert sensitivity(scene, "--variants", "0-6")["a"]["method"] == "rank"


def test_other_sweeps_give_rank_correlations_and_see_a_hump():
    of = ", ".join(f"{name}: {{uniform: [-1, 1]}}" for name in ("a", "b", "idle"))
    scene = sampled("latin", 2000, of, "2 * b^2 - a")
    found = sensitivity(scene)
    results = run(scene)
    ranks = [results[name][:].argsort().argsort() for name in ("parameters/a", "metrics/y")]
    assert found["a"]["rank_correlation"] == pytest.approx(np.corrcoef(ranks)[0, 1])
    assert found["b"]["first"] == pytest.approx((16 / 45) / (16 / 45 + 1 / 3), abs=0.05)
    assert [found[name]["effect"] for name in ("a", "b", "idle")] == ["some", "some", "none seen"]
    assert sensitivity(sampled("latin", 2000, of, "a * b"))["a"]["effect"] == "some"


def test_sensitivity_counts_nan_and_needs_a_sweep():
    run(FORMULA + "metrics: {y: sqrt(a)}\nsweep: {a: [-1, 1, 4]}").close()
    assert "leaves out 1 variant" in tumble("analyze", "sensitivity", "out.h5").stderr
    run(FORMULA + "metrics: {y: a}").close()
    assert "nothing varies" in tumble("analyze", "sensitivity", "out.h5", status=2).stderr


GRID = FORMULA + """
metrics: {y: 'if(a == 9, sqrt(-a), a * b)'}
sweep: {a: {from: 0, to: 9, count: 10}, b: [1, 2, 3]}
"""


def groups(*arguments):
    return json.loads(tumble("summary", "out.h5", "--format", "json", "--group-by", *arguments).stdout)


def test_groups_give_shares_and_quantiles():
    run(GRID).close()
    second, values = groups("b")[1], np.arange(9) * 2
    assert [second[name] for name in ("b", "count", "y_nan")] == [2, 10, 1]
    assert [second["y_" + name] for name in ("mean", "std", "p05", "p50", "p95")] == pytest.approx(
        [values.mean(), values.std(), *np.quantile(values, [0.05, 0.5, 0.95])])
    for end in second["share_low"], second["share_high"]:  # each is 1.96 of its own deviations away
        assert abs(end - 1 / 3) == pytest.approx(1.959964 * math.sqrt(end * (1 - end) / 30))
    rows = groups("word, min(a, 1), b", "--where", "b < 3", "--sort", "-y", "--top", 2)
    assert [(row["word"], row["min(a, 1)"], row["b"], row["share"]) for row in rows] == [
        ("one", 1, 2, 0.45), ("one", 1, 1, 0.45)]
    assert groups("b", "--where", "a > 99") == []
    assert "unknown" in tumble("summary", "out.h5", "--group-by", "nothing", status=2).stderr


def test_plots_appear_on_a_terminal_or_when_asked_for():
    run(GRID).close()
    plain = dict(env={**os.environ, "LC_ALL": "C"})
    assert len(tumble("summary", "out.h5").stdout.splitlines()) == 31
    heat = tumble("summary", "out.h5", "--plot", **plain).stdout.splitlines()
    assert "8  ------******@@@@@@" in heat and "0  .................." in heat
    bars = tumble("summary", "out.h5", "--plot", "--where", "b == 1", **plain).stdout
    assert bars.count(" 1  " + "#" * 40) == 9 and "leaving out 1 NaN" in bars
    tumble("summary", "out.h5", "--plot", "--format", "csv", status=2)
    ours, theirs = pty.openpty()
    subprocess.run([PROGRAM, "summary", "out.h5", "--top", "1"], stdout=theirs, check=True)
    os.close(theirs)
    seen = b""
    while b"y, over 27 variants" not in seen:  # at the end, reading fails
        seen += os.read(ours, 4096)
    os.close(ours)


def convergence(scene, *arguments):
    return json.loads(tumble("analyze", "convergence", write(scene), "--format", "json", *arguments).stdout)


def test_convergence_tells_physics_from_step_size():
    # Free flight is exact at any step, while a time is only known to the next step.
    scene = DROP + "metrics: {fallen: 'at(0.4, ball.y)', passed: first(ball.y < 1)}"
    found = convergence(scene, "--rates", "10,20,40", "--substeps", "1,2")
    assert [(each["rate"], each["substeps"]) for each in found["runs"]][-2:] == [(40, 1), (40, 2)]
    assert {name: metric["verdict"] for name, metric in found["metrics"].items()} == {
        "fallen": "converged", "passed": "unconverged"}
    times = [math.ceil(math.sqrt(2 * 0.35 / 9.81) * rate) / rate for rate in (10, 40)]
    assert found["runs"][0]["distance"]["passed"] == pytest.approx(times[0] / times[1] - 1)
    cheapest = convergence(scene, "--rates", "10,20,40", "--tolerance", "10%")["cheapest"]
    assert (cheapest["rate"], cheapest["substeps"]) == (10, 4)
    for wrong in ("--rates", "60"), ("--rates", "0,1"), ("--substeps", "1.5,2"), ("--tolerance", "x"):
        tumble("analyze", "convergence", "scene.yaml", *wrong, status=2)


def test_a_ball_among_round_bumpers_is_chaotic_and_its_speed_is_not():
    found = convergence("""
        duration: 6
        world: {gravity: [0, 0, 0], contact: {friction: 0, restitution: 1}, restitution_threshold: 0}
        bodies:
          bumper:
            type: static
            repeat: {i: 4}
            shape: {type: sphere, radius: 0.95}
            position: [2 * (i % 2) - 1, 2 * floor(i / 2) - 1, 0]
          ball: {shape: {type: sphere, radius: 0.1}, velocity: [3, 'uniform(1, 2)', 0]}
        sweep: [{trials: 8}]
        metrics: {x: final(ball.x), speed: final(ball.speed)}
        """, "--rates", "120,240")
    assert [found["metrics"][name]["verdict"] for name in ("x", "speed")] == ["chaotic", "converged"]
