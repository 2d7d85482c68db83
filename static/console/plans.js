// Draws the plans that wait for a signature, and the log of those signed.

import { clock, element } from "../shared/dom.js";
import { badge, empty, gap, hashLink, joined, moment, rows, soft, spread, toDraft } from "./parts.js";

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

const whose = ({ wallet }) => wallet && `Wallet “${wallet}”`;

const otherOwner = ({ other_owner: owner }) => owner && soft("For a wallet that is not linked: ", element("span", { class: "address" }, owner));

function paged(page, pager, drawPlan, nothing) {
  const list = rows(page.plans.map(drawPlan)) || (page.before ? soft("There are no older ones.") : nothing);
  return [list, pager.buttons(page), ...page.gaps.map(gap)];
}

export function drawWaiting(page, pager) {
  return paged(page, pager, waitingPlan, empty("Nothing is waiting for you.", "Deposit 100 USDC into the best vault", toDraft));
}

function waitingPlan(plan) {
  const partial = plan.status in ACTIONS;
  const action = plan.asked || plan.blocked ? "Open" : (ACTIONS[plan.status] ?? "Review and sign");
  const expiry = plan.expires_at && `expires ${clock(plan.expires_at)}`;
  return element(
    "li",
    { class: "waiting", "data-plan": plan.id },
    element(
      "div",
      {},
      element("h3", {}, plan.title, " ", partial && badge(...STATUSES.partial), " ", plan.blocked && badge("bad", "Cannot be signed")),
      element("p", {}, plan.summary),
      plan.message && element("p", { class: "standing" }, plan.message),
      otherOwner(plan),
      soft(joined(whose(plan), plan.chain, !plan.asked && expiry)),
    ),
    element("a", { class: "button", href: plan.url, "aria-label": `${action}: ${plan.title}` }, action),
  );
}

export function drawSigned(page, pager) {
  const nothing = empty("You have signed nothing through Wetink yet.", "Which vaults could I deposit into?");
  return paged(page, pager, signedPlan, nothing);
}

function signedPlan(plan) {
  const [tone, status] = STATUSES[plan.status] ?? ["ink", "Unfinished"];
  return element(
    "li",
    { "data-plan": plan.id },
    spread(element("h3", {}, element("a", { href: plan.url }, plan.title)), badge(plan.verdict?.[0] ?? tone, plan.verdict?.[1] ?? status)),
    soft(joined(whose(plan), plan.chain, `drafted ${moment(plan.created_at)}`)),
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
    element("dd", {}, element("b", {}, actual ?? "Amount unknown"), " ", broken && badge("bad", "Outside the promise")),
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
