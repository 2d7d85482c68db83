// Solana: its words, and the transport for its wallets, which register by the Wallet Standard.

import { NotReady, Unusable } from "./errors.js";
import { DEMO } from "./wallets.js";

const ALPHABET = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const SIGNATURE_BYTES = 64;
const CONNECT = "standard:connect";
const SEND = "solana:signAndSendTransaction";
const SIGN = "solana:signMessage";

/** @type {Family} */
export const family = {
  name: "solana",
  spelling: "A Solana address is 32 to 44 letters and digits.",
  isAddress: (text) => new RegExp(`^[${ALPHABET}]{32,44}$`).test(text),
  plain: (address) => address,
  txId: (answer) => answer,
  words: {
    asking: "Answer within about half a minute, or the request may run out.",
    mining: "This usually takes a few seconds. If it takes over a minute, Solana has probably dropped it: see below.",
    sent: "being confirmed",
    failed: "If you took more than half a minute, the request may have run out.",
    undated: "Solana drops a request after about half a minute, but some wallets renew it when you confirm. So reject the first one if it is still there.",
    details:
      "A transaction is a list of instructions, each for one program. Besides those below, your wallet is given two that set the network fee, " +
      "and a memo that tells this request from any other. It may add checks of its own.",
  },
};

/** @param {Uint8Array} bytes */
export function toBase58(bytes) {
  let text = "";
  for (let number = bytes.reduce((sum, byte) => sum * 256n + BigInt(byte), 0n); number; number /= 58n) {
    text = ALPHABET[Number(number % 58n)] + text;
  }
  const zeros = bytes.findIndex(Boolean);
  return ALPHABET[0].repeat(zeros < 0 ? bytes.length : zeros) + text;
}

/** @param {Uint8Array} bytes */
const toHex = (bytes) => `0x${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
// A wallet's bytes may come from another realm, where `instanceof` fails.
/** @param {any} given */
const bytesOf = (given) => Uint8Array.from(given ?? []);
/** @param {{ chains?: readonly string[] }} holder */
const hasSolana = ({ chains }) => chains?.some((chain) => chain.startsWith("solana:"));

/** @param {{ signature?: unknown }} answer */
function signatureIn(answer) {
  const signature = bytesOf(answer?.signature);
  if (signature.length !== SIGNATURE_BYTES) throw new Unusable("The wallet answered with no signature.");
  return signature;
}

/** @implements {Wallet} */
class SolanaWallet {
  family = family;
  #wallet;

  /** @param {StandardWallet} wallet */
  constructor(wallet) {
    this.#wallet = wallet;
    // The standard gives a wallet no id but its name.
    this.info = { rdns: wallet.features["wetink:demo"] ? DEMO : `standard:${wallet.name}`, name: wallet.name, icon: wallet.icon };
  }

  connect() {
    return this.#wallet.features[CONNECT].connect();
  }

  // It is on no one chain: each request names its own.
  /** @returns {ReturnType<Wallet["read"]>} */
  async read() {
    return { accounts: this.#accounts.map(({ address }) => String(address)), chainId: null };
  }

  /** @param {() => void} listener */
  onChange(listener) {
    this.#wallet.features["standard:events"]?.on("change", listener);
  }

  /** @type {Wallet["refusal"]} */
  refusal(address, chain, kinds) {
    const { chains, features } = this.#wallet;
    const account = this.#account(address);
    if (!account) return null;
    /** @param {string} feature @param {string} act */
    const lack = (feature, act) => {
      if (!features[feature]) return `This wallet cannot ${act}. Use another wallet that has this account.`;
      return account.features?.includes(feature) ? null : `This wallet cannot ${act} for this account.`;
    };
    const noMessage = kinds.includes("message") && lack(SIGN, "sign a message");
    if (noMessage || !kinds.includes("transaction")) return noMessage || null;
    if (!chains.includes(chain.network)) return `This wallet does not offer the network ${chain.name}. Use one that does.`;
    if (!account.chains?.includes(chain.network)) return `This account is not on the network ${chain.name}. Choose that network in your wallet.`;
    const takesOurs = features[SEND]?.supportedTransactionVersions?.includes("legacy");
    return lack(SEND, "send a transaction") ?? (takesOurs ? null : "This wallet does not take “legacy” transactions, the kind that Wetink makes. Use another wallet that has this account.");
  }

  /** @type {Wallet["send"]} */
  async send({ request, text }, owner, chain) {
    const account = this.#account(owner);
    const refusal = account ? this.refusal(owner, chain, [request ? "transaction" : "message"]) : `Switch to the account ${owner} in your wallet, then try again.`;
    if (refusal) throw new NotReady(refusal);
    if (!request) return this.#signMessage(account, text);
    const transaction = Uint8Array.from(atob(String(request.transaction)), (char) => char.charCodeAt(0));
    const answers = await this.#wallet.features[SEND].signAndSendTransaction({ account, chain: chain.network, transaction });
    return toBase58(signatureIn(answers?.[0]));
  }

  /** @param {StandardAccount} account @param {string} text */
  async #signMessage(account, text) {
    const encoded = () => new TextEncoder().encode(text);
    const answers = await this.#wallet.features[SIGN].signMessage({ account, message: encoded() });
    const signature = signatureIn(answers?.[0]);
    if (toHex(bytesOf(answers[0].signedMessage)) === toHex(encoded())) return toHex(signature);
    throw new Unusable("The wallet changed the message before it signed, so the signature is of no use. Try another wallet that has this account.");
  }

  // A multichain wallet lists its accounts on other chains too.
  get #accounts() {
    return (this.#wallet.accounts ?? []).filter((account) => !account.chains?.length || hasSolana(account));
  }

  /** @param {string} address */
  #account(address) {
    return this.#accounts.find((account) => account.address === address);
  }
}

/** @type {Transport} */
export const transport = {
  discover(add) {
    // A wallet that registers again is the same wallet.
    const known = new Set();
    const api = Object.freeze({
      /** @param {...StandardWallet} wallets */
      register(...wallets) {
        for (const wallet of wallets.filter((each) => !known.has(each) && each?.features?.[CONNECT] && hasSolana(each))) {
          known.add(wallet);
          add(new SolanaWallet(wallet));
        }
        // A wallet that withdraws stays in the list, since a request may be open in it.
        return () => {};
      },
    });
    addEventListener("wallet-standard:register-wallet", ({ detail }) => detail(api));
    dispatchEvent(new CustomEvent("wallet-standard:app-ready", { detail: api }));
  },
};
