// Text is only ever set as text, never as HTML, so users' names are safe everywhere in the kit.
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag)
  for (const [name, value] of Object.entries(properties)) {
    if (name in made) made[name] = value
    else made.setAttribute(name, value)
  }
  made.append(...children)
  return made
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text
}

export function load(tag, properties) {
  return new Promise((onload, onerror) => document.head.append(element(tag, { ...properties, onload, onerror })))
}

export const asset = (path) => new URL(path, import.meta.url).href

// Streamlit gives its theme only to components. What we add outside them needs a copy.
export function shareTheme(source) {
  const style = getComputedStyle(source)
  for (const name of ["text", "background", "secondary-background", "primary", "border"]) {
    document.documentElement.style.setProperty(`--${name}`, style.getPropertyValue(`--st-${name}-color`))
  }
}
