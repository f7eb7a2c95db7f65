// Advice on a game from elsewhere: its plans, and the cards that turn up there.

import { corner, spoken } from "./cards.js";
import { button, byId, capital, element, percent } from "./dom.js";
import { game, inTurn, onChange, onFile, open, readFile, send } from "./game.js";

const RANKS = [..."A23456789TJQK"];

const advise = (tables) => open({ mode: "advice", ...tables.at(-1), agent: byId("agent").value });

function planItem({ chance, words, steps }, at) {
  const list = element("ol", {}, ...steps.map((step) => element("li", {}, capital(step))));
  const item = element(
    "li",
    {},
    element("h3", {}, `${at ? `Plan ${at + 1}` : "Best plan"}: ${percent(chance, 1)} to win`),
    element("p", {}, `It ${words}.`),
    element("details", { open: at === 0 }, element("summary", {}, "Its moves"), list),
    element("div", { className: "group" }, button("I played this", () => send({ do: "follow", plan: at }), at ? "" : "main")),
  );
  if (at === 0) item.ariaCurrent = "true";
  return item;
}

/** A row for each suit that still has a hidden card. */
function picker(possible) {
  const suits = [...new Set(possible.map(([, suit]) => suit))];
  return suits.flatMap((suit) =>
    RANKS.map((rank) => {
      const name = rank + suit;
      const onclick = () => send({ do: "reveal", cards: name });
      const choice = element("button", { type: "button", ariaLabel: spoken(name), disabled: !possible.includes(name), onclick }, ...corner(name));
      choice.dataset.suit = suit;
      return choice;
    }),
  );
}

onChange(({ advice, plans, asking, remark }) => {
  const remarks = [game.source.assumed, remark].filter(Boolean);
  const hadFocus = byId("advice").contains(document.activeElement) && document.activeElement !== byId("cards");
  byId("advice").hidden = !advice;
  Object.assign(byId("remarks"), { hidden: !remarks.length, textContent: remarks.join(" ") });
  byId("reveal").hidden = !asking;
  byId("picker").replaceChildren(...picker(asking?.possible ?? []));
  byId("plans").replaceChildren(...(advice ? plans.map(planItem) : []));
  if (hadFocus) byId("advice").querySelector("#picker :enabled, #plans button")?.focus({ preventScroll: true });
});

byId("reveal").onsubmit = (event) => {
  event.preventDefault();
  send({ do: "reveal", cards: byId("cards").value });
  byId("cards").value = "";
};
byId("asking").querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  inTurn(() => readFile("views", new File([byId("typed").value], "Your table")).then(advise));
};
onFile("save", "views", advise);
