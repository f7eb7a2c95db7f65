// Turns the keyboard into commands. What they do is decided elsewhere.

import { game, send } from "./game.js";
import { columns } from "./table.js";

const state = () => game.state;

/** `press` does what a button would, by the name of its action. */
export function listenToKeys(press) {
  function playing(key, focused) {
    const held = state().selection ?? (state().correcting && state().asking);
    const button = { d: "deal", u: "undo", r: "redo", h: "hint", w: "winnable" }[key];
    if (button) return press(button);
    if (/^\d$/.test(key)) return send({ do: "touch", column: (Number(key) + 9) % 10 });
    if ((key === "enter" || key === " ") && focused >= 0) return send({ do: "touch", column: focused });
    if (key === "escape") return send({ do: "deselect" });
    if (key === "arrowright") return columns[(focused + 1) % 10].focus();
    if (key === "arrowleft") return columns[(Math.max(focused, 0) + 9) % 10].focus();
    const more = { arrowup: 1, arrowdown: -1 }[key];
    return Boolean(held && more) && send({ do: "select", column: held.column, count: held.count + more });
  }

  // In a review that stands still, Space presses the button that has the focus.
  const isForButton = (target) => game.isPaused && target.matches("aside button");

  function watching(key, target) {
    if (key === " " && isForButton(target)) return false;
    const button = { " ": "pause", arrowleft: "back", arrowright: "forward" }[key];
    return Boolean(button) && !state().advice && press(button);
  }

  addEventListener("keydown", (event) => {
    const { target, ctrlKey, metaKey, altKey } = event;
    const key = event.key.toLowerCase();
    // In the list of a file's games, up and down choose a game, and left and right still step through it.
    const isForField = target.matches("#record") ? !/^arrow(left|right)$/.test(key) : document.activeElement.closest("input:not([type=range]), dialog");
    if (!state() || isForField || altKey) return;
    // A key that is held deals, pauses or touches a column once.
    if (event.repeat && /^[\dd ]$/.test(key)) return event.preventDefault();
    let handled;
    if (ctrlKey || metaKey) handled = key === "z" && press(event.shiftKey ? "redo" : "undo");
    else if (key === "?") handled = press("help");
    else handled = state().persons_turn ? playing(key, columns.indexOf(target)) : watching(key, target);
    if (handled !== false) event.preventDefault();
  });

  // Firefox would still click the button that has the focus.
  addEventListener("keyup", (event) => {
    const isPause = event.key === " " && state() && !state().persons_turn && !state().advice;
    if (isPause && !event.target.closest("dialog, input, aside")) event.preventDefault();
  });
}
