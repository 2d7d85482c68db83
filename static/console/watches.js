// The console's watches, and the notices that they have given.

import { byId, element, fill, show, showNotice, withCommands } from "../shared/dom.js";
import { ask } from "./access.js";
import { badge, empty, folded, gap, joined, moment, rows, soft, spread } from "./parts.js";

const EVERY_MS = 5000;
const KINDS = { fired: ["ink", "Watch"], unchecked: ["warn", "Not checked"], checked_again: ["good", "Checked again"], changed: ["plain", "Changed"] };
const PLANS = {
  prepared: "Review and sign",
  awaiting_signature: "Review and sign",
  rejected: "Review and sign",
  partial: "Finish",
  halted: "See why it was stopped",
  expired: "It has expired",
  confirmed: "Done: see it",
};

let timer;
let drawn;
let latest = 0;

const short = (address) => `${address.slice(0, 6)}…${address.slice(-4)}`;

async function load() {
  clearTimeout(timer);
  const mine = ++latest;
  const answer = await ask("watches").catch((error) => error);
  if (mine !== latest || !byId("watches") || answer.code === "no_access") return;
  const failed = answer instanceof Error;
  showNotice("watches-stale", failed && { tone: "warn", title: "This could not be read", text: answer.message });
  if (!failed) draw(answer);
  timer = setTimeout(() => document.hidden || load(), EVERY_MS);
}

function draw({ watches, notices, watching }) {
  const situation = JSON.stringify([watches, notices, watching]);
  if (situation === drawn) return;
  drawn = situation;
  const [unread, read] = [notices.filter((each) => !each.read), notices.filter((each) => each.read)];
  const focused = document.activeElement?.dataset.act;
  const open = [...byId("watches-body").querySelectorAll("details")].map((each) => each.open);
  show("news", unread.length > 0);
  fill(byId("news-body"), rows(unread.map(notice)), button("Mark as read", "all", "read", { ids: unread.map(({ id }) => id) }));
  fill(
    byId("watches-body"),
    ...(watches.length ? folded(watches.map(watch), 8, "more") : [empty("Nothing is being watched.", "Tell me if my vault’s rate drops under 4%")]),
    watches.length && soft(...withCommands(watching)),
    read.length && element("details", { class: "older" }, element("summary", {}, "Earlier notices"), rows(read.map(notice))),
  );
  byId("watches-body").querySelectorAll("details").forEach((each, at) => (each.open = open[at]));
  [...document.querySelectorAll("[data-act]")].find((each) => each.dataset.act === focused)?.focus();
}

function button(label, of, route, body, question) {
  const node = element("button", { type: "button", "data-act": `${route}:${of}` }, label);
  node.addEventListener("click", async () => {
    if (question && !confirm(question)) return;
    const problem = `${node.closest("section").id}-problem`;
    node.disabled = true;
    showNotice(problem, null);
    await ask(`watches/${route}`, body).catch((error) => showNotice(problem, { tone: "warn", title: "Nothing was changed", text: error.message }));
    node.disabled = false;
    load();
  });
  return node;
}

function watch({ watch_id: id, summary, caveat, paused, ended, problem, owner, wallet, drafts, details, next_run: next, last_checked_at: checked, when }) {
  const state = paused ? badge("plain", ended ? "Ended" : "Paused") : problem ? badge("warn", "Cannot be checked") : badge("good", "On");
  const timing = next ? `next on ${moment(next)}` : checked ? `checked ${moment(checked)}` : when !== "schedule" && "not checked yet";
  return element(
    "li",
    { "data-watch": id },
    spread(element("h3", {}, summary), state),
    drafts && element("p", {}, `Drafts: ${drafts}`, ...details.map(([name, value]) => ` · ${name} ${value}`)),
    caveat && element("p", {}, caveat),
    problem && !paused && gap(problem),
    soft(joined(wallet ? `Wallet “${wallet}”` : `Wallet ${short(owner)}`, !paused && timing)),
    element(
      "div",
      { class: "actions" },
      button(paused ? "Resume" : "Pause", id, "pause", { id, paused: !paused }),
      button("Delete", id, "delete", { id }, `Delete this watch?\n\n${summary}`),
    ),
  );
}

function notice({ id, kind, at, owner, text, detail, unsent, plan, again }) {
  return element(
    "li",
    { "data-notice": kind },
    spread(soft(joined(moment(at), `wallet ${short(owner)}`)), badge(...KINDS[kind])),
    element("p", { class: "standing" }, text),
    plan && element("p", {}, plan.summary),
    detail && gap(detail),
    unsent.length && soft(`It could not be sent to ${unsent.join(", ")}`),
    (plan || again) && element("div", { class: "actions" }, plan && element("a", { href: plan.url }, PLANS[plan.status] ?? "Open the plan"), again && button("Draft it again", id, "draft", { id })),
  );
}

export function startWatches() {
  if (!byId("watches")) return;
  document.addEventListener("visibilitychange", () => document.hidden || load());
  byId("reload").addEventListener("click", load);
  load();
}
