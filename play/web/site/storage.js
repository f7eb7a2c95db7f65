// The saved games in IndexedDB. Each change gets a higher key, so a window can find what is new to it.

let database;
let lastKey = 0;

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(new Error(`this browser can't keep games: ${request.error?.message}`));
  });

async function games(mode) {
  if (!database) {
    const opening = indexedDB.open("spider-gym", 1);
    opening.onupgradeneeded = () =>
      opening.result.createObjectStore("games", { keyPath: "key", autoIncrement: true }).createIndex("id", "id");
    database = await done(opening);
  }
  return database.transaction("games", mode).objectStore("games");
}

/** The records that have been stored since the last call, as text. */
export async function changedGames() {
  const changed = await done((await games("readonly")).getAll(IDBKeyRange.lowerBound(lastKey, true)));
  lastKey = changed.at(-1)?.key ?? lastKey;
  return changed.map(({ text }) => text);
}

/** Each has an `id` and a `text`, and replaces the game with that id. */
export async function storeGames(changed) {
  if (changed.length === 0) return;
  const store = await games("readwrite");
  for (const game of changed) {
    const old = await done(store.index("id").getKey(game.id));
    if (old !== undefined) store.delete(old);
    store.add(game);
  }
  await done(store.transaction);
}
