"""tumble bench. No test depends on how long anything takes."""

import json
import os
from pathlib import Path

import pytest
from conftest import DROP, SCENES, engines, run, tumble, write

RESTING = """
duration: 2
world: {sleep: false}
bodies:
  floor: {type: static, shape: {type: plane}}
  cube: {repeat: {i: 3}, shape: {type: box, size: 1}, position: [2 * i, 0.5, 0]}
"""


def bench(*arguments, status=0):
    done = tumble("bench", *arguments, "--format", "json", "--repeats", 1, status=status)
    return json.loads(done.stdout)["scenes"]


def earlier(steps_per_second):
    scenes = [{**bench(write(DROP))[0], "steps_per_second": steps_per_second}]
    return write(json.dumps({"scenes": scenes}), "earlier.json")


def test_the_table_names_every_figure_and_no_file_is_written():
    table = tumble("bench", write(DROP)).stdout
    for words in ["60 variant-steps", "a second", "spread", "manifolds", "lanes", "overlap", "residual"]:
        assert words in table
    assert os.listdir() == ["scene.yaml"]


def test_steps_are_those_that_were_taken():
    uneven, = bench(write(DROP), "--sweep", "duration=1,2,30")
    assert uneven["variant_steps"] == 33 * 60
    assert uneven["steps_per_second"] == pytest.approx(33 * 60 / uneven["seconds"])
    assert sum(uneven["phases"].values()) == pytest.approx(1)
    assert bench(write(DROP + "stop_when: t > 0.49"))[0]["variant_steps"] == 30


def test_three_resting_cubes_make_three_contacts():
    for engine in engines():
        found, = bench(write(RESTING), "--simd", engine)
        assert found["contacts"] == found["most_contacts"] == 3
        assert found["contact_lanes"] == min(1, 3 / found["lanes"])
        assert found["busy_variants"] == 1 and found["error"]["joint_gap"] is None
    assert bench("scene.yaml", "--set", "world.sleep=true")[0]["busy_variants"] < 1


def test_the_errors_are_those_that_a_run_records():
    options = ["--variants", "1000-1003", "--set", "duration=1"]
    chain, topple = bench(SCENES / "chain.yaml", SCENES / "topple.yaml", *options)
    results = run(SCENES / "chain.yaml", *options)
    assert chain["error"]["joint_gap"] == results["metrics/gap"][:].max() > 0
    assert chain["error"]["residual"] == pytest.approx(abs(results["energy/residual"][:]).max())
    results = run(SCENES / "topple.yaml", *options, "--set", "metrics.deep=max(penetration)", output="t.h5")
    assert topple["error"]["penetration"] == results["metrics/deep"][:].max() > 0


def test_scaling_covers_threads_and_widths():
    found, = bench(write(DROP), "--scaling", "--threads", 3, "--simd", "scalar")
    assert {(row["simd"], row["threads"]) for row in found["scaling"]} == {
        ("scalar", 2), ("scalar", 3), *((engine, 1) for engine in engines())}


def test_against_fails_only_on_a_slowdown():
    found, = bench(Path("scene.yaml").resolve(), "--against", earlier(1e-9))
    assert found["earlier_steps_per_second"] == 1e-9
    assert "slower" in tumble("bench", "scene.yaml", "--against", earlier(1e15), status=1).stderr
    tumble("bench", "scene.yaml", "--against", "earlier.json", "--tolerance", "100%")
    longer = tumble("bench", "scene.yaml", "--against", earlier(1e-9), "--set", "duration=2")
    assert "differs" in longer.stderr


def test_bad_input_is_refused_before_anything_runs():
    for arguments, words in [([write(DROP, "other.yaml"), "--against", earlier(1)], "no speed for"),
                             (["--against", "scene.yaml"], "not the output"),
                             (["--against", "none.json"], "none.json"), (["none.yaml"], "none.yaml"),
                             (["--repeats", 0], "--repeats"), (["--tolerance", "some"], "--tolerance")]:
        done = tumble("bench", "scene.yaml", *arguments, status=2)
        assert words in done.stderr and not done.stdout
