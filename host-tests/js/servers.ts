// Starts the mock Audiobookshelf and the built server, for the tests in this directory.

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
export const PROGRAM = join(ROOT, "target/release/audiobookshelf-mcp");
export const COMPONENT = join(ROOT, "target/wasm32-wasip2/release/audiobookshelf_mcp.wasm");
export const TOKEN = "test-mcp-token-0123456789abcdefghijklmnop";

/** Nothing leaves this machine: no telemetry, update check or request for `cf` metadata. */
export const OFFLINE_WRANGLER = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  NO_COLOR: "1",
};

export const RUNTIMES = ["program", "wasmtime-serve", "workerd"] as const;
export type Runtime = (typeof RUNTIMES)[number] | "wrangler-dev";
export type Settings = Record<string, string>;

export interface Account {
  username: string;
  password: string;
  apiKey: string;
}

/** What the mock prints when it starts, less what these tests do not use. */
export interface Library {
  url: string;
  serverVersion: string;
  users: Record<"root" | "user" | "restricted", Account>;
  libraries: Record<"books" | "podcasts", { id: string }>;
  books: Record<string, string>;
}

export interface Server {
  url: URL;
  pid: number;
  /** Ends it as a power cut would. */
  kill: () => Promise<unknown>;
}

/** Where a server listens and keeps its state. Another that is started there takes its place. */
export interface Home {
  port: number;
  state: string;
}

const cleanups: (() => Promise<unknown>)[] = [];

/** Stops all that this module has started, newest first. */
export async function stopAll(): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export async function temporaryDirectory(): Promise<string> {
  const path = await mkdtemp(join(tmpdir(), "audiobookshelf-mcp-"));
  cleanups.push(() => rm(path, { recursive: true, force: true }));
  return path;
}

/** Starts a process, and waits for `ready` to match its output. Only `env` reaches it as settings. */
export async function start(command: string, args: string[], env: Settings, ready: RegExp) {
  const { PATH, HOME, XDG_CACHE_HOME, CARGO_HOME, RUSTUP_HOME } = process.env;
  const child: ChildProcess = spawn(command, args, {
    cwd: ROOT,
    env: { PATH, HOME, XDG_CACHE_HOME, CARGO_HOME, RUSTUP_HOME, ...env },
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  cleanups.push(() => (child.kill(), exited));
  let output = "";
  const match = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      const found = ready.exec((output += chunk.toString()));
      if (found?.[1]) resolve(found[1]);
    };
    child.stdout?.on("data", read);
    child.stderr?.on("data", read);
    child.on("close", () => {
      reject(new Error(`${command} ended before it was ready:\n${output}`));
    });
  });
  return { match, pid: Number(child.pid), kill: () => (child.kill("SIGKILL"), exited) };
}

export async function startMock(...options: string[]): Promise<Library> {
  const { match } = await start(join(ROOT, "target/debug/mock"), options, {}, /^(\{.*\})\n/);
  return JSON.parse(match) as Library;
}

/** The real server whose file TEST_AUDIOBOOKSHELF names, or else a mock. */
export async function chosenLibrary(): Promise<Library> {
  const file = process.env.TEST_AUDIOBOOKSHELF;
  return file?.endsWith(".json") ? (JSON.parse(await readFile(file, "utf8")) as Library) : startMock();
}

export function settingsFor(library: Library): Settings {
  return { AUDIOBOOKSHELF_URL: library.url, AUDIOBOOKSHELF_API_KEY: library.users.root.apiKey };
}

export async function startServer(runtime: Runtime, given: Settings, home?: Home): Promise<Server> {
  const settings = { MCP_AUTH_TOKEN: TOKEN, ...given };
  home ??= { port: 0, state: await temporaryDirectory() };
  const [command, args, env] = await commandFor(runtime, settings, home);
  const ready = /(?:Listening|Serving HTTP|Ready) on (http:\/\/127\.0\.0\.1:\d+)\D/;
  const { match, pid, kill } = await start(command, args, env, ready);
  return { url: new URL("/api/mcp", match), pid, kill };
}

/** A port that was free a moment ago, for a server that must know its address before it starts. */
export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function startWithSignIn(runtime: Runtime, given: Settings) {
  const home = { port: await freePort(), state: await temporaryDirectory() };
  const origin = `http://127.0.0.1:${String(home.port)}`;
  const settings = { BASE_URL: origin, AUTH_SECRET: "test-auth-secret-0123456789abcdefghijk", ...given };
  let server = await startServer(runtime, settings, home);
  const restart = async () => {
    await server.kill();
    server = await startServer(runtime, settings, home);
  };
  return { url: server.url, pid: server.pid, origin, state: home.state, restart };
}

async function commandFor(
  runtime: Runtime,
  settings: Settings,
  { port, state }: Home,
): Promise<[string, string[], Settings]> {
  const names = Object.keys(settings);
  const address = `127.0.0.1:${String(port)}`;
  switch (runtime) {
    case "program":
      return [PROGRAM, ["serve", "--listen", address], { ...settings, MCP_STATE_DIR: state }];
    case "wasmtime-serve": {
      const grants = ["-Scli", "--dir", `${state}::/state`, ...names.flatMap((name) => ["--env", name])];
      const options = ["-Opooling-allocator=n", "--addr", address];
      return ["wasmtime", ["serve", ...options, ...grants, COMPONENT], settings];
    }
    case "workerd":
      return [join(ROOT, "host-tests/workerd/serve"), ["worker", String(port), state, ...names], settings];
    case "wrangler-dev": {
      // In place of the developer's own .dev.vars.
      const secrets = join(state, "secrets.env");
      await writeFile(secrets, Object.entries(settings).map(([name, value]) => `${name}=${value}\n`));
      const listen = ["--ip", "127.0.0.1", "--port", String(port), "--inspector-port", "0"];
      const args = ["dev", "--local", ...listen, "--persist-to", state, "--env-file", secrets];
      return [join(ROOT, "node_modules/.bin/wrangler"), args, { ...OFFLINE_WRANGLER, XDG_CONFIG_HOME: state }];
    }
  }
}
