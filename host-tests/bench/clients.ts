// The thinnest clients that will do, so that the figures are the servers' and not an SDK's.

import assert from "node:assert/strict";
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request, type OutgoingHttpHeaders } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Settings } from "../js/servers.ts";

export interface Tool {
  name: string;
  description: string;
  inputSchema: { properties?: Record<string, unknown> };
}

export type Call = [tool: string, args: Record<string, unknown>];

export class StdioClient {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<number, { resolve: (line: string) => void; reject: (error: Error) => void }>();
  #lastId = 0;

  constructor([command = "", ...args]: string[], settings: Settings) {
    this.#child = spawn(command, args, { env: { PATH: process.env.PATH, ...settings } });
    this.#child.stderr.resume();
    const lines = createInterface(this.#child.stdout);
    lines.on("line", (line) => { this.#receive(line); });
    lines.on("close", () => {
      for (const { reject } of this.#waiting.values()) reject(new Error("The server ended."));
    });
  }

  /** The handshake that every server understands, and then the tool list. */
  async listTools(): Promise<Tool[]> {
    const clientInfo = { name: "benchmark", version: "1" };
    await this.send("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    this.#child.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
    return (JSON.parse(await this.send("tools/list", {})) as { result: { tools: Tool[] } }).result.tools;
  }

  /** The response, unparsed. Several requests may be under way at once. */
  send(method: string, params: object): Promise<string> {
    const id = ++this.#lastId;
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #receive(line: string): void {
    // A peer may send a notification first. Parsing every line would add to the time measured.
    if (line.slice(0, 60).includes('"method":"notifications/')) return;
    const [id = 0] = this.#waiting.size === 1 ? this.#waiting.keys() : [(JSON.parse(line) as { id: number }).id];
    this.#waiting.get(id)?.resolve(line);
    this.#waiting.delete(id);
  }

  /** The time until the response had arrived, the server's processor time, and the result's text. */
  async call([name, args]: Call): Promise<{ milliseconds: number; processorMilliseconds: number; text: string }> {
    const [used, started] = [this.processorTime(), performance.now()];
    const response = await this.send("tools/call", { name, arguments: args });
    const milliseconds = performance.now() - started;
    return { milliseconds, processorMilliseconds: this.processorTime() - used, text: resultText(response) };
  }

  /** Of the main thread, on which the program does all its work on stdio. Only Linux tells. */
  processorTime(): number {
    if (process.platform !== "linux") return NaN;
    return parseInt(readFileSync(`/proc/${String(this.#child.pid)}/schedstat`, "utf8")) / 1e6;
  }

  peakMemory(): number {
    return memory(Number(this.#child.pid), "VmHWM");
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    this.#child.kill();
    await once(this.#child, "exit");
  }
}

export function resultText(response: string): string {
  const { result } = JSON.parse(response) as { result?: { isError?: boolean; content: { text: string }[] } };
  assert.ok(result && !result.isError, response);
  return result.content.map((block) => block.text).join("");
}

/** In MiB. Only Linux tells. */
export function memory(pid: number, field: "VmHWM" | "VmRSS"): number {
  if (process.platform !== "linux") return NaN;
  const status = readFileSync(`/proc/${String(pid)}/status`, "utf8");
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
}

const agent = new Agent({ keepAlive: true });

/** A GET, or with a body a POST, on a kept connection. */
export function http(url: string | URL, headers: OutgoingHttpHeaders = {}, body?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const sent = request(url, { agent, headers, method: body ? "POST" : "GET" }, (response) => {
      if (response.statusCode === 200) resolve(text(response));
      else reject(new Error(`HTTP ${String(response.statusCode)} from ${String(url)}`));
    });
    sent.on("error", reject).end(body);
  });
}

const VERSION = "2026-07-28";
const _meta = { "io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {} };

/** The response to a tool call, unparsed. */
export function callOverHttp(url: URL, token: string, [name, args]: Call): Promise<string> {
  const routing = { "mcp-protocol-version": VERSION, "mcp-method": "tools/call", "mcp-name": name };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args, _meta } });
  return http(url, { authorization: `Bearer ${token}`, "content-type": "application/json", ...routing }, body);
}
