// The ways to a wallet that the operator has set up. Their code is fetched only if so.

import { byId } from "../shared/dom.js";

/** @type {WalletServices} */
export const services = JSON.parse(byId("wallets")?.dataset.services ?? "{}");

/** @returns {Promise<Transport>[]} */
export const serviceTransports = () =>
  [
    services.walletconnect && import("./walletconnect/wallet.js").then((module) => module.walletConnect),
    services.base_account && import("./base-account.js").then((module) => module.baseAccount),
  ].filter(Boolean);
