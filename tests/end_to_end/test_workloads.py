"""The benchmark scenes, the examples and the recorded tosses."""

from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, SCENES, TOSSES, engines, run, tumble

EXAMPLES = sorted((ROOT / "configs").glob("*.yaml"))


@pytest.mark.skipif(not TOSSES.exists(), reason="the recorded cube tosses are not beside the project")
def test_real_tosses_are_replayed_closely():
    results = run(TOSSES, "--set", "record=false")
    assert len(results["variant"]) == 440
    assert results["overall/mean_position_percent"][()] <= 14
    assert results["overall/mean_rotation_degrees"][()] <= 18.5


@pytest.mark.parametrize("name, every", [("toss", 7), ("topple", 37)])
def test_the_ledger_closes_in_the_sweeps(name, every):
    variants = ",".join(map(str, range(0, 4096 if name == "toss" else 1024, every)))
    energy = run(SCENES / f"{name}.yaml", "--variants", variants, "--set", "record.trajectory=no")["energy"]
    start = energy["total"][:, :1]
    assert (abs(energy["residual"][:]) / start).max() < 0.005
    assert (energy["solver_gain"][:] / start).max() < 0.02
    assert (np.diff(energy["loss_friction"]) >= 0).all() and (np.diff(energy["loss_impact"]) >= 0).all()


def test_the_pyramid_stands():
    assert 0 <= run(SCENES / "pyramid.yaml", "--set", "record=false")["metrics/sag"][0] < 0.02


def test_nothing_leaves_the_pit():
    results = run(SCENES / "pile.yaml", "--set", "record={rate: 10, energy: no, impacts: no}")
    position = results["trajectory/position"][0]
    assert position.shape == (51, 1000, 3)
    assert abs(position[..., [0, 2]]).max() < 4 and position[..., 1].min() > 0.1


@pytest.mark.parametrize("name, variants", [("toss", "0-150"), ("topple", "500-520")])
def test_the_file_is_the_same_bytes_on_any_threads_and_lanes(name, variants):
    files = set()
    for threads, engine in enumerate(engines(), 1):
        run(SCENES / f"{name}.yaml", "--variants", variants, "--set", "duration=1.5", "--threads", threads,
            "--simd", engine).close()
        files.add(Path("out.h5").read_bytes())
    assert len(files) == 1 and threads >= 2


def test_a_variant_alone_and_unrecorded_has_its_hash_in_the_sweep():
    hashes = run(SCENES / "topple.yaml", "--variants", "690-709")["hash"][:]
    alone = run(SCENES / "topple.yaml", "--variants", "700", "--set", "record=false", output="alone.h5")
    assert len(set(hashes)) == 20 and list(alone["variant"]) == [700] and alone["hash"][0] == hashes[10]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_built_in_and_meets_its_expectations(path):
    assert tumble("examples", path.stem).stdout == path.read_text()
    assert path.stem in tumble("examples").stdout and "expect:" in path.read_text()
    assert not tumble("run", path, "--set", "record=false").stderr


def test_the_chain_stays_closed_and_keeps_its_energy_when_kicked_sideways():
    """Some variants with little kick crack like a whip, and do not; see the accuracy section of the docs."""
    variants = ",".join(map(str, range(31, 1024, 62)))
    results = run(SCENES / "chain.yaml", "--variants", variants, "--set", "record={trajectory: no}")
    drop = np.ptp(results["energy/potential"][:], axis=1)
    assert results["metrics/gap"][:].max() < 0.001 and results["joints/error"].shape == (17, 301, 16)
    assert (np.ptp(results["energy/total"][:, 6:], axis=1) / drop).max() < 0.01
