// Settings and caches. A browser may refuse to keep them, and then the page does without.

/** `place` is "localStorage" or "sessionStorage". */
export function recall(place, key) {
  try {
    return JSON.parse(window[place].getItem(key));
  } catch {
    return null;
  }
}

export function remember(place, key, value) {
  try {
    window[place].setItem(key, JSON.stringify(value));
  } catch {
    // No saved game is kept here.
  }
}
