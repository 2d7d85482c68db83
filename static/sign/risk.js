// The risks of the vault that the money goes into. What is grave stands outside the fold.

import { byId, element, fill, show } from "../shared/dom.js";

/** @type {RiskWords} */
export const UNREAD = { title: "The vault's risks could not be read. Reload to try again.", alerts: [], lines: [] };

/** @param {State} state */
export function drawRisk({ view, risk }) {
  const shown = risk && (view?.signable || view?.signs_later);
  show("risk", shown);
  const alerts = shown ? risk.alerts : [];
  fill(byId("risk-alerts"), ...alerts.map(({ title, text }) => element("div", { class: "notice", "data-tone": "bad" }, element("strong", {}, title), text)));
  if (!shown) return;
  fill(byId("risk-title"), risk.title);
  fill(byId("risk-lines"), ...risk.lines.flatMap(line));
}

/** @param {RiskLine} line */
const line = ({ label, text, address, detail }) => [
  element("dt", {}, label),
  element("dd", {}, text),
  address && element("dd", { class: "address" }, address),
  detail && element("dd", { class: "detail" }, detail),
];
