// The recordings that the benchmark replays, and the server that does it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { start } from "../js/servers.ts";

export function recorded(name: string): unknown {
  const path = join(import.meta.dirname, "../recordings", `${name}.json`);
  return (JSON.parse(readFileSync(path, "utf8")) as { body: unknown }).body;
}

export const { id: ITEM, libraryId: LIBRARY } = recorded("item_300_chapters") as { id: string; libraryId: string };

/** Starts replay.ts and gives its port. `tls` is the paths of a key and a certificate. */
export async function startReplay(...tls: string[]): Promise<number> {
  const script = join(import.meta.dirname, "replay.ts");
  return Number((await start(process.execPath, [script, ...tls], {}, /port (\d+)\./)).match);
}
