// Draws the plans that wait for a signature, and the log of those signed.

import { badge, empty, folded, gap, hashLink, joined, moment, rows, soft, spread, toDraft } from "./console-parts.js";
import { clock, element } from "./dom.js";

const STATUSES = {
  confirmed: ["good", "Confirmed"],
  sent: ["ink", "Sent"],
  partial: ["warn", "Half done"],
  settling: ["ink", "On its way"],
  failed: ["bad", "Failed"],
  cancelled: ["plain", "Cancelled"],
  unverified: ["warn", "Not proven"],
  expired: ["plain", "Expired"],
  unknown: ["warn", "Still checking"],
};
const ACTIONS = { partial: "Finish", settling: "Deliver it" };
const RESULTS = { succeeded: "", reverted: "Reverted", cancelled: "Cancelled", replaced: "Replaced" };

const otherOwner = ({ other_owner: owner }) => owner && soft("For another wallet: ", element("span", { class: "address" }, owner));

export function drawWaiting({ plans, gaps }) {
  if (!plans.length) return [empty("Nothing is waiting for you.", "Deposit 100 USDC into the best vault", toDraft)];
  return [rows(plans.map(waitingPlan)), ...gaps.map(gap)];
}

function waitingPlan(plan) {
  const partial = plan.status in ACTIONS;
  const action = plan.asked ? "Open" : (ACTIONS[plan.status] ?? "Review and sign");
  const expiry = plan.expires_at && `expires ${clock(plan.expires_at)}`;
  return element(
    "li",
    { class: "waiting", "data-plan": plan.id },
    element(
      "div",
      {},
      element("h3", {}, plan.title, " ", partial && badge(...STATUSES.partial)),
      element("p", {}, plan.summary),
      plan.message && element("p", { class: "standing" }, plan.message),
      otherOwner(plan),
      soft(joined(plan.chain, !plan.asked && expiry)),
    ),
    element("a", { class: "button", href: plan.url, "aria-label": `${action}: ${plan.title}` }, action),
  );
}

export function drawSigned({ plans, gaps }) {
  const nothing = empty("You have signed nothing through Wetink yet.", "Which vaults could I deposit into?");
  return [...(plans.length ? folded(plans.map(signedPlan), 4) : [nothing]), ...gaps.map(gap)];
}

function signedPlan(plan) {
  return element(
    "li",
    { "data-plan": plan.id },
    spread(element("h3", {}, element("a", { href: plan.url }, plan.title)), badge(...(STATUSES[plan.status] ?? ["ink", "Unfinished"]))),
    soft(joined(plan.chain, `drafted ${moment(plan.created_at)}`)),
    otherOwner(plan),
    plan.message && element("p", {}, plan.message),
    plan.moved.length && element("dl", { class: "moved" }, ...plan.moved.map(moved)),
    plan.receipts.length && element("ul", { class: "receipts" }, ...plan.receipts.map(receipt)),
    plan.fee && spread(soft("Network fee"), soft(plan.fee)),
    ...plan.notes.map(gap),
  );
}

const moved = ({ label, actual, promised, broken }) =>
  element(
    "div",
    {},
    element("dt", {}, label),
    element("dd", {}, element("b", {}, actual ?? "Not in the logs"), " ", broken && badge("bad", "Outside the promise")),
    promised && element("dd", { class: "soft" }, `promised ${promised}`),
  );

function receipt({ title, hash, url, result, block, final }) {
  const depth = result === "pending" ? "pending" : final ? "final" : "included";
  const words = { pending: "Being mined", included: `Included in block ${block}`, final: `Final in block ${block}` };
  return element(
    "li",
    { "data-depth": depth, "data-result": result },
    element("span", {}, title, " ", hash && hashLink(hash, url)),
    element("span", { class: "depth" }, joined(RESULTS[result], words[depth])),
  );
}
