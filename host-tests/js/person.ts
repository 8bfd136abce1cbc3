// A person at a headless Chromium, with JavaScript switched off.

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

  static async at(browser: Browser, account: Account): Promise<Person> {
    const page = await browser.newPage({ javaScriptEnabled: false });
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

  /** Checks that the page fits a phone and a desktop, and saves a picture of each. */
  async look(name: string): Promise<void> {
    for (const [width, colorScheme] of [[360, "dark"], [1100, "light"]] as const) {
      await this.page.setViewportSize({ width, height: 740 });
      await this.page.emulateMedia({ colorScheme });
      assert.equal(await this.page.evaluate("document.documentElement.scrollWidth"), width, name);
      await screenshot(this.page, `${name}-${colorScheme}`);
    }
  }

  private async leave(action: () => Promise<void>): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), action()]);
  }
}
