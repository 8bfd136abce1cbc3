// What people do on the pages for documents, audiobooks and the voice, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { launchBrowser } from "./browser.ts";
import { stopAll } from "./servers.ts";
import { book, startStudio, until, type Studio } from "./studio.ts";

const browser = await launchBrowser();
after(() => Promise.all([browser.close(), stopAll()]));

const TITLES = [
  "The Life and Strange Surprizing Adventures of Robinson Crusoe, of York, Mariner: Who lived Eight and Twenty Years all alone",
  "銀河鉄道の夜",
  "ألف ليلة وليلة (الجزء الأول)",
  "Les Misérables & <b>Cosette</b>",
  "scan_2019-03-04_final_FINAL_v2_with_corrections_and_no_spaces_at_all.docx",
  "Война и мир",
];
const untidyTitles = (count: number) => Array.from({ length: count }, (_, n) => `${String(TITLES[n % TITLES.length])} ${String(n + 1)}`);

const titlesOn = (page: Page) => page.locator(".rows .title").allInnerTexts();
const currentChapter = (page: Page) => page.locator(".chapters [aria-current] bdi").innerText();
const audioOn = (page: Page) =>
  page.locator("audio").evaluate(({ currentTime, duration, paused, ended }: HTMLAudioElement) => ({ currentTime, duration, paused, ended }));
const audioLoads = (page: Page) => until("the audio has loaded", async () => (await audioOn(page)).duration > 0);
const pause = (page: Page) =>
  page.locator("audio").evaluate((audio: HTMLAudioElement) => {
    audio.pause();
  });

async function findAndDeleteDocuments({ origin, assistant, speech, withScripts, withoutScripts: person }: Studio) {
  const { page } = person;
  await page.getByText("Nothing here yet").waitFor();
  await person.look("documents-empty");
  const titles = untidyTitles(60);
  const documents = [];
  for (const title of titles) documents.push(await assistant.add(title, book(["Calm", "Storm"])));
  const [ready, failed, running] = documents.reverse();
  assert.ok(ready && failed && running);
  await assistant.narrate(ready, "ready");
  speech.refused.add("Storm");
  await assistant.narrate(failed, "failed");
  speech.refused.clear();
  speech.held.add("Storm");
  await assistant.narrate(running, "running");

  await page.goto(`${origin}/account`);
  await person.follow("Documents");
  const rows = await page.locator(".rows > li").allInnerTexts();
  for (const [index, status] of ["Ready", "Failed at \\d+%", "\\d+% spoken", "No audiobook"].entries()) {
    assert.match(String(rows[index]), new RegExp(`${status} · \\d+ \\w+ \\d{4} · [\\d.]+ K?B`));
  }
  assert.match(await page.getByRole("region", { name: "Usage" }).innerText(), /KB of 4\.0 GB[^]*[1-9]\d\d of 1,000,000 characters/);
  await person.look("documents");
  await withScripts.page.goto(`${origin}/documents`);
  speech.held.clear();
  await withScripts.page.locator(".rows > li").nth(2).getByText("Ready").waitFor();
  const seen = await titlesOn(page);
  while (await page.getByRole("link", { name: "Older" }).count()) {
    await person.follow("Older");
    seen.push(...(await titlesOn(page)));
  }
  assert.deepEqual(seen, titles.toReversed());

  const search = async (words: string) => {
    await page.getByRole("searchbox").fill(words);
    await person.press("Search");
    return titlesOn(page);
  };
  assert.equal((await search("銀河")).length, 10);
  assert.deepEqual(await search(" MISERABLES  58 "), [titles[57]]);
  await person.follow("Delete");
  await person.look("delete-document");
  await person.follow("Keep it");
  await page.getByText("60 documents").waitFor();
  await person.follow(`Delete ${String(titles[57])}`);
  await person.press("Delete document");
  await page.getByRole("status").getByText("The document is deleted.").waitFor();
  assert.deepEqual(await search("miserables 58"), []);
}

async function reachAndDeleteAudiobooks({ assistant, speech, withScripts, withoutScripts: person }: Studio) {
  const { page } = person;
  const document = await assistant.add(String(TITLES[0]), book(untidyTitles(100)));
  const oldest = await assistant.narrate(document, "ready");
  for (let chapter = 1; chapter <= 22; chapter++) await assistant.narrate(document, "ready", { chapter });
  speech.refused.add("tide");
  const failed = await assistant.narrate(document, "failed", { provider: "edge", chapters: "3-5" });
  speech.refused.clear();
  speech.held.add("Война");
  const running = await assistant.narrate(document, "running", { voice: "声のサンプル" });

  await page.goto(oldest.webUrl);
  assert.match(String(await page.locator("audio").getAttribute("src")), new RegExp(oldest.audiobookId));
  assert.equal(await page.locator(".chapters a").count(), 100);
  await withScripts.page.goto(document.webUrl);
  await withScripts.look("document");
  await person.follow("All its audiobooks");
  assert.equal(await page.locator('meta[http-equiv="refresh"]').count(), 1);
  await person.follow("Cancel: The whole document");
  await person.look("cancel-audiobook");
  assert.ok(await assistant.has(running));
  await person.press("Stop and delete");
  assert.ok(!(await assistant.has(running)));
  speech.held.clear();

  await page.goto(failed.webUrl.replace("/listen", ""));
  await page.getByText("The text was flagged").waitFor();
  await person.look("player-failed");
  await person.press("Retry");
  await until("the retried job is ready", async () => (await page.reload(), page.getByText("Ready").isVisible()));

  await page.goto(document.webUrl);
  await person.follow("Older");
  assert.equal((await titlesOn(page)).length, 4);
  await person.follow("Delete: The whole document");
  await person.press("Delete audiobook");
  await page.getByRole("status").getByText("The audiobook is deleted.").waitFor();
  assert.deepEqual([await assistant.has(oldest), await assistant.has(failed)], [false, true]);
}

async function listen({ assistant, withScripts: person, withoutScripts }: Studio) {
  const { page } = person;
  const document = await assistant.add("Tides", book(["Flood", ...untidyTitles(3), "Ebb"], 70));
  const audiobook = await assistant.narrate(document, "ready");
  await page.goto(audiobook.webUrl);
  assert.equal(await currentChapter(page), "Flood");
  const ebb = page.getByRole("link", { name: "Ebb" });
  const start = Number(await ebb.getAttribute("data-start"));
  const player = await page.locator("audio").elementHandle();
  await ebb.click();
  await until("the last chapter plays", async () => (await audioOn(page)).currentTime > start + 0.1);
  assert.ok(await player.isVisible(), "the page was not reloaded");
  assert.equal(await currentChapter(page), "Ebb");

  await pause(page);
  const { currentTime } = await audioOn(page);
  const isAt = (seconds: number) => until(`it is at ${String(seconds)}`, async () => Math.abs((await audioOn(page)).currentTime - seconds) < 0.1);
  await page.getByRole("button", { name: "skip forward" }).click();
  await isAt(currentTime + 30);
  await page.getByRole("button", { name: "skip back" }).click({ clickCount: 2 });
  await isAt(currentTime - 30);
  await until("the chapter before is marked", async () => (await currentChapter(page)) === untidyTitles(3)[2]);
  await page.reload();
  await audioLoads(page);
  await isAt(currentTime - 30);
  assert.ok((await audioOn(page)).paused);
  await person.look("player");

  // This is the address of a chapter in 0.3.0.
  await page.goto(`${document.webUrl}?audiobook=${audiobook.audiobookId}&chapter=5`);
  await audioLoads(page);
  assert.equal(await currentChapter(page), "Ebb");

  await withoutScripts.page.goto(audiobook.webUrl);
  await withoutScripts.follow("Ebb");
  await audioLoads(withoutScripts.page);
  assert.ok((await audioOn(withoutScripts.page)).currentTime >= start - 0.1);
}

async function listenAtAVariableBitRate({ assistant, withScripts: { page } }: Studio) {
  const document = await assistant.add("Moons", book(["New", "Full"], 40));
  await page.goto((await assistant.narrate(document, "ready", { provider: "edge" })).webUrl);
  await page.getByRole("link", { name: "Full" }).click();
  await audioLoads(page);
  assert.match(String(await page.locator("audio").getAttribute("src")), /chapter=2$/);
  await page.getByRole("button", { name: "skip back" }).click();
  await until("the end of the chapter before plays", async () => {
    const { currentTime, duration, paused } = await audioOn(page);
    return !paused && duration - currentTime < 30 && duration - currentTime > 20 && (await currentChapter(page)) === "New";
  });
  await page.getByRole("button", { name: "skip forward" }).click();
  await until("the last chapter plays", async () => (await currentChapter(page)) === "Full");
  await audioLoads(page);
  await page.getByRole("button", { name: "skip forward" }).click({ clickCount: 2 });
  await until("the book has ended", async () => (await audioOn(page)).ended);
  await page.reload();
  assert.equal(await currentChapter(page), "New");
}

async function downloadOnce({ assistant, withScripts, withoutScripts }: Studio) {
  const audiobook = await assistant.narrate(await assistant.add("潮 Tides", "Words."), "ready");
  for (const person of [withScripts, withoutScripts]) {
    const { page } = person;
    const [download] = await Promise.all([page.waitForEvent("download"), page.goto(audiobook.webDownloadUrl)]);
    assert.equal(download.suggestedFilename(), "潮 Tides.mp3");
    await person.follow("All its audiobooks");
    await page.goBack();
    await page.locator("audio").waitFor();
    assert.equal(await page.locator("meta[http-equiv]").count(), 0);
  }
}

async function listenWhileItIsSpoken({ assistant, speech, withScripts: person, withoutScripts }: Studio) {
  const { page } = person;
  for (const word of ["Dawn", "Noon", "Dusk"]) speech.held.add(word);
  const audiobook = await assistant.narrate(await assistant.add("One day", book(["Dawn", "Noon", "Dusk"], 30)), "running");
  await page.goto(audiobook.webUrl);
  assert.ok(await page.locator("audio").isHidden());

  speech.held.delete("Dawn");
  await page.getByRole("link", { name: "Dawn" }).click();
  await page.getByText(/33% spoken · .* left/).waitFor();
  await person.look("player-running");
  await withoutScripts.page.goto(audiobook.webUrl);
  await audioLoads(withoutScripts.page);
  await withoutScripts.page.goto("about:blank");

  await page.getByRole("button", { name: "skip forward" }).click({ clickCount: 2 });
  await until("the first chapter has ended", async () => (await audioOn(page)).ended);
  speech.held.clear();
  await page.getByRole("link", { name: "Download" }).waitFor();
  await until("the second chapter plays", async () => (await currentChapter(page)) === "Noon" && !(await audioOn(page)).paused);
}

async function keepThePlaceOnceItIsReady({ assistant, speech, withScripts: person }: Studio) {
  const { page } = person;
  speech.held.add("Winter");
  const document = await assistant.add("One year", book(["Spring", "Summer", "Winter"], 40));
  await page.goto((await assistant.narrate(document, "running")).webUrl);
  await page.getByRole("link", { name: "Summer" }).click();
  await audioLoads(page);
  await page.getByRole("button", { name: "skip forward" }).click();
  speech.held.clear();
  await page.getByRole("link", { name: "Download" }).waitFor();
  assert.ok(!(await audioOn(page)).paused, "new progress did not stop the player");
  await pause(page);
  const { currentTime } = await audioOn(page);
  await page.reload();
  await audioLoads(page);
  const start = Number(await page.getByRole("link", { name: "Summer" }).getAttribute("data-start"));
  assert.ok(currentTime > 30 && Math.abs((await audioOn(page)).currentTime - start - currentTime) < 1);
}

async function chooseAVoice({ origin, assistant, speech, withScripts, withoutScripts: person }: Studio) {
  const { page } = person;
  const document = await assistant.add("Voices", "Words.");
  const spokenWith = async () => {
    const { provider, voice } = await assistant.narrate(document, "ready");
    return `${provider} ${voice}`;
  };
  const save = async (typed: string) => {
    await page.getByRole("textbox").fill(typed);
    await person.press("Save");
    return page.locator(".done, .alert").innerText();
  };

  await withScripts.page.goto(`${origin}/account/narration`);
  speech.voices.length = 0;
  for (const voice of ["af_sky", "bm_george", "af_sky"]) {
    await withScripts.page.getByRole("button", { name: `Sample of ${voice}` }).click();
    await withScripts.page.getByText(`Sample of ${voice}`, { exact: true }).waitFor();
    await until("the sample plays", async () => (await audioOn(withScripts.page)).currentTime > 0);
  }
  assert.deepEqual(speech.voices, ["af_sky", "bm_george"]);
  await withScripts.look("voice");

  await page.goto(`${origin}/account`);
  await person.look("account-narration");
  await person.follow("Voice");
  await person.press("Sample of jf_alpha");
  await audioLoads(page);
  await person.look("voice-sample");
  await person.press("Back to the voices");
  await page.getByRole("radio", { name: "af_sky" }).check();
  assert.equal(await save(""), "Saved.");

  await person.press("edge: standard");
  assert.deepEqual(await page.locator(".choice").allInnerTexts(), ["de-DE-SeraphinaMultilingualNeural", "en-GB-SoniaNeural"]);
  assert.match(await save("af_sky"), /Nothing was saved.*edge does not offer the voice “af_sky”/);
  await person.look("voice-refused");
  assert.equal(await spokenWith(), "kokoro af_sky");
  await page.getByRole("radio", { name: "de-DE" }).check();
  await person.press("Save");
  await page.getByRole("status").getByText("Saved.").waitFor();
  assert.equal(await save(" EN-gb-sonianeural "), "Saved.");
  assert.ok(await page.getByRole("radio", { name: "en-GB-SoniaNeural" }).isChecked());
  assert.equal(await spokenWith(), "edge en-GB-SoniaNeural");

  await person.press("unlisted: standard");
  assert.match(await save("aloy"), /Nothing was saved.*Unknown voice/);
  assert.equal(await save("alloy"), "Saved.");
  await person.press("kokoro: standard");
  assert.equal(await save("af_bella+af_sky"), "Saved.");
  assert.equal(await spokenWith(), "kokoro af_bella+af_sky");
  await person.press("Use the server's default");
  assert.equal(await spokenWith(), "kokoro af_bella");
}

const TASKS = {
  "60 documents are listed, searched and deleted": findAndDeleteDocuments,
  "25 audiobooks are reached, cancelled, retried and deleted": reachAndDeleteAudiobooks,
  "the player jumps, skips, marks its chapter and remembers its place": listen,
  "at a variable bit rate, each chapter plays from its own file": listenAtAVariableBitRate,
  "going back does not download the file again": downloadOnce,
  "chapters play one after another while the rest is spoken": listenWhileItIsSpoken,
  "a place in an unfinished audiobook holds once it is ready": keepThePlaceOnceItIsReady,
  "a voice is heard, checked and saved": chooseAVoice,
};

for (const runtime of ["program", "workerd"] as const) {
  test(runtime, async (t) => {
    const studio = await startStudio(runtime, browser);
    t.after(() => Promise.all([studio.assistant.client.close(), studio.withScripts.page.close(), studio.withoutScripts.page.close()]));
    for (const [name, task] of Object.entries(TASKS)) await t.test(name, () => task(studio));
  });
}
