// The report from top to bottom: what needs saying first, the sections of the list, and what to do next.

const FIRST_TOPICS = 30;
/** How many items a topic shows at first. A section with few topics has room for more. */
const FIRST_ITEMS = 10;
const FIRST_ITEMS_OF_SECTION = 60;
const FIRST_NOTICES = 3;

/** @type {Tone[]} */
const WORST_FIRST = ["danger", "warning", "plain", "good"];

/**
 * @param {Stack[]} stacks
 * @param {boolean} namesStacks
 */
function drawNotices(stacks, namesStacks) {
  const notices = stacks.flatMap((stack) => stack.notices.map((notice) => ({ ...notice, stack })));
  notices.sort((a, b) => WORST_FIRST.indexOf(a.tone) - WORST_FIRST.indexOf(b.tone));
  if (notices.length === 0) return [];

  /** @param {Notice & {stack: Stack}} notice */
  const draw = ({ tone, text, stack }) => {
    const name = namesStacks && stack.name && make("strong", "", breakable(stack.name), ": ");
    return make("li", tone, name, ...prose(text));
  };
  return paged(make("ul", ""), notices, draw, { first: FIRST_NOTICES, nouns: "notes" });
}

/**
 * Every stack's items, in the order of the page. Topics that read the same become one.
 * @param {Stack[]} stacks Worst first.
 * @param {Schema} schema
 * @returns {Item[]}
 */
function itemsOf(stacks, schema) {
  /** @type {Map<string, Item[]>} */
  const byTopic = new Map();
  for (const stack of stacks) {
    for (const own of stack.topics) {
      const key = JSON.stringify([own.section.rank, own.sentence, own.alarm, own.next, own.tags]);
      const items = byTopic.get(key) ?? [];
      byTopic.set(key, items);

      const topic = items[0]?.topic ?? own;
      for (const data of own.items) items.push({ stack, topic, data });
    }
  }

  // Each stack's topics are in order already, but one stack's destroy goes before another's update.
  /** @param {Item} item */
  const severity = (item) => (item.topic.alarm ? 0 : destroys(item, schema) ? 1 : 2);
  const topics = [...byTopic.values()];
  topics.sort(([a], [b]) => a.topic.section.rank - b.topic.section.rank || severity(a) - severity(b));
  return topics.flat();
}

/**
 * @param {Item} item
 * @param {Schema} schema
 */
function destroys(item, schema) {
  const [impact] = valuesIn(item, "impact", schema);
  return impact === "replace" || impact === "destroy";
}

/**
 * Splits items into the runs that have the same key.
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 */
function runsOf(items, keyOf) {
  /** @type {Item[][]} */
  const runs = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && keyOf(last[0]) === keyOf(item)) last.push(item);
    else runs.push([item]);
  }
  return runs;
}

/**
 * @param {Item[]} items Those of one topic.
 * @param {Page} page
 * @param {number} first
 */
function drawTopic(items, page, first) {
  const { alarm, sentence, next, tags, section } = items[0].topic;

  const heading = make(
    "div",
    "heading",
    make("h3", "", alarm && make("strong", "alarm", alarm, " "), ...prose(sentence)),
    tags.length > 0 && make("p", "tags", ...tags.flatMap(({ tone, text }) => [make("span", `tag ${tone}`, text), " "])),
    next && make("p", "advice", ...prose(next)),
  );
  const nouns = section.aside ? "entries" : page.nouns;
  return make("div", "topic", heading, ...paged(make("ul", ""), items, (item) => drawItem(item, page), { first, nouns }));
}

/**
 * @param {Item[]} items Those of one section.
 * @param {Page} page
 * @param {boolean} isOpen
 */
function drawSection(items, page, isOpen) {
  const { title, tone } = items[0].topic.section;
  const heading = make("h2", "", title, " ", make("span", "count", figure(items.length)));
  const element = make("details", `section ${tone}`, make("summary", "", heading));

  const drawTopics = () => {
    if (element.childElementCount > 1) return;

    const topics = runsOf(items, (item) => item.topic);
    const first = Math.max(FIRST_ITEMS, Math.floor(FIRST_ITEMS_OF_SECTION / topics.length));
    const options = { first: FIRST_TOPICS, nouns: "groups" };
    element.append(make("div", "", ...paged(make("div", "topics"), topics, (own) => drawTopic(own, page, first), options)));
  };

  element.open = isOpen;
  if (isOpen) drawTopics();
  element.addEventListener("toggle", drawTopics);
  return element;
}

/**
 * A section that may be folded is open all the same if it is the first, or if it answers a filter.
 * @param {Item[]} items
 * @param {Page} page
 * @param {boolean} isFiltered
 */
function drawSections(items, page, isFiltered) {
  return runsOf(items, (item) => item.topic.section.rank).map((own, index) => {
    const { aside } = own[0].topic.section;
    const folded = own.every((item) => item.topic.section.folded);
    const leads = index === 0 && page.tone !== "good";
    return drawSection(own, page, !folded || (!aside && (isFiltered || leads)));
  });
}

/** @param {Stack} stack */
function drawSteps({ steps, shell }) {
  if (!shell || steps.length === 0) return [];

  const drawn = steps.map(({ purpose, command }) => {
    const text = fromAnyFolder(shell, [askingForVariables(command)]);
    return make("div", "", make("h3", "", ...prose(purpose)), copyable("command", text, whereToRun(shell)));
  });
  return [make("h2", "", "Next"), make("div", "steps", ...drawn)];
}
