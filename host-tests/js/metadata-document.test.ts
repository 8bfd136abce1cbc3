// The program fetches an app's metadata document over TLS, and from this machine only if told to.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import * as servers from "./servers.ts";

after(servers.stopAll);

test("a document on loopback is fetched only if its origin is listed", async () => {
  const directory = await servers.temporaryDirectory();
  const [key, certificate] = [join(directory, "key.pem"), join(directory, "certificate.pem")];
  const extensions = ["subjectAltName=DNS:localhost", "basicConstraints=CA:FALSE"].flatMap((text) => ["-addext", text]);
  const request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=localhost", ...extensions];
  execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], { stdio: "ignore" });

  const headerNames: string[][] = [];
  const site = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, ({ headers }, response) => {
    headerNames.push(Object.keys(headers).sort());
    response.end(JSON.stringify({ client_id, client_name: "Reader", redirect_uris: ["http://127.0.0.1/callback"] }));
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `https://localhost:${String((site.address() as AddressInfo).port)}`;
  const client_id = `${origin}/client.json`;
  const query = new URLSearchParams({
    client_id,
    response_type: "code",
    code_challenge: "A".repeat(43),
    code_challenge_method: "S256",
  });

  const settings = {
    ...servers.settingsFor(await servers.startMock()),
    AUDIOBOOKSHELF_HEADERS: "X-Proxy-Secret: for Audiobookshelf only",
    SSL_CERT_FILE: certificate,
  };
  for (const [MCP_FETCH_HOSTS, status] of [["", 400], [origin, 303]] as const) {
    const server = await servers.startWithSignIn("program", { ...settings, MCP_FETCH_HOSTS });
    const response = await fetch(`${server.origin}/oauth/authorize?${query.toString()}`, { redirect: "manual" });
    assert.equal(response.status, status, await response.text());
  }
  assert.deepEqual(headerNames, [["accept", "accept-encoding", "host", "user-agent"]]);
});
