use crate::error::{Error, Result};

/// Which results to make. The work for the others is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Outputs {
    pub sensors: bool,
    pub mesh: bool,
    pub images: bool,
    pub report: bool,
}

impl Outputs {
    pub const ALL: Self = Self { sensors: true, mesh: true, images: true, report: true };
    pub const SENSORS: Self = Self { sensors: true, mesh: false, images: false, report: false };

    /// From some of `sensors`, `mesh`, `images` and `report`. None means all.
    pub fn named(names: &[String]) -> Result<Self> {
        let known = ["sensors", "mesh", "images", "report"];
        if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::study(
                format!("{unknown:?} is not an output"),
                "choose from sensors, mesh, images and report",
            ));
        }
        let [sensors, mesh, images, report] =
            known.map(|known| names.is_empty() || names.iter().any(|name| name == known));
        Ok(Self { sensors, mesh, images, report })
    }

    pub(crate) fn needs_surfaces(self) -> bool {
        self.mesh || self.images || self.report
    }
}
