// The program on stdio, and any server over HTTP, in the one form that the benchmark calls.

import { readdirSync, readFileSync } from "node:fs";
import { PROGRAM, startWithSignIn, temporaryDirectory, TOKEN, type Runtime, type Settings } from "../../js/servers.ts";
import { callOverHttp, memory, StdioClient, type Call } from "../clients.ts";

export type Result = Record<string, unknown>;

export interface Answer {
  result: Result;
  milliseconds: number;
  processorMilliseconds: number;
}

export interface Interface {
  call: (call: Call) => Promise<Answer>;
  /** In MiB. */
  peakMemory: () => number;
  close?: () => Promise<void>;
}

async function measure(send: () => Promise<string>, processorTime: () => number): Promise<Answer> {
  const [used, started] = [processorTime(), performance.now()];
  const response = await send();
  const [milliseconds, processorMilliseconds] = [performance.now() - started, processorTime() - used];
  const { result, error } = JSON.parse(response) as { result?: { structuredContent: Result }; error?: unknown };
  return { result: result?.structuredContent ?? { error }, milliseconds, processorMilliseconds };
}

export async function onStdio(settings: Settings): Promise<Interface & { tools: string[] }> {
  const client = new StdioClient([PROGRAM], { ...settings, MCP_STATE_DIR: await temporaryDirectory() });
  return {
    tools: (await client.listTools()).map(({ name }) => name),
    call: ([name, args]) => measure(() => client.send("tools/call", { name, arguments: args }), () => client.processorTime()),
    peakMemory: () => client.peakMemory(),
    close: () => client.close(),
  };
}

export async function overHttp(runtime: Runtime, settings: Settings): Promise<Interface> {
  const { url, pid } = await startWithSignIn(runtime, settings);
  // A thread that has ended keeps its last reading.
  const threads = new Map<string, number>();
  const processorTime = () => {
    if (process.platform !== "linux") return NaN;
    const tasks = `/proc/${String(pid)}/task`;
    for (const thread of readdirSync(tasks)) {
      try {
        threads.set(thread, parseInt(readFileSync(`${tasks}/${thread}/schedstat`, "utf8")) / 1e6);
      } catch {
        // It ended just now.
      }
    }
    return [...threads.values()].reduce((sum, time) => sum + time);
  };
  return {
    call: (call) => measure(() => callOverHttp(url, TOKEN, call), processorTime),
    peakMemory: () => memory(pid, "VmHWM"),
  };
}
