// Narration for a person who signed in: scopes, an upload with their own session, and the player.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { App } from "./app.ts";
import { launchBrowser } from "./browser.ts";
import { call } from "./client.ts";
import { Person } from "./person.ts";
import { listen } from "./relay.ts";
import * as servers from "./servers.ts";

interface Audiobook {
  audiobookId: string;
  durationSeconds?: number;
  libraryItemId?: string;
  failure?: string;
  libraryFailure?: string;
  webUrl: string;
  webDownloadUrl: string;
}

const [library, provider, browser] = await Promise.all([servers.startMock(), servers.startMock(), launchBrowser()]);
const callback = `${await listen((_, response) => response.end("Connected"))}/callback`;
after(() => Promise.all([browser.close(), servers.stopAll()]));

const paragraph = "The tide comes in, and the tide goes out again. ".repeat(140);
const text = `# Flood\n\n${paragraph}\n\n# Ebb\n\n${paragraph}`;

async function fromTextToPlayer(runtime: servers.Runtime): Promise<void> {
  const site = await servers.startWithSignIn(runtime, {
    AUDIOBOOKSHELF_URL: library.url,
    SPEECH_PROVIDERS: "mock",
    SPEECH_MOCK_URL: provider.url,
    SPEECH_MOCK_API_KEY: "mock-speech-key-0123456789",
    SPEECH_MOCK_MODELS: "small",
    NARRATION_LIBRARY: library.libraries.books.id,
  });
  const [app, person] = [new App(site.url, "Assistant", callback), await Person.at(browser, library.users.root)];
  const { page } = person;
  await app.challenged(app.connect(), person);
  await person.signIn();
  await page.locator('input[value="library:write"]').uncheck();
  await app.allowedBy(person);
  let client = await app.connect();

  const { documentId } = await call<{ documentId: string }>(client, "add_document", { title: "Tides", text });
  const request = { document_id: documentId, add_to_library: true };
  const refusal = await app.post("create_audiobook", request);
  assert.equal(refusal.status, 403);
  assert.match(String(refusal.headers.get("www-authenticate")), /insufficient_scope.*library:write/);

  await client.close();
  client = await new App(site.url, "Another", callback).connectAs(person);
  let audiobook = await call<Audiobook>(client, "create_audiobook", request);
  while (!audiobook.libraryItemId) {
    assert.equal(audiobook.failure ?? audiobook.libraryFailure, undefined);
    await sleep(100);
    audiobook = await call<Audiobook>(client, "get_audiobook", { audiobook_id: audiobook.audiobookId });
  }
  await client.close();

  await page.goto(audiobook.webUrl);
  const player = 'document.querySelector("audio")';
  while (!(await page.evaluate(`${player}.readyState`))) await sleep(100);
  assert.equal(Math.round(await page.evaluate<number>(`${player}.duration`)), audiobook.durationSeconds);
  const [download] = await Promise.all([page.waitForEvent("download"), page.goto(audiobook.webDownloadUrl)]);
  assert.equal(download.suggestedFilename(), "Tides.mp3");
}

await describe("a person who signed in has a text narrated", () => {
  for (const runtime of ["program", "workerd"] as const) void test(runtime, () => fromTextToPlayer(runtime));
});
