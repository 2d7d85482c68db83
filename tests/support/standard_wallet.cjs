// How the Wallet Standard's makers have a wallet register itself.

const { registerWallet } = require("@wallet-standard/wallet");

globalThis.makers = { registerWallet };
