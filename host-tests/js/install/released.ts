// The files that scripts/dist wrote for this system.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import * as servers from "../servers.ts";

export const DIST = join(servers.ROOT, "dist");
export const TARGET = execFileSync("rustc", ["--print", "host-tuple"], { encoding: "utf8" }).trim();

export function released(ending: string): string {
  return join(DIST, `audiobookshelf-mcp-${ending}`);
}

/** Unpacks an archive outside the checkout, and returns the one folder in it. */
export async function unpack(name: string): Promise<string> {
  const parent = await servers.temporaryDirectory();
  execFileSync("tar", ["-xzf", released(`${name}.tar.gz`), "-C", parent]);
  return join(parent, `audiobookshelf-mcp-${name}`);
}
