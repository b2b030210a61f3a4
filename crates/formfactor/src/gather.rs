//! Draws hemicubes, follows their pixels through glass and mirrors, and sums what they see into rows.

use fearless_simd::{Level, dispatch, prelude::*};
use mesh::Patches;
use mesh::patches::{BRANCH, Lookup, NO_PATCH};
use scene::Finish;
use sky::dome;
use visibility::simd::{Floats, Indices, Mask, Vectors, lanes_of, level, quarter_turns};
use visibility::{Hits, LANES, Rays, Stack};

use crate::hemicube::{Frame, Tile, ZONES};
use crate::rows::RowBuilder;
use crate::{Guide, Hemicube, Optics, Rows, Viewpoint};

/// A branch of a path whose best pixel keeps less of its light is followed only sometimes, and counts for more.
const ROULETTE_BELOW: f32 = 0.15;
/// Facing mirrors would go on for ever.
const MOST_BRANCHES: usize = 96;
/// Sensors and mirrored rays ignore a face that they start in.
const NEAR_M: f32 = 1e-6;
const GOLDEN: f32 = 0.618_034;

/// A pixel that saw a patch. Its weight is its share of the form factors of the row that it was drawn for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sighting {
    pub viewpoint: Viewpoint,
    pub patch: u32,
    /// From the viewpoint, or from the last mirror.
    pub distance_m: f32,
}

/// What one hemicube saw, by the expected exitance of its surroundings.
#[derive(Clone, Debug)]
pub struct Reading {
    pub lux: f32,
    /// The standard deviation of `lux`, from how the two halves of each tile differ.
    pub noise_lux: f32,
    pub tiles: usize,
    /// Where this row's sightings end.
    pub sightings_end: usize,
    discoveries_end: usize,
}

/// The results of some hemicubes, in the order in which they were drawn.
pub struct Gathered {
    pub rows: Rows,
    pub readings: Vec<Reading>,
    /// Guides for later hemicubes at the same places, if they were asked for.
    pub guides: Vec<Option<Box<Guide>>>,
    pub sightings: Vec<Sighting>,
    /// Every pixel that saw a patch that is not known yet.
    pub discoveries: Vec<Sighting>,
}

impl Gathered {
    /// The discoveries, each weighted by the importance of the row that it was drawn for.
    pub fn weighted_discoveries(&self, importance: impl Fn(usize) -> f32) -> impl Iterator<Item = Sighting> {
        let mut row = 0;
        self.discoveries.iter().enumerate().map(move |(number, &sighting)| {
            row += self.readings[row..].iter().take_while(|reading| reading.discoveries_end <= number).count();
            let weight = (sighting.viewpoint.weight * importance(row)).max(f32::MIN_POSITIVE);
            Sighting { viewpoint: Viewpoint { weight, ..sighting.viewpoint }, ..sighting }
        })
    }
}

/// The patches, and how bright everything is expected to be.
pub struct Surroundings<'a> {
    optics: &'a Optics,
    lookup: Lookup<'a>,
    patch_count: u32,
    first_patch: u32,
    nothing: u32,
    /// For each column. Negative for a patch that is not known yet.
    exitance: Vec<f32>,
    level: Level,
}

impl<'a> Surroundings<'a> {
    /// Takes the luminous exitance of each source and patch. A patch that is not known yet gets `unknown`.
    pub fn new(
        optics: &'a Optics,
        patches: &'a Patches,
        sources: &[f32],
        known: impl Fn(usize) -> Option<f32>,
        unknown: f32,
    ) -> Self {
        let filters = optics.filters().len();
        let [first_patch, nothing] = RowBuilder::layout(filters * sources.len(), filters * patches.count());
        let mut exitance = sources.repeat(filters);
        exitance.resize(first_patch as usize, 0.0);
        let of_patch = |patch| known(patch).unwrap_or(-unknown.max(f32::MIN_POSITIVE));
        exitance.extend((0..filters).flat_map(|_| (0..patches.count()).map(of_patch)));
        exitance.resize(nothing as usize + 1, 0.0);
        let patch_count = patches.count() as u32;
        Self { optics, lookup: patches.lookup(), patch_count, first_patch, nothing, exitance, level: level() }
    }

    /// Uses this instruction set instead of the best one.
    pub fn at_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// A gatherer for one thread.
    pub fn gatherer(&self, wants_guides: bool) -> Gatherer<'_> {
        let filters = self.optics.filters().len();
        Gatherer {
            around: self,
            wants_guides,
            row: RowBuilder::new(filters * self.optics.source_count(), filters * self.patch_count as usize),
            stack: self.optics.model.tracer.stack(),
            rng: fastrand::Rng::with_seed(0),
            tiles: Vec::new(),
            cumulative_weights: Vec::new(),
            readings: Vec::new(),
            guides: Vec::new(),
            sightings: Vec::new(),
            discoveries: Vec::new(),
        }
    }
}

pub struct Gatherer<'a> {
    around: &'a Surroundings<'a>,
    wants_guides: bool,
    row: RowBuilder,
    stack: Stack,
    rng: fastrand::Rng,
    tiles: Vec<Tile>,
    cumulative_weights: Vec<f32>,
    readings: Vec<Reading>,
    guides: Vec<Option<Box<Guide>>>,
    sightings: Vec<Sighting>,
    discoveries: Vec<Sighting>,
}

/// A tile's pixels on their way: straight from the viewpoint, or on from panes and mirrors.
#[derive(Clone, Copy)]
struct Branch<S: Simd> {
    rays: Rays<S>,
    /// The share of each pixel's light that takes this way. 0 in idle lanes.
    throughput: Floats<S>,
    filters: Indices<S>,
    is_mirrored: bool,
}

/// Where a branch's pixels landed.
#[derive(Clone, Copy)]
struct Spots<S: Simd> {
    sides: Indices<S>,
    points: Vectors<S>,
    patches: Indices<S>,
    distances_m: Floats<S>,
}

/// What is known about the tile being drawn.
struct Tally<S: Simd> {
    delta_form_factors: Floats<S>,
    /// The exitance that each pixel has seen so far.
    exitance: Floats<S>,
    /// The lanes to report as sightings, and what their weights are multiplied by.
    sighted: Mask<S>,
    sighting_factor: f32,
}

impl Gatherer<'_> {
    /// Draws a hemicube and adds its row.
    pub fn draw(&mut self, hemicube: &Hemicube) -> Reading {
        dispatch!(self.around.level, simd => self.draw_with(simd, hemicube))
    }

    /// Hands over everything drawn since the last call.
    pub fn take(&mut self) -> Gathered {
        use std::mem::take;
        let (readings, guides) = (take(&mut self.readings), take(&mut self.guides));
        let gathered = Gathered {
            rows: self.row.take_rows(),
            readings,
            guides,
            sightings: self.sightings.clone(),
            discoveries: take(&mut self.discoveries),
        };
        self.sightings.clear();
        gathered
    }

    #[inline(always)]
    fn draw_with<S: Simd>(&mut self, simd: S, hemicube: &Hemicube) -> Reading {
        let viewpoints = hemicube.viewpoints;
        let mut tiles = std::mem::take(&mut self.tiles);
        hemicube.guide.plan(hemicube.tiles, &mut tiles);
        self.rng = fastrand::Rng::with_seed(hemicube.seed);
        self.cumulative_weights.clear();
        let mut total_weight = 0.0;
        self.cumulative_weights.extend(viewpoints.iter().map(|viewpoint| {
            total_weight += viewpoint.weight;
            total_weight
        }));

        let wants_guide = self.wants_guides && !Tile::only_glances(hemicube.tiles);
        let zero = Floats::splat(simd, 0.0);
        let checkerboard = Floats::from_fn(simd, |lane| if (lane ^ lane >> 2) & 1 == 0 { 1.0 } else { -1.0 });
        let (first_sighting, first_discovery) = (self.sightings.len(), self.discoveries.len());
        let (mut form_factor, mut lux, mut variance, mut scatter, mut squares) = (zero, zero, 0.0, zero, [0.0; ZONES]);
        let (mut quantile, mut frame, mut waiting) = (self.rng.f32(), Frame::around(viewpoints[0].normal), Vec::new());
        for tile in &tiles {
            quantile += GOLDEN - if quantile + GOLDEN >= 1.0 { 1.0 } else { 0.0 };
            let chosen = self.cumulative_weights[..viewpoints.len() - 1]
                .partition_point(|&below| below <= quantile * total_weight);
            let viewpoint = &viewpoints[chosen];
            if viewpoint.normal != frame.normal {
                frame = Frame::around(viewpoint.normal);
            }
            let random = self.rng.u64(..);
            let unit = |shift: u32| (random >> shift & 0xF_FFFF) as f32 / 1_048_576.0;
            let pixels = tile.pixels(simd, &frame, [unit(0), unit(20)]);
            let lanes = if unit(40) < hemicube.sighting_odds { [0x5A5A, 0xA5A5][(random >> 63) as usize] } else { 0 };
            let mut tally = Tally {
                delta_form_factors: pixels.delta_form_factors,
                exitance: zero,
                sighted: Mask::from_bitmask(simd, lanes),
                sighting_factor: 2.0 / hemicube.sighting_odds,
            };
            let rays = Rays::new(Vectors::splat(simd, viewpoint.position), pixels.directions);
            let rays = Rays { near: zero + NEAR_M, near_clear: zero + NEAR_M, ..rays };
            let mut branch =
                Branch { rays, throughput: zero + 1.0, filters: Indices::splat(simd, 0), is_mirrored: false };
            for _ in 0..MOST_BRANCHES {
                self.follow(&branch, &mut tally, &mut waiting);
                let Some(next) = waiting.pop() else { break };
                branch = next;
            }
            waiting.clear();

            let light = tally.exitance * pixels.delta_form_factors;
            (form_factor, lux) = (form_factor + pixels.delta_form_factors, lux + light);
            variance += (light * checkerboard).reduce_sum().powi(2);
            let off_mean = light - light.reduce_sum() / LANES as f32;
            scatter = off_mean.mul_add(off_mean, scatter);
            if wants_guide && tile.is_within_zone() {
                squares[pixels.zones[0] as usize] += (light * tally.exitance).reduce_sum();
            } else if wants_guide {
                let weighted = light * tally.exitance;
                (0..LANES).for_each(|lane| squares[pixels.zones[lane] as usize] += weighted[lane]);
            }
        }

        // Jitter leaves the sum a little off 1, which reflection after reflection would magnify.
        let scale = form_factor.reduce_sum().recip();
        self.row.finish_row(scale);
        for sighting in self.sightings[first_sighting..].iter_mut().chain(&mut self.discoveries[first_discovery..]) {
            sighting.viewpoint.weight *= scale;
        }
        if self.wants_guides {
            self.guides.push(wants_guide.then(|| Box::new(Guide::from_squares(&squares))));
        }
        let reading = Reading {
            lux: scale * lux.reduce_sum(),
            noise_lux: scale * noise(variance, scatter.reduce_sum()),
            tiles: tiles.len(),
            sightings_end: self.sightings.len(),
            discoveries_end: self.discoveries.len(),
        };
        self.readings.push(reading.clone());
        self.tiles = tiles;
        reading
    }

    /// Draws one branch, books what it sees, and queues the branches that leave panes and mirrors.
    #[inline(always)]
    fn follow<S: Simd>(&mut self, branch: &Branch<S>, tally: &mut Tally<S>, waiting: &mut Vec<Branch<S>>) {
        let (around, rays, simd) = (self.around, &branch.rays, branch.throughput.token());
        let hits = around.optics.model.tracer.draw(rays, &mut self.stack);
        let (found, sides) = (hits.found(), hits.side());
        // Moved back along its ray, a hit is in open air, clear of every surface nearby. Any farther would bias slats.
        let standoff = rays.uncertainty(&hits).min(hits.depth * 0.5);
        let points = rays.origin.advanced(rays.direction, hits.depth - standoff);
        let escaped = branch.throughput.simd_gt(0.0) & !found;
        let patches = if found.any_true() {
            patches_at(&around.lookup, sides, &points, found)
        } else {
            Indices::splat(simd, NO_PATCH)
        };
        let specular = found & patches.simd_eq(NO_PATCH);
        let diffuse = found & !specular;

        let mut columns = around.patch_columns(patches, branch.filters, diffuse);
        if escaped.any_true() {
            columns = escaped
                .select(branch.filters * around.optics.source_count() as u32 + sky_bins(rays.direction), columns);
        }
        let (spots, mut shares) = (Spots { sides, points, patches, distances_m: hits.depth }, branch.throughput);
        if around.optics.has_diffusing_sheets {
            let behind = rays.origin.advanced(rays.direction, hits.depth + standoff);
            shares *= self.see_through_sheets(branch, Spots { points: behind, ..spots }, diffuse, tally);
        }
        self.book(columns, shares, &spots, diffuse, tally);
        if branch.is_mirrored && !around.optics.glowing.is_empty() {
            self.see_mirrored_emitters(branch, &spots, diffuse, tally);
        }
        if specular.any_true() {
            self.branch_off(branch, &hits, &points, specular, waiting);
        }
    }

    /// Adds the pixels to the row and to the tally. `on_patch` marks the lanes whose column is a patch.
    #[inline(always)]
    fn book<S: Simd>(
        &mut self,
        columns: Indices<S>,
        shares: Floats<S>,
        spots: &Spots<S>,
        on_patch: Mask<S>,
        tally: &mut Tally<S>,
    ) {
        let (around, weights) = (self.around, shares * tally.delta_form_factors);
        self.row.add(&columns, &weights);
        let exitance = Floats::from_fn(shares.token(), |lane| around.exitance[columns[lane] as usize]);
        tally.exitance = exitance.abs().mul_add(shares, tally.exitance);
        let sighting = |lane: usize, factor: f32| Sighting {
            viewpoint: Viewpoint {
                position: spots.points.get(lane),
                normal: around.optics.normal_on(spots.sides[lane]),
                weight: factor * weights[lane],
            },
            patch: spots.patches[lane],
            distance_m: spots.distances_m[lane],
        };
        for lane in lanes_of(exitance.simd_lt(0.0)) {
            self.discoveries.push(sighting(lane, 1.0));
        }
        for lane in lanes_of(tally.sighted & on_patch) {
            self.sightings.push(sighting(lane, tally.sighting_factor));
        }
    }

    /// Books the light that diffusing sheets pass on from their other side. Returns the share left for this side.
    #[inline(always)]
    fn see_through_sheets<S: Simd>(
        &mut self,
        branch: &Branch<S>,
        behind: Spots<S>,
        diffuse: Mask<S>,
        tally: &mut Tally<S>,
    ) -> Floats<S> {
        let sides = behind.sides;
        let (around, mut passed) = (self.around, Floats::splat(sides.token(), 0.0));
        for lane in lanes_of(diffuse) {
            passed[lane] = around.optics.model.material_on(sides[lane] as usize).finish.passed_share();
        }
        let (sheets, backs) = (passed.simd_gt(0.0), sides ^ 1);
        if sheets.any_true() {
            let patches = patches_at(&around.lookup, backs, &behind.points, sheets);
            let sheets = sheets & patches.simd_ne(NO_PATCH);
            let columns = around.patch_columns(patches, branch.filters, sheets);
            self.book(columns, branch.throughput * passed, &Spots { sides: backs, patches, ..behind }, sheets, tally);
        }
        -passed + 1.0
    }

    /// Emitters in plain sight are integrated exactly elsewhere. Their mirror images are found only here.
    #[inline(always)]
    fn see_mirrored_emitters<S: Simd>(
        &mut self,
        branch: &Branch<S>,
        spots: &Spots<S>,
        diffuse: Mask<S>,
        tally: &mut Tally<S>,
    ) {
        let (optics, sides, simd) = (self.around.optics, spots.sides, diffuse.token());
        let mut columns = Indices::splat(simd, self.around.nothing);
        for lane in lanes_of(diffuse) {
            let material = optics.model.facets[sides[lane] as usize / 2].materials[sides[lane] as usize % 2];
            if let Ok(glow) = optics.glowing.binary_search(&material) {
                columns[lane] = branch.filters[lane] * optics.source_count() as u32 + (dome::BINS + glow) as u32;
            }
        }
        self.book(columns, branch.throughput, spots, Mask::splat(simd, false), tally);
    }

    #[inline(always)]
    fn branch_off<S: Simd>(
        &mut self,
        branch: &Branch<S>,
        hits: &Hits<S>,
        points: &Vectors<S>,
        specular: Mask<S>,
        waiting: &mut Vec<Branch<S>>,
    ) {
        let (optics, sides, zero) = (self.around.optics, hits.side(), Floats::splat(specular.token(), 0.0));
        let (mut passed, mut mirrored, mut filters) = (zero, zero, branch.filters);
        let mut normals = Vectors { x: zero, y: zero, z: zero };
        // Most tiles meet one or two panes, so each is looked up once for all of its pixels.
        let mut left = specular;
        while let Some(first) = lanes_of(left).next() {
            let (side, same) = (sides[first], left & sides.simd_eq(sides[first]));
            left &= !same;
            normals =
                normals.advanced(Vectors::splat(zero.token(), optics.normal_on(side)), same.select(zero + 1.0, zero));
            match &optics.model.material_on(side as usize).finish {
                Finish::Glass(pane) => {
                    for lane in lanes_of(same) {
                        [passed[lane], mirrored[lane]] = pane.at(hits.cosine[lane]);
                    }
                    if optics.filters().len() > 1 {
                        lanes_of(same).for_each(|lane| filters[lane] = optics.filter_after(side, filters[lane]));
                    }
                }
                Finish::Mirror(reflectance) => mirrored = same.select(zero + *reflectance, mirrored),
                _ => {}
            }
        }
        let turned = branch.rays.direction.advanced(normals, hits.cosine.abs() * 2.0);
        let branches = [
            Branch {
                rays: Rays::new(*points, turned),
                throughput: branch.throughput * mirrored,
                is_mirrored: true,
                ..*branch
            },
            Branch { rays: branch.rays.beyond(hits), throughput: branch.throughput * passed, filters, ..*branch },
        ];
        for mut branch in branches {
            let odds = (branch.throughput.reduce_max() / ROULETTE_BELOW).min(1.0);
            if self.rng.f32() < odds {
                branch.throughput *= odds.recip();
                branch.rays.keep(branch.throughput.simd_gt(0.0));
                waiting.push(branch);
            }
        }
    }
}

/// The noise of some tiles, from the squared differences between their chequered halves and the scatter of their pixels.
///
/// Where detail is finer than pixels, the two are equal and are the variance. Along clean edges the halves agree far
/// better than that, and a whole tile is better still: its variance measures 0.3 of theirs. The halves are blind
/// to an even slope, which leaves a sixteenth of its scatter.
fn noise(between_halves: f32, scatter: f32) -> f32 {
    let randomness = (between_halves / scatter.max(f32::MIN_POSITIVE)).min(1.0);
    (between_halves * (0.3 + 0.8 * randomness * randomness)).max(scatter / LANES as f32).sqrt()
}

impl Surroundings<'_> {
    /// The columns of these patches in the lanes of `wanted`, and that of nothing in the others.
    #[inline(always)]
    fn patch_columns<S: Simd>(&self, patches: Indices<S>, filters: Indices<S>, wanted: Mask<S>) -> Indices<S> {
        wanted.select(
            patches + filters * self.patch_count + self.first_patch,
            Indices::splat(patches.token(), self.nothing),
        )
    }
}

#[inline(always)]
fn patches_at<S: Simd>(lookup: &Lookup, sides: Indices<S>, points: &Vectors<S>, wanted: Mask<S>) -> Indices<S> {
    let point = |lane: usize| [points.x[lane], points.y[lane], points.z[lane]];
    let mut links = sides;
    for lane in 0..LANES {
        links[lane] = lookup.enter(sides[lane], point(lane));
    }
    for lane in lanes_of(wanted & links.simd_ge(BRANCH)) {
        links[lane] = lookup.descend(links[lane], point(lane));
    }
    links
}

/// [`dome::bin_toward`] for a tile.
#[inline(always)]
fn sky_bins<S: Simd>(Vectors { x, y, z }: Vectors<S>) -> Indices<S> {
    let altitude = quarter_turns(x.mul_add(x, y * y).sqrt(), z.abs());
    let rings: Indices<S> = (altitude * dome::RINGS as f32).to_int();
    let from_meridian = quarter_turns(y.abs(), x.abs()) * 0.25;
    let eastward = y.simd_lt(0.0).select(-from_meridian + 0.5, from_meridian);
    let azimuth_turns = x.simd_lt(0.0).select(-eastward + 1.0, eastward);
    let bins = Indices::from_fn(x.token(), |lane| {
        dome::RING_TABLE[(rings[lane] as usize).min(dome::RINGS - 1)].bin(azimuth_turns[lane])
    });
    z.simd_gt(0.0).select(bins, Indices::splat(x.token(), dome::GROUND as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_finds_the_sky_s_own_bins() {
        for (_, level) in visibility::simd::levels() {
            for (number, bin) in dome::bins().iter().enumerate() {
                let found = dispatch!(level, simd => sky_bins(Vectors::splat(simd, bin.centre.cast()))[0]);
                assert_eq!(found as usize, number);
            }
        }
    }
}
