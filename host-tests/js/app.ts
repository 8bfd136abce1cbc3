// An app that knows only the server's address, built on the official TypeScript client.

import assert from "node:assert/strict";
import {
  StreamableHTTPClientTransport,
  UnauthorizedError,
  type Client,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import type { Person } from "./person.ts";
import { connect, type Era } from "./client.ts";

interface Saved {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  verifier?: string;
  discovery?: OAuthDiscoveryState;
}

export class App {
  saved: Saved = {};
  private readonly url: URL;
  private readonly provider: OAuthClientProvider;
  private transport?: StreamableHTTPClientTransport;
  private authorizationUrl?: URL;

  constructor(url: URL, name: string, callback: string) {
    this.url = url;
    this.provider = {
      redirectUrl: callback,
      clientMetadata: {
        client_name: name,
        redirect_uris: [callback],
        grant_types: ["authorization_code", "refresh_token"],
      },
      clientInformation: () => this.saved.client,
      saveClientInformation: (client) => void (this.saved.client = client),
      tokens: () => this.saved.tokens,
      saveTokens: (tokens) => void (this.saved.tokens = tokens),
      codeVerifier: () => this.saved.verifier ?? assert.fail("no verifier"),
      saveCodeVerifier: (verifier) => void (this.saved.verifier = verifier),
      discoveryState: () => this.saved.discovery,
      saveDiscoveryState: (discovery) => void (this.saved.discovery = discovery),
      invalidateCredentials: (scope) => void (this.saved = scope === "all" ? {} : { ...this.saved, [scope]: undefined }),
      redirectToAuthorization: (address) => void (this.authorizationUrl = address),
    };
  }

  /** It answers no to every dialog. */
  connect(era: Era = "2025-11-25"): Promise<Client> {
    this.transport = new StreamableHTTPClientTransport(this.url, { authProvider: this.provider });
    return connect(this.transport, era, () => "decline");
  }

  /** Expects `attempt` to be refused, and opens the address that the app then sends its user to. */
  async challenged(attempt: Promise<unknown>, person: Person): Promise<void> {
    await assert.rejects(attempt, UnauthorizedError);
    await person.page.goto(this.authorizationUrl?.href ?? assert.fail("no address"));
    this.authorizationUrl = undefined;
  }

  async allowedBy(person: Person): Promise<void> {
    const callback = await person.press("Allow");
    await this.transport?.finishAuth(callback.searchParams);
  }

  async connectAs(person: Person, signIn = () => person.signIn()): Promise<Client> {
    await this.challenged(this.connect(), person);
    await signIn();
    await this.allowedBy(person);
    return this.connect();
  }

  /** A call with no session, which so gets tokens in place of dialogs, and never authorizes again. */
  post(name: string, args: Record<string, unknown> = {}): Promise<Response> {
    return fetch(this.url, {
      method: "POST",
      headers: {
        authorization: `Bearer ${String(this.saved.tokens?.access_token)}`,
        "content-type": "application/json",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
    });
  }
}
