// Advice on a game from elsewhere: its plans, and the cards that turn up there.

import { request } from "./backend.js";
import { corner, spoken } from "./cards.js";
import { button, byId, capital, element, openDialog, percent } from "./dom.js";
import { game, inTurn, onChange, onFile, open, readFile, send, start } from "./game.js";
import { columns } from "./table.js";

const box = byId("cards");
/** A plan has been reported as played, so a card is about to be asked for. */
let isFollowing = false;

const advise = (tables) => open({ mode: "advice", ...tables.at(-1), agent: byId("agent").value || null });

/** Asks for a table, and offers the one that was left last. */
export async function askForTable() {
  const { games } = await request("mine", "{}");
  const last = games.find((each) => each.is_advice && each.is_open && each.id !== game.state?.saved_as);
  Object.assign(byId("last-table"), { hidden: !last, onclick: () => start({ mode: "saved", game: last.id }) });
  openDialog("asking");
}

async function follow(plan) {
  isFollowing = true;
  await send({ do: "follow", plan });
  isFollowing = false;
}

function planItem({ chance, words, steps }, at) {
  const list = element("ol", {}, ...steps.map((step) => element("li", {}, capital(step))));
  const item = element(
    "li",
    {},
    element("h3", {}, `${at ? `Plan ${at + 1}` : "Best plan"}: ${percent(chance, 1)} to win`),
    element("p", {}, `It ${words}.`),
    element("div", { className: "group" }, button("I played this", () => follow(at), at ? "" : "main")),
    element("details", { open: at === 0 }, element("summary", {}, "Its moves"), list),
  );
  if (at === 0) item.ariaCurrent = "true";
  return item;
}

const picker = [..."SHDC"].flatMap((suit) =>
  [..."A23456789TJQK"].map((rank) => {
    const name = rank + suit;
    const onclick = () => send({ do: "reveal", cards: name });
    const choice = element("button", { type: "button", name, ariaLabel: spoken(name), onclick }, ...corner(name));
    choice.dataset.suit = suit;
    return choice;
  }),
);
byId("picker").append(...picker);

onChange((state, before) => {
  const { advice, plans, asking, correcting, remarks = [] } = state;
  const panel = byId("advice");
  const focused = document.activeElement;
  const hadFocus = panel.contains(focused);
  const suits = new Set([...(asking?.possible ?? []), ...state.columns.flatMap(({ cards }) => cards)].map(([, suit]) => suit));
  panel.hidden = !advice;
  Object.assign(byId("remarks"), { hidden: !remarks.length || Boolean(asking), textContent: remarks.join(" ") });
  byId("picker").hidden = !asking;
  for (const choice of picker) Object.assign(choice, { hidden: !suits.has(choice.dataset.suit), disabled: !asking?.possible.includes(choice.name) });
  byId("plans").replaceChildren(...(advice ? plans.map(planItem) : []));
  byId("correct").textContent = correcting ? "Cancel" : "Correct a card";
  if (state.cursor !== before?.cursor || correcting) panel.scrollTop = 0;
  if (state.id !== before?.id) box.value = "";

  // The focus is never given to a button, which a stray Enter would press.
  const wantsBox = asking && !before?.asking && !correcting && matchMedia("(pointer: fine)").matches;
  if (wantsBox) box.focus({ preventScroll: true });
  else if (hadFocus && (!focused.offsetParent || focused.disabled)) panel.focus({ preventScroll: true });
});

// A card's rank goes into the box, wherever the focus is.
addEventListener(
  "keydown",
  ({ key, ctrlKey, metaKey, target }) => {
    const isRank = /^[\dajqkt]$/i.test(key) && !ctrlKey && !metaKey;
    if (isRank && (isFollowing || game.state?.asking) && !target.closest("dialog")) box.focus({ preventScroll: true });
    if (key === "Escape" && target === box) columns[0].focus({ preventScroll: true });
  },
  { capture: true },
);

byId("reveal").onsubmit = async (event) => {
  event.preventDefault();
  const cards = box.value.trim();
  box.value = "";
  const answer = cards && (await send({ do: "reveal", cards }));
  // What was refused comes back, to be mended.
  if (!answer || answer.reply.refused) box.value = `${cards} ${box.value}`.trim();
};
byId("asking").querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  inTurn(() => readFile("views", new File([byId("typed").value], "Your table")).then(advise));
};
onFile("save", "views", advise);
