// @ts-check
// What a host application gives the official TypeScript clients for OAuth: storage, and a way to a browser.
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

/**
 * Returns a provider that keeps its state in a folder, as mcp-remote does, and the query that its callback will receive.
 * @param {string} folder
 * @param {string | undefined} document The address of the client's metadata document, if it has one.
 */
export async function signIn(folder, document) {
  const { promise: answer, resolve } = Promise.withResolvers();
  const callback = createServer((request, response) => {
    response.end("Authorization successful");
    resolve(new URL(request.url ?? "", "http://127.0.0.1").searchParams);
  });
  await new Promise((listening) => callback.listen(0, "127.0.0.1", () => listening(null)));
  const redirectUrl = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (callback.address()).port}/callback`;

  /** @type {Record<string, unknown>} */
  const kept = {};
  /** @type {(name: string) => (value: unknown) => void} */
  const keep = (name) => (value) => writeFileSync(join(folder, name), JSON.stringify((kept[name] = value)));
  const provider = {
    redirectUrl,
    clientMetadataUrl: document,
    clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl], token_endpoint_auth_method: "client_secret_post" },
    clientInformation: () => kept["client_info.json"], saveClientInformation: keep("client_info.json"),
    tokens: () => kept["tokens.json"], saveTokens: keep("tokens.json"),
    codeVerifier: () => kept.verifier, saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery, saveDiscoveryState: keep("discovery"),
    /** @param {URL} url */
    redirectToAuthorization: (url) => writeFileSync(join(folder, "authorize"), `${url}\n`),
  };
  return { provider, answer };
}
