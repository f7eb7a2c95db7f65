// The person's games: their list, their ways in and out, and the analyses that statistics wait for.

import { isStorageLasting, request, think } from "./backend.js";
import { button, byId, capital, counted, element, minutes, openDialog, tell, warn } from "./dom.js";
import { game, inTurn, onFile, open, start } from "./game.js";
import { recall, remember } from "./memory.js";
import { reviewOpenGame } from "./review.js";
import { modeSection } from "./statistics.js";

/** Each game's analysis takes seconds, so this browser keeps them by the games' ids. */
const analyses = recall("localStorage", "analyses") ?? {};
let isAnalysing = false;

/** Its row stays, to undo it by. */
async function remove(item, id, title) {
  const text = await request("delete", id);
  const undo = async () => {
    await request("files/restore", text);
    gone.replaceWith(item);
    item.lastChild.focus();
    await refresh();
  };
  const gone = element("li", {}, element("span", {}, element("small", {}, `Deleted: ${title}`)), button("Undo", () => inTurn(undo)));
  item.replaceWith(gone);
  gone.lastChild.focus();
  tell("");
  const isOnTable = game.state?.saved_as === id || (game.source?.back?.game === id && !game.state.personal);
  if (isOnTable) await open({ mode: "continue", suits: game.state.suits }, { isBehindDialog: true });
  await refresh();
}

function gameItem({ id, title, result, is_open: isOpen, moves, helped, played_at: when, seconds }) {
  const source = { mode: "saved", game: id };
  const facts = [
    moves >= 0 && counted(moves, "move"),
    seconds > 0 && minutes(seconds),
    helped && "with help",
    when && new Date(when).toLocaleDateString(undefined, { dateStyle: "medium" }),
  ];
  const review = () => inTurn(() => open(source).then(reviewOpenGame));
  const item = element(
    "li",
    {},
    element("span", {}, `${capital(title)}: ${result}`, element("small", {}, facts.filter(Boolean).join(" · "))),
    isOpen ? button("Continue", () => start(source), "main") : button("Open", () => start(source)),
    !isOpen && moves > 0 && button("Review", review),
    button("Delete", () => inTurn(() => remove(item, id, title))),
  );
  return item;
}

async function whereKept({ games, kept_in: place, unsaved }) {
  if (unsaved) return `${capital(unsaved)}. Export your games before you leave this page.`;
  const risk = (await isStorageLasting()) ? "" : " It may delete them if you stay away, so export them now and then.";
  return games.length ? `Your games are kept in ${place}.${risk}` : "You have no games yet.";
}

/** The list stays as it is unless `withList`, so that no button moves. */
async function refresh(withList) {
  const overview = await request("mine", JSON.stringify(analyses));
  byId("kept").textContent = await whereKept(overview);
  // The statistics lie above the list, and their height changes.
  const { top } = byId("games").getBoundingClientRect();
  byId("modes").replaceChildren(...overview.modes.map(modeSection));
  if (byId("mine").scrollTop) byId("mine").scrollTop += byId("games").getBoundingClientRect().top - top;
  if (withList) byId("games").replaceChildren(...overview.games.map(gameItem));
  if (overview.to_analyse && !isAnalysing) analyse(overview.to_analyse).catch((error) => warn(error.message));
}

async function analyse(record) {
  isAnalysing = true;
  analyses[record.game_id] = await think("analysis", JSON.stringify(record)).finally(() => (isAnalysing = false));
  remember("localStorage", "analyses", analyses);
  if (byId("mine").open) await refresh();
}

export async function showMine() {
  await refresh(true);
  openDialog("mine");
}

export async function exportMine() {
  const text = await request("export", "");
  if (!text) return tell("You have no games to export yet.");
  element("a", { href: URL.createObjectURL(new Blob([text], { type: "application/jsonl" })), download: "spider-games.jsonl" }).click();
  tell(`Exported ${counted(text.split("\n").length - 1, "game")} as spider-games.jsonl.`);
}

onFile("import", "import", async ({ text, warning, unsaved }) => {
  await refresh(true);
  tell([text, warning, unsaved && `But ${unsaved}.`].filter(Boolean).join(" "));
});
