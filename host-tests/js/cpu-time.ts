// Prints the CPU time that each kind of call takes under workerd. It reads /proc, so it needs Linux.
// With AUDIOBOOKSHELF_URL and AUDIOBOOKSHELF_API_KEY set, it reads from that server; else from the mock.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { call, connect, overHttp } from "./client.ts";
import * as servers from "./servers.ts";

const WARM_UP = 20;
const SAMPLES = 31;

const { AUDIOBOOKSHELF_URL, AUDIOBOOKSHELF_API_KEY } = process.env;
try {
  const settings =
    AUDIOBOOKSHELF_URL && AUDIOBOOKSHELF_API_KEY
      ? { AUDIOBOOKSHELF_URL, AUDIOBOOKSHELF_API_KEY }
      : servers.settingsFor(await servers.startMock());
  await report(await servers.startServer("workerd", settings));
} finally {
  await servers.stopAll();
}

async function report({ url, pid }: servers.Server): Promise<void> {
  // The main thread runs the Worker, and also the HTTP that Cloudflare would not count.
  const usedMs = () => parseInt(readFileSync(`/proc/${String(pid)}/schedstat`, "utf8")) / 1e6;
  const timed = async (work: () => Promise<unknown>) => {
    const before = usedMs();
    await work();
    return usedMs() - before;
  };
  const row = async (name: string, work: () => Promise<unknown>) => {
    const times = [];
    for (let count = 0; count < WARM_UP + SAMPLES; count++) times.push(await timed(work));
    const median = times.slice(WARM_UP).sort((a, b) => a - b)[SAMPLES >> 1];
    console.log(`| ${name} | ${Number(times[0]).toFixed(1)} | ${Number(median).toFixed(1)} |`);
  };

  console.log(`Start-up, with workerd's own: ${usedMs().toFixed(0)} ms\n`);
  console.log("| Call | First, ms | Warm median, ms |\n|---|---|---|");
  const client = await connect(overHttp(url), "2026-07-28", () => "decline");
  await row("`tools/list`", () => client.listTools(undefined, { cacheMode: "bypass" }));
  await row("`list_libraries`", () => call(client, "list_libraries"));

  const { libraries } = await call<{ libraries: { id: string; mediaType: string }[] }>(client, "list_libraries");
  const library_id = libraries.findLast(({ mediaType }) => mediaType === "book")?.id;
  const { results, total } = await call<{ results: { id: string }[]; total: number }>(client, "list_library_items", {
    library_id,
  });
  assert.ok(results[0], "the library has no books");
  const calls: [string, Record<string, unknown>, string][] = [
    ["get_library_item", { library_item_id: results[0].id }, ""],
    ["search_library", { library_id, q: "the" }, ""],
    ["list_library_items", { library_id, limit: 25 }, ", 25 books"],
    ["list_library_items", { library_id, limit: 100 }, ", 100 books"],
    ["list_library_items", { library_id, limit: 100, detail: "full" }, ", 100 books in full"],
    ["get_personalized_shelves", { library_id }, ""],
    ["get_library_filter_data", { library_id }, ""],
    ["list_authors", { library_id }, ""],
  ];
  for (const [tool, args, note] of calls) await row(`\`${tool}\`${note}`, () => call(client, tool, args));
  console.log(`\nThe library has ${String(total)} books.`);
  await client.close();
}
