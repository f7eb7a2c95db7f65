// Answers the page from WebAssembly in workers, so that a review never holds up a move.

/** Starts a worker, and gives a function that asks it. */
function start(name) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name });
  const waiting = new Map();
  let count = 0;
  worker.onmessage = ({ data: { number, answer, status, text } }) => {
    const { resolve, reject } = waiting.get(number);
    waiting.delete(number);
    if (status) reject(Object.assign(new Error(text), { status }));
    else resolve(answer);
  };
  return (path, body) =>
    new Promise((resolve, reject) => {
      waiting.set(++count, { resolve, reject });
      worker.postMessage({ number: count, path, body });
    });
}

export const request = start("games");

const thinkers = {};
/** For slow requests that concern no open game. A review has a worker of its own, since someone waits for it. */
export function think(path, body) {
  const name = ["chances", "review"].includes(path) ? "reviews" : "bots";
  return (thinkers[name] ??= start(name))(path, body);
}

// Once a game is on the table, the rest is fetched and kept for use offline.
request("mine", "{}")
  .then(() => navigator.serviceWorker?.register("offline.js"))
  .catch(() => {});
