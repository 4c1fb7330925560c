// For a touch screen: the keys that its keyboard lacks, that keyboard, and a finger as the mouse.

const KEYS = {
  escape: "\x1b",
  tab: "\t",
  space: " ",
  enter: "\r",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
};
const MOUSE_EVENTS = {
  pointerdown: "mousedown",
  pointermove: "mousemove",
  pointerup: "mouseup",
  pointercancel: "mouseup",
};

export function enableTouch(terminal) {
  for (const button of document.querySelectorAll("[data-key]")) {
    button.addEventListener("click", () => terminal.input(KEYS[button.dataset.key]));
  }

  // Without this, every tap on a plot would raise the keyboard.
  const { textarea } = terminal;
  const toggle = document.querySelector("#keyboard");
  const showKeyboard = (isShown) => {
    textarea.inputMode = isShown ? "text" : "none";
    toggle.setAttribute("aria-pressed", isShown);
  };
  showKeyboard(false);
  textarea.addEventListener("blur", () => showKeyboard(false));
  toggle.addEventListener("click", () => {
    const wasShown = textarea.inputMode === "text";
    textarea.blur(); // the mode is read when the focus comes
    showKeyboard(!wasShown);
    textarea.focus();
  });

  // A browser makes a click of a tap, but nothing of a drag.
  for (const [name, mouseName] of Object.entries(MOUSE_EVENTS)) {
    terminal.element.addEventListener(name, (event) => {
      if (event.pointerType === "mouse" || !event.isPrimary) return;
      event.preventDefault();
      const { clientX, clientY, buttons } = event;
      const details = { clientX, clientY, buttons, bubbles: true, cancelable: true };
      event.target.dispatchEvent(new MouseEvent(mouseName, details));
    });
  }
}
