// The browser's half of address.py. One message is on its way at a time, and what the user does meanwhile is merged
// into the next, so the newest value wins and no queue builds up.
import { element, shareTheme } from "./dom.js"
import { showReply } from "./replies.js"

const STALE_AFTER_MS = 250
const URL_EVERY_MS = 350 // Safari refuses more than 100 changes of the URL in 30 seconds.
const root = document.documentElement

let link = null // The open page: its name, path and query, and how to reach the server.
let waiting = null // The next message.
let sent = null // The message whose answer is not yet painted.
let answered = true
let paints = 0
let serial = 0
let staleTimer = null
let urlTimer = null
const touched = new Set() // The controls that were moved on this page. A run's live settings are not in the URL.

export const events = new EventTarget()

export function change(key, text) {
  touched.add(key)
  draft().changes[key] = text
  advance()
}

// `merge` joins this event's detail with that of an earlier one that has not been sent.
export function report(chart, kind, detail, merge = (_, newer) => newer) {
  const queued = draft().events
  const earlier = queued.find((event) => event.chart === chart && event.kind === kind)
  if (earlier) earlier.detail = merge(earlier.detail, detail)
  else queued.push({ chart, kind, detail })
  advance()
}

// The value that the user has given a control, until the server has seen it.
export const unconfirmed = (key) => waiting?.changes[key] ?? sent?.changes[key]

export const isSettled = () => link !== null && !waiting && !sent && paints === 0

export async function whilePainting(paint) {
  paints += 1
  mark()
  try {
    await paint()
  } finally {
    paints -= 1
    advance()
  }
}

function draft() {
  return (waiting ??= { changes: {}, events: [], whole: false })
}

function advance() {
  if (answered && paints === 0) {
    sent = null
    clearTimeout(staleTimer)
    root.classList.remove("stale")
    if (waiting && link) send()
    events.dispatchEvent(new Event("answered"))
  }
  mark()
}

function send() {
  const query = new URLSearchParams(waiting.whole ? location.search : link.query)
  for (const [key, text] of Object.entries(waiting.changes)) {
    if (text === null) query.delete(key)
    else query.set(key, text)
  }
  sent = { ...waiting, serial: ++serial, query: query.toString() }
  waiting = null
  answered = false
  staleTimer = setTimeout(() => root.classList.add("stale"), STALE_AFTER_MS)
  link.post(sent)
}

function mark() {
  const state = isSettled() ? link.page : ""
  if (root.dataset.settled !== state) root.dataset.settled = state
}

function writeUrl() {
  if (urlTimer || !link || link.path !== location.pathname || location.search.slice(1) === link.query) return
  history.replaceState(history.state, "", link.path + (link.query && `?${link.query}`))
  urlTimer = setTimeout(() => {
    urlTimer = null
    writeUrl()
  }, URL_EVERY_MS)
}

// Streamlit opens the page that the URL names, as it does after the Back button. A redirect leaves no entry behind.
function leave(destination, asked) {
  const url = new URL(destination, location.href)
  if (url.pathname === location.pathname) return
  history[asked ? "pushState" : "replaceState"](null, "", url)
  unlink()
  dispatchEvent(new PopStateEvent("popstate"))
}

function unlink() {
  link = waiting = sent = null
  answered = true
  advance()
}

const presenting = () => root.classList.contains("presenting")

// Presenting starts with the tabs, the first control of each panel, and those that the user has moved.
function togglePresenting() {
  if (!link) return
  const moved = new Set([...new URLSearchParams(link.query).keys(), ...touched])
  const leads = ".heading .control, .panel > .controls > :first-child"
  const kept = [...document.querySelectorAll(".control")].filter((one) => one.matches(leads) || moved.has(one.dataset.control))
  const named = kept.map((one) => one.dataset.control)
  change("present", presenting() ? null : named.join(","))
}

const presentButton = element("button", { className: "present quiet", onclick: togglePresenting })
document.body.append(presentButton)

addEventListener("popstate", () => {
  if (link?.path !== location.pathname) return
  draft().whole = true
  advance()
})

export function createAddress(parent) {
  let shown = null
  let page = null
  return {
    update(content, component) {
      shareTheme(parent)
      if (content.destination) return leave(content.destination, content.serial > 0)
      if (link && link.page !== content.page) waiting = sent = null
      if (link?.page !== content.page) touched.clear()
      page = content.page
      const post = (message) => component.setStateValue("message", message)
      link = { page, query: content.query, path: location.pathname, post }
      root.classList.toggle("presenting", new URLSearchParams(content.query).has("present"))
      presentButton.textContent = presenting() ? "Stop presenting" : "Present"
      // A change of theme draws the same data again.
      if (shown !== component.data) content.replies.forEach(showReply)
      shown = component.data
      answered = !sent || content.serial === sent.serial
      if (answered) writeUrl()
      advance()
    },
    remove() {
      if (link?.page === page) unlink()
    },
  }
}
