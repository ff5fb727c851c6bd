"""Results as Markdown tables, for the terminal and for docs/performance.md."""

import math
from typing import Any

NAMES = {"tumble": "tumble", "bullet": "Bullet", "ode": "ODE", "jolt": "Jolt", "mujoco": "MuJoCo"}


def number(value: float, digits: int = 3) -> str:
    if not math.isfinite(value) or abs(value) > 1e8:
        return "diverges"
    return f"{float(f'{round(value, 4):.{digits}g}') + 0:.10g}"


def table(head: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def all_tables(results: dict[str, Any]) -> dict[str, str]:
    machine = results["machine"]
    engines = [NAMES[name] for name in ["tumble", *machine["peers"]]]
    peers = ", ".join(f"{NAMES[name]} {version}" for name, version in machine["peers"].items())
    made = {"machine": f"{machine['cpu']}, {machine['cores']} cores, {machine['simd']}; "
                       f"{machine['compiler']}.\n{peers}."}
    if "speed" in results:
        made["speed"] = table(["µs a variant-step", *engines, "Times the fastest peer", "Target"], [
            [f"`{row['scene']}`", *map(number, row["microseconds"].values()), f"{row['ratio']:.1f}",
             number(row["targets"][machine["simd"] == "avx512"])] for row in results["speed"]])
        made["quality"] = table(["Mean of the same runs", *engines], [
            [f"`{row['scene']}`: {row['label']}", *map(number, row["figures"].values())]
            for row in results["speed"]])
    if "accuracy" in results:
        made["accuracy"] = table(["Case", "Exact", *engines], [
            [row["label"], *(number(value, 4) for value in [row["exact"], *row["figures"].values()])]
            for row in results["accuracy"]])
    if "scaling" in results:
        made["scaling"] = table(["By the clock", ""],
                                [[label, number(value)] for label, value in results["scaling"].items()])
    return made
