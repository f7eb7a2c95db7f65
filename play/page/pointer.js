// Turns taps, clicks and drags on the table into commands. What they do is decided elsewhere.

import { byId } from "./dom.js";
import { game, send } from "./game.js";
import { columns } from "./table.js";

const DOUBLE_CLICK_MS = 350;
/** A finger must rest this long on cards to lift them. Any sooner, and it is scrolling. */
const HOLD_MS = 350;
/** A press that strays no further than this is a tap, however long it lasts. */
const TAP_DISTANCE = 10;
const EDGE = 36;
/** The table is gliding if it has scrolled twice within this time. */
const GLIDE_MS = 200;

const scroller = byId("scroller");
let press = null;
let lastClick = { time: -Infinity };
let scrolls = [-Infinity, -Infinity];

/** The column under an event, and the cards from the one touched to the column's end. */
function spot({ target }) {
  const pile = target.closest(".column");
  if (!pile) return null;
  const card = target.closest(".card");
  const cards = card ? [...pile.children].slice([...pile.children].indexOf(card)) : [];
  return { column: columns.indexOf(pile), count: cards.length, cards, canDrag: Boolean(card?.matches(".yours .movable")) };
}

/** The column under a dragged card, or -1 off the table. One that takes it wins, if the card touches it. */
function dropColumn({ cards, at }) {
  const { x, width } = cards[0].getBoundingClientRect();
  const { left, right, top, bottom } = scroller.getBoundingClientRect();
  if (at.x < left || at.x > right || at.y < top || at.y > bottom) return -1;
  const distances = columns.map((column, index) => {
    const apart = Math.abs(column.getBoundingClientRect().x - x);
    return game.state.takers.includes(index) && apart < 0.8 * width ? apart - width : apart;
  });
  const least = Math.min(...distances);
  return least < width ? distances.indexOf(least) : -1;
}

function follow() {
  const { at, x, y, scroll, cards } = press;
  const { left, right } = scroller.getBoundingClientRect();
  // Cards that are carried to an edge scroll to the other columns.
  const isAtRight = at.x > Math.max(right - EDGE, x + TAP_DISTANCE);
  const isAtLeft = at.x < Math.min(left + EDGE, x - TAP_DISTANCE);
  scroller.scrollLeft += 7 * (Number(isAtRight) - Number(isAtLeft));
  // Any further, and the cards themselves would widen the table.
  const room = scroller.scrollWidth - columns[press.column].offsetLeft - columns[0].offsetWidth - 1;
  const transform = `translate(${Math.min(at.x - x + scroller.scrollLeft - scroll, room)}px, ${at.y - y}px)`;
  cards.forEach((card) => (card.style.transform = transform));
}

function keepFollowing() {
  if (!press?.isDrag) return;
  follow();
  requestAnimationFrame(keepFollowing);
}

function lift() {
  press.isLifted = true;
  press.cards.forEach((card) => card.classList.add("dragged"));
}

function letGo({ cards }) {
  for (const card of cards) {
    card.classList.remove("dragged");
    card.style.transform = "";
  }
}

function tap({ column, count, cards }, time) {
  const isDouble = lastClick.card === cards[0] && time - lastClick.time < DOUBLE_CLICK_MS;
  const isHeld = count > 0 && game.state.selection?.column === column;
  lastClick = { card: cards[0], time };
  send({ do: isDouble && isHeld ? "send" : "touch", column, count });
}

scroller.addEventListener("scroll", ({ timeStamp }) => (scrolls = [scrolls[1], timeStamp]));

scroller.addEventListener("pointerdown", (event) => {
  const { x, y, button, isPrimary, timeStamp } = event;
  const isTouch = event.pointerType !== "mouse";
  const stopsGlide = isTouch && timeStamp - scrolls[0] < GLIDE_MS;
  const touched = button === 0 && isPrimary && !stopsGlide && game.state?.persons_turn && spot(event);
  if (press) letGo(press);
  const pressed = touched ? { ...touched, x, y, scroll: scroller.scrollLeft, isTouch, table: game.table } : null;
  press = pressed;
  if (isTouch && press?.canDrag) setTimeout(() => press === pressed && lift(), HOLD_MS);
});

// While cards are lifted, the finger that holds them must not scroll as well.
scroller.addEventListener("touchmove", (event) => press?.isLifted && event.preventDefault(), { passive: false });
scroller.addEventListener("contextmenu", (event) => press?.isTouch && event.preventDefault());

// A screen reader may click with no pointer.
scroller.addEventListener("click", (event) => {
  const touched = event.detail === 0 && event.timeStamp - lastClick.time > DOUBLE_CLICK_MS && spot(event);
  if (touched) send({ do: "touch", column: touched.column });
});

addEventListener("pointermove", ({ x, y, isPrimary }) => {
  if (!press || !isPrimary) return;
  press.at = { x, y };
  if (press.isDrag || Math.hypot(x - press.x, y - press.y) <= TAP_DISTANCE) return;
  if (press.isTouch ? !press.isLifted : !press.canDrag) return void (press = null);
  press.isDrag = true;
  lift();
  send({ do: "select", column: press.column, count: press.count });
  keepFollowing();
});

addEventListener("pointerup", async ({ isPrimary, timeStamp }) => {
  if (!press || !isPrimary) return;
  if (press.isDrag) follow();
  const ended = press;
  const { column, count, isDrag, table } = ended;
  press = null;
  if (table === game.table && isDrag) {
    const target = dropColumn(ended);
    await send(target < 0 || target === column ? { do: "deselect" } : { do: "move", text: `${column + 1}>${target + 1}:${count}` });
  } else if (table === game.table) {
    tap(ended, timeStamp);
  }
  letGo(ended);
});

addEventListener("pointercancel", () => {
  if (press) letGo(press);
  if (press?.isDrag) send({ do: "deselect" });
  press = null;
});
