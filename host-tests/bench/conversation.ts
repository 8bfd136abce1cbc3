// Questions at a person's pace on a slow link, and the first one after a pause. It takes real time,
// because an index expires by the clock.

import { setTimeout as sleep } from "node:timers/promises";
import type { Library } from "../js/servers.ts";
import type { Call } from "./clients.ts";
import { SLOW } from "./link.ts";
import { costRow, newHousehold, readPage, untilIndexed, withProgram, type Cost, type Page } from "./listener.ts";
import { figure, median, table } from "./report.ts";

const FIRST: Call = ["find_books", { status: "not_started", max_hours: 12 }];
const QUESTIONS: Call[] = [
  ["recommend_books", {}],
  ["get_library_item", { library_item_id: "Ozma of Oz" }],
  ["get_series_progress", {}],
  ["check_owned", { titles: ["Emma by Jane Austen", "The Left Hand of Darkness"] }],
  ["search_library", { q: "island" }],
  FIRST,
];

export async function benchmarkConversation(library: Library, questions: number, gapSeconds: number, pauseSeconds: number): Promise<void> {
  const { total } = JSON.parse(await readPage(library, 0)) as Page;
  const { link, settings } = await newHousehold(library, SLOW);
  const { first, waits, bytes } = await withProgram(settings, async (client) => {
    const first = await link.measure(() => untilIndexed(client, FIRST));
    // A search also reads the podcasts and their episodes, once.
    await untilIndexed(client, ["search_library", { q: "time" }]);
    const [before, waits] = [link.bytes, [] as number[]];
    while (waits.length < questions) {
      await sleep(gapSeconds * 1000);
      waits.push((await client.call(QUESTIONS[waits.length % QUESTIONS.length] ?? FIRST)).milliseconds);
    }
    return { first, waits, bytes: link.bytes - before };
  });
  await sleep(pauseSeconds * 1000);
  const later: Cost = await withProgram(settings, (client) => link.measure(() => untilIndexed(client, FIRST)));
  const pace = `${String(questions)} more, ${String(gapSeconds)} s apart`;
  table(`A conversation on a slow link, with ${figure(total)} books`, ["", "ms", "Of the first's", "kB", "Of the first's"], [
    costRow("The first question", first, first),
    costRow(`${pace}: the median time, and the bytes of each`, { milliseconds: median(waits), bytes: bytes / questions }, first),
    costRow("The slowest of those, and the bytes of all", { milliseconds: Math.max(...waits), bytes }, first),
    costRow(`A new process, after a pause of ${String(pauseSeconds)} s`, later, first),
  ]);
}
