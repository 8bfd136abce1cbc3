// The benchmark's command line. docs/development/performance.md has the method and the figures.

import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { stopAll } from "../js/servers.ts";
import { benchmarkConversation } from "./conversation.ts";
import { benchmarkDistant } from "./distant.ts";
import { benchmarkHistory } from "./history.ts";
import { benchmarkLibrary } from "./library.ts";
import { largeLibrary } from "./listener.ts";
import { benchmarkLoad } from "./load.ts";
import { benchmarkNarration } from "./narration.ts";
import { benchmarkStdio } from "./stdio.ts";
import { benchmarkTools } from "./tools/index.ts";
import { benchmarkWaiting } from "./waiting.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { peer: { type: "string", multiple: true, default: [] }, quick: { type: "boolean", default: false } },
});
const peers = values.peer.map((peer) => {
  const [name = "", ...command] = peer.split("=");
  return { name, command: ["sh", "-c", `exec ${command.join("=")}`] };
});
const size = (full: number, quick: number) => (values.quick ? quick : full);

const parts: Record<string, () => Promise<void>> = {
  stdio: () => benchmarkStdio(peers, size(7, 1), size(67, 3)),
  distant: () => benchmarkDistant(size(15, 1)),
  http: () => benchmarkLoad(size(5, 1), size(500, 32), size(100_000, 128)),
  library: () => benchmarkLibrary(size(3, 1), values.quick ? [200] : [5000, 50_000]),
  waiting: async () => benchmarkWaiting(await largeLibrary(size(5000, 50)), values.quick ? [2] : [6, 12], size(3000, 50)),
  conversation: async () => benchmarkConversation(await largeLibrary(size(5000, 50)), size(26, 6), size(70, 0), size(360, 0)),
  history: () => benchmarkHistory(size(3, 1), values.quick ? [1] : [1, 10]),
  tools: () => benchmarkTools(values.quick),
  narration: () => benchmarkNarration(size(96_000, 4000), size(2000, 10)),
};

console.log(`${String(cpus().length)} × ${String(cpus()[0]?.model)}, Node.js ${process.version}. Medians, with quartiles.`);
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
    const part = parts[name];
    if (!part) throw new Error(`There is no part ${name}. The parts are: ${Object.keys(parts).join(", ")}.`);
    await part();
  }
} finally {
  await stopAll();
}
