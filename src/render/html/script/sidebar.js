// Beside the list: the stacks, and counts by field. Each is a button for one term of the filter.

const FIRST_STACKS = 8;
const FIRST_VALUES = 6;

/**
 * @param {string} className
 * @param {string} term
 * @param {Child[]} children
 */
function termButton(className, term, ...children) {
  const element = button(className, () => toggleTerm(term), ...children);
  element.dataset.term = term;
  element.ariaPressed = String(hasTerm(term));
  return element;
}

/** @param {(Stack & {brief: string})[]} stacks Worst first. */
function drawStacks(stacks) {
  /** @param {Stack & {brief: string}} stack */
  const draw = ({ name, tone, brief, owner }) => {
    const lines = [
      make("strong", "", breakable(name)),
      " ",
      make("span", "", brief.replace(/ (?=\d+(,|$))/g, "\u00a0")),
      " ",
      owner && tone !== "good" && make("span", "", owner),
    ];
    return make("li", "", termButton(`stack ${tone}`, termFor("stack", name), ...lines));
  };

  const lastChosen = stacks.findLastIndex(({ name }) => hasTerm(termFor("stack", name)));
  const first = Math.max(FIRST_STACKS, lastChosen + 1);
  return [make("h2", "", "Stacks, worst first"), ...paged(make("ul", ""), stacks, draw, { first, nouns: "stacks" })];
}

/**
 * @param {string} field
 * @param {Item[]} items Those that the terms on other fields keep, so that an alternative can be added.
 * @param {Schema} schema
 */
function drawFacet(field, items, schema) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const item of items) {
    for (const value of valuesIn(item, field, schema)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  counts.delete("");

  const choices = schema.choices[field];
  const values = [...counts].sort(([a, countOfA], [b, countOfB]) =>
    choices ? choices.indexOf(a) - choices.indexOf(b) : countOfB - countOfA,
  );
  const lastChosen = values.findLastIndex(([value]) => hasTerm(termFor(field, value)));
  if (values.length < 2 && lastChosen < 0) return [];

  /** @param {[string, number]} entry */
  const draw = ([value, count]) => {
    const label = [make("span", "", breakable(value)), " ", make("span", "count", figure(count))];
    return make("li", "", termButton("facet", termFor(field, value), ...label));
  };
  const first = Math.max(FIRST_VALUES, lastChosen + 1);
  return [make("h2", "", field), ...paged(make("ul", ""), values, draw, { first, nouns: "values" })];
}

/** @param {Schema} schema */
function drawHelp(schema) {
  const paragraphs = [
    "As with `--filter`, `field:value` keeps, `-field:value` drops, and `*` is any text. A bare word is looked for in names.",
    `The fields are ${schema.fields.join(", ")}.`,
    "The page's address holds the filter, so it can be sent as a link.",
  ];
  const summary = make("summary", "", "How to write a filter");
  return [make("details", "", summary, ...paragraphs.map((text) => make("p", "", ...prose(text))))];
}
