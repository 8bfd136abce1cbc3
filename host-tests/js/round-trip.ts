// A read, a write and a confirmed delete, which every way of running the server must get right.

import assert from "node:assert/strict";
import type { Transport } from "@modelcontextprotocol/client";
import { call, connect, type Era } from "./client.ts";
import type { Library } from "./servers.ts";

/** Asks Audiobookshelf itself. */
async function storedName(library: Library, collectionId: string): Promise<string | undefined> {
  const headers = { authorization: `Bearer ${library.users.root.apiKey}` };
  const response = await fetch(`${library.url}/api/collections/${collectionId}`, { headers });
  if (response.status === 404) return undefined;
  return ((await response.json()) as { name: string }).name;
}

export async function readWriteAndDelete(library: Library, transport: Transport, era: Era): Promise<void> {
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
    assert.equal(await storedName(library, id), name);

    await client.callTool({ name: "delete_collection", arguments: { collection_id: id } });
    assert.equal(await storedName(library, id), name, "the person declined");
    await call(client, "delete_collection", { collection_id: id });
    assert.equal(await storedName(library, id), undefined, "the person accepted");
    assert.deepEqual(answers, []);
  } finally {
    await client.close();
  }
}
