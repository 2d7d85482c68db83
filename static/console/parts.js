// The small pieces that the console's sections share.

import { byId, element } from "../shared/dom.js";

export const soft = (...children) => element("p", { class: "soft" }, ...children);

export const badge = (tone, text) => element("span", { class: "badge", "data-tone": tone }, text);

export const gap = (text) => element("p", { class: "notice gap", "data-tone": "warn" }, text);

export const say = (words) => element("q", {}, words);

const toAsk = (lead, words) => soft(lead, say(words));

// A request for a plan, which the style sheet hides in read mode.
export const toDraft = (lead, words) => element("p", { class: "soft needs-write" }, lead, say(words));

export const empty = (text, words, suggest = toAsk) =>
  element("div", { class: "empty" }, element("p", {}, text), suggest("Ask your agent: ", words));

export const rows = (items) => items.length && element("ul", { class: "rows" }, ...items);

export const spread = (...children) => element("div", { class: "spread" }, ...children);

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function hashLink(hash, url) {
  const short = `${hash.slice(0, 8)}…${hash.slice(-6)}`;
  const link = url && { href: url, target: "_blank", rel: "noreferrer" };
  return element(url ? "a" : "span", { class: "address", title: hash, ...link }, short);
}

// A long list shows its start, and keeps the rest behind a fold.
export function folded(items, shown, rest = "older") {
  if (items.length <= shown + 1) return [rows(items)];
  const summary = element("summary", {}, `${items.length - shown} ${rest}`);
  return [rows(items.slice(0, shown)), element("details", { class: "older" }, summary, rows(items.slice(shown)))];
}

// Which page of a list is wanted. `load` fetches it, with `before` in the request.
export class Pager {
  // The last plan of each newer page.
  #passed = [];

  constructor(section, load) {
    Object.assign(this, { section, load });
  }

  get before() {
    return this.#passed.at(-1) ?? null;
  }

  // For the page that was given, which a slow answer can leave behind the one that is wanted.
  buttons({ before, older }) {
    const passed = this.#passed.slice(0, this.#passed.indexOf(before) + 1);
    const button = (label, to) => {
      const node = element("button", { type: "button", "data-before": to.at(-1) ?? "" }, label);
      node.addEventListener("click", () => this.#turn(to));
      return node;
    };
    const buttons = [before && button("Newer", passed.slice(0, -1)), older && button("Older", [...passed, older])];
    return (before || older) && element("div", { class: "pager" }, ...buttons);
  }

  async #turn(passed) {
    this.#passed = passed;
    await this.load();
    // The button that had the focus has gone with its page.
    const title = byId(`${this.section}-title`);
    title.tabIndex = -1;
    title.focus();
  }
}
