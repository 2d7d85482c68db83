// The list of wallets on a page, and what to say when it lacks the person's own.

import { byId, element, fill, show } from "../shared/dom.js";
import { DEMO } from "./wallets.js";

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

/** @param {Wallets} wallets */
export function listenForPicks(wallets) {
  byId("wallet-list").addEventListener("change", ({ target }) => wallets.pick(Number(/** @type {Part} */ (target).value)));
}

/** @param {Wallets} wallets @param {boolean} shown */
export function drawWallets({ found, chosen, locked }, shown) {
  show("wallets", shown && found.length > 0);
  byId("wallets").disabled = locked;
  fill(byId("wallet-list"), ...found.map(choice));
  for (const input of byId("wallet-list").querySelectorAll("input")) input.checked = found[Number(input.value)] === chosen;
}

// The demo wallet is on every sandbox page, and says nothing of the person's own.
/** @param {Wallets} wallets @param {boolean} wanted */
export function offerOtherHost({ found, searching }, wanted) {
  const offered = wanted && OTHER_HOST && !searching && found.every(({ info }) => info.rdns === DEMO);
  show("other-host", offered);
  if (!offered) return;
  const link = byId("other-host").querySelector("a");
  link.href = Object.assign(new URL(location.href), { hostname: OTHER_HOST }).href;
  fill(link, `Open this page on ${OTHER_HOST}`);
}

/** @param {Wallet} wallet @param {number} index */
function choice({ info }, index) {
  // An icon may be SVG with script in it, which an <img> never runs.
  const icon = String(info.icon).startsWith("data:image/") && element("img", { src: info.icon, alt: "" });
  const name = String(info.name).replace(/\p{C}/gu, "").slice(0, 40);
  return element("label", {}, element("input", { type: "radio", name: "wallet", value: index }), icon, name);
}
