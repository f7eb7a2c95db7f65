// Slips of the finger, on a phone and on both builds. None may play or name a card.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { advise, board, buttonOf, choose, count, middle, movesMade, myGames, play, point, press, slide, tapAt, text, touch, until, ways } from "./player.js";
import { PHONE, appears, builds, inRepository, settled, useBrowser, waitFor } from "./setup.js";

const open = useBrowser("chromium");
const TABLE = readFileSync(inRepository("tests/samples/elsewhere/table.txt"), "utf8");
/** Here the last card of column 4 goes on that of column 8. */
const DEAL = "?suits=4&deal=pysol:1";

const frames = (page, many) =>
  page.evaluate(async (left) => {
    while (left--) await new Promise(requestAnimationFrame);
  }, many);

/** A finger rests on a card until it lifts, and for a while more. */
async function hold(page, place) {
  const finger = await page.touchscreen.touchStart(...place);
  await appears(page, ".dragged");
  await frames(page, 20);
  await finger.end();
  await settled(page);
}

const tap = async (page, place) => page.touchscreen.tap(...place).then(() => settled(page));

async function type(page, cards) {
  await page.keyboard.type(`${cards}\n`);
  await settled(page);
}

for (const build of Object.keys(builds)) {
  test(`${build}: only the card that was chosen is picked up or played`, async (t) => {
    const { page } = await open(t, build, DEAL, PHONE);
    const played = async () => [await movesMade(page), await count(page, ".held")];
    await tap(page, await point(page, 4, 2));
    assert.deepEqual([await played(), /face down/.test(await text(page, "#message"))], [[0, 0], true]);
    await slide(page, await point(page, 4), [(await point(page, 8))[0], 20], true);
    assert.deepEqual(await played(), [0, 0], "a drop on the header");
    await hold(page, await point(page, 4));
    await hold(page, await point(page, 8));
    assert.deepEqual(await played(), [1, 0], "two slow taps");
    await press(page, "Undo");

    await choose(page, "#zoomed");
    const scroll = (left) => page.$eval("#scroller", (box, to) => (box.scrollLeft = to ?? box.scrollLeft), left);
    await scroll((await point(page, 4))[0] - 20);
    const scrolled = await scroll();
    await frames(page, 2);
    await hold(page, await point(page, 4));
    assert.deepEqual([await played(), await scroll()], [[0, 1], scrolled], "a card held still at the edge");
    const glided = await page.$eval("#scroller", async (box) => {
      const step = () => new Promise((resolve) => box.addEventListener("scroll", resolve, { once: true }, (box.scrollLeft += 5)));
      const { timeStamp } = await step();
      await step();
      return performance.timeOrigin + timeStamp;
    });
    await tapAt(page, [(await point(page, 8))[0], 600], glided + 40);
    assert.deepEqual(await played(), [0, 1], "a touch that stops a scroll");

    await choose(page, "#zoomed");
    const now = Date.now();
    await tapAt(page, await middle(await page.$("#stock")), now, now + 150);
    assert.equal(await movesMade(page), 1);
    for (let times = 0; times < 4; times++) await page.keyboard.press("d");
    await settled(page);
    assert.equal(await movesMade(page), 5);
    await tap(page, await point(page, 1, 5));
    assert.deepEqual([await played(), /is covered/.test(await text(page, "#message"))], [[5, 0], true]);
  });

  test(`${build}: advice takes only the cards that were named, mends any of them, and is kept`, async (t) => {
    const { page } = await open(t, build, DEAL, PHONE);
    await advise(page, TABLE);
    const now = Date.now();
    await tapAt(page, await middle(await buttonOf(page, "I played this")), now, now + 150);
    const question = await text(page, "#message");
    assert.match(question, /^Which card turned/);
    await press(page, "Undo");
    assert.match(await text(page, "#message"), /^Next/, "a double tap named a card");
    await page.keyboard.press("Shift");
    await (await buttonOf(page, "I played this")).click({ count: 2 });
    await settled(page);
    assert.equal(await text(page, "#message"), question);
    await press(page, "Undo");
    await touch(page, await buttonOf(page, "I played this"));
    await type(page, "jh");
    assert.match((await board(page))[question.match(/\d+/) - 1], /Jack of hearts$/);
    await press(page, "Undo");
    await press(page, "Undo");

    await ways.tap(page, 1, 4, 1);
    await settled(page);
    await touch(page, await page.$("#stock"));
    await settled(page);
    await type(page, "as ah ac 2s 2d zz 3h 3c 4h 4d");
    assert.match(await text(page, "#message"), /"zz" is not a card/);
    assert.equal(await page.$eval("#cards", (box) => box.value), "as ah ac 2s 2d zz 3h 3c 4h 4d");
    await page.$eval("#cards", (box) => (box.value = box.value.replace("zz", "2c")));
    await type(page, "");
    const table = await board(page);
    await press(page, "Correct a card");
    await tap(page, await point(page, 1, 3));
    assert.equal(await text(page, "#message"), "Which card should K♥ in column 1 be?");
    await touch(page, await page.$('#picker [name="KD"]'));
    await until(page, "#plans", "Best plan");
    table[0] = table[0].replace("King of hearts", "King of diamonds");
    assert.deepEqual(await board(page), table);

    await press(page, "New game");
    await press(page, "Play");
    await play(page, "deal");
    assert.equal((await myGames(page)).rows[1], "Advice on a game from elsewhere, 4 suits: 3 deals left");
    await press(page, "Close");
    await press(page, "Advice");
    await press(page, "Continue your last table");
    await waitFor(page, () => !document.getElementById("advice").hidden);
    assert.deepEqual(await board(page), table);
  });
}
