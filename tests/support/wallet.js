// An EIP-6963 wallet whose every answer comes from the test, through `walletRequest`.
(() => {
  // `hosts` are the only ones that it runs on, and `bareErrors` are plain objects.
  const traits = {};
  if (traits.hosts && !traits.hosts.includes(location.hostname)) return;

  const listeners = {};
  const provider = {
    async request({ method, params }) {
      const { result, error } = await window.walletRequest(method, params ?? []);
      if (error) throw traits.bareErrors ? error : Object.assign(new Error(error.message), error);
      return result;
    },
    on: (event, listener) => (listeners[event] ??= []).push(listener),
  };
  window.walletEmit = (event, value) => listeners[event]?.forEach((listener) => listener(value));

  const info = { uuid: "7c9e6679-7425-40de-944b-e07fc1f90ae7", name: "Test wallet", rdns: "test.wallet" };
  const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail: { info, provider } }));
  window.walletAppear = () => {
    addEventListener("eip6963:requestProvider", announce);
    announce();
  };

  const arrival = "announced";
  if (arrival === "announced") window.walletAppear();
  if (arrival === "injected") window.ethereum = provider;
})();
