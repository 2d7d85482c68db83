// The connect page where people sign in. The new wallet's signature is kept only here, until a
// wallet of the account has signed too.

import { hasKey } from "../console/access.js";
import { linkSecret as nonce, Outage, post, Refusal } from "../shared/callback.js";
import { byId, element, fill, show, showNotice } from "../shared/dom.js";
import { explain } from "../wallets/errors.js";
import { EVM } from "../wallets/families.js";
import { drawWallets, listenForPicks, noWalletNotice, WAITING_HINT } from "../wallets/picker.js";
import { NotReady, Wallets } from "../wallets/wallets.js";

const FOLLOW_MS = 3000;
const NEW_LINK = "Ask your agent for a new link, or start from your console.";
const HEX = /^0x([0-9a-fA-F]{2})*$/;

const wallets = new Wallets(draw);
const state = { link: null, signed: null, notice: null, ended: false };

const isMember = (address) => state.link.members.some((each) => EVM.plain(each) === EVM.plain(address));

function draw() {
  const { link, signed, notice, ended } = state;
  show("controls", link && !ended);
  show("to-console", ended && hasKey());
  if (!link || ended) return;
  byId("new-turn").ariaCurrent = signed ? null : "step";
  byId("member-turn").ariaCurrent = signed ? "step" : null;
  fill(byId("naming"), `${signed ? "It has signed, and will" : "It will"} be called “${link.name}”.`);
  fill(byId("new-address"), signed?.address ?? wallets.accounts.find((each) => !isMember(each)));
  fill(byId("members"), ...link.members.map((each) => element("p", { class: "address" }, each)));
  drawWallets(wallets, true);
  showNotice("notice", notice ?? (wallets.missing ? noWalletNotice(wallets) : null));
  byId("sign").disabled = !wallets.chosen || wallets.locked;
  fill(byId("sign"), wallets.locked ? "Check your wallet…" : signed ? "Approve" : "Sign with the new wallet");
  const mustSwitch = signed ? !wallets.accounts.some(isMember) : wallets.accounts.length > 0 && wallets.accounts.every(isMember);
  const hint = wallets.locked ? WAITING_HINT : mustSwitch && "First switch account in your wallet, or choose another wallet above.";
  show("hint", hint);
  fill(byId("hint"), hint);
  show("again", signed && !wallets.locked);
}

function end(eyebrow, title, ...text) {
  if (state.ended) return;
  state.ended = true;
  fill(byId("eyebrow"), eyebrow);
  fill(byId("title"), title);
  fill(byId("lede"), ...text);
  byId("title").focus();
}

function settle(link) {
  if (link.outcome === "expired") {
    end("Nothing was added", "This link has expired", `It lasts ten minutes. ${NEW_LINK}`);
  } else if (link.outcome === "connected") {
    const address = element("span", { class: "address" }, link.address);
    end("Added", `“${link.name}” is in the account`, "Its address is ", address, ". You can close this tab.");
  } else {
    state.link = link;
    wallets.use(state.signed ? EVM.name : link.family);
  }
  draw();
}

async function look() {
  try {
    settle(await post("/api/connect/view", { nonce }));
  } catch (error) {
    if (error.code === "unknown_link") end("Nothing was added", "This link does not work", `It is damaged or too old. ${NEW_LINK}`);
    draw();
  }
}

// `wanted` picks among the accounts that the wallet shows, and `request` gives the body that asks for its text.
async function signature(wanted, request) {
  await wallets.connect();
  const address = wallets.accounts.find(wanted) ?? wallets.accounts[0];
  // Only the EVM has several chains. Wetink knows another family's.
  const signer = { address, chain_id: wallets.chosen.family === EVM ? wallets.chainId : 1 };
  const { text, chain } = await post("/api/connect/message", { nonce, ...request(signer) });
  const answer = await wallets.chosen.send({ text }, address, chain);
  // A Safe that has signed on the chain answers with anything.
  return { ...signer, signature: HEX.test(answer) ? answer : "0x" };
}

async function takeTurn() {
  const { signed } = state;
  if (signed) {
    const member = await signature(isMember, (signer) => ({ new: signed, member: signer }));
    return settle(await post("/api/connect/join", { nonce, new: signed, member }));
  }
  const isNew = (address) => !isMember(address);
  const fresh = await signature(isNew, (signer) => ({ new: signer }));
  // So that the person does not change wallets for a signature that will not do.
  await post("/api/connect/message", { nonce, new: fresh, member: { address: state.link.members[0], chain_id: 1 } });
  state.signed = fresh;
  wallets.use(EVM.name);
}

byId("sign").addEventListener("click", async () => {
  state.notice = null;
  wallets.locked = true;
  draw();
  try {
    await takeTurn();
  } catch (error) {
    const own = error instanceof Outage || error instanceof NotReady;
    const text = error instanceof Refusal ? `${error.message} ${error.hint}` : own ? error.message : explain(error);
    state.notice = { tone: "warn", title: "The wallet has not been added", text };
    await look();
  }
  wallets.locked = false;
  draw();
});
byId("again").addEventListener("click", () => {
  Object.assign(state, { signed: null, notice: null });
  settle(state.link);
});
listenForPicks(wallets);
wallets.use(null);
wallets.discover();
await look();
setInterval(() => document.hidden || state.ended || look(), FOLLOW_MS);
