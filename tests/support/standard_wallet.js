// A Wallet Standard wallet whose every answer comes from the test, through `standardRequest`.
(() => {
  const traits = {};
  const listeners = [];
  const ask = async (method, ...params) => {
    const { result, error } = await window.standardRequest(method, params);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  };

  const offer = (address) => {
    wallet.accounts = [{ address, chains: traits.accountChains ?? traits.chains, features: Object.keys(wallet.features) }];
    listeners.forEach((listener) => listener({ accounts: wallet.accounts }));
    return { accounts: wallet.accounts };
  };
  const wallet = {
    version: "1.0.0",
    name: traits.name,
    chains: traits.chains,
    accounts: [],
    features: {
      "standard:connect": { version: "1.0.0", connect: async () => offer(await ask("connect")) },
      "standard:events": { version: "1.0.0", on: (_event, listener) => listeners.push(listener) },
      "solana:signAndSendTransaction": {
        version: "1.0.0",
        supportedTransactionVersions: traits.versions,
        signAndSendTransaction: async ({ account, chain, transaction }) => [{ signature: Uint8Array.from(await ask("send", account.address, chain, [...transaction])) }],
      },
      "solana:signMessage": {
        version: "1.0.0",
        async signMessage({ account, message }) {
          const [signedMessage, signature] = (await ask("sign", account.address, [...message])).map((bytes) => Uint8Array.from(bytes));
          return [{ signedMessage, signature }];
        },
      },
    },
  };
  for (const feature of traits.lacks) delete wallet.features[feature];

  window.standardOffer = offer;
  // `makers` is their own package.
  window.standardAppear = () => window.makers.registerWallet(wallet);
  if (!traits.late) window.standardAppear();
})();
