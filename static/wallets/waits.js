// Waiting on a wallet, always for a bounded time: some never answer.

// MetaMask looks for a new block about every 20 s.
const CATCH_UP_MS = 30_000;
const CATCH_UP_PAUSE_MS = 500;

/** @param {number} ms */
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));

// An error or a silence is null.
/** @param {number} ms @param {Promise<any>} promise */
export const within = (ms, promise) => Promise.race([promise, pause(ms)]).then((answer) => answer ?? null, () => /** @type {null} */ (null));

// For questions that the page can do without.
/** @param {number} ms @param {Provider} provider @param {string} method @param {...unknown} params */
export async function askWithin(ms, provider, method, ...params) {
  try {
    return await within(ms, provider.request({ method, params }));
  } catch {
    return null;
  }
}

// A wallet whose own node lags would use the last step's nonce again, or miss its approval.
/** @param {Provider} provider @param {string} account @param {number} usedNonce */
export async function catchUp(provider, account, usedNonce, ms = CATCH_UP_MS) {
  const until = performance.now() + ms;
  while (performance.now() < until) {
    const count = await askWithin(until - performance.now(), provider, "eth_getTransactionCount", account, "latest");
    if (count === null || !(Number(count) <= usedNonce)) return;
    await pause(CATCH_UP_PAUSE_MS);
  }
}
