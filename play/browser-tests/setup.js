// Starts the two builds of the page, and the browsers. SPIDER names the program and SITE the static
// build's folder. CHROMIUM and FIREFOX name the browsers, unless they are on the path.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, delimiter, extname, join } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const SPIDER = process.env.SPIDER ?? inRepository("target/release/spider");
const SITE = process.env.SITE ?? inRepository("site");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".json": "application/json" };
export const PHONE = { width: 390, height: 760, hasTouch: true };
export const DESKTOP = { width: 1280, height: 800 };

const folder = mkdtempSync(join(tmpdir(), "spider-page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
let files = 0;

export const spider = (...args) => execFileSync(SPIDER, args, { encoding: "utf8" });
export const lines = (text) => text.split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));

export function file(contents = "", encoding = "utf8") {
  const path = join(folder, `${++files}.jsonl`);
  writeFileSync(path, contents, encoding);
  return path;
}

export const asFile = (games) => games.map((game) => `${JSON.stringify(game)}\n`).join("");

export function botGames(...args) {
  const path = file();
  spider("eval", ...args, "--record", path);
  return lines(readFileSync(path, "utf8"));
}

/** Each gives its `address`, `stop`, and `restart`, after which it holds no open game. */
export const builds = {
  async server() {
    const saves = file();
    let server;
    const start = async (port) => {
      server = spawn(SPIDER, ["serve", "--port", port, "--record", saves], { stdio: ["ignore", "pipe", "ignore"] });
      return String(await once(server.stdout, "data")).trim();
    };
    const stop = () => server.kill() && once(server, "exit");
    const address = await start("0");
    return { address, saves, stop, restart: () => stop().then(() => start(new URL(address).port)) };
  },

  /** The plainest of hosts, in a folder of its own. It notes what it sends, lacks what is `missing`, and holds back what is `withheld` until a `release`. */
  async site() {
    const host = { sent: [] };
    const released = new Promise((resolve) => (host.release = resolve));
    const server = createServer(async (request, response) => {
      const path = join(SITE, basename(request.url.split("?")[0].replace(/\/$/, "/index.html")));
      if (host.withheld?.test(request.url)) await released;
      if (!existsSync(path) || host.missing?.test(request.url)) return response.writeHead(404).end();
      const contents = readFileSync(path);
      host.sent.push(contents.length);
      response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" }).end(contents);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const stop = () => server.close().closeAllConnections();
    return Object.assign(host, { address: `http://127.0.0.1:${server.address().port}/spider/`, stop, restart() {} });
  },
};

const onPath = (...names) => names.flatMap((name) => process.env.PATH.split(delimiter).map((place) => join(place, name))).find(existsSync);

const LAUNCHES = {
  chromium: {
    executablePath: process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome"),
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", "--force-prefers-reduced-motion", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  },
  firefox: {
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    extraPrefsFirefox: { "ui.prefersReducedMotion": 1, "dom.w3c_touch_events.enabled": 1 },
  },
};

/** Puppeteer's own waiting makes code from text, which the server's content policy forbids in Firefox. */
export async function waitFor(page, condition, ...args) {
  const deadline = Date.now() + Number(process.env.PATIENCE_MS ?? 90_000);
  while (!(await page.evaluate(condition, ...args))) {
    assert.ok(Date.now() < deadline, `never true: ${condition} ${args}`);
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
}

export const appears = (page, selector) => waitFor(page, (wanted) => document.querySelector(wanted) !== null, selector);
export const settled = (page) => appears(page, "body[aria-busy=false]");

/** With the bots, which come after the table. */
export async function loaded(page) {
  await settled(page);
  await page.evaluate(async () => (await import(new URL("backend.js", location.href))).botsLoaded());
  await settled(page);
}

/** Puppeteer gives a touch an altitude and no azimuth, which Firefox 153 refuses. */
function leaveOutAltitudes(page) {
  const context = page.mainFrame().browsingContext;
  const perform = context.performActions.bind(context);
  const plain = (action) => ({ ...action, altitudeAngle: undefined });
  context.performActions = (sources) => perform(sources.map((source) => ({ ...source, actions: source.actions.map(plain) })));
}

/** A Chromium profile in which no site may store anything. */
function blockingProfile() {
  const profile = mkdtempSync(join(folder, "profile-"));
  mkdirSync(join(profile, "Default"));
  writeFileSync(join(profile, "Default/Preferences"), JSON.stringify({ profile: { default_content_setting_values: { cookies: 2 } } }));
  return profile;
}

/** Starts a browser for a suite, and gives a function that opens a page of a fresh build in it. */
export function useBrowser(name, { blocksSiteData = false } = {}) {
  let browser;
  before(async () => (browser = await puppeteer.launch({ ...LAUNCHES[name], ...(blocksSiteData && { userDataDir: blockingProfile() }) })));
  after(() => browser?.close());

  /** The test fails if the page throws. A build's port is its own, and so is its storage. `prepare` is given the blank page. */
  return async (t, build, query = "", viewport = DESKTOP, prepare = () => {}) => {
    const host = typeof build === "string" ? await builds[build]() : build;
    const page = await browser.newPage();
    if (name === "firefox") leaveOutAltitudes(page);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    t.after(async () => {
      await page.close();
      if (host !== build) await host.stop();
      assert.deepEqual(faults, []);
    });
    await page.setViewport(name === "firefox" ? { ...viewport, hasTouch: false } : { ...viewport, isMobile: viewport.hasTouch });
    await prepare(page);
    await page.goto(host.address + query);
    await (host.withheld || host.missing ? settled : loaded)(page);
    return { page, host };
  };
}
