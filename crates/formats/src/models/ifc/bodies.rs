//! The triangles of an IFC's products, from the library, and what it could not make of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ifc_lite_core::ifc_type_from_keyword;
use ifc_lite_processing::{
    Features, Georeferencing, MeshData, ProcessingRequest, ProcessingSink, ProductGeometryAudit,
    default_color_for_type, geometry_pool_builder, process,
};
use rustc_hash::FxHashMap;
use scene::Point;

use super::records::Records;
use crate::error::Error;

pub type Triangle = [Point; 3];

/// Triangles of one style, in metres.
#[derive(Clone, Default)]
pub struct Part {
    pub triangles: Vec<Triangle>,
    /// Red, green, blue and alpha, if the file gives them.
    pub colour: Option<[f32; 4]>,
    pub style: String,
    pub layer: String,
}

pub struct Bodies {
    pub parts: FxHashMap<u32, Vec<Part>>,
    pub metres_per_unit: Option<f64>,
    pub map: Option<Georeferencing>,
    audit: Audit,
}

#[derive(Default)]
struct Audit(ProductGeometryAudit);

impl ProcessingSink for Audit {
    fn product_geometry_audit(&self) -> Option<ProductGeometryAudit> {
        Some(self.0.clone())
    }
}

impl Bodies {
    pub fn new(records: &Records) -> Result<Self, Error> {
        // Its own messages would go to the terminal, and single precision far from the site would open cracks.
        ifc_lite_core::set_report_sink(|_| {});
        ifc_lite_geometry::local_frame_set_enabled_override(Some(true));
        let features = Features::default().properties(false);
        let request =
            ProcessingRequest::full_pass().layer_slicing(false).features(features).index(records.index.clone());
        let pool = geometry_pool_builder().num_threads(rayon::current_num_threads()).build();
        let pool = pool.map_err(|error| records.error(&format!("no thread could be started for it: {error}")))?;
        let (mut audit, text) = (Audit::default(), records.text());
        let result = catch_unwind(AssertUnwindSafe(|| pool.install(|| process(text.as_bytes(), &request, &mut audit))));
        let result = result.map_err(|_| records.error("its geometry is damaged"))?;
        if result.metadata.length_unit_refused.is_some() {
            return Err(records.error("its unit of length is no length"));
        }
        let to_world = result.frame.world_mapper();
        let mut parts = FxHashMap::<u32, Vec<Part>>::default();
        // The other classes are the shapes of types, which stand nowhere.
        for mesh in result.meshes.into_iter().filter(|mesh| !matches!(mesh.geometry_class, 1 | 2)) {
            let MeshData { positions, indices, origin, color, .. } = &mesh;
            let corner = |index: u32| {
                let own: &[f32; 3] = positions.as_chunks().0.get(index as usize)?;
                Some(Point::from(to_world([0, 1, 2].map(|axis| origin[axis] + f64::from(own[axis])))))
            };
            let triangles =
                indices.as_chunks().0.iter().filter_map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]));
            let part = Part {
                triangles: triangles.collect(),
                colour: Some(*color)
                    .filter(|own| *own != default_color_for_type(ifc_type_from_keyword(&mesh.ifc_type)).0),
                // It makes up names for the parts of windows and doors.
                style: mesh
                    .material_name
                    .filter(|own| !scene::is_among("Window_Glass Door_Glass Window_Frame_* Door_Frame_*", own))
                    .unwrap_or_default(),
                layer: mesh.presentation_layer.unwrap_or_default(),
            };
            if !part
                .triangles
                .as_flattened()
                .iter()
                .flat_map(|corner| corner.iter())
                .all(|own| own.abs() <= crate::import::MOST_COORDINATE)
            {
                return Err(records.error(&format!("#{} lies too far away", mesh.express_id)));
            }
            parts.entry(mesh.express_id).or_default().extend(Some(part).filter(|own| !own.triangles.is_empty()));
        }
        Ok(Self {
            parts,
            metres_per_unit: result.metadata.length_unit_scale,
            map: result.metadata.georeferencing,
            audit,
        })
    }

    pub fn triangles(&self, id: u32) -> Vec<Triangle> {
        self.parts.get(&id).into_iter().flatten().flat_map(|part| part.triangles.iter().copied()).collect()
    }

    /// Whether the library left out some of a product's items.
    pub fn is_partial(&self, id: u32) -> bool {
        self.audit
            .0
            .require_complete(id)
            .is_err_and(|why| why.contains("dropped representation") || why.contains("refused"))
    }
}
