// Calls a second over HTTP with 32 clients, on each runtime in turns, and memory over many calls.

import { App } from "../js/app.ts";
import { launchBrowser } from "../js/browser.ts";
import { Person } from "../js/person.ts";
import { listen } from "../js/relay.ts";
import { RUNTIMES, startServer, startWithSignIn, TOKEN } from "../js/servers.ts";
import { http, memory, resultText } from "./clients.ts";
import { startReplay } from "./recordings.ts";
import { figure, quantile, summary, table, timed } from "./report.ts";

const CLIENTS = 32;
const VERSION = "2026-07-28";
const _meta = { "io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {} };
const BODY = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_libraries", _meta } });

/** The time of each of `calls` calls. One that fails ends the benchmark. */
async function load(url: URL, token: string, calls: number): Promise<number[]> {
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

async function accessToken(url: URL): Promise<string> {
  const app = new App(url, "Benchmark", await listen((_, response) => response.end("Connected")));
  const browser = await launchBrowser();
  const person = await Person.at(browser, { username: "", password: "", apiKey: "benchmark-key" });
  await (await app.connectAs(person, () => person.signInWithKey())).close();
  await browser.close();
  return String(app.saved.tokens?.access_token);
}

export async function benchmarkLoad(rounds: number, callsPerRound: number, enduranceCalls: number): Promise<void> {
  const settings = { AUDIOBOOKSHELF_URL: `http://127.0.0.1:${String(await startReplay())}`, AUDIOBOOKSHELF_API_KEY: "benchmark-key" };
  const contenders = [];
  for (const runtime of RUNTIMES) {
    const { url } = await startWithSignIn(runtime, settings);
    for (const [kind, token] of Object.entries({ "static token": TOKEN, OAuth: await accessToken(url) })) {
      contenders.push({ name: `${runtime}, ${kind}`, url, token, rates: [] as number[], times: [] as number[] });
    }
  }
  for (let round = -1; round < rounds; round++) {
    for (const { url, token, rates, times } of contenders) {
      const started = performance.now();
      const taken = await load(url, token, callsPerRound);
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
    await load(program.url, TOKEN, enduranceCalls / 4);
    resident.push(figure(memory(program.pid, "VmRSS")));
  }
  table("The program's memory", ["After calls", ...quarters], [["MiB", ...resident]]);
}
