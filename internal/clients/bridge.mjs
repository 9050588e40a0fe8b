// Connects an official TypeScript client to Assay, then makes the calls that
// arrive on standard input, one JSON line each, and prints their results.
import { createInterface } from "node:readline";
import { signIn } from "./signin.mjs";

const { generation, url, key, folder, document, command, args, env } = JSON.parse(process.argv[2]);

const { Client, SSEClientTransport, StreamableHTTPClientTransport, StdioClientTransport } =
  generation === 1
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
        ...(await import("@modelcontextprotocol/sdk/client/sse.js")),
        ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
      }
    : { ...(await import("@modelcontextprotocol/client")), ...(await import("@modelcontextprotocol/client/stdio")) };

const client = new Client({ name: "bridge", version: "1" }, generation === 1 ? {} : { versionNegotiation: { mode: "auto" } });
if (folder) {
  const { provider, answer } = await signIn(folder, document);
  const transport = () => new (url.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url), { authProvider: provider });
  // The first connection ends by sending the person to the consent page.
  const first = transport();
  await client.connect(first).catch((error) => console.error(String(error)));
  await first.finishAuth(generation === 1 ? (await answer).get("code") : await answer);
  await client.close();
  await client.connect(transport());
} else {
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { "X-API-Key": key } } })
      : new StdioClientTransport({ command, args, env }),
  );
}
if (generation === 2 && client.getNegotiatedProtocolVersion() !== "2026-07-28") {
  throw new Error(`negotiated ${client.getNegotiatedProtocolVersion()}`);
}

for await (const line of createInterface({ input: process.stdin })) {
  const call = JSON.parse(line);
  console.log(JSON.stringify(call.name ? await client.callTool(call) : await client.listTools()));
}
await client.close();
process.exit();
