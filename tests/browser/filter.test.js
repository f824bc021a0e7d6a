// The filter box, and `--filter` beside it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Folder, plan, recorded, resized, table, testdata } from "./support.js";

const CASES = table(readFileSync(new URL("filter-cases.tsv", import.meta.url), "utf8"));

/** The table's short name for each address. @type {Record<string, string>} */
const NAMES = {
  "aws_sqs_queue.jobs": "jobs",
  "aws_sqs_queue.old": "old",
  "module.mail.aws_sqs_queue.out": "out",
  'aws_s3_bucket.b["logs: all"]': "logs",
  'aws_s3_bucket.b["*"]': "star",
  'aws_s3_bucket.b["😀"]': "emoji",
};

const IGNORES = `
resource "aws_ecs_service" "api" {
  lifecycle {
    ignore_changes = [
      desired_count, # owner: autoscaler
    ]
  }
}

resource "aws_ecs_service" "web" {
  lifecycle { ignore_changes = [tags] }
}

resource "aws_s3_bucket" "logs" {
  lifecycle { ignore_changes = all }
}
`;

/**
 * Holds the command and its page to one page's lines of the table.
 * @param {string} kind
 * @param {Folder} folder
 * @param {string[]} args
 * @param {string} column The TSV's column that the page's entries lead with.
 */
async function tryCases(kind, folder, args, column) {
  const page = await folder.open(args);
  /** @param {string[]} texts */
  const named = (texts) => texts.map((text) => NAMES[text] ?? text).sort().join(" ");
  const listed = async () => named(await page.locator(".item .address").allTextContents());
  const everything = await listed();

  for (const { terms, keeps, error } of CASES.filter((line) => line.page === kind)) {
    const ran = folder.run(...args, "--format", "tsv", "--filter", terms);
    await page.fill("#filter", terms);
    const mistake = (await page.innerText("#mistake")).replace("The filter is not applied: ", "");

    if (error) {
      assert.ok(mistake.startsWith(error), `${terms}: ${mistake}`);
      assert.ok(ran.status === 1 && ran.stderr.includes(`${mistake}\n`), `${terms}: ${ran.stderr}`);
      assert.equal(await listed(), everything, terms);
      assert.doesNotMatch(await page.innerText("#shown"), / of /, terms);
    } else {
      assert.equal(named(table(ran.stdout).map((row) => row[column])), keeps, `--filter ${terms}`);
      assert.equal(await listed(), keeps, `the page's ${terms}`);
      assert.equal(mistake, "", terms);
    }
  }
}

test("on rows, both filters give the table's answers and errors", async () => {
  const folder = Folder.with({
    "plan.json": plan([
      resized("aws_sqs_queue.jobs", 5),
      { address: "aws_sqs_queue.old", live: { id: "old" }, planned: null },
      { address: "module.mail.aws_sqs_queue.out", live: null, planned: { name: "out" } },
      { address: 'aws_s3_bucket.b["logs: all"]', live: { acl: "a" }, planned: { acl: "b" } },
      resized('aws_s3_bucket.b["*"]', 7),
      { address: 'aws_s3_bucket.b["😀"]', live: { acl: "a" }, planned: { acl: "c" } },
    ]),
  });
  folder.paste("tftriage record plan.json && tftriage decide '*.jobs' --as revert --owner 'night shift'");
  await tryCases("rows", folder, ["plan.json"], "address");
});

test("on ignore_changes entries, both filters give the table's answers and errors", async () => {
  await tryCases("ignores", Folder.with({ "main.tf": IGNORES }), ["ignores"], "attribute");
});

test("the filter reaches the noise and the effects that other formats only count", async () => {
  const page = await testdata.open(["cases", "--dir", "cases"]);
  for (const terms of ["reason:noise", "impact:effect stack:core-*", "file:main.tf -class:other type:*_secret*"]) {
    const kept = table(testdata.run("cases", "--dir", "cases", "--format", "tsv", "--filter", terms).stdout);
    await page.fill("#filter", terms);
    assert.match(await page.innerText("#shown"), new RegExp(`^${kept.length} of `), terms);
    assert.equal((await page.locator(".item:visible").count()) > 0, kept.length > 0, terms);
  }
});

test("the filter survives a reload, and is sent with the link", async () => {
  const page = await testdata.open(recorded("core-lifecycle"));
  const terms = 'impact:destroy "Zürich 東京" -a&b#c+%';
  await page.fill("#filter", terms);
  await page.reload();
  assert.equal(await page.inputValue("#filter"), terms);

  const colleague = await page.context().newPage();
  await colleague.goto(page.url());
  assert.deepEqual(await colleague.locator(".item .address").allTextContents(), ['terraform_data.tenant["Zürich 東京"]']);
  assert.match(await colleague.innerText("#callouts"), /The filter hides 7 rows that replace or destroy/);
});

test("a count adds its term by keyboard, keeps the focus, and Back takes it out", async () => {
  const page = await testdata.open(recorded("aws-ecs-checkout"));
  await page.getByRole("button", { name: "replace 1" }).focus();
  await page.keyboard.press("Enter");

  assert.equal(await page.inputValue("#filter"), "impact:replace");
  assert.equal(await page.locator(":focus").getAttribute("aria-pressed"), "true");
  assert.equal(await page.locator(".item").count(), 1);

  await page.goBack();
  await page.locator('[data-term="impact:replace"][aria-pressed="false"]').waitFor();
  assert.equal(await page.inputValue("#filter"), "");
});

test("of 50,000 rows few are drawn, and the filter reaches them all", async () => {
  const resources = Array.from({ length: 50_000 }, (_, index) => resized(`aws_thing.t${index}`, index + 2));
  const page = await Folder.with({ "plan.json": plan(resources) }).open(["plan.json"]);
  assert.equal(await page.locator(".item").count(), 60);

  await page.getByRole("button", { name: "Show 500 more" }).click();
  assert.equal(await page.locator(".item").count(), 560);

  await page.keyboard.press("/");
  await page.keyboard.type("t49999");
  assert.equal(await page.innerText("#shown"), "1 of 50,000 rows");
});
