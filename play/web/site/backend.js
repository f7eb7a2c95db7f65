// Answers the page from WebAssembly in workers, so that a review never holds up a move.

/** Starts a worker, and gives a function that asks it. */
function start(name) {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name });
  // It answers in the order in which it is asked.
  const waiting = [];
  worker.onmessage = ({ data }) => waiting.shift()(data);
  return async (path, body) => {
    worker.postMessage({ path, body });
    const { answer, status, text } = await new Promise((resolve) => waiting.push(resolve));
    if (status) throw Object.assign(new Error(text), { status });
    return answer;
  };
}

export const request = start("games");

const thinkers = {};
/** For slow requests that concern no open game. A review has a worker of its own, since someone waits for it. */
export function think(path, body) {
  const name = path === "review" ? "reviews" : "bots";
  return (thinkers[name] ??= start(name))(path, body);
}

// Once a game is on the table, the rest is fetched and kept for use offline.
request("mine", "{}")
  .then(() => navigator.serviceWorker?.register("offline.js"))
  .catch(() => {});
