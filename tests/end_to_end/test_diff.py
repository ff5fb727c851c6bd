"""`tumble diff`, with faults planted in results files."""

import json
import math
import shutil
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import h5py
import numpy
import pytest
from conftest import DROP, run, tumble, write
from machines import ARM

SCENE = DROP + """
  other: {shape: {type: box, size: 0.2}, position: [2, 3, 0]}
sweep: {e: [0.3, 0.5, 0.7], height: [1, 1.25]}
metrics: {last: final(ball.y)}
"""


def pair(*arguments, scene=SCENE):
    run(SCENE, output="a.h5").close()
    run(scene, *arguments, output="b.h5").close()


def diff(*arguments, status=1):
    return json.loads(tumble("diff", "a.h5", "b.h5", "--format", "json", *arguments, status=status).stdout)


def test_variants_are_matched_by_their_values_and_compression_changes_nothing():
    pair("--set", "record.compress=true",
         scene=SCENE.replace("e: [0.3, 0.5, 0.7], height: [1, 1.25]",
                             "height: [1.25, 1], e: [0.7, 0.3, 0.5]"))
    found = diff(status=0)
    assert found["same"] and found["variants"]["matched"] == 6 and "record.compress" in found["scene"]


def test_one_edited_sample_is_located_and_tolerances_let_it_pass():
    pair()
    with h5py.File("b.h5", "r+") as results:
        results["trajectory/position"][4, 17, 1, 2] += 1e-6
    found = diff()
    first = found["first"]
    assert [first[key] for key in ("variant", "time", "body", "quantity", "component")] == [
        4, 17 / 60, "other", "position", "z"]
    assert list(found["quantities"]) == ["/trajectory/position"]
    assert found["quantities"]["/trajectory/position"]["count"] == 1
    said = tumble("diff", "a.h5", "b.h5", "--junit", "out.xml", status=1).stdout
    assert "variant 4, t = 0.283333 s, body 'other', /trajectory/position.z" in said
    assert "body 'other'" in ElementTree.parse("out.xml").find(".//failure").get("message")
    diff("--atol", "2e-6", status=0)
    diff("--atol", "5e-7")


@pytest.mark.parametrize("path, place", [("metrics/last", 2), ("energy/kinetic", (2, 9)),
                                         ("impacts/impulse", 3), ("final/rotation", (2, 1, 0))])
def test_a_nan_in_any_dataset_is_past_every_tolerance(path, place):
    pair()
    with h5py.File("b.h5", "r+") as results:
        results[path][place] = math.nan
    assert list(diff("--atol", "1e9")["quantities"]) == ["/" + path]


def test_the_figures_agree_with_numpy_across_chunks_of_other_shapes():
    scene = DROP + "sweep: {e: {from: 0.1, to: 0.8, count: 70}}"
    a = run(scene, output="a.h5")
    b = run(scene, "--set", "height=1.3", "--set", "record.rate=30", "--variants", "3-60", output="b.h5")
    found = diff()
    assert found["variants"] == {"matched": 58, "by_number": 0, "only_a": 12, "only_b": 0}
    assert found["scene"]["parameters.height"] == {"a": "1.25", "b": "1.3"}
    for path in ["/trajectory/position", "/trajectory/velocity", "/energy/kinetic"]:
        distance = numpy.abs(a[path][3:61, ::2].astype(float) - b[path][:])
        assert found["quantities"][path]["largest"] == distance.max()
        assert found["quantities"][path]["count"] == numpy.count_nonzero(distance)


def test_a_lost_bounce_is_named_and_the_divergence_is_at_the_landing():
    run(DROP, "--set", "duration=1.1", output="a.h5")
    run(DROP, "--set", "duration=1.1", "--set", "e=0.9", output="b.h5")
    found = diff()
    landing = math.sqrt(2 * 1.25 / 9.81)
    assert found["first"]["time"] == math.ceil(60 * landing) / 60 and found["first"]["body"] == "ball"
    impacts = found["rows"]["impacts"]
    assert (impacts["lost"], impacts["gained"], impacts["first_lost"]["what"]) == (1, 0, "floor, ball")
    assert impacts["first_lost"]["time"] == pytest.approx(2 * landing, abs=1e-3)


def test_bodies_are_matched_by_name():
    added = "  added: {shape: {type: sphere, radius: 1}, position: [9, 99, 0]}\n"
    pair(scene=SCENE.replace("  ball:", added + "  ball:"))
    found = diff()
    assert "body 'added' is only in B" in found["datasets"] and not found["rows"]
    assert not any(path.startswith(("/trajectory", "/impacts", "/final")) for path in found["quantities"])


def test_what_only_one_file_recorded_is_a_difference():
    pair("--set", "record=false")
    found = diff()
    assert "group '/trajectory' is only in A" in found["datasets"] and not found["quantities"]


def test_damaged_and_foreign_files_are_refused():
    run(SCENE, output="a.h5").close()
    whole = Path("a.h5").read_bytes()
    Path("short.h5").write_bytes(whole[:len(whole) // 2])
    with h5py.File("foreign.h5", "w") as foreign:
        foreign["hash"] = [1, 2]
    with h5py.File("a.h5") as results:
        offset = results["trajectory/velocity"].id.get_chunk_info(0).byte_offset + 100
    Path("flipped.h5").write_bytes(whole[:offset] + bytes([whole[offset] ^ 1]) + whole[offset + 1:])
    shutil.copy("a.h5", "reshaped.h5")
    with h5py.File("reshaped.h5", "r+") as results:
        del results["energy/total"]
        results["energy/total"] = numpy.zeros((2, 61))
    for name, reason in [("short.h5", "truncated"), ("foreign.h5", "not a tumble results file"),
                         ("scene.yaml", "not a tumble results file"), ("reshaped.h5", "wrong shape"),
                         ("flipped.h5", "'/trajectory/velocity' cannot be read, or fails its checksum")]:
        for files in [("a.h5", name), (name, "a.h5")]:
            assert reason in tumble("diff", *files, status=2).stderr
    tumble("diff", "a.h5", "a.h5", "--junit", "a.h5", status=2)
    assert Path("a.h5").read_bytes() == whole


def test_results_alone_are_enough_to_run_again():
    table = write("e\n0.2\n0.6\n", "data/e.csv")
    run(DROP + "sweep: [{table: data/e.csv}]", "--set", "height=0.7", output="a.h5").close()
    table.unlink()
    Path("scene.yaml").unlink()
    tumble("run", "a.h5", "-o", "b.h5")
    assert Path("a.h5").read_bytes() == Path("b.h5").read_bytes()
    assert not diff(status=0)["scene"]


def test_joints_and_probes_are_compared_like_anything_else():
    run(ARM, output="a.h5").close()
    shutil.copy("a.h5", "b.h5")
    with h5py.File("b.h5", "r+") as results:
        results["joints/torque"][1, 30, 0] += 1
        results["probes/eye/distance"][2, 5] = -1
    found = diff()
    assert list(found["quantities"]) == ["/joints/torque", "/probes/eye/distance"]
    assert (found["first"]["joint"], found["first"]["time"]) == ("elbow", 0.5)
