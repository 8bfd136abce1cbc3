// What Cloudflare's network does to a Worker and workerd does not. A test orders it at /faults.

/**
 * @typedef {object} Faults
 * @property {number} [requestsLeft] Outbound requests before the plan's limit is reached.
 * @property {(object | null)[]} [storeErrors] For the next requests to Durable Objects, each error's properties.
 * @property {boolean} [trap] The next line of the log traps.
 * @typedef {{ getByName: (name: string) => { fetch: typeof fetch } }} Namespace
 * @typedef {{ STATE?: Namespace }} Env
 */

/** @type {Faults} */
let faults = {};

const send = fetch;
globalThis.fetch = (/** @type {RequestInfo | URL} */ target, /** @type {RequestInit | undefined} */ init) =>
  faults.requestsLeft !== undefined && faults.requestsLeft-- <= 0
    ? Promise.reject(new Error("Too many subrequests."))
    : send(target, init);

const log = console.log.bind(console);
console.log = (/** @type {unknown} */ line) => {
  if (faults.trap) {
    faults.trap = false;
    throw new WebAssembly.RuntimeError("unreachable");
  }
  log(line);
};

/** @param {Namespace} objects */
function disturb(objects) {
  const find = objects.getByName.bind(objects);
  objects.getByName = (name) => {
    const properties = faults.storeErrors?.shift();
    if (properties) return { fetch: () => Promise.reject(Object.assign(new Error("Durable Object reset."), properties)) };
    return find(name);
  };
}

/** @param {new (context: unknown, env: Env) => { fetch: typeof fetch }} Worker */
export function withFaults(Worker) {
  return {
    /**
     * @param {Request} request
     * @param {Env} env
     * @param {unknown} context
     */
    async fetch(request, env, context) {
      if (new URL(request.url).pathname !== "/faults") return new Worker(context, env).fetch(request);
      if (env.STATE && !Object.hasOwn(env.STATE, "getByName")) disturb(env.STATE);
      const /** @type {unknown} */ ordered = await request.json();
      faults = /** @type {Faults} */ (ordered);
      return new Response();
    },
  };
}
