#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GpuError {
    #[error("no GPU was found: it needs a Vulkan, Metal or DirectX 12 driver")]
    Missing,
    #[error("this build has no GPU back end: it was made without the `gpu` feature")]
    NotBuilt,
    #[error("{adapter} has too little memory for this model")]
    Memory { adapter: String },
    #[error("{adapter} failed: {cause}")]
    Failed { adapter: String, cause: String },
}
