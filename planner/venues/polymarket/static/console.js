// The console's Polymarket section: cash, positions, orders, exit rules, the watchlist, paper trading
// and the API credentials.

import { byId, element, fill, show, showNotice } from "/static/shared/dom.js";
import { ask } from "/static/console/access.js";
import { line } from "/static/console/charts.js";
import { badge, empty, folded, gap, joined, moment, soft, spread, toDraft } from "/static/console/parts.js";

export const EVERY_MS = 20_000;

const SHOWN = 6;
const STATUSES = { redeemable: ["good", "Ready to redeem"], lost: ["plain", "Lost"], resolving: ["ink", "Resolving"], paper: ["warn", "Paper"] };
const EXITS = { on: ["good", "On"], unchecked: ["warn", "Cannot be checked"], paused: ["plain", "Paused"], ended: ["plain", "Ended"] };
const REVOKED = {
  tone: "good",
  title: "The credentials are revoked",
  text: "Wetink no longer holds them. Resting orders stay on the book and can still fill: cancel them on Polymarket’s site, or ask your agent and sign in again.",
};

export function start(reload) {
  byId("revoke").addEventListener("click", async () => {
    await revoke();
    reload();
  });
}

async function revoke() {
  byId("revoke").disabled = true;
  try {
    showCredentials(await ask("revoke-credentials"));
    showNotice("revoked", REVOKED);
  } catch (error) {
    showNotice("revoked", { tone: "bad", title: "The credentials may still work", text: `${error.message} Try again.` });
  }
  byId("revoke").disabled = false;
  byId("revoked").focus();
}

export const adopt = (answer) => showCredentials(answer?.credentials);

function showCredentials(credentials) {
  show("credentials", credentials);
  if (!credentials) return;
  const { held, relayer_key: relayerKey } = credentials;
  // A new sign-in outdates the news that the last one was revoked.
  if (held && byId("revoked").dataset.tone === REVOKED.tone) show("revoked", false);
  byId("credentials-state").dataset.tone = held ? "ink" : "plain";
  fill(byId("credentials-state"), held ? "Held" : "None");
  for (const id of ["credentials-held", "credentials-warning", "revoke"]) show(id, held);
  show("credentials-none", !held);
  show("relayer-key", relayerKey);
}

export function draw(answer) {
  const { exits, watchlist, paper } = answer;
  const noExits = empty("None is set.", "Warn me if my shares fall to 40 cents");
  const noTraders = empty("You follow nobody.", "Who are this month’s best traders?");
  return [
    ...drawAccount(answer),
    exits &&
      element(
        "div",
        { class: "market-lists" },
        list("market-exits", "Exit rules", exits.map(exit), noExits),
        list("market-watchlist", "Watchlist", watchlist.map(trader), noTraders),
      ),
    paper && drawPaper(paper),
  ];
}

const drawPaper = ({ cash, started_with: start, realized, positions }) =>
  element(
    "div",
    { id: "market-paper" },
    element("h3", {}, "Paper trading ", badge("warn", "Not real money")),
    soft("Practice at real prices and fees. You own none of this, and it is in none of the figures above."),
    element(
      "dl",
      { class: "figures" },
      figure({ name: "Paper cash", value: cash, detail: `Started with ${start}` }),
      figure({ name: "Paper profit so far", value: realized, detail: "On what is sold or settled" }),
    ),
    ...folded(positions.map(position), SHOWN, "more"),
  );

const exit = ({ question, state, rule, caveat, problem }) =>
  element("li", {}, element("h4", {}, question, " ", badge(...EXITS[state])), element("p", {}, rule), soft(caveat), problem && gap(problem));

const trader = ({ name, address, added_at: added, watch }) =>
  element(
    "li",
    {},
    element("h4", {}, name ?? "No name", " ", element("span", { class: "address soft", title: address }, `${address.slice(0, 6)}…${address.slice(-4)}`)),
    element("p", {}, watch),
    soft(`Added ${moment(added)}`),
  );

function history(points, question) {
  if (points === undefined) return null;
  if (!points) return soft("Its past prices could not be read.");
  return points.length > 1 && line(points, `A week of prices for ${question}: from ${points[0].words} to ${points.at(-1).words}`);
}

function drawAccount({ linked, account, gaps }) {
  if (!linked) return [empty("Link a wallet to see its Polymarket account.", "Connect my wallet")];
  if (!account) return gaps.map(gap);
  const { wallet, figures, positions, orders } = account;
  const redeem = account.can_redeem && toDraft("To collect, ask your agent: ", "Redeem my Polymarket winnings");
  return [
    soft(`${wallet.title} `, element("span", { class: "address" }, wallet.address)),
    wallet.fault && element("p", { class: "notice", "data-tone": "bad" }, `Put no money into this wallet: ${wallet.fault}.`),
    ...gaps.map(gap),
    element("dl", { class: "figures" }, ...figures.map(figure)),
    redeem,
    element(
      "div",
      { class: "market-lists" },
      list("market-positions", "Positions", positions?.map(position), empty("You hold no shares.", "Which markets are busiest today?")),
      list("market-orders", "Open orders", orders?.map(order), soft("None is resting on the book."), account.orders_note),
    ),
  ];
}

const figure = ({ name, value, detail }) =>
  element(
    "div",
    {},
    element("dt", {}, name),
    element("dd", {}, element("b", { class: "worth" }, value ?? "Unknown")),
    detail && element("dd", { class: "soft" }, detail),
  );

function list(id, title, items, nothing, note) {
  const body = items?.length ? folded(items, SHOWN, "more") : [items ? nothing : soft("Unknown: there may be some.")];
  return element("div", { id }, element("h3", {}, title), ...body, note && soft(note));
}

const position = ({ question, status, holding, cost, value, profit, trend, note, chart }) =>
  element(
    "li",
    { "data-status": status },
    element("h4", {}, question, " ", status in STATUSES && badge(...STATUSES[status])),
    spread(element("span", {}, holding), element("b", {}, value ?? "Value unknown")),
    spread(soft(cost), profit && element("span", { "data-profit": trend }, profit)),
    note && gap(note),
    history(chart, question),
  );

const order = ({ question, terms, filled, expires_at: expiry }) =>
  element("li", {}, element("h4", {}, question), element("p", {}, terms), soft(joined(filled, expiry ? `expires ${moment(expiry)}` : "until cancelled")));
