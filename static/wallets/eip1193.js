// All that the pages ask of a wallet, put to an EIP-1193 provider.

import { batchStatus, canBatch } from "./batches.js";
import { lacksChain } from "./errors.js";
import { personalSignParams } from "./personal-sign.js";
import { catchUp } from "./waits.js";

/** @implements {Wallet} */
export class Eip1193Wallet {
  /** @type {WalletInfo} Set by the transport. */
  info;
  #provider;

  /** @param {Provider} provider */
  constructor(provider) {
    this.#provider = provider;
  }

  connect() {
    return this.#request("eth_requestAccounts");
  }

  async read() {
    const [accounts, chainId] = await Promise.all([this.#request("eth_accounts"), this.#request("eth_chainId")]);
    // The chain is hex text, decimal text or a number, depending on the wallet.
    return { accounts: Array.isArray(accounts) ? accounts.map(String) : [], chainId: Number(chainId) };
  }

  /** @param {() => void} listener */
  onChange(listener) {
    for (const event of ["accountsChanged", "chainChanged"]) this.#provider.on?.(event, listener);
  }

  /** @param {ChainView} chain */
  async switchTo(chain) {
    const chainId = `0x${chain.id.toString(16)}`;
    try {
      await this.#request("wallet_switchEthereumChain", { chainId });
    } catch (error) {
      if (!lacksChain(error) || !chain.rpc_urls.length) throw error;
      await this.#request("wallet_addEthereumChain", {
        chainId,
        chainName: chain.name,
        rpcUrls: chain.rpc_urls,
        nativeCurrency: { name: chain.symbol, symbol: chain.symbol, decimals: 18 },
        // Taho refuses a chain with no explorer, and reports that as the person's rejection.
        blockExplorerUrls: [(chain.explorer ?? location.origin).replace(/\/$/, "")],
      });
      // Adding a chain need not select it.
      await this.#request("wallet_switchEthereumChain", { chainId });
    }
  }

  /** @param {Handover} opened @param {string} owner */
  async send({ typed_data: data, text, batch, transaction }, owner) {
    if (text) return this.#request("personal_sign", ...personalSignParams(text, owner));
    if (data) return this.#request("eth_signTypedData_v4", owner, JSON.stringify(data));
    if (!batch) return this.#request("eth_sendTransaction", transaction);
    const answer = await this.#request("wallet_sendCalls", batch);
    // Older wallets answer with the bare id, and may choose their own.
    return (typeof answer === "string" ? answer : answer?.id) ?? batch.id;
  }

  /** @param {string} account @param {number} chainId */
  canBatch(account, chainId) {
    return canBatch(this.#provider, account, chainId);
  }

  /** @param {string} id */
  batchStatus(id) {
    return batchStatus(this.#provider, id);
  }

  /** @param {string} account @param {number} usedNonce */
  catchUp(account, usedNonce) {
    return catchUp(this.#provider, account, usedNonce);
  }

  /** @param {string} method @param {...unknown} params */
  #request(method, ...params) {
    return this.#provider.request({ method, params });
  }
}
