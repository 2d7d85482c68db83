"""A phone wallet for the tests: WalletKit in Node, and a relay on loopback."""
