// Draws who a plan pays, how much, and whether each has been paid.

import { byId, element, fill, show } from "../shared/dom.js";

/** @param {PlanView} view */
export const onlyPays = (view) => view.payees.length > 0 && view.payees.length === view.steps.length;
/** @param {PlanView} view */
const somePaid = (view) => view.payees.some(({ state }) => state === "paid");
// A tick for one payee is none for another.
/** @param {PlanWarning} warning */
export const tickOf = ({ code, about }) => (about ? `${code}:${about}` : code);

/** @param {PlanView} view */
export function drawPayees(view) {
  show("payees", view.payees.length);
  fill(byId("payees-title"), view.payees.length > 1 ? `Goes to ${view.payees.length} other addresses` : "Goes to another address");
  fill(byId("payee-list"), ...view.payees.map((payee) => row(payee, standing(payee, view))));
}

/** @param {PayeeView} payee @param {PlanView} view */
function standing({ state, times }, view) {
  if (state === "paid") return times > 1 ? `Paid ${times} times` : "Paid";
  if (state === "unpaid") return !view.signable ? "Not paid" : somePaid(view) ? "Not paid yet" : null;
  return view.attempts.length && !view.unproven && !view.doubt ? "Not confirmed yet" : "Not known yet";
}

/** @param {PayeeView} payee @param {string} words */
function row({ address, name, amount, usd, state, url }, words) {
  const status = url ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, words) : words;
  return element(
    "li",
    { "data-state": state },
    element("span", {}, element("strong", {}, amount), usd && " ", usd && element("span", { class: "usd" }, usd), name && ` to ${name}`),
    words && element("span", { class: "standing" }, status),
    element("span", { class: "address" }, address),
  );
}
