import subprocess
import sys
from pathlib import Path

import pytest

OFFICE = Path(__file__).parents[2] / "data/office.obj"
FRAME = {"up": "z", "units": "m"}


def obj_text(faces):
    """OBJ from pairs of a name, for the material and the group, and corners."""
    lines, count = [], 0
    for name, corners in faces:
        lines += [f"g {name}_mesh", f"usemtl {name}", *("v {} {} {}".format(*corner) for corner in corners)]
        lines.append("f " + " ".join(str(count + k + 1) for k in range(len(corners))))
        count += len(corners)
    return "\n".join(lines) + "\n"


def level(name, x, y, z):
    return name, [(x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)]


def upright(name, start, end, z):
    return name, [(*start, z[0]), (*end, z[0]), (*end, z[1]), (*start, z[1])]


def room_faces(floor="floor", depth=6):
    """4 m wide and 3 m high, with a window drawn on its south wall."""
    plan = [(0, 0), (4, 0), (4, depth), (0, depth)]
    walls = [upright("wall", plan[k - 1], plan[k], (0, 3)) for k in range(4)]
    slabs = [level(floor, (0, 4), (0, depth), 0), level("ceiling", (0, 4), (0, depth), 3)]
    return [*slabs, *walls, upright("glass", (0.5, 0), (3.5, 0), (0.9, 2.5))]


@pytest.fixture
def command(tmp_path):
    def run(*words):
        line = [sys.executable, "-m", "hemilux", *map(str, words)]
        return subprocess.run(line, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run
