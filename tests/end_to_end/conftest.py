"""Runs the built program as a user would, in a folder of each test's own."""

import os
import subprocess
import textwrap
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TUMBLE", str(ROOT / "build" / "tumble"))
SCENES = ROOT / "bench" / "scenes"
TOSSES = ROOT.parent / "shared" / "data" / "cube_tosses" / "scene.yaml"

DROP = """
parameters: {e: 0.5, height: 1.25}
duration: 1
world: {contact: {restitution: e}}
bodies:
  floor: {type: static, shape: {type: plane}}
  ball: {shape: {type: sphere, radius: 0.1}, mass: 2, position: [0, height + 0.1, 0]}
"""


def tumble(*arguments, status=0, **options):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def write(text, name="scene.yaml"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def run(scene, *arguments, status=0, output="out.h5"):
    """Runs a scene, given as a path or as text, and opens its results."""
    path = scene if isinstance(scene, Path) else write(scene)
    tumble("run", path, "-o", output, "--force", *arguments, status=status)
    return h5py.File(output, locking=False)


def texts(dataset):
    return list(dataset.asstr()[:])


def engines():
    """The names that --simd takes in this build on this CPU."""
    refusal = tumble("check", "any.yaml", "--simd", "none", status=2).stderr
    return refusal.strip().split("auto, ")[1].split(", ")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
