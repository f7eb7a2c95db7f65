// Runs the WebAssembly, and keeps its copy of the saved games in step with the browser's.

import { gamesIfChanged, storeGames } from "./storage.js";

const encoder = new TextEncoder();
let wasm;
let reply;

async function unpacked(name) {
  try {
    const { body } = await fetch(new URL(name, import.meta.url));
    return new Uint8Array(await new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
  } catch (cause) {
    throw new Error(`a part of the game didn't load (${name}): check your connection, and try again`, { cause });
  }
}

const memory = (start, length) => new Uint8Array(wasm.memory.buffer, start >>> 0, length);

function call(name, parts) {
  for (const part of parts) {
    const bytes = typeof part === "string" ? encoder.encode(part) : new Uint8Array(part);
    memory(wasm.room(bytes.length), bytes.length).set(bytes);
  }
  wasm[name]();
}

const host = {
  milliseconds: Date.now,
  randomise: (start, length) => crypto.getRandomValues(memory(start, length)),
  reply: (start, length) => (reply = JSON.parse(new TextDecoder().decode(memory(start, length)))),
};

/** After a failure, the next call tries again. */
function once(load) {
  let loading = null;
  return () =>
    (loading ??= load().catch((error) => {
      loading = null;
      throw error;
    }));
}

const loadProgram = once(async () => {
  wasm = (await WebAssembly.instantiate(await unpacked("spider.packed"), { host })).instance.exports;
});

const loadNet = once(async () => {
  await loadProgram();
  call("take_net", [await unpacked("net.packed")]);
});

/** Where nothing can be stored, the games live on in memory, and each answer says that they are not saved. */
async function answerWithGames(path, body) {
  let fault = null;
  const noteFault = (error) => void (fault = error);
  const games = await gamesIfChanged().catch(noteFault);
  if (games) call("take_stored", games);
  call("handle", [path, body]);
  await storeGames(reply.changes).catch(noteFault);
  if (fault && reply.answer instanceof Object) {
    const cause = fault.name === "QuotaExceededError" ? "has no room left" : "doesn't let the page store anything";
    reply.answer.unsaved = `your games are not saved, because this browser ${cause}`;
  }
  return { ...reply, changes: null, hasSaved: !fault && reply.changes.length > 0 };
}

async function handle(path, body) {
  await loadProgram();
  if (self.name !== "games") {
    call("handle", [path, body]);
    return reply;
  }
  // The lock keeps another window from saving in between. There is none over plain HTTP, or with storage blocked.
  let answering;
  const answer = () => (answering ??= answerWithGames(path, body));
  await navigator.locks?.request("spider-games", answer).catch(() => {});
  return answer();
}

let queue = Promise.resolve();
onmessage = ({ data: { number, path, body } }) => {
  const answer = (work) => work.catch((error) => ({ status: 500, text: error.message })).then((result) => postMessage({ ...result, number }));
  // The net takes no turn, so that no move waits for it.
  if (path === "net") answer(loadNet());
  else queue = answer(queue.then(() => handle(path, body)));
};
