// Counts down the five minutes for which a swap can be signed.

import { byId, fill, show } from "../shared/dom.js";

/** @type {number} */
let endsAt = null;
let inWallet = false;
/** @type {Function} */
let ranOut;

// The server says how long is left, so this machine's clock need not agree with it.
/** @param {PlanView} view @param {Function} onRunOut */
export function followQuote(view, onRunOut) {
  endsAt = view.quote_seconds === null ? null : performance.now() + view.quote_seconds * 1000;
  inWallet = !view.terms && !view.offer;
  ranOut = inWallet ? null : onRunOut;
  draw();
}

export const quoteIsStale = () => endsAt !== null && performance.now() >= endsAt;

function draw() {
  show("quote", endsAt !== null);
  if (endsAt === null) return;
  const seconds = Math.ceil((endsAt - performance.now()) / 1000);
  byId("quote").dataset.stale = String(seconds <= 0);
  if (seconds > 0) {
    fill(byId("quote"), inWallet ? `Confirm within ${seconds} s, while the swap quote holds.` : `The swap quote holds for ${seconds} s, then renews.`);
  } else if (inWallet) {
    fill(byId("quote"), "The swap quote has run out, so this request can only fail. Reject it in your wallet, then sign again.");
  } else {
    fill(byId("quote"), "The swap quote has run out. Getting a new one…");
    ranOut?.();
    ranOut = null;
  }
}

setInterval(draw, 500);
