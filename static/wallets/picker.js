// The list of wallets on a page, and what to say when it lacks the person's own.

import { byId, element, fill, show } from "../shared/dom.js";
import { EVM, titles } from "./families.js";
import { services } from "./services.js";
import { isOwn } from "./wallets.js";

// An extension may run under only one of this computer's names: Taho's is localhost.
const OTHER_HOST = new Map([
  ["127.0.0.1", "localhost"],
  ["localhost", "127.0.0.1"],
]).get(location.hostname);

export const WAITING_HINT = "Open your wallet and answer it. If it shows no request, reload this page.";

const OFFERS = [
  services.walletconnect && "“Phone” for a wallet app that you have",
  services.base_account && "“Passkey” for a wallet that needs no app",
].filter(Boolean);

export const NO_WALLET_NOTICE = OFFERS.length
  ? {
      tone: "ink",
      title: "Choose how to reach your wallet",
      text: `This browser has no wallet extension, and you need none. Choose ${OFFERS.join(", or ")}. If you do have an extension, unlock it and reload.`,
    }
  : {
      tone: "warn",
      title: "No wallet found in this browser",
      text:
        "Open this link in the browser that has your wallet extension, and unlock it. " +
        "In Firefox an extension can be slow to appear on a locked-down page like this one: " +
        "wait a moment, or reload.",
    };

// Phones and passkeys are ways to an EVM wallet only.
/** @param {Wallets} wallets */
export function noWalletNotice({ wanted, families }) {
  if (families.includes(EVM)) return NO_WALLET_NOTICE;
  const title = `No ${titles[wanted ?? families[0]?.name] ?? "such"} wallet found in this browser`;
  return { tone: "warn", title, text: "Open this link in the browser that has that wallet's extension, and unlock it. If this is that browser, reload." };
}

/** @param {Wallets} wallets */
export function listenForPicks(wallets) {
  byId("wallet-list").addEventListener("change", ({ target }) => wallets.pick(Number(/** @type {Part} */ (target).value)));
}

// `settled` leaves out what only helps someone whose wallet will not do. `attempts` are the open ones.
/** @param {Wallets} wallets @param {boolean} shown @param {{ settled?: boolean, attempts?: string[] }} page */
export function drawWallets({ all, found, families, chosen, locked, offersChoice }, shown, { settled = false, attempts } = {}) {
  show("wallets", shown && (settled ? offersChoice : found.length > 0));
  if (!services.walletconnect) show("more-wallets", shown && !settled && families.includes(EVM));
  byId("wallets").disabled = locked;
  fill(byId("wallet-list"), ...found.map((wallet, index) => choice(wallet, index, families.length > 1)));
  for (const input of byId("wallet-list").querySelectorAll("input")) input.checked = found[Number(input.value)] === chosen;
  for (const wallet of all) wallet.draw?.({ chosen: wallet === chosen, shown: shown && wallet === chosen, locked, attempts });
}

/** @param {Wallets} wallets @param {boolean} wanted */
export function offerOtherHost({ found, families, chosen, searching }, wanted) {
  const offered = wanted && OTHER_HOST && families.includes(EVM) && !searching && !found.some(isOwn) && !chosen?.optional;
  show("other-host", offered);
  if (!offered) return;
  const link = byId("other-host").querySelector("a");
  link.href = Object.assign(new URL(location.href), { hostname: OTHER_HOST }).href;
  fill(link, `Open this page on ${OTHER_HOST}`);
}

// A multichain wallet is listed once for each family, under the same name.
/** @param {Wallet} wallet @param {number} index @param {boolean} withFamily */
function choice({ info, family }, index, withFamily) {
  // An icon may be SVG with script in it, which an <img> never runs.
  const icon = String(info.icon).startsWith("data:image/") && element("img", { src: info.icon, alt: "" });
  const name = String(info.name).replace(/\p{C}/gu, "").slice(0, 40);
  return element("label", {}, element("input", { type: "radio", name: "wallet", value: index }), icon, name, withFamily && ` (${titles[family.name]})`);
}
