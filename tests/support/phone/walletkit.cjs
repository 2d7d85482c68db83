// WalletKit as a phone wallet. It takes commands and gives events as lines of JSON.
const net = require("node:net");
const readline = require("node:readline");

const [relayUrl, projectId, name, link] = process.argv.slice(2);
const say = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);

// Its makers' switch for tests, without which it reports to them and asks them about each origin.
process.env.IS_VITEST = "true";
function refuse(host) {
  say({ strayed: String(host) });
  throw new Error(`Tests may reach only loopback: ${host}`);
}
globalThis.fetch = async (url) => refuse(url);
const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [{ host }] = args.flat();
  return host === "127.0.0.1" ? connect.apply(this, args) : refuse(host);
};

const { now } = Date;
let ahead = 0;
Date.now = () => now() + ahead;

const { WalletKit } = require("@reown/walletkit");
const { Core } = require("@walletconnect/core");
const { buildApprovedNamespaces, getSdkError } = require("@walletconnect/utils");

async function main() {
  const kept = new Map();
  const storage = { getItem: async (key) => kept.get(key), setItem: async (key, value) => kept.set(key, value), removeItem: async (key) => kept.delete(key) };
  const core = new Core({ relayUrl, projectId, storage, telemetryEnabled: false, logger: "silent" });
  const kit = await WalletKit.init({ core, metadata: { name, description: name, url: "http://127.0.0.1", icons: [], redirect: { native: link } } });
  kit.on("session_request", ({ id, topic, params }) => say({ request: { id, topic, ...params } }));
  kit.on("session_delete", () => say({ event: "session_delete" }));
  kit.on("session_request_expire", () => say({ event: "session_request_expire" }));

  const commands = {
    async pair({ uri, account, chains, methods, properties, decline }) {
      const proposed = new Promise((resolve) => kit.once("session_proposal", resolve));
      await kit.pair({ uri });
      const { id, params: proposal } = await proposed;
      if (decline) return kit.rejectSession({ id, reason: getSdkError("USER_REJECTED") });
      const eip155 = { chains, methods, events: ["accountsChanged", "chainChanged"], accounts: chains.map((chain) => `${chain}:${account}`) };
      const namespaces = buildApprovedNamespaces({ proposal, supportedNamespaces: { eip155 } });
      await kit.approveSession({ id, namespaces, sessionProperties: properties ?? undefined });
      return proposal;
    },
    respond: ({ id, topic, answer }) => kit.respondSessionRequest({ topic, response: { id, jsonrpc: "2.0", ...answer } }),
    disconnect: () => Promise.all(Object.keys(kit.getActiveSessions()).map((topic) => kit.disconnectSession({ topic, reason: getSdkError("USER_DISCONNECTED") }))),
    skip({ seconds }) {
      ahead += seconds * 1000;
      core.heartbeat.events.emit("heartbeat_pulse");
    },
  };
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { call, command, ...args } = JSON.parse(line);
    (async () => commands[command](args))().then(
      (result) => say({ call, result }),
      (error) => say({ call, error: String(error.message) }),
    );
  }
  process.exit();
}

main();
