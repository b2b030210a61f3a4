use std::sync::Arc;

use scene::{Bsdf, Material, Point, Rgb, Vector};
use visibility::{Bounds, Hit, LANES, Ray, Tracer};

use crate::convex::Convex;
use crate::groups::Groups;

/// A triangle, or a convex planar quad. Its side `2 n` is the front of facet `n`, and `2 n + 1` the back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facet {
    /// A triangle repeats its last corner.
    pub corners: [u32; 4],
    /// What the front and the back show.
    pub materials: [u32; 2],
    pub face: u32,
    /// The scene's polygon that it came from.
    pub polygon: u32,
}

impl Facet {
    pub fn vertices(&self) -> &[u32] {
        &self.corners[..if self.corners[2] == self.corners[3] { 3 } else { 4 }]
    }

    pub fn points(&self, vertices: &[Point]) -> [Point; 4] {
        self.corners.map(|corner| vertices[corner as usize])
    }

    pub fn outline(&self, vertices: &[Point]) -> Convex {
        Convex(self.vertices().iter().map(|&corner| vertices[corner as usize]).collect())
    }

    /// The normal of the front times the area.
    pub fn area_vector(&self, vertices: &[Point]) -> Vector {
        let [a, b, c, d] = self.points(vertices);
        (c - a).cross(&(d - b)) / 2.0
    }

    pub fn bounds(&self, vertices: &[Point]) -> Bounds {
        Bounds::around(self.points(vertices))
    }
}

/// Facets of one material that touch and lie in one plane, however they are wound.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub normal: nalgebra::Vector3<f32>,
    pub area_m2: f32,
    /// The diagonal of its bounds.
    pub extent_m: f32,
    pub component: u32,
}

impl Face {
    /// Whether it is more than a detail of furniture or a facet of a curve.
    pub fn is_large(&self) -> bool {
        self.area_m2 >= 0.05
    }
}

/// Facets that hang together by their vertices.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    pub size_m: nalgebra::Vector3<f32>,
    /// Closed and wound to face outward, so that what lies behind its faces is its inside.
    pub is_closed: bool,
    /// Closed, and opaque all over.
    pub is_solid: bool,
}

/// What had to be mended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repairs {
    pub faces_without_area: usize,
    pub gaps_closed: usize,
    pub glass_slabs: usize,
    /// Area that coincident faces held more than once.
    pub coincident_m2: f64,
    /// Area of opaque faces that gave way to a pane lying in them.
    pub opened_m2: f64,
    /// Panes that seem to be buried in, or stuck on, a thick wall.
    pub blind_panes: Vec<BlindPane>,
    /// One polygon of each slab of glass that is as thick and as large as a floor or a wall.
    pub massive_glass: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlindPane {
    pub polygon: u32,
    pub middle: Point,
    pub normal: Vector,
}

/// Repaired geometry, ready to block light.
pub struct Shape {
    pub vertices: Vec<Point>,
    pub facets: Vec<Facet>,
    pub faces: Vec<Face>,
    pub facets_by_face: Groups,
    pub components: Vec<Component>,
    pub repairs: Repairs,
    pub tracer: Tracer,
}

impl Shape {
    pub(crate) fn new(
        vertices: Vec<Point>,
        facets: Vec<Facet>,
        faces: Vec<Face>,
        components: Vec<Component>,
        repairs: Repairs,
        materials: &[Material],
    ) -> Self {
        let is_clear = |facet: usize| materials[facets[facet].materials[0] as usize].bsdf.see_through().is_some();
        let (tracer, facets_by_face) = rayon::join(
            || Tracer::new(facets.len(), |facet| facets[facet].points(&vertices)).with_clear(is_clear),
            || Groups::by_label(faces.len(), facets.iter().map(|facet| facet.face)),
        );
        Self { vertices, facets, faces, facets_by_face, components, repairs, tracer }
    }
}

/// A shape with its materials. Models that differ only in reflectance share the shape.
#[derive(Clone)]
pub struct Model {
    pub shape: Arc<Shape>,
    /// The scene's materials, the dark backs of those that emit, and the three sides of those that go by facing.
    pub materials: Vec<Material>,
}

impl std::ops::Deref for Model {
    type Target = Shape;
    #[inline(always)]
    fn deref(&self) -> &Shape {
        &self.shape
    }
}

/// The scene's materials, followed by those that sides derive from them; and for each of the first, its first such.
pub(crate) fn materials_of_sides(of_scene: &[Material]) -> (Vec<Material>, Vec<u32>) {
    let mut all = of_scene.to_vec();
    let derive = |own: &Material| {
        let first = all.len() as u32;
        if own.emits() {
            all.push(Material { emission: Rgb::BLACK, ..own.clone() });
        } else if let Some(reflectances) = own.bsdf.by_facing {
            let sides = ["floor", "wall", "ceiling"].iter().zip(reflectances);
            all.extend(sides.map(|(side, reflectance)| {
                let gloss = Bsdf {
                    specular: own.bsdf.specular.clone(),
                    rough: own.bsdf.rough.clone(),
                    ..Bsdf::matte_in(own.bsdf.albedo(), reflectance)
                };
                Material::new(&format!("{} {side}", own.name), gloss)
            }));
        }
        first
    };
    let firsts = of_scene.iter().map(derive).collect();
    (all, firsts)
}

impl Model {
    /// `shape` must come from a scene whose materials differ from these in nothing but their albedo.
    pub fn new(shape: Arc<Shape>, materials: &[Material]) -> Self {
        Self { shape, materials: materials_of_sides(materials).0 }
    }

    pub fn outline(&self, facet: usize) -> Convex {
        self.facets[facet].outline(&self.vertices)
    }

    pub fn face_of(&self, facet: usize) -> &Face {
        &self.faces[self.facets[facet].face as usize]
    }

    pub fn material_on(&self, side: usize) -> &Material {
        &self.materials[self.facets[side / 2].materials[side % 2] as usize]
    }

    pub fn is_glass(&self, facet: usize) -> bool {
        self.material_on(2 * facet).is_glass()
    }

    pub fn is_part_of_solid(&self, facet: usize) -> bool {
        self.components[self.face_of(facet).component as usize].is_solid
    }

    /// Whether a facet can be part of what encloses a room: it is large, or belongs to a large tessellated shell.
    pub fn is_structure(&self, facet: usize) -> bool {
        const SHELL_M: f32 = 1.5;
        let face = self.face_of(facet);
        face.is_large() || self.components[face.component as usize].size_m.min() >= SHELL_M
    }

    /// Whether a point lies inside matter: in a solid, or shut in a space too small to be a room.
    pub fn is_buried(&self, point: &Point) -> bool {
        const CRAMPED_M: f32 = 1.2;
        let around = (0..LANES).map(|k| {
            let z = 1.0 - 2.0 * k as f64 / (LANES - 1) as f64;
            let turn = 2.399_963 * k as f64;
            let out = (1.0 - z * z).sqrt();
            Ray::new(*point, Vector::new(out * turn.cos(), out * turn.sin(), z), f64::MAX)
        });
        let is_matter = |hit: &Hit| {
            let material = self.material_on(2 * hit.facet + usize::from(hit.on_back));
            !material.transmits() && !material.emits()
        };
        let hits: Vec<Hit> =
            self.tracer.cast(&around.collect::<Vec<_>>()).into_iter().flatten().filter(is_matter).collect();
        let from_within = hits.iter().filter(|hit| hit.on_back && self.is_part_of_solid(hit.facet)).count();
        hits.len() == LANES && (2 * from_within >= LANES || hits.iter().all(|hit| hit.distance < CRAMPED_M))
    }

    pub fn area_m2(&self, facet: usize) -> f64 {
        self.facets[facet].area_vector(&self.vertices).norm()
    }

    pub fn glazing_m2(&self) -> f64 {
        let glazing = (0..self.facets.len()).filter(|&facet| self.material_on(2 * facet).transmits());
        glazing.fold(0.0, |sum, facet| sum + self.area_m2(facet))
    }

    pub fn bounds(&self) -> Bounds {
        self.facets.iter().map(|facet| facet.bounds(&self.vertices)).fold(Bounds::EMPTY, Bounds::union)
    }
}

impl BlindPane {
    /// Whether it is not blind after all: on both of its sides, some ray gets farther than a wall is thick.
    pub fn lets_light_through(&self, model: &Model) -> bool {
        const FREE_M: f64 = 0.9;
        let [u, v] = scene::tangents(&self.normal);
        let is_free = |start: Point, way: Vector| {
            let hit = model.tracer.cast(&[Ray::new(start - way * 0.001, way, FREE_M)])[0];
            let beyond = |hit: Hit| {
                model.tracer.cast(&[Ray::new(start + way * (f64::from(hit.distance) + 0.001), way, FREE_M)])[0]
            };
            hit.is_none_or(|hit| model.is_glass(hit.facet) && beyond(hit).is_none())
        };
        let starts = [Vector::zeros(), u + v, -u - v, u - v, v - u].map(|aside| self.middle + aside * 0.1);
        starts.iter().any(|&start| is_free(start, self.normal) && is_free(start, -self.normal))
    }
}
