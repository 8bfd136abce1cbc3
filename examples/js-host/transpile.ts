// Turns the component into an ES module and its types, in generated/. This is `jco transpile`, as a library.

import { join } from "node:path";
import { transpile, writeFiles } from "@bytecodealliance/jco-transpile";

const [wasm] = process.argv.slice(2);
if (!wasm) throw new Error("usage: transpile.ts WASM");

const outDir = join(import.meta.dirname, "generated");
const { files } = await transpile(wasm, { name: "server", instantiation: "sync", outDir });
await writeFiles(files);
