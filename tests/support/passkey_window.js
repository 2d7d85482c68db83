// Stands in for the window that Base Account opens, speaking what its bundle speaks.
const hex = (bytes) => [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const bytesOf = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));
const curve = { name: "ECDH", namedCurve: "P-256" };
const { subtle } = crypto;
const { origin } = Object.fromEntries(new URLSearchParams(location.search));
const { jwk, chains } = await window.passkeyState();
const privateKey = await subtle.importKey("jwk", jwk, curve, false, ["deriveKey"]);
const publicKey = await subtle.importKey("jwk", { ...jwk, d: undefined }, curve, true, []);

addEventListener("message", async ({ data: message }) => {
  if (!message.content) return window.passkeyTold(message.data);
  const theirs = await subtle.importKey("spki", bytesOf(message.sender), curve, false, []);
  const secret = await subtle.deriveKey({ name: "ECDH", public: theirs }, privateKey, { name: "AES-GCM", length: 256 }, false, ["encrypt", "decrypt"]);
  let reply = { result: { value: null }, data: { chains } };
  if (message.content.encrypted) {
    const { iv, cipherText } = message.content.encrypted;
    const { action, chainId } = JSON.parse(new TextDecoder().decode(await subtle.decrypt({ name: "AES-GCM", iv }, secret, cipherText)));
    const { result, error } = await window.passkeyRequest(chainId, action.method, action.params);
    reply = { result: error ? { error } : { value: result } };
  }
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const cipherText = await subtle.encrypt({ name: "AES-GCM", iv }, secret, new TextEncoder().encode(JSON.stringify(reply)));
  const sender = hex(await subtle.exportKey("spki", publicKey));
  opener.postMessage({ id: crypto.randomUUID(), requestId: message.id, sender, content: { encrypted: { iv, cipherText } } }, origin);
  // Gone after each request, so that the next needs a new window.
  if (message.content.encrypted) close();
});
window.closeByHand = () => {
  opener.postMessage({ event: "PopupUnload" }, origin);
  close();
};
opener.postMessage({ event: "PopupLoaded", id: crypto.randomUUID() }, origin);
