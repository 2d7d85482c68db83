// Choosing one of the wallets that the transports find, and following its account and chain.

import { recall, remember } from "../shared/storage.js";
import { eip6963, INJECTED } from "./eip6963.js";
import { isPassing, isRejection, NotReady } from "./errors.js";
import { EVM, families, familyTransports, titles } from "./families.js";
import { serviceTransports } from "./services.js";

export { NotReady };

export const DEMO = "local.wetink.demo";
const DISCOVERY_MS = 600;
const WATCH_MS = 1000;

/** @param {Family} family */
const choiceKey = (family) => (family === EVM ? "wetink:wallet" : `wetink:${family.name}-wallet`);

// As a wallet names it.
/** @param {ChainView} chain */
const idOf = ({ network, id }) => network ?? id;

// The demo wallet is on every sandbox page, and an optional one on every page of this Wetink.
/** @param {Wallet} wallet */
export const isOwn = ({ info, optional }) => info.rdns !== DEMO && !optional;

export class Wallets {
  /** @type {Wallet[]} Of every family. */
  all = [];
  // The name of the family whose wallets are listed, or null for every one that is on.
  wanted = EVM.name;
  /** @type {Wallet} */
  chosen = null;
  searching = true;
  /** @type {string[]} */
  accounts = [];
  /** @type {number | string} */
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
    const services = Promise.allSettled([...serviceTransports(), ...familyTransports()]).then((loads) => loads.map((load) => load.status === "fulfilled" && search(load.value)));
    setTimeout(async () => {
      await services;
      this.#fallBack();
      this.searching = false;
      this.#changed();
    }, DISCOVERY_MS);
    eip6963.onInjected(() => this.searching || this.#fallBack());
  }

  // A route can change family between its legs, and so even while the choice is locked.
  /** @param {string | null} family */
  use(family) {
    if (family === this.wanted) return;
    this.wanted = family;
    if (!this.found.includes(this.chosen)) {
      clearInterval(this.#watch);
      Object.assign(this, { chosen: null, accounts: [], chainId: null, chainToChoose: null });
      this.#picked = false;
      this.#chooseUsual();
    }
    this.#changed();
  }

  get families() {
    return [...families.values()].filter(({ name }) => (this.wanted ? name === this.wanted : name in titles));
  }

  get found() {
    return this.families.flatMap((family) => this.all.filter((wallet) => wallet.family === family));
  }

  /** @param {number} index */
  pick(index) {
    this.#picked = true;
    remember(choiceKey(this.found[index].family), this.found[index].info.rdns);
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
    return this.accounts.some((each) => this.chosen.family.plain(each) === this.chosen.family.plain(account));
  }

  // A wallet that cannot be switched is told the chain with each request.
  /** @param {ChainView} chain */
  isOn(chain) {
    return this.chainId === idOf(chain) || !this.chosen.switchTo;
  }

  // Why the wallet must not be asked for these on that chain. Most can say only if they have the account.
  /** @param {string} account @param {NamedChain} chain @param {RequestKind[]} kinds */
  refusal(account, chain, kinds) {
    return this.chosen?.lack?.(kinds) || (this.has(account) && this.chosen.refusal?.(account, chain, kinds)) || null;
  }

  // Why none of this browser's wallets of that family, if it has any, could be asked for these.
  /** @param {string} family @param {RequestKind[]} kinds */
  lack(family, kinds) {
    const lacks = this.all.filter((wallet) => wallet.family.name === family).map((wallet) => wallet.lack?.(kinds));
    return (lacks.every(Boolean) && lacks[0]) || null;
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
    remember(choiceKey(this.chosen.family), this.chosen.info.rdns);
    this.#picked = true;
  }

  /** @param {ChainView} chain */
  async switchTo(chain) {
    if (this.isOn(chain)) return;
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
    if (this.isOn(chain)) return;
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
    this.#watch = setInterval(() => (this.chainId === idOf(chain) ? clearInterval(this.#watch) : this.#refresh()), WATCH_MS);
  }

  // With several extensions, window.ethereum belongs to whichever won, so it comes last.
  #fallBack() {
    const injected = !this.all.some((wallet) => wallet.family === EVM && isOwn(wallet)) && eip6963.injected();
    if (injected) this.#add(injected);
  }

  /** @param {Wallet} wallet */
  #add(wallet) {
    if (!this.all.includes(wallet)) {
      wallet.family ??= EVM;
      this.all.push(wallet);
      wallet.onChange(() => wallet === this.chosen && this.#refresh());
      wallet.onLateAnswer?.((attempt, answer) => this.onLateAnswer(attempt, answer));
    }
    if (!this.#picked && !this.locked) {
      if (wallet.family === EVM && isOwn(wallet) && wallet.info.rdns !== INJECTED) {
        this.all = this.all.filter((each) => each.info.rdns !== INJECTED);
      }
      this.#chooseUsual();
    }
    this.#changed();
  }

  #chooseUsual() {
    const { found } = this;
    const remembered = found.find((each) => each.info.rdns === recall(choiceKey(each.family))[0] && (!each.optional || each.resumable));
    this.#choose(remembered ?? found.find(isOwn) ?? found.find((each) => !each.optional) ?? null);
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
export const howToChoose = ({ name, id, network }) =>
  `Your wallet cannot be switched from this page. Open it and choose ${name}${network ? "" : ` (chain ${id})`}, or add that network if it is missing. This page notices when you have.`;
