// Answers the page from WebAssembly in workers, so that a review never holds up a move.

let isPersistenceAsked = false;

/** Gives a function that asks a worker. One that fails is started anew by the next request. */
function start(name) {
  const waiting = new Map();
  let worker = null;
  let asked = 0;
  const launch = () =>
    Object.assign(new Worker(new URL("worker.js", import.meta.url), { type: "module", name }), {
      onmessage: ({ data }) => waiting.get(data.number)?.(data),
      onerror() {
        worker.terminate();
        worker = null;
        const text = "a part of the game didn't load: check your connection, and reload the page";
        waiting.forEach((resolve) => resolve({ status: 500, text }));
      },
    });
  return async (path, body) => {
    const number = ++asked;
    (worker ??= launch()).postMessage({ number, path, body });
    const { answer, status, text, hasSaved } = await new Promise((resolve) => waiting.set(number, resolve));
    waiting.delete(number);
    if (status) throw Object.assign(new Error(text), { status });
    // Some browsers put the question to the person, so it waits until there is something to keep.
    if (hasSaved && !isPersistenceAsked) navigator.storage?.persist?.().catch(() => {});
    isPersistenceAsked ||= hasSaved;
    return answer;
  };
}

export const request = start("games");

const thinkers = {};
/** For slow requests that concern no open game. A review has a worker of its own, since someone waits for it. */
export async function think(path, body) {
  const name = path === "review" ? "reviews" : "bots";
  const ask = (thinkers[name] ??= start(name));
  await ask("net");
  return ask(path, body);
}

export const botsLoaded = () => request("net");

/** Whether saved games stay until the person deletes them. */
export const isStorageLasting = async () => Boolean(await navigator.storage?.persisted?.().catch(() => false));

// Once a game is on the table, the rest is fetched and kept for use offline.
request("mine", "{}")
  .then(() => Promise.all([botsLoaded(), navigator.serviceWorker?.register("offline.js")]))
  .catch(() => {});
