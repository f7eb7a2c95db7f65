// The page's controls, and its talk with the server.

import { listenToKeys, listenToPointer } from "./input.js";
import { readRecords, recordLabel } from "./records.js";
import { drawTable } from "./table.js";

const FLIGHT_MS = 190;
const byId = (id) => document.getElementById(id);

let state = null;
let records = [];
let isPaused = false;
let timer;
let queue = Promise.resolve();
let waiting = 0;

async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/games${path}`, body && post).catch(() => {
    throw new Error("the server doesn't answer: is spider serve still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Requests go one at a time, so that quick clicks keep their order. */
function inTurn(work) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(work)
    .catch((error) => say({ text: error.message, refused: true }))
    .finally(() => (document.body.ariaBusy = String(--waiting > 0)));
  return queue;
}

function say({ text, refused }) {
  byId("message").textContent = refused ? text[0].toUpperCase() + text.slice(1) : text;
  byId("message").classList.toggle("refused", refused);
}

function send(command) {
  return inTurn(async () => state && show(await call(`/${state.id}`, command)));
}

/** The address names the deal, so it can be passed on. The tab remembers its game for a reload. */
function remember() {
  const { deal, suits, dealing, persons_turn: isYours, player, bots, id } = state;
  const address = new URLSearchParams(deal === null ? {} : { suits, deal });
  if (dealing === "relaxed") address.set("dealing", dealing);
  if (!isYours && bots.includes(player)) address.set("watch", player);
  if (location.search !== `?${address}`) history.replaceState(null, "", `?${address}`);
  sessionStorage.setItem("game", JSON.stringify({ id, address: location.search }));
}

function showControls(isNewGame) {
  const { persons_turn: isYours, cursor, length, outcome, can_go_forward: canGoOn } = state;
  byId("playing").hidden = !isYours;
  byId("watching").hidden = isYours;
  byId("pause").textContent = isPaused ? "Play" : "Pause";
  Object.assign(byId("place"), { max: length, value: cursor });
  const enabled = {
    undo: cursor > 0,
    back: cursor > 0,
    restart: cursor > 0 || outcome,
    "take-over": outcome !== "won" && outcome !== "lost",
    redo: canGoOn,
    forward: canGoOn,
    pause: canGoOn,
    hint: !outcome,
    winnable: !outcome,
    resign: !outcome,
    "hand-over": outcome !== "won" && outcome !== "lost",
    next: state.deal !== null,
  };
  for (const [id, isEnabled] of Object.entries(enabled)) byId(id).disabled = !isEnabled;
  if (byId("agent").length === 0) byId("agent").append(...state.bots.map((name) => new Option(name)));
  if (isNewGame) {
    byId("suits").value = state.suits;
    byId("deal").value = state.deal ?? "";
    if (state.bots.includes(state.player)) byId("agent").value = state.player;
  }
  byId("tally").textContent = `${isYours ? "" : `${state.player} · `}Moves ${cursor} · Score ${state.score}`;
  Object.assign(byId("prospects"), { textContent: state.prospects.join("\n"), hidden: state.prospects.length === 0 });
  document.title = state.deal === null ? "Spider" : `Spider, deal ${state.deal}`;
}

function show(next) {
  const before = state;
  state = next;
  const isNewGame = before?.id !== state.id;
  const pause = Number(byId("speed").value);
  const pace = state.persons_turn ? FLIGHT_MS : Math.min(FLIGHT_MS, pause * 0.8);
  showControls(isNewGame);
  say(state.ending && !state.reply.refused ? { text: state.ending, refused: false } : state.reply);
  drawTable(state, isNewGame || Math.abs(before.cursor - state.cursor) !== 1 ? 0 : pace);
  remember();

  clearTimeout(timer);
  if (!state.persons_turn && state.can_go_forward && !isPaused) {
    timer = setTimeout(() => send({ do: "forward" }), pause);
  }
  if (!isNewGame && !before.outcome && state.outcome && state.persons_turn) showEnding(state);
}

async function showEnding({ id, ending, deal }) {
  const rivals = await call(`/${id}/rivals`, {}).catch(() => []);
  // Leaves time to see the last run go.
  await new Promise((resolve) => setTimeout(resolve, 4 * FLIGHT_MS));
  if (state.id !== id || !state.outcome) return;
  byId("ending-title").textContent = ending;
  byId("rivals").replaceChildren();
  for (const { agent, result } of rivals) {
    const row = byId("rivals").insertRow();
    const watch = Object.assign(document.createElement("button"), { textContent: "Watch", hidden: deal === null });
    watch.onclick = () => start({ ...current(), mode: "watch", agent });
    [agent, result, watch].forEach((content) => row.insertCell().append(content));
  }
  byId("ending-next").hidden = deal === null;
  byId("ending").showModal();
}

function start(game) {
  clearTimeout(timer);
  byId("ending").close();
  byId("record").hidden = game.mode !== "replay";
  isPaused = game.mode === "replay";
  return inTurn(async () => show(await call("", game)));
}

function current() {
  return { suits: state.suits, deal: state.deal, dealing: state.dealing };
}

function chosen(mode) {
  const deal = byId("deal").value.trim() || null;
  return { mode, suits: Number(byId("suits").value), deal, dealing: state?.dealing, agent: byId("agent").value || null };
}

function nextDeal() {
  const deal = state.deal.replace(/\d+$/, (number) => BigInt(number) + 1n);
  start({ ...chosen(state.persons_turn ? "play" : "watch"), ...current(), deal });
}

function pauseAnd(command) {
  isPaused = true;
  clearTimeout(timer);
  send(command);
}

const buttons = {
  watch: () => start(chosen("watch")),
  any: () => start({ ...chosen("play"), deal: null }),
  open: () => byId("file").click(),
  help: () => byId("rules").showModal(),
  stock: () => send({ do: "move", text: "deal" }),
  undo: () => state.persons_turn && send({ do: "back" }),
  redo: () => state.persons_turn && send({ do: "forward" }),
  restart: () => send({ do: "seek", to: 0 }),
  hint: () => send({ do: "hint", agent: byId("agent").value }),
  winnable: () => {
    inTurn(() => say({ text: "Asking the solver…", refused: false }));
    send({ do: "winnable" });
  },
  resign: () => confirm("Give up this game?") && send({ do: "resign" }),
  back: () => pauseAnd({ do: "back" }),
  forward: () => pauseAnd({ do: "forward" }),
  pause: () => {
    isPaused = !isPaused;
    show(state);
  },
  "take-over": () => pauseAnd({ do: "take_over" }),
  "hand-over": () => {
    isPaused = false;
    send({ do: "hand_over", agent: byId("agent").value });
  },
  next: nextDeal,
  "ending-next": nextDeal,
};
for (const [id, act] of Object.entries(buttons)) byId(id).addEventListener("click", act);

byId("chooser").onsubmit = (event) => {
  event.preventDefault();
  document.activeElement.blur();
  start(chosen("play"));
};
byId("place").oninput = ({ target }) => pauseAnd({ do: "seek", to: Number(target.value) });
byId("record").onchange = ({ target }) => start({ mode: "replay", record: records[target.selectedIndex] });
byId("file").onchange = ({ target }) =>
  inTurn(async () => {
    const [file] = target.files;
    target.value = "";
    records = await readRecords(file);
    byId("record").replaceChildren();
    records.forEach((record, index) => byId("record").add(new Option(recordLabel(record, index))));
    start({ mode: "replay", record: records[0] });
  });

function useFourColours(isOn) {
  byId("four-colours").checked = isOn;
  document.body.classList.toggle("four-colours", isOn);
  localStorage.setItem("four-colours", isOn);
}
byId("four-colours").onchange = ({ target }) => useFourColours(target.checked);
useFourColours(localStorage.getItem("four-colours") === "true");

listenToPointer(send, () => state);
listenToKeys(send, () => state, (id) => byId(id).click());

inTurn(async () => {
  const { id, address } = JSON.parse(sessionStorage.getItem("game")) ?? {};
  const kept = address === location.search && (await call(`/${id}`).catch(() => null));
  const { suits = 1, deal, dealing, watch } = Object.fromEntries(new URLSearchParams(location.search));
  show(kept || (await call("", { mode: watch ? "watch" : "play", suits: Number(suits), deal, dealing, agent: watch })));
});
