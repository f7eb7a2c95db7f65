// A player's history, by touch on a phone, on both builds.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { ask, board, count, giveUp, movesMade, myGames, play, press, reload, saved, text, until, upload, ways } from "./player.js";
import { PHONE, appears, asFile, botGames, builds, file, inRepository, lines, settled, useBrowser } from "./setup.js";

const open = useBrowser("chromium");
const win = botGames("--agent", "heuristic", "--suits", "1", "--deals", "1-4").find((game) => game.result === "won");
const nearlyWon = { ...win, agent: "person", game_id: "old", played_at: 5, result: "unfinished", moves: win.moves.slice(0, -1) };
const [laidOut] = botGames("--agent", "heuristic", "--suits", "2", "--deals", "3", "--layout", "runs=4,stock=1,open");

/** Fills a browser's storage as 0.1.1 did, with the analysis of one game. */
async function storeAsBefore(games, analysed) {
  localStorage.analyses = JSON.stringify({ [analysed]: { bots: [["neural", true]], error: 0.07, luck: 0.02, variance: 0.002 } });
  const opening = indexedDB.open("spider-gym", 1);
  opening.onupgradeneeded = () => {
    const store = opening.result.createObjectStore("games", { keyPath: "key", autoIncrement: true });
    store.createIndex("id", "id");
    games.forEach((game) => store.add({ id: game.game_id, text: JSON.stringify(game) }));
  };
  await new Promise((resolve) => (opening.onsuccess = resolve));
}

async function openNearlyWon(t, build) {
  const opened = await open(t, build, "", PHONE);
  await press(opened.page, "My games");
  await upload(opened.page, "#import", file(asFile([nearlyWon])));
  await press(opened.page, "Continue");
  return opened;
}

async function playToWin(page) {
  for (const move of win.moves.slice(await movesMade(page))) await play(page, move, ways.tap);
  await appears(page, "#ending[open]");
  await press(page, "Close");
}

for (const build of Object.keys(builds)) {
  test(`${build}: undone moves outlast a reload, a review and another game, and a deal can be begun again`, async (t) => {
    const { page, host } = await open(t, build, "?suits=1&deal=7", PHONE);
    assert.match(await text(page, "#message"), /^Choose a card.*stock/);
    await play(page, "deal");
    await play(page, "deal");
    const table = await board(page);
    await press(page, "Undo");
    await press(page, "Restart");
    await press(page, "Restart");
    await until(page, "#moves", "Moves 0");
    await press(page, "Review");
    await press(page, "Review");
    await appears(page, "#chart .line");
    await press(page, "×");
    await host.restart();
    await reload(page);
    await press(page, "Next deal");
    const byNumber = async (answer) => {
      await press(page, "New game");
      await page.type("#deal", "7");
      await press(page, "Play");
      await press(page, answer);
      await until(page, "#name", answer === "Continue" ? "Deal 7" : "played again");
    };
    await byNumber("Continue");
    await press(page, "Redo");
    await press(page, "Redo");
    assert.deepEqual(await board(page), table);

    await byNumber("Start again at 500");
    await reload(page);
    assert.equal(await text(page, "#score"), "Score 500");
    await play(page, "deal");
    await giveUp(page);
    await press(page, "Close");
    await press(page, "Undo");
    assert.deepEqual(await myGames(page), { rows: ["Deal 7, 1 suit, played again: unfinished", "Deal 7, 1 suit: unfinished"], statistics: "" });
  });

  test(`${build}: a win outlasts an undo, a stale tab, an older export and giving up, and can be deleted`, async (t) => {
    const { page, host } = await openNearlyWon(t, build);
    const older = file(await ask(page, "export"));
    // This one never hears that it is looked at again, as beside another window.
    const deaf = (blank) => blank.evaluateOnNewDocument(() => ["focus", "visibilitychange"].forEach((type) => addEventListener(type, (event) => event.stopImmediatePropagation(), true)));
    const stale = (await open(t, host, "", PHONE, deaf)).page;
    const behind = (await open(t, host, "", PHONE)).page;
    await page.bringToFront();
    await playToWin(page);
    await stale.bringToFront();
    await press(stale, "Hint");
    assert.equal(await movesMade(stale), win.moves.length);
    await behind.bringToFront();
    await until(behind, "#message", "went on in another window");

    await page.bringToFront();
    await press(page, "Undo");
    await reload(page);
    await press(page, "Redo");
    await appears(page, "#ending[open]");
    await press(page, "Close");
    assert.deepEqual((await myGames(page)).rows, [`Deal ${win.deal}, 1 suit: won`]);
    await upload(page, "#import", older);
    assert.equal(await text(page, "#mine .fault"), "Added 0 games. Left out 1 game: already here.");
    await press(page, "Close");
    await press(page, "Undo");
    await giveUp(page);
    await press(page, "Close");
    assert.match((await myGames(page)).statistics, /1\/1won1in a row/);

    const games = await saved(page);
    await press(page, "Delete");
    assert.deepEqual(await saved(page), games.slice(0, 1));
    assert.doesNotMatch(await text(page, "#name"), /retry/);
    await press(page, "Undo");
    assert.deepEqual((await saved(page)).map(({ result }) => result), ["won", "resigned"]);
  });

  test(`${build}: retries from a review are one attempt, and change no first result`, async (t) => {
    const { page } = await openNearlyWon(t, build);
    await giveUp(page);
    for (let times = 0; times < 3; times++) {
      await press(page, times ? "Review this game" : "Review the game");
      await appears(page, "#choices [aria-current] .group");
      await settled(page);
      await press(page, "Retry");
      if (times < 2) await myGames(page).then(() => press(page, "Open"));
    }
    assert.match(await text(page, "#name"), /retry from move/);
    await playToWin(page);
    const { rows, statistics } = await myGames(page);
    assert.deepEqual(rows.map((row) => row.split(": ")[1]), ["won", "resigned"]);
    assert.match(statistics, /0\/1won.*first try, with no undo or hint, you won 0 of 1\. With later tries, you have won 1 of/);
  });

  test(`${build}: the table and the list name a deal, and the day's is the same everywhere`, async (t) => {
    // At this time, it is the next day in one zone but not in the other.
    const { page, host } = await open(t, build, "", PHONE, (blank) => blank.emulateTimezone("Pacific/Kiritimati"));
    const begin = async (on, kind) => {
      await press(on, "New game");
      await on.select("#kind", kind);
      if (kind === "hard") await on.tap("#relaxed");
      await press(on, "Play");
      return text(on, "#name");
    };
    const freeze = () => (window.Date = Date.bind(null, "2027-01-31T23:00Z"));
    await page.evaluate(freeze);
    const day = await begin(page, "day");
    assert.match(day, /^Deal \d+, 1 suit, deal of the day for 2027-01-31$/);
    await play(page, "deal");
    const hard = await begin(page, "hard");
    await press(page, "Next deal");
    await reload(page);
    const next = await text(page, "#name");
    assert.ok([hard, next].every((name) => name.endsWith("1 suit, relaxed, hard")), next);
    await play(page, "deal");
    assert.deepEqual((await myGames(page)).rows, [`${next}: unfinished`, `${day}: unfinished`]);

    await page.emulateTimezone();
    const other = (await open(t, host, "", PHONE, (blank) => blank.emulateTimezone("Pacific/Pago_Pago"))).page;
    await other.evaluate(freeze);
    await press(other, "New game");
    await other.tap("#relaxed");
    await other.select("#kind", "day");
    await press(other, "Play");
    assert.ok((await text(other, "#question")).includes(day.split(",")[0].toLowerCase()));
  });

  test(`${build}: a watched bot shows its plan, and gets its game back`, async (t) => {
    const { page } = await open(t, build, "?suits=2&deal=3&watch=heuristic", PHONE);
    await until(page, "#prospects", "The plan ");
    await press(page, "Take over");
    await press(page, "Let the bot play on");
    assert.deepEqual([new URL(page.url()).searchParams.get("watch"), await saved(page)], ["heuristic", []]);
    await press(page, "Take over");
    await play(page, "deal");
    await reload(page);
    await press(page, "Let the bot play on");
    assert.match(await text(page, "#moves"), /^heuristic · /);
  });

  test(`${build}: the games that 0.1.1 kept open whole, and its export adds none`, async (t) => {
    const host = await builds[build]();
    t.after(host.stop);
    const sample = inRepository("tests/samples/played.jsonl");
    const games = lines(readFileSync(sample, "utf8"));
    if (host.saves) copyFileSync(sample, host.saves);
    const { page } = await open(t, host, "", PHONE, async (blank) => {
      await blank.goto(`${host.address}icon.svg`);
      await blank.evaluate(storeAsBefore, host.saves ? [] : games, games[0].game_id);
    });
    const { rows, statistics } = await myGames(page);
    assert.equal(rows.length, games.length);
    assert.match(statistics, /^1 suit1\/1won1in a row, best 1\d+%luck-adjusted7%chance lost/);
    await upload(page, "#import", sample);
    assert.equal(await text(page, "#mine .fault"), "Added 0 games. Left out 6 games: already here.");
    const withoutAttempt = (game) => ({ ...game, attempt: null });
    assert.deepEqual((await saved(page)).map(withoutAttempt), games.map(withoutAttempt));
    await press(page, "Close");
    await play(page, "deal");
    games.at(-1).moves.push("deal");
    assert.deepEqual((await saved(page)).map(({ moves }) => moves), games.map(({ moves }) => moves));
  });

  test(`${build}: a game in a layout is replayed, reviewed, watched and counted apart`, async (t) => {
    const { page, host } = await open(t, build, "", PHONE);
    const name = (deal) => `Deal ${deal} (runs=4,stock=1,open), 2 suits`;
    await upload(page, "#file", file(asFile([laidOut])));
    await press(page, "›");
    assert.deepEqual([await text(page, "#name"), await count(page, ".column .down"), await count(page, "#runs .card")], [name(3), 0, 4]);
    await press(page, "Review");
    await until(page, "#verdict", "the choices gave up");
    await press(page, "×");
    await press(page, "Next deal");
    await host.restart();
    await reload(page);
    assert.equal(await text(page, "#name"), name(4));
    await giveUp(page);
    await until(page, "#rivals", "greedy");
    await press(page, "Watch");
    await appears(page, "#prospects li");
    assert.equal(await text(page, "#name"), name(4));
    assert.match((await myGames(page)).statistics, /^2 suits \(runs=4,stock=1,open\)0\/1won/);
  });
}
