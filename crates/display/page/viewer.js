const element = (id) => document.getElementById(id);
const viewer = element("viewer");

function unpack(id) {
  const bytes = Uint8Array.from(atob(element(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

document.head.append(Object.assign(document.createElement("script"), { text: await unpack("library").text() }));

const buffer = await unpack("mesh").arrayBuffer();
const [vertices, triangles] = [Number(viewer.dataset.vertices), Number(viewer.dataset.triangles)];
const [x, y, z, lux] = [0, 1, 2, 3].map((n) => new Float32Array(buffer, 4 * n * vertices, vertices));
const [i, j, k] = [0, 1, 2].map((n) => new Uint32Array(buffer, 16 * vertices + 4 * n * triangles, triangles));
const bytes = new Uint8Array(buffer, 16 * vertices + 12 * triangles);
const vertexcolor = Array.from(lux, (_, n) => `rgb(${bytes.subarray(3 * n, 3 * n + 3)})`);

// The light is in the colours already, so the viewer adds none.
const surface = { type: "mesh3d", x, y, z, i, j, k, hoverinfo: "none", lighting: { ambient: 1, diffuse: 0, specular: 0, fresnel: 0 } };

function falseColour() {
  const { limits, colours } = JSON.parse(viewer.dataset.scale);
  const logs = limits.map(Math.log10);
  const [cmin, cmax] = [logs[0] - 0.25, logs.at(-1) + 0.25];
  const edges = [cmin, ...logs, cmax].map((edge) => (edge - cmin) / (cmax - cmin));
  return {
    intensity: lux.map((value) => Math.log10(Math.max(value, 1e-6))),
    cmin,
    cmax,
    colorscale: colours.flatMap((colour, band) => [[edges[band], colour], [edges[band + 1], colour]]),
    colorbar: { title: { text: "lx" }, tickvals: logs, ticktext: limits.map((limit) => Number(limit.toPrecision(3))) },
  };
}

const extent = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
const extents = Object.entries({ x, y, z }).map(([axis, values]) => [axis, extent(values)]);
const longest = Math.max(...extents.map(([, [low, high]]) => high - low));

function draw() {
  const scene = { aspectmode: "manual", aspectratio: {}, camera: viewer.layout?.scene.camera ?? { eye: { x: -0.75, y: -1.15, z: 1.35 } } };
  for (const [axis, [low, high]] of extents) {
    // What lies outside an axis's range is not drawn, and that makes the section.
    const size = (high - low + 0.02) * (axis === element("axis").value ? element("section").value / 100 : 1);
    scene[`${axis}axis`] = { range: [low - 0.01, low - 0.01 + size], visible: false, showspikes: false };
    scene.aspectratio[axis] = (1.7 * size) / longest;
  }
  const isFalse = element("false-colour").checked;
  const trace = { ...surface, uid: isFalse ? "false" : "real", ...(isFalse ? falseColour() : { vertexcolor }) };
  const layout = { scene, margin: { l: 0, r: 0, t: 0, b: 0 }, paper_bgcolor: "#f1f2f4" };
  return Plotly.react(viewer, [trace], layout, { displayModeBar: false, responsive: true });
}

await draw();
element("controls").onchange = draw;
viewer.on("plotly_hover", ({ points: [point] }) => {
  element("reading").value = `${Number(lux[point.pointNumber].toPrecision(3))} lx`;
});
viewer.dataset.ready = "true";
