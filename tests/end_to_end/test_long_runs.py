"""A sweep survives kills and full disks, and can be cut into shards: the bytes are those of one whole run."""

import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from conftest import DROP, PROGRAM, SCENES, tumble, write

# Every kind of content: labels, series, impacts, events, failures, and figures across the variants.
SWEEP = DROP + """
sweep: [{table: rows.csv}, {grid: {e: {from: 0, to: 0.9, count: 50}}}]
metrics: {top: max(ball.vy)}
overall: {middle: "quantile(top, 0.5)", low: mean(final(ball.y))}
expect: [middle > 0]
"""
SLOW = [SCENES / "topple.yaml", "--set", "record=false", "--set", "duration=1000"]
BULKY = ["--set", "duration=15"]  # enough to pass the system's cache by
CLEAN = {name: value for name, value in os.environ.items() if not re.match("SLURM|OMPI|PMI|MV2", name)}


def whole_run(*options, status=0):
    write("height,note\n1,low\n0.5,lower\n2,high\n", "rows.csv")
    tumble("run", write(SWEEP), "-o", "whole.h5", *options, status=status)
    return Path("whole.h5").read_bytes()


def hidden_files():
    return [name for name in os.listdir() if name.startswith(".")]


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def fill_disk(*options, size=10**6):
    return tumble("run", "scene.yaml", *options, status=3, preexec_fn=limit_files(size))


def resumed_after(done):
    found = re.search(r"resuming after (\d+)", done.stdout)
    return int(found[1]) if found else 0


def start_slow_run(*options):
    process = subprocess.Popen([PROGRAM, "run", *SLOW, *options], stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not any(path.stat().st_size for path in Path().glob(".*.journal")):
        time.sleep(0.01)
    time.sleep(0.3)  # for the variants to start
    return process


def traced(*options, kill_at=None):
    inject = ["-e", f"inject=pwrite64:signal=KILL:when={kill_at}"] if kill_at else []
    return subprocess.run(["strace", "-o", "trace", "-e", "trace=pwrite64", *inject, PROGRAM, "run",
                           "scene.yaml", "--threads", "1", *options], capture_output=True,
                          env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}).returncode


def test_a_run_killed_at_any_of_50_writes_resumes_to_the_same_bytes():
    options = ["--set", "duration=0.5", "--variants", "0-99", "--set", "expect=[]"]
    expected = whole_run(*options)
    if not shutil.which("strace") or traced(*options) != 0:
        pytest.skip("strace is missing, or may not trace here")
    writes = Path("trace").read_text().count("pwrite64(")
    tumble("run", "scene.yaml", "--variants", 49)
    earlier = Path("scene.h5").read_bytes()
    points, kept = sorted({1 + (writes - 1) * i // 49 for i in range(50)}), []
    assert len(points) == 50
    for point in points:
        Path("scene.h5").write_bytes(earlier)
        assert traced(*options, kill_at=point) != 0
        if point % 5 == 0:  # a resumed run can be killed too
            assert traced(*options, "--resume", kill_at=1 + point % 40) != 0
        assert Path("scene.h5").read_bytes() == earlier
        kept.append(resumed_after(tumble("run", "scene.yaml", *options, "--resume")))
        assert Path("scene.h5").read_bytes() == expected and not hidden_files()
    assert kept == sorted(kept) and kept[0] == 0 and kept[-1] == 100


@pytest.mark.parametrize("options", [[], ["--set", "record.compress=true"]])
def test_a_full_disk_can_be_resumed_by_the_command_that_it_prints(options):
    expected = whole_run(*options)
    message = fill_disk(*options, "--threads", 8, size=len(expected) // 2).stderr
    assert "HDF5" not in message
    assert not Path("scene.h5").exists()
    assert 0 < resumed_after(tumble(*shlex.split(message.split("go on with: tumble")[1]))) < 150
    assert Path("scene.h5").read_bytes() == expected and not hidden_files()


def test_finished_variants_are_recalled_not_simulated_and_their_chunks_are_not_written_twice():
    whole_run("--set", "duration=5")
    fill_disk("--set", "duration=5", size=4 * 10**6)
    journal = Path(".scene.h5.journal").stat().st_size
    assert journal < 4 * 10**6 / 8
    fill_disk("--set", "duration=5", "--resume", size=4 * 10**6)
    assert Path(".scene.h5.journal").stat().st_size == journal  # a piece that is simulated is added to it


def test_a_large_recording_needs_no_more_room_than_its_size():
    size = len(whole_run(*BULKY))
    assert size > 16 << 20
    tumble("run", "scene.yaml", *BULKY, preexec_fn=limit_files(size + 4096))  # HDF5 reserves a little more
    assert Path("scene.h5").read_bytes() == Path("whole.h5").read_bytes()


def test_a_resumed_run_that_fills_the_disk_keeps_the_earlier_draft():
    expected = whole_run(*BULKY)
    fill_disk(*BULKY, size=len(expected) - 1)
    draft = Path(".scene.h5.draft").read_bytes()
    fill_disk(*BULKY, "--resume", size=len(expected) - 500000)  # within the last piece
    assert Path(".scene.h5.draft").read_bytes() == draft
    tumble("run", "scene.yaml", *BULKY, "--resume")
    assert Path("scene.h5").read_bytes() == expected and not hidden_files()


@pytest.mark.parametrize("name", [".scene.h5.journal", ".scene.h5.draft"])
@pytest.mark.parametrize("harm", ["cut", "zeroed", "removed"])
def test_what_a_crash_damages_is_simulated_again(name, harm):
    expected = whole_run()
    fill_disk()
    data = Path(name).read_bytes()
    half = len(data) // 2
    Path(name).write_bytes(data[:half] + (bytes(999) + data[half + 999:] if harm == "zeroed" else b""))
    if harm == "removed":
        os.remove(name)
    tumble("run", "scene.yaml", "--resume")
    assert Path("scene.h5").read_bytes() == expected and not hidden_files()


@pytest.mark.parametrize("finished", [False, True])
def test_resume_refuses_changed_inputs_and_names_the_difference(finished):
    expected = whole_run()
    tumble("run", "scene.yaml") if finished else fill_disk()
    for options, words in [(["--set", "duration=2"], "duration was 1 and is now 2"),
                           (["--set", "bodies.ball.damping=1"], "ball.damping was absent and is now 1"),
                           (["--variants", "0-9"], "were 0-149 and are now 0-9"),
                           (["--shard", "0/2"], "--shard was absent")]:
        assert words in tumble("run", "scene.yaml", "--resume", "--force", *options, status=2).stderr
    rows = Path("rows.csv").read_text()
    write(rows.replace("0.5", "0.6"), "rows.csv")
    assert "'rows.csv' has changed" in tumble("run", "scene.yaml", "--resume", status=2).stderr
    write(rows, "rows.csv")
    write("# a comment changes nothing" + SWEEP)
    assert ("already finished" in tumble("run", "scene.yaml", "--resume").stdout) == finished
    assert Path("scene.h5").read_bytes() == expected and not hidden_files()


@pytest.mark.parametrize("expectation", ["top < 2", "middle > 9"])
def test_resuming_a_finished_run_repeats_its_status(expectation):
    whole_run("--set", f"expect=[{expectation}]", "--resume", status=1)
    before = os.stat("whole.h5")
    whole_run("--set", f"expect=[{expectation}]", "--resume", status=1)
    after = os.stat("whole.h5")
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_says_how_to_go_on(number):
    process = start_slow_run("-o", "it's.h5")
    process.send_signal(number)
    words = shlex.split(process.communicate()[1].split("go on with: ")[1])
    assert process.returncode == 128 + number and not Path("it's.h5").exists()
    assert words == ["tumble", "run", *map(str, SLOW), "--output", "it's.h5", "--resume"]


def test_a_second_run_at_one_output_is_refused():
    process = start_slow_run("-o", "out.h5")
    try:
        assert "another run" in tumble("run", write(DROP), "-o", "out.h5", "--force", status=2).stderr
        assert sorted(hidden_files()) == [".out.h5.draft", ".out.h5.journal"]
    finally:
        process.kill()
        process.communicate()
    assert "starting again" in tumble("run", "scene.yaml", "-o", "out.h5").stderr and not hidden_files()


@pytest.mark.parametrize("threads", [1, 4])
def test_fail_fast_names_the_lowest_failed_variant_and_keeps_earlier_results(threads):
    expected = whole_run()
    done = tumble("run", "scene.yaml", "-o", "whole.h5", "--set", "expect=[height > 0.7]", "--fail-fast",
                  "--threads", threads, status=1)
    assert re.findall(r"variant (\d+)", done.stderr) == ["50"] and Path("whole.h5").read_bytes() == expected


@pytest.mark.parametrize("count, options, status", [
    (1, [], 0),
    (3, ["--set", "expect=[top < 2]"], 1),
    (7, ["--set", "record.compress=true", "--sweep", "duration=0.5,1"], 0),
    (2, ["--set", "record=false"], 0),
    (5, ["--variants", "3,70-71"], 0),
    (2, ["--variants", "0-20", "--set", "record.rate=3000"], 0),
])
def test_merged_shards_are_the_bytes_of_one_run(count, options, status):
    expected = whole_run(*options, status=status)
    for index in range(count):
        subprocess.run([PROGRAM, "run", "scene.yaml", "-q", *options, "--shard", f"{index}/{count}", "-o",
                        "part-{shard}.h5"], capture_output=True)
    os.remove("scene.yaml")
    os.remove("rows.csv")
    tumble("merge", *[f"part-{index}.h5" for index in reversed(range(count))], "-o", "all.h5", status=status)
    assert Path("all.h5").read_bytes() == expected and not hidden_files()


def test_merge_names_shards_that_are_missing_repeated_foreign_or_damaged():
    whole_run()
    for index in range(4):
        tumble("run", "scene.yaml", "--shard", f"{index}/4", "-o", "{shard}.h5")
    tumble("run", "scene.yaml", "--shard", "3/4", "-o", "other.h5", "--set", "duration=0.9")
    tumble("run", "scene.yaml", "--shard", "2/3", "-o", "third.h5")
    data = Path("3.h5").read_bytes()
    Path("cut.h5").write_bytes(data[:-999])
    with h5py.File("3.h5") as shard:
        at = shard["trajectory/position"].id.get_chunk_info(0).byte_offset + 20
    Path("flipped.h5").write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1:])
    for names, words in [("0 3", "shards 1-2 of 4 are missing"), ("0 1 2 3 1", "given twice"),
                         ("0 1 2 other", "duration was 1 and is now 0.9"), ("0 1 third", "shard 2/3"),
                         ("0 1 2 cut", "--shard 3/4"), ("0 1 2 flipped", "'flipped.h5' is damaged"),
                         ("0 1 2 3 whole", "'whole.h5' is not a shard")]:
        shards = [f"{name}.h5" for name in names.split()]
        assert words in tumble("merge", *shards, "-o", "all.h5", status=2).stderr
    assert not Path("all.h5").exists() and not hidden_files()
    done = tumble("merge", "0.h5", "1.h5", "2.h5", "3.h5", "-o", "1.h5", "--force", status=2)
    assert "is an input" in done.stderr


@pytest.mark.parametrize("variables, name, first", [
    ("SLURM_PROCID=1 SLURM_NTASKS=3", "1", 50),
    ("OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3 SLURM_PROCID=0 SLURM_NTASKS=9", "2", 100),
    ("PMI_RANK=3 PMI_SIZE=15", "03", 30),
    ("SLURM_ARRAY_TASK_ID=3 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_COUNT=5 SLURM_PROCID=0 SLURM_NTASKS=1",
     "2", 60),
    ("SLURM_ARRAY_TASK_ID=1 SLURM_ARRAY_TASK_COUNT=5 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", "3", 45),
])
def test_shard_auto_follows_the_launcher(variables, name, first):
    whole_run()
    given = dict(variable.split("=") for variable in variables.split())
    tumble("run", "scene.yaml", "--shard", "auto", env={**CLEAN, **given})
    assert h5py.File(f"scene.shard-{name}.h5")["variant"][0] == first


@pytest.mark.parametrize("shard", ["auto", "2/2", "0/0", "-1/2", "1", "1/2x", "0/99999999999999999999"])
def test_a_shard_that_does_not_exist_is_refused(shard):
    assert "--shard" in tumble("run", write(DROP), "--shard", shard, status=2, env=CLEAN).stderr


def test_variants_that_wait_behind_a_slow_one_reach_the_journal():
    # Each variant is a piece of its own, and the first never ends.
    write("""
        bodies: {ball: {repeat: {i: 200}, shape: {type: sphere, radius: 0.1}, position: [i, 0, 0]}}
        world: {gravity: [0, 0, 0], sleep: false}
        sweep: {duration: [1e7, 0.1, 0.1]}
        record: false
    """)
    process = subprocess.Popen([PROGRAM, "run", "scene.yaml", "--threads", "2"])
    journal, deadline = Path(".scene.h5.journal"), time.monotonic() + 60
    final_states = 2 * 200 * 13 * 8
    while time.monotonic() < deadline and not (journal.exists() and journal.stat().st_size > final_states):
        time.sleep(0.02)
    process.kill()
    process.wait()
    assert journal.stat().st_size > final_states


@pytest.mark.parametrize("expectation, status", [("share(e > 0) > 0.5", 0), ("share(e > 0) < 0.5", 1)])
def test_resuming_a_finished_run_repeats_its_verdict_on_the_whole_sweep(expectation, status):
    scene = write(DROP + f"expect: [{expectation}]")
    for _ in range(2):
        said = tumble("run", scene, "--resume", status=status)
        assert (expectation in said.stderr) == bool(status)
    assert "already finished" in said.stdout
