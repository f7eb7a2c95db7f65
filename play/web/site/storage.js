// The saved games in IndexedDB. Each change gets a new key, so the keys tell whether anything has changed.

/** The keys as they were last seen. */
let knownKeys = null;
/** The changes that are not yet stored, by id. A game that is to go has no text. */
const unsaved = new Map();

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = ({ target }) => reject(target.error ?? new Error());
  });

/** The database is opened each time, since the browser may have deleted it meanwhile. */
async function withGames(mode, work) {
  const opening = indexedDB.open("spider-gym", 1);
  opening.onupgradeneeded = () =>
    opening.result.createObjectStore("games", { keyPath: "key", autoIncrement: true }).createIndex("id", "id");
  const database = await done(opening);
  try {
    const transaction = database.transaction("games", mode);
    const worked = work(transaction.objectStore("games")).catch((error) => {
      if (!transaction.error) transaction.abort();
      throw error;
    });
    return (await Promise.all([worked, done(transaction)]))[0];
  } finally {
    database.close();
  }
}

/** Every id and text in turn, or nothing if they are as they were. */
export const gamesIfChanged = () =>
  withGames("readonly", async (store) => {
    const keys = String(await done(store.getAllKeys()));
    if (keys === knownKeys) return null;
    const stored = (await done(store.getAll())).map(({ id, text }) => [id, text]);
    knownKeys = keys;
    return [...new Map([...stored, ...unsaved])].filter(([, text]) => text).flat();
  });

/** Each change is an id and a text. Those that fail are tried again with the next. */
export async function storeGames(changes) {
  changes.forEach(([id, text]) => unsaved.set(id, text));
  if (unsaved.size === 0) return;
  knownKeys = await withGames("readwrite", async (store) => {
    const keys = await done(store.getAllKeys());
    // Counting alone would give the same keys again after the data is cleared.
    let key = Math.max(keys.at(-1) ?? 0, Date.now() * 1000);
    for (const [id, text] of unsaved) {
      const old = await done(store.index("id").getKey(id));
      if (old !== undefined) store.delete(old);
      if (text) store.add({ key: ++key, id, text });
    }
    return String(keys) === knownKeys ? String(await done(store.getAllKeys())) : null;
  });
  unsaved.clear();
}
