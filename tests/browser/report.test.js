// The HTML report in a real browser. TFTRIAGE names the binary; SCREENSHOTS, a folder to save pictures in.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = resolve(import.meta.dirname, "../..");
const binary = process.env.TFTRIAGE ?? join(root, "target/debug/tftriage");
const scratch = mkdtempSync(join(tmpdir(), "tftriage-browser-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"],
});
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

const run = (...args) => spawnSync(binary, args, { cwd: join(root, "testdata"), encoding: "utf8", maxBuffer: 1 << 30 }).stdout;
const stack = (name) => [`cases/${name}/plan.json`, "--dir", `cases/${name}/config`];

async function open(name, args, colorScheme = "light") {
  const file = join(scratch, `${name}.html`);
  writeFileSync(file, run(...args, "--format", "html"));
  const context = await browser.newContext({ colorScheme, viewport: { width: 1360, height: 1100 }, permissions: ["clipboard-read", "clipboard-write"] });
  const page = await context.newPage();
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  assert.deepEqual(trouble, []);
  return page;
}

const shown = (page) => page.locator("#rows tbody").count();
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

test("the filter box keeps what --filter keeps", async () => {
  const page = await open("workloads", stack("k8s-workloads"));
  for (const terms of ["", "class:default", "class:out-of-band -reason:noise", "type:*_secret* type:*manifest", "IMPACT:Update env", 'attribute:data["*']) {
    await page.fill("#filter", terms);
    assert.equal(await shown(page), run(...stack("k8s-workloads"), "--format", "tsv", "--filter", terms).trimEnd().split("\n").length - 1, terms);
  }
});

test("a count adds its term, by keyboard too", async () => {
  const page = await open("checkout", stack("aws-ecs-checkout"), "dark");
  await page.locator('#charts [data-tone="replace"]').focus();
  await page.keyboard.press("Enter");
  assert.equal(await page.inputValue("#filter"), "impact:replace");
  assert.equal(await shown(page), 1);
  assert.deepEqual(await page.locator("#rows mark").allTextContents(), ["41", "14"]);
});

test("hostile values stay text, and commands are quoted", async () => {
  const page = await open("lifecycle", stack("core-lifecycle"));
  assert.ok((await page.textContent("#rows")).includes("</td></table><b>R&D</b><!-- note"));
  assert.equal(await page.locator("b, a").count(), 0);
  await page.fill("#filter", "address:*say* attribute:input");
  await page.getByText("Copy decide").click();
  const words = execFileSync("sh", ["-c", `tftriage() { printf '%s\\n' "$@"; }; ${await clipboard(page)}`], { encoding: "utf8" });
  assert.ok(words.includes('\nterraform_data.tenant["say \\"hi\\""]\ninput\n--as\ncode\n'), words);
  await page.getByText("Copy fix").click();
  assert.equal(await clipboard(page), 'input = "basic"');
});

test("stacks are cards, worst first", async () => {
  const page = await open("estate", ["cases"]);
  assert.equal(await page.locator("#stacks .card").count(), 16);
  assert.match(await page.locator("#stacks .card").first().textContent(), /k8s-prevent-destroy/);
  await page.locator("#stacks .card", { hasText: "core-outputs-only" }).click();
  assert.equal(await shown(page), 2);
});

test("an unmanaged object offers its import block and its rule", async () => {
  const page = await open("unmanaged", ["unmanaged", "cases/k8s-onboard/inventory.json", "--plan", "cases/k8s-onboard/plan.json"]);
  await page.fill("#filter", "break-glass");
  await page.getByText("Copy import").click();
  assert.match(await clipboard(page), /id = "payments-staging\/break-glass"/);
  await page.getByText("Copy rule").click();
  assert.match(await clipboard(page), /^\[\[unmanaged\]\]/);
});

test("of 50,000 rows only a page is drawn, and the filter reaches them all", async () => {
  const change = (index) => ({ address: `aws_thing.t${index}`, change: { actions: ["update"], before: { size: index }, after: { size: -1 } } });
  writeFileSync(join(scratch, "big.json"), JSON.stringify({ resource_changes: Array.from({ length: 50_000 }, (_, index) => change(index)) }));
  const page = await open("big", [join(scratch, "big.json")]);
  assert.equal(await shown(page), 200);
  await page.keyboard.press("/");
  await page.keyboard.type("t49999");
  assert.equal(await page.textContent("#shown"), "1 of 50,000");
});
