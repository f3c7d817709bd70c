// Draws the charts of charts.py with Plotly.react, which repaints in place.
import { report, whilePainting } from "./address.js"
import { keepCameras, steerCameras } from "./cameras.js"
import { asset, element, load, setText } from "./dom.js"
import { watchGestures } from "./gestures.js"
import { watchKeys } from "./keyboard.js"

const plotlyLoaded = load("script", { src: asset("plotly/plotly.min.js") })
const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset", plotGlPixelRatio: devicePixelRatio }

export function createChart(parent) {
  let content = null
  let wanted = null
  let painted = null
  let painting = false
  let removed = false
  let resets = 0
  let box = null // Kept, because asking for it would lay the page out at every repaint.

  const title = element("div", { className: "title" })
  const plot = element("div", { className: "plot", role: "application", ariaRoleDescription: "chart" })
  const caption = element("span")
  const offer = (label, title, onclick) => element("button", { className: "quiet", title, onclick }, label)
  const offers = element(
    "span",
    { className: "offers" },
    offer("Data", "Download the numbers as CSV", () => report(content.key, "data")),
    offer("Image", "Download the picture as PNG", () => Plotly.downloadImage(plot, imageOptions())),
    offer("Python", "Show code that gives these numbers", () => report(content.key, "code")),
  )
  const imageOptions = () => ({ filename: content.key, scale: 2, ...box })
  const area = element("div", { className: "area" }, plot)
  const figure = element("figure", { className: "chart" }, title, area, element("figcaption", {}, offers, caption))
  parent.append(figure)
  const gestures = watchGestures(area, plot, () => content)
  const keys = watchKeys(area, plot, () => content.gestures, resetView, gestures.click)

  // A new revision makes Plotly forget the user's zoom and camera.
  function resetView() {
    resets += 1
    repaint()
  }

  // What Plotly is to draw, as text: equal text needs no repaint.
  function describe() {
    const style = getComputedStyle(figure)
    const layout = { template: content.template, ...content.figure.layout }
    layout.uirevision = `${layout.uirevision} ${resets}`
    const size = Math.round(parseFloat(style.fontSize) * 0.9)
    layout.font = { size, ...layout.font }
    for (const axis of ["xaxis", "yaxis"]) content.template.layout[axis].title.font = { size: layout.font.size }
    Object.assign(layout, box)
    if (content.gestures.includes("lasso")) layout.dragmode ??= "lasso"
    return JSON.stringify({ data: content.figure.data, layout })
      .replaceAll(content.ink, style.getPropertyValue("--st-text-color"))
      .replaceAll(content.paper, style.getPropertyValue("--st-background-color"))
  }

  function repaint() {
    if (removed || !box?.width) return
    wanted = describe()
    if (painting || wanted === painted) return
    painting = true
    whilePainting(async () => {
      try {
        await plotlyLoaded
        while (painted !== wanted && !removed) {
          await gestures.lassoReleased()
          painted = wanted
          const { data, layout } = JSON.parse(painted)
          keepCameras(plot, layout)
          await Plotly.react(plot, data, layout, CONFIG)
          if (removed) return Plotly.purge(plot)
          if (!figure.dataset.paints) {
            gestures.attach()
            steerCameras(plot)
          }
          keys.refresh()
          figure.dataset.paints = Number(figure.dataset.paints ?? 0) + 1
        }
      } finally {
        painting = false
      }
    })
  }

  const resizing = new ResizeObserver(([{ contentRect }]) => {
    box = { width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) }
    repaint()
  })
  resizing.observe(area)

  return {
    update(given) {
      content = given
      figure.dataset.chart = content.key
      figure.dataset.gestures = content.gestures.join(" ")
      const fixed = content.height > 0
      figure.classList.toggle("filling", !fixed)
      area.style.setProperty("--leave", `${fixed ? 0 : -content.height}px`)
      area.style.height = fixed ? `${content.height}px` : ""
      setText(title, content.title)
      setText(caption, content.caption)
      plot.ariaLabel = content.title || content.caption
      if (figure.dataset.paints) keys.refresh()
      repaint()
    },
    remove() {
      removed = true
      resizing.disconnect()
      keys.stop()
      // Frees the WebGL context, of which a browser has few.
      if (painted && !painting) Plotly.purge(plot)
    },
  }
}
