// What a reader sees, on a laptop and on a phone, and with a keyboard or a screen reader.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { Folder, LAPTOP, PHONE, panel, plan, recorded, resized, testdata } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

const OBJECTS = ["unmanaged", "cases/k8s-onboard/inventory.json", "--plan", "cases/k8s-onboard/plan.json"];
const IGNORES = ["ignores", "--dir", "cases/aws-converged-ops/config", "--plan", "cases/aws-converged-ops/plan.json"];
const EVERY_KIND_OF_PAGE = [recorded("core-lifecycle"), ["check", ...recorded("k8s-workloads")], ["cases", "--dir", "cases"], IGNORES, OBJECTS];

/** @param {Page} page */
async function sectionTitles(page) {
  const titles = await page.locator(".section h2").allTextContents();
  return titles.map((title) => title.replace(/ [\d,]+$/, ""));
}

/** @param {number} days */
function inDays(days) {
  return new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
}

test("the verdict and every destroy are on a laptop's first screen", async () => {
  const page = await testdata.open(recorded("core-lifecycle"));
  assert.match(await page.innerText("h1"), /replace 5, destroy 3/);

  const rows = await page.locator(".section").first().locator(".item .address").all();
  assert.equal(rows.length, 8);
  for (const row of rows) {
    const box = await row.boundingBox();
    assert.ok(box && box.y + box.height <= LAPTOP.height, `${await row.innerText()} is at ${box?.y}`);
  }
});

test("on a phone a resource and its values are on screen together", async () => {
  const page = await testdata.open(recorded("core-lifecycle"), { viewport: PHONE });
  const first = await page.locator(".item", { has: page.locator(".planned") }).first().boundingBox();
  assert.ok(first && first.y + first.height <= PHONE.height && first.x + first.width <= PHONE.width);
});

test("nothing scrolls sideways, and no word that fits its line is broken", async () => {
  for (const args of EVERY_KIND_OF_PAGE) {
    const page = await testdata.open(args);
    for (const width of [PHONE.width, 920]) {
      await page.setViewportSize({ ...PHONE, width });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, args.join(" "));

      const broken = await page.evaluate(() => {
        const words = [];
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
          const node = texts.currentNode;
          if (node.parentElement?.closest("script, noscript")) continue;

          for (const word of (node.textContent ?? "").matchAll(/\b[A-Za-z]{2,24}\b/g)) {
            const range = document.createRange();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].filter((box) => box.width > 0).map((box) => box.top));
            if (lines.size > 1) words.push(word[0]);
          }
        }
        return words;
      });
      assert.deepEqual(broken, [], `${args.join(" ")} at ${width}`);
    }
  }
});

test("a row leads with a sentence, its class is a tag, and what differs is marked", async () => {
  const page = await testdata.open(recorded("aws-ecs-checkout"));
  const topic = page.locator(".topic").first();
  assert.match(await topic.locator("h3").innerText(), /^[A-Z][a-z]+ .* replacement\.$/);
  assert.match(await topic.locator(".tags").innerText(), /construct-mistake/);
  assert.deepEqual(await topic.locator("mark").allTextContents(), ["41", "14"]);
});

test("a row that fails the check is in sight, whatever its section", async () => {
  const page = await testdata.open(["check", ...recorded("aws-ecs-checkout")]);
  const leftAlone = page.locator(".section", { hasText: "and left alone" });
  assert.match(await leftAlone.innerText(), /fails drift/);
});

test("of two long numbers, the digit that differs is marked", async () => {
  const page = await testdata.open(recorded("core-lifecycle"));
  assert.deepEqual(await page.locator(".item", { hasText: "input.snowflake" }).locator("mark").allTextContents(), ["2", "3"]);
});

test("with a record the new comes first, then the changed, the expiring and the known", async () => {
  const old = { address: "a.old", live: { id: "old" }, planned: null };
  const before = [resized("a.known", 2), resized("a.changed", 3), resized("a.expiring", 4), old];
  const folder = Folder.with({
    "tftriage.toml": '[[stack]]\nname = "prod"\ndir = "app"\nowner = "payments team"\n',
    "app/.keep": "",
    "plans/prod/plan.json": plan(before),
  });
  folder.paste("tftriage record plans");
  folder.write("app/triage.tsv", folder.read("app/triage.tsv").replaceAll(inDays(0), "2024-05-06"));
  folder.paste(`tftriage decide a.changed --as revert && tftriage decide a.expiring --as accept --note sale --until ${inDays(3)}`);
  folder.write("plans/prod/plan.json", plan([...before.with(1, resized("a.changed", 9)), resized("a.new", 5)]));

  const page = await folder.open(["plans"]);
  assert.deepEqual(await page.locator(".item .address").allTextContents(), ["a.new", "a.changed", "a.expiring", "a.old", "a.known"]);
  assert.equal((await sectionTitles(page))[0], "New");
  assert.match(await page.locator(".item", { hasText: "a.known" }).innerText(), /since 2024-05-06/);
  assert.match(await page.innerText("#verdict"), /stack prod · owner payments team/);

  // The destroy is known, so it is not at the top of the list, and the page points to it.
  await page.getByRole("button", { name: "Show only those" }).click();
  assert.deepEqual(await page.locator(".item .address").allTextContents(), ["a.old"]);
});

test("a pull request's page says what it does, and what its apply would also undo", async () => {
  const bump = { address: "a.app", live: { image: "app:1" }, planned: { image: "app:2" } };
  const folder = Folder.with({ "plan.json": plan([bump, resized("a.queue", 5)]) });
  const page = await folder.open(["check", "--pull-request", "plan.json"]);

  assert.deepEqual(await sectionTitles(page), ["What this change does", "What its apply would also undo"]);
  assert.deepEqual(await page.locator(".item .address").allTextContents(), ["a.app", "a.queue"]);
  assert.doesNotMatch(await page.innerText("body"), /mistake/);
});

test("every part of a long document can be reached, and it opens in full", async () => {
  /** @param {string} word */
  const script = (word) => Array.from({ length: 240 }, (_, line) => (line % 2 ? `${word} ${line}` : `echo 'step' \\ ${line}`)).join("\n");
  const resource = { address: "a.b", live: { script: script("old") }, planned: { script: script("new") } };
  const page = await Folder.with({ "plan.json": plan([resource]) }).open(["plan.json"]);

  await page.getByRole("button", { name: "Show the other 117 parts" }).click();
  assert.match(await page.locator(".parts li").last().innerText(), /line 240.*old 239.*new 239/s);

  const row = await panel(page, "In full", "a.b");
  assert.equal(await row.getByLabel("The live value in full").textContent(), `${script("old")}\n`);
  assert.equal(await row.getByLabel("The planned value in full").textContent(), `${script("new")}\n`);
});

test("a long line is cut to what differs, and JSON opens on many lines with its numbers intact", async () => {
  const padding = "lorem ipsum ".repeat(400);
  const page = await Folder.with({
    "plan.json": plan([
      { address: "a.line", live: { text: `${padding}old ${padding}` }, planned: { text: `${padding}new ${padding}` } },
      { address: "a.json", live: { text: '{"id":9007199254740993,"a":1}' }, planned: { text: '{"id":9007199254740993,"a":2}' } },
    ]),
  }).open(["plan.json"]);

  const line = await panel(page, "In full", "a.line");
  assert.deepEqual(await line.locator(".change mark").allTextContents(), ["old", "new"]);
  assert.equal(await line.getByLabel("The live value in full").textContent(), `${padding}old ${padding}\n`);

  const json = await panel(page, "In full", "a.json");
  assert.equal(await json.getByLabel("The live value in full").textContent(), '{\n  "id": 9007199254740993,\n  "a": 1\n}\n');
});

test("stacks are worst first, and the chosen one is marked", async () => {
  const page = await testdata.open(["cases", "--dir", "cases"]);
  await page.getByRole("button", { name: /other \d+ stacks/ }).click();

  const names = await page.locator(".stack strong").allTextContents();
  const inTable = testdata.run("cases", "--dir", "cases").stdout.split("\n").map((line) => line.split(" ")[0]);
  assert.deepEqual(names.slice(0, -1), [...new Set(inTable.filter((word) => names.includes(word)))]);
  assert.deepEqual([names[0], names[1], names.at(-1)], ["k8s-prevent-destroy", "core-lifecycle", "aws-converged-ops"]);

  await page.getByRole("button", { name: "core-outputs-only" }).click();
  assert.match(await page.getByRole("button", { pressed: true }).innerText(), /core-outputs-only/);
  assert.match(await page.innerText("#shown"), /^2 of /);
});

test("only a clean result is green", async () => {
  const folder = Folder.with({
    "tftriage.toml": '[[stack]]\ndir = "a"\n[[stack]]\ndir = "b"\n',
    "a/.keep": "",
    "b/.keep": "",
    "plans/a/plan.json": testdata.read("inputs/clean.json"),
  });
  const [errored, , dir] = recorded("k8s-prevent-destroy");

  const clean = await folder.open(["plans", "--stack", "a"]);
  assert.equal(await clean.getAttribute("#verdict", "class"), "good");

  const lacksAPlan = await folder.open(["plans"]);
  assert.equal(await lacksAPlan.getAttribute("#verdict", "class"), "danger");
  assert.match(await lacksAPlan.innerText("#notices"), /b: it is declared/);

  const ignores = await testdata.open(["ignores", "--plan", errored, "--dir", dir]);
  assert.equal(await ignores.getAttribute("#verdict", "class"), "danger");
  assert.match(await ignores.innerText("#notices"), /errored/);
});

test("the focus never hides under the filter bar", async () => {
  const page = await testdata.open(recorded("core-lifecycle"), { viewport: PHONE });
  await page.fill("#filter", "impact:delete");
  await page.locator(".toggle:visible").last().focus();

  for (let presses = 0; presses < 20; presses++) {
    await page.keyboard.press("Shift+Tab");
    const [focused, bar] = [await page.locator(":focus").boundingBox(), await page.locator("#bar").boundingBox()];
    assert.ok(focused && bar && focused.y >= bar.y + bar.height, `${focused?.y} after ${presses}`);
  }
});

test("axe finds nothing against any page, light or dark", async () => {
  for (const args of EVERY_KIND_OF_PAGE) {
    const page = await testdata.open(args);
    for (const [index, toggles] of (await page.locator(".item > .toggles").all()).slice(0, 2).entries()) {
      await toggles.locator("button").nth(index ? -1 : 0).click();
    }
    await page.evaluate(axe.source);

    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      /** @type {axe.AxeResults} */
      const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
      const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
      assert.deepEqual(found, [], `${args.join(" ")}, ${colorScheme}`);
    }
  }
});

test("hostile text stays text", async () => {
  const hostile = "</script><b>x</b><img src=x><!-- \u202e";
  const resource = { address: `a.b[${JSON.stringify(hostile)}]`, live: { [hostile]: "old" }, planned: { [hostile]: hostile } };
  const page = await Folder.with({ "plan.json": plan([resource]) }).open(["plan.json"]);
  await page.fill("#filter", "class:<b>x</b>");
  const row = await panel(page, "Fix", "a.b");

  assert.ok((await row.innerText()).includes("</script><b>x</b><img src=x><!-- \\u202e"));
  assert.ok(!(await page.innerText("body")).includes("\u202e"));
  assert.equal(await page.locator("b, img").count(), 0);
});
