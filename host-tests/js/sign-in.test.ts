// Sign-in from end to end on every HTTP runtime: the official client, the pages in Chromium, and
// the authorization scenarios of the conformance suite.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { glob, readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, describe, test } from "node:test";
import type { Client } from "@modelcontextprotocol/client";
import { App } from "./app.ts";
import { launchBrowser } from "./browser.ts";
import { Person } from "./person.ts";
import { call } from "./client.ts";
import { listen, Relay } from "./relay.ts";
import * as servers from "./servers.ts";

const library = await servers.chosenLibrary();
const { user, restricted, root } = library.users;
const browser = await launchBrowser();
const callback = `${await listen((_, response) => response.end("Connected"))}/callback`;
after(() => Promise.all([browser.close(), servers.stopAll()]));

async function deploy(runtime: servers.Runtime) {
  const relay = await Relay.to(library.url);
  const server = await servers.startWithSignIn(runtime, servers.settingsFor({ ...library, url: relay.url }));
  return { ...server, relay, app: (name = "Assistant") => new App(server.url, name, callback) };
}

async function who(client: Client): Promise<string> {
  return (await call<{ username: string }>(client, "get_me")).username;
}

async function result<Result>(response: Promise<Response>): Promise<Result> {
  return ((await (await response).json()) as { result: { structuredContent: Result } }).result.structuredContent;
}

/** Asks Audiobookshelf itself. */
async function direct<Result>(account: servers.Account, path: string): Promise<Result> {
  const response = await fetch(library.url + path, { headers: { authorization: `Bearer ${account.apiKey}` } });
  return (await response.json()) as Result;
}

/** Deletes a bookmark in Audiobookshelf itself, and says whether the account had it. */
async function hadBookmark(account: servers.Account, at: { library_item_id?: string; time: number }): Promise<boolean> {
  const address = `${library.url}/api/me/item/${String(at.library_item_id)}/bookmark/${String(at.time)}`;
  return (await fetch(address, { method: "DELETE", headers: { authorization: `Bearer ${account.apiKey}` } })).ok;
}

async function everythingUnder(directory: string): Promise<string> {
  let text = "";
  // The running server removes files meanwhile.
  const skipGoneOrDirectory = (error: unknown) => {
    assert.match(String((error as NodeJS.ErrnoException).code), /^(ENOENT|EISDIR)$/);
    return "";
  };
  for await (const path of glob(join(directory, "**"))) {
    text += path + (await readFile(path, "latin1").catch(skipGoneOrDirectory));
  }
  return text;
}

async function fromBareUrlToDisconnect(runtime: servers.Runtime): Promise<void> {
  const site = await deploy(runtime);
  const name = "<b>Tom & Co</b> Assistant";
  const [app, person] = [site.app(name), await Person.at(browser, user)];
  const { page } = person;
  const look = (picture: string) => (runtime === "program" ? person.look(picture) : undefined);
  await page.goto(site.origin);
  await look("home");
  await page.goto(`${site.origin}/oauth/authorize?client_id=unknown`);
  await look("refusal");

  await app.challenged(app.connect(), person);
  assert.ok((await page.getByRole("main").innerText()).includes(`To connect “${name}”`));
  await look("sign-in");
  await person.signIn("not the password");
  assert.match(await page.getByRole("alert").innerText(), /did not accept/);
  await look("sign-in-refused");
  await person.signIn();
  assert.equal(await page.getByRole("heading").innerText(), `Connect “${name}”?`);
  await look("approval");
  await page.getByLabel("Make changes").uncheck();
  await app.allowedBy(person);
  const client = await app.connect("2026-07-28");
  assert.equal(await who(client), user.username);

  // The client refreshes when its access token is refused.
  const first = app.saved.tokens ?? assert.fail("no tokens");
  assert.equal(first.scope, "library:read offline_access");
  app.saved.tokens = { ...first, access_token: "expired" };
  assert.equal(await who(client), user.username);
  const second = app.saved.tokens;
  assert.notEqual(second.refresh_token, first.refresh_token);

  const bookmark = { library_item_id: library.books.emma, time: 1, title: "Here" };
  await app.challenged(call(client, "create_bookmark", bookmark), person);
  assert.equal(await page.getByLabel("Make changes").isChecked(), false);
  await look("approval-again");
  await page.getByLabel("Make changes").check();
  await app.allowedBy(person);
  await call(client, "create_bookmark", bookmark);
  assert.ok(await hadBookmark(user, bookmark));

  const stored = await everythingUnder(site.state);
  const cookies = (await page.context().cookies()).map(({ value }) => value);
  const ours = [first, second].flatMap((tokens) => [tokens.access_token, String(tokens.refresh_token)]);
  assert.match(stored, /"sealed"/);
  for (const secret of [user.password, ...cookies, ...ours, ...site.relay.bearerTokens]) {
    assert.ok(!stored.includes(secret), secret);
  }
  assert.ok(!site.relay.bearerTokens.has(root.apiKey), "the operator's key was used");

  await page.goto(`${site.origin}/account`);
  assert.match(await page.getByRole("main").innerText(), /Tom & Co[^]*Make changes[^]*Last used/);
  await look("account");
  await person.press("Disconnect");
  await look("account-empty");
  assert.equal((await app.post("get_me")).status, 401);
  await app.challenged(who(client), person);
  assert.equal(await page.getByRole("heading").innerText(), "Sign in");
  await look("sign-in-again");

  const [token = assert.fail("no logout")] = site.relay.loggedOut;
  assert.ok(!stored.includes(token));
  const renewal = await fetch(`${library.url}/auth/refresh`, { method: "POST", headers: { "x-refresh-token": token } });
  assert.equal(renewal.status, 401);
}

async function twoPeopleAtOnce(runtime: servers.Runtime): Promise<void> {
  const site = await deploy(runtime);
  const [first, second] = [await Person.at(browser, user), await Person.at(browser, restricted)];
  const [firstApp, secondApp] = [site.app(), site.app()];
  const people = [
    { account: user, client: await firstApp.connectAs(first) },
    { account: restricted, client: await secondApp.connectAs(second, () => second.signInWithKey()) },
  ];
  const books = library.libraries.books.id;
  const views = await Promise.all(
    [...people, ...people, ...people].map(async ({ account, client }) => {
      const { total } = await call<{ total: number }>(client, "list_library_items", { library_id: books });
      const me = await call<{ username: string; numMediaProgresses: number }>(client, "get_me");
      const own = await direct<{ total: number }>(account, `/api/libraries/${books}/items?limit=1`);
      const { mediaProgress } = await direct<{ mediaProgress: unknown[] }>(account, "/api/me");
      assert.deepEqual([me.username, total, me.numMediaProgresses], [account.username, own.total, mediaProgress.length]);
      return total;
    }),
  );
  assert.notEqual(views[0], views[1]);

  // Both have the same bookmark, so only the caller tells their confirmations apart.
  const bookmark = { library_item_id: library.books.oz1, time: 2 };
  for (const { client } of people) await call(client, "create_bookmark", { ...bookmark, title: "Ours" });
  interface Outcome {
    confirm_token?: string;
    error?: { code: string };
  }
  const remove = (app: App, token?: string) => result<Outcome>(app.post("delete_bookmark", { ...bookmark, confirm_token: token }));
  const { confirm_token = assert.fail("no confirmation") } = await remove(firstApp);
  assert.equal((await remove(secondApp, confirm_token)).error?.code, "invalid_confirmation");
  await remove(firstApp, confirm_token);
  assert.deepEqual([await hadBookmark(user, bookmark), await hadBookmark(restricted, bookmark)], [false, true]);
}

async function renewalRacesAndCrashes(runtime: servers.Runtime): Promise<void> {
  const { relay, app: newApp, restart } = await deploy(runtime);
  const app = newApp();
  const me = async () => (await result<{ username?: string }>(app.post("get_me"))).username;
  await (await app.connectAs(await Person.at(browser, user))).close();
  assert.equal(await me(), user.username);

  await relay.expireTokens();
  assert.deepEqual(await Promise.all(Array.from({ length: 8 }, me)), Array(8).fill(user.username));
  assert.equal(relay.renewals, 1);
  await restart();
  assert.equal(await me(), user.username);

  await relay.expireTokens();
  const [rotated, cutOff] = [relay.loseNextRenewal(), assert.rejects(me())];
  await rotated;
  await restart();
  await cutOff;
  if (library.serverVersion === "2.26.0") assert.equal((await app.post("get_me")).status, 401);
  else assert.equal(await me(), user.username);
}

async function slowRenewal(): Promise<void> {
  const { relay, app: newApp } = await deploy("program");
  const app = newApp();
  const me = async () => (await result<{ username?: string }>(app.post("get_me"))).username;
  await (await app.connectAs(await Person.at(browser, user))).close();
  assert.equal(await me(), user.username);

  await relay.expireTokens();
  relay.renewalMs = 13_000;
  // Longer than the lease, which the second call must not take over.
  assert.deepEqual(await Promise.all([me(), me()]), [undefined, undefined]);
  assert.equal(await me(), user.username);
  assert.equal(relay.renewals, 1);
}

async function conformance(runtime: servers.Runtime): Promise<void> {
  const { origin } = await deploy(runtime);
  const body = JSON.stringify({ redirect_uris: ["http://127.0.0.1/callback"] });
  const registration = await fetch(`${origin}/oauth/register`, { method: "POST", body });
  const { client_id } = (await registration.json()) as { client_id: string };
  const results = await servers.temporaryDirectory();
  const args = ["--url", origin, "--client-id", client_id, "--resource", `${origin}/api/mcp`, "--output-dir", results];
  const port = ["--port", String(await servers.freePort())];
  const suite = spawn(join(servers.ROOT, "node_modules/.bin/conformance"), ["authorization", ...args, ...port]);
  try {
    for await (const line of createInterface(suite.stdout)) {
      if (!line.startsWith(`${origin}/oauth/authorize?`)) continue;
      const person = await Person.at(browser, user);
      await person.page.goto(line);
      await person.signIn();
      await person.press("Allow");
      await person.page.context().close();
    }
  } finally {
    suite.kill();
  }
  const statuses: Record<string, string> = {};
  for await (const file of glob(join(results, "**/checks.json"))) {
    const checks = JSON.parse(await readFile(file, "utf8")) as { id: string; status: string }[];
    for (const { id, status } of checks) statuses[id] = status;
  }
  assert.deepEqual(statuses, {
    "authorization-server-metadata": "SUCCESS",
    // A stock host cannot fetch any client's document safely, so there they are not offered.
    "authorization-server-metadata-cimd": runtime === "wasmtime-serve" ? "WARNING" : "SUCCESS",
    "authorization-code-grant": "SUCCESS",
  });
}

for (const runtime of servers.RUNTIMES) {
  describe(runtime, () => {
    test("an app connects, refreshes, steps up and is disconnected", () => fromBareUrlToDisconnect(runtime));
    test("two people at once see only what is theirs", () => twoPeopleAtOnce(runtime));
    test("a session is renewed once, and survives a restart and a kill", () => renewalRacesAndCrashes(runtime));
    test("the authorization conformance scenarios", () => conformance(runtime));
  });
}

test("a slow renewal costs the calls that wait for it, and not the session", slowRenewal);
