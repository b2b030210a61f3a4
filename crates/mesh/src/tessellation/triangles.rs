use nalgebra::{Point3, Vector3};

/// Stands for the vertices of a side that is not shown.
pub const HIDDEN: [u32; 3] = [u32::MAX; 3];

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Places in [`Tessellation::positions`], wound as its facet is.
    pub corners: [u32; 3],
    /// The vertices at those corners on the front and on the back, or [`HIDDEN`].
    pub sides: [[u32; 3]; 2],
    pub facet: u32,
}

/// A corner of the triangles on one side of a smooth stretch of surface.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: u32,
    pub normal: Vector3<f32>,
    /// Where its light is measured: just off the surface, and a little way in from any wall.
    pub receiver: Point3<f32>,
    pub material: u32,
    /// The smooth stretch that it belongs to.
    pub island: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Tessellation {
    pub positions: Vec<Point3<f32>>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    pub island_count: usize,
}

impl Tessellation {
    pub fn points(&self, triangle: &Triangle) -> [Point3<f32>; 3] {
        triangle.corners.map(|corner| self.positions[corner as usize])
    }

    /// The sides that are shown, each with its vertices wound to face the way that it is seen from.
    pub fn faces(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        let wound = |&Triangle { sides: [front, [a, b, c]], .. }: &Triangle| [front, [a, c, b]];
        self.triangles.iter().flat_map(wound).filter(|&side| side != HIDDEN)
    }

    /// Hides the islands that are not wanted. Returns, for each vertex that is left, the number that it had.
    pub fn keep_islands(&mut self, wanted: &[bool]) -> Vec<usize> {
        let kept: Vec<usize> =
            (0..self.vertices.len()).filter(|&vertex| wanted[self.vertices[vertex].island as usize]).collect();
        let mut numbers = vec![u32::MAX; self.vertices.len()];
        kept.iter().zip(0..).for_each(|(&old, new)| numbers[old] = new);
        self.vertices = kept.iter().map(|&vertex| self.vertices[vertex]).collect();
        self.triangles.retain_mut(|triangle| {
            triangle.sides = triangle
                .sides
                .map(|side| if side == HIDDEN { side } else { side.map(|vertex| numbers[vertex as usize]) });
            triangle.sides != [HIDDEN; 2]
        });
        kept
    }
}

/// The two ends of an edge, in an order that does not depend on its direction.
pub fn edge(a: u32, b: u32) -> [u32; 2] {
    [a.min(b), a.max(b)]
}
