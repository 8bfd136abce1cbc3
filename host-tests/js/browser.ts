// Headless Chromium, for the tests of pages.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser, type Page } from "playwright-core";
import { ROOT } from "./servers.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Starts the browser that `CHROMIUM` names, or else one on `PATH`. */
export function launchBrowser(): Promise<Browser> {
  const directories = process.env.PATH?.split(delimiter) ?? [];
  const onPath = NAMES.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
  const executablePath = process.env.CHROMIUM ?? onPath;
  if (!executablePath) throw new Error("These tests need Chromium. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Saves a picture under target/screenshots, for people to look at. */
export async function screenshot(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: join(ROOT, "target/screenshots", `${name}.png`), fullPage: true });
}
