// An Audiobookshelf that only replays recordings, so that it costs every server the same.
// It runs as a process of its own and prints its port. With `KEY CERT` it speaks TLS.

import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { recorded, ITEM, LIBRARY } from "./recordings.ts";

const { results, ...listing } = recorded("items_all") as { results: { id: string }[] };
const hundred = Array.from({ length: 100 }, (_, index) => {
  const item = results[index % results.length];
  return { ...item, id: `${String(item?.id.slice(0, -3))}${String(index).padStart(3, "0")}` };
});
const bodies = Object.entries({
  "/api/libraries": recorded("libraries"),
  "/api/me": recorded("me"),
  [`/api/items/${ITEM}`]: recorded("item_300_chapters"),
  [`/api/libraries/${LIBRARY}/items`]: { ...listing, results: hundred, total: 100, limit: 100 },
  [`/api/libraries/${LIBRARY}/filterdata`]: recorded("filterdata_books"),
});
const replies = new Map(bodies.map(([path, body]) => [path, Buffer.from(JSON.stringify(body))]));

const answer: RequestListener = (request, response) => {
  const body = replies.get(String(request.url?.split("?")[0]));
  response.writeHead(body ? 200 : 404, { "content-type": "application/json", "content-length": body?.length ?? 0 });
  response.end(body);
};

const [key, cert] = process.argv.slice(2).map((path) => readFileSync(path));
const server = key ? createTlsServer({ key, cert }, answer) : createServer(answer);
server.keepAliveTimeout = 60_000;
server.listen(0, "127.0.0.1", () => {
  console.log(`Replaying on port ${String((server.address() as AddressInfo).port)}.`);
});
