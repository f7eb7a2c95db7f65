// The game that is open. Whoever holds it may lose it, so this also knows how to open it again.

import { request } from "./backend.js";
import { byId, warn } from "./dom.js";

const NOT_OPEN = 404;
const MAX_FILE_MIB = 64;

/** `state` is the last answer, and `source` the request that opened the game. */
export const game = { state: null, source: null, isPaused: false, stopAt: null };

const listeners = [];
let queue = Promise.resolve();
let waiting = 0;

/** `listener` is given the state, and the one before it. */
export function onChange(listener) {
  listeners.push(listener);
}

export function show(state) {
  const before = game.state;
  game.state = state;
  listeners.forEach((listener) => listener(state, before));
  const { source, isPaused } = game;
  try {
    sessionStorage.setItem("game", JSON.stringify({ state, source, isPaused, address: location.search }));
  } catch {
    // With no room, only a reload loses its place.
  }
}

export const isBusy = () => waiting > 0;

/** Requests go one at a time, so that quick clicks keep their order. A failure gives no result. */
export function inTurn(work) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(work)
    .catch((error) => warn(error.message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1))))
    .finally(() => (document.body.ariaBusy = String(--waiting > 0)));
  return queue;
}

const post = (path, body) => request(path, body ? JSON.stringify(body) : "");

/** `job` is what to read the file for: `records`, `views` or `import`. */
export async function readFile(job, file) {
  if (file.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`${file.name} is larger than the limit of ${MAX_FILE_MIB} MiB`);
  return request(`files/${job}/${file.name}`, await file.arrayBuffer());
}

/** Reads each file that is chosen in the input with this `id`, and gives `use` the answer. */
export function onFile(id, job, use) {
  byId(id).onchange = ({ target }) => {
    const [file] = target.files;
    target.value = "";
    inTurn(() => readFile(job, file).then(use));
  };
}

/** Opens a game as it stood, after a restart of the server or a reload of the static page. */
async function reopen(state, source) {
  const { advice, asking, saved_as: saved, suits, deal, dealing, cursor, selection } = state;
  const opening = async (request, ...commands) => {
    let last = await post("games", request);
    for (const command of commands) last = await post(`games/${last.id}`, command);
    return last;
  };
  const seek = { do: "seek", to: cursor };
  const goingOn = state.watching && !state.outcome ? [{ do: "hand_over", agent: byId("agent").value || null }, seek] : [];
  const pending = asking ? [{ do: "move", text: asking.move }, { do: "reveal", cards: asking.named.join(" ") }] : [];
  let opened;
  if (advice) opened = await opening({ ...source, view: advice }, ...pending);
  else if (saved) opened = await opening({ mode: "saved", game: saved }, ...goingOn);
  else if (source.mode === "replay") opened = await opening(source, seek);
  else opened = await opening({ mode: state.watching ? "watch" : "play", suits, deal, dealing, agent: source.agent, at: cursor });
  return selection ? post(`games/${opened.id}`, { do: "select", ...selection }) : opened;
}

/** Asks something of the open game. `path` follows its own. */
export async function ask(path, body) {
  try {
    return await post(`games/${game.state.id}${path}`, body);
  } catch (error) {
    if (error.status !== NOT_OPEN) throw error;
    const table = JSON.stringify(game.state.columns);
    show(await reopen(game.state, game.source));
    if (JSON.stringify(game.state.columns) !== table) {
      throw new Error("this game has gone on elsewhere, and is shown as it stands now", { cause: error });
    }
    return post(`games/${game.state.id}${path}`, body);
  }
}

export function send(command) {
  return inTurn(async () => game.state && show(await ask("", command)));
}

/** For use within a turn. A replay opens paused, unless it is to play up to `stopAt`. */
export async function open(source, stopAt = null) {
  const state = await post("games", source);
  document.querySelector("dialog[open]")?.close();
  Object.assign(game, { source, stopAt, isPaused: source.mode === "replay" && stopAt === null });
  show(state);
}

export const start = (source, stopAt) => inTurn(() => open(source, stopAt));

/** Goes on with what this tab showed before a reload, and tells whether it could. */
export async function restore() {
  const { state, source, isPaused, address } = JSON.parse(sessionStorage.getItem("game")) ?? {};
  if (!state || address !== location.search) return false;
  const kept = await request(`games/${state.id}`, "")
    .catch(() => reopen(state, source))
    .catch(() => null);
  if (kept) {
    Object.assign(game, { source, isPaused });
    show(kept);
  }
  return Boolean(kept);
}
