"""Times Hemilux beside Radiance, and prints the table of docs/speed.md.

Run `python tests/benchmark/race.py [BUILDING ...]` with NumPy and pyradiance installed. It builds the program first.
"""

import json
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np
import radiance

ROOT = Path(__file__).resolve().parents[2]
SKIES = {
    "overcast": {"type": "overcast", "lux": 10000},
    "sunny": {"type": "cie:12", "lux": 15000, "sun_lux": 70000, "sun_altitude": 38, "sun_azimuth": 207},
    "night": {"type": "none"},
}
# Errors are relative to the reference, or to this many lux if that is more.
DIM_LUX = {"overcast": 10, "sunny": 50, "night": 5}
# The building, the sky, the rays and cut-off that bring Radiance to about 2 %, and the step between its sensors.
CASES = [
    ("office", "overcast", 32768, 1, 5),
    ("office", "sunny", 16384, 1, 5),
    ("blinds", "overcast", 32768, 0.25, 11),
    ("classroom", "overcast", 16384, 0.25, 11),
    ("classroom", "sunny", 16384, 1, 7),
    ("atrium", "overcast", 32768, 0.25, 41),
    ("openplan", "overcast", 32768, 1, 97),
    ("openplan", "sunny", 16384, 1, 97),
    ("panels", "night", 256, 1, 1),
]


def error_pct(lux, reference, sky):
    """Sensors on the edge of a sunbeam have no reference."""
    return 100 * np.sqrt(np.nanmean(((lux - reference) / np.maximum(reference, DIM_LUX[sky])) ** 2))


def hemilux(folder, name, sky):
    """The lux at every sensor, and the median seconds of five whole runs."""
    model = {"files": [f"{name}.obj"], "up": "z", "units": "m"}
    study = {"model": model, "sky": SKIES[sky], "sensors": [{"file": f"{name}.pts"}]}
    (folder / "case.json").write_text(json.dumps(study))
    line, seconds = [ROOT / "target/release/hemilux", "solve", "case.json", "--only", "sensors", "--out", "out"], []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(line, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - start)
    return np.genfromtxt(folder / "out/sensors.csv", delimiter=",", names=True)["illuminance_lux"], statistics.median(
        seconds
    )


def race(folder, name, sky, rays, cutoff, step):
    reference = np.genfromtxt(folder / f"{name}.csv", delimiter=",", names=True)[sky]
    ours, our_seconds = hemilux(folder, name, sky)
    scene = radiance.daylight(folder, SKIES[sky]) + radiance.materials(folder / f"{name}.mtl")
    scene += radiance.polygons(folder / f"{name}.obj")
    sensors = np.loadtxt(folder / f"{name}.pts")[::step]
    theirs, setup_seconds, trace_seconds = radiance.illuminance(folder, scene, sensors, radiance.uncached(rays, cutoff))
    # Without a cache, each sensor costs the same.
    their_seconds = setup_seconds + trace_seconds * len(reference) / len(sensors)
    errors = error_pct(ours, reference, sky), error_pct(theirs, reference[::step], sky)
    cells = f"{our_seconds:.3f} | {errors[0]:.1f} | {their_seconds:.1f} | {errors[1]:.1f}"
    print(f"| {name}, {sky} | {len(reference)} | {cells} | {their_seconds / our_seconds:.0f} |", flush=True)
    return their_seconds / our_seconds


def main(names):
    subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(ROOT / "data/benchmark.tar.xz") as buildings:
        buildings.extractall(scratch, filter="data")
        print("| Case | Sensors | Hemilux, s | rms, % | Radiance, s | rms, % | Ratio |\n|---|" + "--:|" * 6)
        ratios = {case[:2]: race(Path(scratch), *case) for case in CASES if not names or case[0] in names}
    if daylit := [ratio for (_, sky), ratio in ratios.items() if sky != "night"]:
        print(f"\nGeometric mean of the daylit cases: {statistics.geometric_mean(daylit):.0f}")


if __name__ == "__main__":
    main(sys.argv[1:])
