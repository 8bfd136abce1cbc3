// Stands in front of the mock, to count what a call asks of it and to take its time out of the figures.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { request, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { buffer } from "node:stream/consumers";
import { listen } from "../../js/relay.ts";

interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body: Buffer;
}

/** Audiobookshelf reads with a few POSTs, and writes with two GETs. */
function isWrite(method: string, path: string): boolean {
  return method === "GET" ? path.endsWith("-continue-listening") : !/\/(batch\/get|authorize)$/.test(path);
}

export class Meter {
  url = "";
  requests = 0;
  bytes = 0;
  /** The time during which the mock was working on any request. */
  waitedMilliseconds = 0;
  readonly #mock: string;
  /** The mock is an unoptimized build, so a read is put to it only once between writes. */
  readonly #replies = new Map<string, Reply>();
  #waiting = 0;
  #waitingSince = 0;

  private constructor(mock: string) {
    this.#mock = mock;
  }

  static async before(mock: string): Promise<Meter> {
    const meter = new Meter(mock);
    meter.url = await listen((incoming, outgoing) => {
      const send = ({ status, headers, body }: Reply) => {
        meter.requests++;
        meter.bytes += body.length;
        outgoing.writeHead(status, headers).end(body);
      };
      meter.#answer(incoming).then(send, () => outgoing.destroy());
    });
    return meter;
  }

  async #answer(incoming: IncomingMessage): Promise<Reply> {
    const { method = "", url = "" } = incoming;
    const body = await buffer(incoming);
    if (isWrite(method, url)) {
      const reply = await this.#ask(incoming, body);
      // No write changes a library's items, and they are slow to list.
      for (const key of this.#replies.keys()) if (!/\/items\?(?!.*progress)/.test(key)) this.#replies.delete(key);
      return reply;
    }
    // The parameter `_` is random, to get past Audiobookshelf's own cache.
    const key = `${url.replace(/[?&]_=[^&]*/, "")} ${createHash("sha1").update(body).digest("hex")}`;
    const reply = this.#replies.get(key) ?? (await this.#ask(incoming, body));
    this.#replies.set(key, reply);
    const { etag } = reply.headers;
    return etag && etag === incoming.headers["if-none-match"] ? { status: 304, headers: { etag }, body: Buffer.of() } : reply;
  }

  async #ask({ method, url = "", headers }: IncomingMessage, body: Buffer): Promise<Reply> {
    if (this.#waiting++ === 0) this.#waitingSince = performance.now();
    const sent = request(this.#mock + url, { method, headers: { ...headers, "if-none-match": "" } }).end(body);
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    const reply = { status: Number(response.statusCode), headers: response.headers, body: await buffer(response) };
    if (--this.#waiting === 0) this.waitedMilliseconds += performance.now() - this.#waitingSince;
    return reply;
  }
}
