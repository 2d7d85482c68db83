// What a wallet's error means. Wallets bury the true code in several ways.

// A reason of our own for not going on, as opposed to an error from the wallet. It was not asked.
export class NotReady extends Error {}

// The wallet was asked, and no answer is expected any more. It may still act on the request.
export class Unanswered extends Error {}

// The wallet answered with something other than what it was asked for.
export class Unusable extends Error {}

const UPGRADE_DECLINED = 5750;
// EIP-1193's code, WalletConnect's four, and EIP-5792's.
const REJECTED = [4001, 5000, 5001, 5002, 5003, UPGRADE_DECLINED];
// 4902 is the convention. Taho says 4901, "not connected to that chain".
const UNKNOWN_CHAIN = [4902, 4901];
// Locked, offline, or busy with an earlier prompt: asking again can succeed.
const NOT_NOW = [4100, 4900, -32002];

const ADVICE = new Map([
  [4100, "The wallet has not given this page that account. Unlock it and connect again."],
  [4200, "The wallet does not support this request."],
  [4900, "The wallet is offline. Check its connection."],
  [4901, "The wallet is not connected to this network."],
  [5100, "The wallet is not connected to this network."],
  [5101, "The wallet does not support this request."],
  [6000, "The wallet has disconnected."],
  [-32601, "The wallet does not support this request."],
  [-32602, "The wallet refused the request as it stands. Check its account and network."],
  [-32002, "An earlier request is still open. Open your wallet and answer it first."],
]);

/** @param {any} error */
export function codeOf(error) {
  const inText = [...String(error?.message ?? error).matchAll(/"code\\?"\s*:\s*(-?\d+)/g)].map((match) => match[1]);
  const codes = [error?.code, error?.data?.originalError?.code, error?.error?.code, ...inText]
    .filter((code) => code !== undefined && code !== null)
    .map(Number)
    .filter(Number.isInteger);
  // -32603 says only "internal error", and usually wraps the real one.
  return codes.find((code) => code !== -32603) ?? codes[0] ?? null;
}

/** @param {unknown} error */
export const isRejection = (error) => !(error instanceof NotReady) && REJECTED.includes(codeOf(error));
/** @param {unknown} error */
export const lacksChain = (error) => UNKNOWN_CHAIN.includes(codeOf(error));
/** @param {unknown} error */
export const isPassing = (error) => NOT_NOW.includes(codeOf(error));
/** @param {unknown} error */
export const declinedUpgrade = (error) => codeOf(error) === UPGRADE_DECLINED;

/** @param {any} error */
export function explain(error) {
  if ([NotReady, Unanswered, Unusable].some((ours) => error instanceof ours)) return error.message;
  if (isRejection(error)) return "You declined the request in your wallet.";
  const said = String(error?.message ?? error).replace(/\p{C}/gu, " ").slice(0, 160);
  return ADVICE.get(codeOf(error)) ?? `The wallet said: “${said}”`;
}
