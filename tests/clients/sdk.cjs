// Makes the calls on stdin with the TypeScript SDK, and prints what it received for each.
const { readFileSync } = require("node:fs");

const { server, calls } = JSON.parse(readFileSync(0, "utf8"));
const url = server.url && new URL(server.url);
require("./network_guard.cjs")(url);

const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const {
  StreamableHTTPClientTransport,
} = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function main() {
  const client = new Client({ name: "tests", version: "1" });
  await client.connect(
    url ? new StreamableHTTPClientTransport(url) : new StdioClientTransport(server),
  );
  // The SDK checks a result only against a schema that it has listed.
  const { tools } = await client.listTools();
  const results = [];
  for (const [name, args] of calls) {
    results.push(
      await client.callTool({ name, arguments: args }).catch((error) => ({ thrown: `${error}` })),
    );
  }
  await client.close();
  console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
}

main();
