// Every screen on the smallest phone, upright and on its side. With SHOTS naming a folder, each is also
// saved there as a picture, at a desktop's size too.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { advise, buttonOf, choose, giveUp, middle, play, point, press, text, until, upload } from "./player.js";
import { DESKTOP, appears, asFile, botGames, builds, file, inRepository, settled, spider, useBrowser, waitFor } from "./setup.js";

const open = useBrowser("chromium");
const { SHOTS } = process.env;
const UPRIGHT = { width: 320, height: 568, hasTouch: true };
const SIZES = [UPRIGHT, { ...UPRIGHT, width: 568, height: 320 }, ...(SHOTS ? [{ ...DESKTOP, hasTouch: true }] : [])];
const games = botGames("--agent", "heuristic", "--agent", "greedy", "--suits", "1,2", "--deals", "1-4");

/** What is cut off at the side, lies over its neighbour, or holds more than it shows. */
function faults() {
  const within = document.querySelector("dialog[open]") ?? document.body;
  const all = (selector) => [...within.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const boxes = all("button, select, input, textarea, h1, h2, h3, p, th, td, #runs").filter((each) => !each.matches(".unseen, :empty:is(p), #stuck"));
  const name = (each) => `${each.id || each.tagName}: ${each.textContent.slice(0, 30)}`;
  const edges = (each) => each.getBoundingClientRect();
  const isCut = (each) => edges(each).left < 0 || edges(each).right > innerWidth + 0.5 || (!each.matches("input, select, textarea") && each.scrollWidth > each.clientWidth + 1);
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const top = all("header button, header input, #stock, #runs, #name, #tally > *, #message");
  return [
    ...boxes.filter(isCut),
    ...top.filter((a) => top.some((b) => a !== b && overlap(edges(a), edges(b)))),
    ...all("#message").filter((each) => each.scrollHeight > each.clientHeight + 1),
    ...[within, ...all("#scroller, aside")].filter((each) => each.scrollWidth > each.clientWidth),
  ].map(name);
}

async function look(page, screen, found) {
  for (const size of [...SIZES.slice(1), UPRIGHT]) {
    await page.setViewport({ ...size, isMobile: true });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    if (SHOTS) await page.screenshot({ path: `${SHOTS}/${screen}-${size.width}.png`, fullPage: screen === "report" });
    found.push(...(await page.evaluate(faults)).map((fault) => `${screen} at ${size.width}: ${fault}`));
  }
}

for (const build of Object.keys(builds)) {
  test(`${build}: nothing overlaps or is cut off`, async (t) => {
    const { page } = await open(t, build, "?suits=2&deal=1000000&dealing=relaxed", UPRIGHT);
    const found = [];
    const see = async (screen, ...buttons) => {
      for (const label of buttons) await press(page, label);
      await look(page, screen, found);
    };
    await see("start");
    await see("menu", "Menu");
    await see("rules", "How to play");
    await press(page, "Close");
    await press(page, "New game");
    await page.type("#deal", "x");
    await see("new", "Play");
    assert.match(await text(page, "#chooser .fault"), /^There is no deal “x”/);
    await press(page, "Cancel");
    await play(page, "deal");
    await press(page, "Hint");
    await appears(page, ".hinted");
    await see("hint");
    await press(page, "New game");
    await page.type("#deal", "1000000");
    await see("question", "Play");
    await press(page, "Cancel");
    await giveUp(page);
    await until(page, "#rivals", "greedy");
    await see("ending");
    await press(page, "Review the game");
    await until(page, "#message", "The better plan");
    await see("review");
    await press(page, "Retry");
    await see("retry");

    await press(page, "My games");
    const mine = games.slice(0, 3).map((game, at) => ({ ...game, agent: "me", game_id: String(at), played_at: 1.7e12 }));
    await upload(page, "#import", file(asFile(mine)));
    await see("mine-working");
    if (SHOTS) await waitFor(page, () => !document.getElementById("modes").textContent.includes("Still working"));
    await see("mine", "Delete");
    await press(page, "Close");
    await upload(page, "#file", file(`${asFile(games).slice(0, 50)}\n${asFile(games)}`));
    await see("file", "›");
    await press(page, "New game");
    await press(page, "Watch the bot");
    await appears(page, "#prospects li");
    await see("watch", "Pause");

    await see("asking", "Advice");
    await press(page, "Cancel");
    await advise(page, readFileSync(inRepository("tests/samples/elsewhere/table.txt"), "utf8"));
    await see("advice");
    await see("picker", "I played this");
    await press(page, "Correct a card");
    await page.touchscreen.tap(...(await point(page, 9, 2)));
    await settled(page);
    await see("correct");
    assert.deepEqual(found, []);
  });

  test(`${build}: a hint's destination is scrolled into view, and a result under a long list is in sight`, async (t) => {
    const { page } = await open(t, build, "?suits=4&deal=pysol:1", UPRIGHT);
    const isInSight = (selector) => {
      const { x, y, width, height } = document.querySelector(selector).getBoundingClientRect();
      return document.querySelector(selector).contains(document.elementFromPoint(x + width / 2, y + height / 2));
    };
    await choose(page, "#zoomed");
    await choose(page, "#agent", "greedy");
    assert.equal(await page.evaluate(isInSight, ".column[data-number='8'] .card:last-child"), false);
    await press(page, "Hint");
    await appears(page, ".column.hinted[data-number='8']");
    await waitFor(page, isInSight, ".column.hinted .card:last-child");

    await press(page, "My games");
    const many = Array.from({ length: 30 }, (_, at) => ({ deal: String(at), suits: 1, moves: ["deal"], game_id: String(at) }));
    await upload(page, "#import", file(asFile(many)));
    await middle(await buttonOf(page, "Continue"));
    assert.deepEqual([await text(page, "#mine .fault"), await page.evaluate(isInSight, "#mine .fault")], ["Added 30 games.", true]);
  });
}

test("the HTML report's comparisons fit a phone", async (t) => {
  const path = `${file()}.html`;
  spider("report", file(asFile(games)), "--html", path);
  const { page } = await open(t, "site", "", UPRIGHT);
  await page.goto(pathToFileURL(path).href);
  const found = [];
  await look(page, "report", found);
  assert.deepEqual(found, []);
  assert.deepEqual(await page.$$eval(".scroll", (all) => all.filter((box) => box.scrollWidth > box.clientWidth).length), 0);
  assert.equal(await page.$eval("td[data-heading=difference]", (cell) => getComputedStyle(cell, "::before").content), '"difference"');
});
