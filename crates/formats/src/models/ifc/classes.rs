//! What IFC's classes mean for light.

use ifc_lite_core::{DecodedEntity, IfcType};
use scene::Role;

use super::records::says;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Window,
    Door,
    /// One that is not made of plates.
    CurtainWall,
    /// A plate in a curtain wall.
    Panel,
    /// A wall, a column or a shade.
    Upright,
    /// A slab, a ramp, or a covering that may be a floor.
    Slab,
    /// A roof or a ceiling.
    Overhead,
    Stair,
    /// A beam, a mullion or a railing.
    Member,
    Terrain,
    Furniture,
    Other,
}

pub fn is(record: &DecodedEntity, classes: &[IfcType]) -> bool {
    classes.iter().any(|class| record.ifc_type.is_subtype_of(class.clone()))
}

impl Class {
    /// `None` for what blocks no light. `wholes` are what it is a part of.
    pub fn of(product: &DecodedEntity, wholes: &[DecodedEntity]) -> Option<Self> {
        use IfcType::*;
        let is_a = |classes: &[IfcType]| is(product, classes);
        Some(match () {
            () if is_a(&[IfcSite, IfcGeographicElement]) => Self::Terrain,
            () if is_a(&[IfcBuilding]) => Self::Other,
            () if !is_a(&[IfcElement]) || is_a(&[IfcFeatureElement, IfcVirtualElement, IfcReinforcingElement]) => {
                return None;
            }
            () if says(product, "PROVISIONFORVOID") || says(product, "PROVISIONFORSPACE") => return None,
            () if is_a(&[IfcWindow]) => Self::Window,
            () if is_a(&[IfcDoor]) => Self::Door,
            () if is_a(&[IfcCurtainWall]) => Self::CurtainWall,
            () if is_a(&[IfcPlate])
                && (says(product, "CURTAIN_PANEL") || wholes.iter().any(|own| is(own, &[IfcCurtainWall]))) =>
            {
                Self::Panel
            }
            () if is_a(&[IfcWall, IfcColumn, IfcShadingDevice, IfcChimney]) => Self::Upright,
            () if says(product, "ROOF") || (is_a(&[IfcSlab]) && wholes.iter().any(|own| is(own, &[IfcRoof]))) => {
                Self::Overhead
            }
            () if says(product, "LANDING") => Self::Stair,
            () if says(product, "CEILING") || says(product, "ROOFING") => Self::Overhead,
            () if is_a(&[IfcSlab, IfcRamp, IfcRampFlight, IfcCovering]) => Self::Slab,
            () if is_a(&[IfcRoof, IfcPlate]) => Self::Overhead,
            () if is_a(&[IfcStair, IfcStairFlight]) => Self::Stair,
            () if is_a(&[IfcBeam, IfcMember, IfcRailing]) => Self::Member,
            () if is_a(&[IfcFurnishingElement, IfcDistributionElement]) => Self::Furniture,
            () if is_a(&[IfcBuildingElementPart]) => {
                wholes.first().and_then(|whole| Self::of(whole, &[])).unwrap_or(Self::Other)
            }
            () => Self::Other,
        })
    }

    pub fn is_glazing(self) -> bool {
        matches!(self, Self::Window | Self::Door | Self::CurtainWall | Self::Panel)
    }

    /// Whether a room would be open without it.
    pub fn encloses(self) -> bool {
        self.is_glazing() || matches!(self, Self::Upright | Self::Slab | Self::Overhead)
    }

    /// Whether its sides are floors, walls and ceilings by the way that they face. The rest are like walls all over.
    pub fn goes_by_facing(self) -> bool {
        matches!(self, Self::Slab | Self::Overhead | Self::Stair | Self::Terrain | Self::Other)
    }

    pub fn role(self) -> Role {
        match self {
            Self::Slab => Role::Slab,
            Self::Overhead => Role::Roof,
            Self::Terrain => Role::Context,
            Self::Furniture => Role::Furniture,
            _ => Role::Unknown,
        }
    }
}
