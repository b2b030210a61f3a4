//! Hemilux as its users meet it. One binary keeps the build quick.

mod accuracy;
mod annual;
mod bad_input;
mod batch;
mod buildings;
mod cie171;
mod devices;
mod folders;
mod gltf;
mod hard;
mod hbjson;
#[cfg(feature = "ifc")]
mod ifc;
#[cfg(feature = "ifc")]
mod ifc_files;
mod lights;
mod lit_mesh;
mod materials;
mod meaning;
mod models;
mod neighbours;
mod outputs;
mod physics;
mod radiance;
mod reading;
mod references;
mod repair;
mod rooms;
mod scenes;
mod shading;
mod specular;
mod standards;
mod tables;
