// What scripts/dist wrote works when it is unpacked outside the checkout, with an empty home directory.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { access, readdir, readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { after, test } from "node:test";
import { getMcpConfigForManifest, unpackExtension, vAny } from "@anthropic-ai/mcpb";
import * as servers from "../servers.ts";
import { worksFromAnEmptyHome } from "./empty-home.ts";

const DIST = join(servers.ROOT, "dist");
const library = await servers.chosenLibrary();
after(servers.stopAll);

async function released(ending: string): Promise<string> {
  const name = (await readdir(DIST)).find((name) => name.endsWith(ending));
  return join(DIST, name ?? assert.fail(`dist/ has no ${ending}`));
}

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

test("the checksums cover both files", async () => {
  const report = execFileSync("shasum", ["--check", "SHA256SUMS"], { cwd: DIST, encoding: "utf8" });
  const files = [await released(".mcpb"), await released(".tar.gz")];
  assert.equal(report, files.map((path) => `${basename(path)}: OK\n`).join(""));
});

test("the archive", async () => {
  const [archive, parent] = [await released(".tar.gz"), await servers.temporaryDirectory()];
  execFileSync("tar", ["-xzf", archive, "-C", parent]);
  const directory = join(parent, basename(archive, ".tar.gz"));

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
  assert.ok(await unpackExtension({ mcpbPath: await released(".mcpb"), outputDir: directory, silent: true }));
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
