// The Worker under what Cloudflare's documentation says can happen to it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import * as servers from "./servers.ts";

interface Outcome {
  error?: { code: string; message: string };
}

const library = await servers.startMock();
after(servers.stopAll);
const move = { library_item_id: library.books.emma, current_time: 60 };

/** `state` is empty for a Worker without a store. */
async function startWorker(state: string, given: servers.Settings = {}) {
  const settings = { ...servers.settingsFor(library), MCP_AUTH_TOKEN: servers.TOKEN, ...given };
  const args = ["faulty", "0", state, ...Object.keys(settings)];
  const serve = join(servers.ROOT, "host-tests/workerd/serve");
  const { match: origin } = await servers.start(serve, args, settings, /Listening on (http:[^/]*\/\/[^/]+)\//);
  const send = (name: string, args: object) => {
    const headers = {
      authorization: `Bearer ${servers.TOKEN}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": "2025-11-25",
    };
    const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
    return request(`${origin}/api/mcp`, { method: "POST", headers, agent: false }).end(JSON.stringify(message));
  };
  return {
    order: (faults: object) => fetch(`${origin}/faults`, { method: "POST", body: JSON.stringify(faults) }),
    async call(name: string, args: object = {}): Promise<Outcome> {
      const [response] = (await once(send(name, args), "response")) as [IncomingMessage];
      assert.equal(response.statusCode, 200);
      const { result } = (await json(response)) as { result: { structuredContent: Outcome } };
      return result.structuredContent;
    },
  };
}

test("without a store, a write that needs the lock is refused", async () => {
  const worker = await startWorker("");
  const { error } = await worker.call("set_media_progress", move);
  assert.equal(error?.code, "state_unavailable");
  assert.match(error.message, /needs a lock/);
});

test("a write that the plan's limit stops is known not to be made", async () => {
  const worker = await startWorker(await servers.temporaryDirectory());
  await worker.order({ requestsLeft: 2 });
  const { error } = await worker.call("set_media_progress", move);
  assert.equal(error?.code, "unreachable");
  assert.match(error.message, /as many requests as its Cloudflare plan allows/);
});

test("only a read of the store is repeated, and only when Cloudflare says that it may be", async () => {
  const worker = await startWorker(await servers.temporaryDirectory());
  const reset = { retryable: true };
  for (const [storeErrors, code] of [
    [[reset, reset], undefined],
    [[reset, reset, reset], "state_unavailable"],
    [[{ ...reset, overloaded: true }], "state_unavailable"],
    [[{}], "state_unavailable"],
  ] as const) {
    await worker.order({ storeErrors });
    assert.equal((await worker.call("set_media_progress", move)).error?.code, code, JSON.stringify(storeErrors));
  }
  // A change reads the write lock, and then writes it.
  await worker.order({ storeErrors: [null, reset] });
  assert.equal((await worker.call("set_media_progress", move)).error?.code, "state_unavailable");
});

test("the call after a trap works", async () => {
  const worker = await startWorker(await servers.temporaryDirectory());
  assert.equal((await worker.call("set_media_progress", move)).error, undefined);
  await worker.order({ trap: true });
  await assert.rejects(worker.call("list_libraries"));
  assert.equal((await worker.call("set_media_progress", move)).error, undefined);
});

test("a VPC binding reaches a server that fetch does not", async () => {
  const unreachable = { AUDIOBOOKSHELF_URL: `http://127.0.0.1:${String(await servers.freePort())}` };
  const unbound = await startWorker(await servers.temporaryDirectory(), unreachable);
  assert.match(String((await unbound.call("list_libraries")).error?.message), /AUDIOBOOKSHELF_VPC/);
  const binding = { AUDIOBOOKSHELF_VPC: new URL(library.url).host };
  const bound = await startWorker(await servers.temporaryDirectory(), { ...unreachable, ...binding });
  assert.equal((await bound.call("set_media_progress", move)).error, undefined);
});
