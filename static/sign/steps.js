// Draws a plan's steps, or the stages of its journey when it crosses a bridge.

import { byId, element, fill } from "../shared/dom.js";
import { wordsOf } from "../wallets/families.js";

/** @type {Record<string, string>} */
const STATES = {
  asked: "in your wallet",
  sent: "being mined",
  settling: "under way",
  stalled: "held up",
  confirmed: "confirmed",
  failed: "did not go through",
  unverified: "not known",
  not_needed: "not needed",
};
/** @type {Record<string, string>} */
const APPROVAL_STATES = { asked: "approve in your wallet", sent: "approval being mined", failed: "approval failed", confirmed: "approved" };

/** @param {PlanView} view */
export const isJourney = (view) => view.is_route || view.steps.some((step) => step.stages.length);

/** @param {PlanView} view */
export function drawSteps(view) {
  const attempt = view.attempts.at(-1);
  const steps = view.steps
    .map((step) => (view.stalled && step.state === "settling" ? { ...step, state: "stalled" } : step))
    .map((step) => ({ ...step, words: standing(step, attempt) }));
  byId("steps").classList.toggle("journey", isJourney(view) && !view.is_route);
  byId("steps").classList.toggle("route", view.is_route);
  fill(byId("steps"), ...(view.is_route ? route(steps) : isJourney(view) ? journey(steps) : steps).map(item));
}

/** @param {StepView} step @param {AttemptView} attempt */
function standing({ state, family }, attempt) {
  if (state === "asked" && attempt?.cosigning) return "with the signers";
  if (state === "sent" && attempt?.missing) return "not seen any more";
  return (state === "sent" && wordsOf(family).sent) || STATES[state];
}

/** @param {StepLine[]} steps @returns {Line[]} */
const route = (steps) => steps.filter((step) => !step.is_approval).map((step) => withApproval(step, steps));

/** @param {StepLine[]} steps */
function journey(steps) {
  const stages = steps.filter((step) => !step.is_approval).flatMap((step) => withStages(withApproval(step, steps)));
  return stages.map((stage) => (stage.state === "confirmed" && stage.milestone ? { ...stage, title: capital(stage.milestone), words: stage.words === STATES.confirmed ? "done" : stage.words } : stage));
}

/** @param {string} word */
const capital = (word) => word[0].toUpperCase() + word.slice(1);

// An approval moves no money, so it shows as part of the step that it serves.
/** @param {StepLine} step @param {StepLine[]} steps */
function withApproval(step, steps) {
  const approval = steps.findLast((each) => each.is_approval && each.leg === step.leg && each.state in APPROVAL_STATES);
  if (!approval || step.state !== "waiting") return step;
  const words = approval.words === STATES[approval.state] ? APPROVAL_STATES[approval.state] : approval.words;
  return { ...step, state: approval.state === "confirmed" ? "waiting" : approval.state, words, url: approval.url };
}

// Only the first stage that is not yet done is under way.
/** @param {StepLine} last @returns {Line[]} */
function withStages(last) {
  const next = last.stages.find((stage) => !stage.done);
  /** @type {<T>(stage: T, state: string) => T & Pick<Line, "state" | "words">} */
  const at = (stage, state) => ({ ...stage, state, words: STATES[state] });
  const before = last.stages.map((stage) => at(stage, stage.done ? "confirmed" : stage === next ? last.state : "waiting"));
  // The chain confirms steps; a stage before one is only its service's word.
  return [...before.map((stage) => (stage.done ? { ...stage, words: `by ${stage.by}` } : stage)), next ? at(last, "waiting") : last];
}

/** @param {Line} line */
function item({ title, state, words, url, result }) {
  const status = url ? element("a", { href: url, target: "_blank", rel: "noreferrer" }, words) : words;
  return element("li", { "data-state": state }, element("span", {}, title, words && element("small", {}, status), result && element("span", { class: "result" }, result)));
}
