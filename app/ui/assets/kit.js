// Streamlit calls `render` whenever a component's data or the theme changes.
import { createAddress } from "./address.js"
import { createChart } from "./chart.js"
import { createHeading, createPanel } from "./controls.js"
import { asset, load } from "./dom.js"
import { createLesson } from "./lesson.js"
import { createWatch } from "./watch.js"

await load("link", { rel: "stylesheet", href: asset("kit.css") })

const CREATORS = {
  address: createAddress,
  chart: createChart,
  heading: createHeading,
  lesson: createLesson,
  panel: createPanel,
  watch: createWatch,
}
const views = new WeakMap()
const decoder = new TextDecoder()

export function render(component) {
  const parent = component.parentElement
  const content = parse(decoder.decode(component.data))
  if (!views.has(parent)) views.set(parent, CREATORS[content.kind](parent))
  const view = views.get(parent)
  view.update(content, component)
  // Streamlit also cleans up after a call that newer data overtook while this script was loading.
  return () => parent.isConnected || view.remove?.()
}

// Python writes NaN and Infinity, which JSON lacks. Plotly reads null as a gap.
function parse(text) {
  try {
    return JSON.parse(text)
  } catch {
    return JSON.parse(text.replace(/"(?:[^"\\]|\\.)*"|(-?Infinity|NaN)/g, (all, odd) => (odd ? "null" : all)))
  }
}
