"""Measures speed and accuracy beside other engines. Prints tables, and writes BUILD/bench/results.json."""

import argparse
import json
import os
import platform
import re
import statistics
import tempfile
from pathlib import Path
from typing import Any

import tables
from programs import Programs, best_of, measure, output_of
from workloads import CASES, WORKLOADS, Case, Workload

PARTS = ["speed", "accuracy", "scaling"]


def time_workload(programs: Programs, work: Workload, peers: list[str], rounds: int) -> dict[str, Any]:
    scene = f"scenes/{work.name}"
    steps = programs.export(scene, work.stride, [])
    ours, *theirs = best_of([programs.run(scene)] +
                            [programs.peer(peer, work.choices.get(peer, [])) for peer in peers], rounds)
    times = {"tumble": 1e6 * ours.cpu / steps}
    figures = {"tumble": work.scale * statistics.fmean(programs.metric(work.metric)[::work.stride])}
    for peer, cost in zip(peers, theirs):
        ends = programs.frames(peer)
        times[peer] = 1e6 * cost.cpu / sum(end.steps for end in ends)
        figures[peer] = work.scale * statistics.fmean(map(work.judge, ends))
    return {"scene": work.name, "microseconds": times, "label": work.label, "figures": figures,
            "ratio": min(times[peer] for peer in peers) / times["tumble"], "targets": work.targets}


def judge_case(programs: Programs, case: Case, peers: list[str]) -> dict[str, Any]:
    scene = f"accuracy/{case.name}"
    programs.export(scene, 1, case.sets)
    measure(programs.run(scene, *(f"--set={value}" for value in case.sets)))
    figures = {"tumble": programs.metric("figure")[0]}
    for peer in peers:
        measure(programs.peer(peer, ["trace", *case.choices]))
        figures[peer] = case.judge(programs.frames(peer))
    return {"label": case.label, "exact": case.exact, "figures": figures}


def measure_scaling(programs: Programs, rounds: int) -> dict[str, float]:
    def ratio(first: list[str], second: list[str]) -> float:
        costs = best_of([first, second], rounds)
        return costs[0].wall / costs[1].wall

    def serial(command: list[str]) -> float:
        return min(float(output_of(*command, "--timing").split("(")[1].split("%")[0]) for _ in range(rounds))

    run, topple, pyramid, more = programs.run, "scenes/topple", "scenes/pyramid", "--sweep=speed=5:15:64"
    larger = "--set=base=33"
    return {
        "Two threads on a sweep (`topple`, doubled), times as fast":
            ratio(run(topple, more), run(topple, more, threads=2)),
        "Serial share of that sweep's CPU time, %": serial(run(topple, more, threads=2)),
        "The same when it is recorded, %": serial(run(topple, more, threads=2, record=True)),
        "The same for 262144 variants of `toss`, %":
            serial(run("scenes/toss", "--sweep=speed=0:5:4096", threads=2)),
        "Two threads on one world (`pyramid`), times as fast": ratio(run(pyramid), run(pyramid, threads=2)),
        "The same with ten times the bodies, times as fast":
            ratio(run(pyramid, larger), run(pyramid, larger, threads=2)),
        "Recording everything on `topple`, times as long": ratio(run(topple, record=True), run(topple)),
        "Ten times the bodies in `pyramid`, times as long": ratio(run(pyramid, larger), run(pyramid)),
        "A step of `float`, times one of `toss`": ratio(run("scenes/float", "--set=duration=3"),
                                                        run("scenes/toss")),
        "A step of `orbit`, times one of `toss`": ratio(run("scenes/orbit", "--set=duration=3"),
                                                        run("scenes/toss")),
        "One body for 2 s, recorded, ms":
            1000 * best_of([run("accuracy/slide", record=True)], 5 * rounds)[0].wall,
        "Peak memory of ten times `topple`, recorded on two threads, MB":
            measure(run(topple, "--sweep=speed=5:15:320", threads=2, record=True)).memory,
    }


def describe(programs: Programs, peers: list[str], compiler: str) -> dict[str, Any]:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text() if cpus.exists() else "")
    scene = str(Path(__file__).parent / "accuracy/slide.yaml")
    report = json.loads(output_of(programs.tumble, "bench", scene, "--repeats=1", "--format=json"))
    return {"cpu": model[1] if model else platform.machine(), "cores": os.cpu_count(), "compiler": compiler,
            "simd": report["scenes"][0]["simd"], "peers": {peer: programs.version(peer) for peer in peers}}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--built", type=str.split, required=True, help="the peers that have been built")
    parser.add_argument("--compiler", default="")
    parser.add_argument("--peers", nargs="+", help="only these")
    parser.add_argument("--scenes", nargs="+", choices=[work.name for work in WORKLOADS], help="only these")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    options.peers = options.peers or options.built
    if set(options.peers) - set(options.built):
        parser.error(f"the peers at hand are {', '.join(options.built)}")
    return options


def main() -> None:
    options = read_options()
    with tempfile.TemporaryDirectory(dir=options.build) as folder:
        programs = Programs(options.build, Path(folder))
        found: dict[str, Any] = {"machine": describe(programs, options.peers, options.compiler)}
        if "speed" in options.parts:
            found["speed"] = [time_workload(programs, work, options.peers, options.rounds)
                              for work in WORKLOADS if work.name in (options.scenes or [work.name])]
        if "accuracy" in options.parts:
            found["accuracy"] = [judge_case(programs, case, options.peers) for case in CASES]
        if "scaling" in options.parts:
            found["scaling"] = measure_scaling(programs, options.rounds)
    (options.build / "bench" / "results.json").write_text(json.dumps(found, indent=1))
    print("\n\n".join(tables.all_tables(found).values()))


if __name__ == "__main__":
    main()
