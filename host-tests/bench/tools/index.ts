// Every tool on every interface, for a usual listener and for one with ten times as much of everything.

import assert from "node:assert/strict";
import { settingsFor, startMock } from "../../js/servers.ts";
import { onStdio, overHttp, type Interface, type Result } from "./interfaces.ts";
import { Meter } from "./meter.ts";
import { AS_TESTED, precompiled, throughPlugin } from "./plugin.ts";
import { scenarios, type Caller } from "./scenarios.ts";
import { report, type Measurements, type Sample } from "./tables.ts";

/** The first round fills the caches, and the median leaves it out. */
const ROUNDS = 3;
/** A quick run gives the plugin only one scenario in so many, since each of its calls loads it again. */
const QUICK_PLUGIN_STEP = 12;

class Subject implements Caller {
  readonly samples = new Map<string, Sample[]>();
  readonly called = new Set<string>();
  readonly server: Interface;
  readonly #meter: Meter;

  constructor(server: Interface, meter: Meter) {
    this.server = server;
    this.#meter = meter;
  }

  call = async (tool: string, args: Result = {}, variant = ""): Promise<Result> => {
    const label = `\`${tool}\`${variant && `, ${variant}`}`;
    const [result, sample] = await this.#confirmed(tool, args);
    this.samples.set(label, [...(this.samples.get(label) ?? []), sample]);
    this.called.add(tool);
    return result;
  };

  unmeasured = async (tool: string, args: Result = {}): Promise<Result> => (await this.#confirmed(tool, args))[0];

  /** Repeats a call for as long as it asks for a confirmation, or says that the index or its work is not done. */
  async #confirmed(tool: string, args: Result): Promise<[Result, Sample]> {
    const meter = this.#meter;
    meter.requests = meter.bytes = meter.waitedMilliseconds = 0;
    let [milliseconds, processorMilliseconds] = [0, 0];
    for (;;) {
      const { result, ...time } = await this.server.call([tool, args]);
      milliseconds += time.milliseconds;
      processorMilliseconds += time.processorMilliseconds;
      if (result.confirmationRequired) {
        args = { ...args, confirm_token: result.confirm_token };
      } else if (!result.numRemaining && (result.error as Result | undefined)?.code !== "index_incomplete") {
        assert.ok(!result.error, `${tool}: ${JSON.stringify(result)}`);
        const { requests, bytes, waitedMilliseconds } = meter;
        return [result, { milliseconds: milliseconds - waitedMilliseconds, processorMilliseconds, requests, bytes }];
      }
    }
  }
}

async function setUp(scale: number, plugin: string[]) {
  const mock = await startMock("--scale", String(scale));
  const meter = await Meter.before(mock.url);
  const speech = { SPEECH_PROVIDERS: "a", SPEECH_A_URL: mock.url, SPEECH_A_MODELS: "model", SPEECH_A_API_KEY: "mock-speech-key-0123456789" };
  const settings = { ...settingsFor({ ...mock, url: meter.url }), ...speech, TZ: "UTC" };
  const stdio = await onStdio(settings);
  const servers = { stdio, HTTP: await overHttp("program", settings), workerd: await overHttp("workerd", settings), plugin: await throughPlugin(plugin, settings) };
  const subjects = new Map(Object.entries(servers).map(([name, server]) => [name, new Subject(server, meter)]));
  return { tools: stdio.tools, subjects, scenarios: await scenarios(mock, scale) };
}

export async function benchmarkTools(quick: boolean): Promise<void> {
  const plugin = quick ? AS_TESTED : await precompiled();
  const sizes = await Promise.all((quick ? [1] : [1, 10]).map((scale) => setUp(scale, plugin)));
  try {
    // The sizes take turns, since a machine's speed drifts.
    for (const index of sizes[0]?.scenarios.keys() ?? []) {
      for (let round = 0; round < (quick ? 1 : ROUNDS); round++) {
        for (const { subjects, scenarios } of sizes) {
          for (const [name, subject] of subjects) {
            if (quick && name === "plugin" && index % QUICK_PLUGIN_STEP > 0) continue;
            await scenarios[index]?.(subject);
          }
        }
      }
    }
    const measured = new Map<string, Measurements[]>();
    for (const { tools, subjects } of sizes) {
      assert.deepEqual(tools.filter((tool) => !subjects.get("stdio")?.called.has(tool)), [], "These tools need a scenario.");
      for (const [name, { samples, server }] of subjects) {
        measured.set(name, [...(measured.get(name) ?? []), { samples, peakMemory: server.peakMemory() }]);
      }
    }
    report(measured);
  } finally {
    for (const { subjects } of sizes) for (const { server } of subjects.values()) await server.close?.();
  }
}
