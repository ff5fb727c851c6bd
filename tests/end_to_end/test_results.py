"""The results file, as other programs read it."""

import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from conftest import DROP, ROOT, run, texts, tumble, write

LANDING = np.sqrt(2 * 1.25 / 9.81)


def test_h5py_reads_the_documented_layout():
    results = run(DROP + "sweep: {e: [0, 0.5, 1]}\nrecord: {forces: true, signals: {twice: 2 * ball.y}}")
    assert (results.attrs["format"], results.attrs["format_version"]) == ("tumble-results", 1)
    assert texts(results["body"]) == ["floor", "ball"] and texts(results["trajectory/recorded"]) == ["ball"]
    shapes = {"trajectory/rotation": (3, 61, 1, 4), "final/position": (3, 2, 3), "energy/elastic": (3, 61),
              "momentum/angular": (3, 61, 3), "parameters/height": (3,), "hash": (3,)}
    assert {name: results[name].shape for name in shapes} == shapes
    time, height = results["time"][:], results["trajectory/position"][1, :, 0, 1]
    assert np.allclose(height[:30], 1.35 - 9.81 / 2 * time[:30] ** 2, atol=1e-6)
    assert np.allclose(results["signals/twice"][1], 2 * height)
    assert np.allclose(results["momentum/linear"][1, :30, 1], -2 * 9.81 * time[:30], atol=1e-5)
    assert results["trajectory/contact_force"][0, -1, 0, 1] == pytest.approx(2 * 9.81, rel=1e-3)
    impacts = {name: column[:] for name, column in results["impacts"].items()}
    assert list(impacts["variant"]) == [0, 1, 2] and np.allclose(impacts["time"], LANDING)
    assert np.allclose(impacts["impulse"], 2 * 9.81 * LANDING * np.array([1, 1.5, 2]))
    assert set(impacts["body_b"]) == {1} and np.allclose(impacts["normal"], [0, 1, 0])

    def check(name, node):
        assert not isinstance(node, h5py.Dataset) or "units" in node.attrs, name
    results.visititems(check)


@pytest.mark.parametrize("compress", ["false", "true"])
def test_xarray_and_h5dump_read_every_group(compress):
    scene = DROP + "sweep: {bodies.ball.velocity: [[0, 0, 0], [1, 0, 0]]}\noverall: {n: mean(e)}"
    groups = [name for name, node in run(scene, "--set", f"record.compress={compress}").items()
              if isinstance(node, h5py.Group)]
    data = {name: xarray.load_dataset("out.h5", group=name, engine="h5netcdf") for name in [None, *groups]}
    position = data["trajectory"].position
    assert position.dims == ("variant", "time", "recorded", "xyz")
    assert position.sel(variant=1, time=0.5, recorded="ball", xyz="x") == pytest.approx(0.5)
    assert data["final"].velocity.sel(body="floor").max() == 0
    assert data["impacts"].impulse.shape == (2,) and data["overall"].n == 0.5
    assert data["parameters"]["bodies.ball.velocity"].shape == (2, 3)
    subprocess.run(["h5dump", "out.h5"], check=True, stdout=subprocess.DEVNULL)


def test_the_plot_in_the_docs_is_drawn(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    tumble("run", ROOT / "configs" / "bounce.yaml")
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "results.md").read_text(), re.DOTALL).group(1)
    names = {}
    exec(code, names)
    assert len(code.splitlines()) == 5 and len(names["plt"].gca().lines) == 8
    assert Path("bounce.png").stat().st_size > 0


def test_the_reference_page_is_the_schema():
    assert tumble("help", "keys").stdout == (ROOT / "docs" / "keys.md").read_text(), "run 'make docs'"


def test_samples_are_interpolated_and_end_with_their_variant():
    results = run(DROP + "sweep: {zip: {world.rate: [10, 40], duration: [0.4, 0.2]}}")
    height = results["trajectory/position"][:, :, 0, 1]
    assert np.allclose(results["time"], np.arange(17) / 40)
    assert height[0, 1] == pytest.approx(0.75 * height[0, 0] + 0.25 * height[0, 4])
    assert np.isfinite(height[1, :9]).all() and np.isnan(height[1, 9:]).all()


def test_a_run_of_many_slabs_matches_its_variants_alone():
    scene = DROP + "record: {rate: 20000}\nsweep: {world.rate: [60, 77], world.substeps: [2, 4], e: [0.9, 1]}"
    together = run(scene)
    assert together["energy/total"].chunks[1] < len(together["time"])
    for variant in (0, 7):
        alone = run(scene, "--variants", variant, output=f"{variant}.h5")
        for name in ("hash", "trajectory/position", "energy/loss_impact"):
            assert np.array_equal(alone[name][0], together[name][variant])


def test_record_false_keeps_only_the_answers():
    results = run(DROP + "record: false\nmetrics: {hits: final(impacts(ball))}", "--set", "e=0", "--set",
                  "duration=2")
    assert not {"trajectory", "energy", "momentum", "impacts"} & set(results)
    assert results["metrics/hits"][0] == 1
    assert [texts(results["events/kinds"])[kind] for kind in results["events/kind"]] == ["sleep"]


def test_bodies_and_impacts_can_be_filtered():
    results = run(DROP + "record: {bodies: [floor], impacts: {min_impulse: 15}}\nsweep: {e: [0, 1]}")
    assert texts(results["trajectory/recorded"]) == ["floor"] and list(results["impacts/variant"]) == [1]


def test_a_variant_that_blows_up_fails_alone():
    scene = DROP + "metrics: {y: final(ball.y)}\nsweep: {bodies.ball.velocity.y: [0, -1e300, 1]}"
    results = run(scene, status=1)
    assert list(results["status"]) == [0, 2, 0] and list(results["failures/variant"]) == [1]
    assert "'ball'" in texts(results["failures/message"])[0]
    assert np.isnan(results["metrics/y"][1]) and np.isnan(results["final/position"][1]).all()
    assert run(scene, "--variants", 2, output="alone.h5")["hash"][0] == results["hash"][2]


def test_the_stored_scene_and_inputs_give_the_same_run():
    write("height,e\n1,0.2\n2,0.4\n", "data/rows.csv")
    write(DROP + "sweep: [{table: rows.csv}]", "data/base.yaml")
    first = run("extends: data/base.yaml\nduration: 2", "--set", "e=0.7", "--sweep", "world.rate=30,60")
    for name, text in first["inputs"].items():
        write(text.asstr()[()], f"again/{name}")
    again = run(write(first["scene"].asstr()[()], "again/scene.yaml"), output="again.h5")
    assert list(again["hash"]) == list(first["hash"]) and len(set(first["hash"])) == 4


def test_part_of_a_sweep_replays_as_that_part_and_diff_sees_a_row_of_another_variant():
    run(DROP + "sweep: {e: [0.1, 0.3, 0.5, 0.6]}", "--variants", "1,3", "--set", "duration=2").close()
    tumble("run", "out.h5", "-o", "again.h5")
    assert Path("again.h5").read_bytes() == Path("out.h5").read_bytes()
    for row in range(len(h5py.File("out.h5")["impacts/variant"])):
        Path("edited.h5").write_bytes(Path("out.h5").read_bytes())
        with h5py.File("edited.h5", "r+") as edited:
            edited["impacts/variant"][row] += 1
        tumble("diff", "out.h5", "edited.h5", status=1)


def test_an_obj_number_needs_no_leading_zero():
    write("v 0 0 0\nv .5 0 0\nv 0 -.5 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n", "spike.obj")
    scene = "bodies: {b: {shape: {type: hull, file: spike.obj}}}\nmetrics: {x: initial(b.cx - b.cy)}"
    assert run(scene)["metrics/x"][0] == pytest.approx(0.25)
