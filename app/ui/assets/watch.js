// Tells `follow` in runs.py when the browser has fallen behind. News that came faster than a slow machine can paint
// would starve it of frames. A hidden tab paints none, and so is sent no news either.
const LATE_MS = 700

export function createWatch() {
  let timer = null
  let latest = null
  let behind = false
  const tell = (value) => {
    if (value !== behind) latest?.setStateValue("behind", (behind = value))
  }
  return {
    update(_, component) {
      latest = component
      timer ??= setTimeout(() => tell(true), LATE_MS)
      // The second frame comes only after the first has been painted.
      requestAnimationFrame(() =>
        requestAnimationFrame(() => {
          clearTimeout(timer)
          timer = null
          tell(false)
        }),
      )
    },
    remove: () => (latest = null),
  }
}
