// The cameras of a figure's 3-D scenes: they stay put over a repaint, turn together, and follow the arrow keys.
const TURN = 0.15
const TURNS = { ArrowLeft: [TURN, 0], ArrowRight: [-TURN, 0], ArrowUp: [0, -TURN], ArrowDown: [0, TURN] }

const scenes = (plot) => Object.values(plot._fullLayout ?? {}).flatMap((part) => part?._scene ?? [])
const vector = ({ x, y, z }) => [x, y, z]

// Plotly notes a camera only when the pointer is released, so a repaint in mid-turn would throw it back.
export function keepCameras(plot, layout) {
  if (plot.layout?.uirevision !== layout.uirevision) return
  for (const scene of scenes(plot)) {
    if (layout[scene.id]) layout[scene.id].camera = scene.getCamera()
  }
}

export function steerCameras(plot) {
  const follow = (changes) => {
    const leader = scenes(plot).find((scene) => `${scene.id}.camera` in changes)
    if (!leader) return
    const { eye, center, up } = leader.getCamera()
    for (const scene of scenes(plot)) if (scene !== leader) scene.camera.lookAt(...[eye, center, up].map(vector))
  }
  plot.on("plotly_relayouting", follow)
  plot.on("plotly_relayout", follow)
  plot.addEventListener("keydown", (event) => {
    if (!TURNS[event.key] || !scenes(plot).length) return
    event.preventDefault()
    for (const scene of scenes(plot)) turn(scene, ...TURNS[event.key])
  })
}

function turn(scene, sideways, upwards) {
  const { eye, center } = scene.getCamera()
  const [x, y, z] = vector(eye).map((value, axis) => value - vector(center)[axis])
  const longitude = Math.atan2(y, x) + sideways
  const latitude = Math.max(-1.5, Math.min(1.5, Math.atan2(z, Math.hypot(x, y)) + upwards))
  const heading = [Math.cos(longitude) * Math.cos(latitude), Math.sin(longitude) * Math.cos(latitude), Math.sin(latitude)]
  const moved = heading.map((value, axis) => vector(center)[axis] + Math.hypot(x, y, z) * value)
  scene.camera.lookAt(moved, vector(center), [0, 0, 1])
}
