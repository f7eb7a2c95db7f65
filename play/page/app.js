// What each control does, and the game that the page opens with.

import { askForTable } from "./advice.js";
import "./controls.js";
import { byId, chosen, counted, dismiss, openDialog, openedDialog, say, tell } from "./dom.js";
import "./ending.js";
import { catchUp, game, inTurn, open, restore, send, show, start } from "./game.js";
import { listenToKeys } from "./keys.js";
import { recall, remember } from "./memory.js";
import { exportMine, showMine } from "./mine.js";
import "./pointer.js";
import "./records.js";
import { closeReview, reviewOpenGame } from "./review.js";
import "./slips.js";

const chooser = byId("chooser").querySelector("form");
const agent = () => byId("agent").value || null;

function pauseAnd(command) {
  Object.assign(game, { isPaused: true, stopAt: null });
  send(command);
}

const actions = {
  menu: () => openDialog("menu"),
  help: () => openDialog("rules"),
  advice: () => inTurn(askForTable),
  mine: () => inTurn(showMine),
  export: () => inTurn(exportMine),
  import: () => byId("import").click(),
  open: () => byId("file").click(),
  "open-save": () => byId("save").click(),
  cancel: () => openedDialog().close(),
  dismiss: () => dismiss(true),
  new: () => {
    chooser.suits.value = game.state?.suits ?? 1;
    byId("relaxed").checked = game.state?.dealing === "relaxed" && !game.state.advice;
    byId("deal").value = "";
    openDialog("chooser");
  },
  next: () => start(game.state.next),

  deal: () => send({ do: "move", text: "deal" }),
  undo: () => game.state.persons_turn && send({ do: "back" }),
  redo: () => game.state.persons_turn && send({ do: "forward" }),
  hint: () => !game.state.advice && send({ do: "hint", agent: agent() }, "Thinking…"),
  winnable: () => !game.state.advice && send({ do: "winnable" }, "Asking the solver…"),
  correct: () => send({ do: "correct" }),
  score: () => say(game.state.score_words),
  restart: async () => {
    const cost = `That takes back ${counted(game.state.cursor, "move")}. Each undo costs 2 points, so your score will start below 500.`;
    if (await chosen(`Restart this deal? ${cost} Redo brings the moves back.`, "Restart")) send({ do: "seek", to: 0 });
  },
  resign: async () => (await chosen("Give up this game?", "Give up")) && send({ do: "resign" }),
  review: async () => {
    const { personal, outcome, is_final: isFinal } = game.state;
    const isHelp = personal && !outcome && !isFinal;
    if (!isHelp || (await chosen("Review this game before its end? That counts as a hint.", "Review"))) inTurn(reviewOpenGame);
  },
  "close-review": closeReview,

  back: () => pauseAnd({ do: "back" }),
  forward: () => pauseAnd({ do: "forward" }),
  pause: () => {
    Object.assign(game, { isPaused: !game.isPaused, stopAt: null });
    show({ ...game.state, caught_up: false, reply: { ...game.state.reply, refused: false } });
  },
  "take-over": () => pauseAnd({ do: "take_over" }),
  "hand-over": () => {
    Object.assign(game, { isPaused: false, stopAt: null });
    send({ do: "hand_over", agent: agent() });
  },
};

document.addEventListener("click", ({ target }) => actions[target.closest("[data-act]")?.dataset.act]?.());
byId("place").oninput = ({ target }) => pauseAnd({ do: "seek", to: Number(target.value) });
listenToKeys((name) => void actions[name]());

// Other windows may have gone on meanwhile. A failure can wait until the person asks for something.
const lookAgain = () => !document.hidden && inTurn(() => catchUp().catch(() => {}));
addEventListener("focus", lookAgain);
document.addEventListener("visibilitychange", lookAgain);

// An error was about what the form held before.
document.addEventListener("input", ({ target }) => target.closest("dialog")?.querySelector(".fault") && tell(""));

byId("kind").onchange = () => (byId("deal").value = "");
byId("deal").oninput = () => (byId("kind").value = "");
chooser.onsubmit = (event) => {
  event.preventDefault();
  const [kind, deal] = [byId("kind").value, byId("deal").value.trim() || null];
  // The date is that of Greenwich, so that everyone has the same deal at the same time.
  const origin = kind === "day" ? { day: new Date().toISOString().slice(0, 10) } : { grade: kind };
  const dealing = byId("relaxed").checked ? "relaxed" : "strict";
  start({ mode: event.submitter.value, suits: chooser.suits.value, dealing, deal, agent: agent(), origin: kind && !deal ? origin : null });
};

for (const setting of ["four-colours", "zoomed"]) {
  const apply = (isOn) => {
    byId(setting).checked = isOn;
    document.body.classList.toggle(setting, isOn);
    remember("localStorage", setting, isOn);
  };
  byId(setting).onchange = ({ target }) => apply(target.checked);
  apply(recall("localStorage", setting) === true);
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
}).then(() => {
  byId("stuck").remove();
  if (byId("message").textContent === "Loading…") say("");
});
