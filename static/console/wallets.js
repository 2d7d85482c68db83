// The linked wallets: what each is worth, which one the console shows, and linking or removing one.

import { byId, element, fill, show, showNotice } from "../shared/dom.js";
import { titles } from "../wallets/families.js";
import { ask, goOnWith, viewed } from "./access.js";
import { badge, rows, soft, spread } from "./parts.js";

let wallets = [];
let worth = null;
let drawn;
let reload;

// The one that was chosen may have been removed, here or elsewhere.
export function adoptWallets(answer) {
  wallets = answer.wallets;
  show("linked", answer.linkable && wallets.length > 0);
  if (!wallets.some(({ address }) => address === viewed.wallet)) viewed.wallet = null;
  draw();
  return wallets.find(({ address }) => address === viewed.wallet) ?? wallets[0];
}

export function adoptWorth(answer) {
  worth = answer;
  draw();
}

function draw() {
  const section = byId("linked");
  const situation = JSON.stringify([wallets, worth, viewed.wallet]);
  if (drawn === situation) return;
  drawn = situation;
  const several = wallets.length > 1;
  // A total that was read before the list changed is not these wallets' total.
  const current = worth && Object.keys(worth.each).sort().join() === wallets.map(({ address }) => address).sort().join();
  const total = element("b", { class: "number" }, current ? worth.together : "Reading…");
  const focused = document.activeElement?.dataset.act;
  fill(
    byId("linked-body"),
    several && element("div", { class: "total", id: "all-wallets" }, total, soft(`in ${wallets.length} wallets: their vault positions and balances`)),
    several && rows(wallets.map(row)),
    !several && soft(`One wallet is linked, as “${wallets[0]?.name}”.`),
  );
  [...section.querySelectorAll("[data-act]")].find((each) => each.dataset.act === focused)?.focus();
}

function row({ name, address, family, default: isDefault }) {
  const shown = address === (viewed.wallet ?? wallets[0].address);
  // Each chain family has a default, which can be removed only as its last.
  const kin = wallets.filter((each) => each.family === family).length;
  const role = kin < wallets.length ? `Default for ${titles[family] ?? family}` : "Default";
  const button = (label, act, more) => {
    const node = element("button", { type: "button", "data-act": `${label}:${address}`, "aria-label": `${label}: ${name}`, ...more }, label);
    node.addEventListener("click", act);
    return node;
  };
  return element(
    "li",
    { "data-wallet": name },
    spread(element("h3", {}, name, " ", isDefault && badge("ink", role)), element("b", {}, worth?.each[address] ?? "Reading…")),
    element("p", { class: "address soft" }, address),
    element(
      "div",
      { class: "actions" },
      button(shown ? "Shown below" : "Show", () => view(address), { "aria-pressed": String(shown), "data-act": `show:${address}` }),
      !isDefault && button("Make default", () => change("default-wallet", address)),
      (!isDefault || kin === 1) && button("Remove", () => confirm(`Remove “${name}” from Wetink? Its money stays where it is.`) && change("remove-wallet", address)),
    ),
  );
}

function view(address) {
  viewed.wallet = address;
  draw();
  reload();
}

async function attempt(title, act) {
  showNotice("linked-problem", null);
  try {
    await act();
  } catch (error) {
    showNotice("linked-problem", { tone: "warn", title, text: `${error.message} ${error.hint ?? ""}` });
  }
}

const change = (route, wallet) =>
  attempt("Nothing was changed", async () => {
    const { key } = await ask(route, { wallet });
    if (key === undefined) reload();
    else goOnWith(key, "The wallet is removed");
  });

export function startWallets(load) {
  reload = load;
  byId("link-another").addEventListener("submit", (event) => {
    event.preventDefault();
    attempt("No wallet was linked", async () => {
      const { nonce } = await ask("connect", { name: byId("wallet-name").value });
      location.assign(`/connect#${nonce}`);
    });
  });
}
