// Several calls under one confirmation (EIP-5792).

import { askWithin } from "./waits.js";

const ANSWER_MS = 5000;
const EVERY_CHAIN = 0;
const OLD_STATUSES = new Map([
  ["PENDING", 100],
  ["CONFIRMED", 200],
]);

/** @param {unknown} answer */
export const isHash = (answer) => typeof answer === "string" && /^0x[0-9a-f]{64}$/i.test(answer);

// "ready" would ask the person to upgrade their account, which is not this page's to suggest.
/** @param {Provider} provider @param {string} account @param {number} chainId */
export async function canBatch(provider, account, chainId, ms = ANSWER_MS) {
  const chains = await askWithin(ms, provider, "wallet_getCapabilities", account, [`0x${chainId.toString(16)}`]);
  /** @param {number} id */
  const atomic = (id) => Object.entries(chains ?? {}).find(([key]) => Number(key) === id)?.[1]?.atomic;
  return (atomic(chainId) ?? atomic(EVERY_CHAIN))?.status === "supported";
}

// The wallet's word on a batch, which is a hint like any other. No word at all is "pending".
/** @param {Provider} provider @param {string} id @returns {ReturnType<Wallet["batchStatus"]>} */
export async function batchStatus(provider, id, ms = ANSWER_MS) {
  const answer = await askWithin(ms, provider, "wallet_getCallsStatus", id);
  const code = OLD_STATUSES.get(String(answer?.status).toUpperCase()) ?? Number(answer?.status);
  /** @type {any[]} */
  const receipts = Array.isArray(answer?.receipts) ? answer.receipts : [];
  return {
    state: code >= 300 ? "failed" : code >= 200 ? "done" : "pending",
    hashes: receipts.map((receipt) => receipt?.transactionHash).filter(isHash),
  };
}
