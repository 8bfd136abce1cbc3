// Stands in front of an Audiobookshelf, mock or real, to watch its sessions and to disturb them.

import { once } from "node:events";
import { createServer, request, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";

/** Serves on loopback for as long as the tests run, and returns the origin. */
export async function listen(handler: RequestListener): Promise<string> {
  const server = createServer(handler).on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`;
}

export class Relay {
  url = "";
  renewals = 0;
  /** Slow enough for other calls to arrive meanwhile. */
  renewalMs = 300;
  readonly bearerTokens = new Set<string>();
  readonly loggedOut: string[] = [];
  private expired = new Set<string>();
  private onRenewed?: () => void;

  static async to(target: string): Promise<Relay> {
    const relay = new Relay();
    relay.url = await listen((incoming, outgoing) => {
      const { url = "", method, headers } = incoming;
      const token = headers.authorization?.replace("Bearer ", "") ?? "";
      if (url.startsWith("/api/")) {
        if (relay.expired.has(token)) return void outgoing.writeHead(401).end("Unauthorized");
        relay.bearerTokens.add(token);
      }
      if (url === "/logout") relay.loggedOut.push(String(headers["x-refresh-token"]));
      const upstream = request(target + url, { method, headers, agent: false }, (reply) => {
        const pass = () => pipeline(reply, outgoing.writeHead(Number(reply.statusCode), reply.rawHeaders), () => undefined);
        if (url !== "/auth/refresh") return void pass();
        relay.renewals += 1;
        if (!relay.onRenewed) return void setTimeout(pass, relay.renewalMs);
        reply.resume();
        relay.onRenewed();
        relay.onRenewed = undefined;
      });
      incoming.pipe(upstream).on("error", () => outgoing.destroy());
    });
    return relay;
  }

  /** Refuses every access token that has been used so far. */
  async expireTokens(): Promise<void> {
    this.expired = new Set(this.bearerTokens);
    // Within one second, Audiobookshelf 2.26.0 would issue the very same token again.
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }

  /** Settles once Audiobookshelf has made the next renewal, whose reply is then never passed on. */
  loseNextRenewal(): Promise<void> {
    return new Promise((resolve) => (this.onRenewed = resolve));
  }
}
