"""Fields, traits and actions as a user meets them: in files, results, exports and examples."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, run, texts, tumble, write

EVENTFUL = ["boats", "toy_planet", "darts", "trampoline", "blast", "conveyor", "spear_range", "crate",
            "hover", "send_rate"]
DRIVEN = "duration: 2\nbodies: {p: {shape: {type: box, size: 1}, drive: {type: keyframes, %s}}}"


@pytest.mark.parametrize("name", EVENTFUL)
def test_an_example_closes_its_ledger(name):
    energy = {term: values[:] for term, values in run(ROOT / "configs" / f"{name}.yaml")["energy"].items()}
    flows = sum(abs(values) for term, values in energy.items() if term.startswith(("work", "loss")))
    moved = np.nanmax(flows + energy["kinetic"], axis=1)
    assert moved.min() > 0 and (np.nanmax(abs(energy["residual"]), axis=1) < 1e-4 * moved).all()


def test_a_stop_leaves_the_rest_of_its_samples_empty():
    results = run("""
        parameters: {end: 0}
        duration: 1
        bodies: {a: {mass: 1, type: dynamic}}
        actions: [{at: end, do: stop}]
        sweep: {end: [0, 0.5, 2]}
        metrics: {last: final(t)}""")
    assert list(results["metrics/last"]) == [0, 0.5, 1] and not results["status"][:].any()
    assert list(np.isfinite(results["trajectory/position"][:, :, 0, 0]).sum(axis=1)) == [1, 31, 61]


def test_what_is_spawned_or_broken_is_recorded_and_typed_damage_is_its_own_kind():
    results = run("""
        duration: 2
        bodies:
          pane: {type: static, shape: {type: box, size: [2, 0.1, 2]},
                 destructible: {health: 1, per_impulse: 0}}
          stone: {enabled: false, shape: {type: sphere, radius: 0.1}, position: [0, 1, 0],
                  item: {damage: {type: blunt}}}
        actions: [{at: 0.5, every: 1, do: spawn, body: stone}]
        metrics: {blows: final(events(damage_blunt, pane)), left: final(pane.health),
                  first: final(stone.alive), stones: final(count(stone.alive))}""")
    assert texts(results["body"]) == texts(results["trajectory/recorded"]) == ["pane", "stone_0", "stone_1"]
    assert [results["metrics"][name][0] for name in ("blows", "left", "first", "stones")] == [1, 0, 1, 2]
    assert "damage_blunt" in np.array(texts(results["events/kinds"]))[results["events/kind"][:]]
    there = np.isfinite(results["trajectory/position"][0, :, :, 0])
    assert there[0].tolist() == [True, False, False] and there[-1].tolist() == [False, True, True]
    tumble("export", "out.h5", "-o", "out.glb")
    assert b'"stone_1"' in Path("out.glb").read_bytes()


@pytest.mark.parametrize("table", [
    b"time,x,y,z\n0,0,0,0\n2,1.5,0,0\n",
    "\ufeffPath of the lift\r\n\r\n Time [ms] ; X [cm] ; note\r\n0;0;a\r\n2000;150,0;b\r\n".encode(),
    "t\tposition_x\n0\t0\n2\t1.5\n".encode("utf-16"),
])
def test_keyframes_are_read_from_a_table_however_it_was_saved(table):
    Path("keys.csv").write_bytes(table)
    results = run(DRIVEN % "file: keys.csv")
    assert np.allclose(results["trajectory/position"][0, :, 0, 0], 0.75 * results["time"][:], atol=1e-6)


@pytest.mark.parametrize("table, message", [
    ("time,x\n1,0\n1,1\n", "keys.csv:3:1: error: each time must be"),
    ("time,x\n0,0\n1,far\n", "keys.csv:3:1: error: column 'x': expected a number, not 'far'"),
    ("time,qx\n0,0\n", "needs a column 'time'"),
    ("time,x [kg]\n0,0\n", "wrong kind of unit"),
])
def test_a_wrong_table_of_keyframes_is_refused(table, message):
    write(table, "keys.csv")
    assert message in tumble("check", write(DRIVEN % "file: keys.csv"), status=2).stderr


def test_keyframes_are_read_from_a_gltf_animation():
    Path("lift.bin").write_bytes(struct.pack("<16f", 0, 2, 5, 0, 0, 5, 4, 0, 0, 0, 0, 1, 0, 0.6, 0, 0.8))
    views = [(0, 8, "SCALAR"), (8, 24, "VEC3"), (32, 32, "VEC4")]
    write(json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": "cabin"}],
        "buffers": [{"uri": "lift.bin", "byteLength": 64}],
        "bufferViews": [{"buffer": 0, "byteOffset": at, "byteLength": size} for at, size, _ in views],
        "accessors": [{"bufferView": i, "componentType": 5126, "count": 2, "type": view[2]}
                      for i, view in enumerate(views)],
        "animations": [{"name": "up", "samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 2}],
                        "channels": [{"sampler": i, "target": {"node": 0, "path": path}}
                                     for i, path in enumerate(["translation", "rotation"])]}]}), "lift.gltf")
    results = run(DRIVEN % "file: lift.gltf, clip: up, node: cabin")
    assert np.allclose(results["trajectory/position"][0, 60, 0], [0, 2, 0], atol=1e-6)
    assert np.allclose(results["final/rotation"][0, 0], [0, 0.6, 0, 0.8], atol=1e-6)
    refusal = tumble("check", write(DRIVEN % "file: lift.gltf, node: cabn"), status=2).stderr
    assert "no animated node 'cabn'; did you mean 'cabin'?" in refusal


def test_the_settings_of_behaviours_can_be_swept_by_path():
    results = run("""
        duration: 1
        bodies: {a: {shape: {type: sphere, radius: 0.1}, mass: 1}}
        fields: {g: {type: gravity, scale: 1}}
        actions: [{at: 0, do: impulse, body: a, value: [0, 0, 0]}]
        sweep: {zip: {fields.g.scale: [moon, space], actions.0.value.x: [1, 2]}}""")
    assert np.allclose(results["final/velocity"][:, 0], [[1, -0.165 * 9.81, 0], [2, 0, 0]], atol=1e-5)
