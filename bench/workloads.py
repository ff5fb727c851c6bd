"""What is measured: the scenes, how each peer is set up for them, and the figure that judges each run."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

Vector = tuple[float, float, float]


@dataclass
class Frame:
    """A peer's variant at one step; see peers/driver.cpp."""

    steps: int
    gap: float  # m, the widest so far
    energy: float  # J
    positions: list[Vector]  # of the dynamic bodies
    velocities: list[Vector]

    def heights(self) -> list[float]:
        return [y for _, y, _ in self.positions]


@dataclass
class Workload:
    """A scene of scenes/. `judge` is its `metric`, for a peer's last frame."""

    name: str
    metric: str
    judge: Callable[[Frame], float]
    label: str
    scale: float = 1
    targets: tuple[float, float] = (2, 2)  # times the fastest peer, with AVX2 and with AVX-512
    stride: int = 1  # a peer runs every so many variants; odd, so that they spread over the whole grid
    choices: dict[str, list[str]] = field(default_factory=dict)


LARGE = {peer: ["large"] for peer in ("ode", "jolt", "mujoco")}

# The targets for topple, pyramid and pile are 5, 2 and 2 times Box3D (10, 3 and 3 with AVX-512), which has no
# package. These are the same speeds as ratios to the fastest engine that has one.
WORKLOADS = [
    Workload("toss", "travel", lambda end: end.positions[0][0], "travel, m", targets=(7, 12)),
    Workload("topple", "on_floor", lambda end: sum(y < 0.3 for y in end.heights()[:-1]), "cubes on the floor",
             targets=(7, 13.5), stride=7),
    Workload("chain", "gap", lambda end: end.gap, "widest joint gap, mm", 1000, targets=(7, 12), stride=3,
             choices={"mujoco": ["substeps=8"]}),
    Workload("pyramid", "sag", lambda end: 14.5 - max(end.heights()), "sag, mm", 1000, targets=(5.2, 7.8),
             choices=LARGE),
    Workload("pile", "height", lambda end: statistics.fmean(end.heights()), "height, m", targets=(3.5, 5.2),
             choices=LARGE),
    Workload("terrain", "height", lambda end: statistics.fmean(end.heights()), "height, m"),
    Workload("ragdoll", "gap", lambda end: end.gap, "widest joint gap, mm", 1000, stride=3,
             choices={"mujoco": ["substeps=4"]}),
    Workload("uneven", "fallen", lambda end: sum(y < 0.4 for y in end.heights()[:-1]), "dominoes down",
             stride=3),
]


@dataclass
class Case:
    """A scene of accuracy/ with a known answer. `judge` is its metric `figure`, for a peer's frames."""

    name: str
    label: str
    exact: float
    judge: Callable[[list[Frame]], float]
    sets: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)


def slide(frames: list[Frame]) -> float:
    x, _, z = frames[-1].positions[0]
    return math.hypot(x, z)


STOPPING = 5 ** 2 / (2 * 0.5 * 9.81)

CASES = [
    Case("bounce", "Height of the 20th elastic bounce, m", 2,
         lambda frames: max(frame.heights()[0] for frame in frames[-120:]) - 0.5),
    Case("slide", "Slide along x, m", STOPPING, slide),
    Case("slide", "Slide along the diagonal, m", STOPPING, slide, sets=["heading=45 deg"]),
    Case("tumbling", "Energy that a tumbling box keeps, %", 100,
         lambda frames: 100 * frames[-1].energy / frames[0].energy, choices=["gyroscopic"]),
    Case("cradle", "A cradle's last ball, m/s", 1, lambda frames: frames[-1].velocities[-1][0]),
    Case("load", "1000 kg on 1 kg sinks, m", 0, lambda frames: 1.5 - frames[-1].heights()[1]),
    Case("pendulum", "Energy that a pendulum keeps, %", 100,
         lambda frames: 100 * (1 + frames[-1].energy / 9.81)),
    Case("limit", "An arm rests at its limit, degrees", -30,
         lambda frames: math.degrees(math.atan2(frames[-1].positions[0][1], frames[-1].positions[0][0]))),
]
