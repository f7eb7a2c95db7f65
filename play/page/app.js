// What each control does, and the game that the page opens with.

import "./advice.js";
import { say } from "./controls.js";
import { byId, confirmed, counted, openDialog, warn } from "./dom.js";
import "./ending.js";
import { game, inTurn, open, restore, send, show, start } from "./game.js";
import { listenToKeys, listenToPointer } from "./input.js";
import { exportMine, showMine } from "./mine.js";
import "./records.js";
import { closeReview, reviewOpenGame } from "./review.js";

/** A second press of the stock within this time is a double click. */
const DOUBLE_DEAL_MS = 500;
let lastDeal = -Infinity;

const chooser = byId("chooser").querySelector("form");
const agent = () => byId("agent").value || null;

function pauseAnd(command) {
  Object.assign(game, { isPaused: true, stopAt: null });
  send(command);
}

const actions = {
  menu: () => openDialog("menu"),
  help: () => openDialog("rules"),
  advice: () => openDialog("asking"),
  mine: () => inTurn(showMine),
  export: () => inTurn(exportMine),
  import: () => byId("import").click(),
  open: () => byId("file").click(),
  "open-save": () => byId("save").click(),
  cancel: () => document.querySelector("dialog[open]").close(),
  dismiss: () => warn(null),
  new: () => {
    chooser.suits.value = game.state?.suits ?? 1;
    byId("deal").value = "";
    openDialog("chooser");
  },
  next: () => {
    const { suits, dealing, deal, personal } = game.state;
    const following = deal.replace(/\d+$/, (number) => BigInt(number) + 1n);
    const isWatched = !personal && game.source.mode === "watch";
    start({ mode: isWatched ? "watch" : "play", suits, dealing, deal: following, agent: game.source.agent });
  },

  deal: () => {
    const isRepeat = performance.now() - lastDeal < DOUBLE_DEAL_MS;
    lastDeal = performance.now();
    if (!isRepeat) send({ do: "move", text: "deal" });
  },
  undo: () => game.state.persons_turn && send({ do: "back" }),
  redo: () => game.state.persons_turn && send({ do: "forward" }),
  hint: () => !game.state.advice && send({ do: "hint", agent: agent() }),
  winnable: () => {
    if (game.state.advice) return;
    inTurn(() => say("Asking the solver…"));
    send({ do: "winnable" });
  },
  score: () => say(game.state.score_words),
  restart: async () => {
    const { cursor } = game.state;
    const cost = `That takes back ${counted(cursor, "move")}. Each undo costs 2 points, so your score will start below 500.`;
    if (await confirmed(`Restart this deal? ${cost} Until you leave this page, Redo brings the moves back.`, "Restart")) send({ do: "seek", to: 0 });
  },
  resign: async () => (await confirmed("Give up this game?", "Give up")) && send({ do: "resign" }),
  review: async () => {
    const isHelp = game.state.personal && !game.state.outcome;
    if (!isHelp || (await confirmed("Review this game before its end? That counts as a hint.", "Review"))) inTurn(reviewOpenGame);
  },
  "close-review": closeReview,

  back: () => pauseAnd({ do: "back" }),
  forward: () => pauseAnd({ do: "forward" }),
  pause: () => {
    Object.assign(game, { isPaused: !game.isPaused, stopAt: null });
    show({ ...game.state, reply: { ...game.state.reply, refused: false } });
  },
  "take-over": () => pauseAnd({ do: "take_over" }),
  "hand-over": () => {
    Object.assign(game, { isPaused: false, stopAt: null });
    send({ do: "hand_over", agent: agent() });
  },
};

document.addEventListener("click", ({ target }) => actions[target.closest("[data-act]")?.dataset.act]?.());
byId("place").oninput = ({ target }) => pauseAnd({ do: "seek", to: Number(target.value) });
listenToPointer();
listenToKeys((name) => void actions[name]());

chooser.onsubmit = (event) => {
  event.preventDefault();
  const kind = byId("kind").value;
  // Swedish dates run from the year to the day.
  const which = kind === "day" ? { day: new Date().toLocaleDateString("sv") } : { grade: kind || null };
  const deal = byId("deal").value.trim() || null;
  start({ mode: event.submitter.value, suits: chooser.suits.value, dealing: new URLSearchParams(location.search).get("dealing"), deal, agent: agent(), ...which });
};

for (const setting of ["four-colours", "zoomed"]) {
  const apply = (isOn) => {
    byId(setting).checked = isOn;
    document.body.classList.toggle(setting, isOn);
    localStorage.setItem(setting, isOn);
  };
  byId(setting).onchange = ({ target }) => apply(target.checked);
  apply(localStorage.getItem(setting) === "true");
}

inTurn(async () => {
  if (await restore()) return;
  const { suits, deal, dealing, watch } = Object.fromEntries(new URLSearchParams(location.search));
  const mode = watch ? "watch" : suits || deal ? "play" : "continue";
  try {
    await open({ mode, suits: suits ?? 1, deal, dealing, agent: watch });
  } catch (error) {
    // A mistyped address still leads to a game.
    if (error.status === 400) await open({ mode: "continue", suits: 1 });
    throw error;
  }
});
