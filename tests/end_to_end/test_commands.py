"""Usage, errors, and what happens to files."""

import csv
import json
import os
import pty
import resource
import subprocess
from pathlib import Path

import pytest
from conftest import DROP, PROGRAM, SCENES, run, tumble, write


@pytest.mark.parametrize("command", ["run", "check", "summary", "merge", "examples"])
def test_each_command_has_help(command):
    assert command in tumble("--help").stdout
    assert tumble(command, "--help").stdout == tumble("help", command).stdout != ""


@pytest.mark.parametrize("words, advice", [
    ("rnu", "did you mean 'run'"),
    ("run", "usage: tumble run SCENE"),
    ("run missing.yaml", "No such file"),
    ("run scene.yaml --thread 2", "did you mean '--threads'"),
    ("run scene.yaml --threads 0", "whole number"),
    ("run scene.yaml --simd mmx", "not available"),
    ("run scene.yaml --variants 1", "no variant 1"),
    ("run scene.yaml --set hieght=1", "did you mean 'height'"),
    ("run scene.yaml --set bodies.bal.mass=1", "did you mean 'ball'"),
    ("run scene.yaml --set e", "KEY=VALUE"),
    ("run scene.yaml --sweep e=0,2", "variant 1"),
    ("run scene.yaml -o scene.yaml --force", "is an input"),
    ("run scene.yaml -o /dev/null --force", "not a regular file"),
    ("summary scene.yaml", "not a tumble results file"),
    ("examples bonce", "did you mean 'bounce'"),
])
def test_bad_usage_is_status_2_and_writes_nothing(words, advice):
    write(DROP)
    done = tumble(*words.split(), status=2)
    assert advice in done.stderr and not done.stdout and os.listdir() == ["scene.yaml"]


def test_all_errors_are_shown_in_place_and_earlier_results_survive():
    assert not tumble("run", write(DROP), "--quiet").stdout
    before = Path("scene.h5").read_bytes()
    write(DROP.replace("radius", "raduis").replace("duration: 1", "duration: 1 m")
          + "metrics: {m: final(bal.y)}")
    lines = tumble("run", "scene.yaml", status=2).stderr.splitlines()
    assert [line.split(" error")[0] for line in lines[::3]] == [
        "scene.yaml:3:11:", "scene.yaml:7:32:", "scene.yaml:8:20:"]
    assert "'radius'?" in lines[3] and lines[4][lines[5].index("^"):].startswith("raduis")
    assert Path("scene.h5").read_bytes() == before


def test_force_is_needed_to_replace_a_stranger_or_a_whole_sweep():
    write(DROP + "sweep: {e: [0, 1]}")
    write("notes", "scene.h5")
    assert "--force" in tumble("run", "scene.yaml", status=2).stderr
    tumble("run", "scene.yaml", "--force")
    tumble("run", "scene.yaml")
    assert "whole sweep" in tumble("run", "scene.yaml", "--variants", 0, status=2).stderr


def test_a_full_disk_is_status_3_and_keeps_earlier_results():
    tumble("run", write(DROP))
    before = Path("scene.h5").read_bytes()
    done = tumble("run", "scene.yaml", "--sweep", "e=0:1:300", status=3,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)))
    assert "too large" in done.stderr and Path("scene.h5").read_bytes() == before
    done = tumble("run", "scene.yaml", "--sweep", "e=0:1:9999", "--set", "duration=1e7", status=3)
    assert "limit" in done.stderr


def test_progress_is_drawn_on_a_terminal():
    ours, theirs = pty.openpty()
    process = subprocess.Popen([PROGRAM, "run", SCENES / "topple.yaml", "--set", "record=false", "--set",
                                "duration=100"], stderr=theirs, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    drawn = os.read(ours, 200).decode()
    process.terminate()
    process.wait()
    assert "variants/s" in drawn and "left" in drawn


def test_check_shows_variants_size_and_effective_materials():
    shown = tumble("check", write(DROP + "sweep: {e: [0.1, 0.3, 0.9]}")).stdout
    assert "3 variants" in shown and "kB" in shown and "0.25" in shown and "0.1 to 0.9" in shown
    assert os.listdir() == ["scene.yaml"]


def test_summary_filters_sorts_and_formats():
    write('height,note\n1,"=1+1"\n3,"say ""hi"", twice"\n2,plain\n9,far\n', "rows.csv")
    run(DROP + "sweep: [{table: rows.csv}]\nmetrics: {landing: first(ball.y < 0.3)}").close()
    rows = json.loads(tumble("summary", "out.h5", "--sort", "-landing", "--format", "json").stdout)
    assert [row["variant"] for row in rows] == [1, 2, 0, 3] and rows[3]["landing"] is None
    assert list(rows[0]) == ["variant", "status", "e", "height", "note", "landing"]
    table = tumble("summary", "out.h5", "--where", "height < 5 m", "--top", 2, "--format", "csv").stdout
    assert [row["note"] for row in csv.DictReader(table.splitlines())] == ["'=1+1", 'say "hi", twice']
    assert len(tumble("summary", "out.h5", "--where", "note == plain").stdout.splitlines()) == 2
    assert "did you mean 'landing'" in tumble("summary", "out.h5", "--sort", "landng", status=2).stderr
    Path("cut.h5").write_bytes(Path("out.h5").read_bytes()[:9000])
    assert "damaged" in tumble("summary", "cut.h5", status=2).stderr


@pytest.mark.parametrize("offset, value", [(8, 1), (14, 1), (16, 0), (24, 0), (25, 15), (31, 128)])
def test_a_damaged_heap_of_text_is_refused(offset, value):
    run(DROP).close()
    data = bytearray(Path("out.h5").read_bytes())
    data[data.index(b"GCOL") + offset] = value
    Path("out.h5").write_bytes(data)
    assert "damaged" in tumble("summary", "out.h5", status=2, timeout=60).stderr


TUNED = DROP + """metrics: {top: max(ball.y)}
tune: {vary: {height: [1, 2]}, minimize: top, budget: 8}
"""
SCENE_COMMANDS = [["run"], ["verify", "--update"], ["tune"], ["bench", "--repeats=1"],
                  ["analyze", "convergence", "--rates=30,60"]]


@pytest.mark.parametrize("command", [["check"], *SCENE_COMMANDS], ids=lambda words: words[0])
def test_every_command_that_reads_a_scene_takes_the_same_options(command):
    said = tumble(*command, write(TUNED), "--set=e=0.2", "--sweep=duration=0.1,0.2", "--variants=0-1",
                  "--threads=1", "--simd=scalar", "--resume", "--fail-fast", "--force", "--quiet")
    assert said.stdout + said.stderr == ""


@pytest.mark.parametrize("command", SCENE_COMMANDS, ids=lambda words: words[0])
def test_fail_fast_stops_at_the_first_failure(command):
    scene = write(TUNED + "sweep: {bodies.ball.gravity_scale: [1, 1e38, 1e38]}")
    later = [write(TUNED, "later.yaml")] if command[0] in ("verify", "bench") else []
    said = tumble(*command, scene, *later, "--fail-fast", status=1)
    assert "later.yaml" not in said.stdout
    assert later or (said.stdout == "" and "variant 1 " in said.stderr and "variant 2" not in said.stderr)


def test_verify_needs_force_to_replace_what_is_no_baseline():
    scene, notes = write(DROP), write("precious", "notes.txt")
    tumble("verify", scene, "--update", "--baseline", notes, status=2)
    tumble("verify", scene, "--update", "--baseline", scene, "--force", status=2)
    tumble("verify", scene, "--update", "--baseline", notes, "--force")
    tumble("verify", scene, "--baseline", notes)


@pytest.mark.parametrize("where, kept", [('label == "run 3"', [1]), ("label != 'plain' and e > 0.2", [2]),
                                         ('label == "absent"', [])])
def test_where_compares_with_quoted_text(where, kept):
    write("e,label\n0.1,plain\n0.2,run 3\n0.3,a-b\n", "runs.csv")
    run(DROP + "sweep: [{table: runs.csv}]")
    rows = json.loads(tumble("summary", "out.h5", "--where", where, "--format", "json").stdout)
    assert [row["variant"] for row in rows] == kept


def test_timing_gives_the_serial_part_of_the_cpu_time():
    words = tumble("run", write(DROP), "--quiet", "--timing").stdout.split()
    whole, serial, percent = float(words[2]), float(words[6]), float(words[8].strip("(%)"))
    assert 0 <= serial <= whole and 0 < percent < 100
