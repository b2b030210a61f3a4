"""Times whole jobs on a many-room building and on the reference buildings, and prints the table of docs/speed.md.

Run `python tests/benchmark/jobs.py [PROGRAM]`. Without a program, it builds one first.
"""

import json
import math
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STOREYS, BAYS = 4, 10
BAY_M, DEPTH_M, CORRIDOR_M, STOREY_M = 3.6, 5.4, 2.0, 3.2
FRAME = ["--up", "z", "--units", "m"]
SENSORS = ["--only", "sensors"]


def box(material, *spans):
    corners = [f"v {x:.3f} {y:.3f} {z:.3f}" for x, y, z in product(*map(sorted, spans))]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return [f"usemtl {material}", *corners, *("f " + " ".join(str(k - 8) for k in face) for face in faces)]


def office(x, side, z):
    """One room beside the corridor, with a framed window, a desk and a cupboard."""
    near, far, top = side * CORRIDOR_M / 2, side * (CORRIDOR_M / 2 + DEPTH_M), z + STOREY_M - 0.3
    facade, frame = (far, far + side * 0.3), (far + side * 0.1, far + side * 0.16)
    left, right, sill, head = x + 0.8, x + BAY_M - 0.8, z + 0.9, z + 2.6
    yield box("wall", (x, x + BAY_M), (near, near + side * 0.1), (z, top))
    yield box("wall", (x, x + 0.1), (near + side * 0.1, far), (z, top))
    for across in [(x, left), (right, x + BAY_M)]:
        yield box("wall", across, facade, (z, top))
    for up in [(z, sill), (head, top)]:
        yield box("wall", (left, right), facade, up)
    for mullion in [left, (left + right) / 2 - 0.03, right - 0.06]:
        yield box("frame", (mullion, mullion + 0.06), frame, (sill, head))
    yield box("glass", (left, right), (far + side * 0.12, far + side * 0.14), (sill, head))
    desk = (far - side * 2.0, far - side * 0.4)
    yield box("desk", (x + 1.4, x + 2.2), desk, (z + 0.7, z + 0.73))
    for leg_x, leg_y in product([x + 1.45, x + 2.1], [desk[0] + side * 0.05, desk[1] - side * 0.1]):
        yield box("desk", (leg_x, leg_x + 0.05), (leg_y, leg_y + side * 0.05), (z, z + 0.7))
    yield box("cupboard", (x + 0.1, x + 0.5), (near + side * 0.3, near + side * 1.9), (z, z + 1.9))


def block():
    """Offices on both sides of a corridor, as OBJ."""
    length, across = BAYS * BAY_M, (-CORRIDOR_M / 2 - DEPTH_M - 0.3, CORRIDOR_M / 2 + DEPTH_M + 0.3)
    parts = []
    for z in (storey * STOREY_M for storey in range(STOREYS + 1)):
        parts += [
            box("ceiling", (0, length), across, (z - 0.3, z - 0.1)),
            box("floor", (0, length), across, (z - 0.1, z)),
        ]
    parts += [box("wall", end, across, (-0.3, STOREYS * STOREY_M)) for end in [(-0.3, 0), (length, length + 0.3)]]
    for storey, bay, side in product(range(STOREYS), range(BAYS), [-1, 1]):
        parts += office(bay * BAY_M, side, storey * STOREY_M)
    return "".join(line + "\n" for part in parts for line in part)


def weather():
    """A year at 50 degrees north in which every third day is overcast, as WEA."""
    lines, latitude = ["place Here", "latitude 50", "longitude 0", "time_zone 0"], math.radians(50)
    for day, hour in product(range(365), range(24)):
        declination = math.radians(23.44) * math.sin(2 * math.pi * (day - 80) / 365)
        turn = math.radians(15 * (hour - 11.5))
        sine = math.sin(latitude) * math.sin(declination) + math.cos(latitude) * math.cos(declination) * math.cos(turn)
        beam = 900 * math.exp(-0.2 / sine) if sine > 0.05 and day % 3 else 0
        date = time.gmtime(86400 * day)
        lines.append(
            f"{date.tm_mon} {date.tm_mday} {hour + 0.5} {beam:.0f} {max(sine, 0) * (130 if beam else 260):.0f}"
        )
    return "\n".join(lines) + "\n"


def uplights():
    """Spots 0.3 m under the open-plan floor's ceiling, which shine at it."""
    array = [{"count": 20, "step": [2, 0, 0]}, {"count": 10, "step": [0, 2.4, 0]}]
    light = {"type": "spot", "position": [1, 1.2, 2.7], "direction": [0, 0, 1], "lumens": 3000, "exponent": 1}
    model = {"files": ["openplan.obj"], "up": "z", "units": "m"}
    return {
        "model": model,
        "sky": {"type": "none"},
        "lights": [light | {"array": array}],
        "sensors": [{"file": "openplan.pts"}],
    }


def reference(name):
    return ["solve", f"{name}.obj", *FRAME, "--sensors", f"{name}.pts"]


YEAR = ["annual", "block.obj", *FRAME, "--weather", "year.wea", "--standard"]
JOBS = {
    "The block: daylight factors, sensors only": ["solve", "block.obj", *FRAME, *SENSORS],
    "The block: daylight factors": ["solve", "block.obj", *FRAME],
    "The block: an EN 17037 year": [*YEAR, "en17037"],
    "The block: a LEED year, with working blinds": [*YEAR, "leed"],
    "`data/office.obj`": ["solve", ROOT / "data/office.obj"],
    "The classroom": reference("classroom"),
    "The open-plan floor": reference("openplan"),
    "The same under 200 uplights, sensors only": ["solve", "uplights.json", *SENSORS],
}


def measure(line, folder):
    """Seconds, the cores that were kept busy, and gigabytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{line} failed")
    return seconds, (usage.ru_utime + usage.ru_stime) / seconds, usage.ru_maxrss / 2**20


def main(program=None):
    if not program:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    program = Path(program or ROOT / "target/release/hemilux").resolve()
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(ROOT / "data/benchmark.tar.xz") as buildings:
        buildings.extractall(scratch, filter="data")
        for name, text in [("block.obj", block()), ("year.wea", weather()), ("uplights.json", json.dumps(uplights()))]:
            Path(scratch, name).write_text(text)
        print("| Job | Seconds | Busy cores | GB |\n|---|--:|--:|--:|")
        for number, (name, words) in enumerate(JOBS.items()):
            figures = measure([program, *words, "--out", str(number)], scratch)
            print(f"| {name} |", *(f"{figure:.1f} |" for figure in figures), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
