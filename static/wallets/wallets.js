// Choosing one of the wallets that the transports find, and following its account and chain.

import { recall, remember } from "../shared/storage.js";
import { eip6963, INJECTED } from "./eip6963.js";
import { isPassing, isRejection, NotReady } from "./errors.js";
import { serviceTransports } from "./services.js";

export { NotReady };

const CHOICE_KEY = "wetink:wallet";
export const DEMO = "local.wetink.demo";
const DISCOVERY_MS = 600;
const WATCH_MS = 1000;

// The demo wallet is on every sandbox page, and an optional one on every page of this Wetink.
/** @param {Wallet} wallet */
export const isOwn = ({ info, optional }) => info.rdns !== DEMO && !optional;

export class Wallets {
  /** @type {Wallet[]} */
  found = [];
  /** @type {Wallet} */
  chosen = null;
  searching = true;
  /** @type {string[]} */
  accounts = [];
  /** @type {number} */
  chainId = null;
  locked = false;
  // The chain that this wallet would not switch to, and that the person was asked to choose in it.
  /** @type {number} */
  chainToChoose = null;
  /** @type {LateListener} Set by a page that can still use an answer that `send` did not get. */
  onLateAnswer = () => {};
  #picked = false;
  #watch = 0;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  discover() {
    /** @param {Transport} transport */
    const search = (transport) => transport.discover((wallet) => this.#add(wallet));
    search(eip6963);
    // Listed in one order, whichever loads first.
    const services = Promise.allSettled(serviceTransports()).then((loads) => loads.map((load) => load.status === "fulfilled" && search(load.value)));
    setTimeout(async () => {
      await services;
      this.#fallBack();
      this.searching = false;
      this.#changed();
    }, DISCOVERY_MS);
    eip6963.onInjected(() => this.searching || this.#fallBack());
  }

  /** @param {number} index */
  pick(index) {
    this.#picked = true;
    remember(CHOICE_KEY, this.found[index].info.rdns);
    this.#choose(this.found[index]);
  }

  get missing() {
    return !this.searching && !this.chosen;
  }

  // Whether the picker is needed. An optional wallet is paired and disconnected there.
  get offersChoice() {
    return this.found.length > 1 || this.found.some((wallet) => wallet.optional);
  }

  // Changes whenever the person changes wallet, account or chain.
  get situation() {
    return [this.found.indexOf(this.chosen), this.chainId, ...this.accounts].join();
  }

  /** @param {string} account */
  has(account) {
    return this.accounts.some((each) => each.toLowerCase() === account.toLowerCase());
  }

  // Why the wallet, which has that account, must not be asked for these on that chain.
  /** @param {string} account @param {Pick<ChainView, "id" | "name">} chain @param {RequestKind[]} kinds */
  refusal(account, chain, kinds) {
    return (this.has(account) && this.chosen.refusal?.(account, chain, kinds)) || null;
  }

  async connect() {
    if (!this.chosen) throw new NotReady("Choose a wallet first.");
    this.chainToChoose = null;
    await this.read();
    if (!this.accounts.length) {
      await this.chosen.connect();
      await this.read();
    }
    if (!this.accounts.length) throw new NotReady("The wallet shared no account. Unlock it and try again.");
    remember(CHOICE_KEY, this.chosen.info.rdns);
    this.#picked = true;
  }

  /** @param {ChainView} chain */
  async switchTo(chain) {
    if (this.chainId === chain.id) return;
    try {
      await this.chosen.switchTo(chain);
    } catch (error) {
      if (isRejection(error) || isPassing(error)) throw error;
      // No code says "I have no such method" reliably: Rivet's is -1, "unknown".
      this.chainToChoose = chain.id;
      this.#watchFor(chain);
      throw new NotReady(howToChoose(chain));
    }
  }

  // Asks the wallet afresh: a switch can report success and do nothing.
  /** @param {string} account @param {ChainView} chain @param {RequestKind[]} kinds */
  async require(account, chain, kinds = []) {
    if (!this.chosen.unpaired) await this.chosen.reach?.();
    await this.read();
    const refusal = this.chosen.refusal?.(account, chain, kinds);
    if (refusal) throw new NotReady(refusal);
    if (!this.has(account)) throw new NotReady(`Switch to the account ${account} in your wallet, then try again.`);
    if (this.chainId === chain.id) return;
    this.#watchFor(chain);
    throw new NotReady(`Switch to ${chain.name} in your wallet, then try again.`);
  }

  async read() {
    const wallet = this.chosen;
    const shown = await wallet.read();
    if (wallet !== this.chosen) return;
    Object.assign(this, shown);
    this.#changed();
  }

  // Not every wallet says when the person has chosen another chain in it.
  /** @param {ChainView} chain */
  #watchFor(chain) {
    clearInterval(this.#watch);
    this.#watch = setInterval(() => (this.chainId === chain.id ? clearInterval(this.#watch) : this.#refresh()), WATCH_MS);
  }

  // With several extensions, window.ethereum belongs to whichever won, so it comes last.
  #fallBack() {
    const injected = !this.found.some(isOwn) && eip6963.injected();
    if (injected) this.#add(injected);
  }

  /** @param {Wallet} wallet */
  #add(wallet) {
    if (!this.found.includes(wallet)) {
      this.found.push(wallet);
      wallet.onChange(() => wallet === this.chosen && this.#refresh());
      wallet.onLateAnswer?.((attempt, answer) => this.onLateAnswer(attempt, answer));
    }
    if (!this.#picked && !this.locked) {
      if (isOwn(wallet) && wallet.info.rdns !== INJECTED) {
        this.found = this.found.filter((each) => each.info.rdns !== INJECTED);
      }
      const [last] = recall(CHOICE_KEY);
      const remembered = this.found.find((each) => each.info.rdns === last && (!each.optional || each.resumable));
      this.#choose(remembered ?? this.found.find(isOwn) ?? this.found.find((each) => !each.optional) ?? null);
    }
    this.#changed();
  }

  /** @param {Wallet} wallet */
  #choose(wallet) {
    if (!wallet || wallet === this.chosen) return;
    Object.assign(this, { chosen: wallet, accounts: [], chainId: null, chainToChoose: null });
    wallet.onChosen?.(this.#picked);
    this.#changed();
    this.#refresh();
  }

  #refresh() {
    // A locked wallet may refuse even this; the click that needs it will say so.
    this.read().catch(() => {});
  }
}

/** @param {ChainView} chain */
export const howToChoose = ({ name, id }) =>
  `Your wallet cannot be switched from this page. Open it and choose ${name} (chain ${id}), or add that network if it is missing. This page notices when you have.`;
