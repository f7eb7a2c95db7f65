// Shows the person's statistics for a mode.

import { lineChart } from "./chart.js";
import { counted, element, figure, percent } from "./dom.js";

function trend(caption, values, top) {
  if (values.length < 2) return null;
  const { picture } = lineChart(values, { label: caption, top, ends: ["first game", "last"] });
  return element("figure", {}, element("figcaption", {}, caption), picture);
}

export function modeSection(mode) {
  const { title, games, wins, ever_won: everWon, streak, unaided, waiting, adjusted, errors, bots } = mode;
  const share = (rate) => percent(Math.min(Math.max(rate, 0), 1));
  const mean = errors.reduce((sum, error) => sum + error, 0) / errors.length;
  const ready = (value) => (waiting ? "…" : value);
  const sentences = [
    unaided.games > 0 && `At the first try, with no undo or hint, you won ${unaided.wins} of ${unaided.games}.`,
    everWon > wins && `With later tries, you have won ${everWon} of the ${counted(games, "deal")}.`,
  ];
  const findings = [
    adjusted?.interval && `With the luck of those first tries taken out, your rate is likely between ${adjusted.interval.map(share).join(" and ")}.`,
    adjusted?.reason && `Luck can't be taken out, since ${adjusted.reason}.`,
    bots.length > 0 && `On the same deals, ${bots.map((bot) => `${bot.agent} won ${bot.wins} of ${bot.games}`).join(", and ")}.`,
  ];
  const progress = `Still working out your luck and mistakes: ${counted(waiting, "game")} to go.`;
  const trends = [
    trend("Win rate so far with luck taken out, %", mode.adjusted_rates, 1),
    trend("Chance lost to mistakes in each game, %", errors, Math.max(0.2, Math.ceil(5 * Math.max(...errors)) / 5)),
  ];
  return element(
    "section",
    {},
    element("h3", {}, title),
    element(
      "div",
      { className: "figures" },
      figure(`${wins}/${games}`, "won"),
      figure(streak, `in a row, best ${mode.best_streak}`),
      figure(ready(adjusted?.interval ? share(adjusted.win_rate) : "–"), "luck-adjusted"),
      figure(ready(percent(mean)), "chance lost to mistakes"),
    ),
    element("p", {}, [...sentences, ...(waiting ? [progress] : findings)].filter(Boolean).join(" ")),
    !waiting && element("div", { className: "trends" }, ...trends),
  );
}
