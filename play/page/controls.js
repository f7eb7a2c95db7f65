// Shows the open game's state round the table, and steps a game that is being watched.

import { spoken } from "./cards.js";
import { byId, capital, element, minutes, percent, say } from "./dom.js";
import { ask, game, inTurn, onChange, show } from "./game.js";
import { columns, drawTable } from "./table.js";

const FLIGHT_MS = 190;
/** A review's plan is played no faster than it can be followed. */
const PLAN_STEP_MS = 900;
let stepper;
let shownAt = 0;
/** The bot that the person picked, for games in which none has played. */
let usualBot = null;

export function secondsPlayed() {
  const { played = 0, runs_for: most = 0 } = game.state?.clock ?? {};
  return (played + Math.min(most, performance.now() - shownAt)) / 1000;
}

function showTimer() {
  byId("timer").textContent = game.state?.personal ? minutes(secondsPlayed()) : "";
}

/** The address names the deal, so it can be passed on. */
function showAddress({ deal, suits, dealing, watching, personal, bot }) {
  const parts = { suits, deal, ...(dealing === "relaxed" && { dealing }), ...(!personal && { watch: bot }) };
  const search = deal && (personal || watching) ? `?${new URLSearchParams(parts)}` : "";
  if (location.search !== search) history.replaceState(null, "", search || location.pathname);
  document.title = deal ? `Spider, deal ${deal}` : "Spider";
}

/** Hints and hand-overs go to the bot that has played in this game. */
function showBot({ id, bot, bots }, before) {
  const list = byId("agent");
  if (list.length === 0) list.append(...bots.map((name) => new Option(name)));
  if (id !== before?.id || bot !== before.bot) list.value = bots.includes(bot) ? bot : (usualBot ?? bots[0]);
}

function showButtons(state) {
  const { advice, persons_turn: isYours, cursor, length, outcome, can_go_forward: canGoOn } = state;
  const [isPlaying, isOpen] = [isYours && !advice, !advice && outcome !== "won" && outcome !== "lost"];
  byId("playing").hidden = !isPlaying;
  byId("advising").hidden = !advice;
  byId("watching").hidden = isPlaying || Boolean(advice);
  byId("pause").textContent = game.isPaused ? "Play" : "Pause";
  Object.assign(byId("place"), { max: length ?? 0, value: cursor });
  const enabled = {
    undo: isPlaying && (cursor > 0 || outcome === "resigned"),
    redo: isPlaying && canGoOn,
    restart: isPlaying && cursor > 0,
    back: cursor > 0 || state.correcting,
    forward: canGoOn,
    pause: canGoOn,
    hint: isPlaying && !outcome,
    winnable: isPlaying && !outcome,
    resign: isPlaying && !outcome,
    "take-over": isOpen,
    "hand-over": isOpen,
    review: length > 0 || (isPlaying && canGoOn),
    next: state.next,
  };
  for (const [act, isEnabled] of Object.entries(enabled)) {
    document.querySelectorAll(`[data-act="${act}"]`).forEach((control) => (control.disabled = !isEnabled));
  }
}

function showNews(state, before) {
  const { advice, persons_turn: isYours, reply, ending, plans, note } = state;
  byId("name").textContent = capital(state.title);
  byId("moves").textContent = advice ? "" : `${isYours ? "" : `${state.player} · `}Moves ${state.cursor}`;
  byId("unsaved").hidden = !state.unsaved;
  byId("unsaved").firstChild.textContent = capital(`${state.unsaved ?? ""}.`);
  Object.assign(byId("score"), { textContent: `Score ${state.score}`, hidden: Boolean(advice), title: state.score_words ?? "" });
  say(ending && !reply.refused ? ending : reply.text, reply.refused);

  // What a sighted player takes in at a glance.
  const changes = state.columns.flatMap(({ cards }, at) => {
    const isSame = before?.id !== state.id || String(before.columns[at].cards) === String(cards);
    return isSame ? [] : `Column ${at + 1} ${cards.length ? `ends in ${spoken(cards.at(-1))}` : "shows no card"}.`;
  });
  byId("spoken").textContent = isYours ? changes.join(" ") : "";

  const line = ({ chance, words }, at) => element("li", {}, chance !== null && element("b", {}, `${percent(chance, 1)} to win`), ` ${at ? "Or it" : "The plan"} ${words}.`);
  const lines = advice ? [] : [...(note ? [element("li", {}, note)] : []), ...plans.map(line)];
  byId("prospects").replaceChildren(...lines);
  byId("prospects").hidden = lines.length === 0;
}

onChange((state, before) => {
  // By its turn, the game may have been paused, taken over or left.
  const step = async () => game.state === state && !game.isPaused && show(await ask("", { do: "forward" }));
  const pause = game.stopAt === null ? Number(byId("speed").value) : PLAN_STEP_MS;
  if (game.stopAt !== null && state.cursor >= game.stopAt) Object.assign(game, { isPaused: true, stopAt: null });
  // A bot that can't start would be asked again and again.
  game.isPaused ||= state.reply.refused && !state.persons_turn;
  shownAt = performance.now();
  const focused = document.activeElement;
  showButtons(state);
  showBot(state, before);
  // The keyboard keeps a place if its button goes.
  requestAnimationFrame(() => {
    const isGone = focused.matches("button:not(#advice *)") && (focused.disabled || !focused.offsetParent);
    if (isGone && [focused, document.body].includes(document.activeElement)) columns[0].focus({ preventScroll: true });
  });
  showNews(state, before);
  showTimer();
  showAddress(state);
  const isStep = before?.id === state.id && Math.abs(before.cursor - state.cursor) === 1;
  drawTable(state, isStep ? Math.min(FLIGHT_MS, state.persons_turn ? Infinity : pause * 0.8) : 0);

  clearTimeout(stepper);
  if (!state.persons_turn && !state.advice && state.can_go_forward && !game.isPaused) {
    stepper = setTimeout(() => inTurn(step), pause);
  }
});

byId("agent").onchange = ({ target }) => (usualBot = target.value);
setInterval(showTimer, 500);
