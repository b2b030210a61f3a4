//! The lit mesh as binary glTF.

use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::extensions::material as extension;
use gltf::json::material::{PbrMetallicRoughness, StrengthFactor};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};
use nalgebra::Point3;
use scene::{Frame, UpAxis};
use visibility::Bounds;

use crate::export::ColouredMesh;

/// A document, and the one buffer that all of its accessors lie in.
#[derive(Default)]
struct Document {
    root: json::Root,
    bytes: Vec<u8>,
}

impl Document {
    fn add<T: bytemuck::Pod>(&mut self, items: &[T], shape: Type, component: ComponentType) -> Index<Accessor> {
        let is_indices = component == ComponentType::U32;
        let view = self.root.push(View {
            buffer: Index::new(0),
            byte_length: size_of_val(items).into(),
            byte_offset: Some(self.bytes.len().into()),
            byte_stride: None,
            name: None,
            target: Some(Valid(if is_indices { Target::ElementArrayBuffer } else { Target::ArrayBuffer })),
            extensions: None,
            extras: None,
        });
        self.bytes.extend(bytemuck::cast_slice(items));
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: items.len().into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            min: None,
            max: None,
            name: None,
            normalized: false,
            sparse: None,
            extensions: None,
            extras: None,
        })
    }
}

impl ColouredMesh {
    /// In metres with +Y up, unlit, with linear colours and a `_LUX` attribute.
    pub fn glb(&self, frame: &Frame) -> Vec<u8> {
        let upright = Frame { up: UpAxis::Y, metres_per_unit: 1.0, origin: Point3::origin() };
        let positions: Vec<[f32; 3]> =
            self.positions.iter().map(|position| upright.to_model(position.cast()).cast().into()).collect();
        let bounds = positions.iter().fold(Bounds::EMPTY, |bounds, &position| bounds.with(position.into()));
        let colours: Vec<[f32; 3]> = self.colours.iter().map(|colour| colour.0).collect();

        let mut document = Document::default();
        let attributes = [
            (Semantic::Positions, document.add(&positions, Type::Vec3, ComponentType::F32)),
            (Semantic::Colors(0), document.add(&colours, Type::Vec3, ComponentType::F32)),
            (Semantic::Extras("LUX".to_owned()), document.add(&self.lux, Type::Scalar, ComponentType::F32)),
        ];
        let indices = document.add(self.triangles.as_flattened(), Type::Scalar, ComponentType::U32);
        let Document { mut root, bytes } = document;
        root.accessors[0].min = Some(bounds.low.coords.as_slice().into());
        root.accessors[0].max = Some(bounds.high.coords.as_slice().into());
        root.asset.generator = Some("Hemilux".to_owned());
        root.extensions_used.push("KHR_materials_unlit".to_owned());
        root.push(json::Buffer {
            byte_length: bytes.len().into(),
            name: None,
            uri: None,
            extensions: None,
            extras: None,
        });

        let material = root.push(json::Material {
            pbr_metallic_roughness: PbrMetallicRoughness { metallic_factor: StrengthFactor(0.0), ..Default::default() },
            extensions: Some(extension::Material { unlit: Some(extension::Unlit {}) }),
            ..Default::default()
        });
        let primitive = Primitive {
            attributes: attributes.into_iter().map(|(meaning, accessor)| (Valid(meaning), accessor)).collect(),
            indices: Some(indices),
            material: Some(material),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        };
        let mesh = root.push(json::Mesh {
            primitives: vec![primitive],
            name: None,
            weights: None,
            extensions: None,
            extras: None,
        });
        // gltf-json writes single precision. What its digits drop of survey coordinates goes to an inner node.
        let origin = upright.direction_to_model(frame.direction_to_scene(frame.origin.coords) * frame.metres_per_unit);
        let rough = origin.cast::<f32>();
        let rest = (origin - rough.map(|part| part.to_string().parse().unwrap_or(0.0))).cast::<f32>();
        let mut node = json::Node { mesh: Some(mesh), ..Default::default() };
        if rest.amax() > 1e-5 {
            let inner = root.push(json::Node { translation: Some(rest.into()), ..node });
            node = json::Node { children: Some(vec![inner]), ..Default::default() };
        }
        let node = root.push(json::Node { translation: Some(rough.into()), ..node });
        root.scene = Some(root.push(json::Scene { nodes: vec![node], name: None, extensions: None, extras: None }));

        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = root.to_vec().expect("the document has only text keys").into();
        gltf::binary::Glb { header, json, bin: Some(bytes.into()) }.to_vec().expect("writing to memory cannot fail")
    }
}
