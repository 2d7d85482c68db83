// Links into the wallet apps on this phone. Each scheme is from its maker's source or manual.

import { recall, remember } from "../../shared/storage.js";

const KEY = "wetink:app";

export const APPS = [
  { name: "MetaMask", scheme: "metamask://" },
  { name: "Trust Wallet", scheme: "trust://" },
  { name: "Rainbow", scheme: "rainbow://" },
  { name: "Ledger Live", scheme: "ledgerlive://" },
];

/** @param {string} scheme @param {string} uri */
export const pairingLink = (scheme, uri) => `${scheme}wc?uri=${encodeURIComponent(uri)}`;

/** @param {string} topic @param {string} scheme */
export const rememberApp = (topic, scheme) => remember(`${KEY}:${topic}`, scheme);

// A wallet may name its own link, but the page follows only those above.
/** @param {Session} session @param {number} requestId */
export function requestLink({ topic, peer }, requestId) {
  const named = [String(peer.metadata?.redirect?.native), ...recall(`${KEY}:${topic}`)];
  const [app] = named.flatMap((link) => APPS.filter(({ scheme }) => link.startsWith(scheme)));
  return app && `${app.scheme}wc?requestId=${requestId}&sessionTopic=${topic}`;
}
