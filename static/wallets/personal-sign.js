// Asking an EVM wallet to sign a text (ERC-191).

/** @param {string} text @param {string} account */
export function personalSignParams(text, account) {
  const digits = Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, "0"));
  return [`0x${digits.join("")}`, account];
}
