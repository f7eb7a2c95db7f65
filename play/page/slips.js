// Drops presses that were not meant: the second of a double tap, and one aimed at a table that has gone.

import { game } from "./game.js";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_DISTANCE = 30;

/** The last press of a button. */
let last = null;
let press = { isSlip: false };

/** A button may be pressed again and again, unless it says `data-once`. What takes its place may not. */
function isSecondTap({ x, y, timeStamp, target }) {
  if (!last || timeStamp - last.timeStamp > DOUBLE_TAP_MS || Math.hypot(x - last.x, y - last.y) > DOUBLE_TAP_DISTANCE) return false;
  if (!last.button.contains(document.elementFromPoint(last.x, last.y))) return true;
  return last.button.contains(target) && last.button.closest("[data-once]") !== null;
}

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

const first = (type, listener) => addEventListener(type, listener, { capture: true });

first("pointerdown", (event) => {
  press = { isSlip: isSecondTap(event), table: game.table };
  if (press.isSlip) drop(event);
});

first("click", (event) => {
  const { x, y, timeStamp, target, detail } = event;
  const button = target.closest("button");
  // The keyboard and screen readers click with no pointer.
  if (detail === 0) return;
  if (press.isSlip || (button && press.table !== game.table)) drop(event);
  else last = button && { x, y, timeStamp, button };
});

first("keydown", (event) => {
  last = null;
  if (event.repeat && event.key === "Enter") drop(event);
});
