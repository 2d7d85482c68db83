// What the demo wallets share: their window, and the way to the sandbox.

export const ICON = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" width="96" height="96" viewBox="0 0 96 96">
    <rect width="96" height="96" rx="24" fill="#0b6e5f"/>
    <rect x="20" y="28" width="56" height="42" rx="9" fill="#fff"/>
    <rect x="52" y="40" width="30" height="18" rx="9" fill="#ffc94d"/>
    <circle cx="62" cy="49" r="4" fill="#0b6e5f"/>
  </svg>`,
)}`;

export const walletError = (code, message) => Object.assign(new Error(message), { code });

export async function post(path, body) {
  let reply;
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    reply = await response.json();
  } catch {
    throw walletError(4900, "The sandbox is not answering.");
  }
  if ("result" in reply) return reply.result;
  throw walletError(reply.error?.code ?? -32603, reply.error?.message ?? "The sandbox refused.");
}

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function inCoins(units, decimals) {
  const digits = BigInt(units).toString().padStart(decimals + 1, "0");
  return `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`.replace(/\.?0*$/, "");
}

export const code = (text) => element("code", {}, text);
export const row = (name, detail) => element("div", {}, element("dt", {}, name), element("dd", {}, detail));

function confirmDialog({ title, rows, summary, contents, open }, chainName) {
  return element(
    "dialog",
    { id: "demo-wallet", "aria-labelledby": "demo-title", "aria-describedby": "demo-notice" },
    element(
      "div",
      { class: "demo-brand" },
      element("img", { src: ICON, alt: "" }),
      "Demo wallet",
      element("span", {}, chainName),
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
    element("details", open ? { open: "" } : {}, element("summary", {}, summary), code(contents)),
    element(
      "div",
      { class: "demo-actions" },
      element("button", { id: "demo-reject", type: "button" }, "Reject"),
      element("button", { id: "demo-confirm", type: "button" }, "Confirm"),
    ),
  );
}

export function ask(request, chainName) {
  if (document.getElementById("demo-wallet")) {
    throw walletError(-32002, "The demo wallet is already asking about something else.");
  }
  const dialog = confirmDialog(request, chainName);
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

document.head.append(element("link", { rel: "stylesheet", href: "/sandbox/wallet.css" }));
