// A balance that only the wallet knows. It is shown on a click, and is never posted or stored.

import { byId, fill, show } from "../shared/dom.js";
import { explain } from "../wallets/errors.js";

// An answer stands until the wallet, its account or the plan's progress changes.
let shown = { situation: "", text: "" };
let asking = false;

/** @param {bigint} units @param {Token} token */
function amount(units, { decimals, symbol }) {
  const one = 10n ** BigInt(decimals);
  const fraction = String(units % one).padStart(decimals, "0").replace(/0+$/, "");
  return `${(units / one).toLocaleString("en-US")}${fraction && `.${fraction}`} ${symbol}`;
}

/** @param {State} state @param {Wallets} wallets */
export function drawPrivateBalance(state, wallets) {
  const { owner, chain, steps } = state.view;
  const here = steps.filter((step) => step.chain_id === chain.id && step.private_tokens.length);
  const tokens = [...new Map(here.flatMap((step) => step.private_tokens).map((token) => [token.address, token])).values()];
  const situation = () => [wallets.situation, ...state.view.steps.map((step) => step.state)].join();
  const kinds = here.map((step) => step.method);
  show("private-balance", tokens.length && wallets.chosen?.privateBalances && !wallets.chosen.lack?.(kinds));
  fill(byId("private-answer"), asking ? "Check your wallet…" : shown.situation === situation() && shown.text);
  byId("private-ask").disabled = asking || Boolean(state.run);

  async function ask() {
    await wallets.connect();
    if (wallets.has(owner)) await wallets.switchTo(chain);
    await wallets.require(owner, chain, kinds);
    const askedIn = situation();
    const balances = await wallets.chosen.privateBalances(tokens.map(({ address }) => address));
    return { situation: askedIn, text: `Your wallet says: ${tokens.map((token, at) => amount(balances[at], token)).join(", ")}.` };
  }

  byId("private-ask").onclick = async () => {
    asking = true;
    drawPrivateBalance(state, wallets);
    shown = await ask().catch((error) => ({ situation: situation(), text: explain(error) }));
    asking = false;
    drawPrivateBalance(state, wallets);
  };
}
