// The signing page's conduct: follow the plan, and ask the wallet for one step, or one batch, at a time.

import { linkSecret as token, Outage, post, postUntilHeard, Refusal } from "../shared/callback.js";
import { byId, copyOnClick } from "../shared/dom.js";
import { declinedUpgrade, explain, isRejection, Unanswered } from "../wallets/errors.js";
import { EVM, wordsOf } from "../wallets/families.js";
import { listenForPicks } from "../wallets/picker.js";
import { NotReady, Wallets } from "../wallets/wallets.js";
import { blocking, canExport, canSign, drawControls, drawPasteBack, requestsAhead, stepsAhead } from "./controls.js";
import * as journal from "./journal.js";
import { drawBrokenLink, drawPlan } from "./plan.js";
import { followQuote } from "./quote.js";
import { drawReceiverOffer } from "./receivers.js";
import { drawRisk, UNREAD } from "./risk.js";
import { download, listenForSafe } from "./safe.js";

const WAITING_MS = 700;
const OUTAGE_MS = 1500;
const SETTLING_MS = 1600;
const COSIGNING_MS = 5000;
const QUOTE_MS = 10_000;
// The next view says these better, and stops saying them once they are over.
const OVER = ["plan_finished", "plan_halted", "plan_settling"];
const SHOWN_BY_VIEW = ["attempt_open", ...OVER];
// The words of these name nodes and their methods.
const LOOK_UPS = ["rpc_unavailable", "service_unavailable", "read_failed", "search_failed"];
const STOP_IN_WALLET = {
  tone: "warn",
  title: "Your wallet has been asked for the next step",
  text: "Reject it there, then stop here. If your wallet shows no request, see below.",
};
const WALLET_PROBLEM = { title: "The wallet reported a problem", doubt: "That does not prove that nothing was sent" };
const UNANSWERED = { title: "Your wallet has not answered", doubt: "That cancels nothing: your wallet may still send it" };

const wallets = new Wallets(draw);
// Consent lives here alone: another browser, or this one reloaded, is asked afresh.
/** @type {State} */
const state = {
  view: null,
  accepted: null,
  ticked: new Set(),
  similar: null,
  released: new Map(),
  run: null,
  prompts: new Set(),
  batching: { offered: false, situation: null },
  stepwise: new Set(),
  notice: null,
  earnings: null,
  risk: null,
  outage: false,
  broken: null,
};
/** @type {number} */
let timer;
let latest = 0;
/** @type {Function[]} */
const waiters = [];

function draw() {
  if (state.broken) return drawBrokenLink(state.broken);
  wallets.locked = Boolean(state.run);
  drawRisk(state);
  // Advice to switch account or chain is over once the person has switched.
  if (state.notice?.situation && state.notice.situation !== wallets.situation) state.notice = null;
  if (state.view) {
    noteBatching();
    drawPlan(state);
  }
  drawControls(state, wallets);
  drawReceiverOffer(state, wallets, refresh);
  drawPasteBack(state, journal.sent());
  if (state.view?.steps.some((step) => step.private_tokens.length)) import("./private-balance.js").then((it) => it.drawPrivateBalance(state, wallets));
}

async function takesBatch() {
  const { owner, chain } = state.view;
  const ahead = stepsAhead(state.view);
  const several = !ahead.some((step) => step.message) && ahead.filter((step) => step.leg === ahead[0].leg).length > 1;
  return several && wallets.has(owner) && !state.stepwise.has(wallets.chosen) && wallets.chosen.canBatch?.(owner, chain.id);
}

// For the words under the button only: each click asks the wallet afresh.
async function noteBatching() {
  const situation = `${wallets.situation}:${state.stepwise.size}:${state.view.next_step}`;
  if (state.run || !state.view.next_step || state.batching.situation === situation) return;
  state.batching = { offered: false, situation };
  const { batching } = state;
  batching.offered = await takesBatch();
  if (batching.offered) draw();
}

/** @returns {Choices} */
const choices = () => ({ released: [...state.released.values()], signing_hours: /** @type {Choices["signing_hours"]} */ (Number(byId("hours").value)) });

async function refresh() {
  clearTimeout(timer);
  const mine = ++latest;
  let view, failure;
  try {
    await journal.deliver();
    view = await post("/api/sign/view", { token, accepted: state.accepted, ...choices() });
  } catch (error) {
    failure = error;
  }
  if (mine !== latest) return;
  if (failure?.code === "unknown_link" && !state.view && !journal.sent().length) {
    state.broken = failure;
    return draw();
  }

  state.outage = !view;
  if (view && !state.view && ["deposit", "move", "route"].includes(view.action)) {
    askEarnings();
    if (view.signable || view.signs_later) askRisk();
  }
  if (view) adopt(view);
  draw();
  for (const wake of waiters.splice(0)) wake();
  const pause = nextPause();
  if (pause) timer = setTimeout(() => (document.hidden && pause === QUOTE_MS ? null : refresh()), pause);
}

async function askEarnings() {
  state.earnings = (await post("/api/sign/earnings", { token }).catch(() => ({ earnings: "Unknown" }))).earnings;
  draw();
}

async function askRisk() {
  state.risk = (await post("/api/sign/risk", { token }).catch(() => ({ risk: UNREAD }))).risk;
  draw();
}

/** @param {PlanView} view */
function adopt(view) {
  const ended = view.status !== state.view?.status && !view.signable;
  const outdated = state.notice?.attempt && !view.attempts.some(({ id }) => id === state.notice.attempt);
  if (ended || outdated) state.notice = null;
  // A release says "this was never sent". News that it was takes the release back.
  for (const attempt of view.attempts) {
    if (state.released.get(attempt.id) !== attempt.release_key) state.released.delete(attempt.id);
  }
  // A tick for "it is in flight" is none for "it has gone through".
  const similar = view.warnings.find(({ code }) => code === "similar_plan")?.message ?? state.similar;
  if (similar !== state.similar) state.ticked.delete("similar_plan");
  state.similar = similar;
  if (!view.signable && !view.attempts.length) journal.clear();
  state.view = view;
  wallets.use(view.chain.family);
  followQuote(view, () => {
    draw();
    refresh();
  });
}

function nextPause() {
  const { view, outage } = state;
  if (outage || view.problem || view.doubt) return OUTAGE_MS;
  const waiting = blocking(state);
  if (waiting.length) return waiting.every((attempt) => attempt.cosigning) ? COSIGNING_MS : WAITING_MS;
  if (view.status === "settling" && !view.signable) return SETTLING_MS;
  return view.signable || view.watched ? QUOTE_MS : null;
}

const nextView = () => new Promise((wake) => waiters.push(wake));
/** @param {string} attempt */
const isOpen = (attempt) => state.outage || (!state.view.unproven && state.view.attempts.some(({ id }) => id === attempt));

/** @param {Run} run @param {Phase} phase */
function setPhase(run, phase) {
  run.phase = phase;
  draw();
}

// Every step of a click keeps to the bounds that were on the screen when it was made.
/** @param {Act} act */
async function click(act) {
  const { terms, figures, next_step: step } = state.view;
  const run = (state.run = { figures });
  state.notice = null;
  try {
    await act(run, step, terms);
  } catch (error) {
    if (state.run === run) state.notice = SHOWN_BY_VIEW.includes(error?.code) ? null : noticeOf(error);
  }
  if (state.run === run) state.run = null;
  if (!state.run) {
    refresh();
    await nextView();
    restoreFocus();
  }
}

/** @type {Act} */
async function sign(run, step, terms) {
  const { owner, chain } = state.view;
  setPhase(run, "connecting");
  await wallets.connect();
  if (wallets.has(owner)) await wallets.switchTo(chain);
  await wallets.require(owner, chain, requestsAhead(state.view));
  // Chosen before anything is sent, and never changed after an error.
  run.form = (await takesBatch()) ? "batch" : "step";
  while (step && state.run === run) {
    if (state.view.used_nonce !== null) {
      await wallets.require(owner, chain);
      setPhase(run, "lagging");
      await wallets.chosen.catchUp?.(owner, state.view.used_nonce);
    }
    await ask(run, step, terms);
    // An approval inside an unknown wrapper is never confirmed: it just drops out of the plan.
    const done = state.view.steps.every((each) => each.id !== step || each.state === "confirmed");
    step = run.form === "step" && done && state.view.terms && state.view.chain.id === chain.id ? state.view.next_step : null;
  }
}

/** @type {Act} */
async function exportFile(run, step, terms) {
  run.form = "safe_file";
  const opened = await openAttempt(run, step, terms);
  download(opened.planId, opened.attempt, opened.safe_file);
  refresh();
  await nextView();
}

// A disabled button drops the keyboard's focus, and on a phone the outcome is off the screen.
function restoreFocus() {
  if (state.run || ![document.body, byId("sign"), byId("export")].some((each) => each === document.activeElement)) return;
  if (!byId("cosigning").hidden) byId("cosigning").focus();
  else if (canSign(state, wallets)) byId("sign").focus();
  else if (!state.view.signable) byId("title").focus();
}

/** @type {Act<Opened>} */
async function openAttempt(run, step, terms) {
  setPhase(run, "checking");
  /** @type {Opening} */
  const consent = { token, step, terms, form: run.form, ticked: [...state.ticked], ...choices() };
  return { planId: state.view.plan_id, ...(await post("/api/sign/open", consent)) };
}

/** @type {Act} */
async function ask(run, step, terms) {
  const { owner, chain } = state.view;
  // A wallet may take back what it allowed between two steps.
  const refusal = wallets.chosen.refusal?.(owner, chain, requestsAhead(state.view));
  if (refusal) throw new NotReady(refusal);
  const opened = await openAttempt(run, step, terms);
  try {
    await wallets.require(owner, chain);
    if (state.run !== run) throw new NotReady("The request was given up before the wallet was asked.");
  } catch (error) {
    journal.keep(opened, { state: "withdrawn" });
    refresh();
    throw error;
  }
  run.attempt = opened.attempt;
  if (wallets.chosen.onLateAnswer) journal.expectAnswer(opened);
  setPhase(run, "asking");
  // Not awaited: some wallets never answer, and the chain can settle the step without them.
  (opened.typed_data || opened.text ? signMessage : opened.batch ? sendBatch : sendStep)(run, opened, wallets.chosen).then(refresh);
  refresh();
  do {
    await nextView();
    // An order may rest for days, so the click is over once it is posted, unless more is to follow.
  } while (state.run === run && isOpen(run.attempt) && (!state.view.verdict || state.view.signs_later));
}

/** @param {Wallet} wallet @param {Opened} opened */
async function prompt(wallet, opened) {
  if (opened.moves_money) state.prompts.add(opened.attempt);
  try {
    return await wallet.send(opened, state.view.owner, state.view.chain);
  } finally {
    state.prompts.delete(opened.attempt);
  }
}

/** @type {Send} */
async function sendStep(run, opened, wallet) {
  try {
    const hash = wallet.family.txId(await prompt(wallet, opened));
    if (hash) journal.keep(opened, { hash });
    if (run.attempt === opened.attempt) run.phase = "mining";
  } catch (error) {
    sendFailed(run, opened, error);
  }
}

// A signature does nothing until Wetink posts it, so after any error it is safe to ask again.
/** @type {Send} */
async function signMessage(run, opened, wallet) {
  const { attempt, secret } = opened;
  try {
    const signature = await wallet.send(opened, state.view.owner, state.view.chain);
    if (isCurrent(run, opened)) setPhase(run, "posting");
    // Kept in memory alone: the one that signs in would give anyone the API credentials.
    await postUntilHeard("/api/sign/submit", { token, attempt, secret, signature }, () => isOpen(attempt));
  } catch (error) {
    const rejected = isRejection(error);
    journal.keep(opened, { state: rejected ? "rejected" : "withdrawn" });
    if (!isCurrent(run, opened)) return;
    state.run = null;
    if (!rejected) state.notice = noticeOf(error, "Nothing was posted");
  }
}

/** @type {Send} */
async function sendBatch(run, opened, wallet) {
  let { id } = opened.batch;
  try {
    id = await prompt(wallet, opened);
    run.phase = "mining";
  } catch (error) {
    if (!isRejection(error) || declinedUpgrade(error)) state.stepwise.add(wallet);
    sendFailed(run, opened, error);
    if (isRejection(error) || error instanceof NotReady) return;
  }
  draw();
  do {
    const { state: outcome, hashes } = await wallet.batchStatus(id);
    for (const hash of hashes) journal.keep(opened, { hash: hash.toLowerCase() });
    if (outcome === "failed") {
      state.stepwise.add(wallet);
      stopUnsure(run, opened, "The wallet says that the batch did not go through.");
    }
    if (outcome !== "pending") return;
    await nextView();
  } while (isOpen(opened.attempt));
}

// A rejection frees a retry only once Wetink has looked for the transaction too.
/** @param {Run} run @param {Opened} opened @param {unknown} error */
function sendFailed(run, opened, error) {
  const unasked = error instanceof NotReady;
  if (error instanceof Unanswered) return stopUnsure(run, opened, error.message, UNANSWERED);
  if (!unasked && !isRejection(error)) return stopUnsure(run, opened, explain(error));
  journal.keep(opened, { state: unasked ? "withdrawn" : "rejected" });
  if (!isCurrent(run, opened)) return;
  state.run = null;
  if (unasked) state.notice = noticeOf(error);
}

// An answer to a request that ran out of time, or that was made before a reload.
/** @type {LateListener} */
async function answeredLate(attempt, { result, error }) {
  const asked = journal.expected(attempt);
  if (!asked) return;
  if (isRejection(error)) {
    journal.keep(asked, { state: "rejected" });
  } else if (asked.kind === "transaction" && EVM.txId(result)) {
    journal.keep(asked, { hash: EVM.txId(result) });
  } else if (asked.kind === "message") {
    // Wetink refuses a signature whose attempt was given up.
    const signed = { token, attempt, secret: asked.secret, signature: String(result) };
    await postUntilHeard("/api/sign/submit", signed, () => !state.view || isOpen(attempt)).catch(() => journal.keep(asked, { state: "withdrawn" }));
  }
  if (state.notice?.attempt === attempt && !error) state.notice = null;
  refresh();
}

/** @param {Run} run @param {Opened} opened @param {string} said */
function stopUnsure(run, opened, said, { title, doubt } = WALLET_PROBLEM) {
  if (!isCurrent(run, opened)) return;
  const watching = `${said} ${doubt}, so this page keeps watching the chain.`;
  const text = [watching, wordsOf(state.view.chain.family).failed, "To ask again or to stop, see below."].filter(Boolean).join(" ");
  state.run = null;
  state.notice = { tone: "warn", title, text, attempt: opened.attempt };
}

/** @param {Run} run @param {Opened} opened */
const isCurrent = (run, opened) => state.run === run && run.attempt === opened.attempt;

/** @param {any} error @returns {Notice} */
function noticeOf(error, title = "Your wallet was not asked to sign") {
  if (error instanceof Outage) return { tone: "warn", title, text: `${error.message} Try again.` };
  if (LOOK_UPS.includes(error?.code)) return { tone: "warn", title, text: "A look-up failed. Try again in a moment.", detail: error.message };
  if (error instanceof Refusal) return { tone: "warn", title, text: `${error.message} ${error.hint}` };
  if (error instanceof NotReady) return { tone: "warn", title, text: error.message, situation: wallets.situation };
  return { tone: "warn", title, text: explain(error) };
}

/** @param {string[]} released */
async function decline(released) {
  try {
    await post("/api/sign/cancel", { token, released });
    state.run = null;
  } catch (error) {
    const asked = error.code === "attempt_open" && !released.length && blocking(state).at(-1);
    if (asked) {
      byId("stuck").open = true;
      state.notice = { ...STOP_IN_WALLET, attempt: asked.id };
    } else if (!OVER.includes(error.code)) {
      state.notice = noticeOf(error, "It was not declined");
    }
  }
  refresh();
}

/** @param {Function} change */
function consent(change) {
  change();
  state.notice = null;
  draw();
  refresh();
}

byId("sign").addEventListener("click", () => canSign(state, wallets) && click(sign));
byId("export").addEventListener("click", () => canExport(state) && click(exportFile));
byId("download").addEventListener("click", () => {
  const { id, cosigning } = blocking(state).at(-1);
  download(state.view.plan_id, id, cosigning.file);
});
byId("hours").addEventListener("change", refresh);
byId("accept").addEventListener("click", () => consent(() => (state.accepted = state.view.offer)));
byId("release").addEventListener("click", () =>
  consent(() => {
    for (const attempt of state.view.attempts) state.released.set(attempt.id, attempt.release_key);
    state.run = null;
    byId("stuck").open = false;
  }),
);
byId("warnings").addEventListener("change", ({ target }) => {
  const { checked, value } = /** @type {Part} */ (target);
  state.ticked[checked ? "add" : "delete"](value);
  draw();
});
byId("decline").addEventListener("click", () => decline([...state.released.values()]));
byId("put-away").addEventListener("click", () => decline(state.view.attempts.map((attempt) => attempt.release_key)));
document.addEventListener("visibilitychange", () => !document.hidden && state.view && nextPause() && refresh());
copyOnClick(byId("copy"), byId("hashes"));
copyOnClick(byId("copy-summary"), byId("summary"));
listenForPicks(wallets);
listenForSafe(() => state.view.owner, draw);
wallets.onLateAnswer = answeredLate;
wallets.discover();
refresh();
