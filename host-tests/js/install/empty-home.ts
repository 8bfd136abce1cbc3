// An installed program does the main job with nothing but its settings.

import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { basename } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readWriteAndDelete } from "../round-trip.ts";
import * as servers from "../servers.ts";

export async function worksFromAnEmptyHome(
  library: servers.Library,
  command: string,
  args: string[],
  settings: servers.Settings,
): Promise<void> {
  const home = await servers.temporaryDirectory();
  const env = { ...settings, HOME: home, PATH: "" };
  const transport = new StdioClientTransport({ command, args, env, cwd: home, stderr: "ignore" });
  await readWriteAndDelete(library, transport, "2025-11-25");
  const made = await readdir(home, { recursive: true });
  assert.ok(
    made.some((path) => basename(path) === "audiobookshelf-mcp"),
    "its state is in the home directory",
  );
}
