// On the signing page of a plan that was reached through a group: its place, and the way on.

import { linkSecret, post } from "../shared/callback.js";
import { byId, element, fill, show } from "../shared/dom.js";
import { nextAfter, pageOf } from "./order.js";

const RETRY_MS = 3000;

/** @param {GroupView} view @param {string} group */
function draw({ members, done }, group) {
  const at = members.findIndex(({ token }) => token === linkSecret);
  if (at < 0) return;
  const next = nextAfter(members, at);
  const overview = `/group#${group}`;
  // A plan that is only being mined may still need its next step signed here.
  const over = !members[at].signable || members[at].stage === "blocked";
  fill(
    byId("trail"),
    element("a", { href: overview }, "All plans"),
    element("span", {}, `Plan ${at + 1} of ${members.length}${done ? ` · ${done} done` : ""}`),
    next && !over && element("a", { href: pageOf(next, group) }, "Skip for now"),
  );
  fill(byId("onward"), next ? `Next: ${next.title}` : "See all plans");
  byId("onward").setAttribute("href", next ? pageOf(next, group) : overview);
  show("trail", true);
  show("onward", over);
}

/** @param {string} group */
export function followGroup(group) {
  let latest = 0;
  let seen = "";
  async function refresh() {
    const mine = ++latest;
    try {
      const view = await post("/api/group/view", { token: group });
      if (mine === latest) draw(view, group);
    } catch (error) {
      if (error.code !== "unknown_link") setTimeout(() => mine === latest && refresh(), RETRY_MS);
    }
  }
  // The signing page follows the plan, so the group is asked about only when that has news.
  const sheet = document.querySelector("main");
  new MutationObserver(() => {
    const now = `${sheet.dataset.status}:${byId("drift").dataset.drift}:${Boolean(sheet.querySelector("#warnings [data-tone=bad]"))}`;
    if (now !== seen) refresh();
    seen = now;
  }).observe(sheet, { attributeFilter: ["data-status"] });
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  refresh();
}
