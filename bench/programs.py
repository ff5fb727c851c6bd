"""Runs tumble and the peers, each as a whole process, and reads what they leave."""

import json
import os
import subprocess
import sys
import time
from array import array
from dataclasses import dataclass
from pathlib import Path

from workloads import Frame

HERE = Path(__file__).parent


@dataclass
class Cost:
    cpu: float  # s
    wall: float  # s
    memory: float  # MB at the peak


def measure(command: list[str]) -> Cost:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1000)


def best_of(commands: list[list[str]], rounds: int) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine falls on all of them. One that is over
    three times as slow as both of the two fastest cannot change a ratio, and runs once."""
    best = [measure(command) for command in commands]
    for _ in range(rounds - 1):
        limit = 3 * sorted(cost.wall for cost in best)[:2][-1]
        best = [min(cost, measure(command), key=lambda c: c.wall) if cost.wall <= limit else cost
                for command, cost in zip(commands, best)]
    return best


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Programs:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build
        self.folder = folder
        self.tumble = str(build / "tumble")
        self.results = str(folder / "results.h5")

    def run(self, scene: str, *options: str, threads: int = 1, record: bool = False) -> list[str]:
        return [self.tumble, "run", str(HERE / f"{scene}.yaml"), "-o", self.results, "--quiet", "--force",
                "--threads", str(threads), "--set", f"record={str(record).lower()}", *options]

    def metric(self, name: str) -> list[float]:
        """Of each variant of tumble's latest run."""
        rows = json.loads(output_of(self.tumble, "summary", self.results, "--format", "json"))
        return [float(row[name]) for row in rows]

    def export(self, scene: str, stride: int, sets: list[str]) -> int:
        """Writes the workload for the peers. Returns the steps of all the scene's variants."""
        return int(output_of(str(self.build / "bench" / "export"), str(HERE / f"{scene}.yaml"),
                             str(self.folder / "workload"), str(stride), *sets))

    def peer(self, name: str, choices: list[str]) -> list[str]:
        return [str(self.build / "bench" / name), str(self.folder / "workload"), str(self.folder / name),
                *choices]

    def version(self, peer: str) -> str:
        return output_of(str(self.build / "bench" / peer), "--version").strip()

    def frames(self, peer: str) -> list[Frame]:
        """Of that peer's latest run."""
        numbers = array("d", (self.folder / peer).read_bytes())
        frames, at = [], 0
        while at < len(numbers):
            _, steps, gap, energy, bodies = numbers[at:at + 5]
            end = at + 5 + 6 * int(bodies)
            vectors = [(numbers[i], numbers[i + 1], numbers[i + 2]) for i in range(at + 5, end, 3)]
            frames.append(Frame(int(steps), gap, energy, vectors[0::2], vectors[1::2]))
            at = end
        return frames
