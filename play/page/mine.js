// The person's games, and their statistics.

import { request, think } from "./backend.js";
import { lineChart } from "./chart.js";
import { button, byId, capital, counted, element, figure, minutes, openDialog, percent, warn } from "./dom.js";
import { inTurn, onFile, open, start } from "./game.js";
import { reviewOpenGame } from "./review.js";

/** Each game's analysis takes seconds, so this browser keeps them by the games' ids. */
const analyses = () => JSON.parse(localStorage.getItem("analyses")) ?? {};
let isAnalysing = false;

function trend(caption, values, top) {
  if (values.length < 2) return null;
  const { picture } = lineChart(values, { label: caption, top, ends: ["first game", "last"] });
  return element("figure", {}, element("figcaption", {}, caption), picture);
}

function modeSection({ suits, games, wins, streak, best_streak: best, unaided, adjusted, adjusted_rates: rates, errors, bots }) {
  const share = (rate) => percent(Math.min(Math.max(rate, 0), 1));
  const mean = errors.reduce((sum, error) => sum + error, 0) / errors.length;
  const sentences = [
    `At the first try, with no undo or hint, you won ${unaided.wins} of ${unaided.games}.`,
    adjusted?.interval && `With their luck taken out, your rate is likely between ${adjusted.interval.map(share).join(" and ")}.`,
    adjusted?.reason && `Their luck can't be taken out, since ${adjusted.reason}.`,
    bots.length > 0 && `On the same deals, ${bots.map((bot) => `${bot.agent} won ${bot.wins} of ${bot.games}`).join(", and ")}.`,
  ];
  return element(
    "section",
    {},
    element("h3", {}, counted(suits, "suit")),
    element(
      "div",
      { className: "figures" },
      figure(`${wins}/${games}`, "won"),
      figure(streak, `in a row, best ${best}`),
      figure(adjusted?.interval ? share(adjusted.win_rate) : "–", "luck-adjusted"),
      figure(errors.length ? Math.round(100 * mean) : "–", "error a game"),
    ),
    element("p", {}, sentences.filter(Boolean).join(" ")),
    element(
      "div",
      { className: "trends" },
      trend("Luck-adjusted rate so far, %", rates, 1),
      trend("Error in each game, points", errors, Math.max(0.2, Math.ceil(5 * Math.max(...errors)) / 5)),
    ),
  );
}

function gameItem({ id, title, outcome, moves, helped, played_at: when, seconds }) {
  const source = { mode: "saved", game: id };
  const facts = [
    counted(moves, "move"),
    seconds > 0 && minutes(seconds),
    helped && "with help",
    when && new Date(when).toLocaleDateString(undefined, { dateStyle: "medium" }),
  ];
  const isOpen = outcome === "unfinished";
  const review = () => inTurn(() => open(source).then(reviewOpenGame));
  return element(
    "li",
    {},
    element("span", {}, `${capital(title)}: ${outcome}`, element("small", {}, facts.filter(Boolean).join(" · "))),
    isOpen ? button("Continue", () => start(source), "main") : button("Open", () => start(source)),
    !isOpen && moves > 0 && button("Review", review),
  );
}

/** Gives the games that have yet to be analysed. The list stays as it is unless `withList`, so that no button moves. */
async function refresh(withList) {
  const { games, modes, kept_in: place } = await request("mine", JSON.stringify(analyses()));
  const waiting = games.filter((game) => game.to_analyse);
  byId("modes").replaceChildren(...modes.map(modeSection));
  if (withList) byId("games").replaceChildren(...games.map(gameItem));
  const progress = waiting.length ? `Still to look at: ${counted(waiting.length, "game")}. ` : "";
  byId("kept").textContent = `${games.length ? progress : "You have no games yet. "}Your games are kept in ${place}.`;
  return waiting;
}

async function analyse(waiting) {
  if (isAnalysing) return;
  isAnalysing = true;
  try {
    while (waiting.length && byId("mine").open) {
      const [{ id, to_analyse: record }] = waiting;
      const found = await think("analysis", JSON.stringify(record));
      localStorage.setItem("analyses", JSON.stringify({ ...analyses(), [id]: found }));
      waiting = await refresh(false);
    }
  } catch (error) {
    warn(error.message);
  }
  isAnalysing = false;
}

export async function showMine() {
  const waiting = await refresh(true);
  openDialog("mine");
  analyse(waiting);
}

export async function exportMine() {
  const href = URL.createObjectURL(new Blob([await request("export", "")], { type: "application/jsonl" }));
  element("a", { href, download: "spider-games.jsonl" }).click();
}

onFile("import", "import", async ({ text, warning }) => {
  analyse(await refresh(true));
  warn([text, warning].filter(Boolean).join(" "));
});
