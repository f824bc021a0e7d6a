// The text of what the reader copies: shell commands and rules.

/**
 * What the reader has filled in. Empty is for not given.
 * @typedef {object} Choice
 * @property {string} decision
 * @property {string} owner
 * @property {string} note
 * @property {string} until
 * @property {boolean} overwrite
 * @property {string} first A command to run before, which brings the record up to date.
 */

/**
 * Quotes a text as one word of a POSIX shell.
 * @param {string} text
 */
function shellWord(text) {
  if (/^[\w./:-]+$/.test(text)) return text;
  return `'${visible(text).replaceAll("'", "'\\''")}'`;
}

/**
 * A report leaves out the values of `-var`, which may be secrets. The shell is to take them from the
 * environment or stop, rather than plan with the word VALUE.
 * @param {string} command
 */
function askingForVariables(command) {
  const fromEnvironment = (/** @type {string} */ name) => `${name}='"\${TF_VAR_${name.replaceAll("-", "_")}:?}"`;
  return command.replace(/(\w[\w-]*)=VALUE'/g, (_, name) => fromEnvironment(name));
}

/**
 * Joins commands into one that works from any folder, and leaves the reader's shell where it was.
 * @param {Shell} shell
 * @param {string[]} commands
 */
function fromAnyFolder(shell, commands) {
  const lines = commands.filter(Boolean).join(" &&\n ");
  return shell.inRepository ? `(top=$(git rev-parse --show-toplevel) && cd "$top" &&\n ${lines})` : lines;
}

/** @param {Shell} shell */
function whereToRun(shell) {
  return shell.inRepository
    ? "Paste it in any folder of the repository."
    : "Paste it in any folder, on the machine that made this report.";
}

/**
 * The address is given as an exact pattern. So a `*` in it reaches no neighbour, and, as with any
 * pattern, a decision that someone has made since the report stays unless `--overwrite` is there.
 * @param {Shell} shell
 * @param {{address: string, attribute: string, only?: string}} row
 * @param {Choice} choice
 */
function decideCommand(shell, row, choice) {
  const words = [`=${row.address}`, patternFor(row.attribute)];
  if (row.only) words.push("--filter", row.only);

  words.push("--as", choice.decision);
  if (choice.owner) words.push("--owner", choice.owner);
  if (choice.note) words.push("--note", choice.note);
  if (choice.until) words.push("--until", choice.until);
  if (choice.overwrite) words.push("--overwrite");

  return fromAnyFolder(shell, [askingForVariables(choice.first), `${shell.decide} ${words.map(shellWord).join(" ")}`]);
}

/**
 * @param {string} start The rule, up to its reason.
 * @param {string} reason
 * @param {string} until
 */
function unmanagedRule(start, reason, until) {
  // JSON's escapes are TOML's too.
  const rule = `${start}reason = ${JSON.stringify(visible(reason))}\n`;
  return until ? `${rule}until = ${until}\n` : rule;
}
