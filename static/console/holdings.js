// Draws what was read from the chain: positions and their charts, the wallet, and history.

import { element } from "../shared/dom.js";
import { line, ring } from "./charts.js";
import { badge, empty, folded, gap, hashLink, joined, moment, rows, soft, spread, toDraft } from "./parts.js";

const unlinked = (what) => [empty(`Link a wallet to see ${what}.`, "Connect my wallet")];

const pairs = (list) =>
  element("dl", { class: "pairs" }, ...list.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));

export function drawPositions({ linked, no_vaults: none, total, positions, gaps }, chartsOf) {
  if (!linked) return unlinked("its positions");
  if (none) return [soft(none)];
  if (!positions.length) {
    const text = gaps.length ? "No position was found in what could be read." : "You hold nothing in the vaults that Wetink lists.";
    return [...gaps.map(gap), empty(text, gaps.length ? "Check my positions again" : "Which vault pays the most on USDC?")];
  }
  const list = rows(positions.map((each) => position(each, chartsOf(each))));
  const claim = positions.some(({ claimable }) => claimable) && toDraft("To collect, ask your agent: ", "Claim my rewards");
  return [drawTotal(total), ...gaps.map(gap), list, claim, soft(total.note)];
}

function drawTotal({ whole, usd }) {
  if (!usd) return soft("No total: the positions could not be priced.");
  return element(
    "div",
    { class: "total", id: "total" },
    element("b", { class: "number" }, whole ? usd : `At least ${usd}`),
    soft(whole ? "in vaults" : "Not the whole: some of it could not be read or priced."),
  );
}

function position({ symbol, vault, chain, status, value, usd, facts }, charts) {
  const state = status !== "open" && badge("warn", status.replaceAll("_", " "));
  return element(
    "li",
    { class: "position", "data-vault": vault },
    element(
      "div",
      {},
      spread(element("h3", {}, symbol, " ", state), soft(chain)),
      spread(element("b", { class: "worth" }, value ?? "Value unknown"), value && soft(usd ?? "no price in dollars")),
      pairs(facts),
    ),
    element("div", { class: "charts" }, ...charts),
  );
}

export function drawCharts({ allocation, prices, apy, gaps }, { staked }) {
  const { figure, note } = apy?.[staked] ?? {};
  const chart = (title, extra, ...body) =>
    element("div", {}, element("h4", {}, title, extra && element("b", {}, extra)), ...body);
  const [first, last] = [prices[0], prices.at(-1)];
  const description = first && `Share price, from ${first.words} on ${first.date} to ${last.words} on ${last.date}`;
  const history = prices.length > 1 ? line(prices, description) : soft("No history to draw.");
  return [
    (apy || prices.length > 1 || !gaps.length) && chart("Share price", figure, history, note && element("p", { class: "soft apy-note" }, note)),
    allocation.length && chart("Where the money is", null, ring(allocation)),
    gaps.length && gap(gaps.join("\n")),
  ];
}

export function drawWallet({ linked, no_vaults: none, total, balances, together, allowances, slippage_room: room, gaps }) {
  if (!linked) return unlinked("what it can deposit");
  const chains = [...new Set(balances.map(({ chain }) => chain))];
  const held = chains.map((name) =>
    element(
      "li",
      {},
      soft(name),
      ...balances
        .filter(({ chain }) => chain === name)
        .map((each) => spread(element("b", {}, each.amount), soft(each.usd ?? "no price"))),
    ),
  );
  const unsure = gaps.length > 0;
  const sum = together && chains.length && spread(soft("Together"), element("b", {}, together));
  if (none) return [...gaps.map(gap), rows(held) || (!unsure && soft("None of the tokens that Wetink knows.")), sum, chains.length && soft(total.note)];
  return [
    unsure && gap("Balances or allowances may be missing here. The gaps are named under Positions."),
    rows(held) || (!unsure && empty("None of the tokens that Wetink knows.", "Which tokens can I deposit?")),
    sum,
    allowances.length && leftovers(allowances),
    ...room.map((words) => soft(words)),
    !(unsure || allowances.length || room.length) && soft("No allowance is left with the vaults and routers that Wetink uses."),
  ];
}

const leftovers = (allowances) =>
  element(
    "div",
    { id: "allowances", class: "notice", "data-tone": "warn" },
    element("strong", {}, "Leftover allowances"),
    ...allowances.map(allowance),
    toDraft("Ask your agent: ", "Revoke my leftover allowances"),
  );

const allowance = ({ amount, spender, spender_name: name, chain }) =>
  element(
    "p",
    { class: "allowance" },
    element("b", {}, amount),
    ` can be taken by ${name} on ${chain}.`,
    element("span", { class: "address soft" }, spender),
  );

export function drawHistory({ linked, no_vaults: none, events, complete, limits, gaps }) {
  if (!linked) return unlinked("its history");
  if (none) return [soft(none)];
  const text = complete ? "No deposits or withdrawals were found." : "Nothing was found in what could be read.";
  const list = events.length ? folded(events.map(event), 6) : [empty(text, "What have I deposited and withdrawn?")];
  return [...gaps.map(gap), ...list, ...limits.map((words) => soft(words))];
}

const event = ({ title, amount, chain, at, transaction }) =>
  element(
    "li",
    {},
    spread(element("span", {}, title), element("b", {}, amount)),
    spread(soft(joined(chain, at && moment(at))), transaction && soft(hashLink(transaction.hash, transaction.url))),
  );
