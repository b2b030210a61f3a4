// The model, and the walk of one ray through its BVH.

struct Node {
    // The low and the high corner of four children.
    boxes: array<vec4f, 6>,
    links: vec4u,
    orders: vec4u,
}

struct Facet {
    plane: vec4f,
    u: vec4f,
    v: vec4f,
    far_edges: vec4f,
}

struct Label {
    facet: u32,
    materials: array<u32, 2>,
    fronts_outdoors: u32,
}

struct Scattering {
    tint: vec3f,
    lobes: u32,
    transmitted_share: f32,
    emitter_column: u32,
    gloss: vec2f,
    table: vec2u,
    curve: array<vec2f, CURVE_STEPS + 1>,
    filter_after: array<u32, MOST_TINTS>,
}

@group(0) @binding(0) var<storage> nodes: array<Node>;
@group(0) @binding(1) var<storage> facets: array<Facet>;
@group(0) @binding(2) var<storage> labels: array<Label>;
@group(0) @binding(3) var<storage> materials: array<Scattering>;

struct Ray {
    origin: vec3f,
    direction: vec3f,
    near: f32,
    // Glass counts only from here.
    near_clear: f32,
    far: f32,
}

struct Hit {
    slot: u32,
    depth: f32,
    // Negative on a facet's front, and 0 where none was hit.
    cosine: f32,
}

// Three for each level of the tree.
const STACK = 96u;
const MISSED = 1e30;

var<private> is_walk_unfinished: bool;

fn nearest(ray: Ray) -> Hit {
    var hit = Hit(0u, ray.far, 0.0);
    let is_negative = ray.direction < vec3f(0.0);
    let inverse = select(vec3f(1.0), vec3f(-1.0), is_negative) / max(abs(ray.direction), vec3f(1e-9));
    let octant = dot(vec3u(is_negative), vec3u(1u, 2u, 4u));
    var links: array<u32, STACK>;
    var entries: array<f32, STACK>;
    var waiting = 1u;
    while waiting > 0u && waiting + 3u <= STACK {
        waiting--;
        let link = links[waiting];
        if entries[waiting] >= hit.depth {
            continue;
        }
        if (link & LEAF) != 0u {
            let first = (link & ~LEAF) >> 3u;
            for (var slot = first; slot < first + (link & 7u); slot++) {
                hit = nearer(ray, slot, hit);
            }
            continue;
        }
        let boxes = nodes[link].boxes;
        let children = nodes[link].links;
        let order = nodes[link].orders[octant / 4u] >> (8u * (octant % 4u));
        let into = vec4f(
            entry(ray, inverse, boxes[0].xyz, vec3f(boxes[0].w, boxes[1].xy), hit.depth),
            entry(ray, inverse, vec3f(boxes[1].zw, boxes[2].x), boxes[2].yzw, hit.depth),
            entry(ray, inverse, boxes[3].xyz, vec3f(boxes[3].w, boxes[4].xy), hit.depth),
            entry(ray, inverse, vec3f(boxes[4].zw, boxes[5].x), boxes[5].yzw, hit.depth),
        );
        for (var place = 0u; place < 4u; place++) {
            let child = (order >> (2u * place)) & 3u;
            if into[child] < MISSED {
                links[waiting] = children[child];
                entries[waiting] = into[child];
                waiting++;
            }
        }
    }
    is_walk_unfinished |= waiting > 0u;
    return hit;
}

// Where a ray enters a box.
fn entry(ray: Ray, inverse: vec3f, low: vec3f, high: vec3f, far: f32) -> f32 {
    let a = (low - ray.origin) * inverse;
    let b = (high - ray.origin) * inverse;
    let enters = min(a, b);
    let leaves = max(a, b);
    let first = max(max(enters.x, enters.y), max(enters.z, ray.near));
    return select(MISSED, first, first <= min(min(leaves.x, leaves.y), min(leaves.z, far)));
}

fn nearer(ray: Ray, slot: u32, hit: Hit) -> Hit {
    let plane = facets[slot].plane;
    let cosine = dot(plane.xyz, ray.direction);
    let depth = -dot(plane, vec4f(ray.origin, 1.0)) / cosine;
    if cosine == 0.0 || depth <= ray.near || depth >= hit.depth {
        return hit;
    }
    let point = vec4f(ray.origin + depth * ray.direction, 1.0);
    let uv = vec2f(dot(facets[slot].u, point), dot(facets[slot].v, point));
    let edges = facets[slot].far_edges;
    let covers = min(uv.x, uv.y) >= 0.0 && max(dot(edges.xy, uv), dot(edges.zw, uv)) <= 1.0;
    if covers && (depth > ray.near_clear || (labels[slot].facet & CLEAR) == 0u) {
        return Hit(slot, depth, cosine);
    }
    return hit;
}

fn facet_of(hit: Hit) -> u32 {
    return labels[hit.slot].facet & ~CLEAR;
}

fn material_of(hit: Hit) -> u32 {
    return labels[hit.slot].materials[u32(hit.cosine > 0.0)];
}

// How far along the ray its hit is uncertain.
fn uncertainty(ray: Ray, hit: Hit) -> f32 {
    let origin = abs(ray.origin);
    let reach = max(max(origin.x, origin.y), origin.z) + hit.depth;
    return (reach * UNCERTAIN_PER_M + UNCERTAIN_M) / max(abs(hit.cosine), GRAZING);
}

// The same ray, going on beyond the pane that it hit.
fn beyond(ray: Ray, hit: Hit) -> Ray {
    let margin = uncertainty(ray, hit);
    return Ray(ray.origin, ray.direction, max(hit.depth - margin, ray.near), hit.depth + margin, ray.far);
}

fn has_lobe(material: u32, lobe: u32) -> bool {
    return (materials[material].lobes & lobe) != 0u;
}

// The shares of light that the specular lobes transmit and reflect.
fn specular_at(material: u32, cosine: f32) -> vec2f {
    let place = abs(cosine) * f32(CURVE_STEPS);
    let low = min(u32(place), CURVE_STEPS - 1u);
    return mix(materials[material].curve[low], materials[material].curve[low + 1u], place - f32(low));
}
