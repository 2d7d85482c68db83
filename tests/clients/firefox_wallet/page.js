// In the page's own world, where the provider looks for `walletRequest`.
window.walletRequest = (method, params) =>
  new Promise((resolve) => {
    const id = crypto.randomUUID();
    addEventListener("message", ({ data }) => data?.answers === id && resolve(data.answer));
    postMessage({ asks: id, method, params });
  });
