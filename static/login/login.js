// The login page: it shows who is asking, and a wallet's signature sends the browser back to them.

import { keepKey } from "../console/access.js";
import { linkSecret as token, Outage, post, Refusal } from "../shared/callback.js";
import { byId, element, fill, show, showNotice } from "../shared/dom.js";
import { explain } from "../wallets/errors.js";
import { drawWallets, listenForPicks, NO_WALLET_NOTICE, WAITING_HINT } from "../wallets/picker.js";
import { services } from "../wallets/services.js";
import { NotReady, Wallets } from "../wallets/wallets.js";

const HEX = /^0x([0-9a-fA-F]{2})*$/;
const ENDINGS = { link_expired: "This sign-in is over", no_access: "This sign-in does not work here" };
// The usual advice is to open the link in another browser, where this one would not work.
const NO_WALLET =
  services.walletconnect || services.base_account
    ? NO_WALLET_NOTICE
    : { ...NO_WALLET_NOTICE, text: "Unlock your wallet extension and reload. If it is in another browser, make that your default browser, and connect again from your app." };

const wallets = new Wallets(draw);
const state = { asker: null, notice: null, ended: false };

function draw() {
  show("request", state.asker && !state.ended);
  show("ending", !state.asker || state.ended);
  const [address] = wallets.accounts;
  show("signer", address);
  fill(byId("address"), address);
  drawWallets(wallets, true);
  showNotice("notice", state.notice ?? (wallets.missing ? NO_WALLET : null));
  byId("sign-in").disabled = !wallets.chosen || wallets.locked;
  fill(byId("sign-in"), wallets.locked ? "Check your wallet…" : "Sign in and connect");
  fill(byId("hint"), wallets.locked ? WAITING_HINT : "Your wallet signs a message, which is free. If you have an account here, use one of its wallets. Any other wallet starts a new account.");
}

function end(title, text) {
  state.ended = true;
  fill(byId("title"), title);
  fill(byId("ending"), text);
  byId("title").focus();
}

function describe(error) {
  if (error instanceof Refusal) return `${error.message} ${error.hint}`;
  return error instanceof Outage || error instanceof NotReady ? error.message : explain(error);
}

async function attempt(title, act) {
  state.notice = null;
  try {
    await act();
  } catch (error) {
    // A wallet may answer long after the person has declined.
    if (state.ended) return;
    if (error instanceof Refusal && error.code in ENDINGS) end(ENDINGS[error.code], describe(error));
    else if (state.asker) state.notice = { tone: "warn", title, text: describe(error) };
    else end(title, `${error.message} Reload the page to try again.`);
  }
  draw();
}

function goBack(title, url) {
  end(title, "Taking you back to the app…");
  location.replace(url);
}

async function look() {
  const { client, host, local } = (state.asker = await post("/api/login/view", { token }));
  fill(byId("host"), local ? "An app on this device " : host, local && element("span", { class: "address" }, `(${host})`));
  fill(byId("client"), `“${client}”`);
}

async function signIn() {
  wallets.locked = true;
  draw();
  try {
    await wallets.connect();
    const [address] = wallets.accounts;
    const { text } = await post("/api/login/message", { token, address, chain_id: wallets.chainId });
    const answer = await wallets.chosen.send({ text }, address);
    // A Safe that has signed on the chain answers with anything.
    const { url, key } = await post("/api/login/signed", { token, signature: HEX.test(answer) ? answer : "0x" });
    keepKey(key);
    goBack("You are signed in", url);
  } finally {
    wallets.locked = false;
  }
}

async function decline() {
  goBack("Nothing was shared", (await post("/api/login/decline", { token })).url);
}

byId("sign-in").addEventListener("click", () => attempt("You are not signed in", signIn));
byId("decline").addEventListener("click", () => attempt("The app was not told", decline));
listenForPicks(wallets);
wallets.discover();
await attempt("This sign-in could not be read", look);
