// The Dockerfile makes a working image from the static programs, as a release does. This needs root.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readWriteAndDelete } from "../round-trip.ts";
import * as servers from "../servers.ts";

const PROGRAM = "/usr/local/bin/audiobookshelf-mcp";
const library = await servers.chosenLibrary();
after(servers.stopAll);

// With these, buildah needs no container engine, and keeps nothing after the test.
const storage = await servers.temporaryDirectory();
const options = ["--storage-driver", "vfs", "--root", join(storage, "root"), "--runroot", join(storage, "run")];
const buildah = (...args: string[]) => execFileSync("buildah", [...options, ...args], { encoding: "utf8" }).trim();

async function containerFor(architecture: string, target: string): Promise<string> {
  const files = await servers.temporaryDirectory();
  const program = join("target", target, "release/audiobookshelf-mcp");
  execFileSync("scripts/image-files", [program, target, files], { cwd: servers.ROOT });
  const platform = ["--platform", `linux/${architecture}`, "--pull-never"];
  buildah("build", ...platform, "--build-context", `files=${files}`, "--tag", architecture, servers.ROOT);
  return buildah("from", ...platform, architecture);
}

describe("the image", { skip: process.getuid?.() !== 0 && "needs root" }, () => {
  test("runs as its own user, with no other files", async () => {
    const container = await containerFor("amd64", "x86_64-unknown-linux-musl");
    const settings = Object.entries(servers.settingsFor(library)).map(([name, value]) => `--env=${name}=${value}`);
    const args = [...options, "run", "--isolation", "chroot", ...settings, container, PROGRAM];
    assert.match(buildah(...args.slice(options.length), "check"), /^ok +State: can be written$/m);
    await readWriteAndDelete(library, new StdioClientTransport({ command: "buildah", args }), "2025-11-25");
  });

  test("for ARM64 has that program, a private state directory and a list of its crates", async () => {
    const root = buildah("mount", await containerFor("arm64", "aarch64-unknown-linux-musl"));
    assert.match(execFileSync("qemu-aarch64", [join(root, PROGRAM), "--version"], { encoding: "utf8" }), /^audiobookshelf-mcp /);
    const { uid, mode } = await stat(join(root, "state"));
    assert.deepEqual([uid, mode & 0o777], [65532, 0o700]);
    const sbom = await readFile(join(root, "usr/share/doc/audiobookshelf-mcp/crates.cdx.json"), "utf8");
    const names = (JSON.parse(sbom) as { components: { name: string }[] }).components.map(({ name }) => name);
    assert.ok(names.includes("wasmtime") && names.includes("wstd"), "those of the program and of the component");
  });
});
