// Reports the gestures of gestures.py, and shows the image of the point under the pointer.
import { events, isSettled, report } from "./address.js"
import { element } from "./dom.js"

const CLICK_SLACK_PX = 4
const isSpatial = (point) => "scene" in point.fullData

export function watchGestures(area, plot, content) {
  const wants = (kind) => content().gestures.includes(kind)
  const send = (kind, detail, merge) => wants(kind) && report(content().key, kind, detail, merge)
  const picture = element("img", { className: "hovered", alt: "", hidden: true })
  const ink = element("canvas", { className: "ink" })
  area.append(picture, ink)
  let hovered = null
  let released = Promise.resolve()

  const click = (point) => {
    const place = [point.x, point.y, point.z].filter((value) => value !== undefined)
    send("click", { trace: point.curveNumber, index: point.pointNumber, point: place })
  }

  function attach() {
    plot.on("plotly_hover", ({ points, event }) => {
      hovered = points[0]
      const source = content().images[hovered.customdata?.[0] ?? hovered.customdata]
      picture.hidden = !source || !event
      if (picture.hidden) return
      const box = area.getBoundingClientRect()
      picture.src = source
      picture.style.left = `${event.clientX - box.left}px`
      picture.style.top = `${event.clientY - box.top}px`
    })
    plot.on("plotly_unhover", () => {
      hovered = null
      picture.hidden = true
    })
    plot.on("plotly_click", ({ points }) => isSpatial(points[0]) || click(points[0]))
    const lasso = (points) => {
      const indices = plot.data.map(() => [])
      for (const point of points) indices[point.curveNumber].push(point.pointIndex)
      send("lasso", { indices })
    }
    plot.on("plotly_selected", (selection) => selection?.lassoPoints && lasso(selection.points))
    plot.on("plotly_deselect", () => lasso([]))
  }

  area.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || !plot._fullLayout) return
    const axes = axesAt(plot, down)
    if (axes && (wants("drag") || wants("draw"))) {
      down.preventDefault()
      if (down.isTrusted) area.setPointerCapture(down.pointerId)
      return wants("drag") ? drag(down, axes) : draw(down, axes)
    }
    if (wants("lasso")) released = new Promise((done) => follow(() => {}, () => setTimeout(done, 50)))
    // In 3-D, Plotly calls the start of every turn a click.
    const still = (up) => Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < CLICK_SLACK_PX
    if (!axes) follow(() => {}, (up) => still(up) && hovered && isSpatial(hovered) && click(hovered))
  }, { capture: true })

  function drag(down, axes) {
    let previous = axes.toData(down)
    const grabbed = nearestMarker(plot, axes, down)
    const step = (done) => (event) => {
      const point = axes.toData(event)
      const detail = { previous, point, ...grabbed, shift: event.shiftKey, done }
      send("drag", detail, (older, newer) => (older.done ? newer : { ...newer, previous: older.previous }))
      previous = point
    }
    follow(step(false), step(true))
  }

  // The line is inked here at once, and wiped when the server's figure has taken it in.
  function draw(down, axes) {
    const box = area.getBoundingClientRect()
    if (ink.width !== area.clientWidth) Object.assign(ink, { width: area.clientWidth, height: area.clientHeight })
    const pen = ink.getContext("2d")
    Object.assign(pen, { lineWidth: 5, lineCap: "round", lineJoin: "round", strokeStyle: getComputedStyle(area).color })
    pen.beginPath()
    const line = []
    const extend = (event) => {
      line.push(axes.toData(event))
      pen.lineTo(event.clientX - box.left, event.clientY - box.top)
      pen.stroke()
    }
    const wipe = () => {
      if (!isSettled()) return
      pen.clearRect(0, 0, ink.width, ink.height)
      events.removeEventListener("answered", wipe)
    }
    extend(down)
    follow(extend, () => {
      send("draw", { lines: [line] }, (older, newer) => ({ lines: [...older.lines, ...newer.lines] }))
      events.addEventListener("answered", wipe)
    })
  }

  // A repaint would cut a lasso short.
  return { attach, click, lassoReleased: () => released }
}

function follow(move, release) {
  const following = new AbortController()
  const end = (event) => {
    following.abort()
    release(event)
  }
  const options = { signal: following.signal, capture: true }
  addEventListener("pointermove", move, options)
  addEventListener("pointerup", end, options)
  addEventListener("pointercancel", end, options)
}

// The 2-D axes under the pointer, as they are now: a drag keeps its scale even if the figure's range moves.
function axesAt(plot, event) {
  const box = plot.getBoundingClientRect()
  for (const { xaxis, yaxis } of Object.values(plot._fullLayout._plots ?? {})) {
    const [x, y] = [xaxis, yaxis].map(({ _offset, _length, _m, _b, l2d, _id }) => ({ _offset, _length, _m, _b, l2d, _id }))
    const pixels = ({ clientX, clientY }) => [clientX - box.left - x._offset, clientY - box.top - y._offset]
    const [across, down] = pixels(event)
    if (across < 0 || across > x._length || down < 0 || down > y._length) continue
    const toData = (at) => pixels(at).map((pixel, i) => [x, y][i].l2d((pixel - [x, y][i]._b) / [x, y][i]._m))
    return { xaxis, yaxis, pixels, toData }
  }
  return null
}

function nearestMarker(plot, { xaxis, yaxis, pixels }, event) {
  const [across, down] = pixels(event)
  let nearest = { trace: null, index: null }
  let least = Infinity
  for (const trace of plot._fullData) {
    if (!trace.mode?.includes("markers") || trace.xaxis !== xaxis._id || trace.yaxis !== yaxis._id) continue
    for (let index = 0; index < (trace.x?.length ?? 0); index++) {
      const distance = Math.hypot(xaxis.d2p(trace.x[index]) - across, yaxis.d2p(trace.y[index]) - down)
      if (distance < least) [least, nearest] = [distance, { trace: trace.index, index }]
    }
  }
  return nearest
}
