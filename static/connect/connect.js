// The connect page: nothing is shared until the person presses a button.

import { ask, hasKey } from "../console/access.js";
import { linkSecret, Outage, post, Refusal } from "../shared/callback.js";
import { byId, copyOnClick, element, fill, show, showNotice, withCommands } from "../shared/dom.js";
import { explain } from "../wallets/errors.js";
import { families, titles } from "../wallets/families.js";
import { drawWallets, listenForPicks, noWalletNotice, offerOtherHost, WAITING_HINT } from "../wallets/picker.js";
import { services } from "../wallets/services.js";
import { NotReady, Wallets } from "../wallets/wallets.js";

const FOLLOW_MS = 3000;
// A hosted server's visitors have no terminal on it.
const LOCAL = Boolean(document.querySelector("meta[name=wetink-command]"));
const NEW_LINK = `Ask your agent for a new link${LOCAL ? ", or run `wetink open` in a terminal and start from there" : ""}.`;
const TO_CHANGE =
  "Wetink has the address below. To link another, ask your agent for a new link" +
  `${LOCAL ? ", or run `wetink connect` in a terminal with the new address after it, adding --name and a name if you want to keep this one" : ""}.`;

const wallets = new Wallets(draw);
// `offered` is the address that this tab last posted, and `unshared` one that Wetink did not hear.
const state = { ending: null, notice: null, offered: null, unshared: null, name: null, replaces: [], renamedFrom: null };
let nonce = linkSecret;
let typingOffered = false;

const plain = (address) => [...families.values()].find((family) => family.isAddress(address))?.plain(address) ?? address;

function draw() {
  const { ending, notice, unshared } = state;
  const address = ending ? ending.address : wallets.accounts[0];
  byId("address").textContent = address ?? "";
  show("address", address);
  show("controls", !ending);
  show("to-console", ending && hasKey());
  show("by-hand", !ending && unshared);
  // A name has no character that a shell reads inside double quotes.
  byId("command").textContent = `${byId("command").dataset.before} ${unshared}${state.name ? ` --name "${state.name}"` : ""}`;
  drawNaming(address);
  drawCaution(address);
  drawWallets(wallets, true);
  offerOtherHost(wallets, true);
  showNotice("notice", notice ?? (wallets.missing ? noWalletNotice(wallets) : null));
  byId("share").disabled = !wallets.chosen || wallets.locked;
  byId("share").textContent = wallets.locked ? "Check your wallet…" : "Share my address";
  show("hint", wallets.locked);
  fill(byId("hint"), wallets.locked && WAITING_HINT);
  // Once, so that it stays shut if the person shuts it.
  if (!typingOffered && (wallets.missing || wallets.locked)) typingOffered = byId("typing").open = true;
}

// An address of any listed family can be typed, so each is spoken for until there is an address.
function drawCaution(address) {
  const meant = wallets.families.filter((family) => !address || byId("typing").open || family.isAddress(address));
  const text = meant.flatMap(({ name }) => services.cautions?.[name] ?? []).join(" ");
  showNotice("caution", text && { tone: "warn", title: "Not yet tried", text });
}

function drawNaming(offered) {
  const { ending, name, replaces, renamedFrom } = state;
  const forgets = ending ? [] : replaces.filter(({ address }) => plain(address) !== plain(offered));
  const kind = (family) => (wallets.families.length > 1 ? `${titles[family]} ` : "");
  show("naming", (name && (!ending || ending.address)) || forgets.length);
  fill(
    byId("naming"),
    name && (ending ? `It is linked as “${name}”. ` : `It will be linked as “${name}”. `),
    // An extension offers the account that it is on, which is easily the one that is linked already.
    renamedFrom && `This address was linked already, as “${renamedFrom}”, so it was renamed and no wallet was added. If you meant another, switch account in your wallet and link that.`,
    ...forgets.flatMap((each) => [`A new ${kind(each.family)}address takes the place of the wallet now called “${each.name}”: `, element("span", { class: "address" }, each.address), " "]),
  );
}

function end(title, text, address) {
  const isNews = byId("title").textContent !== title || state.ending?.address !== address;
  state.ending = { address };
  byId("eyebrow").textContent = address ? "Shared" : "Nothing was shared";
  byId("title").textContent = title;
  fill(byId("lede"), ...withCommands(text));
  draw();
  if (isNews) byId("title").focus();
}

// The address is the one that Wetink has now, which need not have come from this tab.
function settle({ outcome, address, name, family, replaces }) {
  Object.assign(state, { name, replaces });
  if (!state.ending && family && services.families) fill(byId("title"), `Share your ${titles[family]} wallet's address`);
  wallets.use(family);
  if (outcome === "expired") {
    end("This link has expired", `A connect link lasts ten minutes. ${NEW_LINK}`);
  } else if (outcome === "connected" && plain(address) === plain(state.offered)) {
    end("Wetink has your address", "You can close this tab and go back to where you were.", address);
  } else if (outcome === "connected") {
    end("This link has been used", TO_CHANGE, address);
  } else {
    drawNaming(wallets.accounts[0]);
  }
}

async function look() {
  try {
    settle(await post("/api/connect/view", { nonce }));
  } catch (error) {
    if (error.code === "unknown_link" && !state.ending) end("This link does not work", `${error.message} ${NEW_LINK}`);
  }
}

async function share(getAddress) {
  Object.assign(state, { notice: null, unshared: null });
  try {
    const address = await getAddress();
    // A wallet may answer long after an address was typed.
    if (state.ending) return;
    state.offered = address;
    const answer = await post("/api/connect/share", { nonce, address });
    state.renamedFrom = answer.renamed_from;
    settle(answer);
  } catch (error) {
    const fromWetink = error instanceof Outage || error instanceof Refusal;
    if (error instanceof Outage || error.status >= 500) state.unshared = state.offered;
    const text = fromWetink || error instanceof NotReady ? error.message : explain(error);
    state.notice = { tone: "warn", title: "Your address was not shared", text };
    if (error instanceof Refusal) await look();
  }
  draw();
}

// It may end up in a command for a terminal, so it must be an address and nothing more.
function checked(address, allowed, otherwise) {
  if (!allowed.some((family) => family.isAddress(address))) throw new NotReady(otherwise);
  return address;
}

async function askWallet() {
  wallets.locked = true;
  draw();
  try {
    await wallets.connect();
  } finally {
    wallets.locked = false;
  }
  const { family } = wallets.chosen;
  return checked(wallets.accounts[0], [family], `The wallet gave no ${titles[family.name]} address.`);
}

function readTyped() {
  const spellings = wallets.families.map(({ spelling }) => spelling).join(" ");
  return checked(byId("typed").value.trim(), wallets.families, `${spellings} Copy the whole of it from your wallet.`);
}

// With no link of its own, the page gets one on the strength of this browser's access to the console.
async function getLink() {
  try {
    const answer = await ask("connect");
    if (answer.owner) return end("A wallet is already linked", TO_CHANGE, answer.owner);
    nonce = answer.nonce;
    history.replaceState(null, "", `#${nonce}`);
  } catch (error) {
    end("This page opens with a link", error.code === "no_access" ? NEW_LINK : `${error.message} Reload the page to try again.`);
  }
}

byId("share").addEventListener("click", () => share(askWallet));
byId("typed-form").addEventListener("submit", (event) => {
  event.preventDefault();
  share(readTyped);
});
byId("typing").addEventListener("toggle", draw);
copyOnClick(byId("copy"), byId("command"));
if (!nonce) await getLink();
if (nonce) {
  listenForPicks(wallets);
  wallets.use(null);
  wallets.discover();
  await look();
  // Another tab, the agent or the terminal may link a wallet at any time, even after this one has.
  setInterval(() => document.hidden || (state.ending && !state.ending.address) || look(), FOLLOW_MS);
}
draw();
