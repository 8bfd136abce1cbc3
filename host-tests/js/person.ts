// A person at a headless Chromium, with JavaScript switched off unless a test asks for it.

import assert from "node:assert/strict";
import type { Browser, Page } from "playwright-core";
import { screenshot } from "./browser.ts";
import type { Account } from "./servers.ts";

export class Person {
  readonly page: Page;
  readonly account: Account;

  constructor(page: Page, account: Account) {
    this.page = page;
    this.account = account;
  }

  static async at(browser: Browser, account: Account, { javaScriptEnabled = false } = {}): Promise<Person> {
    const page = await browser.newPage({ javaScriptEnabled });
    page.on("pageerror", (error) => assert.fail(error));
    page.on("console", (message) => {
      assert.doesNotMatch(message.text(), /Content Security Policy/);
    });
    return new Person(page, account);
  }

  /** By keyboard alone: the first empty field has the focus. */
  async signIn(password = this.account.password): Promise<void> {
    const { keyboard } = this.page;
    if (!(await this.page.getByLabel("Username").inputValue())) {
      await this.page.locator("#username:focus").waitFor();
      await keyboard.insertText(this.account.username);
      await keyboard.press("Tab");
    }
    await this.page.locator("#password:focus").waitFor();
    await keyboard.insertText(password);
    await this.leave(() => keyboard.press("Enter"));
  }

  async signInWithKey(): Promise<void> {
    await this.page.getByText("Use an API key").click();
    await this.page.getByLabel("API key").fill(this.account.apiKey);
    await this.press("Continue with key");
  }

  /** Presses a button, and returns the address that it leads to. */
  async press(name: string): Promise<URL> {
    await this.leave(() => this.page.getByRole("button", { name }).press("Enter"));
    return new URL(this.page.url());
  }

  /** Follows a link, and returns the address that it leads to. */
  async follow(name: string | RegExp): Promise<URL> {
    await this.leave(() => this.page.getByRole("link", { name }).first().press("Enter"));
    return new URL(this.page.url());
  }

  /** Checks that the page fits a phone and a desktop, and saves a light and a dark picture of each. */
  async look(name: string): Promise<void> {
    for (const [screen, width] of [["phone", 360], ["desktop", 1100]] as const) {
      await this.page.setViewportSize({ width, height: 740 });
      assert.equal(await this.page.evaluate("document.documentElement.scrollWidth"), width, name);
      for (const colorScheme of ["dark", "light"] as const) {
        await this.page.emulateMedia({ colorScheme });
        await screenshot(this.page, `${name}-${screen}-${colorScheme}`);
      }
    }
  }

  private async leave(action: () => Promise<void>): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), action()]);
  }
}
