//! glTF 2.0, as text or binary.

mod materials;
mod meshes;
mod nodes;
mod schema;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use draco_gltf::{
    ExternalFilePolicy, FileResourceResolver, GltfError, ImportOptions, ResourceLimits, ResourceResolver,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scene::bsdf::CUSTOMARY_TRANSMITTANCE;
use scene::{Bsdf, Element, Frame, Material, Polygons, Scene, Surface, UpAxis, is_among, says_glass};

use crate::error::Error;
use crate::import::{Format, Import, MOST_TRIANGLES, Provenance, Reader};
use crate::text::{locate, quoted, read_bytes};
use schema::Root;

pub static FORMAT: Format = Format { extensions: &["gltf", "glb"], read: Reader::Each(read), companions };

/// Of all buffers together, once they are unpacked.
const MOST_BYTES: usize = 2 << 30;
/// Those that a file may require: they are read, or change only how it looks.
const EXTENSIONS: &str = "KHR_draco_mesh_compression *_meshopt_compression KHR_mesh_quantization EXT_mesh_gpu_instancing \
    KHR_node_visibility KHR_lights_punctual KHR_materials_* *_texture_*";

/// Opens the buffers that lie in a model's folder, and keeps their paths.
struct Buffers<'a> {
    folder: &'a Path,
    opened: RefCell<Vec<PathBuf>>,
}

impl ResourceResolver for Buffers<'_> {
    fn resolve(&self, uri: &str) -> Result<Vec<u8>, GltfError> {
        self.opened
            .borrow_mut()
            .extend(locate(self.folder, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy()));
        FileResourceResolver::new(self.folder.join("."), ExternalFilePolicy::ConfineToBase)
            .resolve_with_limit(uri, Some(MOST_BYTES))
            .map_err(|error| std::io::Error::other(format!("in {}, {error}", quoted(uri))).into())
    }
}

fn open(path: &Path) -> Result<(draco_gltf::Import, Vec<PathBuf>), Error> {
    let buffers = Buffers { folder: path.parent().unwrap_or(Path::new("")), opened: RefCell::default() };
    let limits = ResourceLimits {
        max_resource_bytes: Some(MOST_BYTES),
        max_total_buffer_bytes: Some(MOST_BYTES),
        ..ResourceLimits::default()
    };
    let options = ImportOptions { resolver: Some(&buffers), limits, ..ImportOptions::default() };
    let bytes = read_bytes(path)?;
    let file =
        draco_gltf::import_slice_with_options(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes), &options);
    Ok((
        file.map_err(|error| Error::in_file(path, format!("this is not a whole glTF file: {error}")))?,
        buffers.opened.into_inner(),
    ))
}

fn companions(path: &Path) -> Vec<PathBuf> {
    open(path).map_or(Vec::new(), |own| own.1)
}

fn read(path: &Path) -> Result<Import, Error> {
    let (file, companions) = open(path)?;
    let mut provenance = Provenance {
        metres_per_unit: vec![1.0],
        evidence_for_z: -6.0,
        is_frame_customary: true,
        companions,
        ..Provenance::default()
    };
    let root = serde_json::from_slice(&file.document().to_minified_json_bytes())
        .map_err(|error| Error { line: None, ..Error::of_json(path, "", &error) })?;
    let scene = scene(&root, &file, &mut provenance).map_err(|cause| Error::in_file(path, cause))?;
    Ok(Import { scene, frame: Some(Frame { up: UpAxis::Y, ..Frame::METRES }), provenance })
}

fn scene(root: &Root, file: &draco_gltf::Import, provenance: &mut Provenance) -> Result<Scene, String> {
    if let Some(other) = root.extensions_required.iter().find(|own| !is_among(EXTENSIONS, own)) {
        return Err(format!("it needs the extension {}, which is not read", quoted(other)));
    }
    let placed = nodes::placed(root)?;
    let size_of = |primitive: &schema::Primitive| {
        let count =
            |accessor: Option<&usize>| accessor.and_then(|&own| root.accessors.get(own)).map_or(0, |own| own.count);
        count(primitive.indices.as_ref()).max(count(primitive.attributes.get("POSITION"))) / 3 + 1
    };
    let sizes: Vec<usize> =
        root.meshes.iter().map(|mesh| mesh.primitives.iter().map(size_of).fold(1, usize::saturating_add)).collect();
    let mut size = 0_usize;
    for own in &placed {
        let of_mesh = sizes.get(own.mesh).ok_or_else(|| format!("mesh {} is not there", own.mesh))?;
        size = size.saturating_add(of_mesh.saturating_mul(own.copies(root).max(1)));
    }
    let too_large = || format!("the model has more than the limit of {MOST_TRIANGLES} triangles");
    if size > MOST_TRIANGLES {
        return Err(too_large());
    }
    let decode = |mesh: usize| {
        let all = (0..root.meshes[mesh].primitives.len()).map(|primitive| meshes::triangles(file, mesh, primitive));
        Ok((mesh, all.collect::<Result<Vec<_>, _>>().map_err(|cause| format!("in mesh {mesh}, {cause}"))?))
    };
    let used: FxHashSet<usize> = placed.iter().map(|own| own.mesh).collect();
    let meshes: FxHashMap<usize, _> = used.into_par_iter().map(decode).collect::<Result<_, String>>()?;

    let (mut scene, mut polygons) = (Scene::default(), Polygons::default());
    let mut numbers = FxHashMap::default();
    for own in &placed {
        let mesh = &root.meshes[own.mesh];
        let name = if own.node.name.is_empty() { &mesh.name } else { &own.node.name };
        let tags = own.parents.iter().copied().chain([mesh.name.as_str()]).map(str::to_owned).collect();
        let element = Arc::new(Element { name: name.clone(), tags, ..Element::default() });
        let matrices = own.matrices(root, file)?;
        for (primitive, triangles) in mesh.primitives.iter().zip(&meshes[&own.mesh]) {
            let Some(triangles) = triangles else {
                provenance.skipped += 1;
                continue;
            };
            let stated = primitive
                .material
                .map(|own| root.materials.get(own).ok_or_else(|| format!("material {own} is not there")))
                .transpose()?;
            let is_named_glass = stated.is_none() && says_glass(name);
            let material = *numbers.entry((primitive.material, is_named_glass)).or_insert_with(|| {
                let plain = |bsdf: Bsdf, origin: String| Material { origin, ..Material::new("(none)", bsdf) };
                let mut material = stated.map(materials::material).unwrap_or_else(|| match is_named_glass {
                    true => plain(Bsdf::glass(CUSTOMARY_TRANSMITTANCE), format!("the name '{name}'")),
                    false => plain(Bsdf::by_facing(), "no material".to_owned()),
                });
                if material.name.is_empty() {
                    material.name = format!("material {}", primitive.material.unwrap_or(0));
                }
                scene.materials.push(material);
                scene.materials.len() as u32 - 1
            });
            for matrix in &matrices {
                let (first, is_mirrored) = (polygons.vertices.len() as u32, matrix.determinant() < 0.0);
                polygons.vertices.extend(triangles.vertices.iter().map(|vertex| matrix.transform_point(vertex)));
                for &[a, b, c] in &triangles.corners {
                    polygons
                        .corners
                        .extend(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| first + corner));
                    polygons.ends.push(polygons.corners.len() as u32);
                    polygons.surfaces.push(scene.surfaces.len() as u32);
                }
                // Strips and packed meshes may hold more than their accessors tell.
                if polygons.len().max(polygons.vertices.len() / 3) > MOST_TRIANGLES {
                    return Err(too_large());
                }
            }
            scene.surfaces.push(Surface {
                material,
                material_name: stated.map_or("", |_| &scene.materials[material as usize].name).to_owned(),
                group: name.clone(),

                element: Some(element.clone()),
                ..Surface::default()
            });
        }
    }
    Ok(Scene { polygons: Arc::new(polygons), ..scene })
}
