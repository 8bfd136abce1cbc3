// A server 50 ms away, behind TLS: how many round trips a call costs.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PROGRAM, temporaryDirectory } from "../js/servers.ts";
import { StdioClient, type Call } from "./clients.ts";
import { Link, UNLIMITED } from "./link.ts";
import { ITEM, LIBRARY, startReplay } from "./recordings.ts";
import { median, summary, table } from "./report.ts";
import { settingsFor } from "./stdio.ts";

const ROUND_TRIP_MS = 50;

const CALLS: Record<string, Call> = {
  "`list_libraries` (one request)": ["list_libraries", {}],
  "`list_library_items`, 100 items": ["list_library_items", { library_id: LIBRARY, limit: 100 }],
  "`list_bookmarks` of one book (two independent requests)": ["list_bookmarks", { library_item_id: ITEM }],
};

export async function benchmarkDistant(calls: number): Promise<void> {
  const directory = await temporaryDirectory();
  const [key, certificate] = [join(directory, "key.pem"), join(directory, "certificate.pem")];
  const selfSigned = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=localhost"];
  execFileSync("openssl", [...selfSigned, "-keyout", key, "-out", certificate], { stdio: "ignore" });
  const link = await Link.to(await startReplay(key, certificate), { ...UNLIMITED, roundTripMs: ROUND_TRIP_MS });

  const settings = await settingsFor(`https://127.0.0.1:${String(link.port)}`);
  const client = new StdioClient([PROGRAM], { ...settings, AUDIOBOOKSHELF_INSECURE_TLS: "true" });
  await client.listTools();
  const rows = [];
  for (const [name, call] of Object.entries(CALLS)) {
    await client.call(call);
    const [before, samples] = [link.connections, [] as number[]];
    while (samples.length < calls) samples.push((await client.call(call)).milliseconds);
    rows.push([name, summary(samples), (median(samples) / ROUND_TRIP_MS).toFixed(2), String(link.connections - before)]);
  }
  await client.close();
  table(`With TLS and a round trip of ${String(ROUND_TRIP_MS)} ms`, ["After a first call", "ms", "Round trips", "New connections"], rows);
}
