// The card of teaching.py.
import { change, report } from "./address.js"
import { element } from "./dom.js"

// Whether the keyboard was in the card, which a step on another page replaces.
let focused = false

export function createLesson(parent) {
  const card = element("section", { className: "lesson", ariaLabel: "Lesson", ariaLive: "polite" })
  card.onclick = () => (focused = true)
  parent.append(card)
  let shown = null
  return {
    update(content) {
      if (shown === JSON.stringify(content)) return
      const wasAnswered = card.querySelector(".onward")
      shown = JSON.stringify(content)
      card.replaceChildren(heading(content), ...("guess" in content ? answer(content) : question(content)))
      // Captions say what to notice, which would give the answer away.
      document.documentElement.classList.toggle("predicting", !("guess" in content))
      const flipped = wasAnswered && card.querySelector(".flip")
      if (focused) (flipped || card.querySelector(".onward, .choice")).focus({ preventScroll: true })
      focused = false
    },
    remove() {
      if (!document.querySelector(".lesson")) document.documentElement.classList.remove("predicting")
    },
  }
}

const button = (press, label, properties) =>
  element("button", { onclick: () => report("lesson", "press", press), ...properties }, label)

function heading({ title, progress }) {
  const leave = button("leave", "✕", { className: "quiet", ariaLabel: "Leave the lesson" })
  return element("header", {}, element("strong", {}, title), element("span", {}, progress), leave)
}

function question({ question, choices }) {
  const choice = (text, index) => element("button", { className: "choice", onclick: () => change("guess", `${index}`) }, text)
  return [element("p", {}, question), ...choices.map(choice)]
}

function answer({ question, choices, guess, answer, explanation, showingBefore, next }) {
  const verdict = guess === answer ? [] : [element("p", { className: "wrong" }, `✗ ${choices[guess]}`)]
  const flip = showingBefore ? ["after", "Show after"] : ["before", "Show before"]
  return [
    element("p", { className: "asked" }, question),
    ...verdict,
    element("p", { className: "right" }, `✓ ${choices[answer]}`),
    element("p", {}, explanation),
    element("footer", {}, button(...flip, { className: "flip" }), button("next", next, { className: "onward" })),
  ]
}
