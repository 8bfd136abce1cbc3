// The official TypeScript client reads, writes and confirms a delete, in both eras on every runtime.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import type { Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { call, connect, ERAS, overHttp, type Era } from "./client.ts";
import * as servers from "./servers.ts";

const library = await servers.startMock();
const settings = servers.settingsFor(library);
after(servers.stopAll);

/** Asks Audiobookshelf itself. */
async function storedName(collectionId: string): Promise<string | undefined> {
  const headers = { authorization: `Bearer ${library.users.root.apiKey}` };
  const response = await fetch(`${library.url}/api/collections/${collectionId}`, { headers });
  if (response.status === 404) return undefined;
  return ((await response.json()) as { name: string }).name;
}

async function readWriteAndDelete(transport: Transport, era: Era): Promise<void> {
  const answers: ("accept" | "decline")[] = ["decline", "accept"];
  const client = await connect(transport, era, () => answers.shift() ?? assert.fail("a third dialog"));
  try {
    // From here on, the client checks each result against the tool's output schema.
    const { tools } = await client.listTools();
    assert.ok(tools.some(({ name }) => name === "delete_collection"));

    const libraryId = library.libraries.books.id;
    const { libraries } = await call<{ libraries: { id: string }[] }>(client, "list_libraries");
    assert.ok(libraries.some(({ id }) => id === libraryId));

    const name = "Für später 📚";
    const { id } = await call<{ id: string }>(client, "create_collection", {
      library_id: libraryId,
      name,
      library_item_ids: Object.values(library.books).slice(0, 2),
    });
    assert.equal(await storedName(id), name);

    await client.callTool({ name: "delete_collection", arguments: { collection_id: id } });
    assert.equal(await storedName(id), name, "the person declined");
    await call(client, "delete_collection", { collection_id: id });
    assert.equal(await storedName(id), undefined, "the person accepted");
    assert.deepEqual(answers, []);
  } finally {
    await client.close();
  }
}

for (const runtime of [...servers.RUNTIMES, "wrangler-dev"] as const) {
  describe(runtime, () => {
    let server: servers.Server;
    before(async () => (server = await servers.startServer(runtime, settings)));
    for (const era of ERAS) test(era, () => readWriteAndDelete(overHttp(server.url), era));
  });
}

describe("program on stdio", () => {
  for (const era of ERAS) {
    test(era, async () => {
      const env = { ...settings, MCP_STATE_DIR: await servers.temporaryDirectory() };
      const transport = new StdioClientTransport({ command: servers.PROGRAM, env, stderr: "ignore" });
      await readWriteAndDelete(transport, era);
    });
  }
});
