// Draws the plan: its figures, drift, warnings, steps and raw calls.

import { byId, element, fill, inLocalTime, show, showNotice, withCommands } from "../shared/dom.js";
import { wordsOf } from "../wallets/families.js";
import { drawPayees, tickOf } from "./payees.js";
import { group } from "./in-group.js";
import { drawSteps } from "./steps.js";

const DRIFT_TONES = { none: "plain", better: "good", within: "ink", beyond: "warn", changed: "bad" };
const LEVELS = {
  info: ["plain", "Note"],
  warn: ["warn", "Take care"],
  review: ["warn", "Needs your check"],
  halt: ["bad", "What stops it"],
};
const LONG_FACT = 120;
const IS_ADDRESS = /^\w{32,}$/;
// What stands for a chain's own coin, which has no address.
const COIN = `0x${"0".repeat(40)}`;
const NEW_PLAN = "Ask your agent for a new plan if you still want this.";
// In a group there may be more to sign, and the button below leads on.
const CLOSE = group ? "" : "You can close this tab and go back to your chat.";
const FOLLOWED = group ? "Wetink follows it." : "You can close this tab: Wetink follows it.";
const COME_BACK = "There is more to sign after this. Wait here, or open this link again later.";
const NOT_FINAL = "Its block is not final yet. Wetink keeps checking, in case the chain takes it back.";
const STILL_ASKING = "Your wallet has not answered this page. If it still shows a request for this plan, reject it, or the money may move again.";
/** @param {PlanView} view */
const withNextStep = (view) => (view.tally ? `${view.tally} The list below shows who has been paid.` : view.may_have_moved || view.moved_money ? view.message : `${view.message} ${NEW_PLAN}`);
/** @type {Record<string, Ending>} */
const ENDINGS = {
  short: ["warn", "It went through, but not as promised", (view) => view.broken_promise],
  confirmed: ["good", "Done. The chain confirms it", (view) => (view.verdict ? view.message : view.final ? CLOSE : `${CLOSE} ${NOT_FINAL}`)],
  settling: ["ink", "On its way", (view) => `${view.message} ${view.signs_later ? COME_BACK : FOLLOWED}`],
  stalled: ["warn", "It has not arrived", (view) => view.message],
  unproven: ["warn", "It seems to have gone through", (view) => (view.verdict && view.message) || `Wetink cannot prove it. Do not sign again: ${view.payees.length ? "look in your wallet's history, or ask the receiver" : "ask your agent for your positions"}.`],
  unverified: ["warn", "It may have gone through", (view) => view.message],
  failed: ["bad", "It failed", withNextStep],
  cancelled: ["plain", "Cancelled", withNextStep],
  expired: ["plain", "This plan has expired", withNextStep],
  unknown: ["warn", "Still checking", (view) => [view.message, view.doubt].filter(Boolean).join(" ")],
  halted: ["bad", "This plan cannot be signed", (view) => view.message],
};

/** @param {Refused} refusal */
export function drawBrokenLink(refusal) {
  byId("eyebrow").textContent = "Nothing to sign";
  byId("title").textContent = "This link does not work";
  showNotice("outcome", { tone: "bad", title: refusal.message, text: refusal.hint });
}

/** @param {State} state */
export function drawPlan({ view, ticked, run, prompts, earnings }) {
  const short = view.status === "confirmed" && view.broken_promise;
  const ending = view.signable ? null : ENDINGS[view.unproven ? "unproven" : short ? "short" : view.stalled ? "stalled" : view.status];
  const sheet = document.querySelector("main");
  sheet.dataset.status = view.status;
  const cameToNothing = view.status in ENDINGS && !view.may_have_moved && !view.moved_money && !["confirmed", "settling", "unknown", "unverified"].includes(view.status);
  sheet.toggleAttribute("data-void", cameToNothing || Boolean(view.drift?.final));
  fill(byId("title"), view.title);
  fill(byId("network"), view.chain.sandbox ? `${view.chain.name} · play money` : view.chain.name);
  show("network", true);
  show("plan", true);
  show("to-console", ending);
  // It stands beside the outcome, at the top: each second that it is unread, it can be confirmed.
  const leftOver = ending && (view.outstanding ?? (prompts.size ? STILL_ASKING : null));
  const text = leftOver && ending === ENDINGS.confirmed ? null : ending?.[2](view);
  const tone = view.amiss || view.warnings.some(({ code }) => ["order_filled", "partial_fill"].includes(code)) ? "warn" : ending?.[0];
  showNotice("outcome", ending && { tone, title: view.verdict ?? ending[1], text });
  show("at-venue", view.link);
  if (view.link) Object.assign(byId("at-venue"), { href: view.link.url, textContent: view.link.label });
  showNotice("outstanding", leftOver && { tone: "warn", title: "One thing is left for you to do", text: leftOver });
  showNotice("caution", view.cautions.length > 0 && { tone: "warn", title: "Not yet tried", text: view.cautions.join(" ") });
  const half = view.whereabouts && [view.broken_promise, view.tally ? "The list below shows who has been paid." : view.whereabouts].filter(Boolean).join(" ");
  const where = view.tally ?? (view.in_wallet ? "Your money is in your wallet" : "The first part is done");
  showNotice("whereabouts", half && { tone: view.broken_promise ? "warn" : "ink", title: where, text: half });

  // Between the prompts of one click, the screen keeps the bounds that the click agreed to.
  const figures = run && view.drift && !view.tally ? run.figures : view.figures;
  fill(byId("figures"), ...figures.map(figure));
  drawPayees(view);
  if (!run) fill(byId("fees"), ...view.fees.flatMap(([name, value]) => pair(name, value)));
  // While the wallet is being asked nothing is rebuilt, and the last drift stays up.
  if (view.drift || !run) drawDrift(view.drift);
  const facts = earnings && !cameToNothing ? [["Recent yield", earnings], ...view.facts] : view.facts;
  fill(byId("facts"), ...parties(view), ...facts.flatMap(([name, value]) => fact(name, value)));
  fill(byId("warnings"), ...view.warnings.filter(({ code }) => !(leftOver && code === "request_outstanding")).map(warning));
  for (const box of byId("warnings").querySelectorAll("input")) box.checked = ticked.has(box.value);
  drawSteps(view);
  const own = view.steps.filter((each) => !each.by_service);
  show("about-calls", own.some(({ selector }) => selector));
  const abouts = new Set(own.filter(({ message }) => !message).map(({ family }) => wordsOf(family).details));
  fill(byId("calls"), ...[...abouts].map((words) => words && element("p", {}, words)), ...own.flatMap(call), exactAmounts(figures));
}

/** @param {string} name @param {...Child} value */
const pair = (name, ...value) => [element("dt", {}, name), element("dd", {}, ...value)];
// A quotation is shown as it was written, and a whole paragraph is not set against the right edge.
/** @param {string} name @param {string} text */
const fact = (name, text) => [element("dt", {}, name), element("dd", { class: IS_ADDRESS.test(text) && "address", "data-long": text.length > LONG_FACT || text.includes("\n") }, text.startsWith("“") ? text : inLocalTime(text))];
/** @param {string} text */
const address = (text) => element("span", { class: "address" }, text);

/** @param {Figure} figure */
function figure({ kind, label, number, symbol, notes, usd, short }) {
  const digits = element("span", { class: "number" }, number);
  // The style sheet shrinks a long number to fit, since one broken in two reads as a smaller one.
  digits.style.setProperty("--length", String(number.length));
  return element(
    "div",
    { class: "figure", "data-kind": kind, "data-short": short },
    ...pair(label, digits, " ", element("span", { class: "symbol" }, symbol), usd && " ", usd && element("span", { class: "usd" }, usd)),
    notes.length && element("dd", { class: "notes" }, ...notes.map((note) => element("span", {}, note))),
  );
}

/** @param {DriftNote} drift */
function drawDrift(drift) {
  show("drift", drift);
  if (!drift) return;
  Object.assign(byId("drift").dataset, { drift: drift.kind, tone: drift.final ? "bad" : drift.notable ? "warn" : DRIFT_TONES[drift.kind] });
  fill(byId("drift-words"), element("strong", {}, drift.title), drift.text);
  show("accept", drift.accept);
  fill(byId("accept"), drift.accept);
}

/** @param {PlanView} view */
function parties({ action, owner, owner_name: called, wallet, receiver, receiver_name: name, receiver_role: named, payees, steps, figures }) {
  /** @param {string} role @param {Child} who @param {string} account */
  const party = (role, who, account) => [...pair(role, who), element("dd", { class: "address" }, account)];
  const signer = party("Signed by", called ? `Your wallet “${called}”` : "You", owner);
  if (["revoke", "cancel_orders", "vote"].includes(action) || payees.length || (steps.length && !figures.length)) return signer;
  if (wallet && action !== "defund") return [...party("Goes to", "Your trading wallet", wallet), ...(called ? signer : [])];
  if (named) return [...party("Goes to", name ? `${named}: ${name}` : named, receiver), ...signer];
  if (receiver === owner) return party("Goes to", called ? `Your wallet “${called}”, which signs` : "You, the signing account", owner);
  const other = element("strong", {}, name ? `Another address: ${name}` : "Another address");
  return [...party("Goes to", other, receiver), ...signer];
}

/** @param {PlanWarning} found */
function warning(found) {
  const { code, level, message } = found;
  const [tone, title] = LEVELS[level];
  const tick = element("input", { type: "checkbox", value: tickOf(found) });
  return element(
    "div",
    { class: "notice", "data-tone": tone, "data-code": code },
    element("strong", {}, title),
    ...withCommands(inLocalTime(message)),
    level === "review" && element("label", {}, tick, "I have checked this"),
  );
}

/** @param {StepView} step */
function marks({ to, value, selector, message }) {
  if (!selector) return [];
  if (message) return [...pair("Domain hash", address(message.domain_hash)), ...pair("Message hash", address(message.message_hash))];
  return [...pair(selector === "0x" ? "To" : "Contract", address(to)), ...pair("Value", value), ...(selector === "0x" ? pair("Data", "None") : pair("Data starts with", address(selector)))];
}

/** @param {StepView} step */
function call(step) {
  const { title, decoded, data, hash, message, parts } = step;
  const rows = [...marks(step), ...(hash ? pair("Transaction", address(hash)) : [])];
  const isPlainText = message && !message.message_hash;
  return [
    element("h2", {}, title),
    element("ol", {}, ...decoded.map((sentence) => element("li", {}, inLocalTime(sentence)))),
    rows.length && element("dl", {}, ...rows),
    ...Object.entries(parts).flatMap(([heading, fields]) => [element("h3", {}, heading), element("dl", {}, ...fields.flatMap(([name, value]) => pair(name, address(value))))]),
    isPlainText && element("h3", {}, "Your wallet is given this text, and nothing else"),
    (message ? message.text : data) && element("pre", { tabindex: 0, class: isPlainText ? "uncut" : null }, message?.text ?? data),
  ];
}

/** @param {Figure[]} figures */
function exactAmounts(figures) {
  const rows = figures.flatMap(({ label, exact, token }) => pair(label, element("div", {}, exact), token !== COIN && address(token)));
  return rows.length && element("div", {}, element("h2", {}, "Exact amounts"), element("dl", {}, ...rows));
}
