"""`tumble report`: the data in the page, and the page in a browser."""

import base64
import json
import os
import re
import shutil
import subprocess
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import DROP, PROGRAM, ROOT, run, tumble, write

TOOLS = ROOT / "build" / "page" / "tools"
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
MARKUP = "</script><img src=x onerror=alert(1)><!-- & \"more\""
METRICS = "metrics: {top: final(ball.y), pace: final(ball.vy)}\n"
BOUNCE = DROP.replace("mass: 2", "mass: 2, color: red") + METRICS


@pytest.fixture(autouse=True)
def needs_the_page():
    if b"<style>" not in Path(PROGRAM).read_bytes():
        pytest.skip("the program was built without the report's page")


def report(*arguments):
    """Writes out.html, and returns its data as the page reads it."""
    tumble("report", *arguments, "-o", "out.html")
    parts = dict(re.findall(r'<script id="(\w+)"[^>]*>(.*?)</script>', Path("out.html").read_text(), re.S))
    planes = np.frombuffer(zlib.decompress(base64.b64decode(parts["arrays"])), np.uint8)

    def unpack(value):
        if "$at" not in value:
            return value
        own = planes[value["$at"]:][:value["count"] * value["size"]].reshape(value["size"], -1)
        return own.T.copy().view(f"<f{value['size']}").ravel()

    return json.loads(parts["data"], object_hook=unpack)


def reasons(data):
    return {replay["runs"][0]["variant"]: replay["reason"] for replay in data["replays"]}


def column(data, name):
    return next(column for column in data["columns"] if column["name"] == name)


def browse(*steps):
    if not CHROMIUM or not (TOOLS / "installed").exists():
        pytest.skip("this needs chromium, and 'make page-tools'")
    done = subprocess.run(["node", Path(__file__).with_name("browse.mjs"), TOOLS, CHROMIUM],
                          input=json.dumps(steps), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert result["faults"] == []
    return result["seen"]


def test_it_holds_every_metric_and_replays_the_telling_variants():
    results = run(BOUNCE + "expect: [height < 1.99]", "--sweep", "height=1:2:64", "--sweep", "e=0.1:0.9:64",
                  "--set", "record={rate: 20}", status=1)
    data = report("out.h5", "--variants", "1234")
    top = results["metrics/top"][:]
    assert np.array_equal(column(data, "top")["values"], top)
    chosen = reasons(data)
    assert len(chosen) == 25 and "asked for" in chosen[1234]
    assert "highest top" in chosen[top.argmax()] and "lowest top" in chosen[top.argmin()]
    assert "false expectation" in chosen[63 * 64]
    shown = data["replays"][0]["runs"][0]
    assert np.array_equal(shown["series"]["trajectory/position"]["values"],
                          results["trajectory/position"][1234].astype("f4").ravel())
    assert Path("out.html").stat().st_size < 10e6


def test_a_sweep_too_large_for_the_table_is_sampled_and_still_counted_whole():
    metrics = ", ".join(f"m{i}: height * {i + 1}" for i in range(60))
    run(DROP + f"metrics: {{{metrics}}}", "--sweep", "height=1:2:20000", "--set", "duration=0.02",
        "--set", "record=false")
    first = column(report("out.h5", "--replays", "0"), "m0")
    assert 10000 < len(first["values"]) < 20000
    assert first["summary"]["counts"].sum() == 20000
    assert (first["summary"]["least"], first["summary"]["greatest"]) == (1, 2)


def test_without_a_trajectory_it_simulates_again_and_gets_the_same_motion():
    recorded = run(BOUNCE, "--sweep", "e=0.2,0.8", output="whole.h5")
    run(BOUNCE, "--sweep", "e=0.2,0.8", "--variants", "1", "--set", "record=false")
    (replay,) = report("out.h5")["replays"]
    (again,) = replay["runs"]
    assert again["simulated"] and not again["departs"] and again["variant"] == 1
    assert np.array_equal(again["series"]["trajectory/position"]["values"],
                          recorded["trajectory/position"][1].astype("f4").ravel())
    assert sorted(os.listdir()) == ["out.h5", "out.html", "scene.yaml", "whole.h5"]
    shutil.copy("out.h5", "edited.h5")
    with h5py.File("edited.h5", "r+") as edited:
        edited["hash"][0] = 1
    assert report("edited.h5")["replays"][0]["runs"][0]["departs"]


def test_two_files_are_matched_by_value_and_part_at_the_bounce():
    run(BOUNCE, "--sweep", "height=0.5,1.25", output="a.h5")
    run(BOUNCE, "--sweep", "height=1.25,2", "--set", "e=0.6", output="b.h5")
    data = report("a.h5", "b.h5")
    assert (data["comparison"]["matched"], data["comparison"]["differing"]) == (1, 1)
    first = data["replays"][0]
    assert [side["variant"] for side in first["runs"]] == [1, 0]
    assert 0 <= first["divergence"]["time"] - np.sqrt(2 * 1.25 / 9.81) < 1 / 60


def test_a_false_overall_expectation_is_reported():
    run(BOUNCE + "overall: {usual: mean(top)}\nexpect: [usual > 100, usual > 0, share(top < 0) > 0]",
        status=1)
    assert report("out.h5")["files"][0]["falseOverall"] == ["usual > 100", "share(top < 0) > 0"]


def test_it_replaces_only_an_earlier_report():
    run(BOUNCE).close()
    write("mine", "notes.html")
    before = Path("out.h5").read_bytes()
    assert "--force" in tumble("report", "out.h5", "-o", "notes.html", status=2).stderr
    assert "is an input" in tumble("report", "out.h5", "-o", "out.h5", "--force", status=2).stderr
    tumble("report", "out.h5", "--variants", "3", status=2)
    tumble("report", "scene.yaml", status=2)
    assert Path("notes.html").read_text() == "mine" and Path("out.h5").read_bytes() == before
    tumble("report", "out.h5")
    first = Path("out.html").read_bytes()
    tumble("report", "out.h5")
    assert Path("out.html").read_bytes() == first


def test_the_page_draws_what_the_results_hold():
    results = run(BOUNCE + f"description: {json.dumps(MARKUP)}", "--sweep", "e=0.2,0.5,0.8",
                  "--sweep", "height=1,1.25")
    run(BOUNCE, "--sweep", "e=0.2,0.5,0.8", "--sweep", "height=1,1.25", "--set", "bodies.ball.damping=0.1",
        output="other.h5")
    tumble("report", "out.h5")
    tumble("report", "out.h5", "other.h5", "-o", "both.html")
    heading, height = ["texts", "#replay h2"], ["texts", "#signal output[name=y]"]
    seen = iter(browse(
        ["open", "out.html"], ["texts", ".description"],
        ["clickAt", "#sweep .u-over", 0.85, 0.25], heading, ["pixels", "red"],
        ["scrub", 0.75], height, ["texts", "#ledger output[name=kinetic]"], ["texts", ".caption"],
        ["click", "[aria-label='next frame']"], height, ["scrub", 0.5], ["pixels", "red"],
        ["clickAt", "#ledger .u-over", 0.25, 0.5], ["texts", "#clock"],
        ["click", "th:has-text('top') button"], ["texts", "tbody td:first-child"],
        ["click", "tbody tr:first-child"], heading,
        *[["click", f"button:text('{view}')"] for view in ("Curves", "Histograms", "Scatter")],
        ["click", "#filters summary"], ["fill", "[aria-label='e at least']", "0.6"], ["texts", "tbody tr"],
        ["resize", 375], ["open", "both.html"], ["texts", "#clock"], ["texts", "#signal output"],
        ["overflow"]))
    y, order = results["trajectory/position"][5, :, 0, 1], np.argsort(results["metrics/top"][:])

    def number():
        return pytest.approx(float(re.search(r"-?\d[\d.e-]*", next(seen)[0])[0]), rel=6e-4)

    assert next(seen) == [MARKUP]
    assert next(seen) == ["Variant 5"]  # the cell at the top right
    aloft = next(seen)
    assert y[45] == number()
    assert results["energy/kinetic"][5, 45] == number()
    assert f"ball at (0, {y[45]:.4g}, 0) m" in next(seen)[0]
    assert y[46] == number()
    landing = next(seen)
    assert min(aloft["pixels"], landing["pixels"]) > 100 and aloft["down"] < 0.3 and landing["down"] > 0.7
    assert float(next(seen)[0].split()[0]) == pytest.approx(0.25, abs=0.01)
    assert next(seen) == [str(variant) for variant in order]
    assert next(seen) == [f"Variant {order[0]}"]
    assert len(next(seen)) == 2
    assert next(seen) == ["0.017 s"]  # damping tells from the first step
    assert len(next(seen)) == 6
    assert next(seen) <= 0


def test_joints_and_probes_are_where_the_scene_puts_them():
    results = run("""
        duration: 0.5
        bodies:
          floor: {type: static, shape: {type: plane}}
          bob: {shape: {type: sphere, radius: 0.1}, mass: 1, position: [1, 2, 0]}
          shot: {shape: {type: sphere, radius: 0.1}, position: [0, 3, 1], velocity: [2, 0, 0]}
        joints:
          pivot: {type: hinge, a: bob, anchor: [0, 2, 0], axis: [0, 0, 1], break_force: 10}
        probes:
          ahead: {type: arc, body: shot, points: 11, time_step: 0.1}
        """)
    (shown,) = report("out.h5")["replays"][0]["runs"]
    assert list(shown["joints"]) == [1, -1, -1, 0, 0, 0, 2, 0, 0, 0, 1]
    assert list(shown["jointBreaks"]) == list(results["events/time"]) != []
    time = results["time"][:][:, None] + 0.1 * np.arange(11)
    flight = np.stack([2 * time, 3 - 9.81 * time**2 / 2, 1 + 0 * time], axis=-1)
    assert np.allclose(shown["ways"][0], flight.ravel(), atol=1e-4)


def test_a_client_is_a_ghost_that_lags_behind_the_server():
    run("""
duration: 1
world: {gravity: [0, 0, 0], sleep: false}
bodies:
  ball: {shape: {type: sphere, radius: 0.2}, mass: 1, color: red}
actions: [{at: 0.1, do: impulse, body: ball, value: [0, 2, 0]}]
network: {clients: [{latency: 600 ms}]}
""")
    tumble("report", "out.h5")
    server, client = browse(["open", "out.html"], ["scrub", 0.6], ["pixels", "red"], ["pixels", "green"])
    assert server["pixels"] > 100 and client["pixels"] > 100
    assert client["down"] > server["down"] + 0.1  # it has not heard of the kick yet
