// A listener's client at the far end of a link, for the parts that time waiting and count bytes.

import { randomUUID } from "node:crypto";
import { chosenLibrary, PROGRAM, startMock, temporaryDirectory, type Library, type Settings } from "../js/servers.ts";
import { http, resultText, StdioClient, type Call } from "./clients.ts";
import { Link, type Speed } from "./link.ts";
import { figure } from "./report.ts";

export const PAGE = 500;

export interface Page {
  total: number;
  results: { id: string; media: { metadata: { title: string; authorName: string } } }[];
}

export interface Cost {
  milliseconds: number;
  bytes: number;
}

export function mockWithBooks(count: number): Promise<Library> {
  return startMock("--books", String(count));
}

/** The real server whose file TEST_AUDIOBOOKSHELF names, or else a mock with `count` books. */
export function largeLibrary(count: number): Promise<Library> {
  return process.env.TEST_AUDIOBOOKSHELF?.endsWith(".json") ? chosenLibrary() : mockWithBooks(count);
}

export function largestLibrary(library: Library): string {
  const libraries: Partial<Record<string, { id: string }>> = library.libraries;
  return (libraries.large ?? library.libraries.books).id;
}

/** Past the server's cache. */
export async function readPage(library: Library, page: number, url = library.url): Promise<string> {
  const query = `sort=addedAt&limit=${String(PAGE)}&page=${String(page)}&_=${randomUUID()}`;
  return http(`${url}/api/libraries/${largestLibrary(library)}/items?${query}`, { authorization: `Bearer ${library.users.user.apiKey}` });
}

/** Fetches every page in turn, which is the least that reading the library can take. */
export async function readLibrary(library: Library, total: number, url = library.url): Promise<void> {
  for (let page = 0; page * PAGE < total; page++) await readPage(library, page, url);
}

/** Repeats a call for as long as it says that the index is not whole yet. */
export async function untilIndexed(client: StdioClient, [name, args]: Call): Promise<void> {
  let response;
  do response = await client.send("tools/call", { name, arguments: args });
  while (response.includes("index_incomplete"));
  resultText(response);
}

/** A link to the server, and the settings of a program with no state yet that uses it. */
export async function newHousehold(library: Library, speed: Speed, apiKey = library.users.user.apiKey) {
  const link = await Link.to(Number(new URL(library.url).port), speed);
  const settings = { AUDIOBOOKSHELF_URL: link.url, AUDIOBOOKSHELF_API_KEY: apiKey, MCP_STATE_DIR: await temporaryDirectory() };
  return { link, settings };
}

/** Starts the program on stdio, lets `work` use it, and ends it. */
export async function withProgram<T>(settings: Settings, work: (client: StdioClient) => Promise<T>, prefix: string[] = []): Promise<T> {
  const client = new StdioClient([...prefix, PROGRAM], settings);
  await client.listTools();
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

/** A row with `cost`, and its shares of `base`. */
export function costRow(name: string, cost: Cost, base: Cost): string[] {
  const share = (part: number, whole: number) => `${figure(part / whole)} ×`;
  return [name, figure(cost.milliseconds), share(cost.milliseconds, base.milliseconds), figure(cost.bytes / 1000), share(cost.bytes, base.bytes)];
}
