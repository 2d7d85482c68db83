// localStorage, which a browser may refuse or find full. The page then works from memory.

const memory = new Map();

/** @param {string} key @param {unknown} value */
export function remember(key, value) {
  memory.set(key, value);
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Kept in memory.
  }
}

/** @param {string} key */
export function forget(key) {
  memory.delete(key);
  try {
    localStorage.removeItem(key);
  } catch {
    // It was never stored.
  }
}

/** @param {string} prefix */
export function recall(prefix) {
  const found = new Map();
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(prefix)) found.set(key, JSON.parse(localStorage.getItem(key)));
    }
  } catch {
    // Only memory is left.
  }
  for (const [key, value] of memory) if (key.startsWith(prefix)) found.set(key, value);
  return [...found.values()];
}
