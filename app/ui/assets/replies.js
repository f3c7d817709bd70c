// What the server sends besides the page: a notice, a file, or the Python behind a figure.
import { element } from "./dom.js"

const NOTICE_MS = 15000
const notices = element("div", { className: "notices", role: "status" })
document.body.append(notices)

export function showReply(reply) {
  if (reply.kind === "notice") showNotice(reply.text)
  else if (reply.kind === "code") showCode(reply.text)
  else save(reply.name, reply.text)
}

function showNotice(text) {
  const close = element("button", { className: "quiet", ariaLabel: "Dismiss", onclick: () => notice.remove() }, "✕")
  const notice = element("div", { className: "notice" }, element("span", {}, text), close)
  notices.append(notice)
  setTimeout(() => notice.remove(), NOTICE_MS)
}

function showCode(text) {
  const code = element("pre", { tabIndex: 0 }, text)
  const copy = () => {
    // The clipboard's newer interface is missing on plain HTTP, which is how a class often reaches the app.
    getSelection().selectAllChildren(code)
    document.execCommand("copy")
  }
  const dialog = element(
    "dialog",
    { className: "code", ariaLabel: "Python for this figure", onclose: () => dialog.remove() },
    element("strong", {}, "These lines give the figure's numbers"),
    code,
    element(
      "div",
      {},
      element("button", { onclick: copy }, "Copy"),
      element("button", { onclick: () => save("figure.py", text) }, "Download"),
      element("button", { onclick: () => dialog.close() }, "Close"),
    ),
  )
  document.body.append(dialog)
  dialog.showModal()
}

function save(name, text) {
  const href = URL.createObjectURL(new Blob([text]))
  element("a", { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60000)
}
