"""Runs Radiance, from the `pyradiance` package, on plain OBJ files. Radiance's values are taken as cd/m2 and lux."""

import importlib.util
import math
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np

PACKAGE = Path(importlib.util.find_spec("pyradiance").origin).parent
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
LUMINANCE = [0.2126, 0.7152, 0.0722]


def run(line, folder, text=None):
    """What a shell line of Radiance's programs prints."""
    paths = {"PATH": f"{PACKAGE / 'bin'}{os.pathsep}{os.environ['PATH']}", "RAYPATH": f".{os.pathsep}{PACKAGE / 'lib'}"}
    options = {"cwd": folder, "env": os.environ | paths, "input": text, "stdout": subprocess.PIPE, "text": True}
    return subprocess.run(line, shell=True, check=True, **options).stdout


def primitive(kind, name, values, modifier="void"):
    return f"{modifier} {kind} {name} 0 0 {len(values)} {' '.join(map(str, values))}\n"


def glass(name, transmittance):
    r = (0.52 / 2.52) ** 2
    inside = 2 * transmittance / ((1 - r) ** 2 + math.hypot((1 - r) ** 2, 2 * r * transmittance))
    return primitive("glass", name, [inside] * 3)


def materials(library):
    """Radiance's equivalent of each material in an MTL file."""
    text = ""
    for block in library.read_text().split("newmtl ")[1:]:
        name, *lines = block.strip().splitlines()
        keys = {key: [float(value) for value in values] for key, *values in map(str.split, lines)}
        if "d" in keys:
            text += glass(name, 1 - keys["d"][0])
        elif "Ke" in keys:
            text += primitive("light", name, keys["Ke"])
        else:
            text += primitive("plastic", name, [*keys["Kd"], 0, 0])
    return text


def polygons(model):
    vertices, material, text = [None], None, []
    for keyword, *words in filter(None, map(str.split, model.read_text().splitlines())):
        if keyword == "v":
            vertices.append(words)
        elif keyword == "usemtl":
            (material,) = words
        elif keyword == "f":
            corners = [coordinate for index in words for coordinate in vertices[int(index)]]
            text.append(primitive("polygon", f"face{len(text)}", corners, material))
    return "".join(text)


def daylight(folder, sky):
    """A study's `sky`, which is overcast, of CIE type 12, or none, over a ground of 0.2."""
    text, ground_lux, formula = "", sky.get("lux", 0), "0"
    if "sun_altitude" in sky:
        up, around = math.radians(sky["sun_altitude"]), math.radians(sky["sun_azimuth"])
        sun = np.array([math.cos(up) * math.sin(around), math.cos(up) * math.cos(around), math.sin(up)])
        text += primitive("light", "solar", [sky["sun_lux"] / (math.pi * math.radians(0.533 / 2) ** 2)] * 3)
        text += primitive("source", "sun", [*sun, 0.533], "solar")
        ground_lux += sky["sun_lux"] * sun[2]
    if sky["type"] == "overcast":
        formula = f"{sky['lux'] * 9 / (7 * math.pi)} * (1 + 2 * Dz) / 3"
    elif sky["type"] == "cie:12":
        # Points that cover the unit disc evenly are directions weighted by their cosine.
        k = np.arange(1_000_000) + 0.5
        out, turn = np.sqrt(k / k.size), k * math.pi * (3 - math.sqrt(5))
        z = np.sqrt(1 - out**2)
        cosine = (sun @ [out * np.cos(turn), out * np.sin(turn), z]).clip(-1, 1)
        mean = np.mean((1 - np.exp(-0.32 / z)) * (0.91017 + 10 * np.exp(-3 * np.arccos(cosine)) + 0.45 * cosine**2))
        near = f"(({sun[0]}) * Dx + ({sun[1]}) * Dy + ({sun[2]}) * Dz)"
        shape = f"(1 - exp(-0.32 / Dz)) * (0.91017 + 10 * exp(-3 * Acos({near})) + 0.45 * {near}^2)"
        formula = f"{sky['lux'] / (math.pi * mean)} * {shape}"
    if ground_lux:
        (folder / "sky.cal").write_text(f"luminance = if(Dz - 1e-6, {formula}, {0.2 * ground_lux / math.pi});\n")
        text += "void brightfunc pattern 2 luminance sky.cal 0 0\n"
        text += primitive("glow", "dome", [1, 1, 1, 0], "pattern")
        text += "".join(primitive("source", f"half{z}", [0, 0, z, 180], "dome") for z in (1, -1))
    return text


def uncached(rays, cutoff=1.0):
    """Options for rtrace without its irradiance cache: slow to converge, but without bias."""
    return f"-u+ -aa 0 -as 0 -ab 12 -lr -18 -ad {rays} -lw {cutoff / rays:.3g} -dt 0 -dc 1 -ds 0.3 -st 0"


def illuminance(folder, scene, sensors, options):
    """The lux at rows of x y z nx ny nz, the seconds to build and load the scene, and the seconds to trace."""
    (folder / "scene.rad").write_text(scene)
    rows = "".join(" ".join(map(str, row)) + "\n" for row in sensors)
    marks = [time.perf_counter()]
    for line, text in (
        ("oconv -w -f scene.rad > scene.oct", None),
        ("rtrace -w -h scene.oct", ""),
        (f"rtrace -w -h -I -n {CORES} {options} scene.oct", rows),
    ):
        printed = run(line, folder, text)
        marks.append(time.perf_counter())
    building, loading, whole = np.diff(marks)
    return np.loadtxt(printed.splitlines(), ndmin=2) @ LUMINANCE, building + loading, whole - loading


def hourly_lux(folder, scene, sensors, weather, options, has_beam=True):
    """Upward sensors by hours. Coefficients carry the sky and the reflected sun, and rays the beam if one gets in."""

    def green(line, text=None):
        run(f"{line} > values.bin", folder, text)
        return np.fromfile(folder / "values.bin", "f4")[1::3]

    def as_text(rows):
        return "".join(" ".join(map(str, row)) + "\n" for row in rows)

    dome = primitive("glow", "dome", [1, 1, 1, 0])
    dome += "".join(primitive("source", f"half{z}", [0, 0, z, 180], "dome") for z in (1, -1))
    (folder / "scene.rad").write_text(scene + dome)
    run("oconv -w -f scene.rad > scene.oct", folder)
    gather = f"rcontrib -w -h -I -faf -n {CORES} {options}"
    bins = "-e MF:4 -f reinhart.cal -b rbin -bn Nrbins -m dome scene.oct"
    total, direct = (green(f"{gather} {ab} {bins}", as_text(sensors)).reshape(len(sensors), -1) for ab in ("", "-ab 1"))
    sky, sun = (green(f"gendaymtx -h -of -m 4 -c 1 1 1 {part} {weather}").reshape(-1, 8760) for part in ("-s", "-d"))
    if not has_beam:
        return 179 * total @ (sky + sun)
    lux = total @ sky + (total - direct) @ sun

    # Each sun is named after its minute of the year.
    run(f"gendaymtx -h -n -c 1 1 1 -D suns.rad {weather}", folder)
    pattern = r"light solar(\d+)\s+0\s+0\s+3 (\S+) .*?source \S+\s+0\s+0\s+4 (\S+) (\S+) (\S+) (\S+)"
    suns = np.array(re.findall(pattern, (folder / "suns.rad").read_text(), re.DOTALL), float)
    rays = [(*sensor[:3], *toward) for sensor in sensors for toward in suns[:, 2:5]]
    passed = green("rtrace -w -h -faf -ab 0 -lr 1 -st 1 scene.oct", as_text(rays)).reshape(len(sensors), -1)
    beam = suns[:, 1] * math.pi * np.radians(suns[:, 5] / 2) ** 2 * suns[:, 4]
    lux[:, (suns[:, 0] // 60).astype(int)] += passed * beam
    return 179 * lux
