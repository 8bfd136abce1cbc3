// The installer and the npm package, with a local server in place of the release's address.
// scripts/test packs them for the repository Example/audiobookshelf-mcp.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as servers from "../servers.ts";
import { worksFromAnEmptyHome } from "./empty-home.ts";
import { DIST, released } from "./released.ts";

interface RegistryEntry {
  name: string;
  version: string;
  packages: { registryType: string; identifier: string }[];
}

const run = promisify(execFile);
const library = await servers.chosenLibrary();
const release = createServer((request, response) => createReadStream(join(DIST, basename(request.url ?? ""))).pipe(response));
await once(release.listen(0, "127.0.0.1"), "listening");
const releaseUrl = `http://127.0.0.1:${String((release.address() as AddressInfo).port)}`;
after(() => (release.close(), servers.stopAll()));

async function readJson<T>(path: string): Promise<T> {
  return JSON.parse(await readFile(path, "utf8")) as T;
}

test("the installer", async () => {
  const HOME = await servers.temporaryDirectory();
  await run("sh", [released("installer.sh")], { env: { HOME, PATH: "/usr/bin:/bin", INSTALLER_DOWNLOAD_URL: releaseUrl } });
  await worksFromAnEmptyHome(library, join(HOME, ".local/bin/audiobookshelf-mcp"), [], servers.settingsFor(library));
});

test("the npm package, which the registry entry names", async () => {
  const prefix = await servers.temporaryDirectory();
  await run("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", released("npm-package.tgz")]);

  const entry = await readJson<RegistryEntry>(join(DIST, "server.json"));
  const names = entry.packages.map(({ identifier }) => identifier);
  assert.deepEqual(names, ["@example/audiobookshelf-mcp", `ghcr.io/example/audiobookshelf-mcp:${entry.version}`]);
  const cwd = join(prefix, "node_modules/@example/audiobookshelf-mcp");
  const manifest = await readJson<Record<string, unknown>>(join(cwd, "package.json"));
  assert.equal(entry.name, "io.github.Example/audiobookshelf-mcp");
  assert.deepEqual(
    [manifest.mcpName, manifest.version, manifest.artifactDownloadUrls],
    [entry.name, entry.version, [`https://github.com/Example/audiobookshelf-mcp/releases/download/v${entry.version}`]],
  );

  execFileSync("npm", ["pkg", "set", `artifactDownloadUrls[0]=${releaseUrl}`], { cwd });
  await run("npm", ["run", "postinstall"], { cwd, env: { ...process.env, NO_PROXY: "*" } });
  const command = join(prefix, "node_modules/.bin/audiobookshelf-mcp");
  await worksFromAnEmptyHome(library, process.execPath, [command], servers.settingsFor(library));
});
