// Most plans pay nobody else, so the offers about a receiver are loaded only when there is one.

/** @type {typeof import("../receivers/offers.js")} */
let offers;
/** @type {Promise<unknown>} */
let loading;

/** @param {State} state @param {Wallets} wallets @param {() => unknown} refresh */
export function drawReceiverOffer(state, wallets, refresh) {
  const { view } = state;
  if (offers) return offers.drawOffers(state, wallets, refresh);
  if (!view || [view.owner, view.wallet].includes(view.receiver)) return;
  loading ??= import("../receivers/offers.js").then(
    (loaded) => (offers = loaded).drawOffers(state, wallets, refresh),
    () => {},
  );
}
