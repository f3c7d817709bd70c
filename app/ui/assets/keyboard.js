// A cursor that the keys move over a chart. It sends a pointer's events, so Plotly and gestures.js need no keys of their own.
import { facingPoint, moveCameras, sceneBox } from "./cameras.js"
import { element, setText } from "./dom.js"

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }
const ZOOMS = { "+": 1, "=": 1, "-": -1 }
const STEP_PX = 12
const FINE_STEP_PX = 2
const NOTCHES = 4 // Plotly zooms by a tenth for each notch of a wheel.

export function watchKeys(area, plot, gestures, resetView, click) {
  const cursor = element("div", { className: "cursor" })
  const hint = element("div", { className: "hint" })
  area.append(hint, cursor)
  const held = new Set()
  let share = null // The cursor's place, as shares of the area's width and height.
  let under = null
  let pen = null // While it is down: whether gestures.js has taken the press, and a handle on its listener.

  const isSpatial = () => "scene" in plot._fullLayout
  const zooms = () => Object.values(plot._fullLayout._plots).some((on) => !on.xaxis.fixedrange || !on.yaxis.fixedrange)

  function pointer() {
    const box = area.getBoundingClientRect()
    const [clientX, clientY] = [box.left + share[0] * box.width, box.top + share[1] * box.height].map(Math.round)
    return { clientX, clientY, buttons: pen ? 1 : 0, bubbles: true, cancelable: true, view: window }
  }

  function place(x, y) {
    const box = area.getBoundingClientRect()
    share = [(x - box.left) / box.width, (y - box.top) / box.height].map((part) => Math.max(0, Math.min(1, part)))
    Object.assign(cursor.style, { left: `${100 * share[0]}%`, top: `${100 * share[1]}%` })
  }

  function moveTo(x, y) {
    place(x, y)
    cursor.scrollIntoView({ block: "nearest" })
    send("move")
  }

  const middle = (box) => [box.left + box.width / 2, box.top + box.height / 2]
  const centre = () => moveTo(...middle((plot.querySelector(".nsewdrag") ?? plot).getBoundingClientRect()))

  // As in a browser, a press that the pointer's listeners cancel is followed by no mouse events.
  function send(action) {
    const at = pointer()
    const target = document.elementsFromPoint(at.clientX, at.clientY).find((one) => plot.contains(one)) ?? plot
    if (target !== under) leave()
    under = target
    const passed = target.dispatchEvent(new PointerEvent(`pointer${action}`, at))
    if (action === "down") pen.taken = !passed
    // Plotly covers the page while it follows a press, so that nothing is hovered.
    const heard = pen && action !== "down" ? document.body : target
    if (!pen?.taken) heard.dispatchEvent(new MouseEvent(`mouse${action}`, action === "up" ? { ...at, buttons: 0 } : at))
  }

  const leave = () => under?.dispatchEvent(new MouseEvent("mouseout", { bubbles: true }))

  function press() {
    pen = { listening: new AbortController() }
    // The real pointer must not join in the line.
    const options = { capture: true, signal: pen.listening.signal }
    addEventListener("pointermove", (event) => event.isTrusted && lift(), options)
    cursor.classList.add("down")
    send("down")
  }

  function lift() {
    if (!pen) return
    pen.listening.abort()
    send("up")
    pen = null
    cursor.classList.remove("down")
  }

  // Arrows that are held together make a diagonal.
  function step(pixels) {
    const { clientX, clientY } = pointer()
    const along = (axis) => pixels * [...held].reduce((sum, key) => sum + ARROWS[key][axis], 0)
    moveTo(clientX + along(0), clientY + along(1))
  }

  // The real wheel scrolls the page, so Plotly may listen only to this one.
  function zoom(inwards) {
    send("move")
    plot._context._scrollZoom.cartesian = true
    for (let notch = 0; notch < NOTCHES; notch++) {
      under.dispatchEvent(new WheelEvent("wheel", { ...pointer(), deltaY: -100 * inwards }))
    }
    plot._context._scrollZoom.cartesian = false
  }

  function act({ key, shiftKey, repeat }) {
    if (key === "Escape") {
      lift()
      if (!isSpatial()) centre()
      return resetView()
    }
    if (isSpatial() && key === "Enter") return repeat || click(facingPoint(plot))
    if (isSpatial()) return moveCameras(plot, ARROWS[key] ?? [0, 0], ZOOMS[key] ?? 0, shiftKey)
    if (!share) centre()
    if (key in ARROWS) {
      held.add(key)
      step(shiftKey ? FINE_STEP_PX : STEP_PX)
    } else if (key in ZOOMS) {
      if (!pen && zooms()) zoom(ZOOMS[key])
    } else if (!repeat) {
      if (pen) return lift()
      press()
      if (key === "Enter") lift()
    }
  }

  function stop() {
    held.clear()
    lift()
    leave()
  }

  plot.addEventListener("keydown", (event) => {
    const ours = event.key in ARROWS || event.key in ZOOMS || [" ", "Enter", "Escape"].includes(event.key)
    if (!ours || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    act(event)
  })
  plot.addEventListener("keyup", (event) => held.delete(event.key))
  plot.addEventListener("focus", () => plot.matches(":focus-visible") && !share && !isSpatial() && centre())
  plot.addEventListener("blur", stop)

  function uses() {
    const clicks = gestures().includes("click")
    if (isSpatial()) return ["Arrows turn (Shift: finely)", ...(clicks ? ["Enter clicks at the ring"] : []), "+ − zoom · Esc resets"]
    const stroke = gestures().find((kind) => kind !== "click")
    const offered = [
      clicks && "Enter clicks",
      stroke && `Space starts and ends a ${stroke === "draw" ? "line" : stroke}`,
      zooms() && "+ − zoom · Esc resets",
    ].filter(Boolean)
    return offered.length || plot._fullLayout.hovermode ? ["Arrows move (Shift: finely)", ...offered] : []
  }

  return {
    // After a repaint. Tab skips a chart on which the keys can do nothing.
    refresh() {
      const text = uses().join(" · ")
      setText(hint, text)
      plot.ariaDescription = text
      plot.tabIndex = text ? 0 : -1
      // In 3-D the cursor stays in the middle, and the scene turns under it.
      cursor.hidden = isSpatial() && !gestures().includes("click")
      if (isSpatial() && !cursor.hidden) place(...middle(sceneBox(plot)))
    },
    stop,
  }
}
