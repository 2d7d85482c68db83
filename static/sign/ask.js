// Asking the wallet for one step, or one batch, at a time, and what its answer means.

import { linkSecret as token, Outage, post, postUntilHeard, Refusal } from "../shared/callback.js";
import { declinedUpgrade, explain, isRejection, Unanswered } from "../wallets/errors.js";
import { EVM, wordsOf } from "../wallets/families.js";
import { NotReady } from "../wallets/wallets.js";
import { requestsAhead } from "./controls.js";
import { choices, draw, isOpen, nextView, refresh, state, takesBatch, wallets } from "./follow.js";
import * as journal from "./journal.js";
import { download } from "./safe.js";

// The words of these name nodes and their methods.
const LOOK_UPS = ["rpc_unavailable", "service_unavailable", "read_failed", "search_failed"];
const WALLET_PROBLEM = { title: "The wallet reported a problem", doubt: "That does not prove that nothing was sent" };
const UNANSWERED = { title: "Your wallet has not answered", doubt: "That cancels nothing: your wallet may still send it" };

/** @param {Run} run @param {Phase} phase */
function setPhase(run, phase) {
  run.phase = phase;
  draw();
}

/** @type {Act} */
export async function sign(run, step, terms) {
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
export async function exportFile(run, step, terms) {
  run.form = "safe_file";
  const opened = await openAttempt(run, step, terms);
  download(opened.planId, opened.attempt, opened.safe_file);
  refresh();
  await nextView();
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
export async function answeredLate(attempt, { result, error }) {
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
export function noticeOf(error, title = "Your wallet was not asked to sign") {
  if (error instanceof Outage) return { tone: "warn", title, text: `${error.message} Try again.` };
  if (LOOK_UPS.includes(error?.code)) return { tone: "warn", title, text: "A look-up failed. Try again in a moment.", detail: error.message };
  if (error instanceof Refusal) return { tone: "warn", title, text: `${error.message} ${error.hint}` };
  if (error instanceof NotReady) return { tone: "warn", title, text: error.message, situation: wallets.situation };
  return { tone: "warn", title, text: explain(error) };
}
