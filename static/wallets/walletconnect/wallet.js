// The transport for WalletConnect: every paired wallet, as one entry in the picker.

import { canBatch } from "../batches.js";
import { NotReady } from "../errors.js";
import { within } from "../waits.js";
import { rememberApp } from "./apps.js";
import { Client } from "./client.js";
import { personalSignParams } from "../personal-sign.js";
import { allGrants, atomicStatus, CAPABILITIES, grantFor, METHODS, refusalOf } from "./grants.js";
import { Pairing } from "./pairing.js";
import { drawPanel, listen } from "./panel.js";
import { Requests } from "./requests.js";
import { onSessionsElsewhere, storedSessions } from "./store.js";

const GOODBYE_MS = 3000;
const CANCELLED = "No wallet was connected.";

/** @implements {Wallet} */
class WalletConnectWallet {
  info = { rdns: "local.wetink.walletconnect", name: "Phone (WalletConnect)" };
  optional = true;
  // Each request names its chain.
  switchesUnasked = true;
  /** @type {{ id: number, name: string }} */
  #chain = null;
  // The account that a wallet last said it is on, of the several that it may have shared.
  #current = "";
  /** @type {Pairing} */
  #pairing = null;
  #problem = "";
  // The scheme of the app that the person opened to pair.
  #app = "";
  /** @type {Map<string, Promise<boolean>>} */
  #batching = new Map();
  #changed = () => {};
  #requests = new Requests(() => this.#changed());
  #client = new Client({
    changed: () => this.#sessionsChanged(),
    received: (topic, payload) => this.#received(topic, payload),
    stopped: () => this.#pairing?.cancel("Another tab has taken over WalletConnect."),
    freed: () => this.#requests.awaited && this.#listen(),
  });

  constructor() {
    listen({
      pair: () => this.#pair(),
      cancel: () => this.#pairing?.cancel(CANCELLED),
      disconnect: (topic) => this.#disconnect(topic),
      opened: (scheme) => (this.#app = scheme),
    });
    onSessionsElsewhere(() => this.#sessionsChanged());
    // A phone drops the connection while its wallet app is in front.
    document.addEventListener("visibilitychange", () => !document.hidden && (this.#pairing || this.#requests.prompts.length) && this.#listen());
  }

  get resumable() {
    return allGrants().length > 0;
  }

  get unpaired() {
    return !this.resumable;
  }

  onChosen() {
    if (this.resumable) this.#listen();
    else this.#pair();
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#changed = listener;
  }

  /** @param {LateListener} listener */
  onLateAnswer(listener) {
    this.#requests.onLate = listener;
  }

  connect() {
    return this.#pair().done;
  }

  async read() {
    const grants = allGrants();
    const current = grants.filter(({ account }) => this.#current.endsWith(account.toLowerCase()));
    const accounts = new Set([...current, ...grants].map(({ account }) => account));
    const on = grants.find(({ chainId }) => chainId === this.#chain?.id) ?? current[0] ?? grants[0];
    return { accounts: [...accounts], chainId: on?.chainId ?? null };
  }

  /** @param {ChainView} chain */
  async switchTo(chain) {
    this.#chain = chain;
  }

  refusal = refusalOf;

  reach() {
    return this.#client.reachRelay();
  }

  /** @param {Handover} opened @param {string} owner */
  async send({ attempt, typed_data: data, text, batch, transaction }, owner) {
    const kind = text ? "text" : data ? "message" : batch ? "batch" : "transaction";
    const named = data ? /** @type {any} */ (data.domain)?.chainId : (batch ?? transaction)?.chainId;
    const id = Number(named ?? (await this.read()).chainId);
    const client = await this.#client.start();
    const grant = grantFor(owner, id, [kind]);
    if (!grant) throw new NotReady(refusalOf(owner, id === this.#chain?.id ? this.#chain : { id, name: "this network" }, [kind]));
    const params = text ? personalSignParams(text, owner) : data ? [owner, JSON.stringify(data)] : [batch ?? transaction];
    const answer = await this.#requests.ask(client, grant, { method: METHODS[kind], params }, { attempt, prompts: true });
    return batch ? ((typeof answer === "string" ? answer : answer?.id) ?? batch.id) : answer;
  }

  /** @param {string} account @param {number} chainId */
  async canBatch(account, chainId) {
    const grant = grantFor(account, chainId, ["batch"]);
    if (!grant) return false;
    if (atomicStatus(grant)) return atomicStatus(grant) === "supported";
    if (!grant.methods.includes(CAPABILITIES)) return false;
    // Asked once, since an app in the background may be slow to answer.
    const key = `${grant.session.topic}:${chainId}:${account}`;
    /** @type {Provider} */
    const provider = { request: async (call) => this.#requests.ask(await this.#client.start(), grant, call, { prompts: false }) };
    if (!this.#batching.has(key)) this.#batching.set(key, canBatch(provider, account, chainId));
    return this.#batching.get(key);
  }

  // Each of these would be a message to a sleeping phone. The chain decides without them.
  /** @returns {ReturnType<Wallet["batchStatus"]>} */
  async batchStatus() {
    return { state: "pending", hashes: [] };
  }

  async catchUp() {}

  /** @param {PanelState} state */
  draw(state) {
    const { chosen, locked, attempts } = state;
    const prompt = this.#requests.prompts.find(({ attempt }) => (attempt ? attempts?.includes(attempt) : this.#requests.awaited));
    // A click that is waiting for the pairing must show it, whatever else the page hides.
    drawPanel({ ...state, shown: state.shown || (chosen && locked && Boolean(this.#pairing)) }, this.#pairing, this.#problem, chosen ? prompt : null);
  }

  #pair() {
    if (this.#pairing) return this.#pairing;
    this.#problem = this.#app = "";
    const pairing = (this.#pairing = new Pairing(this.#client.start(), () => this.#changed()));
    pairing.done
      .then(
        ({ topic }) => {
          this.#current = "";
          if (this.#app) rememberApp(topic, this.#app);
        },
        ({ message }) => (this.#problem = message === CANCELLED ? "" : message),
      )
      .then(() => {
        this.#pairing = null;
        this.#changed();
      });
    this.#changed();
    return pairing;
  }

  /** @param {string} topic */
  async #disconnect(topic) {
    const client = await within(GOODBYE_MS, this.#client.start());
    const reason = { code: 6000, message: "User disconnected." };
    await within(GOODBYE_MS, client?.disconnect({ topic, reason }));
    const stillThere = storedSessions().some((session) => session.topic === topic);
    this.#problem = stillThere ? "Your wallet could not be told, so disconnect Wetink there too." : "";
    if (stillThere && client) await Promise.allSettled([client.session.delete(topic, reason), client.core.crypto.deleteSymKey(topic)]);
    this.#changed();
  }

  /** @param {string} topic @param {any} payload */
  #received(topic, payload) {
    this.#requests.receive(topic, payload);
    const event = payload.params?.event;
    if (event?.name !== "accountsChanged") return;
    this.#current = String(event.data?.[0]).toLowerCase();
    this.#changed();
  }

  #sessionsChanged() {
    this.#requests.dropEnded();
    this.#changed();
  }

  #listen() {
    // The click that needs the relay says so if it cannot be reached.
    this.reach().catch(() => {});
  }
}

/** @type {Transport} */
export const walletConnect = { discover: (add) => add(new WalletConnectWallet()) };
