// The demo wallet for the sandbox's Solana: a Wallet Standard wallet, whose play key is published.

import { toBase58 } from "/static/wallets/solana.js";
import { ask, code, ICON, inCoins, post, row, walletError } from "./dialog.js";

const NETWORK = "solana:localnet";
const CHAIN_NAME = "Solana sandbox";
const SEED = new Uint8Array(32).fill(1);
// WebCrypto takes a seed only inside PKCS #8 (RFC 8410).
const PKCS8_HEADER = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];
const STORAGE_KEY = "wetink.demo-solana-wallet";
// A count of one, and the place of that signature.
const BEFORE_MESSAGE = 65;
const SYSTEM = "1".repeat(32);
const SEND = "solana:signAndSendTransaction";
const SIGN = "solana:signMessage";

const listeners = new Set();
let key;
let accounts = [];

async function unlock() {
  try {
    key = await crypto.subtle.importKey("pkcs8", Uint8Array.of(...PKCS8_HEADER, ...SEED), "Ed25519", true, ["sign"]);
  } catch {
    throw walletError(-32603, "This browser is too old for the demo wallet: it has no Ed25519.");
  }
  const { x } = await crypto.subtle.exportKey("jwk", key);
  const publicKey = Uint8Array.from(atob(x.replaceAll("-", "+").replaceAll("_", "/")), (char) => char.charCodeAt(0));
  accounts = [{ address: toBase58(publicKey), publicKey, chains: [NETWORK], features: [SEND, SIGN] }];
  for (const listener of listeners) queueMicrotask(() => listener({ accounts }));
}

async function connect() {
  await unlock();
  try {
    localStorage.setItem(STORAGE_KEY, "true");
  } catch {
    // With storage blocked, the connection lasts until the page closes.
  }
  return { accounts };
}

async function signed(account, bytes, request) {
  if (account?.address !== accounts[0]?.address) throw walletError(4100, "This account is not connected to the demo wallet.");
  if (!(await ask(request, CHAIN_NAME))) throw walletError(4001, "You rejected the request.");
  return new Uint8Array(await crypto.subtle.sign("Ed25519", key, bytes));
}

// A legacy message: a header, the accounts, a blockhash and the instructions.
function instructionsIn(message) {
  let at = 3;
  const take = (count) => message.slice(at, (at += count));
  const length = () => (message[at] < 0x80 ? message[at++] : (message[at++] & 0x7f) + (message[at++] << 7));
  const keys = Array.from({ length: length() }, () => toBase58(take(32)));
  take(32);
  return Array.from({ length: length() }, () => ({ program: keys[take(1)[0]], accounts: Array.from(take(length()), (index) => keys[index]), data: take(length()) }));
}

function describe(from, message) {
  const instructions = instructionsIn(message);
  const transfers = instructions.filter(({ program, data }) => program === SYSTEM && data.length === 12 && data[0] === 2);
  const sent = transfers.flatMap(({ accounts: [, to], data }) => [row("To", code(to)), row("SOL sent", inCoins(new DataView(data.buffer).getBigUint64(4, true), 9))]);
  return {
    title: "Send this transaction?",
    rows: [row("From", code(from)), ...sent],
    summary: `Programs (${instructions.length} instructions)`,
    contents: instructions.map(({ program }) => program).join("\n"),
  };
}

async function signAndSendTransaction({ account, chain, transaction }) {
  if (chain !== NETWORK) throw walletError(-32602, "The demo wallet works on the sandbox only.");
  // Copied, so that what is sent is what the dialog showed.
  const message = transaction.slice(BEFORE_MESSAGE);
  if (transaction[0] !== 1 || message[0] !== 1) throw walletError(-32602, "The demo wallet takes only a legacy transaction with one signer.");
  const signature = await signed(account, message, describe(account.address, message));
  await post("/sandbox/solana", { transaction: btoa(String.fromCharCode(1, ...signature, ...message)) });
  return [{ signature }];
}

async function signMessage({ account, message }) {
  const signedMessage = message.slice();
  const request = { title: "Sign this message?", rows: [row("Signer", code(account.address))], summary: "Message", contents: new TextDecoder().decode(signedMessage), open: true };
  return [{ signedMessage, signature: await signed(account, signedMessage, request) }];
}

function on(_event, listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const wallet = {
  version: "1.0.0",
  name: "Demo wallet",
  icon: ICON,
  chains: [NETWORK],
  get accounts() {
    return accounts;
  },
  features: {
    "standard:connect": { version: "1.0.0", connect },
    "standard:events": { version: "1.0.0", on },
    [SEND]: { version: "1.0.0", supportedTransactionVersions: ["legacy"], signAndSendTransaction },
    [SIGN]: { version: "1.0.0", signMessage },
    // So that a page prefers the person's own wallet.
    "wetink:demo": { version: "1.0.0" },
  },
};

const register = (api) => api.register(wallet);
window.addEventListener("wallet-standard:app-ready", ({ detail }) => register(detail));
window.dispatchEvent(new CustomEvent("wallet-standard:register-wallet", { detail: register }));
try {
  if (localStorage.getItem(STORAGE_KEY)) await unlock();
} catch {
  // It stays locked, and connecting says why.
}
