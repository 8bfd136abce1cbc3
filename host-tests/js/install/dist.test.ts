// What scripts/dist wrote works when it is unpacked outside the checkout, with an empty home directory.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { access, readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { getMcpConfigForManifest, unpackExtension, vAny } from "@anthropic-ai/mcpb";
import * as servers from "../servers.ts";
import { worksFromAnEmptyHome } from "./empty-home.ts";
import { DIST, released, TARGET, unpack } from "./released.ts";

const library = await servers.chosenLibrary();
after(servers.stopAll);

async function carriesLicences(directory: string): Promise<void> {
  assert.match(await readFile(join(directory, "LICENSE"), "utf8"), /^MIT License/);
  const notices = await readFile(join(directory, "THIRD-PARTY-NOTICES"), "utf8");
  for (const crate of ["wasmtime", "ring", "serde_json", "wstd"]) {
    assert.match(notices, new RegExp(`^=+ ${crate} v.*LICENSE`, "m"));
  }
}

async function carriesWhatItsDocsLinkTo(directory: string): Promise<void> {
  const docs = join(directory, "docs");
  const pages = (await readdir(docs, { recursive: true })).filter((name) => name.endsWith(".md"));
  const targets: string[] = [];
  for (const page of pages) {
    const links = (await readFile(join(docs, page), "utf8")).match(/(?<=\]\()[\w./-]+(?=[#)])/g) ?? [];
    targets.push(...links.map((link) => join(docs, dirname(page), link)));
  }
  assert.notEqual(targets.length, 0, "no links");
  await Promise.all(targets.map((target) => access(target)));
}

test("the checksums cover every file", async () => {
  const report = execFileSync("shasum", ["--check", "SHA256SUMS"], { cwd: DIST, encoding: "utf8" });
  const files = (await readdir(DIST)).filter((name) => name !== "SHA256SUMS");
  assert.deepEqual(report.trim().split("\n").sort(), files.map((name) => `${name}: OK`).sort());
});

test("the archive", async () => {
  const directory = await unpack(TARGET);
  await carriesLicences(directory);
  await carriesWhatItsDocsLinkTo(directory);
  const sources = { "audiobookshelf_mcp.wasm": servers.COMPONENT, "wit/world.wit": join(servers.ROOT, "wit/world.wit") };
  for (const [name, source] of Object.entries(sources)) {
    assert.ok((await readFile(join(directory, name))).equals(await readFile(source)), name);
  }
  await worksFromAnEmptyHome(library, join(directory, "audiobookshelf-mcp"), [], servers.settingsFor(library));
});

test("the bundle, launched as its manifest says", async () => {
  // Claude Desktop's own folder has a space in its path.
  const directory = join(await servers.temporaryDirectory(), "Claude Extensions");
  assert.ok(await unpackExtension({ mcpbPath: released(`${TARGET}.mcpb`), outputDir: directory, silent: true }));
  await carriesLicences(directory);

  const manifest = vAny.McpbManifestSchema.parse(JSON.parse(await readFile(join(directory, "manifest.json"), "utf8")));
  assert.deepEqual(manifest.compatibility?.platforms, [process.platform]);
  assert.equal(manifest.user_config?.api_key?.sensitive, true);
  const version = execFileSync(join(directory, manifest.server.entry_point), ["--version"], { encoding: "utf8" });
  assert.equal(version, `${manifest.name} ${manifest.version}\n`);

  const launchWith = (userConfig: servers.Settings) =>
    getMcpConfigForManifest({ manifest, userConfig, extensionPath: directory, systemDirs: {}, pathSeparator: "/" });
  const [url, api_key] = [library.url, library.users.root.apiKey];
  assert.equal(await launchWith({ url }), undefined, "the key is required");
  assert.equal(await launchWith({ api_key }), undefined, "the address is required");
  const { command, args = [], env = {} } = (await launchWith({ url, api_key })) ?? assert.fail("no command");
  await worksFromAnEmptyHome(library, command, args, env);
});

test("the prebuilt Worker, which wrangler takes with no Rust", async () => {
  const directory = await unpack("worker");
  await carriesLicences(directory);
  const wrangler = [join(servers.ROOT, "node_modules/.bin/wrangler"), "deploy", "--dry-run", "--outdir", "upload"];
  const env = { ...servers.OFFLINE_WRANGLER, HOME: directory, PATH: "" };
  const report = execFileSync(process.execPath, wrangler, { cwd: directory, env, encoding: "utf8" });
  assert.match(report, /env\.STATE \(Partition\) +Durable Object/);

  const uploaded = (await readdir(join(directory, "upload"))).find((name) => name.endsWith(".wasm"));
  const wasm = await readFile(join(directory, "upload", uploaded ?? assert.fail("no module would be uploaded")));
  assert.ok(wasm.equals(await readFile(join(servers.ROOT, "build/index_bg.wasm"))), "it is the Worker that was tested");
});
