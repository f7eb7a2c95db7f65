// Does on the page what a person would, and reads what they would see.

import { appears, lines, loaded, settled, waitFor } from "./setup.js";

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const text = (page, selector) => page.$eval(selector, (box) => box.textContent);
export const count = (page, selector) => page.$$eval(selector, (all) => all.length);
export const board = (page) => page.$$eval(".column", (columns) => columns.map((each) => each.ariaLabel));
export const movesMade = async (page) => Number((await text(page, "#moves")).match(/Moves (\d+)/)[1]);
export const until = (page, selector, words) =>
  waitFor(page, (where, part) => document.querySelector(where)?.textContent.includes(part), selector, words);

export const shown = (page, selector) => page.$eval(selector, (box) => box.checkVisibility());

/** The button with this text, in the open dialog or else on the page. */
export const buttonOf = (page, label) =>
  page.evaluateHandle((wanted) => {
    const buttons = [...(document.querySelector("dialog[open]") ?? document).querySelectorAll("button")];
    return buttons.find((button) => button.textContent.startsWith(wanted) && button.offsetParent);
  }, label);

/** A press after a key is never the second of a double tap, however soon it comes. */
export async function touch(page, control) {
  await page.keyboard.press("Shift");
  await (page.viewport().hasTouch ? control.tap() : control.click());
}

/** Presses that button, or else the one in the menu. */
export async function press(page, label) {
  const found = await buttonOf(page, label);
  if (found.asElement()) await touch(page, found);
  else if (await page.$("dialog[open]")) throw new Error(`no button says ${label}`);
  else await press(page, "Menu").then(() => press(page, label));
  await settled(page);
}

export async function upload(page, selector, path) {
  await page.$eval(selector, (input) => input.addEventListener("change", () => input.classList.add("chosen"), { once: true }));
  await (await page.$(selector)).uploadFile(path);
  await appears(page, `${selector}.chosen`);
  await page.$eval(selector, (input) => input.classList.remove("chosen"));
  await settled(page);
}

export async function reload(page) {
  await page.reload();
  await loaded(page);
}

/** Asks the page's own backend. */
export const ask = (page, path, body) =>
  page.evaluate(async (...parts) => (await import(new URL("backend.js", location.href))).request(...parts), path, body ? JSON.stringify(body) : "");

export const saved = async (page) => lines(await ask(page, "export"));

export async function choose(page, id, value) {
  await press(page, "Menu");
  await (value ? page.select(id, value) : page.click(id));
  await press(page, "Close");
}

export async function giveUp(page) {
  await press(page, "Give up");
  await press(page, "Give up");
  await appears(page, "#ending[open]");
}

/** What My games lists, and its statistics. It is left open. */
export async function myGames(page) {
  await press(page, "My games");
  const rows = await page.$$eval("#games span", (all) => all.map((row) => row.firstChild.textContent));
  return { rows, statistics: await text(page, "#modes") };
}

export async function advise(page, table) {
  await press(page, "Advice");
  await page.$eval("#typed", (box, value) => (box.value = value), table);
  await press(page, "Advise me");
  await until(page, "#plans", "Best plan");
}

/** Taps at these times, in milliseconds since 1970, whenever the page gets to hear of them. Only in Chromium. */
export async function tapAt(page, [x, y], ...times) {
  const session = await page.createCDPSession();
  for (const time of times) {
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }], timestamp: time / 1000 });
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], timestamp: (time + 20) / 1000 });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await settled(page);
  }
}

export const middle = (control) =>
  control.evaluate((box) => {
    box.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = box.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  });

/** A point on the visible strip of the card that heads the last `cards`, or on an empty column. */
export const point = (page, number, cards = 1) =>
  page.evaluate(
    (at, depth) => {
      const column = document.querySelectorAll(".column")[at];
      const { x, y, width } = ([...column.children].at(-depth) ?? column).getBoundingClientRect();
      return [Math.round(x + width / 2), Math.round(y + 2)];
    },
    number - 1,
    cards,
  );

/** A finger goes down at one point, rests, and slides to another. */
export async function slide(page, [x0, y0], [x1, y1], isHeld) {
  const finger = await page.touchscreen.touchStart(x0, y0);
  if (isHeld) await appears(page, ".dragged");
  for (const share of [0.5, 0.8, 1]) await finger.move(Math.round(x0 + share * (x1 - x0)), Math.round(y0 + share * (y1 - y0)));
  await finger.end();
  await settled(page);
}

export const ways = {
  async click(page, from, to, cards) {
    await page.mouse.click(...(await point(page, from, cards)));
    await page.mouse.click(...(await point(page, to)));
  },
  async drag(page, from, to, cards) {
    const [start, end] = [await point(page, from, cards), await point(page, to)];
    await page.mouse.move(...start);
    await page.mouse.down();
    await page.mouse.move(...end, { steps: 2 });
    await page.mouse.up();
  },
  async keys(page, from, to, cards) {
    await page.keyboard.press(String(from % 10));
    await settled(page);
    for (let held = await count(page, ".held"); held > cards; held--) {
      await page.keyboard.press("ArrowDown");
      await settled(page);
    }
    await page.keyboard.press(String(to % 10));
  },
  async tap(page, from, to, cards) {
    await page.touchscreen.tap(...(await point(page, from, cards)));
    await page.touchscreen.tap(...(await point(page, to)));
  },
  async hold(page, from, to, cards) {
    await slide(page, await point(page, from, cards), await point(page, to), true);
  },
};

export async function play(page, move, way = ways.click) {
  const before = await movesMade(page);
  if (move === "deal") await touch(page, await page.$("#stock"));
  else await way(page, ...move.split(/[>:]/).map(Number));
  await waitFor(page, (made) => document.getElementById("moves").textContent.endsWith(`Moves ${made}`), before + 1);
  await settled(page);
}
