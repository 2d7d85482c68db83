// What the wallet answered, kept in the browser first and reported until Wetink has it.

import { linkSecret as token, post, Refusal } from "../shared/callback.js";
import { forget, recall, remember } from "../shared/storage.js";

const PREFIX = `wetink:attempt:${token}:`;
const ASKED = `wetink:awaiting:${token}:`;
// Only a write to the store, so a long silence means that the hashes should be shown.
const REPORT_MS = 10_000;

/** @returns {JournalEntry[]} */
const entries = () => recall(PREFIX).sort((a, b) => a.at - b.at);

// A batch can end in several transactions, so an attempt can have several answers.
/** @param {JournalEntry} entry */
const keyOf = ({ attempt, answer }) => `${PREFIX}${attempt}:${answer.hash ?? answer.state}`;

// Some wallets can answer after a reload, and Wetink then needs the attempt's secret.
/** @param {Opened} opened */
export function expectAnswer({ planId, attempt, secret, typed_data: data, batch }) {
  remember(ASKED + attempt, { planId, attempt, secret, kind: data ? "message" : batch ? "batch" : "transaction" });
}

/** @param {string} attempt @returns {Pick<Opened, "planId" | "attempt" | "secret"> & { kind: RequestKind }} */
export const expected = (attempt) => recall(ASKED + attempt)[0];

/** @param {Pick<Opened, "planId" | "attempt" | "secret">} opened @param {Answer} answer */
export function keep({ planId, attempt, secret }, answer) {
  const entry = { planId, attempt, secret, answer, at: Date.now(), delivered: false };
  if (!recall(keyOf(entry)).length) remember(keyOf(entry), entry);
}

/** @returns {Sent[]} */
export const sent = () => entries().flatMap(({ planId, answer: { hash } }) => (hash ? [{ planId, hash }] : []));

export async function deliver() {
  for (const entry of entries().filter((each) => !each.delivered)) {
    const { attempt, secret, answer } = entry;
    try {
      await post(`/api/sign/${answer.hash ? "report" : "close"}`, { token, attempt, secret, ...answer }, REPORT_MS);
    } catch (error) {
      // Another Wetink may hold the port for a while, and its refusal is not ours.
      const final = error instanceof Refusal && error.status < 500 && !["unknown_link", "rate_limited"].includes(error.code);
      if (!final) throw error;
    }
    remember(keyOf(entry), { ...entry, delivered: true });
  }
}

export function clear() {
  for (const entry of entries()) forget(keyOf(entry));
  for (const { attempt } of recall(ASKED)) forget(ASKED + attempt);
}
