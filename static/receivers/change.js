// Having a wallet sign a change to its receivers, for the console and the signing page alike.

import { Outage, Refusal } from "../shared/callback.js";
import { clock, element, fill } from "../shared/dom.js";
import { forget, recall, remember } from "../shared/storage.js";
import { explain, isRejection } from "../wallets/errors.js";
import { noWalletNotice } from "../wallets/picker.js";
import { NotReady } from "../wallets/wallets.js";

const PENDING_KEY = "wetink:receiver-change:";
const COSIGNING_MS = 15_000;
const HEX = /^0x([0-9a-fA-F]{2})*$/;
const LOOK_UPS = ["rpc_unavailable", "service_unavailable", "read_failed"];
// After these the request is of no more use. After any other, it may still be signed.
const OVER = ["request_expired", "request_used", "unknown_request", "receiver_exists", "receiver_lookalike", "unknown_receiver"];

/** @param {string} words @param {() => unknown} act */
export function button(words, act, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, words);
  node.addEventListener("click", act);
  return node;
}

/** @param {string} tone @param {string} title @param {...Child} parts */
const notice = (tone, title, ...parts) => element("div", { class: "notice", "data-tone": tone }, element("strong", {}, title), ...parts);
/** @param {...Child} parts */
const line = (...parts) => element("p", {}, ...parts);
/** @param {...Child} parts */
const buttons = (...parts) => element("div", { class: "buttons" }, ...parts);
/** @param {ReceiverRequest} request */
const what = ({ action, label, chain_name: chain, address }) =>
  line(`${action === "save" ? "Save" : "Remove"} “${label}” on ${chain}: `, element("span", { class: "address whole" }, address));

/** @param {any} error */
function reason(error) {
  if (error instanceof Outage) return `${error.message} Try again.`;
  if (LOOK_UPS.includes(error?.code)) return "The network did not answer, so this could not be checked. Try again in a moment.";
  if (error instanceof Refusal) return `${error.message} ${error.hint}`;
  return error instanceof NotReady ? error.message : explain(error);
}

export class ReceiverChanges {
  #page;
  // A later change takes the screen from an earlier one, whose wallet may never answer.
  #turn = 0;
  #timer = 0;

  /** @param {ReceiverPage} page */
  constructor(page) {
    this.#page = page;
  }

  // A contract wallet's request outlives the tab, since its co-signers may take days.
  /** @param {(request: ReceiverRequest) => boolean} isOurs */
  resume(isOurs) {
    /** @type {PendingChange} */
    const pending = recall(PENDING_KEY).find(({ request }) => isOurs(request));
    if (pending) this.#handIn(++this.#turn, pending);
  }

  /** @param {() => Promise<ReceiverRequest>} ask */
  async start(ask) {
    const turn = ++this.#turn;
    const { wallets } = this.#page;
    const { title, text } = noWalletNotice(wallets);
    if (!wallets.chosen) return this.#show(turn, notice("warn", title, text));
    try {
      this.#show(turn, notice("ink", "Check your wallet", "It may ask to connect first."));
      await wallets.connect();
      const request = await ask();
      if (!request.caution) return await this.#sign(turn, request);
      const goOn = button("I have checked. Go on", () => this.#sign(turn, request));
      this.#show(turn, notice("warn", "Check this address first", line(request.caution), buttons(goOn)));
    } catch (error) {
      this.#show(turn, notice("warn", "Nothing was changed", reason(error)));
    }
  }

  /** @param {number} turn @param {ReceiverRequest} request */
  async #sign(turn, request) {
    const { wallets } = this.#page;
    const pending = { request, signature: "0x" };
    let problem;
    try {
      if (wallets.has(request.wallet)) await wallets.switchTo(request.chain);
      await wallets.require(request.wallet, request.chain, ["message"]);
      this.#show(turn, notice("ink", "Sign the message in your wallet", what(request), line("Check that it shows this address. Signing is free, and moves no money.")));
      // Some wallets answer only once every co-signer has signed, and some never do.
      if (request.slow) this.#keep(turn, pending);
      const answer = await wallets.chosen.send(/** @type {Handover} */ ({ typed_data: request.typed_data, text: request.text }), request.wallet, request.chain);
      if (HEX.test(answer)) pending.signature = answer;
    } catch (error) {
      if (!request.slow || isRejection(error) || error instanceof NotReady || !isKept(request)) {
        forget(keyOf(request));
        return this.#show(turn, notice("warn", "Nothing was changed", reason(error)));
      }
      problem = `${reason(error)} Its signers may still have the request, so this page keeps looking.`;
    }
    if (isKept(request)) this.#keep(turn, pending);
    await this.#handIn(turn, pending, problem);
  }

  /** @param {number} turn @param {PendingChange} pending */
  #keep(turn, pending) {
    remember(keyOf(pending.request), pending);
    if (turn !== this.#turn) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => turn === this.#turn && isKept(pending.request) && this.#handIn(turn, pending), COSIGNING_MS);
  }

  /** @param {number} turn @param {PendingChange} pending @param {string} [problem] */
  async #handIn(turn, pending, problem) {
    const { request, signature } = pending;
    let done;
    try {
      ({ done } = await this.#page.handIn(request.ticket, signature));
    } catch (error) {
      // A look that was under way when this tab's own answer went in has nothing to add.
      if (error?.code === "request_used" && request.slow && !isKept(request)) return;
      if (!request.slow || OVER.includes(error?.code)) {
        forget(keyOf(request));
        this.#show(turn, notice("warn", error instanceof Outage ? "It is not known whether this was changed" : "Nothing was changed", reason(error)));
        return this.#page.changed(null);
      }
      problem = reason(error);
    }
    if (done) {
      forget(keyOf(request));
      this.#show(turn, null);
      return this.#page.changed(request);
    }
    if (!isKept(request)) return;
    this.#keep(turn, pending);
    this.#showWaiting(turn, pending, problem);
  }

  /** @param {number} turn @param {PendingChange} pending @param {string} problem */
  #showWaiting(turn, pending, problem) {
    const { request } = pending;
    const pasted = element("input", { type: "text", autocomplete: "off", spellcheck: "false", placeholder: "0x…" });
    const look = () => {
      const typed = pasted.value.trim();
      if (!HEX.test(typed || "0x")) return this.#showWaiting(turn, pending, "A signature is 0x and then pairs of the characters 0 to 9 and a to f.");
      pending.signature = typed || pending.signature;
      return this.#handIn(turn, pending);
    };
    const giveUp = () => {
      forget(keyOf(request));
      this.#show(turn, null);
    };
    this.#show(
      turn,
      notice(
        problem ? "warn" : "ink",
        "Waiting for this wallet's signers",
        what(request),
        line(problem ?? `Nothing has changed yet. They have until ${clock(request.expires_at)}, and you can come back to this page in this browser.`),
        element("label", {}, "If your wallet's app shows the finished signature, paste it here", pasted),
        buttons(button("Check now", look), button("Stop waiting", giveUp)),
      ),
    );
  }

  /** @param {number} turn @param {Child} part */
  #show(turn, part) {
    if (turn === this.#turn) fill(this.#page.status, part);
  }
}

/** @param {ReceiverRequest} request */
const keyOf = (request) => `${PENDING_KEY}${request.ticket}`;
/** @param {ReceiverRequest} request */
const isKept = (request) => recall(keyOf(request)).length > 0;
