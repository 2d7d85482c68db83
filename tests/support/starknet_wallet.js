// A Starknet extension whose every answer comes from the test's `StarknetWallet`.
(() => {
  const traits = {};
  const { arrival, name, binding } = traits;
  const listeners = [];
  const on = (_event, listener) => void listeners.push(listener);

  async function request(call) {
    const { result, error } = await window[binding](call);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  window.starknetChanged = () => listeners.forEach((listener) => listener());
  if (arrival !== "registered") {
    const wallet = { id: binding, name, version: "1.0.0", icon: { light: "", dark: "" }, request, on, off() {} };
    window.starknet = wallet;
    Object.defineProperty(window, `starknet_${binding}`, { value: wallet });
  }
  if (arrival !== "injected") {
    const features = { "starknet:walletApi": { id: binding, version: "1.0.0", request }, "standard:events": { on } };
    const register = (api) => api.register({ name, chains: ["starknet:0x534e5f4d41494e"], accounts: [], features });
    addEventListener("wallet-standard:app-ready", ({ detail }) => register(detail));
    dispatchEvent(new CustomEvent("wallet-standard:register-wallet", { detail: register }));
  }
})();
