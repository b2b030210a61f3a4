use std::sync::Arc;

use nalgebra::{Rotation3, Vector3};
use rayon::prelude::*;

use crate::element::Element;
use crate::frame::Frame;
use crate::light::Light;
use crate::material::Material;
use crate::polygons::Polygons;
use crate::spaces::{Opening, SensorGrid, Space};
use crate::vectors::{Point, Vector};
use crate::view::{Lens, View};

/// What a surface is in the building, if its file says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Unknown,
    Floor,
    Wall,
    Ceiling,
    /// People stand on its top, and its underside may be a ceiling.
    Slab,
    /// A roof or a hung ceiling, which nobody stands on.
    Roof,
    /// It stands in a room, and bounds none.
    Furniture,
    /// It shades and reflects, and holds no rooms.
    Context,
    /// It is left out, and blocks no light.
    Omitted,
}

/// Polygons that share a material, a role and the names that their file gave them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    pub material: u32,
    pub role: Role,
    /// What the file calls its material. Empty if it names none.
    pub material_name: String,
    pub group: String,
    pub object: String,
    /// The name of its file, without folders.
    pub file: String,
    /// Its smoothing group, if its file has them. Group 0 is flat.
    pub smoothing: Option<u32>,
    /// What it is a part of, if its file says.
    pub element: Option<Arc<Element>>,
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Shared by scenes that differ only in the rest.
    pub polygons: Arc<Polygons>,
    pub surfaces: Vec<Surface>,
    pub materials: Vec<Material>,
    pub lights: Vec<Light>,
    /// Without any, rooms are inferred.
    pub spaces: Vec<Space>,
    /// Without any, windows are inferred.
    pub windows: Vec<Opening>,
    /// Measured unless the study has sensors of its own.
    pub grids: Vec<SensorGrid>,
    /// Drawn unless the study has views of its own.
    pub views: Vec<View>,
}

impl Scene {
    pub fn surface_of(&self, polygon: u32) -> &Surface {
        &self.surfaces[self.polygons.surfaces[polygon as usize] as usize]
    }

    /// Adds all that another scene has.
    pub fn append(&mut self, other: Self) {
        if self.polygons.vertices.is_empty() && self.surfaces.is_empty() {
            self.polygons = other.polygons;
        } else {
            Arc::make_mut(&mut self.polygons).append(&other.polygons, self.surfaces.len() as u32);
        }
        let renumbered =
            |surface: Surface| Surface { material: surface.material + self.materials.len() as u32, ..surface };
        self.surfaces.extend(other.surfaces.into_iter().map(renumbered));
        self.materials.extend(other.materials);
        self.lights.extend(other.lights);
        self.spaces.extend(other.spaces);
        self.windows.extend(other.windows);
        self.grids.extend(other.grids);
        self.views.extend(other.views);
    }

    /// From a model's own coordinates into metres with +Z up.
    pub fn framed(mut self, frame: &Frame) -> Self {
        let polygons = Arc::make_mut(&mut self.polygons);
        polygons.vertices.par_iter_mut().for_each(|vertex| *vertex = frame.to_scene(*vertex));
        polygons
            .normals
            .values
            .par_iter_mut()
            .for_each(|normal| *normal = frame.direction_to_scene(Vector3::from(*normal).cast()).cast().into());
        let floors = self.spaces.iter_mut().flat_map(|Space { outline, holes, bottom, top, .. }| {
            outline.iter_mut().chain(holes.iter_mut().flatten()).chain(bottom.iter_mut().chain(top).flatten())
        });
        let openings = self.windows.iter_mut().flat_map(|window| &mut window.outline);
        floors.chain(openings).for_each(|corner| *corner = frame.to_scene(*corner));
        let sensors = self.grids.iter_mut().flat_map(|grid| &mut grid.sensors);
        sensors.for_each(|sensor| *sensor = frame.sensor_to_scene(*sensor));
        for view in &mut self.views {
            view.eye = frame.to_scene(view.eye);
            [view.forward, view.up] = [view.forward, view.up].map(|way| frame.direction_to_scene(way));
            if let Lens::Parallel { size } = &mut view.lens {
                *size = size.map(|length| length * frame.metres_per_unit);
            }
        }
        for light in &mut self.lights {
            match light {
                Light::Parallel { toward_source, .. } => *toward_source = frame.direction_to_scene(*toward_source),
                Light::Lamp(lamp) => {
                    let axes =
                        [0, 1, 2].map(|axis| frame.direction_to_scene(lamp.orientation * Vector::ith(axis, 1.0)));
                    lamp.orientation = Rotation3::from_basis_unchecked(&axes);
                    lamp.position = frame.to_scene(lamp.position);
                }
            }
        }
        self
    }

    /// Adds a surface with a material of its own, and returns its number.
    pub fn add_surface(&mut self, material: Material) -> u32 {
        self.surfaces.push(Surface {
            material: self.materials.len() as u32,
            material_name: material.name.clone(),
            ..Surface::default()
        });
        self.materials.push(material);
        self.surfaces.len() as u32 - 1
    }

    /// Adds triangles to a surface.
    pub fn add_triangles(&mut self, surface: u32, triangles: &[[Point; 3]]) {
        let polygons = Arc::make_mut(&mut self.polygons);
        triangles.iter().for_each(|&triangle| polygons.push(surface, triangle));
    }

    /// Adds a polygon to a surface.
    pub fn add_polygon(&mut self, surface: u32, corners: &[[f64; 3]]) {
        Arc::make_mut(&mut self.polygons).push(surface, corners.iter().copied().map(Point::from));
    }

    /// The six faces of a box, wound to face outward: bottom, top, south, north, west and east.
    pub fn box_faces(low: [f64; 3], high: [f64; 3]) -> [[[f64; 3]; 4]; 6] {
        let corner =
            |bits: usize| std::array::from_fn(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
            .map(|face| face.map(corner))
    }

    /// Adds a closed box to a surface.
    pub fn add_box(&mut self, surface: u32, low: [f64; 3], high: [f64; 3]) {
        Self::box_faces(low, high).iter().for_each(|face| self.add_polygon(surface, face));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::UpAxis;

    fn triangle(name: &str, x: f64, normal: Option<[f32; 3]>) -> Scene {
        let mut scene = Scene::default();
        let surface = scene.add_surface(Material::matte(name, 0.5));
        scene.add_polygon(surface, &[[x, 0.0, 0.0], [x, 1000.0, 0.0], [x, 0.0, 1000.0]]);
        let normals = &mut Arc::make_mut(&mut scene.polygons).normals;
        normals.values.extend(normal);
        normals.of_corner.extend(normal.map(|_| [0; 3]).into_iter().flatten());
        scene.spaces.push(Space {
            name: name.to_owned(),
            outline: scene.polygons.vertices.clone(),
            ..Space::default()
        });
        scene
    }

    #[test]
    fn joined_and_framed_scenes_keep_what_belongs_together() {
        let mut scene = triangle("first", 0.0, Some([1.0, 0.0, 0.0]));
        scene.append(triangle("second", 1000.0, None));
        scene.append(triangle("third", 2000.0, Some([0.0, 1.0, 0.0])));
        let scene = scene.framed(&Frame { up: UpAxis::Y, metres_per_unit: 0.001, origin: Point::origin() });
        assert_eq!(scene.materials[scene.surface_of(2).material as usize].name, "third");
        let normals = [0, 3, 6].map(|corner| scene.polygons.normals.at(corner));
        assert_eq!(normals, [Some([1.0, 0.0, 0.0]), None, Some([0.0, 0.0, 1.0])]);
        let corner = scene.polygons.vertices[scene.polygons.corners[scene.polygons.span(2).start + 1] as usize];
        assert_eq!([corner, scene.spaces[2].outline[1]], [Point::new(2.0, 0.0, 1.0); 2]);
    }
}
