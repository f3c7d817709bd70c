// Draws the controls of controls.py from the browser's own inputs, so that keyboards and screen readers work.
import { change, events, isSettled, unconfirmed } from "./address.js"
import { element, setText } from "./dom.js"

const SWEEP_MS = 7000
const LONGEST_STEP_MS = 400
let groups = 0

// Each builder fills `box` and returns a function that shows a description and a value.
const BUILDERS = { slider, seed, menu, buttons: radios, tabs: radios, toggle, field }

function slider(box, { key, label, play, ends, mark }) {
  let stops = []
  let current = null
  const move = (index) => {
    range.value = index
    number.value = range.ariaValueText = current = stops[index]
    place(range, index)
    change(key, current)
  }
  const nearest = (value) => {
    const gaps = stops.map((stop) => Math.abs(stop - value))
    return gaps.indexOf(Math.min(...gaps))
  }
  const place = (target, index) => target.style.setProperty("--at", index / Math.max(1, stops.length - 1))
  const range = element("input", { type: "range", min: 0, ariaLabel: label })
  const number = textInput(key, { className: "number", inputMode: "decimal", ariaLabel: `${label}, exact value` })
  const player = play ? sweeper(range, label, move) : null
  range.oninput = () => {
    player?.stop()
    move(range.valueAsNumber)
  }
  const track = element("div", { className: "track" }, range)
  const reset = () => {
    player?.stop()
    change(key, null)
  }
  const marker = element("button", { className: "mark", ariaLabel: `${label}: ${mark}`, onclick: reset }, mark)
  if (mark) track.append(marker)
  if (ends) track.append(element("div", { className: "ends" }, ...ends.map((end) => element("span", {}, end))))
  box.append(
    element("div", { className: "row" }, element("span", { className: "label" }, label), number),
    element("div", { className: "row" }, ...(player ? [player.button] : []), track),
  )
  return (description, value) => {
    number.show(value)
    if (value !== current || description.stops !== stops.join(" ")) {
      stops = description.stops.split(" ")
      current = range.ariaValueText = value
      range.max = stops.length - 1
      range.value = nearest(value)
      place(range, range.value)
    }
    if (mark) place(marker, nearest(description.default))
  }
}

// Play takes a step only when the last is painted, and skips stops if it must to keep its pace.
function sweeper(range, label, move) {
  let timer = null
  const button = element("button", { className: "play", ariaLabel: `Play ${label}`, ariaPressed: "false" })
  const stop = () => {
    clearInterval(timer)
    button.ariaPressed = "false"
  }
  button.onclick = () => {
    if (button.ariaPressed === "true") return stop()
    button.ariaPressed = "true"
    if (range.value === range.max) move(0)
    const stepMs = Math.min(SWEEP_MS / range.max, LONGEST_STEP_MS)
    let last = performance.now()
    timer = setInterval(() => {
      if (!range.isConnected || range.value === range.max) return stop()
      const steps = Math.min(Math.floor((performance.now() - last) / stepMs), Math.ceil(range.max / 20))
      if (!steps || !isSettled()) return
      last = Math.max(last + steps * stepMs, performance.now() - stepMs)
      move(Math.min(range.valueAsNumber + steps, range.max))
    }, 10)
  }
  return { button, stop }
}

function textInput(key, properties) {
  let typing = false
  const input = element("input", { type: "text", autocomplete: "off", ...properties })
  input.oninput = () => (typing = true)
  input.onblur = () => (typing = false)
  input.onchange = () => {
    typing = false
    change(key, input.value.trim() || null)
  }
  input.show = (value) => {
    if (!typing && input.value !== value) input.value = value
  }
  return input
}

function seed(box, { key, label, high }) {
  const number = textInput(key, { className: "number", inputMode: "numeric", ariaLabel: label })
  const next = () => change(key, (number.value = String((Number(number.value) + 1) % (high + 1))))
  const button = element("button", { ariaLabel: `Next ${label.toLowerCase()}`, onclick: next }, "Next")
  box.append(element("div", { className: "row" }, element("span", { className: "label" }, label), button, number))
  return (_, value) => number.show(value)
}

function field(box, { key, label, placeholder }) {
  const input = textInput(key, { placeholder })
  box.append(element("label", {}, element("span", { className: "label" }, label), input))
  return (_, value) => input.show(value)
}

function menu(box, { key, label, options }) {
  const items = options.map(([value, text]) => element("option", { value }, text))
  const select = element("select", { ariaLabel: label, onchange: () => change(key, select.value) }, ...items)
  box.append(element("label", {}, element("span", { className: "label" }, label), select))
  return (_, value) => {
    if (select.value !== value) select.value = value
  }
}

function radios(box, { key, label, options, type }) {
  const name = `choice-${groups++}`
  const inputs = options.map(([value]) => element("input", { type: "radio", name, value, onchange: () => change(key, value) }))
  const items = options.map(([, text], index) => element("label", {}, inputs[index], element("span", {}, text)))
  if (type === "buttons") box.append(element("span", { className: "label" }, label))
  box.append(element("div", { role: "radiogroup", ariaLabel: label }, ...items))
  return (_, value) => inputs.forEach((input) => (input.checked = input.value === value))
}

function toggle(box, { key, label }) {
  const input = element("input", { type: "checkbox", role: "switch" })
  input.onchange = () => change(key, input.checked ? "1" : "0")
  box.append(element("label", { className: "row" }, element("span", { className: "label" }, label), input))
  return (_, value) => (input.checked = value === "1")
}

// Keeps the controls in `parent` in step with their descriptions. One that stays keeps its element, and so the
// focus and the pointer.
function controlList(parent) {
  let built = new Map()
  let descriptions = []
  const refresh = () => {
    for (const description of descriptions) {
      built.get(identity(description)).show(description, unconfirmed(description.key) ?? description.value)
    }
  }
  const identity = ({ value, stops, default: _, help, ...fixed }) => JSON.stringify(fixed)
  const build = (description) => {
    const box = element("div", { className: `control ${description.type}`, "data-control": description.key })
    return { box, show: BUILDERS[description.type](box, description) }
  }
  events.addEventListener("answered", refresh)
  return {
    update(given) {
      descriptions = given
      const wanted = new Map(given.map((one) => [identity(one), built.get(identity(one)) ?? build(one)]))
      for (const [name, { box }] of built) if (!wanted.has(name)) box.remove()
      built = wanted
      given.forEach((description, index) => {
        const { box } = built.get(identity(description))
        if (box.title !== description.help) box.title = description.help
        if (parent.children[index] !== box) parent.insertBefore(box, parent.children[index] ?? null)
      })
      refresh()
    },
    remove: () => events.removeEventListener("answered", refresh),
  }
}

export function createPanel(parent) {
  const boxes = [element("div", { className: "controls" }), element("div", { className: "controls" })]
  const [main, more] = boxes.map(controlList)
  const fold = element("details", {}, element("summary", {}, "More"), boxes[1])
  parent.append(element("div", { className: "panel" }, boxes[0], fold))
  return {
    update(content) {
      main.update(content.controls)
      more.update(content.more)
      fold.hidden = !boxes[1].children.length
    },
    remove: () => [main, more].forEach((list) => list.remove()),
  }
}

export function createHeading(parent) {
  const question = element("h1")
  const tabs = element("div")
  const list = controlList(tabs)
  parent.append(element("div", { className: "heading" }, question, tabs))
  return {
    update(content) {
      setText(question, content.question)
      list.update(content.controls)
    },
    remove: list.remove,
  }
}
