// What scripts/cross built works: on x86-64 Linux itself, on ARM64 under qemu, and on Windows under Wine.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { overHttp } from "../client.ts";
import { readWriteAndDelete } from "../round-trip.ts";
import * as servers from "../servers.ts";

const library = await servers.chosenLibrary();
after(servers.stopAll);

const built = (target: string, file = "audiobookshelf-mcp") => join(servers.ROOT, "target", target, "release", file);

async function wineSettings(): Promise<servers.Settings> {
  const directory = await servers.temporaryDirectory();
  const source = join(import.meta.dirname, "bcryptprimitives.c");
  const compile = ["cc", "-target", "x86_64-windows-gnu", "-shared", "-o", "bcryptprimitives.dll", source];
  execFileSync("python-zig", compile, { cwd: directory });
  const settings = { WINEPREFIX: join(directory, "prefix"), WINEPATH: directory, WINEDEBUG: "-all" };
  execFileSync("wineboot", ["--init"], { env: { ...process.env, ...settings }, stdio: "ignore" });
  return settings;
}

const platforms: Record<string, [string, string[], servers.Settings]> = {
  "x86-64 Linux": [built("x86_64-unknown-linux-musl"), [], {}],
  "ARM64 Linux": ["qemu-aarch64", [built("aarch64-unknown-linux-musl")], {}],
  Windows: ["wine", [built("x86_64-pc-windows-gnu", "audiobookshelf-mcp.exe")], await wineSettings()],
};

for (const [name, [command, args, emulator]] of Object.entries(platforms)) {
  const settings = async () => {
    return { ...emulator, ...servers.settingsFor(library), MCP_STATE_DIR: await servers.temporaryDirectory() };
  };

  describe(name, () => {
    test("on stdio", async () => {
      const env = await settings();
      await readWriteAndDelete(library, new StdioClientTransport({ command, args, env }), "2025-11-25");
      assert.notDeepEqual(await readdir(env.MCP_STATE_DIR), [], "it keeps state");
    });

    test("over HTTP", async () => {
      const env = { ...(await settings()), MCP_AUTH_TOKEN: servers.TOKEN };
      const serve = [...args, "serve", "--listen", "127.0.0.1:0"];
      const { match } = await servers.start(command, serve, env, /Listening on (http:\S+)\s/);
      await readWriteAndDelete(library, overHttp(new URL(match)), "2026-07-28");
    });
  });
}
