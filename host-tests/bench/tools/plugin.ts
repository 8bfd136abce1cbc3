// The adapter for Wassette, with a new instance for each call. Each is a wasmtime process here.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { zstdDecompressSync } from "node:zlib";
import { ROOT, temporaryDirectory, type Settings } from "../../js/servers.ts";
import type { Call } from "../clients.ts";
import type { Interface, Result } from "./interfaces.ts";

const PLUGIN = join(ROOT, "target/audiobookshelf_wassette.wasm");

/** Runs a command, and then prints its milliseconds, CPU milliseconds and peak MiB, which Node.js cannot tell. */
const WITH_USAGE = `import os, sys, time
started = time.perf_counter()
*_, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print([(time.perf_counter() - started) * 1e3, (used.ru_utime + used.ru_stime) * 1e3, used.ru_maxrss / 1024])`;

const run = promisify(execFile);

interface Schema {
  type?: string;
  maximum?: number;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** wasmtime's arguments for the code that the adapter's tests have left in its cache, which is slow. */
export const AS_TESTED = ["-Oopt-level=0", "-Oregalloc-algorithm=single-pass", PLUGIN];

/** wasmtime's arguments for code that is compiled once and then only mapped, as in Wassette. */
export async function precompiled(): Promise<string[]> {
  const compiled = PLUGIN.replace(/wasm$/, "cwasm");
  if ((statSync(compiled, { throwIfNoEntry: false })?.mtimeMs ?? 0) < statSync(PLUGIN).mtimeMs) {
    // Our wasmtime has no `compile` command, but an entry of its cache is the same file, compressed.
    const cache = await temporaryDirectory();
    const env = { PATH: process.env.PATH, XDG_CACHE_HOME: cache, HOME: cache };
    await run("wasmtime", ["run", "-Shttp", "--invoke", "abs-get-server-status()", PLUGIN], { env });
    const files = readdirSync(cache, { recursive: true, withFileTypes: true });
    const entry = files.find((file) => file.isFile() && !file.name.includes("."));
    if (!entry) throw new Error("wasmtime left nothing in its cache.");
    writeFileSync(compiled, zstdDecompressSync(readFileSync(join(entry.parentPath, entry.name))));
  }
  return ["--allow-precompiled", compiled];
}

export async function throughPlugin(code: string[], settings: Settings): Promise<Interface> {
  const lines = readFileSync(join(ROOT, "src/tools/schemas.jsonl"), "utf8").trim().split("\n");
  const schemas = new Map(lines.map((line) => JSON.parse(line) as { tool: string; input: Schema }).map(({ tool, input }) => [tool, input]));
  const grants = ["-Shttp", "--dir", `${await temporaryDirectory()}::/state`, ...Object.keys(settings).flatMap((name) => ["--env", name])];
  // A version manager's wrapper can take longer to start than a call takes.
  const python = (await run("python3", ["-c", "import sys; print(sys.executable)"])).stdout.trim();
  let peak = 0;
  const call = async ([name, args]: Call) => {
    const values = fields(args, schemas.get(name) ?? {}).map(([, value]) => value);
    const wasmtime = ["wasmtime", "run", ...grants, "--invoke", `abs-${witName(name)}(${values.join(", ")})`, ...code];
    const { stdout, stderr } = await run(python, ["-ISc", WITH_USAGE, ...wasmtime], { env: { ...process.env, ...settings } });
    const [text, usage] = stdout.trim().split("\n");
    if (!text || !usage) throw new Error(stderr);
    const [milliseconds, processorMilliseconds, memory] = JSON.parse(usage) as [number, number, number];
    peak = Math.max(peak, memory);
    const result = JSON.parse(unquote(text)) as Result;
    return { result: { ...result, confirm_token: result["confirm-token"] }, milliseconds, processorMilliseconds };
  };
  return { call, peakMemory: () => peak };
}

function witName(name: string): string {
  return name.replaceAll("_", "-");
}

function fields(object: Result, { properties = {}, required = [] }: Schema): [name: string, value: string][] {
  return Object.entries(properties).map(([name, schema]) => {
    if (object[name] === undefined) return [name, "none"];
    const value = wave(object[name], schema);
    return [name, required.includes(name) ? value : `some(${value})`];
  });
}

/** Writes a value as `--invoke` reads it. docs/development/embedding.md has the type for each schema. */
function wave(value: unknown, schema: Schema): string {
  if (Array.isArray(value)) return `[${value.map((entry) => wave(entry, schema.items ?? {})).join(", ")}]`;
  if (schema.properties) return `{${fields(value as Result, schema).map(([name, field]) => `%${witName(name)}: ${field}`).join(", ")}}`;
  if (schema.enum?.every((choice) => /^[a-z-]+$/.test(choice))) return `%${String(value)}`;
  return JSON.stringify(schema.type === "number" && schema.maximum === undefined ? String(value) : value);
}

function unquote(text: string): string {
  const unescape = (_: string, hex: string | undefined, plain: string) => (hex ? String.fromCodePoint(parseInt(hex, 16)) : plain);
  return text.slice(1, -1).replace(/\\(?:u\{(\w+)\}|(.))/g, unescape);
}
