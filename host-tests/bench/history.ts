// Statistics for a past month with a long history, beside one reading of all the sessions.

import assert from "node:assert/strict";
import { chosenLibrary, startMock, type Account, type Library } from "../js/servers.ts";
import { http, type Call } from "./clients.ts";
import { SLOW, UNLIMITED, type Speed } from "./link.ts";
import { newHousehold, withProgram, type Cost } from "./listener.ts";
import { figure, median, ratio, summary, table } from "./report.ts";

const LATER_CALLS = 3;
/** A longer reply would take minutes on the slow link. */
const MAX_BYTES_ON_SLOW_LINK = 50e6;

function month(monthsAgo: number): Call {
  const day = new Date();
  day.setUTCMonth(day.getUTCMonth() - monthsAgo, 1);
  const name = day.toISOString().slice(0, 7);
  return ["get_listening_stats", { from: name, to: name }];
}

async function measure(source: string, library: Library, { apiKey }: Account, speed: Speed, rounds: number) {
  const [reading, first, later]: [Cost[], Cost[], Cost[]] = [[], [], []];
  let [sessions, memory] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    const { link, settings } = await newHousehold(library, speed, apiKey);
    const readAll = async () => {
      const reply = await http(`${link.url}/api/me/listening-sessions?itemsPerPage=100000`, { authorization: `Bearer ${apiKey}` });
      sessions = Number(/"total":(\d+)/.exec(reply)?.[1]);
    };
    reading.push(await link.measure(readAll));
    memory = await withProgram(settings, async (client) => {
      const ask = async (monthsAgo: number) => {
        const { text } = await client.call(month(monthsAgo));
        assert.match(text, /"totalTimeSeconds":[1-9]/, "the user must have listened in each of the last seven months");
      };
      first.push(await link.measure(() => ask(7)));
      for (let call = 1; call <= LATER_CALLS; call++) later.push(await link.measure(() => ask(7 - call)));
      return client.peakMemory();
    });
  }
  const times = (samples: Cost[]) => samples.map((sample) => sample.milliseconds);
  const bytes = (samples: Cost[]) => median(samples.map((sample) => sample.bytes));
  const cost = (samples: Cost[]) => [summary(times(samples)), figure(bytes(samples) / 1000)];
  const calls = [first, later].flatMap((samples) => [...cost(samples), ratio(times(samples), times(reading))]);
  const row = [`${figure(sessions)}, ${source}`, speed === SLOW ? "slow" : "loopback", ...cost(reading), ...calls, figure(memory)];
  return { row, bytes: bytes(reading) };
}

/** The mock generates 1,000 sessions for each step of a scale. `TEST_AUDIOBOOKSHELF` adds `user` on a real server. */
export async function benchmarkHistory(rounds: number, scales: number[]): Promise<void> {
  const rows: string[][] = [];
  const add = async (source: string, library: Library, account: Account) => {
    const { row, bytes } = await measure(source, library, account, UNLIMITED, rounds);
    rows.push(row);
    if (bytes < MAX_BYTES_ON_SLOW_LINK) rows.push((await measure(source, library, account, SLOW, 1)).row);
  };
  if (process.env.TEST_AUDIOBOOKSHELF?.endsWith(".json")) {
    const library = await chosenLibrary();
    await add("real", library, library.users.user);
  }
  for (const scale of scales) {
    const library = await startMock("--scale", String(scale));
    await add("mock", library, library.users.root);
  }
  const head = ["Sessions", "Link", "Reading them, ms", "kB", "First call, ms", "kB", "Ratio", "Later calls, ms", "kB", "Ratio", "Peak MiB"];
  table("Statistics for a past month", head, rows);
}
