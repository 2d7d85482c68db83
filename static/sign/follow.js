// Following the plan: the page's state, asking Wetink for each new view, and drawing it.

import { linkSecret as token, post } from "../shared/callback.js";
import { byId } from "../shared/dom.js";
import { Wallets } from "../wallets/wallets.js";
import { blocking, drawControls, drawPasteBack, stepsAhead } from "./controls.js";
import * as journal from "./journal.js";
import { drawBrokenLink, drawPlan } from "./plan.js";
import { followQuote } from "./quote.js";
import { drawReceiverOffer } from "./receivers.js";
import { drawRisk, UNREAD } from "./risk.js";

const WAITING_MS = 700;
const OUTAGE_MS = 1500;
const SETTLING_MS = 1600;
const COSIGNING_MS = 5000;
const QUOTE_MS = 10_000;

export const wallets = new Wallets(draw);
// Consent lives here alone: another browser, or this one reloaded, is asked afresh.
/** @type {State} */
export const state = {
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

export function draw() {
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

export async function takesBatch() {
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
export const choices = () => ({ released: [...state.released.values()], signing_hours: /** @type {Choices["signing_hours"]} */ (Number(byId("hours").value)) });

export async function refresh() {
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

export function nextPause() {
  const { view, outage } = state;
  if (outage || view.problem || view.doubt) return OUTAGE_MS;
  const waiting = blocking(state);
  if (waiting.length) return waiting.every((attempt) => attempt.cosigning) ? COSIGNING_MS : WAITING_MS;
  if (view.status === "settling" && !view.signable) return SETTLING_MS;
  return view.signable || view.watched ? QUOTE_MS : null;
}

export const nextView = () => new Promise((wake) => waiters.push(wake));
/** @param {string} attempt */
export const isOpen = (attempt) => state.outage || (!state.view.unproven && state.view.attempts.some(({ id }) => id === attempt));
