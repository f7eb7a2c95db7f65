// Playing, reviewing, advice and reopening, by touch on a phone: both builds, in both browsers.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { ask, board, count, movesMade, play, point, press, reload, saved, slide, text, until, upload, ways } from "./player.js";
import { PHONE, appears, botGames, builds, file, inRepository, settled, useBrowser } from "./setup.js";

const [{ deal, moves }] = botGames("--agent", "heuristic", "--suits", "2", "--deals", "1000000");
const neuralGames = botGames("--agent", "neural", "--deals", "1");
const TABLE = readFileSync(inRepository("tests/samples/elsewhere/table.txt"), "utf8");

for (const browser of ["chromium", "firefox"]) {
  describe(browser, () => {
    const open = useBrowser(browser);

    for (const build of Object.keys(builds)) {
      test(`${build}: a game is played, reopened, given up, reviewed and retried`, async (t) => {
        const { page, host } = await open(t, build, `?suits=2&deal=${deal}`, PHONE);
        const fits = (selector) => page.$eval(selector, (box) => box.scrollWidth <= box.clientWidth);
        assert.deepEqual([await fits("#scroller"), await fits("header"), await fits("html")], [true, true, true]);

        const [from, to, cards] = moves[0].split(/[>:]/).map(Number);
        await slide(page, await point(page, from, cards), await point(page, to));
        assert.deepEqual([await movesMade(page), await count(page, ".held")], [0, 0], "a swipe plays no card");
        for (const [at, move] of moves.slice(0, 4).entries()) await play(page, move, at % 2 ? ways.hold : ways.tap);
        await host.restart();
        // The fifth move turns no card, so it is part of the choice that ends in giving up.
        const choice = await board(page);
        await play(page, moves[4], ways.tap);
        const before = await board(page);
        await reload(page);
        assert.deepEqual(await board(page), before);
        const later = await open(t, host, "", PHONE);
        assert.deepEqual(await board(later.page), before);
        await page.bringToFront();
        assert.deepEqual((await saved(page)).map((game) => game.moves), [moves.slice(0, 5)]);

        await press(page, "Give up");
        await press(page, "Give up");
        await appears(page, "#ending[open]");
        await press(page, "Review the game");
        await until(page, "#message", "The better plan");
        assert.equal(await count(page, "#chart .line"), 1);
        assert.match(await text(page, "#choices [aria-current]"), /^Move 5 gave up .*gives up.*Better/);
        await press(page, "Play it out");
        await until(page, "#moves", "neural · Moves 5");
        await press(page, "As played");
        assert.match(await text(page, "#moves"), /^You · /);
        await press(page, "Retry");
        await appears(page, "#playing:not([hidden])");
        assert.deepEqual(await board(page), choice);
        await play(page, moves[4], ways.tap);
        assert.deepEqual((await saved(page)).map((game) => game.result), ["resigned", "unfinished"]);
      });

      test(`${build}: advice follows a typed table and a save, and outlasts a reload`, async (t) => {
        const { page, host } = await open(t, build, "", PHONE);
        const type = async (table) => {
          await page.$eval("#typed", (box, value) => (box.value = value), table);
          await press(page, "Advise me");
        };
        await press(page, "Advice on a game");
        await type(TABLE.replace("9s", "9h").replace("8h", "9h"));
        assert.match(await text(page, "#asking .fault"), /three 9♥ in a four-suit game/);
        await type(TABLE);
        await until(page, "#plans", "Best plan");
        assert.match(await text(page, "#plans"), /^Best plan: [\d.]+% to win/);
        await ways.tap(page, 2, 1, 2);
        await until(page, "#message", "Which card turned in column 2?");
        await host.restart();
        await reload(page);
        await until(page, "#message", "Which card turned in column 2?");
        await (await page.$('#picker [aria-label="King of diamonds"]')).tap();
        await until(page, "#plans", "Best plan");
        await host.restart();
        await reload(page);
        await until(page, "#plans", "Best plan");
        assert.equal((await board(page))[1], "Column 2: 3 face down, King of diamonds");
        await press(page, "I played this");
        assert.match(await text(page, "#message"), /^Which card/);

        await press(page, "Advice on a game");
        await upload(page, "#save", inRepository("tests/samples/elsewhere/4suit.kpat"));
        assert.equal((await board(page))[0], "Column 1: 5 face down, 7 of diamonds");
        assert.deepEqual(await saved(page), []);
      });
    }

    test("site: neural plays move for move as it does natively", async (t) => {
      const { page } = await open(t, "site");
      for (const { suits, deal, moves } of neuralGames) {
        const { id } = await ask(page, "games", { mode: "watch", agent: "neural", suits, deal, at: 5000 });
        assert.deepEqual((await ask(page, `games/${id}/record`, {})).moves, moves);
      }
    });

    test("site: it is playable within 1 MB and with no net, and later offline", async (t) => {
      const host = await builds.site();
      t.after(host.stop);
      host.withheld = /net\.packed|offline/;
      const first = await open(t, host, `?suits=2&deal=${deal}`);
      await play(first.page, moves[0]);
      const bytes = host.sent.reduce((sum, length) => sum + length);
      t.diagnostic(`${bytes} bytes`);
      assert.ok(bytes <= 1e6, String(bytes));

      const other = await builds.site();
      const { page } = await open(t, other, `?suits=2&deal=${deal}`);
      await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
      other.stop();
      await reload(page);
      await play(page, moves[0]);
      await press(page, "Hint");
      await appears(page, ".hinted");
      assert.match(await text(page, "#message"), /^Move .* from column \d+ /);
      await upload(page, "#file", file(JSON.stringify(neuralGames[0])));
      await settled(page);
      assert.match(await text(page, "#record"), /^1\. neural, deal 1, /);
    });
  });
}
