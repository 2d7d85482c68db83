/* global browser */
// Each request is answered by the test, whose address it writes into wallet.json.
browser.runtime.onMessage.addListener(async (request) => {
  const socket = new WebSocket(await (await fetch("wallet.json")).json());
  socket.onopen = () => socket.send(JSON.stringify(request));
  return new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(JSON.parse(data))));
});
