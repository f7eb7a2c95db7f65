// Draws the table. Elements of cards that haven't moved are kept, so a drag survives it.

import { cardElement, spoken } from "./cards.js";
import { byId } from "./dom.js";
import { animate, snapshot } from "./motion.js";

let arrow = null;

export const columns = Array.from({ length: 10 }, (_, index) => {
  const column = document.createElement("div");
  Object.assign(column, { className: "column", role: "button", tabIndex: 0 });
  column.dataset.number = index + 1;
  return column;
});
byId("columns").append(...columns);

/** Makes a pile hold these cards, and returns the elements that left and those that came. */
function restack(pile, names) {
  const old = [...pile.children];
  const differs = names.findIndex((name, at) => !old[at] || old[at].dataset.name !== name);
  const kept = differs < 0 ? names.length : differs;
  const gone = old.slice(kept);
  const come = names.slice(kept).map(cardElement);
  gone.forEach((card) => card.remove());
  pile.append(...come);
  [...pile.children].forEach((card, at) => card.style.setProperty("--at", at));
  return { gone, come };
}

/** Fans a column out, more tightly if it would otherwise leave the window. */
function spread(column) {
  const cards = [...column.children];
  const width = column.offsetWidth;
  // A face-up card shows its rank, which is larger on a narrow card.
  const strip = 1.27 * width * (getComputedStyle(column).getPropertyValue("--index") || 0.26);
  const steps = cards.slice(0, -1).map((card) => (card.dataset.name ? strip : Math.max(5, width * 0.1)));
  const room = byId("scroller").clientHeight - 1.4 * width - 24;
  const squeeze = Math.max(0.55, Math.min(1, room / steps.reduce((sum, step) => sum + step, 1)));
  column.style.setProperty("--squeeze", squeeze);
  let top = 0;
  cards.forEach((card, at) => {
    card.style.top = `${Math.round(top)}px`;
    top += (steps[at] ?? 0) * squeeze;
  });
  column.style.minHeight = `${top + 1.4 * width}px`;
}

/** An arrow from the cards that a move takes to where they go. */
function drawArrow() {
  let path = "";
  if (arrow?.kind === "shift") {
    const [from, to] = [columns[arrow.from], columns[arrow.to]];
    const width = from.offsetWidth;
    const middle = (column, card, share) => [column.offsetLeft + width / 2, column.offsetTop + (card?.offsetTop ?? 0) + share * width];
    const [x0, y0] = middle(from, [...from.children].at(-arrow.count), arrow.count > 1 ? 0.2 : 0.7);
    const [x1, y1] = middle(to, to.lastChild, 0.9);
    const [bendX, bendY] = [(x0 + x1) / 2, Math.max(y0, y1) + 0.5 * width + Math.abs(x1 - x0) / 10];
    const back = Math.atan2(bendY - y1, bendX - x1);
    const barb = (turn) => `${x1 + 14 * Math.cos(back + turn)} ${y1 + 14 * Math.sin(back + turn)}`;
    path = `M${x0} ${y0}Q${bendX} ${bendY} ${x1} ${y1}M${barb(0.5)}L${x1} ${y1}L${barb(-0.5)}`;
  }
  for (const stroke of byId("arrow").children) stroke.setAttribute("d", path);
}

function layOut() {
  columns.forEach(spread);
  drawArrow();
}

function mark(column, index, state) {
  const { face_down: down, cards, block } = state.columns[index];
  const { selection, last, asking, correcting } = state;
  const counts = {
    movable: asking || correcting ? cards.length : block,
    held: selection?.column === index ? selection.count : 0,
    hinted: arrow?.from === index ? arrow.count : Number(arrow?.to === index),
    moved: !state.persons_turn && last?.to === index ? Math.min(last.count, block) : 0,
  };
  [...column.children].reverse().forEach((card, depth) => {
    for (const [name, count] of Object.entries(counts)) card.classList.toggle(name, depth < count);
    card.classList.toggle("asked", asking?.column === index && depth === (asking.count ?? 1) - 1);
  });
  column.classList.toggle("destination", state.destinations.includes(index));
  column.classList.toggle("taker", state.takers.includes(index));
  column.classList.toggle("hinted", arrow?.to === index);
  column.classList.toggle("asked", asking?.column === index);
  column.ariaPressed = String(selection?.column === index);
  const contents = [down && `${down} face down`, ...cards.map(spoken)].filter(Boolean);
  column.ariaLabel = `Column ${index + 1}: ${contents.join(", ") || "empty"}`;
}

/** Where both ends of a move can't be seen at once, its destination is. */
function bringIntoView({ asking }) {
  const ends = [arrow?.from, arrow?.to, asking?.count ? null : asking?.column].map((index) => columns[index]).filter(Boolean);
  for (const column of ends) (column.lastChild ?? column).scrollIntoView({ block: column.lastChild ? "nearest" : "start", inline: "nearest" });
}

/** `pace` is how long a card takes to fly, in milliseconds. */
export function drawTable(state, pace) {
  arrow = state.hint ?? state.coming;
  const before = snapshot(document.querySelectorAll("main .card"));
  const changes = state.columns.map(({ face_down: down, cards }, index) =>
    restack(columns[index], [...Array(down), ...cards]),
  );
  const stock = restack(byId("stock"), [...Array(state.deals_left)]);
  const runs = restack(byId("runs"), state.runs.map((suit) => `K${suit}`));
  columns.forEach((column, index) => mark(column, index, state));
  layOut();
  // A panel may yet open or close.
  requestAnimationFrame(layOut);

  byId("columns").classList.toggle("yours", state.persons_turn && !state.asking && !state.correcting);
  byId("stock").classList.toggle("hinted", arrow?.kind === "deal");
  byId("stock").ariaLabel = `Deal from the stock: ${state.deals_left} left`;
  byId("runs").ariaLabel = `${state.runs.length} of 8 runs finished`;
  if (!state.selection) requestAnimationFrame(() => bringIntoView(state));
  animate({ before, changes, stock, runs }, pace);
}

const sizes = new ResizeObserver(() => requestAnimationFrame(layOut));
[byId("scroller"), byId("columns")].forEach((box) => sizes.observe(box));
