// Plays in headless Chromium against the real server. SPIDER and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const SPIDER = process.env.SPIDER ?? new URL("../../target/release/spider", import.meta.url).pathname;
const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const CHROMIUM = process.env.CHROMIUM ?? ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);
const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

const folder = mkdtempSync(join(tmpdir(), "spider-page-"));
const saves = join(folder, "mine.jsonl");
const botGames = join(folder, "bots.jsonl");
const spider = (...args) => execFileSync(SPIDER, args, { encoding: "utf8" });
const lines = (text) => text.trim().split("\n").map((line) => JSON.parse(line));
let server, address, browser, wins;

before(async () => {
  spider("eval", "--agent", "heuristic", "--suits", "1", "--deals", "1-12", "--record", botGames);
  wins = lines(readFileSync(botGames, "utf8")).filter((game) => game.result === "won");
  server = spawn(SPIDER, ["serve", "--port", "0", "--record", saves], { stdio: ["ignore", "pipe", "ignore"] });
  address = String(await once(server.stdout, "data")).trim();
  browser = await chromium.launch({ executablePath: CHROMIUM });
});

after(async () => {
  await browser?.close();
  server?.kill();
  rmSync(folder, { recursive: true });
});

/** A page whose test fails if it throws, or loads anything from elsewhere. */
async function open(t, query, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, reducedMotion: "reduce", ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address + query);
  await settled(page);
  return page;
}

const settled = (page) => page.waitForSelector("body[aria-busy=false]");
const column = (page, number) => page.locator(".column").nth(number - 1);
const board = (page) => page.$$eval(".column", (columns) => columns.map((each) => each.ariaLabel));
const movesMade = async (page) => Number((await page.textContent("#tally")).match(/Moves (\d+)/)[1]);

/** A point on the visible strip of the card that heads the last `count`, or on an empty column. */
async function point(page, number, count = 1) {
  const cards = column(page, number).locator(".card");
  const target = (await cards.count()) ? cards.nth(-count) : column(page, number);
  await target.scrollIntoViewIfNeeded();
  const box = await target.boundingBox();
  return { x: box.x + box.width / 2, y: box.y + 6 };
}

const ways = {
  async click(page, from, to, count) {
    for (const place of [[from, count], [to]]) {
      const { x, y } = await point(page, ...place);
      await page.mouse.click(x, y);
      await settled(page);
    }
  },
  async drag(page, from, to, count) {
    const [start, end] = [await point(page, from, count), await point(page, to)];
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    await page.mouse.move(end.x, end.y, { steps: 3 });
    await page.mouse.up();
  },
  async keys(page, from, to, count) {
    await page.keyboard.press(String(from % 10));
    await settled(page);
    for (let held = await page.locator(".held").count(); held > count; held--) {
      await page.keyboard.press("ArrowDown");
      await settled(page);
    }
    await page.keyboard.press(String(to % 10));
  },
  async tap(page, from, to, count) {
    for (const place of [[from, count], [to]]) {
      const { x, y } = await point(page, ...place);
      await page.touchscreen.tap(x, y);
      await settled(page);
    }
  },
  async swipe(page, from, to, count) {
    const start = await point(page, from, count);
    const screen = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", start);
    await touch("touchMove", { x: 195, y: start.y + 30 });
    await page.waitForSelector(".dragged");
    await column(page, to).evaluate((target) => target.scrollIntoView({ inline: "center", block: "nearest" }));
    const box = await column(page, to).boundingBox();
    await touch("touchMove", { x: box.x + box.width / 2, y: start.y + 40 });
    await touch("touchEnd");
    await screen.detach();
  },
};

async function play(page, move, way) {
  const before = await movesMade(page);
  await (move === "deal" ? page.click("#stock") : way(page, ...move.split(/[>:]/).map(Number)));
  await page.waitForFunction((made) => document.getElementById("tally").textContent.includes(`Moves ${made} `), before + 1);
  await settled(page);
}

test("a game is won by click, drag and keys, through a refused deal, an undo and a reload", async (t) => {
  const { deal, moves } = wins[0];
  const page = await open(t, `?suits=1&deal=${deal}`);
  let wasRefused = false;
  for (const [at, move] of moves.entries()) {
    const before = await board(page);
    const empty = before.findIndex((label) => label.endsWith("empty"));
    if (!wasRefused && empty >= 0 && (await page.locator("#stock .card").count())) {
      await page.click("#stock");
      await settled(page);
      assert.equal(await page.textContent("#message"), `Column ${empty + 1} is empty: fill it before dealing`);
      assert.deepEqual(await board(page), before);
      wasRefused = true;
    }
    await play(page, move, [ways.click, ways.drag, ways.keys][at % 3]);
    if (at === 10) {
      const played = await board(page);
      await page.click("#undo");
      await settled(page);
      assert.deepEqual(await board(page), before);
      await page.reload();
      await settled(page);
      assert.deepEqual(await board(page), before);
      await page.click("#redo");
      await settled(page);
      assert.deepEqual(await board(page), played);
    }
  }
  assert.ok(wasRefused);
  assert.equal(await page.locator("#runs .card").count(), 8);
  await page.waitForSelector("#ending[open]");
  assert.match(await page.textContent("#ending"), /You won in \d+ moves[^]*heuristicwon/);

  const [saved] = lines(readFileSync(saves, "utf8"));
  assert.deepEqual([saved.moves, saved.undos, saved.result], [moves, 1, "won"]);
  assert.equal(lines(spider("replay", saves, "--json"))[0].status, "won");
});

test("on a phone the columns scroll sideways, and cards move by tap and by touch drag", async (t) => {
  const { deal, moves } = wins[1];
  const page = await open(t, `?suits=1&deal=${deal}`, PHONE);
  const overflow = (selector) => page.$eval(selector, (box) => box.scrollWidth > box.clientWidth);
  assert.deepEqual([await overflow("#scroller"), await overflow("html")], [true, false]);
  for (const [at, move] of moves.slice(0, 12).entries()) await play(page, move, at % 2 ? ways.swipe : ways.tap);
  assert.deepEqual(lines(readFileSync(saves, "utf8")).at(-1).moves, moves.slice(0, 12));

  const elsewhere = await open(t, new URL(page.url()).search);
  assert.deepEqual(await board(elsewhere), await board(page));
});

test("a bot is watched, stepped, and taken over", async (t) => {
  const page = await open(t, "?suits=2&deal=pysol:7&watch=greedy", { reducedMotion: "no-preference" });
  await page.waitForFunction(() => /greedy · Moves [2-9]/.test(document.getElementById("tally").textContent));
  await page.click("#pause");
  await settled(page);
  const made = await movesMade(page);
  await page.click("#back");
  await page.click("#take-over");
  await settled(page);
  assert.equal(await movesMade(page), made - 1);
  assert.equal(lines(readFileSync(saves, "utf8")).at(-1).handovers, 1);
  await page.click("#hint");
  await page.waitForSelector(".hinted");
});

test("the solver gives its verdict, which counts as a hint", async (t) => {
  const page = await open(t, "?suits=1&deal=1000000");
  await page.keyboard.press("w");
  await settled(page);
  assert.match(await page.textContent("#message"), /^The solver, which sees every card/);
  assert.equal(lines(readFileSync(saves, "utf8")).at(-1).hints, 1);
});

test("a record is stepped through, and its names stay text", async (t) => {
  const file = join(folder, "odd.jsonl");
  writeFileSync(file, `\ufeff# {\r\n${JSON.stringify({ ...wins[0], agent: "<img src=x>}" }, null, 1)}`, "utf16le");
  const page = await open(t, "");
  assert.match(page.url(), /\?suits=1&deal=\d+$/);
  await page.setInputFiles("#file", file);
  await page.waitForSelector("#record:visible");
  await settled(page);
  await page.fill("#place", String(wins[0].moves.length));
  await settled(page);
  assert.match(await page.textContent("#message"), /^<img src=x>} won in/);
  assert.equal(await page.locator("img").count(), 0);
});

test("a hint from search shows its plans until the next move", async (t) => {
  const page = await open(t, "?suits=4&deal=1000000");
  await page.selectOption("#agent", "search");
  await page.click("#hint");
  await page.waitForSelector("#prospects");
  assert.match(await page.textContent("#prospects"), /^Plan: [\d.]+% to win by .*\nRival: /);
  await page.click("#stock");
  await page.waitForSelector("#prospects", { state: "hidden" });
});
