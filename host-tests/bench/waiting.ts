// Where a listener waits for the index: on a slow link, with many calls at once, and on a slow disk.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer, temporaryDirectory, TOKEN, type Library, type Runtime } from "../js/servers.ts";
import { callOverHttp, resultText, type Call, type StdioClient } from "./clients.ts";
import { SLOW, UNLIMITED } from "./link.ts";
import { costRow, newHousehold, PAGE, readLibrary, readPage, untilIndexed, withProgram, type Cost, type Page } from "./listener.ts";
import { figure, table, timed } from "./report.ts";

const FIND: Call = ["find_books", { status: "not_started", max_hours: 12 }];
const SYNC_MS = 100;

async function atOnceOverHttp(library: Library, runtime: Runtime, calls: number): Promise<Cost> {
  const { link, settings } = await newHousehold(library, SLOW);
  const { url, kill } = await startServer(runtime, { AUDIOBOOKSHELF_URL: link.url, AUDIOBOOKSHELF_API_KEY: settings.AUDIOBOOKSHELF_API_KEY });
  const call = async () => resultText(await callOverHttp(url, TOKEN, FIND));
  const cost = await link.measure(() => Promise.all(Array.from({ length: calls }, call)));
  await kill();
  return cost;
}

async function atOnceInProcesses(library: Library, processes: number): Promise<Cost> {
  const { link, settings } = await newHousehold(library, SLOW);
  const call = () => withProgram(settings, (client) => untilIndexed(client, FIND));
  return link.measure(() => Promise.all(Array.from({ length: processes }, call)));
}

async function coldCalls(library: Library, total: number, crowd: number[]): Promise<void> {
  const { link, settings } = await newHousehold(library, SLOW);
  const ask = (apiKey: string) =>
    withProgram({ ...settings, AUDIOBOOKSHELF_API_KEY: apiKey }, (client) => link.measure(() => untilIndexed(client, FIND)));
  const reading = await link.measure(() => readLibrary(library, total, link.url));
  const first = await ask(library.users.user.apiKey);
  const rows = [
    costRow("Reading the pages in turn, without this server", reading, first),
    costRow("One first call", first, first),
    costRow("A second user's first call", await ask(library.users.root.apiKey), first),
  ];
  for (const calls of crowd) {
    rows.push(costRow(`${String(calls)} at once, each in its own process`, await atOnceInProcesses(library, calls), first));
    rows.push(costRow(`${String(calls)} at once, over HTTP`, await atOnceOverHttp(library, "program", calls), first));
    rows.push(costRow(`${String(calls)} at once, on workerd`, await atOnceOverHttp(library, "workerd", calls), first));
  }
  table(`The first calls on a slow link, with ${figure(total)} books`, ["", "ms", "Of one call's", "kB", "Of one call's"], rows);
}

/** Runs `work` as a new user who has finished the books with these `ids`. */
async function withProgress<T>(library: Library, ids: string[], work: (apiKey: string) => Promise<T>): Promise<T> {
  const send = async (apiKey: string, method: string, path: string, body?: unknown) => {
    const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
    const response = await fetch(library.url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`HTTP ${String(response.status)} from ${path}`);
    return response.text();
  };
  const [admin, name] = [library.users.root.apiKey, `benchmark-${randomUUID()}`];
  const account = { username: name, password: randomUUID(), type: "user", isActive: true, permissions: { accessExplicitContent: true } };
  const { user } = JSON.parse(await send(admin, "POST", "/api/users", account)) as { user: { id: string } };
  try {
    const made = await send(admin, "POST", "/api/api-keys", { name, userId: user.id, isActive: true });
    const { apiKey } = (JSON.parse(made) as { apiKey: { apiKey: string } }).apiKey;
    await send(apiKey, "PATCH", "/api/me/progress/batch/update", ids.map((libraryItemId) => ({ libraryItemId, isFinished: true })));
    return await work(apiKey);
  } finally {
    await send(admin, "DELETE", `/api/users/${user.id}`);
  }
}

async function lookups(library: Library, records: number): Promise<void> {
  const ids: string[] = [];
  for (let page = 0; page * PAGE < records; page++) {
    ids.push(...(JSON.parse(await readPage(library, page)) as Page).results.map(({ id }) => id));
  }
  const rows = await withProgress(library, ids.slice(0, records), async (apiKey) => {
    const { link, settings } = await newHousehold(library, SLOW, apiKey);
    const lookUp = (client: StdioClient) => link.measure(() => untilIndexed(client, ["get_library_item", { library_item_id: "Ozma of Oz" }]));
    const again = await withProgram(settings, async (client) => (await lookUp(client), lookUp(client)));
    const costs = { "The next lookup": again, "The first in a new process": await withProgram(settings, lookUp) };
    return Object.entries(costs).map(([name, { milliseconds, bytes }]) => [name, figure(milliseconds), figure(bytes / 1000)]);
  });
  table(`A lookup by title on a slow link, with ${figure(records)} progress records`, ["", "ms", "kB"], rows);
}

/** strace slows every sync of the program's. */
async function slowDisk(library: Library): Promise<void> {
  if (spawnSync("strace", ["true"]).status !== 0) {
    console.log("\nSKIPPED: the slow disk needs strace.");
    return;
  }
  const log = join(await temporaryDirectory(), "syncs");
  const syncs = "fsync,fdatasync";
  const strace = ["strace", "-f", "--seccomp-bpf", "-o", log, `--trace=${syncs}`, `--inject=${syncs}:delay_exit=${String(SYNC_MS)}ms`];
  const { settings } = await newHousehold(library, UNLIMITED);
  const others: Record<string, [method: string, params: object]> = {
    "`ping`": ["ping", {}],
    "`list_libraries`": ["tools/call", { name: "list_libraries", arguments: {} }],
  };
  const longest = await withProgram(settings, async (client) => {
    const indexing = { isDone: false };
    const probe = async ([method, params]: [string, object]) => {
      const waits = [];
      do waits.push(await timed(() => client.send(method, params)));
      while (await sleep(20).then(() => !indexing.isDone));
      return figure(Math.max(...waits));
    };
    const indexed = untilIndexed(client, FIND).finally(() => (indexing.isDone = true));
    return (await Promise.all([Promise.all(Object.values(others).map(probe)), indexed]))[0];
  }, strace);
  const count = (await readFile(log, "utf8")).match(/sync\(/g)?.length ?? 0;
  const head = ["Syncs", ...Object.keys(others).map((name) => `Longest ${name} meanwhile, ms`)];
  table(`Building the index on a disk whose syncs take ${String(SYNC_MS)} ms`, head, [[String(count), ...longest]]);
}

export async function benchmarkWaiting(library: Library, crowd: number[], records: number): Promise<void> {
  const { total } = JSON.parse(await readPage(library, 0)) as Page;
  await coldCalls(library, total, crowd);
  await lookups(library, Math.min(records, total));
  await slowDisk(library);
}
