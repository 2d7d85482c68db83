// Building the page from data. Strings only ever become text nodes, never markup.

/** @type {(id: string) => Part} */
export const byId = (id) => document.getElementById(id);

/** @param {string} time */
export const clock = (time) =>
  new Date(time).toLocaleString([], { weekday: "short", day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });

// Wetink's sentences give times in UTC, as the agent reads them.
/** @param {string} text */
export const inLocalTime = (text) => text?.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, clock);

/** @type {(tag: string, attributes?: object, ...children: Child[]) => Part} */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(.../** @type {Node[]} */ (children.filter(Boolean)));
  return node;
}

// An unchanged part is left alone, so that a refresh keeps focus and is not read out again.
/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  const next = element("div", {}, ...children).childNodes;
  const same =
    next.length === parent.childNodes.length &&
    [...next].every((node, index) => node.isEqualNode(parent.childNodes[index]));
  if (!same) parent.replaceChildren(...next);
}

/** @param {string} id @param {unknown} shown */
export function show(id, shown) {
  byId(id).hidden = !shown;
}

/** @param {string} id @param {Notice | false | ""} notice */
export function showNotice(id, notice) {
  show(id, notice);
  if (!notice) return;
  byId(id).dataset.tone = notice.tone;
  const detail = notice.detail && element("details", {}, element("summary", {}, "Details"), notice.detail);
  // A reader who has opened it keeps it open through a refresh.
  if (detail) detail.open = Boolean(byId(id).querySelector("details")?.open);
  fill(byId(id), element("strong", {}, notice.title), ...withCommands(inLocalTime(notice.text)), detail);
}

// A message names a command as `wetink …`. Here it is spelt so that it runs when pasted.
// Only these few, since a message may quote a stranger's words.
/** @param {string} text */
export function withCommands(text) {
  const wetink = document.querySelector("meta[name=wetink-command]")?.getAttribute("content") ?? "wetink";
  const parts = (text ?? "").split(/`wetink (check|connect|open|policy|policy reset|receivers add|receivers list|service)`/);
  return parts.map((part, index) => (index % 2 ? element("code", { class: "address" }, `${wetink} ${part}`) : part));
}

/** @param {Part} button @param {Part} source */
export function copyOnClick(button, source) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.value ?? source.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Select the text and copy it";
    }
    setTimeout(() => (button.textContent = label), 3000);
  });
}
