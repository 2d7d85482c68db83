// Signs in with the TypeScript SDK. It prints the URL for the browser, and then one line for each
// call on stdin.
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const { createServer } = require("node:http");
const { createInterface } = require("node:readline");

const url = new URL(process.argv[2]);
require("./network_guard.cjs")(url);

const { UnauthorizedError } = require("@modelcontextprotocol/sdk/client/auth.js");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const {
  StreamableHTTPClientTransport,
} = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

function providerFor(redirectUrl, state) {
  const kept = {};
  return {
    redirectUrl,
    clientMetadata: { client_name: "TypeScript SDK", redirect_uris: [redirectUrl] },
    state: () => state,
    clientInformation: () => kept.client,
    saveClientInformation: (client) => (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    redirectToAuthorization: (to) => console.log(to.href),
  };
}

async function signIn() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const [callback, state] = [`http://127.0.0.1:${listener.address().port}/callback`, randomUUID()];
  const authProvider = providerFor(callback, state);
  const transport = new StreamableHTTPClientTransport(url, { authProvider });
  const refusal = await new Client({ name: "tests", version: "1" }).connect(transport).catch((error) => error);
  if (!(refusal instanceof UnauthorizedError)) throw new Error("It was not asked to sign in.", { cause: refusal });

  const [request, response] = await once(listener, "request");
  response.writeHead(200, { connection: "close" }).end("Signed in.");
  listener.close();
  const answer = new URL(request.url, callback).searchParams;
  if (answer.get("state") !== state) throw new Error("The state came back changed.");
  await transport.finishAuth(answer.get("code"));
  return authProvider;
}

async function main() {
  const client = new Client({ name: "tests", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(url, { authProvider: await signIn() }));
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, args] = JSON.parse(line);
    console.log(JSON.stringify(await client.callTool({ name, arguments: args })));
  }
  await client.close();
}

main();
