// The console's receivers: each wallet's own, the terminal's, and the form that saves one.

import { button, ReceiverChanges } from "../receivers/change.js";
import { byId, element, fill, show, showNotice } from "../shared/dom.js";
import { drawWallets, listenForPicks, offerOtherHost } from "../wallets/picker.js";
import { Wallets } from "../wallets/wallets.js";
import { ask } from "./access.js";
import { badge, gap, joined, rows, soft } from "./parts.js";

const EVERY_MS = 5000;
const TERMINAL_ONLY = "This server pays only the receivers that its operator saved in a terminal, so those that a wallet signs for cannot be paid.";

const wallets = new Wallets(drawPicker);
let changes, listing, timer, discovery;
let latest = 0;

export function startReceivers() {
  if (!byId("receivers")) return;
  changes = new ReceiverChanges({ wallets, status: byId("receiver-status"), handIn: (ticket, signature) => ask("receivers/signed", { ticket, signature }), changed });
  for (const [id, event] of [["receiver-add", "toggle"], ["receiver-wallet", "change"]]) {
    byId(id).addEventListener(event, () => byId("receiver-add").open && findWallets(byId("receiver-wallet").value));
  }
  byId("receiver-form").addEventListener("submit", save);
  byId("reload").addEventListener("click", load);
  document.addEventListener("visibilitychange", () => document.hidden || load());
  listenForPicks(wallets);
  load();
}

async function load() {
  clearTimeout(timer);
  const mine = ++latest;
  const answer = await ask("receivers").catch((error) => error);
  // The console takes its sections away when it locks.
  if (mine !== latest || !byId("receivers")) return;
  const failed = answer instanceof Error;
  showNotice("receivers-problem", failed && { tone: "warn", title: listing ? "This may be out of date" : "This could not be read", text: answer.message });
  show("receivers-body", listing || !failed);
  if (!failed && JSON.stringify(answer) !== JSON.stringify(listing)) {
    if (!listing) changes.resume(({ wallet }) => answer.wallets.some(({ address }) => address === wallet));
    draw((listing = answer));
  }
  timer = setTimeout(() => document.hidden || load(), EVERY_MS);
}

function draw({ wallets: linked, terminal, chains, stopped, terminal_only: terminalOnly }) {
  const own = linked.flatMap((wallet) => [
    element("h3", {}, linked.length > 1 ? `For the wallet “${wallet.name}”` : "For this wallet", element("span", { class: "address soft" }, wallet.address)),
    rows(wallet.receivers.map((each) => row(each, wallet))) || soft("It has signed for no receiver."),
  ]);
  const shared = terminal.length ? [element("h3", {}, "For every wallet"), soft("These were saved in a terminal, and only a terminal can change them."), rows(terminal.map((each) => row(each)))] : [];
  // Not `fill`: two wallets' buttons can look the same, and each must keep its own action.
  byId("receivers-body").replaceChildren(...[terminalOnly && gap(TERMINAL_ONLY), ...stopped.map(stoppedPlan), !linked.length && soft("Link a wallet to save a receiver for it."), ...own, ...shared].filter(Boolean));
  show("receiver-add", linked.length && !terminalOnly);
  show("receiver-payer", linked.length > 1);
  fill(byId("receiver-wallet"), ...linked.map(({ name, address }) => element("option", { value: address }, `${name} (${address})`)));
  fill(byId("receiver-chain"), ...chains.map(({ id, name }) => element("option", { value: id }, name)));
}

function row(receiver, wallet) {
  const { label, address, chain, takes, is_new: isNew, paid_from: from, gives_way_to: other } = receiver;
  return element(
    "li",
    {},
    element(
      "div",
      {},
      element("p", {}, element("b", {}, label), " ", other ? badge("warn", "Not in use") : isNew && badge("ink", "First day")),
      element("p", { class: "address" }, address),
      soft(joined(`On ${chain}`, `Takes ${takes}`, from && `For payments from ${from}`)),
      other && soft(`“${other}” was saved in a terminal, and counts in its place.`),
    ),
    wallet && button("Remove", () => remove(receiver, wallet), { "aria-label": `Remove ${label}` }),
  );
}

function stoppedPlan({ summary, url }) {
  const link = element("a", { href: url }, "Look at it, and save the receiver if you meant to pay them");
  return element("div", { class: "notice", "data-tone": "warn" }, element("strong", {}, "A payment was stopped: its receiver is not saved"), element("p", {}, summary), link);
}

// Looking at the console asks nothing of a wallet.
function findWallets(signer) {
  wallets.use(listing.wallets.find(({ address }) => address === signer)?.family ?? wallets.wanted);
  discovery ??= new Promise((found) => {
    wallets.discover();
    const wait = setInterval(() => (wallets.chosen || !wallets.searching) && found(clearInterval(wait)), 50);
  });
  return discovery;
}

function drawPicker() {
  if (!byId("receivers")) return;
  show("receiver-wallets", wallets.offersChoice || wallets.missing);
  drawWallets(wallets, wallets.offersChoice || wallets.missing);
  offerOtherHost(wallets, wallets.missing);
}

// A Safe cannot change chain, so the wallet signs where it is if Wetink knows that chain.
function walletChain(wallet, wanted) {
  const usable = listing.chains.filter((chain) => !wallets.refusal(wallet, chain, [])).map(({ id }) => id);
  // A pairing is on no one chain, and the one that it reports may be another wallet's.
  const choices = wallets.chosen.switchesUnasked ? [wanted, ...usable] : [wallets.chainId];
  return choices.find((id) => usable.includes(id)) ?? wanted;
}

async function save(event) {
  event.preventDefault();
  const typed = (name) => byId(`receiver-${name}`).value.trim();
  const chain = Number(typed("chain"));
  const asked = { wallet: typed("wallet"), label: typed("label"), address: typed("address"), chain_id: chain, only_token: typed("token"), least: typed("least") };
  await change(asked.wallet, () => ask("receivers/ask-to-save", { ...asked, wallet_chain_id: walletChain(asked.wallet, chain) }));
}

function remove({ label, signed_on }, { address }) {
  return change(address, () => ask("receivers/ask-to-remove", { wallet: address, label, signed_on, wallet_chain_id: walletChain(address, listing.chains[0].id) }));
}

async function change(signer, asking) {
  await findWallets(signer);
  const changing = changes.start(asking);
  byId("receiver-status").scrollIntoView({ block: "nearest" });
  await changing;
}

function changed(request) {
  if (request?.action === "save") {
    byId("receiver-form").reset();
    byId("receiver-add").open = false;
  }
  if (request) {
    const [title, text] =
      request.action === "save"
        ? [`Saved “${request.label}”`, "Your agent can now pay it by that label. For its first day, a payment's page asks you to check it."]
        : [`Removed “${request.label}”`, "A payment to it is now treated as one to a stranger."];
    fill(byId("receiver-status"), element("div", { class: "notice", "data-tone": "good" }, element("strong", {}, title), text));
  }
  load();
}
