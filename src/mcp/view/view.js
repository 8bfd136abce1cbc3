// Library text reaches the page only as text nodes.

/**
 * @typedef {{ progressPercent?: number }} Progress
 * @typedef {Progress & { id?: string, title?: string, authors?: string[], durationSeconds?: number,
 *   remainingSeconds?: number, progress?: Progress, episode?: Book }} Book
 * @typedef {{ title?: string, timeListeningSeconds: number }} TopItem
 * @typedef {{ totalTimeSeconds: number, numDaysWithListening: number, longestStreak?: { days: number },
 *   dayOfWeekSeconds?: Record<string, number>, topItems?: TopItem[] }} Stats
 * @typedef {Partial<Record<(typeof BOOK_LISTS)[number], Book[]>> & { total?: number, totals?: { book?: number, podcast?: number },
 *   error?: { message: string } }} Listing
 * @typedef {{ structuredContent?: Stats | Listing, content?: { type: string, mimeType?: string, data?: string }[] }} ToolResult
 * @typedef {{ theme?: string, styles?: { variables?: Record<string, string> } }} HostContext
 * @typedef {{ id?: number | string, method?: string, params?: unknown, result?: unknown }} Message
 */

const BOOK_LISTS = /** @type {const} */ (["libraryItems", "books", "book", "podcast", "results", "items"]);
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const MAX_BOOKS = 24;
const PARALLEL_COVERS = 4;

// The host

/** @type {Map<Message["id"], (result: unknown) => void>} */
const awaited = new Map();
let lastId = 0;

/** @param {Message & { error?: object }} message */
function send(message) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/**
 * Gives `undefined` if the host refuses.
 * @param {string} method
 * @param {object} params
 * @returns {Promise<unknown>}
 */
function ask(method, params) {
  return new Promise((resolve) => {
    awaited.set(++lastId, resolve);
    send({ id: lastId, method, params });
  });
}

/** @param {Message} message */
function receive({ id, method, params, result }) {
  if (method === undefined) {
    awaited.get(id)?.(result);
    awaited.delete(id);
  } else if (method === "ui/notifications/tool-result") {
    draw(/** @type {ToolResult} */ (params));
  } else if (method === "ui/notifications/host-context-changed") {
    followHost(/** @type {HostContext} */ (params));
  } else if (method === "ping" || method === "ui/resource-teardown") {
    send({ id, result: {} });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "Method not found" } });
  }
}

/** @param {HostContext} context */
function followHost({ theme, styles }) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value);
}

// Drawing

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {number} seconds */
function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  const [hours, rest] = [Math.floor(minutes / 60), `${String(minutes % 60)} min`];
  return hours === 0 ? rest : `${String(hours)} h${minutes % 60 ? ` ${rest}` : ""}`;
}

/** @param {ToolResult} result */
function draw({ structuredContent: content = {} }) {
  const parts = "totalTimeSeconds" in content ? chart(content) : shelf(content);
  document.querySelector("main")?.replaceChildren(...parts);
}

/** @param {Listing} listing */
function shelf(listing) {
  // Raw records have no title at the top.
  const books = BOOK_LISTS.flatMap((name) => listing[name] ?? []).filter((book) => book.title);
  if (books.length === 0) return [element("p", { class: "muted" }, listing.error?.message ?? "No books to show.")];
  const tiles = books.slice(0, MAX_BOOKS).map(tile);
  // The episodes of one show share its cover, and a request for it reads the whole show.
  const waiting = new Set(tiles.map(({ id }) => id)).values();
  for (let lane = 0; lane < PARALLEL_COVERS; lane++) void loadCovers(waiting, tiles);
  // A search's `total` is that of its longest list, which may be of genres.
  const found = listing.totals && (listing.totals.book ?? 0) + (listing.totals.podcast ?? 0);
  const more = (found ?? listing.total ?? books.length) - tiles.length;
  const list = element("ul", { class: "shelf" }, ...tiles.map(({ node }) => node));
  return more > 0 ? [list, element("p", { class: "muted" }, `${String(more)} more not shown`)] : [list];
}

/** @param {Book} book */
function tile(book) {
  const playable = book.episode ?? book;
  const title = playable.title ?? "";
  const percent = book.progressPercent ?? playable.progress?.progressPercent;
  const hue = Array.from(title).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  const initial = Array.from(title.replace(/^(the|an?) /i, ""))[0] ?? "";
  const cover = element("div", { class: "cover", style: `--hue: ${String(hue)}`, "aria-hidden": "true" }, initial);
  const length = playable.durationSeconds === undefined ? "" : duration(playable.durationSeconds);
  const node = element(
    "li",
    {},
    cover,
    percent === undefined ? "" : progressBar(percent, title),
    element("p", { class: "title clamp" }, title),
    element("p", { class: "muted clamp" }, (book.episode ? book.title : book.authors?.join(", ")) ?? ""),
    element("p", { class: "muted" }, book.remainingSeconds === undefined ? length : `${duration(book.remainingSeconds)} left`),
  );
  return { node, cover, id: book.id };
}

/**
 * @param {number} percent
 * @param {string} title
 */
function progressBar(percent, title) {
  const attributes = { class: "bar", role: "progressbar", "aria-label": title, "aria-valuenow": String(percent) };
  return element("div", attributes, element("div", { style: `width: ${String(percent)}%` }));
}

/**
 * @param {Iterable<Book["id"]>} ids Shared with the other lanes.
 * @param {ReturnType<typeof tile>[]} tiles
 */
async function loadCovers(ids, tiles) {
  for (const id of ids) {
    const call = { name: "get_cover", arguments: { library_item_id: id, width: 280 } };
    const result = /** @type {ToolResult | undefined} */ (await ask("tools/call", call));
    const image = result?.content?.find(({ type }) => type === "image");
    if (!image?.mimeType || !image.data) continue;
    for (const { cover } of tiles.filter((tile) => tile.id === id)) {
      cover.replaceChildren(element("img", { alt: "", src: `data:${image.mimeType};base64,${image.data}` }));
    }
  }
}

/** @param {Stats} stats */
function chart({ totalTimeSeconds, numDaysWithListening, longestStreak, dayOfWeekSeconds, topItems }) {
  const figures = Object.entries({
    Listened: duration(totalTimeSeconds),
    Days: String(numDaysWithListening),
    "Longest streak": String(longestStreak?.days ?? 0),
  }).map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return [
    element("dl", { class: "figures" }, ...figures),
    ...(dayOfWeekSeconds ? [element("h2", {}, "By weekday"), weekdays(dayOfWeekSeconds)] : []),
    ...(topItems ? [element("h2", {}, "Most listened"), ranking(topItems.slice(0, 5))] : []),
  ];
}

/** @param {Record<string, number>} seconds */
function weekdays(seconds) {
  const most = Math.max(...Object.values(seconds));
  const columns = WEEKDAYS.map((day) => {
    const time = seconds[day] ?? 0;
    const label = element("span", { class: "muted" }, `${(time / 3600).toFixed(1)} h`);
    const column = element("div", { class: "column", style: `height: ${String((time / most) * 100)}px` });
    return element("li", {}, element("div", { class: "stack" }, label, column), element("span", { class: "muted" }, day.slice(0, 3)));
  });
  return element("ul", { class: "columns" }, ...columns);
}

/** @param {TopItem[]} items Most listened first. */
function ranking(items) {
  const most = items[0]?.timeListeningSeconds ?? 1;
  const rows = items.map(({ title = "", timeListeningSeconds: time }) =>
    element(
      "li",
      {},
      element("span", { class: "clamp" }, title),
      element("span", { class: "muted" }, duration(time)),
      element("div", { class: "meter", style: `width: ${String((time / most) * 100)}%` }),
    ),
  );
  return element("ul", { class: "ranking" }, ...rows);
}

// Start

addEventListener("message", (/** @type {MessageEvent<Message>} */ event) => {
  if (event.source === parent) receive(event.data);
});
const hello = { protocolVersion: "2026-01-26", appInfo: { name: "audiobookshelf-mcp", version: "1" }, appCapabilities: {} };
const host = /** @type {{ hostContext?: HostContext } | undefined} */ (await ask("ui/initialize", hello));
followHost(host?.hostContext ?? {});
send({ method: "ui/notifications/initialized", params: {} });
new ResizeObserver(() => {
  send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.offsetHeight) } });
}).observe(document.body);
