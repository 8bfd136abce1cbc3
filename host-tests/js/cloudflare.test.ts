// The Worker under what Cloudflare's documentation says can happen to it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { listen } from "./relay.ts";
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
    send,
    order: (faults: object) => fetch(`${origin}/faults`, { method: "POST", body: JSON.stringify(faults) }),
    async call(name: string, args: object = {}): Promise<Outcome> {
      const [response] = (await once(send(name, args), "response")) as [IncomingMessage];
      assert.equal(response.statusCode, 200);
      const { result } = (await json(response)) as { result: { structuredContent: Outcome } };
      return result.structuredContent;
    },
  };
}

test("a write whose client has left gives up its turn", async () => {
  const books = library.libraries.books.id;
  const stalled = Promise.withResolvers<undefined>();
  const url = await listen(({ url }, response) => {
    if (url?.endsWith(books)) stalled.resolve(undefined);
    else if (url !== "/api/me") response.writeHead(404).end();
  });
  const worker = await startWorker("", { AUDIOBOOKSHELF_URL: url });
  const leaving = worker.send("create_playlist", { library_id: books, name: "New" });
  await stalled.promise;
  // workerd takes an orderly close for a client that is still listening.
  leaving.socket?.resetAndDestroy();
  await once(leaving, "error");
  assert.equal((await worker.call("set_media_progress", move)).error?.code, "not_found");
});

test("a write that the plan's limit stops is known not to be made", async () => {
  const worker = await startWorker(await servers.temporaryDirectory());
  await worker.order({ requestsLeft: 2 });
  const { error } = await worker.call("set_media_progress", move);
  assert.equal(error?.code, "unreachable");
  assert.match(error.message, /as many requests as its Cloudflare plan allows/);
});

test("only a read of the store is repeated, and only when Cloudflare says that it may be", async () => {
  const speech = { SPEECH_PROVIDERS: "mock", SPEECH_MOCK_URL: library.url, SPEECH_MOCK_MODELS: "small" };
  const worker = await startWorker(await servers.temporaryDirectory(), speech);
  const reset = { retryable: true };
  for (const [storeErrors, code] of [
    [[reset, reset], undefined],
    [[reset, reset, reset], "state_unavailable"],
    [[{ ...reset, overloaded: true }], "state_unavailable"],
    [[{}], "state_unavailable"],
  ] as const) {
    await worker.order({ storeErrors });
    assert.equal((await worker.call("list_documents")).error?.code, code, JSON.stringify(storeErrors));
  }
  // It reads the user's shelf twice, and then writes it.
  await worker.order({ storeErrors: [null, null, reset] });
  const added = await worker.call("add_document", { title: "Tides", text: "The tide comes in." });
  assert.equal(added.error?.code, "state_unavailable");
});

test("the call after a trap works", async () => {
  const worker = await startWorker(await servers.temporaryDirectory());
  assert.equal((await worker.call("set_media_progress", move)).error, undefined);
  await worker.order({ trap: true });
  await assert.rejects(worker.call("list_libraries"));
  assert.equal((await worker.call("set_media_progress", move)).error, undefined);
});
