// Picks directions from rough lobes. A sample is a direction in the lobes' frame, and the share of light that it keeps.

// For each measured window: three numbers for each patch, and then its running sums.
@group(2) @binding(7) var<storage> klems: array<f32>;

const TAU = 6.2831853;

fn frame_of(hit: Hit) -> mat3x3f {
    let z = facets[hit.slot].plane.xyz * select(1.0, -1.0, labels[hit.slot].fronts_outdoors != 0u);
    let x = normalize(cross(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), abs(z.z) > 0.999), z));
    return mat3x3f(x, cross(z, x), z);
}

fn sample_rough(material: u32, view: vec3f, is_transmitted: bool, random: vec2f) -> vec4f {
    if has_lobe(material, MEASURED) {
        return sample_table(materials[material].table, view, is_transmitted, random);
    }
    let slope = materials[material].gloss.y * sqrt(-log(1.0 - random.x));
    let half = vec3f(slope * cos(TAU * random.y), slope * sin(TAU * random.y), 1.0);
    let light = reflect(-view, normalize(half));
    let is_kept = light.z * view.z > 0.0 && !is_transmitted;
    return vec4f(light, select(0.0, materials[material].gloss.x * 2.0 * light.z / (light.z + view.z), is_kept));
}

// The squared sine at its ring's outer edge, the ring's first patch, and how many it has.
fn ring_of(table: vec2u, number: u32) -> vec3f {
    let at = table.x + 3u * number;
    return vec3f(klems[at], klems[at + 1u], klems[at + 2u]);
}

// `table` is where it starts, and its number of patches.
fn sample_table(table: vec2u, view: vec3f, is_transmitted: bool, random: vec2f) -> vec4f {
    let count = table.y;
    var ring = ring_of(table, 0u);
    while ring.x < 1.0 - view.z * view.z && u32(ring.y + ring.z) < count {
        ring = ring_of(table, u32(ring.y + ring.z));
    }
    let turns = atan2(view.y, select(view.x, 1e-12, view.x == 0.0)) / TAU + 1.0;
    let outgoing = u32(ring.y) + u32(turns * ring.z + 0.5) % u32(ring.z);
    let block = 2u * u32(view.z > 0.0) + u32(is_transmitted);
    let sums = table.x + 3u * count + (block * count + outgoing) * count;
    let share = klems[sums + count - 1u];
    var low = 0u;
    var high = count - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        let is_beyond = klems[sums + middle] <= random.x * share;
        low = select(low, middle + 1u, is_beyond);
        high = select(middle, high, is_beyond);
    }
    let before = select(klems[sums + low - 1u], 0.0, low == 0u);
    ring = ring_of(table, low);
    let inner = select(ring_of(table, max(u32(ring.y), 1u) - 1u).x, 0.0, ring.y == 0.0);
    let sine_squared = mix(inner, ring.x, (random.x * share - before) / max(klems[sums + low] - before, 1e-30));
    let azimuth = TAU * (f32(low) - ring.y + random.y - 0.5) / ring.z;
    let height = sqrt(max(1.0 - sine_squared, 1e-6)) * select(-1.0, 1.0, (view.z > 0.0) != is_transmitted);
    return vec4f(-sqrt(sine_squared) * vec2f(cos(azimuth), sin(azimuth)), height, share);
}
