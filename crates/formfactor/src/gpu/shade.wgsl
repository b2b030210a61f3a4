// Shadow rays, one to an invocation.

struct Query {
    origin: vec3f,
    far: f32,
    direction: vec3f,
}

struct Answer {
    share: vec3f,
    // The last pane with a shading group, or else the first. It is written with `CLEAR` set, which marks the ray as finished.
    pane: u32,
}

// The plane that the rays must be mirrored in once, or all zeros.
@group(1) @binding(0) var<uniform> mirror: vec4f;
@group(1) @binding(1) var<storage> queries: array<Query>;
@group(1) @binding(2) var<storage, read_write> answers: array<Answer>;

@compute @workgroup_size(WORKGROUP)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&queries) {
        let answer = passing(queries[id.x]);
        answers[id.x] = Answer(answer.share, select(answer.pane | CLEAR, 0u, is_walk_unfinished));
    }
}

fn passing(query: Query) -> Answer {
    var ray = Ray(query.origin, query.direction, 0.0, 0.0, min(query.far, ENDLESS));
    var answer = Answer(vec3f(1.0), NONE);
    var needs_mirror = any(mirror.xyz != vec3f(0.0));
    for (var passed = 0u; passed < MOST_PANES; passed++) {
        let hit = nearest(ray);
        if hit.cosine == 0.0 {
            return Answer(answer.share * f32(!needs_mirror), answer.pane);
        }
        let material = material_of(hit);
        let point = ray.origin + (hit.depth - uncertainty(ray, hit)) * ray.direction;
        if has_lobe(material, SPECULAR_TRANSMISSION) {
            let pane = select(answer.pane, facet_of(hit), answer.pane == NONE || labels[hit.slot].shading_group > 0u);
            answer = Answer(answer.share * materials[material].tint * specular_at(material, hit.cosine).x, pane);
            ray = beyond(ray, hit);
        } else if needs_mirror && has_lobe(material, SPECULAR_REFLECTION) && lies_in_mirror(hit, point) {
            answer.share *= specular_at(material, hit.cosine).y;
            ray = Ray(point, reflect(ray.direction, mirror.xyz), 0.0, 0.0, ray.far - hit.depth);
            needs_mirror = false;
        } else {
            break;
        }
    }
    return Answer(vec3f(0.0), NONE);
}

fn lies_in_mirror(hit: Hit, point: vec3f) -> bool {
    let is_parallel = abs(dot(mirror.xyz, facets[hit.slot].plane.xyz)) > PARALLEL;
    return is_parallel && abs(dot(mirror, vec4f(point, 1.0))) < IN_PLANE_M;
}
