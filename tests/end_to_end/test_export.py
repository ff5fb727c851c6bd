"""`tumble export`: CSV and glTF."""

import csv
import json
import struct
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import DROP, ROOT, run, tumble, write

TOOLS = ROOT / "build" / "page" / "tools"
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then(({ issues }) => console.log(JSON.stringify(issues)));
"""
MIXED = """
duration: 0.5
world: {gravity: [0, 0, -9.81]}
bodies:
  floor: {type: static, shape: {type: plane}}
  marker: {position: [1, 1, 1]}
  brick: {shape: {type: box, size: [0.2, 0.4, 0.6]}, position: [0, 0, 1], angular_velocity: [20, 3, 1],
          color: "#ff0000"}
  club:
    shapes: [{type: capsule, radius: 0.05, length: 0.4}, {type: sphere, radius: 0.1, position: [0, 0.3, 0]}]
    position: [1, 0, 0.5]
    color: [0, 0.5, 1]
  bead: {repeat: {i: 2}, shape: {type: sphere, radius: 0.01}, position: [2, i, 1], color: Teal}
"""


def table(*arguments):
    tumble("export", "out.h5", "-o", "out.csv", *arguments)
    with open("out.csv", newline="") as file:
        return list(csv.DictReader(file))


def numbers(rows, name):
    return np.array([float(row[name]) for row in rows])


def model(*arguments):
    """The JSON of an exported model, and a function that reads an accessor of floats."""
    tumble("export", "out.h5", "-o", "out.glb", *arguments)
    data = Path("out.glb").read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20:20 + length])

    def floats(index):
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        values = np.frombuffer(data, "<f4", view["byteLength"] // 4, 28 + length + view["byteOffset"])
        return values.reshape(accessor["count"], -1)

    return document, floats


def test_tables_hold_the_results_exactly():
    results = run(DROP, "--sweep", "e=0.3,0.6,0.9", "--variants", "1-2")
    rows = table()
    assert {row["body"] for row in rows} == {"ball"}
    assert np.array_equal(numbers(rows, "variant"), np.repeat([1, 2], 61))
    assert np.array_equal(numbers(rows, "position.y"), results["trajectory/position"][:, :, 0, 1].ravel())
    assert np.array_equal(numbers(rows, "velocity.y").astype("f4"),
                          results["trajectory/velocity"][:, :, 0, 1].ravel())
    rows = table("--table", "energy", "--variant", "2")
    assert np.array_equal(numbers(rows, "time"), results["time"])
    assert np.array_equal(numbers(rows, "loss_impact"), results["energy/loss_impact"][1])
    rows = table("--table", "impacts", "--variant", "2")
    own = results["impacts/variant"][:] == 2
    assert np.array_equal(numbers(rows, "impulse"), results["impacts/impulse"][own])
    assert (rows[0]["body_a_name"], rows[0]["body_b_name"], rows[0]["normal.y"]) == ("floor", "ball", "1")


def test_rows_end_with_their_variant_and_events_are_named():
    results = run(DROP, "--set", "e=0", "--sweep", "duration=1,2")
    assert len(table()) == 61 + 121
    rows = table("--table", "events")
    assert np.array_equal(numbers(rows, "time"), results["events/time"])
    assert (rows[-1]["kind_name"], rows[-1]["body_name"], rows[-1]["other_name"]) == ("sleep", "ball", "")


def test_names_stay_text_in_a_spreadsheet():
    run(DROP).close()
    with h5py.File("out.h5", "r+") as results:
        results["trajectory/recorded"][0] = '=SUM(1,"2")'
    assert table()[0]["body"] == '\'=SUM(1,"2")'


@pytest.mark.parametrize("record", ["true", "false"])
def test_the_animation_is_the_trajectory(record):
    results = run(MIXED, output="whole.h5")
    run(MIXED, "--set", f"record={record}")
    document, floats = model()
    (animation,) = document["animations"]
    tracks = {(document["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"]):
              animation["samplers"][channel["sampler"]] for channel in animation["channels"]}
    assert len(tracks) == 8
    brick = tracks["brick", "translation"]
    assert np.array_equal(floats(brick["input"]).ravel(), results["time"][:].astype("f4"))
    assert np.array_equal(floats(brick["output"]), results["trajectory/position"][0, :, 0].astype("f4"))
    turns = floats(tracks["brick", "rotation"]["output"])
    assert np.allclose(abs((turns * results["trajectory/rotation"][0, :, 0]).sum(axis=1)), 1, atol=1e-6)
    assert ((turns[1:] * turns[:-1]).sum(axis=1) > 0).all()
    nodes = {node["name"]: node for node in document["nodes"]}
    (primitive,) = document["meshes"][nodes["brick"]["mesh"]]["primitives"]
    assert np.allclose(np.ptp(floats(primitive["attributes"]["POSITION"]), axis=0), [0.2, 0.4, 0.6])
    assert {material["name"] for material in document["materials"]} >= {"#ff0000", "#0080ff", "#008080"}
    assert np.allclose(nodes["upright"]["rotation"], [-np.sqrt(0.5), 0, 0, np.sqrt(0.5)])


@pytest.mark.parametrize("scene", [MIXED, DROP, "bodies: {marker: {position: [0, 1, 0]}}"])
def test_the_khronos_validator_passes_it(scene):
    if not (TOOLS / "installed").exists():
        pytest.skip("this needs 'make page-tools'")
    run(scene)
    model()
    command = ["node", "-e", VALIDATE, Path("out.glb").resolve()]
    issues = json.loads(subprocess.check_output(command, cwd=TOOLS))
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"]


def test_a_colour_that_cannot_be_read_is_a_warning():
    run(DROP, "--set", "bodies.ball.color=reddish")
    assert "bodies.ball.color" in tumble("export", "out.h5", "-o", "out.glb").stderr


@pytest.mark.parametrize("arguments, message", [
    ([], "-o"),
    (["-o", "out.txt"], ".csv or .glb"),
    (["-o", "out.csv", "--table", "nothing"], "trajectory"),
    (["-o", "out.csv", "--table", "energy"], "did not record"),
    (["-o", "out.csv", "--variant", "1"], "no variant 1"),
    (["-o", "out.glb", "--variant", "1"], "no variant 1"),
    (["-o", "out.glb", "--table", "energy"], "--table"),
    (["-o", "mine.csv"], "--force"),
])
def test_bad_usage_loses_nothing(arguments, message):
    run(DROP, "--set", "record.energy=false")
    write("e\n0.5\n", "mine.csv")
    assert message in tumble("export", "out.h5", *arguments, status=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["mine.csv", "out.h5", "scene.yaml"]
    assert Path("mine.csv").read_text() == "e\n0.5\n"
