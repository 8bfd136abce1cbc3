// Passes a request for /PARTITION to that partition's Durable Object, for the store's contract tests.
export default {
  /**
   * @param {Request} request
   * @param {{ STATE: { getByName(name: string): { fetch: typeof fetch } } }} env
   */
  fetch: (request, env) => env.STATE.getByName(new URL(request.url).pathname.slice(1)).fetch(request),
};
