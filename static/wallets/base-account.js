// The transport for Base Account, a passkey wallet that answers in a window of its makers' site.

import { byId, show } from "../shared/dom.js";
import { Eip1193Wallet } from "./eip1193.js";
import { NotReady, Unanswered } from "./errors.js";
import { services } from "./services.js";

const BUNDLE = "/static/vendor/base-account.js";
// What the bundle itself throws when the window is closed, whatever was done in it.
const CLOSED = "Request rejected";

/** @implements {Wallet} */
class BaseAccountWallet extends Eip1193Wallet {
  info = { rdns: "local.wetink.base-account", name: "Passkey (Base Account)" };
  optional = true;
  resumable = true;
  switchesUnasked = true;
  /** @type {Provider & { disconnect(): Promise<void> }} */
  #sdk = null;
  /** @type {Promise<void>} */
  #loading = null;
  /** @type {{ open(): void, cancel(): void }} */
  #blocked = null;
  #signedIn = false;
  #changed = () => {};

  constructor() {
    super({ request: (call) => this.#sdk.request(call) });
    byId("passkey-open").addEventListener("click", () => this.#blocked?.open());
    byId("passkey-cancel").addEventListener("click", () => this.#blocked?.cancel());
    byId("passkey-leave").addEventListener("click", () => this.#sdk.disconnect());
  }

  /** @param {boolean} clicked */
  onChosen(clicked) {
    // The click that needs it tries again, and says why it failed.
    if (clicked) this.#load().catch(() => {});
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#changed = listener;
  }

  async connect() {
    await this.#load();
    return super.connect();
  }

  async read() {
    const shown = this.#sdk ? await super.read() : { accounts: [], chainId: null };
    this.#signedIn = shown.accounts.length > 0;
    return shown;
  }

  /** @param {Handover} opened @param {string} owner */
  async send(opened, owner) {
    this.#blocked?.cancel();
    try {
      return await super.send(opened, owner);
    } catch (error) {
      if (error?.message !== CLOSED || opened.typed_data || opened.text) throw error;
      throw new Unanswered("The Base Account window was closed before it answered.");
    }
  }

  // These two would go to a node that the wallet names. The pages reach none, and the chain decides.
  /** @returns {ReturnType<Wallet["batchStatus"]>} */
  async batchStatus() {
    return { state: "pending", hashes: [] };
  }

  async catchUp() {}

  /** @param {PanelState} state */
  draw({ shown, locked }) {
    show("passkey", shown || this.#blocked);
    show("passkey-blocked", this.#blocked);
    show("passkey-about", !this.#blocked);
    show("passkey-leave", this.#signedIn && !locked);
  }

  #load() {
    return (this.#loading ??= this.#start().catch((cause) => {
      this.#loading = null;
      throw new NotReady("Base Account could not be loaded. Reload this page.", { cause });
    }));
  }

  async #start() {
    const { url, chains } = services.base_account;
    const { hooks } = await import(BUNDLE);
    hooks.blocked = this.#askForClick;
    const preference = { telemetry: false, ...(url && { walletUrl: url }) };
    this.#sdk = window.createBaseAccountSDK({ appName: "Wetink", appChainIds: chains, preference }).getProvider();
    for (const event of ["accountsChanged", "chainChanged", "disconnect"]) this.#sdk.on(event, () => this.#changed());
    this.#changed();
  }

  // A window opens only just after a click, and the page checks the price between the two.
  /** @param {() => Window} openWindow */
  #askForClick = (openWindow) =>
    new Promise((resolve, reject) => {
      this.#blocked?.cancel();
      this.#blocked = {
        open() {
          const popup = openWindow();
          if (popup) resolve(popup);
        },
        cancel: () => reject(Object.assign(new Error("The window was never opened."), { code: 4001 })),
      };
      this.#changed();
    }).finally(() => {
      this.#blocked = null;
      this.#changed();
    });
}

/** @type {Transport} */
export const baseAccount = { discover: (add) => add(new BaseAccountWallet()) };
