// What the server costs an assistant's context.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { StdioClient } from "../bench/clients.ts";
import { startReplay } from "../bench/recordings.ts";
import { contextBytes, SCENARIOS, settingsFor } from "../bench/stdio.ts";
import { PROGRAM, stopAll } from "./servers.ts";

const settings = await settingsFor(`http://127.0.0.1:${String(await startReplay())}`);
after(stopAll);

test("tool lists and results stay under their ceilings", async () => {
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
  const lists = { "*": 27_500, classic: 20_000, listener: 11_600, essential: 5500 };
  const ceilings = { ...lists, list_libraries: 250, get_library_item: 1300, list_library_items: 26_500 };
  for (const [name, ceiling] of Object.entries(ceilings)) {
    const bytes = sizes[name] ?? assert.fail(`${name} was not measured`);
    assert.ok(bytes <= ceiling, `${name} takes ${String(bytes)} bytes, of ${String(ceiling)}`);
  }
});
