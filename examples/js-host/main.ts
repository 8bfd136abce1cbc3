// Embeds the component in Node.js, and passes it one JSON-RPC message per line of stdin.
// transpile.ts runs first.
//
//     AUDIOBOOKSHELF_URL=… AUDIOBOOKSHELF_API_KEY=… node main.ts [STATE_DIR]
//
// To stay short, it grants the component the whole environment and any origin.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { createFilesystem } from "@bytecodealliance/preview2-shim/filesystem";
import { WASIShim } from "@bytecodealliance/preview2-shim/instantiation";
import { instantiate, type ImportObject } from "./generated/server.js";

const [state] = process.argv.slice(2);
const preopens: Record<string, string> = state ? { "/state": state } : {};
const wasi = new WASIShim({ filesystem: createFilesystem({ preopens, enableMutateDirectory: true }) });
const compile = (name: string) => new WebAssembly.Module(readFileSync(new URL(`generated/${name}`, import.meta.url)));
// The generated types put a version in each import's name, but the generated code looks for none.
const { handler } = instantiate(compile, wasi.getImportObject() as unknown as ImportObject);

try {
  handler.requiredOrigins();
} catch (message) {
  console.error(message);
  process.exit(2);
}

const connection = new handler.Connection();
for await (const line of createInterface({ input: process.stdin })) {
  for (const message of connection.handle(line)) console.log(message);
  while (handler.runPending(100));
}
