// What the server costs an assistant's context. Sizes are exact, so any change shows here.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { StdioClient } from "../bench/clients.ts";
import { startReplay } from "../bench/recordings.ts";
import { contextBytes, SCENARIOS, settingsFor } from "../bench/stdio.ts";
import { PROGRAM, stopAll } from "./servers.ts";

const settings = await settingsFor(`http://127.0.0.1:${String(await startReplay())}`);
after(stopAll);

test("tool lists and results have the sizes that docs/performance.md gives", async () => {
  const sizes: Record<string, number> = {};
  for (const preset of ["*", "classic", "listener", "essential"]) {
    const client = new StdioClient([PROGRAM], { ...settings, AUDIOBOOKSHELF_ALLOW_TOOLS: preset });
    sizes[preset] = contextBytes(await client.listTools());
    await client.close();
  }
  const client = new StdioClient([PROGRAM], settings);
  await client.listTools();
  for (const { calls } of Object.values(SCENARIOS)) {
    const call = calls[0] ?? assert.fail("no call");
    sizes[call[0]] = Buffer.byteLength((await client.call(call)).text);
  }
  await client.close();
  const lists = { "*": 23_400, classic: 17_739, listener: 8334, essential: 4442 };
  assert.deepEqual(sizes, { ...lists, list_libraries: 221, get_library_item: 1130, list_library_items: 25_230 });
});
