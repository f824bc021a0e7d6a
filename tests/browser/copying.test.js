// What the reader copies, pasted into a real shell or a real file.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Folder, copy, panel, plan, recorded, resized, table, testdata } from "./support.js";

/**
 * Fills in a row's form, and copies its command.
 * @param {import("playwright-core").Locator} row
 * @param {string} decision
 * @param {Record<string, string>} [fields]
 */
async function decide(row, decision, fields = {}) {
  await row.getByRole("radio", { name: new RegExp(`^${decision} `) }).check();
  for (const [name, text] of Object.entries(fields)) await row.getByLabel(name, { exact: true }).fill(text);
  return copy(row, "command");
}

/** The lines of a record that have a decision. @param {Folder} folder @param {string} file */
function decided(folder, file) {
  const lines = table(folder.read(file).replace(/^#.*\n/gm, "")).filter((line) => line.decision);
  return lines.map(({ address, decision, owner, note, until }) => [address, decision, owner, note, until].join("|"));
}

for (const isRepository of [true, false]) {
  const where = isRepository ? "in a repository" : "outside a repository";

  test(`a command of a report with --dir works in the stack's folder, ${where}`, async () => {
    const top = Folder.with({ "live/my app/.keep": "", "out/plan.json": plan([resized("a.b", 5)]) });
    if (isRepository) top.paste("git init -q");
    const page = await top.inside("out").open(["plan.json", "--dir", "../live/my app"]);

    const note = `it's "fine" $(touch x) \`id\` ; -- *`;
    const command = await decide(await panel(page, "Decide", "a.b"), "accept", { Owner: "-ops", Note: note, Expiry: "2099-01-31" });
    top.inside("live/my app").paste(command);

    const { record } = JSON.parse(top.run("out/plan.json", "--dir", "live/my app", "--format", "json").stdout).rows[0];
    assert.deepEqual([record.decision, record.owner, record.note, record.until], ["accept", "-ops", note, "2099-01-31"]);
    assert.equal(command.includes(top.path), !isRepository);
  });

  test(`a command of an estate's report decides its own stack alone, ${where}`, async () => {
    const top = Folder.with({
      "tftriage.toml": '[[stack]]\nname = "prod"\ndir = "app"\nworkspace = "prod"\n[[stack]]\nname = "dev"\ndir = "app"\nworkspace = "dev"\n',
      "app/.keep": "",
      "plans/prod/plan.json": plan([resized("a.b", 5)]),
      "plans/dev/plan.json": plan([resized("a.b", 6)]),
    });
    if (isRepository) top.paste("git init -q");
    top.paste("tftriage record plans");

    const page = await top.open(["plans"]);
    top.inside("app").paste(await decide(await panel(page, "Decide", "stack prod"), "revert"));
    assert.deepEqual(decided(top, "app/triage.prod.tsv"), ["a.b|revert|||"]);
    assert.deepEqual(decided(top, "app/triage.dev.tsv"), []);
  });
}

test("a report from CI plans again, and names nothing of the runner", async () => {
  const top = Folder.with({ "app/.keep": "", "plan.json": plan([resized("a.b", 5)]) });
  top.paste("git init -q");
  top.env.CI = "true";
  const page = await top.open([`${top.path}/plan.json`, "--dir", `${top.path}/app`]);

  assert.match(await decide(await panel(page, "Decide", "a.b"), "code"), /tftriage record --dir app --run &&/);
  assert.ok(!(await page.content()).includes(top.path));
});

test("a -var that the report left out comes from the environment, or stops the command", async () => {
  const engine = `#!/bin/sh
echo "$*" >>calls
for last; do :; done
case $1 in
  plan) cp plan.json "\${last#-out=}" ;;
  show) cat "$last" ;;
esac`;
  const folder = Folder.with({ "main.tf": "", "plan.json": plan([resized("a.b", 5)]), engine });
  folder.paste("chmod +x engine");
  const page = await folder.open(["--run", "--engine", `${folder.path}/engine`, "--", "-var=token=hunter2"]);
  const command = await decide(await panel(page, "Decide", "a.b"), "revert");

  assert.ok(!(await page.content()).includes("hunter2"));
  assert.match(folder.paste(`rm calls; (${command}) || test ! -e calls`), /TF_VAR_token/);
  folder.paste(`TF_VAR_token='a b'; ${command}`);
  assert.match(folder.read("calls"), /-var=token=a b/);
});

test("there is no command until the reader has chosen and filled in what it needs", async () => {
  const page = await Folder.with({ "plan.json": plan([resized("a.b", 5)]) }).open(["plan.json"]);
  const row = await panel(page, "Decide", "a.b");
  const copyButton = row.getByRole("button", { name: "Copy command" });
  assert.equal(await copyButton.count(), 0);

  await row.getByRole("radio", { name: /^ignore/ }).check();
  assert.match(await row.locator("form .lack").innerText(), /Name the owner/);

  await row.getByRole("radio", { name: /^accept.*does not protect/ }).check();
  assert.match(await row.locator("form .lack").innerText(), /Write a note/);

  await row.getByLabel("Note").fill("for the sale");
  await row.getByLabel("Expiry").fill("2001-01-01");
  assert.equal(await copyButton.count(), 0);

  await row.getByLabel("Expiry").fill("");
  assert.equal(await copy(row, "command"), await row.locator("form .snippet").textContent());
  assert.doesNotMatch(await page.innerText("body"), /WHO|WHY|YYYY/);
});

test("a decision is replaced only when the reader asks, even one made after the report", async () => {
  const folder = Folder.with({ "plan.json": plan([resized("a.b", 5)]) });
  const early = await decide(await panel(await folder.open(["plan.json"]), "Decide", "a.b"), "code");

  folder.paste("tftriage record plan.json && tftriage decide a.b --as revert");
  assert.match(folder.paste(early), /already decided/);
  assert.deepEqual(decided(folder, "triage.tsv"), ["a.b|revert|||"]);

  const row = await panel(await folder.open(["plan.json"]), "Decide", "a.b");
  await row.getByRole("radio", { name: /^code/ }).check();
  assert.match(await row.locator("form .lack").innerText(), /already decided revert/);

  await row.getByRole("checkbox", { name: /^Replace/ }).check();
  folder.paste(await copy(row, "command"));
  assert.deepEqual(decided(folder, "triage.tsv"), ["a.b|code|||"]);
});

test("a star in an address reaches no neighbour, even when its own row is gone", async () => {
  const [star, www] = [resized('a.b["*.it\'s"]', 5), resized('a.b["www.it\'s"]', 6)];
  const folder = Folder.with({ "plan.json": plan([star, www]) });
  const command = await decide(await panel(await folder.open(["plan.json"]), "Decide", "*.it"), "revert");

  folder.paste(command);
  assert.deepEqual(decided(folder, "triage.tsv"), [`${star.address}|revert|||`]);

  const later = folder.paste(`rm triage.tsv; echo '${plan([www]).replaceAll("'", "'\\''")}' >plan.json; ${command} || true`);
  assert.match(later, /no row of/);
  assert.deepEqual(decided(folder, "triage.tsv"), []);
});

test("a destroy can be accepted only in a pull request, where that passes the gate", async () => {
  const folder = Folder.with({ "plan.json": plan([{ address: "a.old", live: { id: "old" }, planned: null }]) });
  const nightly = await panel(await folder.open(["check", "plan.json"]), "Decide", "a.old");
  assert.equal(await nightly.getByRole("radio", { name: /^accept/ }).count(), 0);

  const gate = ["check", "--pull-request", "plan.json"];
  assert.equal(folder.run(...gate).status, 2);
  folder.paste(await decide(await panel(await folder.open(gate), "Decide", "a.old"), "accept", { Note: "retired" }));
  assert.equal(folder.run(...gate).status, 0);
});

test("every next step runs as it is", async () => {
  const top = Folder.with({
    "app/main.tf": testdata.read("example/imported/config/main.tf"),
    "plan.json": testdata.read("example/imported/plan.json"),
  });
  top.paste("git init -q");
  const page = await top.open(["check", "plan.json", "--dir", "app"]);

  // Plain `decide` asks its questions in a terminal.
  const commands = (await page.locator("#next .snippet").allTextContents()).filter((command) => !command.includes(" decide"));
  const output = commands.map((command) => top.inside("app").paste(command)).join("");
  assert.match(output, /\+ +path = "\/batch\/"/);
  assert.match(top.read("app/triage.tsv"), /delay_seconds/);
});

test("a fix is the live value as code", async () => {
  const page = await testdata.open(recorded("core-lifecycle"));
  const row = await panel(page, "Fix", "random_password.admin length");
  assert.equal(await copy(row, "fix"), "length = 16");
  assert.match(await row.innerText(), /belongs at main.tf:49/);
});

test("a rule needs its reason, and a star in an id covers that object alone", async () => {
  const ids = ["arn:aws:logs:us-east-1:123456789012:log-group:app-*", "arn:aws:logs:us-east-1:123456789012:log-group:app-web"];
  const folder = Folder.with({ "live.txt": ids.join("\n"), "plan.json": testdata.read("inputs/clean.json") });
  const args = ["unmanaged", "live.txt", "--plan", "plan.json"];
  const page = await folder.open(args);

  assert.match(await copy(await panel(page, "Import", "app-web"), "import block"), /id = "app-web"/);

  const object = await panel(page, "Acknowledge", "app-*");
  assert.equal(await object.getByRole("button", { name: "Copy rule" }).count(), 0);
  await object.getByLabel("Reason").fill('made by "hand" \\ 😀');
  await object.getByLabel("Expiry").fill("2099-01-31");
  folder.write("tftriage.toml", await copy(object, "rule"));

  const objects = table(folder.run(...args, "--format", "tsv").stdout);
  assert.deepEqual(objects.map(({ status, id }) => `${status} ${id.split(":").at(-1)}`), ["unmanaged app-web", "acknowledged app-*"]);
});
