// The transport for browser extensions, which announce themselves by EIP-6963.

import { Eip1193Wallet } from "./eip1193.js";

export const INJECTED = "injected";

// A provider that announces itself again is the same wallet, perhaps under a better name.
const known = new Map();

/** @param {Announcement} detail @returns {Wallet} */
function walletOf(detail) {
  if (typeof detail?.provider?.request !== "function" || !detail.info) return null;
  if (!known.has(detail.provider)) known.set(detail.provider, new Eip1193Wallet(detail.provider));
  return Object.assign(known.get(detail.provider), { info: detail.info });
}

export const eip6963 = {
  /** @type {Transport["discover"]} */
  discover(add) {
    addEventListener("eip6963:announceProvider", ({ detail }) => {
      const wallet = walletOf(detail);
      if (wallet) add(wallet);
    });
    dispatchEvent(new Event("eip6963:requestProvider"));
  },
  injected: () => walletOf({ info: { rdns: INJECTED, name: "Browser wallet" }, provider: window.ethereum }),
  /** @param {() => void} listener */
  onInjected: (listener) => addEventListener("ethereum#initialized", listener),
};
