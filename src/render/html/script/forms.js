// The forms that make a command or a rule. Nothing can be copied until all that it needs is there.

const DECISIONS = [
  { word: "code", meaning: "Live is right. Change the code to match it." },
  { word: "revert", meaning: "The code is right. Let apply overwrite live." },
  { word: "ignore", meaning: "Something else owns the value. Add ignore_changes." },
  { word: "accept", meaning: "Let check pass for now. This does not protect the value: apply still changes it." },
];

let radioGroups = 0;

/**
 * Shows a text with a button that copies it. `show` replaces the text; `ask` says what it lacks.
 * @param {string} noun
 * @param {string} hint
 */
function copyBox(noun, hint) {
  const text = make("pre", "snippet");
  const lack = make("p", "lack");
  lack.role = "status";

  const copy = button("copy", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      copy.textContent = "Copied";
      byId("announcement").textContent = `Copied the ${noun}.`;
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(text);
      copy.textContent = "Selected: press Ctrl+C";
    }
  });
  copy.addEventListener("blur", () => (copy.textContent = `Copy ${noun}`));

  const ready = make("div", "", text, make("p", "actions", copy, make("span", "hint", ...prose(hint))));
  return {
    element: make("div", "copy-box", lack, ready),

    /** @param {string} content */
    show(content) {
      text.textContent = content;
      copy.textContent = `Copy ${noun}`;
      lack.textContent = "";
      ready.hidden = false;
    },

    /** @param {string} question */
    ask(question) {
      text.textContent = "";
      lack.textContent = question;
      ready.hidden = true;
    },
  };
}

/**
 * @param {string} noun
 * @param {string} content
 * @param {string} hint
 */
function copyable(noun, content, hint) {
  const box = copyBox(noun, hint);
  box.show(content);
  return box.element;
}

/**
 * @param {string} type
 * @param {string} [value]
 */
function input(type, value = "") {
  const element = make("input", "");
  element.type = type;
  element.value = value;
  return element;
}

/** A date that has not passed. tftriage counts days in UTC. */
function expiryInput() {
  const until = input("date");
  until.min = new Date().toISOString().slice(0, 10);
  until.max = "9999-12-31";
  return until;
}

const BAD_EXPIRY = "Give a whole date that has not passed, or none.";

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [className]
 */
function labelled(label, control, className = "") {
  return make("label", `field ${className}`, make("span", "", label), control);
}

/**
 * Calls `update` now and after every change.
 * @param {() => void} update
 * @param {Child[]} children
 */
function liveForm(update, ...children) {
  const form = make("form", "", ...children);
  form.addEventListener("input", update);
  // A date that is half typed sends no input event.
  form.addEventListener("keyup", (event) => event.target instanceof HTMLInputElement && update());
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
  return form;
}

/**
 * What stands between a choice and a command that `decide` would take.
 * @param {Choice} choice
 * @param {Decidable} row
 */
function lackOf(choice, row) {
  if (!choice.decision) return "Choose a decision to get its command.";
  if (choice.decision === "ignore" && !choice.owner) return "Name the owner: who or what changes this value.";
  if (choice.decision === "accept" && !choice.note) return "Write a note that says why this is tolerated.";
  const letsItPass = choice.decision === "accept" || (choice.decision === "revert" && row.gated);
  if (letsItPass && row.hidden && !choice.until) {
    return "Give an expiry. The value is hidden, so a change to it would not void the decision.";
  }
  if (row.standing && !choice.overwrite) return `It is already decided ${row.standing}. Tick the box to replace that.`;
  return undefined;
}

/**
 * `decide` works on the record, so a row that the record lacks has to be written there first.
 * @param {Shell} shell
 * @param {Decidable} row
 */
function recordingSelect(shell, row) {
  const ways = [
    new Option("by planning again", shell.planAndRecord),
    new Option("no, the record has this row", ""),
  ];
  if (shell.record !== shell.planAndRecord) ways.unshift(new Option("from this report's plan", shell.record));

  const select = make("select", "", ...ways);
  select.selectedIndex = row.recorded ? ways.length - 1 : 0;
  return select;
}

/**
 * @param {Shell} shell
 * @param {Decidable & {address: string, attribute: string, owner: string}} row
 */
function decideForm(shell, row) {
  const group = `decision-${radioGroups++}`;
  const offered = DECISIONS.filter(({ word }) => !row.barred?.includes(word));
  const radios = offered.map(({ word }) => Object.assign(input("radio", word), { name: group }));
  const options = offered.map(({ word, meaning }, index) =>
    make("label", "option", radios[index], make("strong", "", word), " ", make("span", "", meaning)),
  );

  const owner = input("text", row.owner);
  const note = input("text");
  const until = expiryInput();
  const overwrite = input("checkbox");
  const first = recordingSelect(shell, row);
  const box = copyBox("command", whereToRun(shell));

  const update = () => {
    const choice = {
      decision: radios.find((radio) => radio.checked)?.value ?? "",
      owner: owner.value.trim(),
      note: note.value.trim(),
      until: until.value,
      overwrite: overwrite.checked,
      first: first.value,
    };

    const lack = until.validity.valid ? lackOf(choice, row) : BAD_EXPIRY;
    if (lack) box.ask(lack);
    else box.show(decideCommand(shell, row, choice));
  };

  return liveForm(
    update,
    make("fieldset", "", make("legend", "for-readers", "Decision"), ...options),
    row.gated && make("p", "", "With code or ignore, the pull request passes only once the code is changed."),
    make(
      "div",
      "fields",
      labelled("Owner", owner),
      labelled("Note", note, "wide"),
      labelled("Expiry", until),
      labelled("Update the record first", first),
    ),
    row.standing && make("label", "tick", overwrite, `Replace the decision that is there (${row.standing})`),
    box.element,
  );
}

/** @param {string} start The rule, up to its reason. */
function ruleForm(start) {
  const reason = input("text");
  const until = expiryInput();
  const box = copyBox("rule", "Add it to `tftriage.toml`. It covers this one object.");

  const update = () => {
    if (!reason.value.trim()) box.ask("Say why it stays unmanaged, to get a rule that acknowledges it.");
    else if (!until.validity.valid) box.ask(BAD_EXPIRY);
    else box.show(unmanagedRule(start, reason.value.trim(), until.value));
  };

  const fields = make("div", "fields", labelled("Reason", reason, "wide"), labelled("Expiry", until));
  return liveForm(update, fields, box.element);
}
