// Hemicube pixels, one to an invocation. Each adds what it sees to a hash table that holds its row.

struct PatternEntry {
    corner: vec2f,
    size: vec2f,
    phase: vec2f,
    scramble: f32,
    cell: u32,
}

struct Tables {
    cell_axes: array<mat3x3f, CELLS>,
    rings: array<vec3u, RINGS>,
    patterns: array<array<PatternEntry, LANES>, 2>,
    densities: array<array<vec2f, DENSITY_STEPS + 1>, DENSITY_STEPS + 1>,
}

struct Grid {
    coordinates: mat2x4f,
    counts: vec2f,
    columns: u32,
    first_cell: u32,
}

struct Split {
    plane: vec4f,
    links: vec2u,
}

struct Columns {
    source_count: u32,
    patch_count: u32,
    first_patch: u32,
    slots_per_tile: u32,
    first_scattered_bin: u32,
    wants_rough_hits: u32,
    has_mixed_lobes: u32,
}

struct TileRecord {
    position: vec3f,
    // The tiles whose slots make up this one's table.
    first_of_row: u32,
    u: vec3f,
    tiles_of_row: u32,
    v: vec3f,
    seed: u32,
    normal: vec3f,
    size: f32,
    corner: vec2f,
    jitter: vec2f,
    cell: u32,
    // A bit for each pixel that reports a hit sample.
    sampled: u32,
    wants_map: u32,
}

struct Pixel {
    delta_form_factor: f32,
    exitance: f32,
    // With `TEXEL` set, which marks the pixel as finished.
    texel: u32,
}

struct HitRecord {
    position: vec3f,
    side: u32,
    patch_number: u32,
    weight: f32,
    distance_m: f32,
    // The pixel, then how many it had reported before, then 1 for a first hit.
    order: u32,
    // Only of a hit on rough lobes, whose `distance_m` is its share.
    direction: vec3f,
    texel_and_filter: u32,
}

struct Slot {
    // One more than the column, or 0 while the slot is free.
    key: atomic<u32>,
    sum: atomic<u32>,
}

struct Rows {
    hit_samples: atomic<u32>,
    entries: atomic<u32>,
    is_full: atomic<u32>,
    finished_tiles: atomic<u32>,
    slots: array<Slot>,
}

@group(1) @binding(0) var<uniform> settings: Columns;
@group(1) @binding(1) var<storage> tiles: array<TileRecord>;
@group(1) @binding(2) var<storage, read_write> pixels: array<Pixel>;
@group(1) @binding(3) var<storage, read_write> rows: Rows;

@group(2) @binding(0) var<storage> tables: Tables;
@group(2) @binding(1) var<storage> root_of_side: array<u32>;
@group(2) @binding(2) var<storage> grids: array<Grid>;
@group(2) @binding(3) var<storage> cells: array<u32>;
@group(2) @binding(4) var<storage> splits: array<Split>;
@group(2) @binding(5) var<storage> exitances: array<f32>;
@group(2) @binding(6) var<storage, read_write> hit_samples: array<HitRecord>;

// Sums are whole numbers, so that their order changes nothing. A form factor of 16 would overflow.
const UNITS = 268435456.0;
// A table that needs more probes is as good as full.
const MOST_PROBES = 128u;
// Branches that one pixel can put by. Beyond that it takes one of its ways, by chance.
const MOST_WAITING = 5u;

// A pixel on its way: straight from the viewpoint, or on from panes, mirrors and gloss.
struct Branch {
    ray: Ray,
    throughput: f32,
    light_filter: u32,
    is_mirrored: bool,
    is_scattered: bool,
}

var<private> tile: TileRecord;
var<private> pixel: Pixel;
var<private> is_sampled: bool;
var<private> order: u32;
var<private> state: u32;

// PCG (O'Neill 2014), from 0 to below 1.
fn random() -> f32 {
    state = state * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return f32(((word >> 22u) ^ word) >> 8u) / 16777216.0;
}

@compute @workgroup_size(WORKGROUP)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&pixels) {
        return;
    }
    let lane = id.x % LANES;
    tile = tiles[id.x / LANES];
    is_sampled = ((tile.sampled >> lane) & 1u) != 0u;
    order = id.x << 10u;
    state = tile.seed + lane * 2654435769u;

    let sample = tables.patterns[u32(tile.cell == CELLS)][lane];
    let cell = tile.cell % CELLS + sample.cell;
    let within = fract(sample.phase + tile.jitter + STRATUM * fract(sample.scramble * tile.jitter.yx));
    let at = tile.corner + tile.size * (sample.corner + sample.size * within);
    let on_face = mat3x3f(tile.u, tile.v, tile.normal) * (tables.cell_axes[cell] * vec3f(1.0, at));
    let texel = min(vec2u(at * 4.0), vec2u(3u));
    let area = tile.size * tile.size * sample.size.x * sample.size.y;
    pixel = Pixel(area * density(at)[u32(cell >= 4u)], 0.0, TEXEL | (16u * cell + 4u * texel.y + texel.x));

    var branches: array<Branch, MOST_WAITING>;
    branches[0] = Branch(Ray(tile.position, normalize(on_face), NEAR_M, NEAR_M, ENDLESS), 1.0, 0u, false, false);
    var waiting = 1u;
    for (var followed = 0u; followed < MOST_BRANCHES && waiting > 0u; followed++) {
        waiting--;
        var next = follow(branches[waiting]);
        if waiting + 3u > MOST_WAITING {
            let sum = next[0].throughput + next[1].throughput + next[2].throughput;
            let pick = random() * sum;
            let chosen = u32(pick >= next[0].throughput) + u32(pick >= next[0].throughput + next[1].throughput);
            for (var way = 0u; way < 3u; way++) {
                next[way].throughput = select(0.0, sum, way == chosen && next[way].throughput > 0.0);
            }
        }
        for (var way = 0u; way < 3u; way++) {
            let is_minor = followed >= FIRST_BRANCHES || (next[way].is_mirrored && settings.has_mixed_lobes == 0u);
            let least = select(FAINT_BRANCH, ROULETTE_BELOW, is_minor);
            if random() * least < next[way].throughput {
                branches[waiting] = next[way];
                branches[waiting].throughput = max(next[way].throughput, least);
                waiting++;
            }
        }
    }
    if !is_walk_unfinished {
        pixels[id.x] = pixel;
    }
}

// The delta form factor for each unit of area, on the top and on the sides.
fn density(at: vec2f) -> vec2f {
    let place = at * f32(DENSITY_STEPS);
    let low = min(vec2u(place), vec2u(DENSITY_STEPS - 1u));
    let share = place - vec2f(low);
    let below = mix(tables.densities[low.y][low.x], tables.densities[low.y][low.x + 1u], share.x);
    let above = mix(tables.densities[low.y + 1u][low.x], tables.densities[low.y + 1u][low.x + 1u], share.x);
    return mix(below, above, share.y);
}

// Books what a branch sees, and returns the branches that go on: reflected, straight through, and scattered through.
fn follow(branch: Branch) -> array<Branch, 3> {
    var next: array<Branch, 3>;
    let ray = branch.ray;
    let hit = nearest(ray);
    if hit.cosine == 0.0 {
        let bin = sky_bin(ray.direction) + select(0u, settings.first_scattered_bin, branch.is_scattered);
        book(branch.light_filter * settings.source_count + bin, branch.throughput);
        return next;
    }
    let material = material_of(hit);
    let standoff = min(uncertainty(ray, hit), 0.5 * hit.depth);
    let point = ray.origin + (hit.depth - standoff) * ray.direction;
    let side = 2u * facet_of(hit) + u32(hit.cosine > 0.0);
    let tinted = materials[material].filter_after[branch.light_filter];
    if has_lobe(material, SPECULAR_REFLECTION) {
        let turned = Ray(point, reflect(ray.direction, facets[hit.slot].plane.xyz), 0.0, 0.0, ENDLESS);
        let shares = branch.throughput * specular_at(material, hit.cosine);
        let mirrored = select(tinted, branch.light_filter, has_lobe(material, SPECULAR_TRANSMISSION));
        next[0] = Branch(turned, shares.y, mirrored, true, branch.is_scattered);
        next[1] = Branch(beyond(ray, hit), shares.x, tinted, branch.is_mirrored, branch.is_scattered);
    }
    if has_lobe(material, GLOSSY | MEASURED) {
        let frame = frame_of(hit);
        for (var back = 0u; back < 2u; back++) {
            let sample = sample_rough(material, -ray.direction * frame, back == 1u, vec2f(random(), random()));
            let onward = Ray(point + f32(back) * 2.0 * standoff * ray.direction, frame * sample.xyz, 0.0, 0.0, ENDLESS);
            next[2u * back] = Branch(onward, branch.throughput * sample.w, tinted, false, true);
        }
        if settings.wants_rough_hits != 0u {
            let weight = branch.throughput * pixel.delta_form_factor;
            let place = ((pixel.texel ^ TEXEL) << 8u) | tinted;
            report(HitRecord(point, side, ROUGH_HIT, weight, branch.throughput, order, ray.direction, place));
            order += 2u;
        }
    }
    if !has_lobe(material, DIFFUSE) {
        return next;
    }

    // A diffusing sheet also shows the patch on its other side.
    let share = materials[material].transmitted_share;
    let polish = (1.0 - specular_at(material, hit.cosine).y) / max(1.0 - specular_at(material, 1.0).y, 1e-6);
    for (var back = 0u; back <= u32(share > 0.0); back++) {
        let spot = point + f32(back) * 2.0 * standoff * ray.direction;
        let seen = branch.throughput * select((1.0 - share) * polish, share, back == 1u);
        see_patch(side ^ back, spot, ray.origin + hit.depth * ray.direction, hit.depth, branch.light_filter, seen);
    }
    if branch.is_mirrored && materials[material].emitter_column != NONE {
        book(branch.light_filter * settings.source_count + materials[material].emitter_column, branch.throughput);
    }
    return next;
}

fn report(record: HitRecord) {
    let place = atomicAdd(&rows.hit_samples, 1u);
    if place < arrayLength(&hit_samples) {
        hit_samples[place] = record;
    }
}

fn see_patch(side: u32, point: vec3f, on_face: vec3f, distance_m: f32, light_filter: u32, share: f32) {
    let number = patch_at(side, vec4f(point, 1.0), vec4f(on_face, 1.0));
    if number == NO_PATCH {
        return;
    }
    let is_unknown = book(settings.first_patch + light_filter * settings.patch_count + number, share) < 0.0;
    for (var is_first_hit = u32(!is_sampled); is_first_hit <= u32(is_unknown); is_first_hit++) {
        let weight = share * pixel.delta_form_factor;
        report(HitRecord(point, side, number, weight, distance_m, order + is_first_hit, vec3f(0.0), 0u));
    }
    order += 2u;
}

// `point` stands back from the face, and `on_face` is where its ray hit.
fn patch_at(side: u32, point: vec4f, on_face: vec4f) -> u32 {
    let grid = grids[root_of_side[side]];
    var place = point * grid.coordinates;
    if any(place < vec2f(0.0)) || any(place >= grid.counts) {
        place = on_face * grid.coordinates;
        if any(place < vec2f(0.0)) || any(place >= grid.counts) {
            return NO_PATCH;
        }
    }
    var link = cells[grid.first_cell + u32(place.y) * grid.columns + u32(place.x)];
    while (link & BRANCH) != 0u {
        let split = splits[link ^ BRANCH];
        link = select(split.links.x, split.links.y, dot(split.plane, point) > 0.0);
    }
    return link;
}

fn sky_bin(toward: vec3f) -> u32 {
    if toward.z <= 0.0 {
        return GROUND;
    }
    // Straight up, `atan2` has no answer.
    let level = vec2f(toward.x, select(toward.y, 1e-12, toward.y == 0.0));
    let altitude_turns = atan2(toward.z, length(level)) / TAU;
    let ring = tables.rings[min(u32(altitude_turns * f32(4u * RINGS)), RINGS - 1u)];
    let sector = u32(fract(atan2(level.x, level.y) / TAU) * f32(ring.y));
    return ring.x + (sector + ring.z) % ring.y;
}

// Adds a share of the pixel to a column of its row, and returns that column's exitance.
fn book(column: u32, share: f32) -> f32 {
    let exitance = exitances[column];
    pixel.exitance += abs(exitance) * share;
    // Rounding at random keeps the smallest pixels unbiased.
    let units = u32(share * pixel.delta_form_factor * UNITS + random());
    let first = tile.first_of_row * settings.slots_per_tile;
    let count = tile.tiles_of_row * settings.slots_per_tile;
    var slot = ((column * 2654435769u) >> 8u) % count;
    for (var probe = 0u; probe < MOST_PROBES; probe++) {
        let found = atomicCompareExchangeWeak(&rows.slots[first + slot].key, 0u, column + 1u);
        if found.exchanged || found.old_value == column + 1u {
            atomicAdd(&rows.slots[first + slot].sum, units);
            return exitance;
        }
        // A weak exchange may fail on a free slot, which is then tried again.
        slot = (slot + u32(found.old_value != 0u)) % count;
    }
    atomicStore(&rows.is_full, 1u);
    return exitance;
}
