// Calls a second over HTTP with 32 clients, on each runtime in turns, and memory over many calls.

import { RUNTIMES, startServer, TOKEN, type Server } from "../js/servers.ts";
import { http, memory, resultText } from "./clients.ts";
import { startReplay } from "./recordings.ts";
import { figure, quantile, summary, table, timed } from "./report.ts";

const CLIENTS = 32;
const VERSION = "2026-07-28";
const _meta = { "io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {} };
const BODY = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_libraries", _meta } });

/** The time of each of `calls` calls. One that fails ends the benchmark. */
async function load({ url }: Server, token: string, calls: number): Promise<number[]> {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "mcp-protocol-version": VERSION,
    "mcp-method": "tools/call",
    "mcp-name": "list_libraries",
  };
  const times: number[] = [];
  let left = calls;
  const client = async () => {
    while (left-- > 0) times.push(await timed(async () => resultText(await http(url, headers, BODY))));
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return times;
}

export async function benchmarkLoad(rounds: number, callsPerRound: number, enduranceCalls: number): Promise<void> {
  const settings = { AUDIOBOOKSHELF_URL: `http://127.0.0.1:${String(await startReplay())}`, AUDIOBOOKSHELF_API_KEY: "benchmark-key" };
  const contenders = [];
  for (const runtime of RUNTIMES) {
    const server = await startServer(runtime, settings);
    contenders.push({ name: `${runtime}, static token`, server, token: TOKEN, rates: [] as number[], times: [] as number[] });
  }
  for (let round = -1; round < rounds; round++) {
    for (const { server, token, rates, times } of contenders) {
      const started = performance.now();
      const taken = await load(server, token, callsPerRound);
      // The first round only warms up.
      if (round < 0) continue;
      rates.push(callsPerRound / ((performance.now() - started) / 1000));
      times.push(...taken);
    }
  }
  const rows = contenders.map(({ name, rates, times }) => [name, summary(rates), figure(quantile(times, 0.99))]);
  table(`Over HTTP, \`list_libraries\` from ${String(CLIENTS)} clients`, ["", "Calls a second", "p99, ms"], rows);

  const program = await startServer("program", settings);
  const quarters = [1, 2, 3, 4].map((quarter) => figure((quarter * enduranceCalls) / 4));
  const resident = [];
  while (resident.length < quarters.length) {
    await load(program, TOKEN, enduranceCalls / 4);
    resident.push(figure(memory(program.pid, "VmRSS")));
  }
  table("The program's memory", ["After calls", ...quarters], [["MiB", ...resident]]);
}
