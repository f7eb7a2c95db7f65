// The table's controls, lists and messages, in Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { board, choose, count, movesMade, myGames, pause, play, point, press, reload, saved, shown, slide, text, touch, until, upload, ways } from "./player.js";
import { PHONE, appears, asFile, botGames, builds, file, lines, settled, spider, useBrowser, waitFor } from "./setup.js";

const open = useBrowser("chromium");
const wins = botGames("--agent", "heuristic", "--suits", "1", "--deals", "1-4").filter((game) => game.result === "won");

test("a game is won by click, drag and keys, through a refused deal, an undo and a reload", async (t) => {
  const { deal, moves } = wins[0];
  const { page } = await open(t, "server", `?suits=1&deal=${deal}`);
  let wasRefused = false;
  for (const [at, move] of moves.entries()) {
    const before = await board(page);
    const empty = before.findIndex((label) => label.endsWith("empty"));
    if (!wasRefused && empty >= 0 && (await count(page, "#stock .card"))) {
      await touch(page, await page.$("#stock"));
      await until(page, "#message", `Column ${empty + 1} is empty: fill it before dealing`);
      assert.deepEqual(await board(page), before);
      wasRefused = true;
    }
    await play(page, move, [ways.click, ways.drag, ways.keys][at % 3]);
    if (at === 10) {
      const played = await board(page);
      assert.match(await text(page, "#spoken"), /^Column \d+ /);
      await press(page, "Undo");
      await reload(page);
      assert.deepEqual(await board(page), before);
      await press(page, "Redo");
      assert.deepEqual(await board(page), played);
    }
  }
  assert.ok(wasRefused);
  assert.equal(await count(page, "#runs .card"), 8);
  await until(page, "#rivals", "heuristicwon");
  assert.match(await text(page, "#ending"), /You won in \d+ moves/);

  const [game] = await saved(page);
  assert.deepEqual([game.moves, game.undos, game.result, game.seconds_played > 0], [moves, 1, "won", true]);
  assert.equal(lines(spider("replay", file(asFile([game])), "--json"))[0].status, "won");
});

test("on its side a phone leaves the cards most of the screen, and zoomed in it scrolls by a swipe", async (t) => {
  const { page } = await open(t, "site", "?suits=1&deal=1", { ...PHONE, width: 760, height: 360 });
  assert.ok((await page.$eval("#scroller", (box) => box.clientHeight)) > 260);
  await page.setViewport({ ...PHONE, isMobile: true });
  await choose(page, "#zoomed");
  const [x, y] = await point(page, 5);
  await slide(page, [x, y], [x - 200, y]);
  await waitFor(page, () => document.getElementById("scroller").scrollLeft > 0);
  assert.deepEqual([await movesMade(page), await count(page, ".held")], [0, 0]);
});

test("the stock deals once for a double click or a held key, and a restart asks first", async (t) => {
  const { page } = await open(t, "site", "?suits=1&deal=1");
  await page.click("#stock", { count: 2 });
  for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down("d");
  await settled(page);
  assert.equal(await movesMade(page), 2);
  await press(page, "Restart");
  assert.match(await text(page, "#question"), /takes back 2 moves.*below 500/);
  await press(page, "Cancel");
  assert.equal(await movesMade(page), 2);
  await press(page, "Restart");
  await press(page, "Restart");
  await until(page, "#score", "Score 496");
  await press(page, "Score");
  assert.match(await text(page, "#message"), /2 for each of 2 undos/);
});

test("after a bot has finished a person's game, the next deal is the person's", async (t) => {
  const { page } = await open(t, "site", "?suits=1&deal=1");
  await choose(page, "#agent", "greedy");
  await choose(page, "#speed", "20");
  await play(page, "deal");
  await press(page, "Let the bot play on");
  await appears(page, "#ending[open]");
  assert.deepEqual((await saved(page))[0].stints, [{ move: 2, agent: "greedy" }]);
  await reload(page);
  assert.match(await text(page, "#message"), /^greedy /);
  await press(page, "Next deal");
  assert.ok(page.url().endsWith("?suits=1&deal=2"));
  assert.equal(await text(page, "#moves"), "Moves 0");
  assert.match((await myGames(page)).rows[0], /, finished by greedy$/);
});

for (const build of Object.keys(builds)) {
  test(`${build}: a watched game pauses, keeps its place, and once taken over is among my games`, async (t) => {
    const { page } = await open(t, build, "?suits=2&deal=pysol:7&watch=greedy");
    await waitFor(page, () => /greedy · Moves [2-9]/.test(document.getElementById("moves").textContent));
    await press(page, "‹");
    await page.keyboard.press("Space");
    assert.equal(await text(page, "#pause"), "Pause");
    await page.keyboard.press("Space");
    await settled(page);
    const [made, table] = [await movesMade(page), await board(page)];
    await reload(page);
    await until(page, "#moves", "greedy");
    await pause(600);
    assert.deepEqual([await movesMade(page), await text(page, "#pause")], [made, "Play"]);
    await press(page, "Take over");
    await press(page, "New game");
    await page.select("#kind", "hard");
    await press(page, "Play");
    const hard = new URL(page.url()).searchParams.get("deal");
    assert.ok(lines(spider("deal", "--suits", "2", "--deals", "grade:hard", "--json")).some(({ deal }) => deal === hard));
    await press(page, "My games");
    await press(page, "Continue");
    assert.deepEqual(await board(page), table);
  });

  test(`${build}: a window that is reloaded shows the game as it was played last, and a review closes to it`, async (t) => {
    const { page, host } = await open(t, build, "?suits=1&deal=1");
    await play(page, "deal");
    await play((await open(t, host, "?suits=1&deal=1")).page, "deal");
    await page.bringToFront();
    await reload(page);
    assert.equal(await movesMade(page), 2);
    await press(page, "Review");
    await press(page, "Review");
    await appears(page, "#chart .line");
    await press(page, "×");
    await play(page, "deal");
    assert.deepEqual((await saved(page)).map(({ moves, hints }) => [moves.length, hints]), [[3, 1]]);
  });

  test(`${build}: record files are read as spider replay reads them, and their names stay text`, async (t) => {
    const { page } = await open(t, build);
    assert.match(page.url(), /\?suits=1&deal=\d+$/);
    const odd = JSON.stringify({ ...wins[0], agent: "<img src=x>}" }, null, 1);
    await upload(page, "#file", file(`\ufeff# {\r\n${odd}`, "utf16le"));
    await page.focus("#place");
    await page.keyboard.press("End");
    await until(page, "#message", "<img src=x>} won in");
    assert.equal(await count(page, "img"), 0);

    await upload(page, "#file", file(`${asFile(wins).slice(0, 200)}\n${asFile(wins)}`));
    assert.match(await text(page, "#notice"), /line 1: a game is cut off, and is left out/);
    await page.select("#record", `2. heuristic, deal ${wins[1].deal}, 1 suit, won`);
    await settled(page);
    assert.deepEqual([await page.title(), await page.$eval("#record", (list) => list.selectedIndex)], [`Spider, deal ${wins[1].deal}`, 1]);
    await page.focus("#record");
    await page.keyboard.press("ArrowRight");
    await settled(page);
    assert.deepEqual([await page.title(), await movesMade(page)], [`Spider, deal ${wins[1].deal}`, 1]);
    await upload(page, "#file", file("Dear diary"));
    assert.match(await text(page, "#notice"), /line 1: expected a record/);
    await press(page, "›");
    assert.equal(await shown(page, "#notice"), false);
  });
}

test("imported games get statistics beside the bots, and are not added twice", async (t) => {
  const { page } = await open(t, "site");
  const mine = wins.slice(0, 2).map((game, at) => ({ ...game, agent: "me", game_id: String(at) }));
  const path = file(asFile([...mine, { ...mine[0], game_id: "2", deal: "99", moves: [], result: "resigned" }, wins[2]]));
  await press(page, "My games");
  await upload(page, "#import", path);
  assert.equal(await text(page, "#mine .fault"), "Added 3 games. Left out 1 game: not played by a person.");
  await until(page, "#modes", "heuristic won 3 of 3");
  assert.doesNotMatch(await text(page, "#modes"), /…|Still working/);
  assert.match(await text(page, "#modes"), /2\/3won0in a row, best 2\d+%luck-adjusted/);
  await upload(page, "#import", path);
  assert.equal((await saved(page)).length, 3);
});

test("a hint is an arrow and words, the solver's verdict counts as one, and a bad address gets a sentence", async (t) => {
  const { page, host } = await open(t, "site", "?suits=4&deal=1000000");
  await press(page, "Hint");
  await appears(page, "#prospects li");
  const plans = await page.$$eval("#prospects li", (items) => items.map((item) => item.lastChild.textContent));
  assert.equal(new Set(plans).size, 3);
  assert.doesNotMatch(await text(page, "main"), /\d>\d/);
  assert.ok(await page.$eval("#arrow path", (path) => path.getTotalLength() > 0));
  await page.keyboard.press("w");
  await until(page, "#message", "The solver, which sees every card");
  assert.deepEqual([(await saved(page))[0].hints, await count(page, "#prospects li")], [2, 3]);
  await play(page, "deal");
  assert.equal(await count(page, "#prospects li"), 0);

  const other = await open(t, host, "?suits=3");
  assert.equal(await text(other.page, "#notice p"), "Spider is played with 1, 2 or 4 suits, not 3");
});
