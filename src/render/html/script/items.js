// One entry of the list: a row, an `ignore_changes` entry or a live object.

/**
 * @param {Item} item
 * @param {Page} page
 */
function drawItem(item, page) {
  /** @param {string} field */
  const word = (field) => valuesIn(item, field, page.schema).join(", ");

  const { data, stack } = item;
  return "title" in data ? drawListed(data, stack, page) : drawRow(data, stack, page, word);
}

/**
 * In an estate, whose stack an entry is of.
 * @param {Stack} stack
 * @param {Page} page
 * @returns {Child[]}
 */
function drawWhose({ name, owner }, page) {
  if (page.cards.length === 0) return [];
  const label = make("span", "for-readers", "stack ");
  return [make("span", "whose", label, breakable(name), owner && ` · ${owner}`), " "];
}

/** @param {string[]} facts */
function drawFacts(facts) {
  const said = facts.filter(Boolean).map((fact) => make("span", "", breakable(fact), " "));
  return said.length > 0 && make("p", "facts", ...said);
}

/**
 * @param {Row} row
 * @param {Stack} stack
 * @param {Page} page
 * @param {(field: string) => string} word
 */
function drawRow(row, stack, page, word) {
  const address = word("address");
  const subject = make(
    "p",
    "subject",
    ...drawWhose(stack, page),
    make("code", "address", breakable(address)),
    " ",
    row.label && make("code", "attribute", breakable(row.label)),
    " ",
    row.values && drawChange(row.values),
  );
  const body = make(
    "div",
    "body",
    subject,
    ...(row.parts ? drawParts(row.parts) : []),
    drawFacts(row.facts ?? []),
    row.decision && make("p", "decision", breakable(row.decision)),
  );

  const { fix, decide } = row;
  const { shell } = stack;
  const named = { address, attribute: word("attribute"), owner: word("owner") };
  const whole = row.whole ?? (row.values && isCut(row.values) && row.values);

  const panels = disclosures(`${address} ${row.label}`, {
    "In full": whole && (() => drawWhole(whole)),
    Fix: fix && (() => copyable("fix", fix.code, whereToPaste(fix, named))),
    Decide: decide && shell && (() => decideForm(shell, { ...decide, ...named })),
  });
  return make("li", "item", body, ...panels);
}

/**
 * @param {Fix} fix
 * @param {{address: string, attribute: string}} row
 */
function whereToPaste(fix, { address, attribute }) {
  if (fix.place) return `This keeps the live value of ${attribute}. It belongs at ${fix.place}.`;
  return `This keeps the live value of ${attribute} in ${address}. \`tftriage fix\` finds where that is set.`;
}

/**
 * @param {Listed} listed
 * @param {Stack} stack
 * @param {Page} page
 */
function drawListed(listed, stack, page) {
  const { code, hides, rule, import: block } = listed;
  const body = make(
    "div",
    "body",
    make("p", "subject", ...drawWhose(stack, page), make("code", "address", breakable(listed.title))),
    drawFacts(listed.facts),
    code && make("pre", "excerpt", code[0], make("mark", "", code[1]), code[2]),
    ...(listed.problems ?? []).map(({ sentence, tag }) =>
      make("p", "problem", ...prose(sentence), " ", make("span", "tag warning", tag)),
    ),
    ...(hides ? [make("p", "facts", "It hides this drift:"), ...drawParts(hides)] : []),
  );

  const hint = listed.hasCode
    ? "Paste it into a `.tf` file of the stack that has this resource, and plan."
    : "Paste it into a `.tf` file. `terraform plan -generate-config-out=generated.tf` then writes its resource.";
  const panels = disclosures(listed.title, {
    Import: block && (() => copyable("import block", block, hint)),
    Acknowledge: rule && (() => ruleForm(rule)),
  });
  return make("li", "item", body, ...panels);
}
