// Shadow rays, one to an invocation.

struct Query {
    origin: vec3f,
    far: f32,
    direction: vec3f,
}

struct Answer {
    share: vec3f,
    is_finished: u32,
}

@group(1) @binding(0) var<storage> queries: array<Query>;
@group(1) @binding(1) var<storage, read_write> answers: array<Answer>;

@compute @workgroup_size(WORKGROUP)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&queries) {
        let share = passing(queries[id.x]);
        answers[id.x] = Answer(share, u32(!is_walk_unfinished));
    }
}

fn passing(query: Query) -> vec3f {
    var ray = Ray(query.origin, query.direction, 0.0, 0.0, min(query.far, ENDLESS));
    var share = vec3f(1.0);
    for (var passed = 0u; passed < MOST_PANES; passed++) {
        let hit = nearest(ray);
        if hit.cosine == 0.0 {
            return share;
        }
        let material = material_of(hit);
        if !has_lobe(material, SPECULAR_TRANSMISSION) {
            break;
        }
        share *= materials[material].tint * specular_at(material, hit.cosine).x;
        ray = beyond(ray, hit);
    }
    return vec3f(0.0);
}
