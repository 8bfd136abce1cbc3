// Stands in front of the mock speech provider, to hold or refuse the parts that a test chooses.

import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./relay.ts";
import type { Settings } from "./servers.ts";

const KEY = "mock-speech-key-0123456789";
const SILENT_FRAME = Buffer.from([0xff, 0xf3, 0x14, 0xc0]);
/** Each provider's voices. The third lists none, as OpenAI does, and has only this one. */
const VOICES: Record<string, string[]> = {
  kokoro: ["af_bella", "af_heart", "af_sky", "bm_george", "jf_alpha", "zf_xiaobei", "声のサンプル"],
  edge: ["de-DE-SeraphinaMultilingualNeural", "en-GB-SoniaNeural"],
  unlisted: ["alloy"],
};

export class SpeechRelay {
  settings: Settings = { SPEECH_PROVIDERS: Object.keys(VOICES).join() };
  /** A request waits for as long as its text has one of these words. */
  readonly held = new Set<string>();
  /** A request is refused if its text has one of these words. */
  readonly refused = new Set<string>();
  /** The voice of each request for speech. */
  readonly voices: string[] = [];

  static async to(mock: string): Promise<SpeechRelay> {
    const relay = new SpeechRelay();
    const origin = await listen((incoming, outgoing) => {
      void text(incoming).then(async (body) => {
        const reply = await relay.answer(mock, String(incoming.url), body);
        const bytes = await reply.bytes();
        const headers = { "content-type": String(reply.headers.get("content-type")), "content-length": bytes.length };
        outgoing.writeHead(reply.status, headers).end(bytes);
      });
    });
    for (const name of Object.keys(VOICES)) {
      relay.settings[`SPEECH_${name.toUpperCase()}_URL`] = `${origin}/${name}/v1`;
      relay.settings[`SPEECH_${name.toUpperCase()}_MODELS`] = "standard";
    }
    return relay;
  }

  private async answer(mock: string, path: string, body: string): Promise<Response> {
    const provider = String(path.split("/")[1]);
    const voices = VOICES[provider] ?? [];
    if (path.endsWith("/audio/voices") && provider !== "unlisted") return Response.json({ voices });
    if (!path.endsWith("/audio/speech")) return Response.json({}, { status: 404 });

    const request = JSON.parse(body) as { input: string; voice: string };
    const has = (words: Set<string>) => [...words].some((word) => request.input.includes(word));
    const refusal = (message: string) => Response.json({ error: { message } }, { status: 400 });
    this.voices.push(request.voice);
    if (!request.voice.split("+").every((voice) => voices.includes(voice))) return refusal("Unknown voice");
    if (has(this.refused)) return refusal("The text was flagged");
    while (has(this.held)) await sleep(20, undefined, { ref: false });
    const reply = await fetch(`${mock}/v1/audio/speech`, {
      method: "POST",
      headers: { authorization: `Bearer ${KEY}`, "content-type": "application/json" },
      body: JSON.stringify({ ...request, voice: "ann" }),
    });
    // The mock's audio has a variable bit rate. Its silent frames alone have a constant one.
    const audio = Buffer.from(await reply.arrayBuffer());
    const start = provider === "edge" ? 0 : audio.indexOf(SILENT_FRAME);
    return new Response(audio.subarray(start), { headers: { "content-type": "audio/mpeg" } });
  }
}
