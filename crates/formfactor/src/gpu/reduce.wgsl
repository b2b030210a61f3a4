// One invocation for each tile: sums its pixels, and packs its part of its row's table.

struct TileSums {
    form_factor: f32,
    lux: f32,
    between_halves: f32,
    scatter: f32,
    first_entry: u32,
    entries: u32,
}

// A column and its form factor or, with `TEXEL` set, a texel and its light times exitance.
struct Entry {
    column: u32,
    value: f32,
}

@group(0) @binding(0) var<storage, read_write> tallies: array<TileSums>;
@group(0) @binding(1) var<storage, read_write> packed: array<Entry>;

@compute @workgroup_size(WORKGROUP)
fn reduce(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&tallies) {
        return;
    }
    var tally: TileSums;
    var texels: array<Entry, LANES>;
    var texel_count = 0u;
    var between_halves = 0.0;
    var is_finished = true;
    for (var lane = 0u; lane < LANES; lane++) {
        let one = pixels[id.x * LANES + lane];
        let light = one.delta_form_factor * one.exitance;
        tally.form_factor += one.delta_form_factor;
        tally.lux += light;
        is_finished &= one.texel != 0u;
        between_halves += select(light, -light, ((lane ^ (lane >> 2u)) & 1u) != 0u);
        if tiles[id.x].wants_map != 0u {
            texel_count += u32(texel_count == 0u || texels[texel_count - 1u].column != one.texel);
            texels[texel_count - 1u] = Entry(one.texel, texels[texel_count - 1u].value + light * one.exitance);
        }
    }
    tally.between_halves = between_halves * between_halves;
    for (var lane = 0u; lane < LANES; lane++) {
        let one = pixels[id.x * LANES + lane];
        let off_mean = one.delta_form_factor * one.exitance - tally.lux / f32(LANES);
        tally.scatter += off_mean * off_mean;
    }

    let first = id.x * settings.slots_per_tile;
    let end = first + settings.slots_per_tile;
    tally.entries = texel_count;
    for (var slot = first; slot < end; slot++) {
        tally.entries += u32(atomicLoad(&rows.slots[slot].key) != 0u);
    }
    tally.first_entry = atomicAdd(&rows.entries, tally.entries);
    tallies[id.x] = tally;
    for (var texel = 0u; texel < texel_count; texel++) {
        packed[tally.first_entry + texel] = texels[texel];
    }
    var place = tally.first_entry + texel_count;
    for (var slot = first; slot < end; slot++) {
        let key = atomicLoad(&rows.slots[slot].key);
        if key != 0u {
            packed[place] = Entry(key - 1u, f32(atomicLoad(&rows.slots[slot].sum)) / UNITS);
            place++;
        }
    }
    atomicAdd(&rows.finished_tiles, u32(is_finished));
}
