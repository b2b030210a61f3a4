"""Luminaires, mirrors, diffusing sheets, years and HDR pictures, against Radiance. `-s` prints the differences."""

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


def write_louvres(file):
    """A Klems file of slats that throw the light from above upward, pass a little diffusely, and reflect the rest."""
    edges, counts = [0, 5, 15, 25, 35, 45, 55, 65, 75, 90], [1, 8, 16, 20, 24, 24, 24, 16, 12]
    rings = list(zip(edges, edges[1:], counts, strict=False))
    angles = np.array([(np.radians(a + b) / 2, 2 * np.pi * k / n) for a, b, n in rings for k in range(n)])
    x, y = np.sin(angles[:, 0]) * np.array([np.cos(angles[:, 1]), np.sin(angles[:, 1])])
    inward = 0.03 + 0.8 * np.exp(-((x[:, None] - x) ** 2 + (y[:, None] + y) ** 2) / 0.08) * (y < 0)
    basis = "".join(
        f"<AngleBasisBlock><Theta>{(a + b) / 2}</Theta><nPhis>{n}</nPhis><ThetaBounds><LowerTheta>{a}</LowerTheta>"
        f"<UpperTheta>{b}</UpperTheta></ThetaBounds></AngleBasisBlock>"
        for a, b, n in rings
    )
    blocks = "".join(
        f'<WavelengthData><Wavelength unit="Integral">Visible</Wavelength><WavelengthDataBlock>'
        f"<WavelengthDataDirection>{direction}</WavelengthDataDirection><ColumnAngleBasis>LBNL/Klems Full"
        "</ColumnAngleBasis><RowAngleBasis>LBNL/Klems Full</RowAngleBasis><ScatteringData>"
        f"{' '.join(f'{value:.5f}' for value in values.ravel())}</ScatteringData>"
        "</WavelengthDataBlock></WavelengthData>"
        for direction, values in (("Transmission Front", inward), ("Reflection Back", np.full_like(inward, 0.15)))
    )
    file.write_text(
        "<WindowElement><FileType>BSDF</FileType><Optical><Layer><DataDefinition><IncidentDataStructure>Columns"
        "</IncidentDataStructure><AngleBasis><AngleBasisName>LBNL/Klems Full</AngleBasisName>"
        f"{basis}</AngleBasis></DataDefinition>{blocks}</Layer></Optical></WindowElement>"
    )


def test_a_year_behind_a_klems_blind_has_the_autonomy_of_the_matrix_method(tmp_path):
    south = [upright("wall", (0, 0), (4, 0), z) for z in ((0, 1), (2.5, 3))]
    faces = [*SHELL, *south, upright("glass", (0, 0), (4, 0), (1, 2.5)), level("ceiling", (0, 4), (0, 6), 3)]
    (tmp_path / "room.obj").write_text(obj_text(faces))
    write_weather(tmp_path / "year.wea")
    write_louvres(tmp_path / "louvres.xml")
    (tmp_path / "closed.csv").write_text("1\n" * 8760)
    shading = [{"states": [{"bsdf": tmp_path / "louvres.xml"}], "schedule": tmp_path / "closed.csv"}]
    materials = {name: {"reflectance": value} for name, value in PAINTS.items()}
    study = {"model": FRAME, "materials": materials, "sensors": PLANE, "annual": {"shading": shading}}
    ours = hemilux.annual(tmp_path / "room.obj", weather=tmp_path / "year.wea", **study).metrics

    scene = "".join(radiance.primitive("plastic", name, [value] * 3 + [0, 0]) for name, value in PAINTS.items())
    scene += radiance.glass("glass", 0.65) + radiance.polygons(tmp_path / "room.obj")
    scene += "void BSDF louvres 6 0 louvres.xml 0 0 1 . 0 0\n"
    scene += radiance.primitive("polygon", "blind", [0, 0.003, 1, 0, 0.003, 2.5, 4, 0.003, 2.5, 4, 0.003, 1], "louvres")
    lux = radiance.hourly_lux(tmp_path, scene, PLANE, "year.wea", radiance.uncached(131072, 0.25), has_beam=False)
    occupied = lux.reshape(len(PLANE), 365, 24)[:, :, 8:18]
    mean_pct = 100 * np.sqrt(np.mean((ours["mean_blinds_lux"] / occupied.mean((1, 2)) - 1) ** 2))
    autonomy = np.abs(ours["da_blinds_pct"] - 100 * (occupied >= 300).mean((1, 2))).max()
    print(f"Klems year: mean lux {mean_pct:.1f} % rms, DA at most {autonomy:.1f} points")
    assert mean_pct < 4 and autonomy < 2


def test_evalglare_reads_a_warm_lamp_and_no_display_highlight(tmp_path):
    faces = [*SHELL, upright("wall", (0, 0), (4, 0), (0, 3)), level("ceiling", (0, 4), (0, 6), 3)]
    (tmp_path / "room.obj").write_text("mtllib room.mtl\n" + obj_text(faces))
    (tmp_path / "room.mtl").write_text("newmtl wall\nKd 0.3 0.3 0.3\nKs 0.9 0.9 0.9\nNs 20\nillum 2\n")
    lights = [{"type": "point", "position": [2, 4, 2], "lumens": 5000, "kelvin": 2700}]
    views = [{"projection": "fisheye", "eye": [2, 3, 1.2], "target": [2, 0, 1.2], "formats": ["hdr"]}]
    study = {"sky": {"type": "none"}, "lights": lights, "views": views, "sensors": np.array([[2, 3, 1.2, 0, -1, 0]])}
    building = hemilux.Building(tmp_path / "room.obj", model=FRAME, **study)
    building.render(tmp_path)
    found = float(radiance.run("evalglare -V view.hdr || true", tmp_path))
    print(f"evalglare, 2700 K: {100 * (found / building.solve().lux[0] - 1):.1f} %")
    assert found == pytest.approx(building.solve().lux[0], rel=0.02)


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


@pytest.mark.parametrize(
    "command",
    [
        "genbox m n 1 2 3 -b .2 | xform -rx 20 -ry 30 -s .8 -my -t 1 2 0",
        "genbox m n 1 2 1.5 -r .2 | xform -a 2 -t 1.5 0 0 -a 2 -rz 70 -i 2 -t 0 .2 0",
        "genprism m n 4 0 0 0 2 1 .5 2 0 -l .3 0 2",
        "genblinds m n .3 2 3 7 30 -r .25",
        "genblinds m n .3 2 3 7 -20 +r .25",
        "genrev m n '2*t' 'r(t)' 8 -e 'r(t)=1+.4*sin(5*t)' -s",
        "genworm m n 'bezier(0,1,1,0,t)' '2*t' 'hermite(0,2,1,-1,t)' '.4-t/5' 6",
        "gensurf m n '2*s' '2*t' 's*s+cos(PI*t)' 8 6 -e 'valid(s,t)=1.6-s-t'",
        "gensurf m n '2*s' '2*t' heights.dat 2 3",
    ],
)
def test_a_generator_casts_the_shadows_that_radiances_own_does(tmp_path, command):
    (tmp_path / "heights.dat").write_text("1 1.2 1.1 1.5 1.4 1.9")
    scene = f"void plastic m 0 0 5 0 0 0 0 0\n!{command}\n"
    (tmp_path / "ours.rad").write_text(scene)
    around = np.array([(np.cos(k), np.sin(k), 0.3 * np.sin(3 * k)) for k in range(12)])
    sensors = np.hstack([(1, 1, 1) + 4 * around, -around])
    sky = {"type": "uniform", "lux": 10000, "ground_reflectance": 0.999}
    lux = hemilux.solve(tmp_path / "ours.rad", model=FRAME, sky=sky, sensors=sensors, quality="final").lux
    whole = "void glow all 0 0 4 3183.1 3183.1 3183.1 0\nall source sky 0 0 4 0 0 1 360\n"
    theirs = radiance.illuminance(tmp_path, whole + scene, sensors, "-ab 1 -ad 262144 -aa 0 -lw 1e-9")[0]
    assert np.abs(lux - theirs).sum() < 0.05 * (10000 - theirs).sum()
