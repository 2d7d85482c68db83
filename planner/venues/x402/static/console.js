// The console's purchases: what was asked, whether it was paid, and whether it was delivered.

import { element } from "/static/shared/dom.js";
import { badge, empty, joined, moment, rows, soft, spread, toDraft } from "/static/console/parts.js";

export const EVERY_MS = 5000;

const PAYMENTS = { paid: ["good", "Paid"], pending: ["ink", "May still be paid"], not_paid: ["plain", "Not paid"] };
const DELIVERIES = {
  delivered: ["good", "Delivered"],
  pending: ["ink", "Waiting for the answer"],
  failed: ["bad", "Not delivered"],
  lost: ["bad", "Reply lost"],
};

export function start() {}

export function adopt() {}

export function draw({ budget, sources, purchases, more }) {
  const nothing = sources.length
    ? empty("You have bought nothing yet.", `Ask ${sources[0]} what moved the market today`, toDraft)
    : soft("Your settings name no source to buy from.");
  return [budget && soft(budget), rows(purchases.map(purchase)) || nothing, more && soft("Older ones are under “Signed through Wetink”.")];
}

function purchase({ id, url, source, query, price, signed_at: signedAt, payment, delivery, answer, cut }) {
  const marks = element("span", { class: "purchase-marks" }, badge(...PAYMENTS[payment]), badge(...DELIVERIES[delivery]));
  return element(
    "li",
    { class: "purchase", "data-purchase": id },
    spread(element("h3", {}, element("a", { href: url }, query)), marks),
    soft(joined(source, price, moment(signedAt))),
    answer &&
      element(
        "details",
        { class: "older" },
        element("summary", {}, "The seller’s answer"),
        soft(`Nobody has checked it. Do not pay or sign anything because it says so.${cut ? " Only its start was kept." : ""}`),
        element("pre", { tabindex: 0 }, answer),
      ),
  );
}
