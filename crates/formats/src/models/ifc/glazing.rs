//! Which parts of an element are glass, and how much light that passes.

use ifc_lite_core::AttributeValue;
use scene::bsdf::CUSTOMARY_TRANSMITTANCE;
use scene::{is_among, says_glass};

use super::bodies::{Part, Triangle};
use super::classes::Class;
use super::solids::{is_pane, is_sheet, pieces, plane_of, shadow};
use crate::models::display_colours::is_see_through;
use crate::models::planar::Figure;

/// The standard's name, and Revit's in several languages.
const TRANSMITTANCES: &str = "visiblelighttransmittance visuallighttransmittance visibletransmittance *lichttransmission* \
    transmissionlumineuse transmissiondelalumièrevisible transmitanciadeluzvis* lichtdoorlatendheid";

/// What is known of an element besides its shape.
pub struct Evidence<'a> {
    pub class: Class,
    /// Its own and its type's.
    pub names: &'a [String],
    pub materials: &'a [String],
    pub properties: &'a [(String, AttributeValue)],
}

/// Why a part is glass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Glass {
    Named,
    SeeThrough,
    ByShape,
}

/// Whether a name says glass and nothing else, as that of a wall must. Many boards and insulations are made with some.
fn is_only_glass(name: &str) -> bool {
    const GLASS: &str = "*glas glass glazing glazed *verglasung verre vitrage vidrio vetro vidro lasi";
    const KINDS: &str = "clear tinted float laminated safety toughened tempered double triple plain default generic grey gray \
        blue green bronze basic wall partition roof floor panel interior exterior mm klar normal clair";
    says_glass(name) && scene::words(name).iter().all(|word| is_among(GLASS, word) || is_among(KINDS, word))
}

impl Evidence<'_> {
    /// A share that is neither unset nor impossible. Some programs write per cents.
    fn share(&self, names: &str, most: f64) -> Option<f64> {
        let values = self.properties.iter().filter(|own| is_among(names, &own.0));
        let numbers = values.filter_map(|own| {
            own.1.as_float().or_else(|| crate::text::number(own.1.as_string()?.trim_end_matches('%')).ok())
        });
        numbers.map(|own| if own >= 5.0 { own / 100.0 } else { own }).find(|own| (0.01..=most).contains(own))
    }

    /// And whether the file gives it.
    pub fn transmittance(&self) -> (f64, bool) {
        self.share(TRANSMITTANCES, 0.98).map_or((CUSTOMARY_TRANSMITTANCE, false), |own| (own, true))
    }

    fn by_style(&self, part: &Part) -> Option<Glass> {
        let is_glass = |name: &String| {
            if self.class.encloses() && !self.class.is_glazing() { is_only_glass(name) } else { says_glass(name) }
        };
        let is_named = match self.materials {
            _ if !part.style.is_empty() => is_glass(&part.style),
            [] => part.colour.is_none() && self.class != Class::Other && self.names.iter().any(is_glass),
            all => all.iter().all(is_glass),
        };
        // Walls and slabs are shown see-through for many reasons.
        let may_be_glass =
            self.class.is_glazing() || self.materials.is_empty() || self.materials.iter().any(|name| says_glass(name));
        let is_clear = may_be_glass && part.colour.is_some_and(|own| is_see_through(own[3]));
        is_named.then_some(Glass::Named).or(is_clear.then_some(Glass::SeeThrough))
    }

    /// Each part with its reason for being glass, and the share of that glass which frames leave that are not drawn.
    pub fn sort(&self, parts: Vec<Part>) -> (Vec<(Part, Option<Glass>)>, f64) {
        let styled: Vec<(Part, Option<Glass>)> =
            parts.into_iter().map(|part| (self.by_style(&part), part)).map(|(glass, part)| (part, glass)).collect();
        let count = styled.iter().filter(|own| own.1.is_some()).count();
        let fraction = self.share("glazingareafraction", 1.0);
        let is_plain = self.materials.is_empty() && styled.iter().all(|own| own.0.colour.is_none());
        let has_hidden_glass = match self.class {
            Class::Window => true,
            Class::CurtainWall => self.materials.is_empty() || self.materials.iter().any(|name| says_glass(name)),
            Class::Door => fraction.is_some() || self.names.iter().chain(self.materials).any(|name| says_glass(name)),
            Class::Panel => {
                is_plain
                    || self.materials.iter().any(|name| says_glass(name))
                    || (self.materials.is_empty() && self.names.iter().any(|name| says_glass(name)))
            }
            _ => false,
        };
        // Unless the styles tell frames from panes, the shapes do.
        let is_untold = if count == 0 {
            has_hidden_glass
        } else {
            count == styled.len() && matches!(self.class, Class::Window | Class::Door | Class::CurtainWall)
        };
        let all: Vec<Triangle> =
            styled.iter().filter(|_| is_untold).flat_map(|own| own.0.triangles.iter().copied()).collect();
        let Some(plane) = plane_of(&all) else { return (styled, 1.0) };
        let by_shape = |(part, glass): &(Part, Option<Glass>)| {
            let sorted = |piece: Part| {
                let is_glass = shadow(&plane, &piece.triangles).iter().any(is_pane)
                    || (self.class == Class::CurtainWall && is_sheet(&piece.triangles));
                (piece, is_glass.then(|| glass.unwrap_or(Glass::ByShape)))
            };
            pieces(part).into_iter().map(sorted).collect::<Vec<_>>()
        };
        let mut sorted: Vec<_> = styled.iter().flat_map(by_shape).collect();
        let has_glass = |parts: &[(Part, Option<Glass>)]| parts.iter().any(|own| own.1.is_some());
        if !has_glass(&sorted) && self.class == Class::Window {
            // A frame that holds nothing.
            let holes = shadow(&plane, &all).into_iter().flat_map(|own| own.0.into_iter().skip(1));
            let triangles: Vec<Triangle> =
                holes.map(|hole| Figure(vec![hole])).filter(is_pane).flat_map(|own| own.triangles()).collect();
            sorted
                .extend((!triangles.is_empty()).then(|| (Part { triangles, ..Part::default() }, Some(Glass::ByShape))));
        }
        if !has_glass(&sorted) {
            return (styled, 1.0);
        }
        let panes: Vec<Triangle> =
            sorted.iter().filter(|own| own.1.is_some()).flat_map(|own| own.0.triangles.iter().copied()).collect();
        let area = |triangles: &[Triangle]| shadow(&plane, triangles).iter().map(Figure::area).sum::<f64>();
        let left =
            fraction.map_or(1.0, |fraction| (100.0 * fraction * area(&all) / area(&panes)).round().min(100.0) / 100.0);
        (sorted, left)
    }
}
