"""Times the workloads beside Bullet, whole process, and prints ratios. Usage: compare.py BUILD_FOLDER"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SCENES = Path(__file__).parent / "scenes"
REPEATS = int(os.environ.get("REPEATS", "3"))

# Each scene's variant-steps, and the metric that shows whether two engines simulated the same thing.
WORKLOADS = {
    "toss": (4096 * 180, "travel"),
    "topple": (1024 * 300, "on_floor"),
    "chain": (1024 * 300, "gap"),
    "pyramid": (300, "sag"),
    "pile": (300, "height"),
}


@dataclass
class Cost:
    cpu: float  # s
    wall: float  # s
    memory: float  # MB at the peak
    output: str


def measure(command: list[str]) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    wall = time.perf_counter() - started
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1000, output)


def best_of(*commands: list[str]) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[measure(command) for command in commands] for _ in range(REPEATS)]
    return [min((costs[i] for costs in rounds), key=lambda cost: cost.wall) for i in range(len(commands))]


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.tumble = str(build / "tumble")
        self.bullet = str(build / "bench" / "bullet")
        self.results = str(folder / "results.h5")

    def run(self, name: str, *options: str, threads: int = 1, record: bool = False) -> list[str]:
        return [self.tumble, "run", str(SCENES / f"{name}.yaml"), "-o", self.results, "--quiet", "--force",
                "--threads", str(threads), "--set", f"record={str(record).lower()}", *options]

    def mean(self, metric: str) -> float:
        rows = json.loads(measure([self.tumble, "summary", self.results, "--format", "json"]).output)
        return statistics.fmean(row[metric] for row in rows)

    def against_bullet(self) -> None:
        print(f"One thread, CPU microseconds a variant-step, best of {REPEATS}\n")
        print(f"{'scene':9}{'tumble':>9}{'Bullet':>10}{'ratio':>7}   {'metric':9}{'tumble':>9}{'Bullet':>9}")
        for name, (steps, metric) in WORKLOADS.items():
            theirs, ours = best_of([self.bullet, name], self.run(name))
            times = f"{1e6 * ours.cpu / steps:9.2f}{1e6 * theirs.cpu / steps:10.2f}"
            means = f"{self.mean(metric):9.3g}{float(theirs.output):9.3g}"
            print(f"{name:9}{times}{theirs.cpu / ours.cpu:7.1f}   {metric:9}{means}", flush=True)

    def scaling(self) -> None:
        one, two, recorded = best_of(self.run("topple"), self.run("topple", threads=2),
                                     self.run("topple", record=True))
        larger = measure(self.run("topple", "--sweep", "speed=5:15:320", threads=2, record=True))
        print("\ntopple, by the clock\n")
        print(f"two threads are {one.wall / two.wall:.2f} times as fast as one")
        print(f"recording everything takes {recorded.wall / one.wall:.2f} times as long")
        print(f"ten times the variants, recorded on two threads, peak at {larger.memory:.0f} MB")


def main() -> None:
    build = Path(sys.argv[1])
    with tempfile.TemporaryDirectory(dir=build) as folder:
        bench = Bench(build, Path(folder))
        bench.against_bullet()
        bench.scaling()


if __name__ == "__main__":
    main()
