// Requests to a paired wallet. Nothing here can withdraw one, so only its answer ends it.

import { forget, recall, remember } from "../../shared/storage.js";
import { NotReady, Unanswered } from "../errors.js";
import { EXPIRED, UNREACHABLE } from "./client.js";
import { storedSessions } from "./store.js";

const PREFIX = "wetink:asked:";
// The default of five minutes is short for someone who has to fetch a hardware wallet.
const EXPIRY_SECONDS = 900;

/** @param {unknown} id */
const keyOf = (id) => `${PREFIX}${id}:`;

export class Requests {
  /** @type {Map<number, Asked & { resolve(result: any): void, reject(error: unknown): void }>} */
  #awaited = new Map();
  // The tab that runs the client need not be the one that asked.
  #tabs = new BroadcastChannel("wetink:wc:answers");
  #changed;
  /** @type {LateListener} */
  onLate = () => {};

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    this.#tabs.addEventListener("message", ({ data }) => this.#settle(data.asked, data.answer));
  }

  get awaited() {
    return this.#awaited.size > 0;
  }

  // Those that the person has to answer, even if this page has since been reloaded.
  /** @returns {Asked[]} */
  get prompts() {
    return recall(PREFIX).filter(({ prompts, expiresAt }) => prompts && expiresAt > Date.now());
  }

  /** @param {any} client @param {Grant} grant @param {{ method: string, params: unknown[] }} request @param {Pick<Asked, "attempt" | "prompts">} about */
  ask(client, { session: { topic }, chainId }, request, about) {
    return new Promise((resolve, reject) => {
      /** @type {number} */
      let id;
      // The client gives the request its id just before it leaves the page.
      const leaving = (/** @type {any} */ record) => {
        if (record.request.params?.request?.params !== request.params) return;
        client.core.history.off("history_created", leaving);
        id = record.id;
        const asked = { ...about, id, topic, expiresAt: Date.now() + EXPIRY_SECONDS * 1000 };
        remember(keyOf(id), asked);
        this.#awaited.set(id, { ...asked, resolve, reject });
        this.#changed();
      };
      client.core.history.on("history_created", leaving);
      client.request({ topic, chainId: `eip155:${chainId}`, request, expiry: EXPIRY_SECONDS }).catch((/** @type {unknown} */ error) => {
        // What the wallet says is a plain object, and comes through `receive`.
        if (!(error instanceof Error)) return;
        if (id === undefined) return reject(new NotReady(UNREACHABLE));
        this.#giveUp(id, EXPIRED.test(error.message) ? "The request ran out of time." : "WalletConnect did not say whether your wallet got the request.");
      });
    });
  }

  /** @param {string} topic @param {any} payload */
  receive(topic, payload) {
    const [asked] = "method" in payload ? [] : recall(keyOf(payload.id));
    if (asked?.topic !== topic) return;
    const answer = "error" in payload ? { error: payload.error } : { result: payload.result };
    this.#tabs.postMessage({ asked, answer });
    this.#settle(asked, answer);
  }

  // No answer can come through a session that has ended.
  dropEnded() {
    const topics = storedSessions().map(({ topic }) => topic);
    for (const { id, topic } of [...recall(PREFIX), ...this.#awaited.values()]) {
      if (topics.includes(topic)) continue;
      forget(keyOf(id));
      this.#giveUp(id, "Your wallet was disconnected before it answered.");
    }
  }

  /** @param {Asked} asked @param {WalletAnswer} answer */
  #settle({ id, attempt }, answer) {
    const awaited = this.#awaited.get(id);
    this.#awaited.delete(id);
    forget(keyOf(id));
    if (awaited && "error" in answer) awaited.reject(answer.error);
    else if (awaited) awaited.resolve(answer.result);
    else if (attempt) this.onLate(attempt, answer);
    this.#changed();
  }

  /** @param {number} id @param {string} why */
  #giveUp(id, why) {
    this.#awaited.get(id)?.reject(new Unanswered(why));
    if (this.#awaited.delete(id)) this.#changed();
  }
}
