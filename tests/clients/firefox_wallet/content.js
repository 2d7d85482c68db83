/* global browser */
window.addEventListener("message", async ({ data }) => {
  if (data?.asks) window.postMessage({ answers: data.asks, answer: await browser.runtime.sendMessage(data) });
});
