// Reads the data, and draws the page again whenever the filter changes.

const { page, stacks: stacksAsPlanned } = /** @type {Data} */ (JSON.parse(byId("data").textContent));
const filterBox = /** @type {HTMLInputElement} */ (byId("filter"));

const isEstate = page.cards.length > 0;
const cards = new Map(page.cards.map(({ name, brief }, rank) => [name, { brief, rank }]));
const allStacks = stacksAsPlanned
  .map((stack) => ({ ...stack, brief: "", rank: 0, ...cards.get(stack.name) }))
  .sort((a, b) => a.rank - b.rank);

const everything = itemsOf(allStacks, page.schema);
const allItems = everything.filter((item) => !item.topic.section.aside);
const asides = everything.filter((item) => item.topic.section.aside);
const allDestroys = countDestroys(allItems);

/** @param {string} term */
function hasTerm(term) {
  return filterBox.value.includes(term) && filterWords(filterBox.value).includes(term);
}

/**
 * Adds a term to the filter, or takes it out again.
 * @param {string} term
 */
function toggleTerm(term) {
  const words = filterWords(filterBox.value);
  setFilter((words.includes(term) ? words.filter((word) => word !== term) : [...words, term]).join(" "));

  // Its button was drawn again, and the keyboard keeps its place.
  const buttons = [...byId("narrow").querySelectorAll("button")];
  (buttons.find((one) => one.dataset.term === term) ?? filterBox).focus({ preventScroll: true });
}

/**
 * Unlike typing, this is a step that the browser's Back button undoes.
 * @param {string} text
 */
function setFilter(text) {
  filterBox.value = text;
  show();
  saveFilter("pushState");
}

/** @param {"pushState" | "replaceState"} how */
function saveFilter(how) {
  const text = filterBox.value.trim();
  const fragment = text && `#${new URLSearchParams({ filter: text })}`.replaceAll("%3A", ":");
  try {
    history[how](null, "", location.href.split("#")[0] + fragment);
  } catch {
    // A CI server that shows the page in a sandbox does not let it change its address.
  }
}

function loadFilter() {
  filterBox.value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
  show();
}

/** A filter with a mistake keeps everything, since "0 of 523" would read as good news. */
function readTerms() {
  try {
    return { terms: filterWords(filterBox.value).map((word) => parseTerm(word, page.schema)), mistake: "" };
  } catch (error) {
    if (error instanceof FilterMistake) return { terms: [], mistake: error.message };
    throw error;
  }
}

/** @param {Term[]} terms */
function itemsKeptBy(terms) {
  if (terms.length === 0) return allItems;
  return allItems.filter((item) => keeps(terms, (field) => valuesIn(item, field, page.schema), page.schema));
}

/** @param {Item[]} items */
function countDestroys(items) {
  return items.filter((item) => destroys(item, page.schema)).length;
}

/** @param {number} count */
function rowsThatDestroy(count) {
  return count === 1 ? "1 row that replaces or destroys" : `${figure(count)} rows that replace or destroy`;
}

/**
 * @param {Tone} tone
 * @param {string} sentence
 * @param {string} label
 * @param {string} filter What the button sets.
 */
function callout(tone, sentence, label, filter) {
  const act = () => {
    setFilter(filter);
    byId("list").focus();
  };
  return make("p", tone, sentence, " ", button("more", act, label));
}

/**
 * What the top of the list would otherwise let the reader miss. Someone who follows a link did not
 * write its filter, and with a record the news comes before the destroys that are known.
 * @param {Item[]} kept
 * @returns {Child[]}
 */
function drawCallouts(kept) {
  const keptDestroys = countDestroys(kept);
  const hidden = allDestroys - keptDestroys;
  const firstOther = kept.findIndex((item) => !destroys(item, page.schema));

  const sentences = [];
  if (kept.length === 0 && allItems.length > 0) sentences.push(`No ${page.noun} matches the filter.`);
  if (hidden > 0) sentences.push(`The filter hides ${rowsThatDestroy(hidden)}.`);

  const onlyDestroys = `${filterBox.value} impact:replace impact:destroy`.trim();
  return [
    sentences.length > 0 && callout(hidden > 0 ? "danger" : "plain", sentences.join(" "), "Clear the filter", ""),
    firstOther >= 0 &&
      firstOther < keptDestroys &&
      callout("danger", `The list has ${rowsThatDestroy(keptDestroys)}.`, "Show only those", onlyDestroys),
  ];
}

function show() {
  const { terms, mistake } = readTerms();
  const kept = itemsKeptBy(terms);

  const total = `${figure(allItems.length)} ${allItems.length === 1 ? page.noun : page.nouns}`;
  byId("shown").textContent = terms.length > 0 ? `${figure(kept.length)} of ${total}` : total;
  fill(byId("mistake"), mistake ? [make("strong", "", "The filter is not applied: "), mistake] : []);
  filterBox.ariaInvalid = String(Boolean(mistake));

  const stackTerms = isEstate ? terms.filter((term) => term.field === "stack") : [];
  /** @type {Stack[]} */
  const stacks = allStacks.filter((stack) => keeps(stackTerms, () => [stack.name], page.schema));
  const keptAsides = terms.length > stackTerms.length ? [] : asides.filter((item) => stacks.includes(item.stack));

  fill(byId("notices"), drawNotices(stacks, isEstate));
  fill(byId("callouts"), drawCallouts(kept));
  fill(byId("sections"), drawSections([...kept, ...keptAsides], page, terms.length > stackTerms.length));
  fill(byId("next"), stacks.length === 1 ? drawSteps(stacks[0]) : []);

  if (isEstate) fill(byId("stacks"), drawStacks(allStacks));
  const facets = page.facets.flatMap((field) => {
    const others = terms.filter((term) => term.field !== field);
    return drawFacet(field, others.length === terms.length ? kept : itemsKeptBy(others), page.schema);
  });
  fill(byId("facets"), facets);
}

function drawFrame() {
  document.title = `${page.headline} · ${page.command}`;
  const lone = isEstate ? undefined : allStacks[0];
  fill(byId("brand"), [page.command, lone?.name && ` · stack ${lone.name}`, lone?.owner && ` · owner ${lone.owner}`]);
  fill(byId("headline"), prose(page.headline));
  byId("verdict").className = page.tone;

  const hasList = allItems.length > 0 || isEstate;
  byId("bar").hidden = !hasList;
  byId("skip").hidden = !hasList;
  byId("columns").className = hasList ? "with-sidebar" : "";
  fill(byId("help"), drawHelp(page.schema));
  if (isEstate) byId("narrow-title").textContent = "Choose a stack, or narrow the list";

  const example = page.facets.find((field) => field in page.schema.choices);
  filterBox.placeholder = example ? `a name, or ${termFor(example, page.schema.choices[example][0])}` : "a name";
}

function listen() {
  filterBox.addEventListener("input", () => {
    show();
    saveFilter("replaceState");
  });
  addEventListener("hashchange", loadFilter);
  byId("skip").addEventListener("click", () => byId("list").focus());

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    filterBox.focus();
  });

  // On a phone the sidebar would push the list down, so there it starts closed.
  const sidebar = /** @type {HTMLDetailsElement} */ (byId("narrow"));
  const wide = matchMedia("(min-width: 900px)");
  sidebar.open = wide.matches;
  wide.addEventListener("change", () => (sidebar.open = wide.matches));

  // The bar stays at the top, and whatever takes the focus must scroll clear of it.
  const measureBar = () => document.documentElement.style.setProperty("--bar-height", `${byId("bar").offsetHeight}px`);
  new ResizeObserver(measureBar).observe(byId("bar"));
}

drawFrame();
listen();
loadFilter();
