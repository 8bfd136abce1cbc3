// A relay in front of a server that counts what it sends, and can be as slow as a listener's link.

import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

export interface Speed {
  roundTripMs: number;
  megabitsPerSecond: number;
}

export const SLOW: Speed = { roundTripMs: 80, megabitsPerSecond: 20 };
export const UNLIMITED: Speed = { roundTripMs: 0, megabitsPerSecond: Infinity };

export class Link {
  port = 0;
  connections = 0;
  /** From the server, with its headers. */
  bytes = 0;

  static async to(port: number, speed: Speed): Promise<Link> {
    const link = new Link();
    const [up, down] = [direction(speed), direction(speed)];
    const relay = createServer((near) => {
      const far = connect(port, "127.0.0.1").on("data", (chunk) => (link.bytes += chunk.length));
      link.connections++;
      near.on("close", () => far.destroy());
      up(near, far);
      down(far, near);
    });
    await once(relay.listen(0, "127.0.0.1").unref(), "listening");
    link.port = (relay.address() as AddressInfo).port;
    return link;
  }

  get url(): string {
    return `http://127.0.0.1:${String(this.port)}`;
  }

  /** The time that `work` takes, and the bytes that the server sends meanwhile. */
  async measure(work: () => Promise<unknown>): Promise<{ milliseconds: number; bytes: number }> {
    const [before, started] = [this.bytes, performance.now()];
    await work();
    return { milliseconds: performance.now() - started, bytes: this.bytes - before };
  }
}

/** Returns a function that relays one way. All the connections share that way's bandwidth. */
function direction({ roundTripMs, megabitsPerSecond }: Speed): (from: Socket, to: Socket) => void {
  let busyUntil = 0;
  return (from, to) => {
    // Timers of different lengths can overtake each other, so each passes on the oldest step.
    const steps: (() => void)[] = [];
    const later = (bytes: number, step: () => void) => {
      busyUntil = Math.max(busyUntil, performance.now()) + (bytes * 8) / (megabitsPerSecond * 1000);
      const delay = busyUntil + roundTripMs / 2 - performance.now();
      steps.push(step);
      if (delay > 0) setTimeout(() => steps.shift()?.(), delay);
      else steps.shift()?.();
      // A real link holds little, so a reply that the client abandons does not keep it busy.
      if (delay > 2 * roundTripMs) setTimeout(from.pause().resume.bind(from), delay - roundTripMs);
    };
    from.setNoDelay().unref();
    from.on("data", (chunk) => { later(chunk.length, () => to.write(chunk)); });
    from.on("error", () => to.destroy()).on("close", () => { later(0, () => to.end()); });
  };
}
