// The MCP Apps view in headless Chromium, hosted by the official bridge.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client, type CallToolRequest, type CallToolResult } from "@modelcontextprotocol/client";
import { build } from "esbuild";
import type { Page } from "playwright-core";
import { launchBrowser, screenshot } from "./browser.ts";
import { connect, ERAS, overHttp, type Era } from "./client.ts";
import * as servers from "./servers.ts";
import type { Host } from "./view-host.ts";

const library = await servers.startMock();
const { url } = await servers.startServer("program", servers.settingsFor(library));
const browser = await launchBrowser();
const bundle = await build({ entryPoints: [join(import.meta.dirname, "view-host.ts")], bundle: true, write: false });
const client = await connectWithViews("2026-07-28");
after(async () => {
  await Promise.all([browser.close(), client.close()]);
  await servers.stopAll();
});

async function connectWithViews(era: Era): Promise<Client> {
  const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
  const versionNegotiation = { mode: era === "2026-07-28" ? { pin: era } : ("legacy" as const) };
  const client = new Client({ name: "view-tests", version: "1" }, { capabilities, versionNegotiation });
  await client.connect(overHttp(url));
  return client;
}

async function viewUri(client: Client, name: string): Promise<string | undefined> {
  const tool = (await client.listTools()).tools.find((tool) => tool.name === name);
  return (tool?._meta?.ui as { resourceUri: string } | undefined)?.resourceUri;
}

/** Calls a tool and shows its result, or else `result`, as a host does. */
async function show(name: string, args: Record<string, unknown>, result?: CallToolResult) {
  const [resource] = (await client.readResource({ uri: String(await viewUri(client, name)) })).contents;
  assert.ok(resource && "text" in resource);
  const page = await browser.newPage({ viewport: { width: 720, height: 200 }, deviceScaleFactor: 2 });
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.exposeFunction("callTool", (params: CallToolRequest["params"]) => client.callTool(params));
  await page.addStyleTag({ content: "body { margin: 0 }" });
  await page.addScriptTag({ content: bundle.outputFiles[0]?.text });
  const shown = JSON.stringify(result ?? (await client.callTool({ name, arguments: args })));
  const bridge = await page.evaluateHandle(
    ({ html, shown }) => (globalThis as unknown as Host).show(html, JSON.parse(shown) as CallToolResult, "light"),
    { html: resource.text, shown },
  );
  const view = page.frameLocator("iframe");
  await view.locator("main > *").first().waitFor();
  return { page, view, bridge, requests };
}

/** Chromium paints a sandboxed frame only inside the viewport, so this fits the one to the other. */
async function picture(page: Page, name: string): Promise<void> {
  const body = page.frameLocator("iframe").locator("body");
  const height = await body.evaluate((body: HTMLElement) => body.offsetHeight);
  await page.waitForFunction((height) => document.body.offsetHeight === height, height);
  await page.setViewportSize({ width: 720, height });
  await body.evaluate(() => new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted))));
  await screenshot(page, name);
}

for (const era of ERAS) {
  test(`a ${era} client hears of the view whether or not it declares views`, async () => {
    const [plain, showing] = [await connect(overHttp(url), era, () => "decline"), await connectWithViews(era)];
    assert.equal(await viewUri(showing, "list_items_in_progress"), "ui://audiobookshelf/view.html");
    assert.equal(await viewUri(plain, "list_items_in_progress"), "ui://audiobookshelf/view.html");
    assert.match(JSON.stringify(await plain.listResources()), /ui:\/\//);
    await Promise.all([plain.close(), showing.close()]);
  });
}

test("a series is a shelf with covers and progress bars, and needs no network", async () => {
  const { page, view, requests } = await show("get_series", { series_id: "Sherlock Holmes" });
  assert.deepEqual((await view.locator(".title").allTextContents()).slice(0, 2), ["A Study in Scarlet", "The Sign of the Four"]);
  assert.equal(await view.getByRole("progressbar", { name: "The Sign of the Four" }).getAttribute("aria-valuenow"), "50");
  const cover = view.locator("li:first-child img");
  assert.ok((await cover.evaluate((image: HTMLImageElement) => image.decode().then(() => image.naturalWidth))) > 0);
  assert.deepEqual(requests.filter((address) => !address.startsWith("data:")), []);
  await picture(page, "view-series");
});

test("the shelf says how long is left, and follows the host's theme", async () => {
  const { page, view, bridge } = await show("list_items_in_progress", {});
  await view.getByText("2 h 8 min left").waitFor();
  const background = () => view.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);
  assert.equal(await background(), "rgb(255, 255, 255)");
  await picture(page, "view-shelf-light");
  await bridge.evaluate((bridge) => {
    bridge.setHostContext({ theme: "dark" });
  });
  await view.locator("html[style*=dark]").waitFor();
  assert.equal(await background(), "rgb(30, 29, 27)");
  await picture(page, "view-shelf-dark");
});

test("statistics are a chart", async () => {
  const { page, view } = await show("get_listening_stats", {});
  assert.equal(await view.locator("dd").first().textContent(), "42 h 27 min");
  assert.equal(await view.locator(".columns li").nth(4).textContent(), "7.9 hFri");
  await picture(page, "view-chart");
});

test("markup in a title is shown as text", async () => {
  const title = '<img src="x" onerror="document.body.remove()"></script>';
  const { view } = await show("list_library_items", {}, { content: [], structuredContent: { results: [{ title, authors: [title] }] } });
  assert.equal(await view.locator(".title").textContent(), title);
  assert.equal(await view.locator("img").count(), 0);
});
