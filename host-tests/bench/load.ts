// Calls a second over HTTP on each runtime in turns, with and without sign-in, and memory over many calls.

import { App } from "../js/app.ts";
import { launchBrowser } from "../js/browser.ts";
import { Person } from "../js/person.ts";
import { listen } from "../js/relay.ts";
import { RUNTIMES, startServer, startWithSignIn, TOKEN } from "../js/servers.ts";
import { callOverHttp, memory, resultText } from "./clients.ts";
import { startReplay } from "./recordings.ts";
import { figure, quantile, ratio, summary, table, timed } from "./report.ts";

const CLIENTS = 32;

/** The time of each of `calls` calls. One that fails ends the benchmark. */
async function load(url: URL, token: string, calls: number, clients = CLIENTS): Promise<number[]> {
  const times: number[] = [];
  let left = calls;
  const client = async () => {
    while (left-- > 0) times.push(await timed(async () => resultText(await callOverHttp(url, token, ["list_libraries", {}]))));
  };
  await Promise.all(Array.from({ length: clients }, client));
  return times;
}

async function accessToken(url: URL): Promise<string> {
  const app = new App(url, "Benchmark", await listen((_, response) => response.end("Connected")));
  const browser = await launchBrowser();
  const person = await Person.at(browser, { username: "", password: "", apiKey: "benchmark-key" });
  await (await app.connectAs(person, () => person.signInWithKey())).close();
  await browser.close();
  return String(app.saved.tokens?.access_token);
}

interface Deployment {
  runtime: string;
  url: URL;
  accessToken: string;
}

async function compareTokens(deployments: Deployment[], clients: number, rounds: number, calls: number): Promise<void> {
  const samples = (token: string) => ({ token, rates: [] as number[], times: [] as number[] });
  const runs = deployments.map((deployment) => ({ ...deployment, fixed: samples(TOKEN), oauth: samples(deployment.accessToken) }));
  for (let round = -1; round < rounds; round++) {
    for (const { url, fixed, oauth } of runs) {
      // The second of a pair finds the server warmer, so they take turns at being first.
      for (const { token, rates, times } of round % 2 ? [fixed, oauth] : [oauth, fixed]) {
        const started = performance.now();
        const taken = await load(url, token, calls, clients);
        // The first round only warms up.
        if (round < 0) continue;
        rates.push(calls / ((performance.now() - started) / 1000));
        times.push(...taken);
      }
    }
  }
  const rows = runs.map(({ runtime, fixed, oauth }) => [
    runtime,
    summary(fixed.rates),
    summary(oauth.rates),
    ratio(fixed.rates, oauth.rates),
    ...[fixed, oauth].map(({ times }) => figure(quantile(times, 0.99))),
  ]);
  const head = ["", "Static token, calls a second", "OAuth, calls a second", "Static / OAuth", "Static token, p99 ms", "OAuth, p99 ms"];
  table(`Over HTTP, \`list_libraries\`, ${String(clients)} at a time`, head, rows);
}

export async function benchmarkLoad(rounds: number, callsPerRound: number, enduranceCalls: number): Promise<void> {
  const settings = { AUDIOBOOKSHELF_URL: `http://127.0.0.1:${String(await startReplay())}`, AUDIOBOOKSHELF_API_KEY: "benchmark-key" };
  const deployments = [];
  for (const runtime of RUNTIMES) {
    const { url } = await startWithSignIn(runtime, settings);
    deployments.push({ runtime, url, accessToken: await accessToken(url) });
  }
  for (const clients of [CLIENTS, 1]) await compareTokens(deployments, clients, rounds, callsPerRound);

  const program = await startServer("program", settings);
  const quarters = [1, 2, 3, 4].map((quarter) => figure((quarter * enduranceCalls) / 4));
  const resident = [];
  while (resident.length < quarters.length) {
    await load(program.url, TOKEN, enduranceCalls / 4);
    resident.push(figure(memory(program.pid, "VmRSS")));
  }
  table("The program's memory", ["After calls", ...quarters], [["MiB", ...resident]]);
}
