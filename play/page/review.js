// A game's review, beside the table on which its choices are shown.

import { think } from "./backend.js";
import { lineChart } from "./chart.js";
import { button, byId, element, percent, say } from "./dom.js";
import { ask, catchUp, game, inTurn, isBusy, onChange, open, show, start } from "./game.js";

/** The record under review. Each request that shows a part of it has `reviewing` set. */
let record = null;
let chart = null;
/** The last review takes seconds to make again, and a retry often leads back to it. */
let last = {};

const points = (share) => Math.round(100 * Math.abs(share));
const replay = (more) => ({ mode: "replay", record, reviewing: true, back: game.source.back, ...more });

function drawChart(chances, marks) {
  const label = `The chance of winning, move by move, from ${percent(chances[0])} to ${percent(chances.at(-1))}`;
  chart = lineChart(chances, { label, marks, ends: ["% chance to win, from the start", `move ${chances.length - 1}`] });
  chart.picture.onclick = (event) => start(replay({ at: chart.placeOf(event) }));
  chart.point(game.state.cursor);
  byId("chart").replaceChildren(chart.picture);
}

function choiceItem({ at, by, error, played, better }) {
  const showBetter = async (stopAt) => {
    byId("choices").querySelector("[aria-current]")?.removeAttribute("aria-current");
    item.ariaCurrent = "true";
    await start(replay({ at, instead: better.moves }), { stopAt });
    say(`The better plan ${better.words}.`);
  };
  const retry = async () => {
    await open(replay({ at }));
    show(await ask("", { do: "take_over" }));
  };
  const plan = (className, lead, { chance, words }) =>
    element("p", {}, element("b", { className }, `${lead}, ${percent(chance)} to win:`), ` ${words}.`);
  const item = element(
    "li",
    {},
    element("h3", {}, button(`Move ${at + 1} gave up ${(100 * error).toFixed(1)} points`, (event) => showBetter(null).then(() => event.isTrusted && item.scrollIntoView({ block: "nearest" })))),
    element(
      "div",
      {},
      plan("worse", by === record.agent ? "Played" : `Played by ${by}`, played),
      plan("better", "Better", better),
      element(
        "div",
        { className: "group" },
        button("Play it out", () => showBetter(at + better.moves.length), "main"),
        played.moves.length > 0 && button("As played", () => start(replay({ at }), { stopAt: at + played.moves.length })),
        button("Retry", () => inTurn(retry)),
      ),
    ),
  );
  return item;
}

async function fillIn(reviewed) {
  const text = JSON.stringify(reviewed);
  // Even a known one waits for its turn, so that its game is on the table first.
  const review = last.text === text ? await inTurn(() => last.review) : await think("review", text);
  last = { text, review };
  if (record !== reviewed) return;
  drawChart(review.chances, review.choices.map(({ at }) => at));
  const luck = `The cards ${review.luck < 0 ? "took away" : "added"} ${points(review.luck)} points of winning chance`;
  const worst = review.choices.length ? "These cost most:" : "None stands out.";
  byId("verdict").textContent = `${luck}, and the choices gave up ${points(review.error)}. ${worst}`;
  byId("choices").replaceChildren(...review.choices.map(choiceItem));
  // Unless the player has begun to look round, or has just asked for something else.
  if (!isBusy() && !byId("review").hidden && game.state.cursor === 0 && game.isPaused) byId("choices").querySelector("button")?.click();
}

/** For use within a turn. */
export async function reviewOpenGame() {
  if (!byId("review").hidden) return;
  await catchUp();
  const reviewed = await ask("/record", {});
  await open({ mode: "replay", record: reviewed, reviewing: true, back: game.state.personal ? game.state.reopen : null });
}

export function closeReview() {
  const { back, instead, at } = game.source;
  start(back ?? { mode: "replay", record, at: instead ? at : game.state.cursor });
}

onChange((state) => {
  const isReviewing = Boolean(game.source.reviewing) && !state.personal && !state.watching;
  byId("review").hidden = !isReviewing;
  if (!isReviewing) record = null;
  else if (record !== game.source.record) {
    record = game.source.record;
    chart = null;
    ["chart", "choices"].forEach((id) => byId(id).replaceChildren());
    byId("verdict").textContent = "Looking at each choice…";
    fillIn(record).catch((error) => (byId("verdict").textContent = `There is no review: ${error.message}.`));
  }
  chart?.point(Math.min(state.cursor, game.source.instead ? game.source.at : Infinity));
});
