// The whole-library tools: building the index beside reading the library, and our own time once it is warm.

import { chosenLibrary, PROGRAM, temporaryDirectory, type Library } from "../js/servers.ts";
import { StdioClient, type Call } from "./clients.ts";
import { largestLibrary, mockWithBooks, readLibrary, readPage, untilIndexed, type Page } from "./listener.ts";
import { figure, ratio, summary, table, timed } from "./report.ts";

/** Measures building the index, and leaves the last client running with it warm. */
async function build(source: string, library: Library, rounds: number) {
  const library_id = largestLibrary(library);
  const { total, results } = JSON.parse(await readPage(library, 0)) as Page;
  // Every other one is not owned.
  const titles = results.slice(0, 100).map(({ media: { metadata } }, index) =>
    index % 2 ? `${metadata.title} by ${metadata.authorName}` : `Return to ${metadata.title}`,
  );
  const find: Call = ["find_books", { library_id, status: "not_started", max_hours: 12 }];
  const owned: Call = ["check_owned", { library_id, titles }];
  const samples = (): number[] => [];
  const [reading, cold, building] = [samples(), samples(), samples()];
  const settings = { AUDIOBOOKSHELF_URL: library.url, AUDIOBOOKSHELF_API_KEY: library.users.user.apiKey };

  for (let round = 1; ; round++) {
    reading.push(await timed(() => readLibrary(library, total)));
    const client = new StdioClient([PROGRAM], { ...settings, MCP_STATE_DIR: await temporaryDirectory() });
    await client.listTools();
    cold.push(await timed(() => untilIndexed(client, find)));
    building.push(client.processorTime());
    if (round === rounds) {
      const cells = [`${figure(total)}, ${source}`, summary(reading), summary(cold), ratio(cold, reading), summary(building)];
      return { client, cells, warm: [find, owned].map((call) => ({ call, times: samples() })) };
    }
    await client.close();
  }
}

/** `sizes` are generated libraries in the mock. `TEST_AUDIOBOOKSHELF` adds a real server. */
export async function benchmarkLibrary(rounds: number, sizes: number[]): Promise<void> {
  const indexed = [];
  if (process.env.TEST_AUDIOBOOKSHELF?.endsWith(".json")) indexed.push(await build("real", await chosenLibrary(), rounds));
  for (const size of sizes) indexed.push(await build("mock", await mockWithBooks(size), 1));
  // In turns, since the sizes are compared and a machine's speed drifts.
  for (let turn = 0; turn < 5 * rounds; turn++) {
    for (const { client, warm } of indexed) {
      for (const { call, times } of warm) times.push((await client.call(call)).processorMilliseconds);
    }
  }
  const rows = indexed.map(({ client, cells, warm }) => [...cells, ...warm.map(({ times }) => summary(times)), figure(client.peakMemory())]);
  await Promise.all(indexed.map(({ client }) => client.close()));
  const head = ["Books", "Reading them, ms", "Building the index, ms", "Ratio", "Its CPU, ms", "Warm `find_books`, CPU ms", "Warm `check_owned`, CPU ms", "Peak MiB"];
  table("Whole-library tools", head, rows);
}
