// Runs the WebAssembly, and keeps its copy of the saved games in step with the browser's.

import { changedGames, storeGames } from "./storage.js";

/** These requests call on no bot, so they needn't wait for the nets. */
const WITHOUT_NETS = /^\{"(mode":"(play|continue|saved)|do":"(move|touch|select|deselect|send|back|seek|resign))"/;
const encoder = new TextEncoder();
let wasm;
let reply;
let nets;

async function unpacked(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`can't load ${name}: ${response.status} ${response.statusText}`);
  return new Uint8Array(await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

const memory = (start, length) => new Uint8Array(wasm.memory.buffer, start >>> 0, length);

function call(name, ...parts) {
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

async function loadProgram() {
  wasm ??= (await WebAssembly.instantiate(await unpacked("spider.packed"), { host })).instance.exports;
}

/** After a failure, the next request that needs them tries again. */
function loadNets() {
  nets ??= Promise.all([1, 2, 4].map((suits) => unpacked(`${suits}suit.packed`))).then((files) => call("take_nets", ...files));
  nets.catch(() => (nets = null));
  return nets;
}

async function handle(path, body) {
  await loadProgram();
  if (path !== "mine" && body !== "" && !WITHOUT_NETS.test(body)) await loadNets();
  const answer = async () => {
    const isGames = self.name === "games";
    // Where nothing can be stored, the game still goes on, and each move says that it is not saved.
    for (const text of isGames ? await changedGames().catch(() => []) : []) call("take_game", text);
    call("handle", path, body);
    await storeGames(reply.saved).catch((error) => {
      if (!reply.answer?.reply) throw error;
      reply.answer.reply = { text: `the game is not saved: ${error.message}`, refused: true };
    });
    return reply;
  };
  // The lock keeps another window from saving in between. A page over plain HTTP gets none.
  return self.name === "games" && navigator.locks ? navigator.locks.request("spider-games", answer) : answer();
}

let queue = Promise.resolve();
onmessage = ({ data: { path, body } }) => {
  queue = queue
    .then(() => handle(path, body))
    .catch((error) => ({ status: 500, text: error.message }))
    .then(({ answer, status, text }) => {
      postMessage({ answer, status, text });
      if (wasm && path === "games") loadNets();
    });
};
