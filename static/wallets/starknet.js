// Starknet: its words, and the transport for its wallets, which register or put themselves on `window`.

import { codeOf, NotReady, Unusable } from "./errors.js";
import { within } from "./waits.js";

const API = "starknet:walletApi";
const PRIVATE = "wallet_strk20InvokeTransaction";
// The first version of the wallet API that has the privacy calls.
const PRIVATE_SINCE = "0.10.3";
const ANSWER_MS = 3000;
// A wallet that only puts itself on `window` does not say when it has.
const LOOK_AFTER_MS = [0, 400, 1500, 5000];
const FELT = /^0x[0-9a-f]{1,64}$/i;

const REFUSED = 113;
// None of these says when it arose. A wallet that has sent a request and tries it again can give one, so each leaves the request open.
/** @type {[number, string, string][]} */
const ERRORS = [
  [112, "UNLISTED_NETWORK", "The wallet does not know this network."],
  [REFUSED, "USER_REFUSED_OP", ""],
  [114, "INVALID_REQUEST_PAYLOAD", "The wallet does not accept this request as it stands."],
  [115, "ACCOUNT_ALREADY_DEPLOYED", "The wallet says that this account is already activated."],
  [116, "DEPLOYMENT_DATA_NOT_AVAILABLE", "The wallet cannot activate this account."],
  [117, "CHAIN_ID_NOT_SUPPORTED", "The wallet does not support this network."],
  [118, "NOT_REGISTERED", "This account has not joined the privacy pool yet. Set that up in your wallet first."],
  [119, "INSUFFICIENT_PRIVATE_BALANCE", "The wallet says that the shielded balance does not cover the amount and the pool's fee."],
  [120, "PRIVACY_LEAK", "The wallet stopped, because it thinks that this would harm your privacy."],
  [162, "API_VERSION_NOT_SUPPORTED", "The wallet does not support this version of the request. Update it."],
];

/** @param {string} felt */
const padded = (felt) => `0x${felt.slice(2).toLowerCase().padStart(64, "0")}`;
/** @param {string} felt */
const textOf = (felt) => BigInt(felt).toString(16).replace(/../g, (byte) => String.fromCharCode(parseInt(byte, 16)));
/** @param {string} text */
const feltOf = (text) => `0x${Array.from(text, (char) => char.charCodeAt(0).toString(16)).join("")}`;
/** @param {unknown} version */
const hasPrivacy = (version) => /^\d+\.\d+/.test(String(version)) && String(version).localeCompare(PRIVATE_SINCE, "en", { numeric: true }) >= 0;
/** @param {unknown} answer @returns {any[]} */
const listOf = (answer) => (Array.isArray(answer) ? answer : []);

/** @type {Family} */
export const family = {
  name: "starknet",
  spelling: "A Starknet address is 0x and about 64 more characters.",
  isAddress: (text) => /^0x[0-9a-f]{55,64}$/i.test(text),
  plain: (address) => (FELT.test(address) ? padded(address) : address),
  txId: (answer) => (FELT.test(answer) ? padded(answer) : null),
  words: {
    mining: "This usually takes a few seconds.",
    sent: "being confirmed",
    undated: "The first request has no deadline: your wallet can still send it, however much later. So reject it if it is still there.",
    details: "Your wallet is given what is listed below, and makes the transaction itself. It adds its own fee, which is not listed here.",
  },
  wordsFor: {
    [PRIVATE]: {
      confirmations: "Your wallet may ask twice, if it needs an approval first.",
      asking: "It is slow, since your wallet has to make a proof. Keep this page open, and do not ask again meanwhile.",
    },
  },
};

// Some wallets give only the error's name, inside its message.
/** @param {any} error */
function translated(error) {
  const [code, , words] = ERRORS.find(([known, name]) => known === codeOf(error) || String(error?.message).includes(name)) ?? [];
  if (code === REFUSED) return { code: 4001 };
  return words ? new Unusable(words) : error;
}

/** @implements {Wallet} */
class StarknetWallet {
  family = family;
  /** @type {boolean} Unknown until the wallet has been asked. */
  #private;
  #source;

  /** @param {StarknetSource} source */
  constructor(source) {
    this.#source = source;
    this.info = { rdns: `starknet:${source.id}`, name: source.name, icon: source.icon };
  }

  connect() {
    return this.#ask("wallet_requestAccounts");
  }

  /** @returns {ReturnType<Wallet["read"]>} */
  async read() {
    const [permissions, chain] = await Promise.all([this.#peek("wallet_getPermissions"), this.#peek("wallet_requestChainId"), this.readVersions()]);
    // Asking for accounts prompts, unless the page already has them.
    const accounts = listOf(permissions).includes("accounts") && (await this.#peek("wallet_requestAccounts", { silent_mode: true }));
    return { accounts: listOf(accounts).map((each) => family.plain(String(each))), chainId: FELT.test(chain) ? `starknet:${textOf(chain)}` : null };
  }

  // A wallet answers this even while it is locked.
  async readVersions() {
    const versions = await this.#peek("wallet_supportedWalletApi");
    this.#private = versions ? listOf(versions).some(hasPrivacy) : Boolean(this.#private);
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#source.listen(listener);
  }

  /** @param {ChainView} chain */
  async switchTo(chain) {
    await this.#ask("wallet_switchStarknetChain", { chainId: feltOf(chain.network.split(":")[1]) });
  }

  /** @param {RequestKind[]} kinds */
  lack(kinds) {
    if (kinds.includes("message")) return "Wetink cannot check a message that a Starknet wallet signs. Save a receiver with `wetink receivers add` in a terminal.";
    if (!kinds.includes(PRIVATE) || this.#private) return null;
    if (this.#private === undefined) return "Your Starknet wallet has not said yet whether it can use the privacy pool.";
    return "Your Starknet wallet does not offer the privacy pool's calls, which this plan needs. Update it, or use one that does.";
  }

  /** @type {Wallet["refusal"]} */
  refusal(_account, _chain, kinds) {
    return this.lack(kinds);
  }

  /** @type {Wallet["send"]} */
  async send({ request }) {
    const asked = /** @type {{ type: string, params: object }} */ (request?.wallet);
    const refusal = this.lack([asked?.type ?? "message"]);
    if (refusal) throw new NotReady(refusal);
    const hash = (await this.#ask(asked.type, asked.params))?.transaction_hash;
    if (!family.txId(hash)) throw new Unusable("The wallet answered with no transaction.");
    return hash;
  }

  /** @param {string[]} tokens */
  async privateBalances(tokens) {
    const answer = await this.#ask("wallet_strk20Balances", { tokens: tokens.map((token) => `0x${BigInt(token).toString(16)}`) });
    return tokens.map((token) => {
      const balance = listOf(answer).find((entry) => family.plain(entry?.token) === token)?.balance;
      if (!FELT.test(balance)) throw new Unusable("The wallet gave no balance.");
      return BigInt(balance);
    });
  }

  /** @param {string} type @param {object} [params] */
  async #ask(type, params) {
    try {
      return await this.#source.request(params ? { type, params } : { type });
    } catch (error) {
      throw translated(error);
    }
  }

  /** @param {string} type @param {object} [params] */
  #peek(type, params) {
    return within(ANSWER_MS, this.#ask(type, params));
  }
}

/** @param {StandardWallet} wallet @returns {StarknetSource} */
const registered = ({ name, icon, features }) => ({
  id: features[API].id ?? name,
  name,
  icon,
  request: (call) => features[API].request(call),
  listen: (listener) => features["standard:events"]?.on("change", listener),
});

/** @param {any} wallet @returns {StarknetSource} */
const injected = (wallet) => ({
  id: wallet.id,
  name: wallet.name,
  icon: wallet.icon?.light ?? wallet.icon,
  request: (call) => wallet.request(call),
  listen: (listener) => ["accountsChanged", "networkChanged"].forEach((event) => wallet.on(event, listener)),
});

/** @type {Transport} */
export const transport = {
  discover(add) {
    // One wallet may come both ways, and under several of the window's names.
    /** @type {StarknetSource[]} */
    const known = [];
    /** @param {StarknetSource} source */
    function found(source) {
      if (known.some(({ id, name }) => id === source.id || name === source.name)) return;
      known.push(source);
      const wallet = new StarknetWallet(source);
      add(wallet);
      wallet.readVersions().then(() => add(wallet));
    }
    const api = Object.freeze({
      /** @param {...StandardWallet} wallets */
      register(...wallets) {
        wallets.filter((each) => each?.features?.[API]?.request).map(registered).forEach(found);
        return () => {};
      },
    });
    addEventListener("wallet-standard:register-wallet", ({ detail }) => detail(api));
    dispatchEvent(new CustomEvent("wallet-standard:app-ready", { detail: api }));

    function look() {
      const candidates = Object.getOwnPropertyNames(window).filter((name) => name.startsWith("starknet")).map((name) => Reflect.get(window, name));
      candidates.filter((each) => each?.id && each.name && each.request && each.on).map(injected).forEach(found);
    }
    for (const ms of LOOK_AFTER_MS) setTimeout(look, ms);
  },
};
