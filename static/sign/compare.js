// What to compare while a wallet is asked to sign a message that has parts inside it.
// Taho prints such a part as "[object Object]", and shows only the fields around it.

import { byId, element, fill, show } from "../shared/dom.js";

/** @param {string} value */
const isAddress = (value) => /^0x[0-9a-f]{40}$/i.test(value);

/** @param {PlanView} view @param {AttemptView} attempt */
export function drawComparison(view, attempt) {
  const message = attempt && !attempt.filed && view.steps.find((step) => step.state === "asked")?.message;
  const rows = message?.message_hash && rowsOf(message);
  show("compare", rows);
  if (!rows) return;
  /** @param {string[]} row */
  const row = ([name, value]) => [element("dt", {}, name), element("dd", { class: value.startsWith("0x") && "address" }, value)];
  fill(byId("compare-rows"), ...rows.flatMap(row));
}

// Named as a wallet names them, since the person is to find them there.
/** @param {MessageView} message */
function rowsOf({ text, message_hash: hash }) {
  const { domain, ...rest } = JSON.parse(text);
  const [[type, fields]] = Object.entries(rest);
  if (!Object.values(fields).some((value) => typeof value === "object")) return null;
  return [
    ["Name", domain.name ?? "None"],
    ["Type", type],
    ...Object.entries(fields).filter(([, value]) => isAddress(value)),
    ["Message hash, on a hardware wallet", hash],
  ];
}
