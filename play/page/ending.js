// What a person sees when their game ends.

import { isStorageLasting, think } from "./backend.js";
import { cardElement } from "./cards.js";
import { secondsPlayed } from "./controls.js";
import { button, byId, element, figure, minutes, openDialog, openedDialog } from "./dom.js";
import { game, onChange, start } from "./game.js";
import { fountain } from "./motion.js";

/** Time to see the last run go. */
const PAUSE_MS = 500;

async function showRivals({ id, watch, start: record }) {
  byId("rivals").replaceChildren(element("tr", {}, element("td", {}, "They are playing it…")));
  const rivals = await think("rivals", JSON.stringify(record)).catch((error) => [{ result: `They can't play it: ${error.message}.` }]);
  if (game.state.id !== id) return;
  const row = ({ agent, result }) => {
    const offer = watch.deal && agent && button("Watch", () => start({ ...watch, agent }));
    return element("tr", {}, ...[agent, result, offer].map((content) => element("td", {}, content)));
  };
  byId("rivals").replaceChildren(...rivals.map(row));
}

async function showEnding(state) {
  const { id, outcome, ending, runs, persons_turn: isYours } = state;
  const isWon = outcome === "won" && isYours;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  if (isWon) await fountain(runs.flatMap((suit) => [..."KQJT98765432A"].map((rank) => cardElement(rank + suit))), { x: innerWidth / 2 });
  byId("risk").hidden = await isStorageLasting();
  if (game.state.id !== id || !game.state.outcome || openedDialog()) return;
  byId("ending").classList.toggle("won", isWon);
  byId("ending-title").textContent = isWon ? "You won!" : "The game is over";
  byId("ending-text").textContent = ending;
  byId("ending-figures").replaceChildren(
    figure(state.score, "score"),
    figure(state.cursor, state.cursor === 1 ? "move" : "moves"),
    figure(minutes(secondsPlayed()), "time"),
    figure(`${runs.length}/8`, "runs"),
  );
  openDialog("ending");
  showRivals(state);
}

onChange((state, before) => {
  const isSameGame = before?.id === state.id && !state.caught_up;
  if (isSameGame && !before.outcome && state.outcome && state.personal) showEnding(state);
});
