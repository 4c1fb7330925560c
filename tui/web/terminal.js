// textual-serve's terminal, with the app's font and colours, at a size that fits the window.

import { drawBrailleAsDots } from "./braille.js";

const MIN_COLUMNS = 80;
const MIN_ROWS = 24;
const FONT_SIZE = 15;
const MIN_FONT_SIZE = 6;
const WIDTH_PER_FONT_SIZE = 130; // on a very wide screen the text grows, and not the columns
const CLIPBOARD_SEQUENCE = 52;

const root = document.documentElement;

// Return textual-serve's client, not yet connected. It has `terminal`, `connect` and `socket`.
export function openTerminal(websocketUrl) {
  const client = createClient();
  const { terminal } = client;
  client.websocket_url = websocketUrl;
  terminal.options.fontFamily = getComputedStyle(root).fontFamily;
  terminal.options.rescaleOverlappingGlyphs = true;
  terminal.options.drawBoldTextInBrightColors = false;
  terminal.options.theme = pageColours();
  drawBrailleAsDots(terminal);

  client.fit = () => fit(client);
  visualViewport.addEventListener("resize", client.fit);
  terminal.onWriteParsed(() => followTheme(terminal));
  terminal.parser.registerOscHandler(CLIPBOARD_SEQUENCE, copy);
  terminal.attachCustomKeyEventHandler((event) => !isBrowserKey(event));
  // A drag with the right button removes points.
  terminal.element.addEventListener("contextmenu", (event) => event.preventDefault());
  // A click in the margin would take the keys from the app.
  document.body.addEventListener("mousedown", (event) => event.preventDefault());
  return client;
}

// The script exports nothing, and connects as soon as it has made its client. So the client is
// caught as its constructor sets a property.
function createClient() {
  let client;
  Object.defineProperty(Object.prototype, "canvasAddon", {
    configurable: true,
    set(addon) {
      delete Object.prototype.canvasAddon;
      client = Object.assign(this, { canvasAddon: addon, ping: null, connect() {} });
      client.webglAddon.dispose(); // it fails without a GPU, and the canvas replaces it anyway
    },
  });
  history.replaceState(null, "", location.pathname); // the script takes options from the query
  const create = window.onload;
  window.onload = null;
  create();
  delete client.connect;
  return client;
}

function fit({ terminal, fitAddon }) {
  // A tablet's keyboard covers the page without resizing it.
  document.body.style.height = `${visualViewport.height * visualViewport.scale}px`;
  const largest = Math.max(FONT_SIZE, Math.floor(innerWidth / WIDTH_PER_FONT_SIZE));
  for (let size = largest; size >= MIN_FONT_SIZE; size--) {
    terminal.options.fontSize = size;
    const { cols, rows } = fitAddon.proposeDimensions();
    if (cols >= MIN_COLUMNS && rows >= MIN_ROWS) break;
  }
  fitAddon.fit();
}

function pageColours() {
  const { backgroundColor, color } = getComputedStyle(document.body);
  return { background: backgroundColor, foreground: color };
}

// The margin and the keys take the app's theme, which T changes.
function followTheme(terminal) {
  const corner = terminal.buffer.active.getLine(0).getCell(0);
  if (!corner.isBgRGB()) return;
  const theme = (corner.getBgColor() & 0xff) > 0x80 ? "light" : "dark";
  if (root.dataset.theme === theme) return;
  root.dataset.theme = theme;
  terminal.options.theme = pageColours();
}

// navigator.clipboard does not exist on a plain HTTP page.
function copy(sequence) {
  const bytes = Uint8Array.from(atob(sequence.split(";")[1]), (byte) => byte.charCodeAt(0));
  const fill = (event) => {
    event.clipboardData.setData("text/plain", new TextDecoder().decode(bytes));
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return true;
}

// Pasting, and reloading or filling the screen with a function key.
function isBrowserKey({ key, ctrlKey }) {
  return /^F\d+$/.test(key) || (ctrlKey && key === "v");
}
