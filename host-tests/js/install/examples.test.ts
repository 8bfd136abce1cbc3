// The examples that scripts/build-examples builds. The Rust host is the `embed` runtime of the other tests.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readWriteAndDelete } from "../round-trip.ts";
import * as servers from "../servers.ts";

const library = await servers.chosenLibrary();
const settings = servers.settingsFor(library);
after(servers.stopAll);

function run(command: string, args: string[], given: servers.Settings) {
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  return promisify(execFile)(command, args, { env: { PATH, HOME, XDG_CACHE_HOME, ...given } });
}

describe("js-host", () => {
  const main = join(servers.ROOT, "examples/js-host/main.ts");

  test("reads, writes and confirms a delete", async () => {
    const args = [main, await servers.temporaryDirectory()];
    const transport = new StdioClientTransport({ command: process.execPath, args, env: settings });
    await readWriteAndDelete(library, transport, "2025-11-25");
  });

  test("names a setting that it cannot read", async () => {
    const started = run(process.execPath, [main], { ...settings, AUDIOBOOKSHELF_READ_ONLY: "perhaps" });
    await assert.rejects(started, { code: 2, stderr: /AUDIOBOOKSHELF_READ_ONLY/ });
  });
});

describe("waki-reminder, composed with the component", () => {
  const posted: string[] = [];
  const webhook = createServer((request, response) => {
    void text(request).then((body) => (posted.push(body), response.end()));
  });
  before(() => once(webhook.listen(0, "127.0.0.1"), "listening"));
  after(() => webhook.close());

  async function remind(apiKey: string): Promise<string[]> {
    const WEBHOOK_URL = `http://127.0.0.1:${String((webhook.address() as AddressInfo).port)}/books`;
    const env = { ...settings, AUDIOBOOKSHELF_API_KEY: apiKey, WEBHOOK_URL };
    const grants = Object.keys(env).flatMap((name) => ["--env", name]);
    // It runs twice, so compiling quickly matters more than running quickly.
    const quickly = ["-Oopt-level=0", "-Oregalloc-algorithm=single-pass"];
    await run("wasmtime", ["run", "-Shttp", ...quickly, ...grants, join(servers.ROOT, "target/reminder.wasm")], env);
    return posted.splice(0);
  }

  test("posts the books that are started", async () => {
    const { apiKey } = library.users.user;
    const headers = { authorization: `Bearer ${apiKey}` };
    const response = await fetch(`${library.url}/api/me/items-in-progress`, { headers });
    const { libraryItems } = (await response.json()) as { libraryItems: { media: { metadata: { title: string } } }[] };
    const latest = libraryItems[0]?.media.metadata.title ?? assert.fail("nothing is started");

    const [reminder, ...others] = await remind(apiKey);
    assert.deepEqual(reminder?.split("\n").slice(0, 2), ["Still to finish:", latest]);
    assert.deepEqual(others, []);
  });

  test("fails, and posts nothing, when the key is refused", async () => {
    await assert.rejects(remind("not-a-key"), { stderr: /list_items_in_progress failed: .*401/ });
    assert.deepEqual(posted, []);
  });
});
