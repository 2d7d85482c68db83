// Draws WalletConnect's part of the picker: the code to scan, the paired wallets and a waiting request.

import { byId, copyOnClick, element, fill, show } from "../../shared/dom.js";
import { APPS, pairingLink, requestLink } from "./apps.js";
import { grantsOf, nameOf } from "./grants.js";
import { storedSessions } from "./store.js";

const ON_PHONE = matchMedia("(pointer: coarse)").matches;

/** @param {{ pair(): void, cancel(): void, disconnect(topic: string): void, opened(scheme: string): void }} actions */
export function listen({ pair, cancel, disconnect, opened }) {
  /** @param {string} id @param {(value: string) => void} act */
  const onPress = (id, act) =>
    byId(id).addEventListener("click", ({ target }) => {
      const { value } = /** @type {Part} */ (target).dataset;
      if (value) act(value);
    });
  onPress("paired", disconnect);
  onPress("pairing-apps", opened);
  byId("pair").addEventListener("click", pair);
  byId("pairing-cancel").addEventListener("click", cancel);
  copyOnClick(byId("pairing-copy"), byId("pairing-uri"));
  byId("pairing-scan").open = !ON_PHONE;
  byId("pairing").classList.toggle("on-phone", ON_PHONE);
}

/** @param {PanelState} state @param {{ uri: string, image: string }} pairing @param {string} problem @param {Asked} prompt */
export function drawPanel({ shown, locked }, pairing, problem, prompt) {
  const sessions = storedSessions();
  show("pairing", shown);
  show("paired", sessions.length);
  fill(byId("paired"), ...sessions.map((session) => row(session, locked)));
  const status = pairing ? !pairing.uri && "Getting a code…" : problem;
  show("pairing-status", status);
  fill(byId("pairing-status"), status);
  show("pair", !pairing && !locked);
  byId("pair").classList.toggle("link", sessions.length > 0);
  fill(byId("pair"), sessions.length ? "Connect another wallet" : "Connect a wallet");
  show("pairing-cancel", pairing);
  drawCode(pairing);
  drawPrompt(prompt, sessions.find(({ topic }) => topic === prompt?.topic));
}

/** @param {{ uri: string, image: string }} pairing */
function drawCode(pairing) {
  const uri = pairing?.uri ?? "";
  show("pairing-code", uri);
  if (byId("pairing-uri").value === uri) return;
  byId("pairing-uri").value = uri;
  if (uri) byId("pairing-qr").setAttribute("src", pairing.image);
  else byId("pairing-qr").removeAttribute("src");
  const apps = uri && ON_PHONE ? APPS : [];
  fill(byId("pairing-apps"), ...apps.map(({ name, scheme }) => element("a", { href: pairingLink(scheme, uri), "data-value": scheme }, name)));
}

/** @param {Asked} prompt @param {Session} session */
function drawPrompt(prompt, session) {
  show("wallet-prompt", session);
  if (!session) return;
  const href = ON_PHONE && requestLink(session, prompt.id);
  const words = `The request is in ${nameOf(session)}. Open it to answer${ON_PHONE ? ", then come back here" : ""}.`;
  fill(byId("wallet-prompt"), element("p", {}, words), href && element("a", { id: "open-wallet", class: "go", href }, "Open wallet"));
}

/** @param {Session} session @param {boolean} locked */
function row(session, locked) {
  const name = nameOf(session);
  const [first = "No account", ...more] = new Set(grantsOf(session).map(({ account }) => account));
  const accounts = element("span", { class: "address" }, first, more.length > 0 && ` and ${more.length} more`);
  const leave = element("button", { type: "button", class: "link", "data-value": session.topic, "aria-label": `Disconnect ${name}`, disabled: locked }, "Disconnect");
  return element("div", {}, element("strong", {}, name), leave, accounts);
}
