// Moving between the audio and epub.js, which Audiobookshelf's reader is built on, in headless Chromium.
// The book says the word wN at second N.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { request } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser } from "./browser.ts";
import { call, connect, overHttp } from "./client.ts";
import { listen } from "./relay.ts";
import * as servers from "./servers.ts";

interface Rendition {
  display: (cfi?: string) => Promise<void>;
  next: () => Promise<void>;
  getRange: (cfi: string) => Range;
  currentLocation: () => { start: { cfi: string } };
}
interface Zip {
  file: (name: string, content: string) => void;
  generateAsync: (options: { type: "uint8array" }) => Promise<Uint8Array<ArrayBuffer>>;
}
declare const JSZip: new () => Zip;
declare const ePub: (file: ArrayBuffer) => { renderTo: (element: Element, options: object) => Rendition };
declare const reader: { rendition: Rendition; open: (cfi: string) => Promise<void> };

const [FIRST, CHAPTER_SECONDS, PARAGRAPH_SECONDS] = [1000, 1200, 30];
const CHAPTERS = [0, 1, 2].map((n) => ({ title: `Chapter ${String(n + 1)}`, start: FIRST + n * CHAPTER_SECONDS }));

/** A chapter whose paragraphs are nested and wrapped in the ways that move a CFI's steps. */
function chapterFile({ title, start }: (typeof CHAPTERS)[number]): string {
  const wrappers = [
    (text: string) => `<p>${text}</p>`,
    (text: string) => `<!-- a comment --><blockquote id="q${text.slice(0, 5)}"><p>${text}</p></blockquote>`,
    (text: string) => `<hr/><p><a id="a${text.slice(0, 5)}"/>${text}</p>`,
    (text: string) => `<div>\n<ul><li>${text}</li></ul></div>`,
  ];
  const paragraphs = Array.from({ length: CHAPTER_SECONDS / PARAGRAPH_SECONDS }, (_, n) => {
    const words = Array.from({ length: PARAGRAPH_SECONDS }, (_, at) => `w${String(start + n * PARAGRAPH_SECONDS + at)}`);
    return wrappers[n % wrappers.length]?.(`${words.join(" ")}.`);
  });
  return `<html xmlns="http://www.w3.org/1999/xhtml"><head><title>${title}</title></head>
    <body><section><h2>${title}</h2>${paragraphs.join("\n")}</section></body></html>`;
}

const names = ["cover", ...CHAPTERS.map((_, n) => `c${String(n)}`)];
const files = {
  "META-INF/container.xml": `<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>`,
  "book.opf": `<package xmlns="http://www.idpf.org/2007/opf"><metadata/>
    <manifest>${names.map((id) => `<item id="${id}" href="${id}.xhtml" media-type="application/xhtml+xml"/>`).join("")}</manifest>
    <spine>${names.map((id) => `<itemref idref="${id}" linear="${id === "cover" ? "no" : "yes"}"/>`).join("")}</spine></package>`,
  "cover.xhtml": `<html xmlns="http://www.w3.org/1999/xhtml"><head/><body/></html>`,
  ...Object.fromEntries(CHAPTERS.map((chapter, n) => [`c${String(n)}.xhtml`, chapterFile(chapter)])),
};

const packages = join(import.meta.dirname, "epubjs");
execFileSync("npm", ["ci", "--no-audit", "--no-fund", "--silent"], { cwd: packages });
const browser = await launchBrowser();
const page = await browser.newPage();
for (const script of ["jszip/dist/jszip.min.js", "epubjs/dist/epub.min.js"]) {
  await page.addScriptTag({ path: join(packages, "node_modules", script) });
}
const epub = await page.evaluate(async (files) => {
  const zip = new JSZip();
  for (const [name, content] of Object.entries(files)) zip.file(name, content);
  const bytes = await zip.generateAsync({ type: "uint8array" });
  // Audiobookshelf uses the "continuous" manager, which scrolls at unforeseeable times as it loads neighbours.
  const options = { width: 600, height: 500, spread: "none", flow: "paginated" };
  // The reader makes a new rendition each time that a book is opened.
  const open = (cfi: string) => {
    document.body.replaceChildren();
    reader.rendition = ePub(bytes.buffer).renderTo(document.body, options);
    return reader.rendition.display(cfi);
  };
  Object.assign(globalThis, { reader: { open } });
  return [...bytes];
}, files);

const library = await servers.startMock();
const item = library.books.emma ?? assert.fail("no book");
const headers = { authorization: `Bearer ${library.users.root.apiKey}` };

// The mock's book gets this ebook and its chapters on the way.
const url = await listen((incoming, outgoing) => {
  const { url = "", method } = incoming;
  if (url === `/api/items/${item}/ebook`) return void outgoing.end(Buffer.from(epub));
  if (url.startsWith(`/api/items/${item}?`)) return void itemWithEbook(url).then((body) => outgoing.end(body));
  const upstream = request(library.url + url, { method, headers: incoming.headers }, (reply) => {
    reply.pipe(outgoing.writeHead(Number(reply.statusCode), reply.rawHeaders));
  });
  incoming.pipe(upstream);
});
const server = await servers.startServer("program", servers.settingsFor({ ...library, url }));
const client = await connect(overHttp(server.url), "2026-07-28", () => "decline");
after(async () => {
  await Promise.all([browser.close(), client.close()]);
  await servers.stopAll();
});

async function itemWithEbook(path: string): Promise<string> {
  const book = (await (await fetch(library.url + path, { headers })).json()) as { media: object };
  const ebookFile = { ino: "1", metadata: { ext: ".epub" } };
  const media = { ...book.media, ebookFile, chapters: CHAPTERS, duration: FIRST + CHAPTERS.length * CHAPTER_SECONDS };
  return JSON.stringify({ ...book, libraryFiles: [ebookFile], media });
}

function setProgress<Result>(args: object): Promise<Result> {
  return call<Result>(client, "set_media_progress", { library_item_id: item, is_finished: false, ...args });
}

/** Opens the book at a CFI, and returns the CFI that the reader would then save. */
function topOfPage(cfi: string): Promise<string> {
  return page.evaluate(async (cfi) => {
    await reader.open(cfi);
    return reader.rendition.currentLocation().start.cfi;
  }, cfi);
}

/** Returns the second of the first word at or after a CFI, as epub.js resolves it. */
function secondAt(cfi: string): Promise<number> {
  return page.evaluate((cfi) => {
    const range = reader.rendition.getRange(cfi);
    range.setEndAfter(range.startContainer.ownerDocument?.body ?? range.startContainer);
    return Number(/w(\d+)/.exec(range.toString())?.[1]);
  }, cfi);
}

test("after to_ebook, epub.js shows the paragraph that is the margin short of the place", async () => {
  for (let place = FIRST + 100; place < FIRST + 3500; place += 277) {
    await setProgress({ current_time: place });
    const moved = await setProgress<{ ebookLocation: string; marginSeconds: number }>({ sync: "to_ebook" });
    // epub.js sometimes opens a page early, so it is compared with its own CFI for the paragraph's first letter.
    const expected = await topOfPage(moved.ebookLocation.replace(")", "/1:0)"));
    assert.equal(await topOfPage(moved.ebookLocation), expected);
    const paragraph = await secondAt(moved.ebookLocation);
    const short = place - moved.marginSeconds - paragraph;
    assert.ok(paragraph < place && short < PARAGRAPH_SECONDS + 10, `${String(paragraph)} for ${String(place)}`);
  }
});

test("from_ebook goes to the top of each page that epub.js saves", async () => {
  await topOfPage("epubcfi(/6/4!/4/2/2)");
  for (let turns = 0; turns < 8; turns += 1) {
    const cfi = await page.evaluate(async () => {
      await reader.rendition.next();
      return reader.rendition.currentLocation().start.cfi;
    });
    await setProgress({ ebook_location: cfi });
    const moved = await setProgress<{ currentTimeSeconds: number }>({ sync: "from_ebook" });
    const top = await secondAt(cfi);
    assert.ok(top > FIRST && Math.abs(moved.currentTimeSeconds - top) <= 3, `${cfi} is at ${String(top)}`);
  }
});
