// The visit: connecting, waiting for a place, downloads, and what to say when it is over.

import { openTerminal } from "./terminal.js";
import { enableTouch } from "./touch.js";

const FULL = 1013;
const RETRY_MILLISECONDS = 2000;
// By the WebSocket's close code.
const NOTICES = {
  1000: ["You have left fitscope", "Nothing of this visit is kept."],
  1001: ["The server has stopped", "Once it runs again, it may have a new link."],
  1011: ["The app stopped unexpectedly", "Nothing of this visit is kept."],
  [FULL]: ["Every place is taken", "Keep this page open. It starts as soon as a place is free."],
};
const LOST = ["The connection was lost", "Check the network, and that the server is running."];

const notice = document.querySelector("#notice");
const hint = document.querySelector("#hint");
const restart = notice.querySelector("button");
const client = openTerminal(new URL("ws", location.href).href.replace(/^http/, "ws"));
export const terminal = client.terminal;

function connect() {
  client.connect();
  client.socket.addEventListener("message", ({ data }) => {
    if (typeof data === "string") {
      download(JSON.parse(data)[1]);
    } else if (!notice.hidden) {
      notice.hidden = true;
      terminal.focus();
    }
  });
  client.socket.addEventListener("close", ({ code }) => {
    const [title, text] = NOTICES[code] ?? LOST;
    notice.querySelector("h1").textContent = title;
    notice.querySelector("p").textContent = text;
    notice.hidden = false;
    restart.hidden = code === FULL;
    restart.focus();
    if (code === FULL) setTimeout(connect, RETRY_MILLISECONDS);
  });
}

// A link opens no window, so no pop-up blocker stops it.
function download(path) {
  Object.assign(document.createElement("a"), { href: `download/${path}`, download: "" }).click();
  // Chrome holds a download from a plain HTTP page until it is confirmed.
  hint.hidden = isSecureContext;
}

restart.addEventListener("click", () => location.reload());
// The app says in its title whether an assignment's answer would be lost.
terminal.onTitleChange((title) => (document.title = title));
addEventListener("beforeunload", (event) => {
  if (notice.hidden && document.title.endsWith("(unsaved)")) event.preventDefault();
});
// A browser may keep a page that was left, for its Back button, and that would hold a place.
addEventListener("pagehide", () => client.socket.close(1000));
for (const name of ["keydown", "pointerdown"]) {
  addEventListener(name, () => (hint.hidden = true), { capture: true });
}
enableTouch(terminal);
connect();
