// What a wallet allowed when it paired: which accounts, on which chains, for which requests.

import { storedSessions } from "./store.js";

/** @type {Record<RequestKind, string>} */
export const METHODS = { transaction: "eth_sendTransaction", message: "eth_signTypedData_v4", text: "personal_sign", batch: "wallet_sendCalls" };
export const CAPABILITIES = "wallet_getCapabilities";
/** @type {Record<RequestKind, string>} */
const REQUESTS = { transaction: "send transactions", message: "sign messages", text: "sign in", batch: "send several steps at once" };

// A wallet grants the part of this that it likes.
/** @param {number[]} chainIds */
export const proposal = (chainIds) => ({
  eip155: {
    chains: chainIds.map((id) => `eip155:${id}`),
    methods: [...Object.values(METHODS), CAPABILITIES],
    events: ["accountsChanged", "chainChanged"],
  },
});

/** @param {Session} session @returns {Grant[]} */
export const grantsOf = (session) =>
  Object.values(session.namespaces).flatMap(({ accounts, methods }) =>
    accounts.flatMap((text) => {
      const found = /^eip155:(\d+):(0x[0-9a-f]{40})$/i.exec(text);
      return found ? [{ session, chainId: Number(found[1]), account: found[2], methods }] : [];
    }),
  );

export const allGrants = () => storedSessions().flatMap(grantsOf);

/** @param {string} account */
const grantsFor = (account) => allGrants().filter((grant) => grant.account.toLowerCase() === account.toLowerCase());

/** @param {string} account @param {number} chainId @param {RequestKind[]} kinds */
export const grantFor = (account, chainId, kinds) =>
  grantsFor(account).find((grant) => grant.chainId === chainId && kinds.every((kind) => grant.methods.includes(METHODS[kind])));

/** @param {Session} session */
export const nameOf = (session) => String(session.peer.metadata?.name ?? "").replace(/\p{C}/gu, "").trim().slice(0, 40) || "Your wallet";

/** @param {string} account @param {{ id: number, name: string }} chain @param {RequestKind[]} kinds */
export function refusalOf(account, chain, kinds) {
  const [any] = grantsFor(account);
  if (!any) return `No connected wallet has the account ${account}. Connect the one that does.`;
  const here = grantFor(account, chain.id, []);
  if (!here) return `${nameOf(any.session)} did not allow ${chain.name}. Switch that network on in the wallet, then connect it again.`;
  if (grantFor(account, chain.id, kinds)) return null;
  const lacking = kinds.find((kind) => !here.methods.includes(METHODS[kind]));
  return `${nameOf(here.session)} did not allow this page to ask it to ${REQUESTS[lacking]}. Connect it again and allow that, or use another wallet.`;
}

// What the wallet said of batches when it paired, if anything. The narrowest statement holds.
/** @param {Grant} grant @returns {string} */
export function atomicStatus({ session, chainId, account }) {
  const ofChain = session.scopedProperties?.[`eip155:${chainId}`];
  const said = (ofChain?.[`eip155:${chainId}:${account}`] ?? ofChain)?.atomic ?? session.sessionProperties?.atomic;
  try {
    return (typeof said === "string" ? JSON.parse(said) : said)?.status;
  } catch {
    return undefined;
  }
}
