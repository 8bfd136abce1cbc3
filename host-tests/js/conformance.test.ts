// The MCP project's conformance scenarios that apply to any server, on every HTTP runtime.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { glob, readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { after, before, describe, test } from "node:test";
import * as servers from "./servers.ts";

const SCENARIOS = [
  "server-stateless",
  "http-header-validation",
  "caching",
  "server-initialize",
  "server-session-lifecycle",
  "ping",
  "tools-list",
  "resources-list",
  "prompts-list",
  "sep-2164-resource-not-found",
  "dns-rebinding-protection",
];

interface Check {
  id: string;
  status: "SUCCESS" | "FAILURE" | "WARNING" | "SKIPPED" | "INFO";
  errorMessage?: string;
}

const settings = servers.settingsFor(await servers.startMock());
after(servers.stopAll);

/** The suite sends no credentials, so this adds the token and changes nothing else. */
async function withToken(target: URL): Promise<string> {
  const proxy = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${servers.TOKEN}`];
    const upstream = request(target, { method: incoming.method, headers, agent: false }, (reply) => {
      outgoing.writeHead(Number(reply.statusCode), reply.rawHeaders).flushHeaders();
      pipeline(reply, outgoing, () => undefined);
    });
    incoming.pipe(upstream).on("error", () => outgoing.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${String((proxy.address() as AddressInfo).port)}${target.pathname}`;
}

async function run(scenario: string, url: string): Promise<Check[]> {
  const results = await servers.temporaryDirectory();
  const suite = join(servers.ROOT, "node_modules/.bin/conformance");
  const args = ["server", "--url", url, "--scenario", scenario, "--output-dir", results];
  // Its exit status says less than the checks that it writes.
  const output = await new Promise<string>((resolve) => {
    execFile(suite, args, (_, stdout, stderr) => {
      resolve(stdout + stderr);
    });
  });
  for await (const file of glob(join(results, "**/checks.json"))) {
    return JSON.parse(await readFile(file, "utf8")) as Check[];
  }
  assert.fail(`The suite wrote no results:\n${output}`);
}

/** Whether a check needs a tool of the suite's own fixture server, and so says nothing about this one. */
function needsFixture({ errorMessage = "" }: Check): boolean {
  return errorMessage.startsWith("Not testable: server does not list the diagnostic tool");
}

for (const runtime of servers.RUNTIMES) {
  describe(runtime, () => {
    let url: string;
    before(async () => (url = await withToken((await servers.startServer(runtime, settings)).url)));
    for (const scenario of SCENARIOS) {
      test(scenario, async (context) => {
        const checks = await run(scenario, url);
        const faults = [];
        for (const check of checks.filter(({ status }) => status === "FAILURE" || status === "WARNING")) {
          if (needsFixture(check)) context.diagnostic(`Not counted: ${check.id} needs the suite's fixture server.`);
          else faults.push(`${check.id}: ${String(check.errorMessage)}`);
        }
        assert.deepEqual(faults, []);
        assert.ok(checks.some(({ status }) => status === "SUCCESS"), "no check passed");
      });
    }
  });
}
