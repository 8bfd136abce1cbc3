// What scripts/cross built works: on x86-64 Linux itself, on ARM64 under qemu, and on Windows under Wine.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { call, connect, overHttp } from "../client.ts";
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
  const serve = async (given: servers.Settings) => {
    const env = { ...given, MCP_AUTH_TOKEN: servers.TOKEN };
    const listen = [...args, "serve", "--listen", "127.0.0.1:0"];
    return new URL((await servers.start(command, listen, env, /Listening on (http:\S+)\s/)).match);
  };

  describe(name, () => {
    test("on stdio", async () => {
      const env = await settings();
      await readWriteAndDelete(library, new StdioClientTransport({ command, args, env }), "2025-11-25");
      assert.notDeepEqual(await readdir(env.MCP_STATE_DIR), [], "it keeps state");
    });

    test("over HTTP", async () => {
      await readWriteAndDelete(library, overHttp(await serve(await settings())), "2026-07-28");
    });

    test("simultaneous writes through two processes are all kept", async () => {
      const env = await settings();
      const start = async () => connect(overHttp(await serve(env)), "2026-07-28", () => "accept");
      const [first, second] = [await start(), await start()];
      const [book, ...others] = Object.values(library.books).slice(0, 13);
      const collection = { library_id: library.libraries.books.id, name: `Raced on ${name}`, library_item_ids: [book] };
      const { id } = await call<{ id: string }>(first, "create_collection", collection);
      const add = (other: string, index: number) =>
        call(index % 2 ? first : second, "add_books_to_collection", { collection_id: id, library_item_ids: [other] });
      await Promise.all(others.map(add));

      const { books } = await call<{ books: unknown[] }>(second, "get_collection", { collection_id: id });
      assert.equal(books.length, 13);
      await call(first, "delete_collection", { collection_id: id });
      await Promise.all([first.close(), second.close()]);
    });
  });
}
