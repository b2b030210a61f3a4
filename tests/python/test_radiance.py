"""Luminaires, mirrors, diffusing sheets, a year and HDR pictures, against Radiance. `-s` prints the differences."""

import datetime

import hemilux
import numpy as np
import pytest
import radiance
from conftest import FRAME, level, obj_text, upright

SUNNY = {"type": "cie:12", "lux": 15000, "sun_lux": 70000, "sun_altitude": 38, "sun_azimuth": 190}
PLANE = np.array([(x, y, 0.85, 0, 0, 1) for x in (0.7, 2, 3.3) for y in np.arange(0.6, 6, 1.2)])
PAINTS = {"floor": 0.2, "wall": 0.5, "ceiling": 0.8}
SHELL = [
    level("floor", (0, 4), (0, 6), 0),
    upright("wall", (4, 0), (4, 6), (0, 3)),
    upright("wall", (4, 6), (0, 6), (0, 3)),
    upright("wall", (0, 6), (0, 0), (0, 3)),
]


def rms_pct(tmp_path, faces, ours, theirs, rays=65536):
    (tmp_path / "room.obj").write_text(obj_text(faces))
    materials = {name: {"reflectance": value} for name, value in PAINTS.items()} | ours
    solution = hemilux.solve(tmp_path / "room.obj", model=FRAME, materials=materials, sky=SUNNY, sensors=PLANE)
    scene = "".join(radiance.primitive("plastic", name, [value] * 3 + [0, 0]) for name, value in PAINTS.items())
    scene += radiance.daylight(tmp_path, SUNNY) + theirs + radiance.polygons(tmp_path / "room.obj")
    lux = radiance.illuminance(tmp_path, scene, PLANE, radiance.uncached(rays, 0.25) + " -dr 1 -dp 0")[0]
    error = 100 * np.sqrt(np.mean((solution.lux / lux - 1) ** 2))
    print(f"{error:.2f} % rms")
    return error


def test_a_mirror_light_shelf_in_sun(tmp_path):
    south = [upright("wall", (0, 0), (4, 0), z) for z in ((0, 2.1), (2.9, 3))]
    # Radiance's mirrors reflect on one side, so this one lies on a board.
    shelf = [level("mirror", (0.1, 3.9), (-0.8, 0), 2.1), level("wall", (0.1, 3.9), (-0.8, 0), 2.09)]
    faces = [*SHELL, *south, level("ceiling", (0, 4), (0, 6), 3), *shelf]
    assert rms_pct(tmp_path, faces, {"mirror": {"mirror": 0.9}}, radiance.primitive("mirror", "mirror", [0.9] * 3)) < 3


def test_a_diffusing_skylight(tmp_path):
    roof = [level("ceiling", (0, 4), y, 3) for y in ((0, 2), (4, 6))] + [level("opal", (0, 4), (2, 4), 3)]
    faces = [*SHELL, upright("wall", (0, 0), (4, 0), (0, 3)), *roof]
    opal = radiance.primitive("trans", "opal", [0.75] * 3 + [0, 0, 0.6, 0])
    assert rms_pct(tmp_path, faces, {"opal": {"diffuse_transmittance": 0.45, "reflectance": 0.3}}, opal) < 3


def test_a_luminaire_lights_a_floor_as_ies2rad_s_does(tmp_path):
    planes = "\n".join(" ".join(str(peak * share) for share in (1, 0.9, 0.3, 0)) for peak in (900, 700, 500, 600, 900))
    header = "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 4 5 1 2 0.1 0.1 0\n1 1 20\n0 30 60 90\n0 90 180 270 360\n"
    (tmp_path / "lamp.ies").write_text(header + planes + "\n")
    (tmp_path / "floor.obj").write_text(obj_text([level("floor", (-3, 3), (-3, 3), -2.5)]))
    sensors = np.array([(x, y, -2.5, 0, 0, 1) for x in (-2, -0.5, 1.5) for y in (-1.5, 0.5, 2)])
    light = {"type": "photometric", "file": tmp_path / "lamp.ies", "position": [0, 0, 0]}
    ours = hemilux.solve(tmp_path / "floor.obj", model=FRAME, sky={"type": "none"}, lights=[light], sensors=sensors)
    radiance.run("ies2rad -t default -o lamp lamp.ies", tmp_path)
    theirs = radiance.illuminance(tmp_path, (tmp_path / "lamp.rad").read_text(), sensors, "-ab 0 -ds 0.05")[0]
    print(f"luminaire: at most {100 * np.abs(ours.lux / (179 * theirs) - 1).max():.1f} %")
    np.testing.assert_allclose(ours.lux, 179 * theirs, rtol=0.02)


def write_weather(file):
    """Clear, dull and hazy days in turn at 48 degrees north, with light only while the sun is well up."""
    lines = ["place Testville", "latitude 48", "longitude -15", "time_zone -15", "site_elevation 10"]
    lines.append("weather_data_file_units 1")
    for day in range(365):
        date = datetime.date(2027, 1, 1) + datetime.timedelta(day)
        for hour in range(24):
            direct, diffuse = [(700, 90), (0, 140), (250, 170)][day % 3] if 9 <= hour < 15 else (0, 0)
            lines.append(f"{date.month} {date.day} {hour + 0.5} {direct} {diffuse}")
    file.write_text("\n".join(lines) + "\n")


def test_a_year_has_the_mean_and_the_autonomy_of_rcontrib_and_gendaymtx(tmp_path):
    south = [upright("wall", (0, 0), (4, 0), z) for z in ((0, 1.6), (2.5, 3))]
    faces = [*SHELL, *south, upright("glass", (0, 0), (4, 0), (1.6, 2.5)), level("ceiling", (0, 4), (0, 6), 3)]
    (tmp_path / "room.obj").write_text(obj_text(faces))
    write_weather(tmp_path / "year.wea")
    materials = {name: {"reflectance": value} for name, value in PAINTS.items()}
    study = {"model": FRAME, "materials": materials, "sensors": PLANE, "annual": {"threshold_lux": 1000}}
    ours = hemilux.annual(tmp_path / "room.obj", weather=tmp_path / "year.wea", **study).metrics

    scene = "".join(radiance.primitive("plastic", name, [value] * 3 + [0, 0]) for name, value in PAINTS.items())
    scene += radiance.glass("glass", 0.65) + radiance.polygons(tmp_path / "room.obj")
    lux = radiance.hourly_lux(tmp_path, scene, PLANE, "year.wea", radiance.uncached(262144, 0.25))
    occupied = lux.reshape(len(PLANE), 365, 24)[:, :, 8:18]
    mean_pct = 100 * np.sqrt(np.mean((ours["mean_lux"] / occupied.mean((1, 2)) - 1) ** 2))
    autonomy = np.sqrt(np.mean((ours["da_pct"] - 100 * (occupied >= 1000).mean((1, 2))) ** 2))
    print(f"year: mean lux {mean_pct:.1f} % rms, DA {autonomy:.1f} points rms")
    assert mean_pct < 3 and autonomy < 1.5


def test_evalglare_finds_our_vertical_illuminance_in_our_fisheye(tmp_path):
    south = [upright("wall", (0, 0), (4, 0), (0, 3)), upright("glass", (0.5, 0), (3.5, 0), (0.9, 2.5))]
    (tmp_path / "room.obj").write_text(obj_text([*SHELL, *south, level("ceiling", (0, 4), (0, 6), 3)]))
    views = [
        {"name": f"{y}", "projection": "fisheye", "eye": [2, y, 1.2], "target": [2, 0, 1.2], "formats": ["hdr"]}
        for y in (1, 3)
    ]
    eyes = np.array([[2, y, 1.2, 0, -1, 0] for y in (1, 3)])
    building = hemilux.Building(tmp_path / "room.obj", model=FRAME, sky=SUNNY, views=views, sensors=eyes)
    building.render(tmp_path)
    # With -V, evalglare ends with status 1 even when all is well.
    found = [float(radiance.run(f"evalglare -V view-{y}.hdr || true", tmp_path)) for y in (1, 3)]
    lux = building.solve().lux
    print(f"evalglare: at most {100 * np.abs(found / lux - 1).max():.1f} %")
    assert found == pytest.approx(lux, rel=0.03)
