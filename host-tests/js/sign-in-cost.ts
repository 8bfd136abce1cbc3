// Prints what sign-in adds to a call: the same call with the static token and with an access token,
// in turns. TEST_AUDIOBOOKSHELF may name a real server's file, and arguments may name runtimes.

import assert from "node:assert/strict";
import { App } from "./app.ts";
import { launchBrowser } from "./browser.ts";
import { Person } from "./person.ts";
import { listen } from "./relay.ts";
import * as servers from "./servers.ts";

const WARM_UP = 100;
const SAMPLES = 501;

const asked = process.argv.slice(2);
try {
  const library = await servers.chosenLibrary();
  const callback = await listen((_, response) => response.end("Connected"));
  for (const runtime of servers.RUNTIMES.filter((name) => asked.length === 0 || asked.includes(name))) {
    const { url } = await servers.startWithSignIn(runtime, servers.settingsFor(library));
    const [operator, person] = [new App(url, "", callback), new App(url, "", callback)];
    operator.saved.tokens = { access_token: servers.TOKEN, token_type: "Bearer" };
    const browser = await launchBrowser();
    await (await person.connectAs(await Person.at(browser, library.users.root))).close();
    await browser.close();

    const times = new Map([operator, person].map((app) => [app, [] as number[]]));
    for (let turn = 0; turn < WARM_UP + SAMPLES; turn += 1) {
      for (const [app, samples] of times) {
        const start = performance.now();
        const response = await app.post("get_library_item", { library_item_id: library.books.emma });
        assert.match(await response.text(), /"isError":false/);
        if (turn >= WARM_UP) samples.push(performance.now() - start);
      }
    }
    const [plain = NaN, signedIn = NaN] = [...times.values()].map((samples) => samples.sort((a, b) => a - b)[SAMPLES >> 1]);
    console.log(`| ${runtime} | ${plain.toFixed(2)} | ${signedIn.toFixed(2)} | ${((signedIn / plain - 1) * 100).toFixed(0)}% |`);
  }
} finally {
  await servers.stopAll();
}
