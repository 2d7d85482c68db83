// The signing page's start, and what each of its buttons does.

import { linkSecret as token, post } from "../shared/callback.js";
import { byId, copyOnClick } from "../shared/dom.js";
import { listenForPicks } from "../wallets/picker.js";
import { answeredLate, exportFile, noticeOf, sign } from "./ask.js";
import { blocking, canExport, canSign } from "./controls.js";
import { draw, nextPause, nextView, refresh, state, wallets } from "./follow.js";
import { download, listenForSafe } from "./safe.js";

// The next view says these better, and stops saying them once they are over.
const OVER = ["plan_finished", "plan_halted", "plan_settling"];
const SHOWN_BY_VIEW = ["attempt_open", ...OVER];
const STOP_IN_WALLET = {
  tone: "warn",
  title: "Your wallet has been asked for the next step",
  text: "Reject it there, then stop here. If your wallet shows no request, see below.",
};

// Every step of a click keeps to the bounds that were on the screen when it was made.
/** @param {Act} act */
async function click(act) {
  const { terms, figures, next_step: step } = state.view;
  const run = (state.run = { figures });
  state.notice = null;
  try {
    await act(run, step, terms);
  } catch (error) {
    if (state.run === run) state.notice = SHOWN_BY_VIEW.includes(error?.code) ? null : noticeOf(error);
  }
  if (state.run === run) state.run = null;
  if (!state.run) {
    refresh();
    await nextView();
    restoreFocus();
  }
}

// A disabled button drops the keyboard's focus, and on a phone the outcome is off the screen.
function restoreFocus() {
  if (state.run || ![document.body, byId("sign"), byId("export")].some((each) => each === document.activeElement)) return;
  if (!byId("cosigning").hidden) byId("cosigning").focus();
  else if (canSign(state, wallets)) byId("sign").focus();
  else if (!state.view.signable) byId("title").focus();
}

/** @param {string[]} released */
async function decline(released) {
  try {
    await post("/api/sign/cancel", { token, released });
    state.run = null;
  } catch (error) {
    const asked = error.code === "attempt_open" && !released.length && blocking(state).at(-1);
    if (asked) {
      byId("stuck").open = true;
      state.notice = { ...STOP_IN_WALLET, attempt: asked.id };
    } else if (!OVER.includes(error.code)) {
      state.notice = noticeOf(error, "It was not declined");
    }
  }
  refresh();
}

/** @param {Function} change */
function consent(change) {
  change();
  state.notice = null;
  draw();
  refresh();
}

byId("sign").addEventListener("click", () => canSign(state, wallets) && click(sign));
byId("export").addEventListener("click", () => canExport(state) && click(exportFile));
byId("download").addEventListener("click", () => {
  const { id, cosigning } = blocking(state).at(-1);
  download(state.view.plan_id, id, cosigning.file);
});
byId("hours").addEventListener("change", refresh);
byId("accept").addEventListener("click", () => consent(() => (state.accepted = state.view.offer)));
byId("release").addEventListener("click", () =>
  consent(() => {
    for (const attempt of state.view.attempts) state.released.set(attempt.id, attempt.release_key);
    state.run = null;
    byId("stuck").open = false;
  }),
);
byId("warnings").addEventListener("change", ({ target }) => {
  const { checked, value } = /** @type {Part} */ (target);
  state.ticked[checked ? "add" : "delete"](value);
  draw();
});
byId("decline").addEventListener("click", () => decline([...state.released.values()]));
byId("put-away").addEventListener("click", () => decline(state.view.attempts.map((attempt) => attempt.release_key)));
document.addEventListener("visibilitychange", () => !document.hidden && state.view && nextPause() && refresh());
copyOnClick(byId("copy"), byId("hashes"));
copyOnClick(byId("copy-summary"), byId("summary"));
listenForPicks(wallets);
listenForSafe(() => state.view.owner, draw);
wallets.onLateAnswer = answeredLate;
wallets.discover();
refresh();
