// What a payment's page offers about its receivers: to send one a test first, and to save one.

import { linkSecret as token, post, Refusal } from "../shared/callback.js";
import { byId, element, fill, show } from "../shared/dom.js";
import { drawWallets } from "../wallets/picker.js";
import { button, ReceiverChanges } from "./change.js";

// In this tab alone: the payment that a test payment was drafted from.
const BACK_KEY = "wetink:full-payment:";

/** @type {ReceiverChanges} */
let changes;

/** @param {State} state @param {Wallets} wallets @param {() => unknown} refresh */
export function drawOffers(state, wallets, refresh) {
  const { view, run } = state;
  const unsaved = view.save_offers.filter((offer) => !offer.saved_as);
  if (!changes) start(state, wallets, refresh);

  fill(byId("trial-offers"), ...(run ? [] : view.trial_offers.map((offer) => trial(offer, view.payees.length > 1))), wayBack(view));
  fill(byId("receiver-saved"), ...view.save_offers.filter((offer) => offer.saved_as).map((offer) => saved(offer, view)));
  show("save-receiver", unsaved.length && !run && !view.attempts.length);
  if (!unsaved.length) return;
  fill(byId("save-title"), `Save ${unsaved.length > 1 ? "a" : "this"} receiver${isStopped(view) ? "" : " for next time"}`);
  fill(byId("save-lead"), lead(view, unsaved[0]));
  fill(byId("save-address"), ...unsaved.map(({ address }) => element("option", {}, address)));
  show("save-which", unsaved.length > 1);
  fill(byId("save-only"), unsaved.length === 1 && unsaved[0].address);
  // A plan that cannot be signed shows no wallets of its own accord.
  if (!view.signable && byId("save-receiver").open && wallets.offersChoice) {
    show("controls", true);
    drawWallets(wallets, true);
  }
}

/** @param {State} state @param {Wallets} wallets @param {() => unknown} refresh */
function start(state, wallets, refresh) {
  const { view } = state;
  document.head.append(element("link", { rel: "stylesheet", href: "/static/receivers/receivers.css" }));
  changes = new ReceiverChanges({
    wallets,
    status: byId("save-status"),
    handIn: (ticket, signature) => post("/api/sign/receiver-signed", { token, ticket, signature }),
    changed: (request) => {
      if (request) byId("save-label").value = "";
      refresh();
    },
  });
  changes.resume(({ wallet, address }) => wallet === view.owner && view.save_offers.some((offer) => offer.address === address));
  byId("save-receiver").open = isStopped(view);
  byId("save-receiver").addEventListener("toggle", refresh);
  byId("save-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const asked = { token, address: byId("save-address").value, label: byId("save-label").value };
    changes.start(() => post("/api/sign/ask-to-save", asked));
  });
}

/** @param {PlanView} view */
const isStopped = (view) => view.status === "halted" || view.warnings.some(({ code }) => code === "receiver_not_saved");

/** @param {PlanView} view @param {SaveOffer} offer */
function lead(view, { chain_name: chain }) {
  const trust = `Your agent chose this address, so compare it with the one that the receiver gave you. Once it is saved, this wallet can pay it on ${chain} by its label.`;
  if (view.status === "halted") return `${trust} This plan stays stopped even then: your agent has to draft it again.`;
  return isStopped(view) ? `${trust} This page then checks the payment again.` : trust;
}

/** @param {SaveOffer} offer @param {PlanView} view */
function saved({ saved_as: label }, view) {
  let next = "Your agent can now pay it by that label.";
  if (view.status === "halted") next = `This plan was stopped before that, and stays stopped. Nothing was sent. Ask your agent to draft the payment to “${label}” again.`;
  else if (view.terms) next = "Saving it paid nothing: the payment is still yours to sign. For its first day, a new receiver needs your check above.";
  return element("div", { class: "notice", "data-tone": "good" }, element("strong", {}, `Saved as “${label}”`), next);
}

/** @param {TrialOffer} offer @param {boolean} isOneOfMany */
function trial({ address, amount, drafts }, isOneOfMany) {
  const how = drafts ? "This payment waits here, for its whole amount." : `Ask your agent to send ${amount} first.`;
  return element(
    "div",
    { class: "notice", "data-tone": "ink" },
    element("strong", {}, "First payment to this address?"),
    isOneOfMany && element("p", { class: "address" }, address),
    element("p", {}, `Wetink has seen none from this wallet on that network. Send a little first, and ask the receiver whether it arrived. ${how}`),
    drafts && element("div", { class: "buttons" }, button(`Send ${amount} as a test first`, () => draftTrial(address))),
  );
}

/** @param {string} address */
async function draftTrial(address) {
  const say = (/** @type {string} */ tone, /** @type {string} */ text) => fill(byId("trial-status"), element("p", { class: "notice", "data-tone": tone }, text));
  say("plain", "Drafting the test payment…");
  try {
    const drafted = await post("/api/sign/test-payment", { token, address });
    inThisTab((storage) => storage.setItem(BACK_KEY + drafted.token, location.hash));
    location.hash = drafted.token;
  } catch (error) {
    const ours = error instanceof Refusal && error.code === "no_test_payment";
    say("warn", ours ? `${error.message} ${error.hint}` : "The test payment could not be drafted. Try again, or ask your agent for it.");
  }
}

/** @param {PlanView} view */
function wayBack(view) {
  const hash = inThisTab((storage) => storage.getItem(BACK_KEY + token));
  const text = view.status === "confirmed" ? "Ask the receiver whether it arrived. Then you can " : "Nothing more is sent until you ";
  const link = element("a", { href: `/sign${hash}` }, "go back to the full payment");
  return hash && element("div", { class: "notice", "data-tone": "ink" }, element("strong", {}, "This is the test payment"), text, link, ".");
}

/** @template T @param {(storage: Storage) => T} use */
function inThisTab(use) {
  try {
    return use(sessionStorage);
  } catch {
    // Storage is refused, and the browser's own back button is left.
    return null;
  }
}
