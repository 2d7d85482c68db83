// Where WalletConnect's client keeps its keys and sessions, so that they survive a reload.

const PREFIX = "wetink:wc:";
const SESSIONS = "wc@2:client:0.3//session";
// Every message passes through these, and a signature must not be left on the disk.
const NEVER_STORED = /\/\/(history|messages)/;

// Only what localStorage refused, since another tab may change the rest.
const refused = new Map();

/** @param {string} key */
function read(key) {
  try {
    return refused.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key)) ?? undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} key @param {unknown} value */
function write(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    refused.delete(key);
  } catch {
    refused.set(key, value);
  }
}

// The newest first. Reading them needs no client.
/** @returns {Session[]} */
export const storedSessions = () => /** @type {Session[]} */ (read(SESSIONS) ?? []).filter(({ expiry }) => expiry * 1000 > Date.now()).reverse();

/** @param {() => void} listener */
export const onSessionsElsewhere = (listener) => addEventListener("storage", ({ key }) => key === PREFIX + SESSIONS && listener());

export class Store {
  // A client writes whole lists, so one that has stopped would undo its successor's work.
  closed = false;
  #changed;

  /** @param {() => void} changed Told of a change to the sessions. */
  constructor(changed) {
    this.#changed = changed;
  }

  /** @param {string} key */
  async getItem(key) {
    return read(key);
  }

  /** @param {string} key @param {unknown} value */
  async setItem(key, value) {
    if (this.closed || NEVER_STORED.test(key)) return;
    write(key, value);
    if (key === SESSIONS) this.#changed();
  }

  /** @param {string} key */
  removeItem(key) {
    return this.setItem(key, undefined);
  }
}
