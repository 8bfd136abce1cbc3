// A server that narrates, with an assistant and two browsers that all belong to one user.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/client";
import type { Browser } from "playwright-core";
import { call, connect, overHttp } from "./client.ts";
import { Person } from "./person.ts";
import * as servers from "./servers.ts";
import { SpeechRelay } from "./speech-relay.ts";

export interface Document {
  documentId: string;
  webUrl: string;
}

export interface Audiobook {
  audiobookId: string;
  status: string;
  provider: string;
  voice: string;
  webUrl: string;
  webDownloadUrl: string;
}

export type Studio = Awaited<ReturnType<typeof startStudio>>;

export async function startStudio(runtime: servers.Runtime, browser: Browser) {
  const mock = await servers.startMock();
  const speech = await SpeechRelay.to(mock.url);
  const { url, origin } = await servers.startWithSignIn(runtime, { ...servers.settingsFor(mock), ...speech.settings });
  const signedIn = async (javaScriptEnabled: boolean) => {
    const person = await Person.at(browser, mock.users.root, { javaScriptEnabled });
    await person.page.goto(`${origin}/documents`);
    await person.signIn();
    return person;
  };
  const assistant = new Assistant(await connect(overHttp(url), "2025-11-25", () => "accept"));
  return { origin, speech, assistant, withScripts: await signedIn(true), withoutScripts: await signedIn(false) };
}

class Assistant {
  readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }

  add(title: string, text: string): Promise<Document> {
    return call(this.client, "add_document", { title, text });
  }

  /** Orders an audiobook, and waits until it has `status`. */
  async narrate({ documentId }: Document, status: string, options = {}): Promise<Audiobook> {
    const { audiobookId } = await call<Audiobook>(this.client, "create_audiobook", { document_id: documentId, ...options });
    const get = () => call<Audiobook>(this.client, "get_audiobook", { audiobook_id: audiobookId });
    await until(`the audiobook is ${status}`, async () => (await get()).status === status);
    return get();
  }

  async has({ audiobookId }: Audiobook): Promise<boolean> {
    const result = await this.client.callTool({ name: "get_audiobook", arguments: { audiobook_id: audiobookId } });
    return !result.isError;
  }
}

export async function until(what: string, isTrue: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 60_000;
  while (!(await isTrue())) {
    assert.ok(Date.now() < deadline, `Gave up waiting until ${what}.`);
    await sleep(25);
  }
}

/** Markdown in which each chapter takes the mock a little over a second for each sentence. */
export function book(titles: string[], sentences = 1): string {
  return titles.map((title) => `# ${title}\n\n${"The tide comes in, and the tide goes out again. ".repeat(sentences)}`).join("\n\n");
}
