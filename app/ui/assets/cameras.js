// The cameras of a figure's 3-D scenes: they stay put over a repaint, turn together, and can be moved by keys.
const TURN = 0.15
const FINE_TURN = 0.04
const ZOOM = 1.2
const DRIFT_MS = 30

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
  // A camera drifts on until the frame after the pointer's last move.
  plot.on("plotly_relayout", (changes) => setTimeout(() => requestAnimationFrame(() => follow(changes)), DRIFT_MS))
}

export function moveCameras(plot, [right, down], inwards, finely) {
  const turn = finely ? FINE_TURN : TURN
  for (const scene of scenes(plot)) move(scene, -turn * right, turn * down, ZOOM ** -inwards)
}

// Where on the screen the first scene's camera looks.
export const sceneBox = (plot) => scenes(plot)[0].container.getBoundingClientRect()

// The point of the first trace that faces the camera, as Plotly would report a click on it.
export function facingPoint(plot) {
  const [{ x, y, z }, eye] = [plot._fullData[0], scenes(plot)[0].getCamera().eye]
  const nearness = Array.from(x, (_, index) => x[index] * eye.x + y[index] * eye.y + z[index] * eye.z)
  const index = nearness.indexOf(Math.max(...nearness))
  return { curveNumber: 0, pointNumber: index, x: x[index], y: y[index], z: z[index] }
}

function move(scene, sideways, upwards, scale) {
  const { eye, center } = scene.getCamera()
  const [x, y, z] = vector(eye).map((value, axis) => value - vector(center)[axis])
  const longitude = Math.atan2(y, x) + sideways
  const latitude = Math.max(-1.5, Math.min(1.5, Math.atan2(z, Math.hypot(x, y)) + upwards))
  const heading = [Math.cos(longitude) * Math.cos(latitude), Math.sin(longitude) * Math.cos(latitude), Math.sin(latitude)]
  const moved = heading.map((value, axis) => vector(center)[axis] + scale * Math.hypot(x, y, z) * value)
  scene.camera.lookAt(moved, vector(center), [0, 0, 1])
}
