// The console's conduct: get in, then keep each section fresh on its own, so none waits for another.

import { linkSecret, Outage, OUTAGE_NOTICE } from "../shared/callback.js";
import { byId, clock, element, fill, show, showNotice } from "../shared/dom.js";
import { ask, enter, hasKey } from "./access.js";
import { drawApps } from "./apps.js";
import { drawEarnings, period, startEarnings } from "./earnings.js";
import { drawCharts, drawHistory, drawPositions, drawWallet } from "./holdings.js";
import { gap, Pager } from "./parts.js";
import { drawSigned, drawWaiting } from "./plans.js";
import { startReceivers } from "./receivers.js";
import { adoptWallets, adoptWorth, startWallets } from "./wallets.js";
import { startWatches } from "./watches.js";

const PLANS_MS = 2000;
const CHAIN_MS = 60_000;
const RETRY_MS = 5000;
const CHARTS_MS = 10 * 60_000;

// What each vault's charts were last drawn from: {answer, until}, by chain and address.
const charts = new Map();
const drawn = new Map();
// Each venue's module, by the feed of its section.
const venues = new Map();
let holdings;
let locked = false;

class Feed {
  #timer;
  #latest = 0;
  #readAt;

  constructor(route, sections, everyMs, adopt, question) {
    Object.assign(this, { route, sections, everyMs, adopt, question });
    this.pager = new Pager(route, () => this.load());
  }

  // What was read for one wallet must not stand under another's address, whatever fails next.
  forget() {
    this.#readAt = undefined;
    for (const name of this.sections.filter(byId)) {
      drawn.delete(name);
      showNotice(`${name}-problem`, null);
      fill(byId(`${name}-body`), element("p", { class: "loading" }, "Reading…"));
      show(`${name}-body`, true);
    }
  }

  async load() {
    clearTimeout(this.#timer);
    const mine = ++this.#latest;
    const question = this.question?.() ?? (this.pager.before && { before: this.pager.before });
    const answer = await ask(this.route, question).catch((error) => error);
    if (locked || mine !== this.#latest) return;
    if (answer.code === "no_access") return lock();
    const failed = answer instanceof Error;
    if (!failed) {
      this.#readAt = Date.now();
      this.adopt(answer);
    }
    for (const name of this.sections) {
      showNotice(`${name}-problem`, failed && this.#problem(answer));
      show(`${name}-body`, this.#readAt);
      byId(name).removeAttribute("aria-busy");
    }
    if (this === waiting) showNotice("outage", answer instanceof Outage && OUTAGE_NOTICE);
    const pause = failed ? Math.min(RETRY_MS, this.everyMs) : this.everyMs;
    this.#timer = setTimeout(() => document.hidden || this.load(), pause);
  }

  #problem(error) {
    const title = this.#readAt ? `Last read ${clock(this.#readAt)}` : "This could not be read";
    return { tone: "warn", title, text: error.message };
  }
}

// Unchanged data is not drawn again, and an open fold stays open when it is.
function draw(name, data, drawing) {
  const body = byId(`${name}-body`);
  if (drawn.get(name) === JSON.stringify(data)) return;
  drawn.set(name, JSON.stringify(data));
  const open = Boolean(body.querySelector("details[open]"));
  fill(body, ...drawing(data));
  body.querySelector("details")?.toggleAttribute("open", open);
}

function whenChanged(act) {
  let last;
  return (value) => {
    if (last !== undefined && last !== value) act();
    last = value;
  };
}

function readChainAgain() {
  for (const feed of [positions, earned, past, ...venues.keys()]) feed.load();
}

const noteOwner = whenChanged(() => {
  holdings = undefined;
  for (const feed of [positions, earned, past, ...venues.keys()]) feed.forget();
  for (const venue of venues.values()) venue.adopt(null);
  readChainAgain();
});
const noteLinked = whenChanged(() => positions.load());
const noteMined = whenChanged(readChainAgain);

const waiting = new Feed("waiting", ["waiting"], PLANS_MS, (answer) => {
  const [shown, several] = [adoptWallets(answer), answer.wallets.length > 1];
  fill(byId("owner"), !several && (answer.owner ?? "No wallet is linked yet"));
  for (const each of document.querySelectorAll(".whose")) fill(each, several && `of “${shown.name}”`);
  show("start", !answer.owner);
  draw("waiting", answer, (page) => drawWaiting(page, waiting.pager));
  noteOwner(shown?.address ?? null);
  noteLinked(answer.wallets.map(({ address }) => address).sort().join());
  for (const template of document.querySelectorAll("template[data-section]")) {
    if (answer[template.dataset.section]) addVenueSection(template);
  }
});
const signed = new Feed("signed", ["signed"], PLANS_MS, (answer) => {
  draw("signed", answer, (page) => drawSigned(page, signed.pager));
  noteMined(answer.plans.flatMap(({ receipts }) => receipts.map(({ block }) => block)).filter(Boolean).join());
});
const positions = new Feed("positions", ["positions", "wallet"], CHAIN_MS, (answer) => {
  holdings = answer;
  adoptWorth(answer.wallets);
  drawHoldings();
  draw("wallet", answer, drawWallet);
  answer.positions.forEach(loadCharts);
});
const earned = new Feed("earnings", ["earnings"], CHARTS_MS, (answer) => draw("earnings", answer, drawEarnings), period);
const past = new Feed("history", ["history"], CHAIN_MS, (answer) => draw("history", answer, drawHistory));
const apps = byId("apps") && new Feed("apps", ["apps"], CHAIN_MS, (answer) => draw("apps", answer, drawApps));

// A venue's module exports EVERY_MS, start(reload), draw(answer) for the section's body, and
// adopt(answer or null) for the rest of it.
async function addVenueSection(template) {
  const { section, module } = template.dataset;
  const venue = await import(module);
  if (!template.isConnected) return;
  template.replaceWith(template.content);
  const feed = new Feed(section, [section], venue.EVERY_MS, (answer) => {
    draw(section, answer, venue.draw);
    venue.adopt(answer);
  });
  venues.set(feed, venue);
  venue.start(() => feed.load());
  feed.load();
}

const chartKey = ({ chain_id, vault }) => `${chain_id}:${vault}`;

function chartsOf(position) {
  const answer = charts.get(chartKey(position))?.answer;
  if (!answer) return [element("p", { class: "loading" }, "Reading the vault…")];
  return answer instanceof Error ? [gap(`No charts: ${answer.message}`)] : drawCharts(answer, position);
}

function drawHoldings() {
  fill(byId("positions-body"), ...drawPositions(holdings, chartsOf));
}

async function loadCharts(position) {
  const key = chartKey(position);
  if (charts.get(key)?.until > Date.now()) return;
  charts.set(key, { ...charts.get(key), until: Date.now() + CHARTS_MS });
  const answer = await ask("vault", { chain_id: position.chain_id, vault: position.vault }).catch((error) => error);
  const whole = !(answer instanceof Error) && !answer.gaps.length;
  charts.set(key, { answer, until: whole ? Date.now() + CHARTS_MS : 0 });
  if (!locked && holdings) drawHoldings();
}

function lock() {
  locked = true;
  byId("console")?.remove();
  show("locked", true);
}

async function revokeAccess() {
  try {
    await ask("revoke-access");
  } catch (error) {
    if (!locked) showNotice("access-problem", { tone: "bad", title: "The link may still work", text: `${error.message} Try again.` });
    return;
  }
  linkEnded("The old link is revoked", "Every browser is locked out until it comes by a new link.");
}

function linkEnded(title, text) {
  lock();
  showNotice("refusal", { tone: "good", title, text });
}

function loadAll() {
  if (locked) return;
  waiting.load();
  signed.load();
  apps?.load();
  readChainAgain();
}

if (linkSecret) {
  try {
    await enter(linkSecret);
    // The address bar is seen by others, and bookmarks are copied between computers.
    history.replaceState(null, "", "/");
  } catch (error) {
    showNotice("refusal", { tone: "bad", title: error.message, text: error.hint ?? "Reload the page to try again." });
  }
}
if (hasKey()) {
  show("console", true);
  byId("reload").addEventListener("click", () => {
    for (const each of charts.values()) each.until = 0;
    for (const section of document.querySelectorAll("section")) section.setAttribute("aria-busy", true);
    loadAll();
  });
  byId("revoke-access")?.addEventListener("click", revokeAccess);
  document.addEventListener("link-ended", ({ detail }) => linkEnded(detail, "That also ended the console's old link, so this browser needs a new one."));
  document.addEventListener("visibilitychange", () => document.hidden || loadAll());
  loadAll();
  startWallets(() => waiting.load());
  startEarnings(() => {
    earned.forget();
    earned.load();
  });
  startWatches();
  startReceivers();
} else {
  lock();
}
