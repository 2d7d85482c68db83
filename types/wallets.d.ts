// What the pages need of a wallet, and of a way to reach one.

interface Wallet {
  info: WalletInfo;
  /** The EVM's, unless the transport says otherwise. */
  family?: Family;
  /** Prompts the person to share an account. */
  connect(): Promise<unknown>;
  /** Never prompts. Outside the EVM the chain is named by its `network`. */
  read(): Promise<{ accounts: string[]; chainId: number | string }>;
  /** The account or the chain may have changed. */
  onChange(listener: () => void): void;
  /**
   * Prompts once. The answer is a signature, a batch's id or a transaction's hash, unchecked.
   * It throws `NotReady` only if the request never left the page.
   */
  send(opened: Handover, owner: string, chain?: ChainView): Promise<string>;
  /** Why it cannot be asked for these, in words for the person. Null if it can. */
  refusal?(account: string, chain: NamedChain, kinds: RequestKind[]): string | null;

  // These are for a family that has them.

  switchTo?(chain: ChainView): Promise<void>;
  /** What it cannot do of these for any account, which is known before it is connected. */
  lack?(kinds: RequestKind[]): string | null;
  /** In the tokens' order. It may prompt, and its answer must never leave the page. */
  privateBalances?(tokens: string[]): Promise<bigint[]>;
  canBatch?(account: string, chainId: number): Promise<boolean>;
  batchStatus?(id: string): Promise<{ state: "pending" | "done" | "failed"; hashes: string[] }>;
  /** Waits, for a bounded time, until the wallet's own node has seen that nonce mined. */
  catchUp?(account: string, usedNonce: number): Promise<void>;

  // The rest is for a wallet that is reached through a service.

  /** It is listed because the operator set it up, so only the person chooses it. */
  optional?: boolean;
  /** An optional wallet that was the last choice may be chosen again. */
  resumable?: boolean;
  /** It has no account until the person has done something in its panel. */
  unpaired?: boolean;
  /** A change of chain prompts nobody. */
  switchesUnasked?: boolean;
  onChosen?(clicked: boolean): void;
  /** Throws `NotReady` if a request could not be delivered now. */
  reach?(): Promise<void>;
  /** For an answer that comes after `send` has thrown, or after a reload. */
  onLateAnswer?(listener: LateListener): void;
  /** Draws its own part of templates/wallets.html. */
  draw?(state: PanelState): void;
}

type NamedChain = Pick<ChainView, "id" | "name"> & Partial<ChainView>;

/** static/wallets/NAME.js exports one as `family`, and the way to its wallets as `transport`. */
interface Family {
  name: string;
  /** A sentence on what its addresses look like. */
  spelling: string;
  /** What passes must be safe in a terminal. */
  isAddress(text: string): boolean;
  /** The spelling in which two addresses are compared. */
  plain(address: string): string;
  /** The transaction's id as Wetink takes it, or null if the wallet's answer is none. */
  txId(answer: any): string | null;
  /** In place of the signing page's own, which are the EVM's. */
  words: Words;
  /** Over those, for a step that has this `method`. */
  wordsFor?: Record<string, Words>;
}

type Words = {
  /** In place of the count of confirmations, where the wallet decides how many there are. */
  confirmations?: string;
  /** Under the button, before and while the wallet is asked for a transaction. */
  asking?: string;
  /** Under the button, once the wallet has answered. */
  mining?: string;
  /** Beside a step that is on its way. */
  sent?: string;
  /** After a wallet's error. */
  failed?: string;
  /** Of an unanswered request that has no deadline of Wetink's. */
  undated?: string;
  /** Above the technical details. */
  details?: string;
};

/** Or a step's own `method`. */
type RequestKind = "transaction" | "message" | "batch" | (string & {});

type WalletAnswer = { result?: any; error?: unknown };

type LateListener = (attempt: string, answer: WalletAnswer) => void;

type PanelState = { chosen: boolean; shown: boolean; locked: boolean; attempts?: string[] };

/** From webapp/page_facts.py. */
type WalletServices = {
  walletconnect?: { project_id: string; relay_url: string; chains: number[] };
  base_account?: { url: string | null; chains: number[] };
  /** The titles of the families that are on, by name, unless that is the EVM's alone. */
  families?: Record<string, string>;
  /** What every page says of a family, by its name. */
  cautions?: Record<string, string>;
};

/** WalletConnect's record of one paired wallet. The properties and the metadata are the wallet's words. */
type Session = {
  topic: string;
  expiry: number;
  namespaces: Record<string, { accounts: string[]; methods: string[] }>;
  peer: { metadata?: { name?: unknown; redirect?: { native?: unknown } } };
  sessionProperties?: Record<string, any>;
  scopedProperties?: Record<string, any>;
};

type Grant = { session: Session; chainId: number; account: string; methods: string[] };

/** A WalletConnect request with no answer yet. It `prompts` if the person has to give that. */
type Asked = { id: number; topic: string; attempt?: string; prompts: boolean; expiresAt: number };

type ClientEvents = {
  /** The sessions have changed. */
  changed(): void;
  received(topic: string, payload: any): void;
  /** Another tab has started its own client. */
  stopped(): void;
  /** That tab has gone. */
  freed(): void;
};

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

/** The Wallet Standard's. Each feature has methods of its own. */
type StandardWallet = { name: string; icon?: string; chains: string[]; accounts: StandardAccount[]; features: Record<string, any> };

type StandardAccount = { address: string; chains?: string[]; features?: string[] };

/** A Starknet wallet, whichever way it was found. */
type StarknetSource = { id: string; name: string; icon?: string; request(call: { type: string; params?: object }): Promise<any>; listen(listener: () => void): void };

interface Window {
  ethereum?: Provider;
  /** Once Base Account's bundle has loaded. */
  createBaseAccountSDK?(options: object): { getProvider(): Provider & { disconnect(): Promise<void> } };
}

interface WindowEventMap {
  "eip6963:announceProvider": CustomEvent<Announcement>;
  "wallet-standard:register-wallet": CustomEvent<(api: object) => void>;
}
