// The game that is open. Whoever holds it may lose it, so this also knows how to open it again.

import { botsLoaded, request } from "./backend.js";
import { byId, chosen, dismiss, openedDialog, tell, warn } from "./dom.js";
import { recall, remember } from "./memory.js";

const [REFUSED, NOT_OPEN, NO_BOTS_YET] = [400, 404, 503];
const MAX_FILE_MIB = 64;

/**
 * `state` is the last answer, and `source` the request that opened the game. `table` counts the times
 * that other cards were put before the player, after which what they meant for the old ones is dropped.
 */
export const game = { state: null, source: null, isPaused: false, stopAt: null, table: 0 };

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
  if (state.caught_up) game.table += 1;
  listeners.forEach((listener) => listener(state, before));
  remember("sessionStorage", "open", { ...game, address: location.search });
}

export const isBusy = () => waiting > 0;

/** The table is free meanwhile, and the work is dropped if the player has gone on. */
async function whenBotsHaveLoaded(work) {
  const [state, dialog] = [game.state, openedDialog()];
  tell("Loading the bots…");
  const fault = await botsLoaded().catch((error) => error);
  if (game.state !== state || openedDialog() !== dialog) return;
  tell("");
  if (fault) warn(fault.message);
  else inTurn(work);
}

/** Requests go one at a time, so that quick clicks keep their order. A failure gives no result. */
export function inTurn(work) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(work)
    .catch((error) => void (error.status === NO_BOTS_YET ? whenBotsHaveLoaded(work) : warn(error.message)))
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

/** Opens a game as it stood, after a restart of the server or a reload. */
async function reopen({ state, source }) {
  const opened = await post("games", state.reopen ?? { ...source, shown: state.cursor });
  if (JSON.stringify(opened.columns) !== JSON.stringify(state.columns)) return { ...opened, caught_up: true };
  return state.selection ? post(`games/${opened.id}`, { do: "select", ...state.selection }) : opened;
}

/** Asks something of the open game. `path` follows its own. */
export async function ask(path, body) {
  try {
    return await post(`games/${game.state.id}${path}`, body);
  } catch (error) {
    if (error.status !== NOT_OPEN) throw error;
    show(await reopen(game));
    if (game.state.caught_up) throw new Error("this game went on elsewhere, and is shown as it stands now", { cause: error });
    return post(`games/${game.state.id}${path}`, body);
  }
}

/** Gives the answer, if there is one. `progress` is said while it is awaited. */
export function send(command, progress) {
  const { table } = game;
  return inTurn(async () => {
    if (!game.state || game.table !== table) return null;
    if (progress) tell(progress);
    const state = await ask("", command).finally(() => progress && tell(""));
    dismiss();
    show(state);
    return state;
  });
}

/** Shows what another window has done to this game. For use within a turn. */
export async function catchUp() {
  const state = game.state?.personal || game.state?.advice ? await ask("") : null;
  if (state?.reply.refused) show(state);
}

/** For use within a turn. A replay opens paused, unless it is to play up to `stopAt`. */
export async function open(source, { stopAt = null, isBehindDialog = false } = {}) {
  const state = await post("games", source);
  if (state.question) {
    const answers = { Continue: state.resume, "Start again at 500": state.afresh };
    return void chosen(state.question, ...Object.keys(answers)).then((answer) => answer && start(answers[answer]));
  }
  if (!isBehindDialog) openedDialog()?.close();
  dismiss(true);
  Object.assign(game, { source, stopAt, isPaused: source.mode === "replay" && stopAt === null, table: game.table + 1 });
  show(state);
}

export const start = (source, options) => inTurn(() => open(source, options));

/** Goes on with what this tab showed before a reload, and tells whether it could. */
export async function restore() {
  const kept = recall("sessionStorage", "open");
  if (kept?.address !== location.search) return false;
  const { state, source, isPaused } = kept;
  // A server may still hold a bot's game, which would take time to play again.
  const held = state.personal || state.advice ? null : await post(`games/${state.id}`).catch(() => null);
  try {
    const opened = held ?? (await reopen(kept));
    Object.assign(game, { source, isPaused });
    show(opened);
  } catch (error) {
    if (error.status !== REFUSED) throw error;
  }
  return Boolean(game.state);
}
