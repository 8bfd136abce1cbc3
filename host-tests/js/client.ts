// The official TypeScript client, set up as the tests need it.

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { TOKEN } from "./servers.ts";

export const ERAS = ["2026-07-28", "2025-11-25"] as const;
export type Era = (typeof ERAS)[number];

export function overHttp(url: URL): Transport {
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  return new StreamableHTTPClientTransport(url, { requestInit });
}

/** `answer` stands for the person who is shown each dialog. */
export async function connect(
  transport: Transport,
  era: Era,
  answer: (question: string) => "accept" | "decline",
): Promise<Client> {
  const client = new Client(
    { name: "typescript-tests", version: "1" },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: era === "2026-07-28" ? { pin: era } : "legacy" },
    },
  );
  client.setRequestHandler("elicitation/create", ({ params }) => ({ action: answer(params.message) }));
  await client.connect(transport);
  assert.equal(client.getNegotiatedProtocolVersion(), era);
  return client;
}

/** Calls a tool that must succeed, and returns its structured result. */
export async function call<Result>(
  client: Client,
  name: string,
  args: Record<string, unknown> = {},
): Promise<Result> {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, `${name}: ${JSON.stringify(result.content)}`);
  return result.structuredContent as Result;
}
