// Storage that goes away or is refused, and parts of the page that don't load.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { ask, count, movesMade, myGames, play, press, reload, saved, shown, text, until, upload } from "./player.js";
import { PHONE, appears, builds, file, useBrowser, waitFor } from "./setup.js";

const open = useBrowser("chromium");
const DEAL = "?suits=1&deal=1";

async function site(t, settings) {
  const host = Object.assign(await builds.site(), settings);
  t.after(host.stop);
  return host;
}

for (const build of Object.keys(builds)) {
  test(`${build}: games that are cleared with the page open can be imported again, and the page can be installed`, async (t) => {
    const { page, host } = await open(t, build, DEAL, PHONE);
    const browser = await page.createCDPSession();
    await play(page, "deal");
    await press(page, "Next deal");
    await play(page, "deal");
    const exported = file(await ask(page, "export"));
    if (host.saves) rmSync(host.saves);
    else await browser.send("Storage.clearDataForOrigin", { origin: new URL(host.address).origin, storageTypes: "indexeddb,local_storage" });
    assert.deepEqual((await myGames(page)).rows, []);
    await upload(page, "#import", exported);
    assert.equal(await text(page, "#mine .fault"), "Added 2 games.");
    assert.equal(/export them/.test(await text(page, "#kept")), build === "site");
    await press(page, "Close");
    await play(page, "deal");
    await reload(page);
    assert.deepEqual((await saved(page)).map(({ moves }) => moves.length), [1, 2]);
    assert.equal(JSON.parse((await browser.send("Page.getAppManifest")).data).display, "standalone");
    assert.deepEqual((await browser.send("Page.getInstallabilityErrors")).installabilityErrors, []);
  });
}

test("server: a game is said not to be saved for just as long as it is not", async (t) => {
  const { page, host } = await open(t, "server", DEAL, PHONE);
  await play(page, "deal");
  const whole = readFileSync(host.saves);
  writeFileSync(host.saves, "something else");
  await play(page, "deal");
  assert.deepEqual([await shown(page, "#unsaved"), /not saved/.test(await text(page, "#unsaved"))], [true, true]);
  writeFileSync(host.saves, whole);
  await play(page, "deal");
  assert.deepEqual([await shown(page, "#unsaved"), (await saved(page))[0].moves.length], [false, 3]);
});

test("site: lasting storage is asked for once there is a game to keep", async (t) => {
  const counting = (blank) => blank.evaluateOnNewDocument(() => (navigator.storage.persist = async () => (window.asked = (window.asked ?? 0) + 1)));
  const { page } = await open(t, "site", DEAL, PHONE, counting);
  assert.equal(await page.evaluate(() => window.asked), undefined);
  await play(page, "deal");
  await play(page, "deal");
  assert.equal(await page.evaluate(() => window.asked), 1);
});

test("site: with no worker there is a message, and the next request starts one", async (t) => {
  const host = await site(t, { missing: /worker\.js|offline/ });
  const { page } = await open(t, host, DEAL, PHONE);
  assert.deepEqual([await shown(page, "#notice"), /didn't load/.test(await text(page, "#notice"))], [true, true]);
  host.missing = null;
  await press(page, "New game");
  await press(page, "Play");
  assert.deepEqual([await count(page, ".column .card"), await shown(page, "#notice")], [54, false]);
});

test("site: a slow net holds up no move, and a hint comes when it does", async (t) => {
  const host = await site(t, { withheld: /net\.packed/ });
  const { page } = await open(t, host, DEAL, PHONE);
  await press(page, "Hint");
  assert.equal(await text(page, "#message"), "Loading the bots…");
  await play(page, "deal");
  await press(page, "Undo");
  await press(page, "Redo");
  assert.equal(await movesMade(page), 1);
  await press(page, "Hint");
  host.release();
  await appears(page, ".hinted");
  assert.equal((await saved(page))[0].hints, 1);
});

const openBlocked = useBrowser("chromium", { blocksSiteData: true });

for (const build of Object.keys(builds)) {
  test(`${build}: with site data blocked there is a game, and the page says whether it is saved`, async (t) => {
    const { page } = await openBlocked(t, build, DEAL, PHONE);
    await assert.rejects(page.evaluate(() => localStorage.length));
    await play(page, "deal");
    assert.equal(await shown(page, "#unsaved"), build === "site");
    await press(page, "Hint");
    await waitFor(page, () => document.querySelector(".hinted") !== null);
    assert.deepEqual((await myGames(page)).rows, ["Deal 1, 1 suit: unfinished"]);
    await until(page, "#kept", build === "site" ? "not saved" : "are kept in");
    assert.equal((await saved(page)).length, 1);
  });
}
