// A group's overview: each plan's state, and the way to the next one that needs a signature.

import { linkSecret as token, OUTAGE_NOTICE, post, Refusal } from "../shared/callback.js";
import { byId, element, fill, inLocalTime, show, showNotice } from "../shared/dom.js";
import { nextAfter, pageOf } from "./order.js";

const REFRESH_MS = 3000;
const KEPT = "Your wallet has been asked for them, or they are already on their way. If your wallet still shows a request, reject it there.";

/** @type {number} */
let timer;
let latest = 0;
let drawn = false;

/** @param {MemberView} member */
function row(member) {
  const { title, stage, state, tone, chain, usd, summary, notes } = member;
  const verb = stage === "rejected" ? "Try again" : stage === "to_sign" && member.signable ? "Review and sign" : "See the details";
  return element(
    "li",
    { "data-stage": stage, "data-tone": tone },
    element("h2", {}, title),
    element("p", { class: "standing" }, element("span", { class: "state" }, state), [usd, chain && `on ${chain}`].filter(Boolean).join(" ")),
    summary && element("p", { class: "summary" }, summary),
    ...notes.map((note) => element("p", {}, inLocalTime(note))),
    member.token && element("a", { href: pageOf(member, token), "aria-label": `${verb}: ${title}` }, verb),
  );
}

/** @param {GroupView} view */
function draw(view) {
  const { members } = view;
  const next = nextAfter(members);
  fill(byId("title"), view.title);
  fill(byId("network"), "Play money");
  show("network", view.play_money);
  showNotice("outcome", view.outcome);
  showNotice("problem", view.problem && { tone: "warn", title: "Still checking", text: view.problem });
  fill(byId("totals"), ...view.totals.map(([label, sum]) => element("div", {}, element("dt", {}, label), element("dd", {}, sum))));
  fill(byId("members"), ...members.map(row));
  fill(byId("owner-name"), view.owner_name && `“${view.owner_name}”`);
  fill(byId("owner"), view.owner);
  if (next) {
    const untouched = members.every(({ stage }) => stage === "to_sign");
    fill(byId("next"), untouched ? "Review the first plan" : `Go on with plan ${members.indexOf(next) + 1} of ${members.length}`);
    byId("next").setAttribute("href", pageOf(next, token));
  }
  show("next", next);
  show("lede", next);
  show("decline", members.some(({ signable }) => signable));
  show("group", true);
  drawn = true;
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++latest;
  let view, failure;
  try {
    view = await post("/api/group/view", { token });
  } catch (error) {
    failure = error;
  }
  if (mine !== latest) return;
  if (failure?.code === "unknown_link" && !drawn) {
    fill(byId("eyebrow"), "Nothing to sign");
    fill(byId("title"), "This link does not work");
    return showNotice("outcome", { tone: "bad", title: failure.message, text: failure.hint });
  }
  if (view) draw(view);
  else showNotice("problem", failure instanceof Refusal ? { tone: "warn", title: "This list may be behind", text: failure.message } : OUTAGE_NOTICE);
  if (!view || view.watched) timer = setTimeout(() => document.hidden || refresh(), REFRESH_MS);
}

async function decline() {
  try {
    const { kept } = await post("/api/group/cancel", { token });
    showNotice("notice", kept > 0 && { tone: "warn", title: "Some plans could not be declined", text: KEPT });
  } catch (error) {
    showNotice("notice", { tone: "warn", title: "They were not declined", text: error.message });
  }
  refresh();
}

byId("decline").addEventListener("click", decline);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("pageshow", refresh);
