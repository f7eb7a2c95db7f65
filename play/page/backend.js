// Asks `spider serve`. The static site has another file of this name, which asks WebAssembly.

/** `body` is text or bytes. A failure has a `status`, unless nothing answered. */
export async function request(path, body) {
  const address = `api/${path.split("/").map(encodeURIComponent).join("/")}`;
  const response = await fetch(address, { method: "POST", body }).catch(() => {
    throw new Error("the server doesn't answer: is spider serve still running?");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

/** For slow requests that concern no open game. */
export const think = request;

export const botsLoaded = async () => {};

/** Whether saved games stay until the person deletes them. */
export const isStorageLasting = async () => true;
