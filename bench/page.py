"""Rewrites the tables and the plot of performance.md from a whole run. Usage: page.py RESULTS_JSON DOCS"""

import json
import math
import re
import sys
from pathlib import Path
from typing import Any

from tables import NAMES, all_tables

COLOURS = {"tumble": "#111", "bullet": "#d55e00", "ode": "#009e73", "jolt": "#0072b2", "mujoco": "#cc79a7"}
LEFT, TOP, ROW, DECADE, WIDTH = 80, 44, 26, 150, 720  # pixels


def across(ratio: float) -> int:
    return round(LEFT + DECADE * (math.log10(ratio) + 1.5))


def plot(rows: list[dict[str, Any]]) -> str:
    """Each peer's time over tumble's, on a logarithmic axis."""
    bottom = TOP + ROW * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 44}" '
             'font-family="sans-serif" font-size="13" text-anchor="middle">',
             '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="{WIDTH // 2}" y="{bottom + 36}">Time, as a multiple of tumble\'s</text>']
    for tick in (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200):
        parts.append(f'<path d="M{across(tick)} {TOP}V{bottom}" stroke="#ddd"/>'
                     f'<text x="{across(tick)}" y="{bottom + 16}">{tick}</text>')
    for i, engine in enumerate(rows[0]["microseconds"]):
        parts.append(f'<text x="{180 + 90 * i}" y="24" fill="{COLOURS[engine]}">● {NAMES[engine]}</text>')
    for i, row in enumerate(rows):
        y, times = TOP + ROW * i + ROW // 2, row["microseconds"]
        parts.append(f'<text x="{LEFT - 8}" y="{y + 4}" text-anchor="end">{row["scene"]}</text>')
        parts += [f'<circle cx="{across(time / times["tumble"])}" cy="{y}" r="5" fill="{COLOURS[engine]}" '
                  'opacity="0.85"/>' for engine, time in times.items()]
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    results, docs = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2])
    made, page = all_tables(results), docs / "performance.md"
    page.write_text(re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->",
                           lambda part: f"<!-- {part[1]} -->\n\n{made[part[1]]}\n\n<!-- end -->",
                           page.read_text(), flags=re.DOTALL))
    (docs / "performance.svg").write_text(plot(results["speed"]))


if __name__ == "__main__":
    main()
