// Narrating a book, beside the time that the speech provider itself needs for it.

import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "../js/relay.ts";
import { PROGRAM } from "../js/servers.ts";
import { StdioClient } from "./clients.ts";
import { startReplay } from "./recordings.ts";
import { figure, table, timed } from "./report.ts";
import { settingsFor } from "./stdio.ts";

/** A silent MPEG-1 layer III frame at 128 kbit/s. */
const FRAME = Buffer.concat([Buffer.from([0xff, 0xfb, 0x90, 0x00])], 417);
/** About four minutes, which is what 4,000 characters take to say. */
const AUDIO = Buffer.concat(Array<Buffer>(9000).fill(FRAME));

export async function benchmarkNarration(characters: number, millisecondsPerPart: number): Promise<void> {
  let [parts, speaking, mostAtOnce] = [0, 0, 0];
  const provider = await listen((request, response) => {
    if (request.resume().method !== "POST") return void response.writeHead(404).end();
    parts++;
    mostAtOnce = Math.max(mostAtOnce, ++speaking);
    setTimeout(() => {
      speaking--;
      response.writeHead(200, { "content-type": "audio/mpeg" }).end(AUDIO);
    }, millisecondsPerPart);
  });
  const settings = await settingsFor(`http://127.0.0.1:${String(await startReplay())}`);
  const speech = { SPEECH_PROVIDERS: "a", SPEECH_A_URL: provider, SPEECH_A_MODELS: "model", SPEECH_A_VOICES: "voice" };
  const client = new StdioClient([PROGRAM], { ...settings, ...speech });
  const call = async (tool: string, args: Record<string, unknown>) =>
    JSON.parse((await client.call([tool, args])).text) as Partial<Record<string, string>>;
  await client.listTools();

  const text = Array.from({ length: characters / 40 }, (_, number) => `This is sentence ${String(number)} of the book.`).join(" ");
  const { documentId } = await call("add_document", { title: "Benchmark", text });
  const ours = await timed(async () => {
    let audiobook = await call("create_audiobook", { document_id: documentId });
    while (audiobook.status !== "ready") {
      if (audiobook.status === "failed") throw new Error(JSON.stringify(audiobook));
      await sleep(50);
      audiobook = await call("get_audiobook", { audiobook_id: audiobook.audiobookId });
    }
  });
  await client.close();
  const own = Math.ceil(parts / mostAtOnce) * millisecondsPerPart;
  const row = [...[parts, mostAtOnce, own, ours].map(figure), `${(ours / own).toFixed(2)} ×`];
  table("Narration", ["Parts", "At once", "The provider's time, ms", "Ours, ms", "Ratio"], [row]);
}
