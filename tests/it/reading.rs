//! Files as they are really saved.

use formats::{read_models, read_photometry, read_sensors, read_weather};
use proptest::prelude::*;
use serde_json::json;

use crate::models::{Folder, Obj, epw};

const PLAIN: &str = "mtllib é.mtl\ng Küche\nusemtl Paint #1\nv 0 0 0\nv 2 0 0\nv 2 1.5 0\nv 0 1.5 0\nf 1 2 3 4\n";

#[test]
fn every_way_of_saving_a_model_reads_alike() {
    let folder = Folder::new();
    folder.write(
        "É.mtl",
        "newmtl Paint #2\nKd 1 0 0\nnewmtl Paint #1\n  Kd 0.25\nPr 0.4\nrefl -type sphere a.png\ndisp b.png\n",
    );
    let dense = "v 0 0 0 1 0.5 0.5\nv 2. +0 .0e1 1\nvt 0 0\nvn 0 0 1\nv 2\t1,5 0 # a comment\nv 0 \\\n 15e-1 0\nl 1 2\ncurv 0 1 1 2\nf -4/1/1 2//1 \\\n 3/1 -1";
    let forms: [Vec<u8>; 7] = [
        PLAIN.into(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into(),
        PLAIN.replace('\n', "\r").into(),
        PLAIN.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        PLAIN.replace("é.mtl", "gone.mtl C:\\Users\\me\\é.mtl").into(),
        (PLAIN[..PLAIN.find("v ").unwrap()].to_owned() + dense).into(),
    ];
    for form in forms {
        let import = read_models(&[folder.write("model.obj", &form)]).map(|mut own| own.remove(0)).unwrap();
        let corners: Vec<[f64; 3]> = import
            .scene
            .polygons
            .corners
            .iter()
            .map(|&corner| import.scene.polygons.vertices[corner as usize].into())
            .collect();
        assert_eq!(corners, [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.5, 0.0], [0.0, 1.5, 0.0]]);
        assert_eq!(
            (import.scene.surfaces[0].group.as_str(), import.scene.materials[0].bsdf.albedo().0),
            ("Küche", [0.25; 3])
        );
    }
}

#[test]
fn materials_follow_the_conventions_and_the_last_pattern_wins() {
    let names = ["white", "opaque", "sheer", "Isolierglas", "textured", "unknown", "wall_north", "wall_south"];
    let obj = (0..).zip(names).fold(Obj("mtllib room.mtl\n".into()), |obj, (x, name)| {
        obj.sheet(name, [f64::from(x), 0.0], [f64::from(x), 9.0 - f64::from(x)], [0.0, 1.0])
    });
    let folder = Folder::with(&obj);
    folder.write("room.mtl", "newmtl white\nKd 1 1 1\nnewmtl opaque\nKd .5 .5 .5\nd 1\nTr 1\nnewmtl sheer\nTr 0.3\nnewmtl Isolierglas\nKd 1 1 1\nd 1\nnewmtl textured\nKd .8 .8 .8\nmap_Kd -s 2 2 half white.png\n");
    image::RgbImage::from_fn(2, 1, |x, _| [255 * x as u8; 3].into()).save(folder.path("half white.png")).unwrap();
    let materials =
        json!({ "WALL*": { "reflectance": 0.95 }, "*south": { "transmittance": 0.8, "dirt": 0.9, "frame": 0.5 } });
    let values: Vec<String> =
        folder.load(json!({ "materials": materials })).materials().into_iter().map(|material| material.value).collect();
    let expected = [
        "reflectance 0.90",
        "reflectance 0.50",
        "glass 0.30",
        "glass 0.65",
        "reflectance 0.40",
        "floor 0.2, wall 0.5, ceiling 0.7",
        "reflectance 0.95",
        "glass 0.80 x 0.45 for dirt and frames",
    ];
    assert_eq!(values, expected);
}

#[test]
fn sensor_files_read_alike_from_radiance_and_from_spreadsheets() {
    let folder = Folder::new();
    let forms = [
        "# comment\n1.5 2 0.85 0 0 1\n\n  -3\t4  .85 0 2 0 # wall\n",
        "x,y,z,nx,ny,nz\n1.5,2,0.85,0,0,1\n-3, 4, 0.85, 0, 1, 0\n,,,,,\n",
        "Desk points\r\n\r\nX;Y;Z;Dx;Dy;Dz\r\n1,5;2;0,85;0;0;1\r\n-3;4;0,85;0;1;0\r\n",
        "\u{feff}\"Name\",\"Normal X\",\"Normal Y\",\"Normal Z\",\"X (m)\",\"Y (m)\",\"Z (m)\"\n\"A, 1\",0,0,1,\"1,5\",2,0.85\nB,0,1,0,-3,4,0.85",
        "A\t1,5\t2\t0,85\t0\t0\t1\nB\t-3\t4\t0,85\t0\t1\t0\n",
    ];
    for form in forms {
        let rows = read_sensors(&folder.write("points.csv", form)).unwrap();
        let rows: Vec<([f64; 3], [f64; 3])> =
            rows.iter().map(|row| (row.position.into(), row.normal.unwrap().into())).collect();
        assert_eq!(rows, [([1.5, 2.0, 0.85], [0.0, 0.0, 1.0]), ([-3.0, 4.0, 0.85], [0.0, 1.0, 0.0])], "{form}");
    }
    assert_eq!(read_sensors(&folder.write("points.csv", "1 2 3\n")).unwrap()[0].normal, None);
    for failed in ["x,y,z\n1,2,3\n#DIV/0!,2,3\n", "1;2;3\n#4;5;6\n#NV;#NV;#NV\n", "1 2 3\n#ROOM 2\n#N/A 2 3\n"] {
        assert!(
            read_sensors(&folder.write("points.csv", failed)).unwrap_err().to_string().contains("csv:3"),
            "{failed}"
        );
    }
}

#[test]
fn weather_is_read_from_leap_years_half_hours_and_wea_and_its_gaps_are_counted() {
    let folder = Folder::new();
    let place = [28.6, 77.2, 5.5];
    let read = |text: String| read_weather(&folder.write("weather", text));
    let daylit = |hour: usize| if (8..18).contains(&hour) { hour as f64 } else { 0.0 };
    let light = |day: usize, hour: usize| [day as f64, daylit(hour)];
    let plain = read(epw(place, 365, light)).unwrap();
    assert_eq!((plain.hours.len(), plain.utc_offset_h, plain.hours[24 + 8].diffuse_horizontal_w_m2), (8760, 5.5, 9.0));
    assert_eq!(read(epw(place, 366, light)).unwrap().hours.len(), 8784);
    assert_eq!(
        read(epw(place, 365, light).replace("Testville", "\"Testville\"").replace(",10\nDATA", ",10,remark\nDATA"))
            .unwrap(),
        plain
    );
    let rows = |shift: f64| {
        epw(place, 365, |day, hour| [day as f64 + 1.0 + shift, daylit(hour)])
            .replace(",60,?", if shift < 0.0 { ",30,?" } else { ",60,?" })
    };
    let halves: String = rows(-1.0)
        .lines()
        .zip(rows(1.0).lines())
        .skip(2)
        .map(|(first, second)| format!("{first}\n{second}\n"))
        .collect();
    assert_eq!(read(rows(0.0).lines().next().unwrap().to_owned() + "\n" + &halves).unwrap(), read(rows(0.0)).unwrap());

    let fields = |line: &str| line.split(',').map(|field| field.parse().unwrap_or(0.0)).collect::<Vec<f64>>();
    let wea: String = epw(place, 365, light)
        .lines()
        .skip(2)
        .map(fields)
        .map(|row| format!("{} {} {} {} {}\n", row[1], row[2], row[3] - 0.5, row[14], row[15]))
        .collect();
    let wea = read(format!(
        "place T\nlatitude 28.6\nlongitude -77.2\ntime_zone -82.5\nsite_elevation 1\nweather_data_file_units 1\n{wea}"
    ))
    .unwrap();
    assert_eq!(
        (wea.longitude_deg, wea.utc_offset_h, wea.hours[1000].direct_normal_w_m2),
        (77.2, 5.5, plain.hours[1000].direct_normal_w_m2)
    );

    let gaps = |days: usize| {
        read(epw(
            place,
            365,
            |day, hour| if (100..100 + days).contains(&day) { [9999.0, -500.0] } else { light(day, hour) },
        ))
    };
    assert_eq!(
        gaps(1).map(|weather| [2400, 2412].map(|hour| weather.hours[hour].direct_normal_w_m2)).unwrap(),
        [0.0, 100.0]
    );
    assert!(gaps(12).unwrap().notes[0].contains("filled"));
    assert!(gaps(16).unwrap_err().to_string().contains("at most 2 % of the year's 8760"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: prop::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_reader_panics_on_words_in_any_order(words in prop::collection::vec(prop::sample::select(&[
        "v", "f", "vt", "vn", "usemtl", "mtllib any", "newmtl", "Kd", "d", "map_Kd", "-s", "TILT=NONE", "TILT=INCLUDE", "LOCATION", "latitude", "{", "}", "#1", "Total", "1,500", "(ft)", "x", "y", "z",
        "0", "1", "2", "3", "-1", "90", "1e40", "nan", "1/2/3", "é", "\"", "#", "\\", ",", ";", "\t", "\n", "\n", "\n", "\r",
    ][..]), 0..60)) {
        let folder = Folder::new();
        let file = folder.write("any", words.join(" "));
        if let Ok(import) = read_models(std::slice::from_ref(&file)).map(|mut own| own.remove(0)) {
            prop_assert!(import.scene.polygons.corners.iter().all(|&corner| import.scene.polygons.vertices[corner as usize].iter().all(|c| c.is_finite())));
        }
        prop_assert!(read_sensors(&file).into_iter().flatten().all(|row| row.normal.is_none_or(|normal| (normal.norm() - 1.0).abs() < 1e-9)));
        prop_assert!(read_photometry(&file).into_iter().all(|table| table.lumens().is_finite()) && read_weather(&file).is_err());
    }
}
