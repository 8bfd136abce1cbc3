// The official TypeScript client reads, writes and confirms a delete, in both eras on every runtime.

import { after, before, describe, test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ERAS, overHttp } from "./client.ts";
import { readWriteAndDelete } from "./round-trip.ts";
import * as servers from "./servers.ts";

const library = await servers.startMock();
const settings = servers.settingsFor(library);
after(servers.stopAll);

for (const runtime of [...servers.RUNTIMES, "wrangler-dev"] as const) {
  describe(runtime, () => {
    let server: servers.Server;
    before(async () => (server = await servers.startServer(runtime, settings)));
    for (const era of ERAS) test(era, () => readWriteAndDelete(library, overHttp(server.url), era));
  });
}

describe("program on stdio", () => {
  for (const era of ERAS) {
    test(era, async () => {
      const env = { ...settings, MCP_STATE_DIR: await servers.temporaryDirectory() };
      const transport = new StdioClientTransport({ command: servers.PROGRAM, env, stderr: "ignore" });
      await readWriteAndDelete(library, transport, era);
    });
  }
});
