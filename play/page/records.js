// Splits a record file into its games. The server checks each one that is shown.

function decode(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  return new TextDecoder(encoding ?? "utf-8").decode(bytes);
}

/** The file's JSON objects, however they are laid out. One that is cut off at the end is left out. */
export async function readRecords(file) {
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  const records = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\\n]|\\.)*"|#.*|[{}]/g)) {
    if (token === "{" && depth++ === 0) start = index;
    if (token === "}" && depth > 0 && --depth === 0) {
      try {
        records.push(JSON.parse(text.slice(start, index + 1)));
      } catch (cause) {
        throw new Error(`${file.name}, game ${records.length + 1}: ${cause.message}`, { cause });
      }
    }
  }
  if (records.length === 0) throw new Error(`${file.name} holds no games`);
  return records;
}

export function recordLabel({ agent, deal, result }, index) {
  const where = typeof deal === "object" ? "a position" : `deal ${deal}`;
  return `${index + 1}. ${agent ?? "unknown"}, ${where}, ${result ?? "unfinished"}`;
}
