// Finding browser wallets (EIP-6963), choosing one, and following its account and chain.

import { byId, element, fill, show } from "./dom.js";
import { recall, remember } from "./storage.js";
import { isPassing, isRejection, lacksChain } from "./wallet-errors.js";

const CHOICE_KEY = "wetink:wallet";
const DEMO = "local.wetink.demo";
const INJECTED = "injected";
const DISCOVERY_MS = 600;
const WATCH_MS = 1000;
// An extension may run under only one of this computer's names: Taho's is localhost.
const OTHER_HOST = new Map([
  ["127.0.0.1", "localhost"],
  ["localhost", "127.0.0.1"],
]).get(location.hostname);

export const WAITING_HINT = "Open your wallet and answer it. If it shows no request, reload this page.";

export const NO_WALLET_NOTICE = {
  tone: "warn",
  title: "No wallet found in this browser",
  text:
    "Open this link in the browser that has your wallet extension, and unlock it. " +
    "In Firefox an extension can be slow to appear on a locked-down page like this one: " +
    "wait a moment, or reload.",
};

// A reason of our own for not going on, as opposed to an error from the wallet.
export class NotReady extends Error {}

export class Wallets {
  found = [];
  chosen = null;
  searching = true;
  accounts = [];
  chainId = null;
  locked = false;
  // The chain that this wallet would not switch to, and that the person was asked to choose in it.
  chainToChoose = null;
  #picked = false;
  #watch;
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  discover() {
    addEventListener("eip6963:announceProvider", ({ detail }) => this.#add(detail));
    dispatchEvent(new Event("eip6963:requestProvider"));
    setTimeout(() => {
      this.#fallBack();
      this.searching = false;
      this.#changed();
    }, DISCOVERY_MS);
    addEventListener("ethereum#initialized", () => this.searching || this.#fallBack());
    byId("wallet-list").addEventListener("change", ({ target }) => {
      this.#picked = true;
      this.#choose(this.found[target.value]);
    });
  }

  get missing() {
    return !this.searching && !this.chosen;
  }

  // Changes whenever the person changes wallet, account or chain.
  get situation() {
    return [this.found.indexOf(this.chosen), this.chainId, ...this.accounts].join();
  }

  request(method, ...params) {
    return this.chosen.provider.request({ method, params });
  }

  has(account) {
    return this.accounts.some((each) => each.toLowerCase() === account.toLowerCase());
  }

  async connect() {
    this.chainToChoose = null;
    await this.read();
    if (!this.accounts.length) {
      await this.request("eth_requestAccounts");
      await this.read();
    }
    if (!this.accounts.length) throw new NotReady("The wallet shared no account. Unlock it and try again.");
    remember(CHOICE_KEY, this.chosen.info.rdns);
    this.#picked = true;
  }

  async switchTo(chain) {
    if (this.chainId === chain.id) return;
    try {
      await this.#askToSwitch(chain);
    } catch (error) {
      if (isRejection(error) || isPassing(error)) throw error;
      // No code says "I have no such method" reliably: Rivet's is -1, "unknown".
      this.chainToChoose = chain.id;
      this.#watchFor(chain);
      throw new NotReady(howToChoose(chain));
    }
  }

  // Asks the wallet afresh: a switch can report success and do nothing.
  async require(account, chain) {
    await this.read();
    if (!this.has(account)) throw new NotReady(`Switch to the account ${account} in your wallet, then try again.`);
    if (this.chainId === chain.id) return;
    this.#watchFor(chain);
    throw new NotReady(`Switch to ${chain.name} in your wallet, then try again.`);
  }

  async read() {
    const wallet = this.chosen;
    const [accounts, chainId] = await Promise.all([this.request("eth_accounts"), this.request("eth_chainId")]);
    if (wallet !== this.chosen) return;
    this.accounts = Array.isArray(accounts) ? accounts.map(String) : [];
    // Hex text, decimal text or a number, depending on the wallet.
    this.chainId = Number(chainId);
    this.#changed();
  }

  draw(shown) {
    show("wallets", shown && this.found.length > 0);
    byId("wallets").disabled = this.locked;
    fill(byId("wallet-list"), ...this.found.map(choice));
    for (const input of byId("wallet-list").querySelectorAll("input")) {
      input.checked = this.found[input.value] === this.chosen;
    }
  }

  // The demo wallet is on every sandbox page, and says nothing of the person's own.
  offerOtherHost(wanted) {
    const offered = wanted && OTHER_HOST && !this.searching && this.found.every(({ info }) => info.rdns === DEMO);
    show("other-host", offered);
    if (!offered) return;
    const link = byId("other-host").querySelector("a");
    link.href = Object.assign(new URL(location.href), { hostname: OTHER_HOST });
    fill(link, `Open this page on ${OTHER_HOST}`);
  }

  async #askToSwitch(chain) {
    const chainId = `0x${chain.id.toString(16)}`;
    try {
      await this.request("wallet_switchEthereumChain", { chainId });
    } catch (error) {
      if (!lacksChain(error) || !chain.rpc_urls.length) throw error;
      await this.request("wallet_addEthereumChain", {
        chainId,
        chainName: chain.name,
        rpcUrls: chain.rpc_urls,
        nativeCurrency: { name: chain.symbol, symbol: chain.symbol, decimals: 18 },
        // Taho refuses a chain with no explorer, and reports that as the person's rejection.
        blockExplorerUrls: [(chain.explorer ?? location.origin).replace(/\/$/, "")],
      });
      // Adding a chain need not select it.
      await this.request("wallet_switchEthereumChain", { chainId });
    }
  }

  // Not every wallet says when the person has chosen another chain in it.
  #watchFor(chain) {
    clearInterval(this.#watch);
    this.#watch = setInterval(() => (this.chainId === chain.id ? clearInterval(this.#watch) : this.#refresh()), WATCH_MS);
  }

  // With several extensions, window.ethereum belongs to whichever won, so it comes last.
  #fallBack() {
    if (this.found.every((wallet) => wallet.info.rdns === DEMO)) {
      this.#add({ info: { rdns: INJECTED, name: "Browser wallet" }, provider: window.ethereum });
    }
  }

  #add(wallet) {
    if (typeof wallet?.provider?.request !== "function" || !wallet.info) return;
    const known = this.found.find((each) => each.provider === wallet.provider);
    if (known) {
      known.info = wallet.info;
    } else {
      const added = { info: wallet.info, provider: wallet.provider };
      this.found.push(added);
      for (const event of ["accountsChanged", "chainChanged"]) {
        wallet.provider.on?.(event, () => added === this.chosen && this.#refresh());
      }
    }
    if (!this.#picked && !this.locked) {
      if (![DEMO, INJECTED].includes(wallet.info.rdns)) {
        this.found = this.found.filter((each) => each.info.rdns !== INJECTED);
      }
      const [last] = recall(CHOICE_KEY);
      const first = (wanted) => this.found.find((each) => wanted(each.info.rdns));
      this.#choose(first((rdns) => rdns === last) ?? first((rdns) => rdns !== DEMO) ?? this.found[0]);
    }
    this.#changed();
  }

  #choose(wallet) {
    if (wallet === this.chosen) return;
    Object.assign(this, { chosen: wallet, accounts: [], chainId: null, chainToChoose: null });
    this.#changed();
    this.#refresh();
  }

  #refresh() {
    // A locked wallet may refuse even this; the click that needs it will say so.
    this.read().catch(() => {});
  }
}

export const howToChoose = ({ name, id }) =>
  `Your wallet cannot be switched from this page. Open it and choose ${name} (chain ${id}), or add that network if it is missing. This page notices when you have.`;

function choice({ info }, index) {
  // An icon may be SVG with script in it, which an <img> never runs.
  const icon = String(info.icon).startsWith("data:image/") && element("img", { src: info.icon, alt: "" });
  const name = String(info.name).replace(/\p{C}/gu, "").slice(0, 40);
  return element("label", {}, element("input", { type: "radio", name: "wallet", value: index }), icon, name);
}
