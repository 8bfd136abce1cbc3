// Start-up, single calls, memory and context: the program beside its peers, in turns.

import { PROGRAM, temporaryDirectory, type Settings } from "../js/servers.ts";
import { http, StdioClient, type Call, type Tool } from "./clients.ts";
import { ITEM, LIBRARY, startReplay } from "./recordings.ts";
import { ratio, summary, table, timed } from "./report.ts";

export interface Contender {
  name: string;
  command: string[];
}

/** Each has the path that it reads, and the call in each spelling that a known server uses. */
export const SCENARIOS: Record<string, { path: string; calls: Call[] }> = {
  "`list_libraries`": { path: "/api/libraries", calls: [["list_libraries", {}]] },
  "One item, 300 chapters": {
    path: `/api/items/${ITEM}`,
    calls: [
      ["get_library_item", { library_item_id: ITEM }],
      ["get_item", { itemId: ITEM }],
    ],
  },
  "100 items": {
    path: `/api/libraries/${LIBRARY}/items`,
    calls: [
      ["list_library_items", { library_id: LIBRARY, limit: 100 }],
      ["list_library_items", { libraryId: LIBRARY, limit: 100 }],
    ],
  },
};

export async function settingsFor(url: string): Promise<Settings> {
  const key = "benchmark-key";
  // A fixed public address keeps the port out of the results, and so their sizes the same in every run.
  const addresses = { AUDIOBOOKSHELF_URL: url, AUDIOBOOKSHELF_PUBLIC_URL: "https://abs.example.com" };
  return { ...addresses, AUDIOBOOKSHELF_API_KEY: key, AUDIOBOOKSHELF_TOKEN: key, MCP_STATE_DIR: await temporaryDirectory() };
}

/** What a model is shown of a tool list. */
export function contextBytes(tools: Tool[]): number {
  return Buffer.byteLength(JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))));
}

function callFor(tools: Tool[], calls: Call[]): Call | undefined {
  const fits = ([name, args]: Call, tool: Tool) =>
    tool.name === name && Object.keys(args).every((argument) => argument in (tool.inputSchema.properties ?? {}));
  return calls.find((call) => tools.some((tool) => fits(call, tool)));
}

export async function benchmarkStdio(peers: Contender[], rounds: number, callsPerRound: number): Promise<void> {
  const url = `http://127.0.0.1:${String(await startReplay())}`;
  const settings = await settingsFor(url);
  const contenders = [{ name: "ours", command: [PROGRAM] }, ...peers];
  const samples = new Map<string, Record<string, number[]>>();
  const record = (row: string, name: string, value: number) => {
    const cells = samples.get(row) ?? {};
    samples.set(row, cells);
    (cells[name] ??= []).push(value);
  };

  for (let round = 0; round < rounds; round++) {
    const running = [];
    for (const { name, command } of contenders) {
      const started = performance.now();
      const client = new StdioClient(command, settings);
      running.push({ name, client, tools: await client.listTools() });
      record("Spawn to first tool list, ms", name, performance.now() - started);
    }
    for (const [scenario, { path, calls }] of Object.entries(SCENARIOS)) {
      for (let turn = 0; turn < callsPerRound; turn++) {
        record(`${scenario}, ms`, "floor", await timed(() => http(url + path)));
        for (const { name, client, tools } of running) {
          const call = callFor(tools, calls);
          if (!call) continue;
          const { milliseconds, text } = await client.call(call);
          record(`${scenario}, ms`, name, milliseconds);
          if (round + turn === 0) record(`${scenario}, bytes of text`, name, Buffer.byteLength(text));
        }
      }
    }
    for (const { name, client } of running) {
      record(`Peak memory after ${String(3 * callsPerRound)} calls, MiB`, name, client.peakMemory());
      await client.close();
    }
  }
  for (const { name, command } of contenders) {
    const client = new StdioClient(command, name === "ours" ? { ...settings, AUDIOBOOKSHELF_ALLOW_TOOLS: "classic" } : settings);
    record("Names, descriptions and input schemas (ours: `classic`), bytes", name, contextBytes(await client.listTools()));
    await client.close();
  }

  const others = [...peers.map(({ name }) => name), "floor"];
  const rows = [...samples].map(([row, cells]) => [
    row,
    ...["ours", ...others].map((name) => summary(cells[name] ?? [])),
    ...others.map((name) => ratio(cells.ours ?? [], cells[name] ?? [])),
  ]);
  table("On stdio", ["", "ours", ...others, ...others.map((name) => `ours / ${name}`)], rows);
}
