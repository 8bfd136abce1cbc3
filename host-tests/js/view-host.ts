// Runs in the browser: a page that hosts the view through the official MCP Apps bridge.

import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

export interface Host {
  /** Provided by the test: passes a call on to the server. */
  callTool(params: CallToolRequest["params"]): Promise<CallToolResult>;
  show(html: string, result: CallToolResult, theme: "light" | "dark"): Promise<AppBridge>;
}

const host = globalThis as unknown as Host;

host.show = async (html, result, theme) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox.add("allow-scripts");
  frame.style.cssText = "display: block; width: 100%; border: 0";
  const bridge = new AppBridge(null, { name: "test-host", version: "1" }, { serverTools: {} }, { hostContext: { theme } });
  bridge.oncalltool = (params) => host.callTool(params);
  bridge.addEventListener("sizechange", ({ height }) => (frame.style.height = `${String(height)}px`));
  const initialized = new Promise((resolve) => {
    bridge.addEventListener("initialized", resolve);
  });
  const view = frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(view, view));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: {} });
  await bridge.sendToolResult(result);
  return bridge;
};
