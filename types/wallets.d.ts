// What the pages need of a wallet, and of a way to reach one.

interface Wallet {
  info: WalletInfo;
  /** Prompts the person to share an account. */
  connect(): Promise<unknown>;
  /** Never prompts. */
  read(): Promise<{ accounts: string[]; chainId: number }>;
  /** The account or the chain may have changed. */
  onChange(listener: () => void): void;
  switchTo(chain: ChainView): Promise<void>;
  /** Prompts once. The answer is a signature, a batch's id or a transaction's hash, unchecked. */
  send(opened: Handover, owner: string): Promise<string>;
  canBatch(account: string, chainId: number): Promise<boolean>;
  batchStatus(id: string): Promise<{ state: "pending" | "done" | "failed"; hashes: string[] }>;
  /** Waits, for a bounded time, until the wallet's own node has seen that nonce mined. */
  catchUp(account: string, usedNonce: number): Promise<void>;
}

interface Transport {
  /** Hands over each wallet that it finds, now or later. The same wallet is the same object. */
  discover(add: (wallet: Wallet) => void): void;
}

/** In the wallet's own words. */
type WalletInfo = { rdns: string; name: string; icon?: string };

type Wallets = import("../static/wallets/wallets.js").Wallets;

/** EIP-1193. Its answers are a stranger's, and are checked where they are read. */
interface Provider {
  request(call: { method: string; params: unknown[] }): Promise<any>;
  on?(event: string, listener: () => void): void;
}

type Announcement = { info: WalletInfo; provider: Provider };

interface Window {
  ethereum?: Provider;
}

interface WindowEventMap {
  "eip6963:announceProvider": CustomEvent<Announcement>;
}
