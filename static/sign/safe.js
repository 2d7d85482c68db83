// A Safe's way in: the steps as a Transaction Builder file, and what to tell the co-signers.

import { byId, clock, element, fill, show, showNotice } from "../shared/dom.js";
import { recall, remember } from "../shared/storage.js";

// Long enough for the person to answer the browser's "save as".
const DOWNLOAD_MS = 60_000;
const ANOTHER_SAFE = {
  tone: "bad",
  title: "This plan is for another Safe",
  text: "Run in yours, its file could pay that one. Decline the plan, and check which wallets are linked in your console.",
};

/** @param {string} safe */
const ownKey = (safe) => `wetink:own-safe:${safe.toLowerCase()}`;
/** @param {string} safe */
const isOwn = (safe) => recall(ownKey(safe)).length > 0;
/** @param {string} attempt */
const exportKey = (attempt) => `wetink:exported:${attempt}`;

/** @param {string} planId @param {string} attempt @param {object} file */
export function download(planId, attempt, file) {
  remember(exportKey(attempt), true);
  const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 2)], { type: "application/json" }));
  element("a", { href, download: `wetink-${planId}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** @param {State} state @param {unknown} shown @param {boolean} enabled */
export function drawSafeOffer({ view, run }, shown, enabled) {
  show("safe", shown);
  if (!shown) return;
  const { threshold } = view.safe;
  fill(byId("safe-title"), `This account is a Safe${threshold > 1 ? ` that needs ${threshold} signatures` : ""}`);
  show("which-safe", !isOwn(view.owner));
  byId("hours").disabled = Boolean(run);
  byId("export").disabled = !(enabled && isOwn(view.owner));
}

// A file needs no wallet, so nothing else shows that the linked Safe is the one that will run it.
/** @param {() => string} owner @param {() => void} changed */
export function listenForSafe(owner, changed) {
  byId("own-safe").addEventListener("input", () => {
    // The Safe app copies an address with its network before it, as in "base:0x…".
    const pasted = /0x[0-9a-f]{40}/.exec(byId("own-safe").value.toLowerCase())?.[0];
    const same = pasted === owner().toLowerCase();
    if (same) remember(ownKey(pasted), true);
    showNotice("other-safe", pasted && !same && ANOTHER_SAFE);
    changed();
    if (same) byId("export").focus();
  });
}

/** @param {AttemptView} attempt */
export function drawCosigning(attempt) {
  show("cosigning", attempt);
  if (!attempt) return;
  const { summary, file } = attempt.cosigning;
  fill(byId("deadline"), attempt.dated ? `until ${clock(attempt.lapses_at)}` : "no deadline");
  fill(byId("summary"), summary);
  show("how-file", file);
  // Anyone with the link can export, so only the browser that agreed to a file offers it again.
  show("download", file && recall(exportKey(attempt.id)).length);
  show("how-wallet", !file);
}
