"""Prints the ground of scenes/terrain.yaml as an OBJ file: a bumpy hollow, 16 m across."""

from math import cos, sin

SIDE, SPACING = 33, 0.5  # vertices, m


def main() -> None:
    places = [SPACING * (i - SIDE // 2) for i in range(SIDE)]
    for z in places:
        for x in places:
            y = 0.03 * (x * x + z * z) + 0.2 * sin(1.7 * x) * cos(1.3 * z) + 0.08 * sin(3.1 * z + x)
            print(f"v {x:g} {round(y, 3):g} {z:g}")
    for row in range(SIDE - 1):
        for corner in range(row * SIDE + 1, (row + 1) * SIDE):
            print(f"f {corner} {corner + SIDE} {corner + 1}")
            print(f"f {corner + 1} {corner + SIDE} {corner + SIDE + 1}")


if __name__ == "__main__":
    main()
