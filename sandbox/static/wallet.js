// The demo wallet: an EIP-6963 provider that holds no key. The sandbox's node sends for it.

import { ask, code, ICON, inCoins, post, row, walletError } from "./dialog.js";

const CHAIN_NAMES = new Map([
  [31337, "Sandbox"],
  [31338, "Sandbox 2"],
]);
const STORAGE_KEY = "wetink.demo-wallet";
const APPROVE_SELECTOR = "0x095ea7b3";

const toHex = (number) => `0x${number.toString(16)}`;

// State

const state = { account: null, chainId: 31337, ...recall() };
const listeners = new Map();

function recall() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY));
  } catch {
    return null;
  }
}

function update(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(state));
  } catch {
    // With storage blocked, the connection lasts until the page closes.
  }
  if (state.chainId !== before.chainId) emit("chainChanged", toHex(state.chainId));
  if (state.account !== before.account) emit("accountsChanged", [state.account]);
}

function emit(event, value) {
  // Each in its own task, so that a listener that throws cannot fail the request.
  for (const listener of listeners.get(event) ?? []) queueMicrotask(() => listener(value));
}

// Provider

const relay = (chainId, method, params = []) => post("/sandbox/rpc", { chain_id: chainId, method, params });

async function requestAccounts() {
  let failure;
  // A sandbox may run just one of its chains.
  for (const chainId of new Set([state.chainId, ...CHAIN_NAMES.keys()])) {
    try {
      const [account] = await relay(chainId, "eth_accounts");
      update({ account, chainId });
      return [account];
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

async function switchChain([target]) {
  const chainId = Number(target?.chainId);
  if (!CHAIN_NAMES.has(chainId)) throw walletError(4902, "The demo wallet has no such chain.");
  await relay(chainId, "eth_accounts");
  update({ chainId });
  return null;
}

async function sendTransaction([requested]) {
  // Copied, so that what is sent is what the dialog showed.
  const transaction = { ...requested };
  const { chainId } = state;
  requireConnected(transaction.from);
  if (transaction.chainId !== undefined && Number(transaction.chainId) !== chainId) {
    throw walletError(-32602, "The transaction is for another chain.");
  }
  if (!(await ask(describeTransaction(transaction), CHAIN_NAMES.get(chainId)))) {
    throw walletError(4001, "You rejected the transaction.");
  }
  return relay(chainId, "eth_sendTransaction", [transaction]);
}

function requireConnected(address) {
  if (!state.account || address?.toLowerCase() !== state.account.toLowerCase()) {
    throw walletError(4100, "This account is not connected to the demo wallet.");
  }
}

async function signText([hex, signer]) {
  requireConnected(signer);
  const { chainId } = state;
  const bytes = Uint8Array.from(String(hex).slice(2).match(/../g) ?? [], (pair) => parseInt(pair, 16));
  const text = new TextDecoder().decode(bytes);
  // A sign-in (EIP-4361) says what it is for in its second paragraph.
  const [first, statement] = text.split("\n\n");
  const shown = { title: "Sign this message?", rows: [row("Signer", code(signer)), row("It says", statement ?? first)], summary: "The whole message", contents: text };
  if (!(await ask(shown, CHAIN_NAMES.get(chainId)))) throw walletError(4001, "You rejected the signature.");
  return relay(chainId, "personal_sign", [hex, signer]);
}

async function signTypedData([signer, text]) {
  requireConnected(signer);
  const { chainId } = state;
  let typedData;
  try {
    typedData = JSON.parse(text);
  } catch {
    throw walletError(-32602, "The typed data must be JSON text.");
  }
  if (Number(typedData?.domain?.chainId) !== chainId) {
    throw walletError(-32602, "The message is for another chain.");
  }
  if (!(await ask(describeMessage(signer, typedData), CHAIN_NAMES.get(chainId)))) {
    throw walletError(4001, "You rejected the signature.");
  }
  return relay(chainId, "eth_signTypedData_v4", [signer, text]);
}

const methods = {
  eth_accounts: () => (state.account ? [state.account] : []),
  eth_chainId: () => toHex(state.chainId),
  eth_getTransactionCount: (params) => relay(state.chainId, "eth_getTransactionCount", params),
  eth_requestAccounts: requestAccounts,
  eth_sendTransaction: sendTransaction,
  eth_signTypedData_v4: signTypedData,
  personal_sign: signText,
  wallet_switchEthereumChain: switchChain,
};

const provider = {
  async request({ method, params = [] }) {
    if (!Object.hasOwn(methods, method)) {
      throw walletError(4200, `The demo wallet does not support ${method}.`);
    }
    return methods[method](params);
  },
  on(event, listener) {
    if (!listeners.has(event)) listeners.set(event, new Set());
    listeners.get(event).add(listener);
    return provider;
  },
  removeListener(event, listener) {
    listeners.get(event)?.delete(listener);
    return provider;
  },
};

// Dialog

function describeTransaction({ from, to, value = "0x0", data = "0x" }) {
  return {
    title: data.startsWith(APPROVE_SELECTOR) ? "Approve this token?" : "Send this transaction?",
    rows: [row("From", code(from)), row("To", code(to)), row("ETH sent", inCoins(value, 18))],
    summary: `Call data (${(data.length - 2) / 2} bytes)`,
    contents: data,
  };
}

function describeMessage(signer, { domain, primaryType, message }) {
  // A message that says in words what it does is written to be read field by field.
  const inWords = typeof message?.action === "string" ? Object.entries(message) : [];
  const fields = inWords.map(([name, value]) => row(name[0].toUpperCase() + name.slice(1), /^(0x)?[0-9a-f]{32,}$/i.test(value) ? code(value) : String(value)));
  const contract = domain.verifyingContract ? [row("Contract", code(domain.verifyingContract))] : [];
  return {
    title: "Sign this message?",
    rows: [row("Signer", code(signer)), row("For", domain.name ?? "No name"), ...contract, ...fields],
    summary: `Message (${primaryType})`,
    contents: JSON.stringify(message, null, 2),
  };
}

// Announcement

const info = { uuid: crypto.randomUUID(), name: "Demo wallet", icon: ICON, rdns: "local.wetink.demo" };
const detail = Object.freeze({ info: Object.freeze(info), provider });
const announce = () => window.dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));

window.addEventListener("eip6963:requestProvider", announce);
announce();
