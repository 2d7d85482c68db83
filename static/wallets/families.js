// The chain families. Each but the EVM's is a module of its name, fetched only where it is on.

import { isHash } from "./batches.js";
import { services } from "./services.js";

/** @type {Family} */
export const EVM = {
  name: "evm",
  spelling: "An Ethereum address is 0x and 40 more characters.",
  isAddress: (text) => /^0x[0-9a-f]{40}$/i.test(text),
  plain: (address) => address.toLowerCase(),
  txId: (answer) => (isHash(answer) ? answer.toLowerCase() : null),
  words: {},
};

export const families = new Map([[EVM.name, EVM]]);
export const titles = services.families ?? { evm: "Ethereum" };

/** @returns {Promise<Transport>[]} */
export const familyTransports = () =>
  Object.keys(titles)
    .filter((name) => name !== EVM.name)
    .map(async (name) => {
      const { family, transport } = await import(`./${name}.js`);
      families.set(name, family);
      return transport;
    });

/** @param {string} name @param {string} [method] @returns {Words} */
export const wordsOf = (name, method) => ({ ...families.get(name)?.words, ...families.get(name)?.wordsFor?.[method] });
