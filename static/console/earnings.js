// What was earned in a period, and the statement to download.

import { byId, element, show, showNotice } from "../shared/dom.js";
import { ask } from "./access.js";
import { line } from "./charts.js";
import { empty, gap, joined, rows, soft, spread } from "./parts.js";

const KEEP_FILE_MS = 60_000;

export const period = () => ({ since: byId("earnings-period").value });

export function drawEarnings(answer) {
  show("statement", answer.linked && !answer.no_vaults);
  if (answer.no_vaults) return [soft(answer.no_vaults)];
  if (!answer.linked) return [soft("Link a wallet to see what it has earned.")];
  const gaps = answer.gaps.length && gap(answer.gaps.join("\n"));
  if (!answer.positions.length) {
    return [gaps || empty("This wallet had nothing in a vault in this period.", "Where could my USDC earn the most?")];
  }
  return [
    element(
      "div",
      { class: "earned" },
      element("p", { class: "number" }, answer.earned),
      soft(answer.whole ? "after fees" : "counting only what could be read and priced: the real figure may be higher or lower"),
    ),
    gaps,
    element(
      "div",
      { class: "earnings-halves" },
      half("Earned so far", answer.earned_chart, answer.earned_lines),
      half("Value of your savings", answer.value_chart, answer.value_lines),
    ),
    rows(answer.positions.map(position)),
    soft(joined("Days are in UTC, and the charts are estimates between known prices", answer.sources.length && `Dollar prices: ${answer.sources.join(", ")}`)),
  ];
}

function half(title, points, lines) {
  const description = points.length && `${title}, from ${points[0].words} to ${points.at(-1).words}`;
  const pair = ([label, words]) => element("div", {}, element("dt", {}, label), element("dd", {}, words));
  return element(
    "div",
    {},
    element("h3", {}, title),
    points.length > 1 && line(points, description, { noun: "figure", fromZero: true }),
    element("dl", { class: "pairs" }, ...lines.map(pair)),
  );
}

const position = ({ name, earned, detail }) =>
  element("li", {}, spread(element("span", {}, name), element("b", {}, earned)), soft(joined(...detail)));

async function download(button) {
  button.disabled = true;
  showNotice("statement-problem", null);
  try {
    const { name, text, gaps } = await ask("statement", { ...period(), layout: button.dataset.layout });
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
    if (gaps.length) showNotice("statement-problem", { tone: "warn", title: "The statement is not complete", text: gaps.join(" ") });
  } catch (error) {
    showNotice("statement-problem", { tone: "bad", title: "No statement was made", text: error.message });
  }
  button.disabled = false;
}

export function startEarnings(reload) {
  byId("earnings-period").addEventListener("change", () => {
    showNotice("statement-problem", null);
    reload();
  });
  for (const button of document.querySelectorAll("#statement button")) button.addEventListener("click", () => download(button));
}
