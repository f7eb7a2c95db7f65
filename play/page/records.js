// A record file's games, and the list to pick them from.

import { byId, warn } from "./dom.js";
import { game, onChange, onFile, open, start } from "./game.js";

let games = [];

onFile("file", "records", async (read) => {
  games = read.games;
  byId("record").replaceChildren();
  games.forEach(({ label }) => byId("record").add(new Option(label)));
  await open({ mode: "replay", record: games[0].record, place: 0 });
  if (read.warning) warn(read.warning, true);
});

byId("record").onchange = ({ target: { selectedIndex: place } }) => start({ mode: "replay", record: games[place].record, place });

// The list names the game that is on the table, and no other.
onChange(({ personal, watching }) => {
  const { place, record } = game.source;
  byId("record").hidden = personal || watching || !record || games[place]?.record !== record;
  byId("record").selectedIndex = place ?? -1;
});
