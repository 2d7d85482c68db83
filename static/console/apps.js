// The apps that have signed in to this account, and disconnecting one.

import { element, showNotice } from "../shared/dom.js";
import { ask, goOnWith } from "./access.js";
import { joined, moment, rows, soft, spread } from "./parts.js";

export const drawApps = ({ apps }) => [rows(apps.map(row)) || soft("No app is connected.")];

function row({ id, client, host, local, wallet, connected_at: connected, ends_at: ends }) {
  const where = local ? "An app on the device where you signed in" : host;
  const button = element("button", { type: "button", "aria-label": `Disconnect: ${where}, “${client}”` }, "Disconnect");
  button.addEventListener("click", () => confirm(`Disconnect “${client}”? It will have to ask you to sign in again.`) && disconnect(id));
  return element(
    "li",
    { "data-app": id },
    spread(element("h3", {}, where), soft(joined(`Connected ${moment(connected)}`, `ends by ${moment(ends)}`))),
    element("p", {}, `It calls itself “${client}”.`),
    soft("Signed in with ", element("span", { class: "address" }, wallet)),
    element("div", { class: "actions" }, button),
  );
}

async function disconnect(id) {
  try {
    goOnWith((await ask("apps/disconnect", { id })).key, "The app is disconnected");
  } catch (error) {
    showNotice("apps-refusal", { tone: "bad", title: "It may still be connected", text: `${error.message} ${error.hint ?? "Try again."}` });
  }
}
