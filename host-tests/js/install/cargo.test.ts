// `cargo install --git` of the last commit gives a program that works.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import * as servers from "../servers.ts";
import { worksFromAnEmptyHome } from "./empty-home.ts";

after(servers.stopAll);

test("cargo install", { skip: !process.env.TEST_LONG && "needs TEST_LONG=1" }, async () => {
  const root = await servers.temporaryDirectory();
  const source = ["--locked", "--git", pathToFileURL(servers.ROOT).href, "audiobookshelf-mcp"];
  // The target directory only spares compiling wasmtime again. Outside the checkout, its configuration is not read.
  const places = ["--root", root, "--target-dir", join(servers.ROOT, "target")];
  execFileSync("cargo", ["install", ...source, ...places], { cwd: root, stdio: "inherit" });

  const library = await servers.chosenLibrary();
  await worksFromAnEmptyHome(library, join(root, "bin/audiobookshelf-mcp"), [], servers.settingsFor(library));
});
