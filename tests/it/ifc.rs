//! IFC files.

use std::io::Write;

use approx::assert_relative_eq;
use hemilux::Check;
use serde_json::json;

use crate::ifc_files::Ifc;
use crate::models::{Folder, Obj, clear_epw, mean, survives_damage};

fn plain() -> Ifc {
    Ifc::new([0.0, 1.0], "$")
}

fn checked(ifc: &Ifc) -> Check {
    Folder::new().open(&[("a.ifc", ifc.text().as_bytes())], json!({})).unwrap().check()
}

fn value_of<'a>(check: &'a Check, origin: &str) -> Vec<&'a str> {
    check.materials.iter().filter(|own| own.origin.contains(origin)).map(|own| own.value.as_str()).collect()
}

#[test]
fn a_zipped_file_in_millimetres_gives_its_rooms_windows_north_and_site() {
    let (mut ifc, window) = Ifc::new([-1.0, 1.0], ".MILLI.").room();
    ifc.property(window, "Visual Light Transmittance", 0.0);
    ifc.property(window, "VisibleLightTransmittance", 0.72);
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["__MACOSX/._A.IFC", "A.IFC"] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(ifc.text().as_bytes()).unwrap();
    }
    let (folder, bytes) = (Folder::new(), archive.finish().unwrap().into_inner());
    let check = folder.open(&[("a.ifcZIP", &bytes)], json!({})).unwrap().check();
    let ([room], [window]) = (&check.rooms[..], &check.windows[..]) else { panic!("{check:?}") };
    assert_eq!(
        (room.name.as_str(), room.usage.as_deref(), window.name.as_str()),
        ("101 Office", Some("office"), "Tür")
    );
    assert_relative_eq!(
        [room.area_m2, room.height_m.unwrap(), window.area_m2][..],
        [24.0, 3.0, 4.5][..],
        epsilon = 0.01
    );
    assert_eq!((check.model.north_deg, window.azimuth_deg, check.model.site_deg), (45.0, 225.0, Some([48.5, -0.25])));
    assert_eq!((value_of(&check, "transmittance"), check.warnings.len()), (vec!["glass 0.72"], 0));
    let turned = folder.open(&[("a.ifcZIP", &bytes)], json!({ "model": { "north": 0 } })).unwrap().check();
    assert_eq!(turned.windows[0].azimuth_deg, 180.0);
    let message = folder.open(&[("cut.ifczip", &bytes[..bytes.len() / 2])], json!({})).err().unwrap().to_string();
    assert!(message.contains("cut.ifczip: the archive is cut short"), "{message}");
}

#[test]
fn the_light_is_that_of_the_same_solids_as_obj() {
    let wall = |obj: Obj, [low, high]: [[f64; 3]; 2]| obj.solid("wall", low, high);
    let obj = [
        [[-0.2, -0.2, 0.0], [0.5, 0.0, 3.0]],
        [[3.5, -0.2, 0.0], [4.2, 0.0, 3.0]],
        [[0.5, -0.2, 0.0], [3.5, 0.0, 0.9]],
        [[0.5, -0.2, 2.5], [3.5, 0.0, 3.0]],
        [[-0.2, 6.0, 0.0], [4.2, 6.2, 3.0]],
        [[-0.2, 0.0, 0.0], [0.0, 6.0, 3.0]],
        [[4.0, 0.0, 0.0], [4.2, 6.0, 3.0]],
    ]
    .into_iter()
    .fold(Obj::default(), wall);
    let obj = [0.0, 3.2].into_iter().fold(obj, |obj, z| obj.solid("slab", [-0.2, -0.2, z - 0.2], [4.2, 6.2, z]));
    let obj =
        obj.solid("bar", [0.5, -0.15, 0.9], [3.5, -0.05, 1.0]).sheet("glass", [0.5, -0.1], [3.5, -0.1], [1.0, 2.5]);
    let of_obj = json!({ "materials": { "wall": { "reflectance": 0.7 }, "bar": { "reflectance": 0.1 }, "glass": { "transmittance": 0.4 } } });
    // One class names both the pane and its frame, and each takes what is meant for it.
    let of_ifc = json!({ "materials": { "IfcWall": { "reflectance": 0.7 }, "IfcWindow": { "transmittance": 0.4 }, "IfcWin*": { "reflectance": 0.1 } } });
    let direct = Folder::new().open(&[("a.ifc", plain().room().0.text().as_bytes())], of_ifc).unwrap().solve().unwrap();
    assert_relative_eq!(mean(&direct.lux()), mean(&crate::models::solve(&obj, of_obj).lux()), max_relative = 0.02);
}

#[test]
fn panes_are_found_without_a_style_and_without_a_shape() {
    for (parts, area_m2) in [(&Ifc::window(0.0, None)[..], 4.5), (&[], 4.8)] {
        let mut ifc = plain();
        ifc.walls(0.0, parts);
        _ = [0.0, 3.2].map(|z| ifc.slab(z));
        // Nor has it a space, so its room is inferred.
        let check = checked(&ifc);
        assert_eq!((check.rooms.len(), check.windows.len(), value_of(&check, "its shape")), (1, 1, vec!["glass 0.65"]));
        assert_relative_eq!(check.windows[0].area_m2, area_m2, epsilon = 0.01);
        assert_eq!(check.warnings.len(), usize::from(parts.is_empty()), "{:?}", check.warnings);
    }
}

#[test]
fn missing_slabs_are_closed_but_terraces_and_voids_are_not() {
    let mut ifc = plain();
    for (z, number) in [(0.0, "1"), (3.0, "2")] {
        ifc.walls(z, &Ifc::window(z, Some(ifc.glass)));
        ifc.space(number, "Office", [0.0, 0.0, z], [4.0, 6.0, z + 2.8]);
    }
    let check = checked(&ifc);
    assert!(
        check.rooms.iter().all(|room| room.scored && room.height_m.is_some_and(|own| (own - 2.8).abs() < 1e-3)),
        "{:?}",
        check.rooms
    );
    for part in ["floor", "ceiling"] {
        let wanted = format!("no {part} in the model, and are closed with their own boundary: 1 Office, 2 Office");
        assert!(check.warnings.iter().any(|own| own.ends_with(&wanted)), "{:?}", check.warnings);
    }

    _ = [0.0, 6.2].map(|z| ifc.slab(z));
    let gallery = ifc.slab(3.0);
    let hole = ifc.solid("IFCOPENINGELEMENT", "", [0.0, 0.0, 2.0], [4.0, 6.0, 4.0]);
    ifc.relate("IFCRELVOIDSELEMENT", &format!("#{gallery}"), &format!("#{hole}"));
    ifc.space("3", "Sitting", [0.0, 0.0, 6.2], [4.0, 6.0, 9.0]);
    ifc.space("4", "Patio", [0.0, -3.0, 0.0], [4.0, -0.2, 3.0]);
    let check = checked(&ifc);
    let lit: Vec<_> = check
        .rooms
        .iter()
        .filter(|room| room.scored || room.sensors > 0)
        .map(|room| (room.name.as_str(), room.windows_m2.round()))
        .collect();
    assert_eq!((lit, check.rooms.len(), check.warnings.len()), (vec![("1 Office", 9.0)], 4, 1));
    assert!(check.warnings[0].ends_with("do not count: 2 Office, 3 Sitting"), "{:?}", check.warnings);
}

#[test]
fn the_plane_follows_the_floor_and_keeps_from_under_low_roofs() {
    let (mut ifc, _) = plain().room();
    ifc.solid("IFCCOVERING", "Raised floor", [0.0, 0.0, 0.08], [4.0, 6.0, 0.1]);
    ifc.solid("IFCSLAB", "Stage", [0.0, 4.0, 0.1], [4.0, 6.0, 0.7]);
    ifc.solid("IFCROOF", "Eaves", [0.0, 0.0, 1.5], [1.0, 4.0, 1.6]);
    let building = Folder::new().open(&[("a.ifc", ifc.text().as_bytes())], json!({})).unwrap();
    for at in building.sensors().points.iter().map(|sensor| sensor.position) {
        assert!((at.z - if at.y > 4.0 { 1.55 } else { 0.95 }).abs() < 1e-3 && (at.x > 1.0 || at.y > 4.0), "{at}");
    }
    assert!(building.sensors().points.len() > 40);
}

#[test]
fn a_sensor_is_not_left_behind_the_edge_of_a_desk() {
    let (mut ifc, _) = plain().room();
    ifc.solid("IFCFURNITURE", "Desk", [0.2, 0.5, 0.85], [3.8, 1.24, 0.9]);
    let building = Folder::new().open(&[("a.ifc", ifc.text().as_bytes())], json!({})).unwrap();
    for at in building.sensors().points.iter().map(|sensor| sensor.position) {
        assert!((at.z - if at.y < 1.3 { 0.905 } else { 0.85 }).abs() < 1e-3, "{at}");
    }
}

#[test]
fn only_what_is_there_blocks_light_and_only_glass_passes_it() {
    let (mut ifc, _) = plain().room();
    let [board, clear] = ["Glasroc board", "Glass, clear"].map(|name| ifc.style(name, 0.0));
    ifc.product("IFCWALL", "Board", &[([0.0, 5.0, 0.0], [1.0, 5.01, 3.0], Some(board))], "$,$");
    ifc.product("IFCWALL", "Screen", &[([3.0, 5.0, 0.0], [4.0, 5.01, 3.0], Some(clear))], "$,$");
    let whole = ifc.rooted("IFCCURTAINWALL", "Facade", "$,$,$,$,$");
    let panel = ifc.solid("IFCPLATE", "Panel", [0.0, -5.0, 0.0], [1.0, -4.99, 1.0]);
    let mullion = ifc.solid("IFCMEMBER", "Mullion", [1.0, -5.0, 0.0], [1.1, -4.9, 1.0]);
    ifc.relate("IFCRELAGGREGATES", &format!("#{whole}"), &format!("(#{panel},#{mullion})"));
    ifc.solid("IFCDOOR", "Swing", [0.0, 0.0, 0.0], [2.0, 2.0, 2.0]);
    let text = ifc.text();
    let (before, last) = text.rsplit_once("'Body'").unwrap();
    let settings = json!({ "materials": { "IfcCurtainWall": { "transmittance": 0.3 } } });
    let check =
        Folder::new().open(&[("a.ifc", format!("{before}'Clearance'{last}").as_bytes())], settings).unwrap().check();
    let value = |name: &str| check.materials.iter().find(|own| own.name == name).map(|own| own.value.as_str());
    assert_eq!(
        ["Glasroc board", "Glass, clear", "Glass", "IfcMember", "IfcDoor"].map(value),
        [Some("reflectance 0.50"), Some("glass 0.65"), Some("glass 0.30"), Some("reflectance 0.50"), None]
    );
    assert!(check.warnings.iter().any(|own| own.ends_with("named after glass: Board")), "{:?}", check.warnings);
}

#[test]
fn a_room_without_a_space_is_told_of() {
    let (mut ifc, _) = plain().room();
    ifc.walls(3.2, &Ifc::window(3.2, Some(ifc.glass)));
    ifc.slab(6.4);
    let warnings = checked(&ifc).warnings;
    assert!(matches!(&warnings[..], [own] if own.contains("light no space")), "{warnings:?}");
}

#[test]
fn no_part_of_a_building_passes_for_the_whole() {
    let (folder, text) = (Folder::new(), plain().room().0.text());
    let solid = text.lines().filter(|line| line.contains("IFCEXTRUDEDAREASOLID")).nth(1).unwrap();
    let opening = text.lines().find(|line| line.contains("IFCOPENINGELEMENT")).unwrap();
    let damaged = [
        (text[..text.len() / 2].to_owned(), "cut short"),
        (text.replace(opening, ""), "incomplete: #"),
        (text.replace("IFCPROJECT", "IFCACTOR"), "no IfcProject"),
        (text.replace(solid, &format!("{solid}\n{}", solid.replace("3.0", "4.0"))), "defined twice"),
        (text.replace(solid, ""), "'North' (its shape cannot be read)"),
        ("v 0 0 0\n".to_owned(), "a.ifc:1: this is not an IFC file"),
    ];
    for (text, cause) in damaged {
        folder.write("a.ifc", text);
        let message = folder.fail("solve a.ifc --only sensors");
        assert!(message.contains("a.ifc") && message.contains(cause), "{cause}: {message}");
    }
    folder.write("a.ifc", text.replace(solid, ""));
    folder.run("solve a.ifc --only sensors --without North");
}

#[test]
fn weather_from_elsewhere_and_two_norths_are_told() {
    let folder = Folder::new();
    folder.write("a.ifc", Ifc::new([1.0, 0.0], "$").room().0.text());
    for (place, is_told) in [([48.0, 0.0, 0.0], false), ([60.0, 15.0, 1.0], true)] {
        folder.write("w.epw", clear_epw(place, 0.0, |light| light));
        let printed = folder.run("annual a.ifc --weather w.epw --standard en17037 --quality draft --only sensors");
        assert_eq!(
            (printed.contains("km from the model's site"), printed.contains("\n101 Office\n")),
            (is_told, true),
            "{printed}"
        );
    }
    assert!(folder.run("solve a.ifc --time 2027-03-20T12:08+00:00 --only sensors").contains("41.4 degrees high"));
    let mut other = plain();
    other.solid("IFCWALL", "Fence", [0.0, -5.0, 0.0], [4.0, -4.9, 1.0]);
    other.add("IFCMAPCONVERSION(#4,$,0.,0.,0.,0.,-1.,$)");
    folder.write("b.ifc", other.text());
    assert!(
        folder
            .fail("check a.ifc b.ifc")
            .contains("-90.0 degrees in the true north of a.ifc, and by 90.0 in the map conversion")
    );
}

#[test]
fn files_of_several_formats_form_one_scene() {
    let folder = Folder::new();
    let ifc = Ifc::new([0.0, 1.0], ".MILLI.").room().0.text();
    let lux = |other: &[(&str, &[u8])], settings| {
        mean(&folder.open(&[&[("a.ifc", ifc.as_bytes())], other].concat(), settings).unwrap().solve().unwrap().lux())
    };
    let in_metres = Obj::default().solid("tower", [-8.0, -6.0, 0.0], [12.0, -3.0, 9.0]).0;
    let y_up = Obj::default().solid("tower", [-8e3, 0.0, 3e3], [12e3, 9e3, 6e3]).0;
    let black = json!({ "tower": { "reflectance": 0.1 }, "IfcSlab": { "by_facing": [0.2, 0.5, 0.7] } });
    let shaded = lux(&[("b.obj", in_metres.as_bytes())], json!({ "materials": black }));
    assert!(shaded < 0.5 * lux(&[], json!({})));
    let turned =
        lux(&[("b.obj", y_up.as_bytes())], json!({ "materials": black, "model": { "up": "y", "units": "mm" } }));
    let generated = lux(
        &[("b.rad", b"void plastic tower 0 0 5 .1 .1 .1 0 0\n!genbox tower t 20 3 9 | xform -t -8 -6 0")],
        json!({}),
    );
    assert_relative_eq!([turned, generated][..], [shaded; 2][..], max_relative = 0.02);
    // Its numbers are too large for metres, and it does not say what they are.
    assert!(folder.open(&[("a.ifc", ifc.as_bytes()), ("b.obj", y_up.as_bytes())], json!({})).is_err());
}

#[test]
fn damage_gives_an_error_or_a_model_and_never_a_panic() {
    survives_damage("a.ifc", plain().room().0.text().as_bytes());
}
