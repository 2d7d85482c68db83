// The walkthrough shows the parts for the chosen mode and client.

import { byId } from "../shared/dom.js";

function showChosen() {
  const mode = document.querySelector("[name=mode]:checked")?.value;
  // A hosted server's mode is not the reader's to choose.
  if (!mode) return;
  const client = byId("client").value;
  for (const part of document.querySelectorAll("[data-mode]")) {
    part.hidden = part.dataset.mode !== mode || (part.dataset.client ?? client) !== client;
  }
}

document.addEventListener("change", showChosen);
// Going back to the page restores the choices without a change.
window.addEventListener("pageshow", showChosen);
