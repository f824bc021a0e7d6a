// The binary, throwaway stacks and a real browser. TFTRIAGE names the binary, CHROMIUM the browser,
// and SCREENSHOTS a folder to save a picture of each page in.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const root = resolve(import.meta.dirname, "../..");
const binary = process.env.TFTRIAGE ?? join(root, "target/debug/tftriage");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tftriage-browser-")));

export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
});

/** What the pages of a test logged, threw or tried to load. @type {string[]} */
const trouble = [];
let pagesOpened = 0;

afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  assert.deepEqual(trouble.splice(0), []);
});

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** A folder in which tftriage and the shell run as they do on an engineer's machine. */
export class Folder {
  /** @param {string} path */
  constructor(path) {
    this.path = path;
    /** @type {Record<string, string | undefined>} */
    this.env = { PATH: `${dirname(binary)}:${process.env.PATH}`, HOME: scratch };
  }

  /** @param {Record<string, string>} files */
  static with(files) {
    const folder = new Folder(mkdtempSync(join(scratch, "stack-")));
    for (const [name, text] of Object.entries(files)) folder.write(name, text);
    return folder;
  }

  /** @param {string} name */
  inside(name) {
    return new Folder(join(this.path, name));
  }

  /** @param {string} name @param {string} text */
  write(name, text) {
    mkdirSync(dirname(join(this.path, name)), { recursive: true });
    writeFileSync(join(this.path, name), text);
  }

  /** @param {string} name */
  read(name) {
    return readFileSync(join(this.path, name), "utf8");
  }

  /** @param {string[]} args */
  run(...args) {
    return spawnSync(binary, args, { cwd: this.path, env: this.env, encoding: "utf8", maxBuffer: 1 << 30 });
  }

  /** Runs shell lines, which must succeed. @param {string} script */
  paste(script) {
    const ran = spawnSync("sh", ["-c", script], { cwd: this.path, env: this.env, encoding: "utf8" });
    assert.equal(ran.status, 0, `${script}\n${ran.stdout}${ran.stderr}`);
    return ran.stdout + ran.stderr;
  }

  /**
   * Opens the page that tftriage prints for these arguments.
   * @param {string[]} args
   * @param {import("playwright-core").BrowserContextOptions} options
   */
  async open(args, options = {}) {
    const ran = this.run(...args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, "--format", "html"));
    assert.ok(ran.stdout.startsWith("<!doctype html>"), ran.stderr);
    const name = `${process.pid}-${++pagesOpened}`;
    const file = join(scratch, `${name}.html`);
    writeFileSync(file, ran.stdout);

    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: LAPTOP, permissions, ...options });
    const page = await context.newPage();
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));

    await page.goto(pathToFileURL(file).href);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    return page;
  }
}

export const testdata = new Folder(join(root, "testdata"));

/** The arguments for a recorded case. @param {string} name */
export function recorded(name) {
  return [`cases/${name}/plan.json`, "--dir", `cases/${name}/config`];
}

/**
 * A resource of a made-up plan. With `state`, it has drifted.
 * @typedef {{address: string, live: object | null, planned: object | null, state?: object}} Resource
 */

/** @param {Resource[]} resources */
export function plan(resources) {
  /** @param {string} address @param {object | null} before @param {object | null} after */
  const entry = (address, before, after) => {
    const action = after === null ? "delete" : before === null ? "create" : "update";
    return { address, mode: "managed", change: { actions: [action], before, after } };
  };

  return JSON.stringify({
    format_version: "1.2",
    planned_values: {},
    resource_drift: resources.flatMap(({ address, state, live }) => (state ? [entry(address, state, live)] : [])),
    resource_changes: resources.map(({ address, live, planned }) => entry(address, live, planned)),
  });
}

/** A resource whose code says `size = 1`, and that someone has resized. @param {string} address @param {number} size */
export function resized(address, size) {
  return { address, state: { id: address, size: 1 }, live: { id: address, size }, planned: { id: address, size: 1 } };
}

/** @param {string} text @returns {Record<string, string>[]} */
export function table(text) {
  const [header, ...lines] = text.replace(/\n$/, "").split("\n").map((line) => line.split("\t"));
  return lines.map((cells) => Object.fromEntries(header.map((name, index) => [name, cells[index] ?? ""])));
}

/**
 * Opens a panel of the one entry that has this text.
 * @param {Page} page
 * @param {string} label
 * @param {string} text
 */
export async function panel(page, label, text) {
  const item = page.locator(".item", { hasText: text });
  await item.getByRole("button", { name: `${label}:` }).click();
  return item;
}

/** Presses a copy button, and gives the clipboard. @param {import("playwright-core").Locator} within @param {string} noun */
export async function copy(within, noun) {
  await within.getByRole("button", { name: `Copy ${noun}` }).click();
  await within.getByRole("button", { name: "Copied" }).waitFor();
  return within.page().evaluate(() => navigator.clipboard.readText());
}
