// The demo wallet: an EIP-6963 provider that holds no key. The sandbox's node sends for it.

const CHAIN_NAMES = new Map([
  [31337, "Sandbox"],
  [31338, "Sandbox 2"],
]);
const STORAGE_KEY = "wetink.demo-wallet";
const APPROVE_SELECTOR = "0x095ea7b3";
const ICON = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96" viewBox="0 0 96 96">
    <rect width="96" height="96" rx="24" fill="#0b6e5f"/>
    <rect x="20" y="28" width="56" height="42" rx="9" fill="#fff"/>
    <rect x="52" y="40" width="30" height="18" rx="9" fill="#ffc94d"/>
    <circle cx="62" cy="49" r="4" fill="#0b6e5f"/>
  </svg>`,
)}`;

const walletError = (code, message) => Object.assign(new Error(message), { code });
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

async function relay(chainId, method, params = []) {
  let reply;
  try {
    const response = await fetch("/sandbox/rpc", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ chain_id: chainId, method, params }),
    });
    reply = await response.json();
  } catch {
    throw walletError(4900, "The sandbox is not answering.");
  }
  if ("result" in reply) return reply.result;
  throw walletError(reply.error?.code ?? -32603, reply.error?.message ?? "The sandbox refused.");
}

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
  const { account, chainId } = state;
  if (!account || transaction.from?.toLowerCase() !== account.toLowerCase()) {
    throw walletError(4100, "This account is not connected to the demo wallet.");
  }
  if (transaction.chainId !== undefined && Number(transaction.chainId) !== chainId) {
    throw walletError(-32602, "The transaction is for another chain.");
  }
  if (!(await ask(describeTransaction(transaction), chainId))) {
    throw walletError(4001, "You rejected the transaction.");
  }
  return relay(chainId, "eth_sendTransaction", [transaction]);
}

async function signTypedData([signer, text]) {
  const { account, chainId } = state;
  if (!account || signer?.toLowerCase() !== account.toLowerCase()) {
    throw walletError(4100, "This account is not connected to the demo wallet.");
  }
  let typedData;
  try {
    typedData = JSON.parse(text);
  } catch {
    throw walletError(-32602, "The typed data must be JSON text.");
  }
  if (Number(typedData?.domain?.chainId) !== chainId) {
    throw walletError(-32602, "The message is for another chain.");
  }
  if (!(await ask(describeMessage(signer, typedData), chainId))) {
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

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function formatEther(wei) {
  const digits = BigInt(wei).toString().padStart(19, "0");
  return `${digits.slice(0, -18)}.${digits.slice(-18)}`.replace(/\.?0*$/, "");
}

const code = (text) => element("code", {}, text);
const row = (name, detail) => element("div", {}, element("dt", {}, name), element("dd", {}, detail));

function describeTransaction({ from, to, value = "0x0", data = "0x" }) {
  return {
    title: data.startsWith(APPROVE_SELECTOR) ? "Approve this token?" : "Send this transaction?",
    rows: [row("From", code(from)), row("To", code(to)), row("ETH sent", formatEther(value))],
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

function confirmDialog({ title, rows, summary, contents }, chainId) {
  return element(
    "dialog",
    { id: "demo-wallet", "aria-labelledby": "demo-title", "aria-describedby": "demo-notice" },
    element(
      "div",
      { class: "demo-brand" },
      element("img", { src: ICON, alt: "" }),
      "Demo wallet",
      element("span", {}, CHAIN_NAMES.get(chainId)),
    ),
    // Focus starts on the title, so that the key press that opened the dialog cannot answer it.
    element("h2", { id: "demo-title", tabindex: "-1", autofocus: "" }, title),
    element(
      "p",
      { id: "demo-notice" },
      element("strong", {}, "This is play money."),
      " The chain runs on your computer, and nothing real can move.",
    ),
    element("dl", {}, ...rows),
    element("details", {}, element("summary", {}, summary), code(contents)),
    element(
      "div",
      { class: "demo-actions" },
      element("button", { id: "demo-reject", type: "button" }, "Reject"),
      element("button", { id: "demo-confirm", type: "button" }, "Confirm"),
    ),
  );
}

function ask(request, chainId) {
  if (document.getElementById("demo-wallet")) {
    throw walletError(-32002, "The demo wallet is already asking about something else.");
  }
  const dialog = confirmDialog(request, chainId);
  dialog.querySelector("#demo-confirm").addEventListener("click", () => dialog.close("confirm"));
  dialog.querySelector("#demo-reject").addEventListener("click", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirm");
    });
  });
}

// Announcement

const info = { uuid: crypto.randomUUID(), name: "Demo wallet", icon: ICON, rdns: "local.wetink.demo" };
const detail = Object.freeze({ info: Object.freeze(info), provider });
const announce = () => window.dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));

document.head.append(element("link", { rel: "stylesheet", href: "/sandbox/wallet.css" }));
window.addEventListener("eip6963:requestProvider", announce);
announce();
