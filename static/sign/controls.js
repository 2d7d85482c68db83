// Draws what the person can do next: the one button, and the one notice that explains it.

import { OUTAGE_NOTICE } from "../shared/callback.js";
import { byId, clock, fill, show, showNotice } from "../shared/dom.js";
import { titles, wordsOf } from "../wallets/families.js";
import { drawWallets, noWalletNotice, offerOtherHost, WAITING_HINT } from "../wallets/picker.js";
import { howToChoose } from "../wallets/wallets.js";
import { drawComparison } from "./compare.js";
import { onlyPays, tickOf } from "./payees.js";
import { quoteIsStale } from "./quote.js";
import { drawCosigning, drawSafeOffer } from "./safe.js";
import { isJourney } from "./steps.js";

const PHASES = {
  connecting: "Check your wallet…",
  lagging: "Your wallet is catching up…",
  checking: "Checking the price once more…",
  asking: "Confirm in your wallet…",
  mining: "Waiting for the chain…",
  posting: "Handing it in…",
};
/** @type {Partial<typeof PHASES>} */
const PHASE_HINTS = {
  connecting: WAITING_HINT,
  lagging: "It has not seen the last step yet. This takes half a minute at most.",
  mining: "You can speed it up or cancel it in your wallet; this page follows either.",
};

// Once a transaction of unknown form shows the plan's effects, there is nothing left to wait for.
/** @param {State} state */
export const blocking = ({ view, released }) => view.attempts.filter(({ id }) => !released.has(id) && !view.unproven);
/** @param {PlanView} view */
export const stepsAhead = (view) => view.steps.filter((step) => step.state === "waiting" && !step.by_service);
// Money that waits at a bridge can be collected, whatever would stop the steps after that.
/** @param {PlanView} view */
const stepsNeeded = (view) => stepsAhead(view).slice(0, view.status === "settling" ? 1 : undefined);
/** @param {StepView} step @returns {RequestKind} */
const kindOf = (step) => (step.message ? "message" : (step.method ?? "transaction"));
/** @param {PlanView} view */
export const requestsAhead = (view) => stepsNeeded(view).filter((step) => step.chain_id === view.chain.id).map(kindOf);
// A route's later chains too, so that it does not stop half-way. A Safe can finish by file.
/** @param {PlanView} view @param {Wallets} wallets */
const refusal = (view, wallets) =>
  stepsNeeded(view)
    .filter((step) => (view.safe ? step.chain_id === view.chain.id : step.family === view.chain.family))
    .map((step) => wallets.refusal(view.owner, step.chain_id === view.chain.id ? view.chain : { id: step.chain_id, name: step.chain_name }, [kindOf(step)]))
    .find(Boolean) ?? laterSteps(view).map((step) => wallets.lack(step.family, [kindOf(step)])).find(Boolean);
// Those for a wallet of another family, which is not the chosen one until their turn.
/** @param {PlanView} view */
const laterSteps = (view) => stepsAhead(view).filter((step) => step.family !== view.chain.family);
/** @param {State} state */
const unticked = ({ view, ticked }) => view.warnings.some((w) => w.level === "review" && !ticked.has(tickOf(w)));
/** @param {PlanView} view @param {Wallets} wallets */
const wrongAccount = (view, wallets) => wallets.accounts.length > 0 && !wallets.has(view.owner);
/** @param {PlanView} view @param {Wallets} wallets */
const wrongChain = (view, wallets) => wallets.accounts.length > 0 && !wallets.isOn(view.chain) && !wallets.chosen.switchesUnasked;
/** @param {PlanView} view @param {Wallets} wallets */
const toChoose = (view, wallets) => wallets.chainToChoose === view.chain.id;

/** @param {State} state */
const agreed = (state) =>
  Boolean(state.view?.terms) && !state.run && !state.outage && !quoteIsStale() && !blocking(state).length && !unticked(state);
/** @param {State} state @param {Wallets} wallets */
export const canSign = (state, wallets) =>
  agreed(state) && Boolean(wallets.chosen) && !wallets.chosen.unpaired && !wrongAccount(state.view, wallets) && !refusal(state.view, wallets);
/** @param {State} state */
export const canExport = (state) => agreed(state) && Boolean(state.view.safe);

/** @param {State} state @param {Wallets} wallets */
export function drawControls(state, wallets) {
  const { view, outage, run } = state;
  if (!view) return showNotice("outcome", outage && OUTAGE_NOTICE);
  const waiting = blocking(state);
  const open = view.signable && view.drift?.kind !== "changed";
  const cosigning = waiting.at(-1)?.cosigning ? waiting.at(-1) : null;
  // A Safe's owners mostly have a wallet for their own key only, and the file needs none.
  const byWallet = open && !cosigning && (!view.safe || (wallets.chosen && !wrongAccount(view, wallets)));

  const settled = wallets.chosen ? !wrongAccount(view, wallets) : wallets.searching;
  drawWallets(wallets, open && !waiting.length, { settled, attempts: view.attempts.map(({ id }) => id) });
  offerOtherHost(wallets, open && !waiting.length && !run && !view.safe && (wallets.missing || wrongAccount(view, wallets)));
  drawComparison(view, waiting.at(-1));
  showNotice("notice", view.signable || waiting.length || view.status === "settling" ? notice(state, wallets) : null);
  drawSafeOffer(state, open && view.safe && !waiting.length, canExport(state));
  // A payment has no deadline to set.
  byId("hours").parentElement.hidden = onlyPays(view);
  drawCosigning(cosigning);
  show("sign", byWallet);
  byId("sign").classList.toggle("primary", !view.safe);
  const words = byWallet && !outage ? hint(state, wallets) : null;
  show("hint", words);
  fill(byId("hint"), words);
  byId("sign").disabled = !canSign(state, wallets);
  fill(byId("sign"), label(state, wallets));
  const progress = isJourney(view) || view.steps.some((step) => step.state !== "waiting");
  show("controls", isJourney(view) || ((view.signable || progress) && !view.unproven));
  // The list of payees already says where each payment stands.
  show("steps", (open || progress) && !onlyPays(view));
  show("expiry", open && !view.whereabouts && view.status !== "settling");
  const canStop = view.whereabouts ? view.status !== "sent" : !waiting.length && !run;
  show("small-print", view.signable && view.status !== "settling" && canStop);
  fill(byId("decline"), view.tally ? "Stop here, and pay nobody else" : view.whereabouts ? "Stop here, and keep it in my wallet" : "Decline this plan");
  fill(byId("expiry"), `Open until ${clock(view.expires_at)}`);

  drawStuck(view, outage ? null : waiting.at(-1), open);
}

// The ways out of a request that the wallet does not answer.
/** @param {PlanView} view @param {AttemptView} attempt @param {boolean} canAskAgain */
function drawStuck(view, attempt, canAskAgain) {
  const canPutAway = view.status !== "settling" && !(attempt?.seen_hash && !attempt.missing);
  show("stuck", attempt && !attempt.filed && (canAskAgain || canPutAway));
  if (!attempt) return;
  const { cosigning, is_message: isMessage, moves_money: risky } = attempt;
  show("stuck-risk", canAskAgain && risky);
  show("stuck-message", canAskAgain && isMessage);
  show("stuck-harmless", canAskAgain && !risky && !isMessage);
  show("stuck-over", !canAskAgain);
  fill(byId("stuck-title"), cosigning ? "I need to start this again, or stop" : "Nothing is happening in my wallet");
  show("stuck-wallet", !cosigning && !isMessage);
  show("stuck-safe", cosigning);
  show("release", canAskAgain);
  show("put-away", canPutAway);
  const undated = wordsOf(view.chain.family).undated ?? "The first request has no deadline.";
  fill(byId("lapses"), attempt.dated ? `Left alone, the first request lapses on ${clock(attempt.lapses_at)}.` : undated);
}

/** @param {State} state @param {Sent[]} sent */
export function drawPasteBack({ view, outage }, sent) {
  const needed = outage && !sent.every(({ hash }) => view?.steps.some((step) => step.hash === hash && step.state === "confirmed"));
  const appears = needed && byId("paste-back").hidden;
  show("paste-back", needed);
  if (!needed) return;
  if (appears) byId("paste-back").focus();
  const hashes = sent.map(({ hash }) => hash).join("\n");
  fill(byId("hashes"), `I signed Wetink plan ${sent[0].planId}. Please call report_hashes with:\n${hashes}`);
}

/** @param {State} state @param {Wallets} wallets */
function label(state, wallets) {
  const { view, run } = state;
  if (state.outage) return "Waiting for Wetink…";
  if (run) return run.phase === "checking" && onlyPays(view) ? "Checking once more…" : PHASES[run.phase];
  if (blocking(state).length) return view.status === "sent" ? PHASES.mining : "Waiting for your wallet…";
  if (view.doubt) return "Checking that it was not already sent…";
  if (view.offer) return "Accept the new price first";
  if (view.terms && unticked(state)) return "Tick each box above first";
  if (!view.terms) return view.problem ? "Trying again…" : "Cannot be signed now";
  if (wallets.chosen?.unpaired) return "Connect your wallet first";
  if (view.safe) return "Or propose it through your wallet";
  if (wrongChain(view, wallets) && !wrongAccount(view, wallets)) {
    return toChoose(view, wallets) ? `Choose ${view.chain.name} in your wallet first` : `Switch to ${view.chain.name} and sign`;
  }
  return stepsAhead(view).some((step) => step.is_approval && !step.message) ? `Approve and ${view.verb}` : `Sign and ${view.verb}`;
}

/** @param {State} state @param {Wallets} wallets */
function hint(state, wallets) {
  const { view, run } = state;
  const step = view.steps.find((each) => each.state === "asked") ?? stepsAhead(view)[0];
  // A message has no hurry.
  /** @type {typeof PHASE_HINTS & Words} */
  const own = step?.message ? {} : wordsOf(view.chain.family, step?.method);
  if (run) return view.attempts.some(({ missing }) => missing) ? null : (own[run.phase] ?? PHASE_HINTS[run.phase]);
  return canSign(state, wallets) ? [own.confirmations ?? confirmations(state, wallets), own.asking].filter(Boolean).join(" ") : null;
}

/** @param {State} state @param {Wallets} wallets */
function confirmations({ view, batching }, wallets) {
  const count = stepsAhead(view).length;
  if (count === 1) return "One confirmation in your wallet.";
  // A batch holds one leg, since the next is built from what that one paid.
  const legs = new Set(stepsAhead(view).map((step) => step.leg)).size;
  if (batching.offered && legs > 1) return "One confirmation in your wallet for the first part, and more after it.";
  if (batching.offered) return "One confirmation in your wallet: the steps go through together or not at all.";
  if (view.safe) return "A wallet may propose the steps one by one, and the last must be proposed while this link is open. The file has no such limit.";
  // Until it is connected, a wallet does not say whether it takes a batch.
  return `${wallets.has(view.owner) ? "" : "Up to "}${count} confirmations in your wallet.`;
}

/** @param {State} state @param {Wallets} wallets */
function notice(state, wallets) {
  const { view, outage, run } = state;
  if (outage) return OUTAGE_NOTICE;
  if (state.notice) return state.notice;
  if (view.doubt && !(run && !view.problem)) {
    const text = `${view.doubt} So that nothing is sent twice, this page waits until it knows.`;
    return { tone: "warn", title: "Wetink cannot tell yet whether this was sent", text };
  }
  if (view.problem) {
    return { tone: "warn", title: "A look-up failed, so this may be out of date", text: "This page keeps trying.", detail: view.problem };
  }
  const awaited = blocking(state).at(-1);
  if (awaited?.missing) {
    const lapse = awaited.dated ? ` If it is not mined by ${clock(awaited.lapses_at)}, it lapses.` : "";
    const text = `It may have been dropped or replaced. Look in your wallet, and speed it up there if it is waiting.${lapse}`;
    return { tone: "warn", title: "The network no longer shows your transaction", text };
  }
  if (run || awaited?.cosigning) return null;
  if (awaited?.filed) return view.signable ? { tone: "ink", title: "Signed, and under way", text: view.message } : null;
  if (awaited) {
    const text = `${view.standing} So that nothing is sent twice, this page waits for the outcome.`;
    return { tone: "ink", title: "Your wallet has already been asked", text };
  }
  if (!view.terms && !view.offer) return null;
  if (wallets.missing && !view.safe) return noWalletNotice(wallets);
  if (wrongAccount(view, wallets) && !view.safe) {
    const remedy = wallets.chosen.optional ? "Connect the wallet that has it." : "Switch account in the wallet.";
    const text = `This plan is for ${view.owner_name ? `“${view.owner_name}”, ` : ""}${view.owner}, and your wallet offers ${wallets.accounts[0].slice(0, 66)}. ${remedy}`;
    return { tone: "warn", title: "Your wallet is on another account", text };
  }
  if (refusal(view, wallets)) return { tone: "warn", title: "Your wallet cannot be asked for this", text: refusal(view, wallets) };
  const unserved = laterSteps(view).find((step) => step.method && !wallets.all.some(({ family }) => family.name === step.family));
  if (unserved && !wallets.searching && !view.moved_money) {
    const text = `A later step needs a ${titles[unserved.family]} wallet, so this page cannot tell whether yours can finish the plan. Open this link in the browser that has it before you sign.`;
    return { tone: "warn", title: `No ${titles[unserved.family]} wallet found in this browser`, text };
  }
  if (toChoose(view, wallets)) {
    if (wrongChain(view, wallets)) return { tone: "warn", title: "Your wallet is on another network", text: howToChoose(view.chain) };
    return { tone: "good", title: `Your wallet is on ${view.chain.name} now`, text: "You can go on." };
  }
  if (view.status === "settling") return { tone: "ink", title: "One step needs you", text: view.message };
  if (wrongChain(view, wallets) && wallets.has(view.owner)) {
    return { tone: "ink", title: "Your wallet is on another network", text: `It will ask to switch to ${view.chain.name} first.` };
  }
  if (view.status === "partial") return { tone: "ink", title: view.tally ? "The rest is still to pay" : "One part is left", text: view.standing };
  if (view.status === "rejected") {
    return { tone: "plain", title: "You rejected it in your wallet", text: "Wetink has seen nothing of it on the network. You can try again." };
  }
  if (view.lapsed) {
    return { tone: "plain", title: "The last request never went through", text: "Its deadline has passed, so you can sign again." };
  }
  return null;
}
