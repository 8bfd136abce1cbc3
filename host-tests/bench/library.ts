// The whole-library tools: building the index beside reading the library, and our own time once it is warm.

import { join } from "node:path";
import { chosenLibrary, PROGRAM, ROOT, start, temporaryDirectory, type Library } from "../js/servers.ts";
import { http, resultText, StdioClient, type Call } from "./clients.ts";
import { figure, ratio, summary, table, timed } from "./report.ts";

const PAGE = 500;

interface Page {
  total: number;
  results: { media: { metadata: { title: string; authorName: string } } }[];
}

/** Past the server's cache. */
function readPage({ url, users }: Library, id: string, page: number): Promise<string> {
  const query = `sort=addedAt&limit=${String(PAGE)}&page=${String(page)}&_=${crypto.randomUUID()}`;
  return http(`${url}/api/libraries/${id}/items?${query}`, { authorization: `Bearer ${users.user.apiKey}` });
}

/** Repeats a call for as long as it says that the index is not whole yet. */
async function untilIndexed(client: StdioClient, [name, args]: Call): Promise<void> {
  let response;
  do response = await client.send("tools/call", { name, arguments: args });
  while (response.includes("index_incomplete"));
  resultText(response);
}

async function measure(source: string, library: Library, rounds: number): Promise<string[]> {
  const libraries: Partial<Record<string, { id: string }>> = library.libraries;
  const library_id = (libraries.large ?? library.libraries.books).id;
  const { total, results } = JSON.parse(await readPage(library, library_id, 0)) as Page;
  // Every other one is not owned.
  const titles = results.slice(0, 100).map(({ media: { metadata } }, index) =>
    index % 2 ? `${metadata.title} by ${metadata.authorName}` : `Return to ${metadata.title}`,
  );
  const readLibrary = async () => {
    for (let page = 0; page * PAGE < total; page++) await readPage(library, library_id, page);
  };
  const find: Call = ["find_books", { library_id, status: "not_started", max_hours: 12 }];
  const owned: Call = ["check_owned", { library_id, titles }];
  const samples = (): number[] => [];
  const [reading, cold, building, finding, checking, peak] = [samples(), samples(), samples(), samples(), samples(), samples()];

  for (let round = 0; round < rounds; round++) {
    reading.push(await timed(readLibrary));
    const settings = { AUDIOBOOKSHELF_URL: library.url, AUDIOBOOKSHELF_API_KEY: library.users.user.apiKey };
    const client = new StdioClient([PROGRAM], { ...settings, MCP_STATE_DIR: await temporaryDirectory() });
    await client.listTools();
    cold.push(await timed(() => untilIndexed(client, find)));
    building.push(client.processorTime());
    for (let turn = 0; turn < 7; turn++) {
      finding.push((await client.call(find)).processorMilliseconds);
      checking.push((await client.call(owned)).processorMilliseconds);
    }
    peak.push(client.peakMemory());
    await client.close();
  }
  return [`${figure(total)}, ${source}`, summary(reading), summary(cold), ratio(cold, reading), ...[building, finding, checking, peak].map(summary)];
}

/** `sizes` are generated libraries in the mock. `TEST_AUDIOBOOKSHELF` adds a real server. */
export async function benchmarkLibrary(rounds: number, sizes: number[]): Promise<void> {
  const rows = [];
  if (process.env.TEST_AUDIOBOOKSHELF?.endsWith(".json")) rows.push(await measure("real", await chosenLibrary(), rounds));
  for (const size of sizes) {
    const mock = await start(join(ROOT, "target/debug/mock"), ["--books", String(size)], {}, /^(\{.*\})\n/);
    rows.push(await measure("mock", JSON.parse(mock.match) as Library, 1));
    await mock.kill();
  }
  const head = ["Books", "Reading them, ms", "Building the index, ms", "Ratio", "Its CPU, ms", "Warm `find_books`, CPU ms", "Warm `check_owned`, CPU ms", "Peak MiB"];
  table("Whole-library tools", head, rows);
}
