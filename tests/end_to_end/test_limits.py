"""Input past a limit is refused by name, before it costs much time or memory."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from conftest import DROP, PROGRAM, write

BALL = "shape: {type: sphere, radius: 1}"
BOMB = "x-0: &a0 [1, 1]\n" + "".join(f"x-{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize("scene", [
    "duration: " + "[" * 100000,
    "duration: " + "(" * 100000 + "1" + ")" * 100000,
    BOMB,
    f"bodies: {{a: {{repeat: {{i: 1e9}}, {BALL}}}}}",
    f"bodies: {{a: {{repeat: {{i: 1e4, j: 1e4, k: 1e4}}, {BALL}}}}}",
    DROP + "sweep: [{trials: 1e5}, {grid: {e: {from: 0, to: 1, count: 1e5}}}]",
    DROP + "sweep: {e: {from: 0, to: 1, step: 1e-300}}",
    DROP.replace("duration: 1", "duration: 1e12"),
    DROP + "record: {rate: 1e15}",
    DROP + "metrics: {m: {repeat: {i: 1e9}, value: i}}",
    DROP + "extends: huge.yaml",
    DROP + "sweep: [{table: ragged.csv}]",
], ids=["nesting", "parentheses", "aliases", "bodies", "nested repeats", "variants", "range", "steps",
        "samples", "metrics", "file size", "cells"])
def test_a_limit_is_named_under_a_cap_on_time_and_memory(scene):
    with Path("huge.yaml").open("wb") as huge:
        huge.truncate(65 << 20)
    write(",".join(f"c{i}" for i in range(5000)) + "\n" + "1\n" * 200000, "ragged.csv")
    with open("said", "w") as said:
        process = subprocess.Popen([PROGRAM, "run", write(scene)], stderr=said,
                                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (30, 30)))
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 2 and "limit" in Path("said").read_text() and not Path("scene.h5").exists()
    assert usage.ru_maxrss < 1 << 20  # kB, which leaves room for the sanitizers
