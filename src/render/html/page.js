// @ts-check
"use strict";

/**
 * @typedef {[string, string, string]} Marked A value in three pieces, of which the middle one differs.
 * @typedef {[string, string][]} Snippets
 * @typedef {[string[], [string, Marked[]][], string[], Snippets, boolean]} RowData
 * @typedef {{headline: string, columns: string[], items: [string[], string[], Snippets][]}} Listing
 * @typedef {{name: string, headline: string, mood: string, notes: string[], listing?: Listing}} About
 * @typedef {Record<string, string>} Fields
 * @typedef {{fields: Fields, draw: () => HTMLElement}} Item
 * @typedef {{field: string, negated: boolean, matches: (text: string) => boolean}} Term
 */

const ROW_FIELDS = ["impact", "class", "reason", "type", "address", "attribute", "module", "status", "decision", "owner", "file"];
const FIELDS = [...ROW_FIELDS, "stack", "finding", "id", "name"];
const WORD_FIELDS = ["impact", "class", "reason", "status", "decision"];
const IMPACTS = ["replace", "destroy", "create", "update", "effect", "state", "none"];
const PAGE = 200;
const BARS = 7;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const box = /** @type {HTMLInputElement} */ (byId("filter"));

/**
 * Strings become text nodes, so no value is ever read as markup.
 * @param {string} tag @param {string} className @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * `*` is any run of characters and `?` is one. A regular expression could take exponential time.
 * @param {string} pattern @param {string} text
 */
function wildMatch(pattern, text) {
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === "*") [star, resume] = [p++, t];
    else if (pattern[p] === "?" || pattern[p] === text[t]) [p, t] = [p + 1, t + 1];
    else if (star >= 0) [p, t] = [star + 1, ++resume];
    else return false;
  }
  while (pattern[p] === "*") p++;
  return p === pattern.length;
}

/** @param {string} text @returns {Term[]} */
function parseTerms(text) {
  return (text.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((word) => {
    const [, minus, name = "", written = ""] = /^(-?)(?:([A-Za-z]+):)?(.*)$/s.exec(word) ?? [];
    const field = name.toLowerCase();
    let pattern = field ? written.replace(/^"(.*)"$/s, "$1") : `*${written}*`;
    if (WORD_FIELDS.includes(field)) pattern = pattern.toLowerCase();
    if (field === "class" && pattern === "default") pattern = "provider-default";
    return { field, negated: minus === "-", matches: (value) => wildMatch(pattern, value) };
  });
}

/** Terms on one field are alternatives; different fields must all match. @param {Term[]} terms @param {Fields} fields */
function keeps(terms, fields) {
  /** @param {Term} term */
  const hits = (term) => (term.field ? [term.field] : ["address", "attribute", "id", "name"]).some((name) => term.matches(fields[name] ?? ""));
  return terms.every((term) => {
    if (term.negated) return !hits(term);
    return term.field ? terms.some((other) => other.field === term.field && !other.negated && hits(other)) : hits(term);
  });
}

/** A button that adds its term to the filter, or takes it out again. @param {string} className @param {string} field @param {string} value @param {(Node | string)[]} children */
function termButton(className, field, value, ...children) {
  const button = make("button", className, ...children);
  const term = `${field}:${/\s/.test(value) ? `"${value}"` : value}`;
  button.dataset.tone = value;
  button.title = `Filter by ${term}`;
  button.addEventListener("click", () => {
    const padded = ` ${box.value.trim()} `;
    box.value = (padded.includes(` ${term} `) ? padded.replace(` ${term} `, " ") : padded + term).trim();
    show();
    // The button may have been drawn again, which would drop the keyboard's place.
    if (!button.isConnected) box.focus({ preventScroll: true });
  });
  return button;
}

/** @param {Snippets} snippets */
function copyButtons(snippets) {
  return snippets.map(([label, text]) => {
    const button = make("button", "copy", `Copy ${label}`);
    button.title = text;
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(text);
        button.textContent = "Copied";
        setTimeout(() => (button.textContent = `Copy ${label}`), 1200);
      } catch {
        // Pages served over plain HTTP have no clipboard.
        const shown = make("code", "value", text);
        button.replaceWith(shown);
        getSelection()?.selectAllChildren(shown);
      }
    });
    return button;
  });
}

/** A side is marked where it differs from live. @param {Marked[]} sides */
function valueCells(sides) {
  const [state, live, planned] = sides.map((pieces) => pieces.join(""));
  const differs = [state !== live, state !== live || planned !== live, planned !== live];
  return sides.map(([head, middle, tail], index) => {
    const className = `value ${differs[index] ? ["state", "live", "planned"][index] : "same"}`;
    return make("td", className, head, differs[index] ? make("mark", "", middle) : middle, tail);
  });
}

/** @param {Fields} fields @param {RowData} data */
function drawRow(fields, [, values, notes, snippets, hasLapsed]) {
  const kinds = make("td", "", ...["impact", "class", "reason"].map((field) => termButton("term", field, fields[field], fields[field])));
  const at = fields.type ? fields.address.indexOf(`${fields.type}.`, fields.module.length) : -1;
  const address = at < 0 ? [fields.address] : [fields.address.slice(0, at), termButton("term", "type", fields.type, fields.type), fields.address.slice(at + fields.type.length)];
  const name = make("td", "name", make("div", "note", fields.stack), make("div", "", ...address), make("div", "attribute", fields.attribute));
  const actions = make("td", "", ...copyButtons(snippets));
  const lines = values.flatMap(([place, sides]) => {
    const label = make("td", "value attribute", place);
    label.setAttribute("colspan", "3");
    return [...(place ? [make("tr", "", label)] : []), make("tr", "", ...valueCells(sides))];
  });
  const about = make("td", hasLapsed ? "note lapsed" : "note", ...notes.map((note) => make("div", "", note)));
  about.setAttribute("colspan", "3");
  lines.push(make("tr", "", about));
  [kinds, name, actions].forEach((cell) => cell.setAttribute("rowspan", String(lines.length)));
  lines[0].prepend(kinds, name);
  lines[0].append(actions);
  return make("tbody", "", ...lines);
}

/** @param {string[]} columns @param {Fields} fields @param {string[]} problems @param {Snippets} snippets */
function drawListed(columns, fields, problems, snippets) {
  const cells = columns.map((column) => {
    if (column === "finding") return make("td", "problem", ...problems.map((problem) => make("div", "", problem)));
    const isTerm = ["status", "type"].includes(column) && fields[column];
    return make("td", "value", isTerm ? termButton("term", column, fields[column], fields[column]) : fields[column]);
  });
  return make("tbody", "", make("tr", "", ...cells, make("td", "", ...copyButtons(snippets))));
}

/** Draws a page of items at a time, so that 50,000 cost no more than 200. @param {HTMLElement} section @param {string} title @param {string[]} columns @param {Item[]} items */
function drawTable(section, title, columns, items) {
  const table = make("table", "", make("thead", "", make("tr", "", ...[...columns, ""].map((column) => make("th", "", column)))));
  const more = make("button", "more");
  let drawn = 0;
  const drawMore = () => {
    table.append(...items.slice(drawn, (drawn += PAGE)).map((item) => item.draw()));
    more.hidden = drawn >= items.length;
    more.textContent = `Show more (${(items.length - drawn).toLocaleString("en")} left)`;
  };
  more.addEventListener("click", drawMore);
  drawMore();
  section.replaceChildren(...(items.length ? [...(title ? [make("h2", "", title)] : []), table, more] : []));
}

/** @param {string} field @param {Item[]} items */
function drawChart(field, items) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { fields } of items) if (fields[field]) counts.set(fields[field], (counts.get(fields[field]) ?? 0) + 1);
  const bars = [...counts].sort((a, b) => (field === "impact" ? IMPACTS.indexOf(a[0]) - IMPACTS.indexOf(b[0]) : b[1] - a[1])).slice(0, BARS);
  const most = Math.max(...bars.map(([, count]) => count));
  const buttons = bars.map(([value, count]) => {
    const fill = make("span", "fill");
    fill.style.width = `${(100 * count) / most}%`;
    return termButton("count", field, value, make("span", "", value), fill, make("span", "", count.toLocaleString("en")));
  });
  return bars.length ? [make("div", "card", make("h2", "", `By ${field}`), ...buttons)] : [];
}

/** @type {{about: About, rows: RowData[]}[]} */
const stacks = JSON.parse(byId("data").textContent ?? "[]");
const isEstate = stacks.some(({ about }) => about.name);
/** @param {string[]} names @param {string[]} values @param {string} stack @returns {Fields} */
const named = (names, values, stack) => Object.fromEntries([["stack", stack], ...names.map((name, index) => [name, values[index]])]);

/** @type {Item[]} */
const rows = stacks.flatMap(({ about, rows }) => rows.map((data) => {
  const fields = named(ROW_FIELDS, data[0], about.name);
  return { fields, draw: () => drawRow(fields, data) };
}));
rows.sort((a, b) => IMPACTS.indexOf(a.fields.impact) - IMPACTS.indexOf(b.fields.impact));

const firstListing = stacks.find(({ about }) => about.listing)?.about.listing;
const listedColumns = [...(isEstate ? ["stack"] : []), ...(firstListing?.columns ?? [])];
/** @type {Item[]} */
const listed = stacks.flatMap(({ about: { name, listing } }) => (listing?.items ?? []).map(([cells, problems, snippets]) => {
  const fields = named(listing?.columns ?? [], cells, name);
  return { fields, draw: () => drawListed(listedColumns, fields, problems, snippets) };
}));

function show() {
  const terms = parseTerms(box.value);
  const unknown = terms.find(({ field }) => field && !FIELDS.includes(field));
  const [keptRows, keptListed] = [rows, listed].map((items) => items.filter(({ fields }) => keeps(terms, fields)));
  const [kept, all] = rows.length ? [keptRows, rows] : [keptListed, listed];
  byId("shown").className = unknown ? "failed" : "";
  byId("shown").textContent = unknown ? `${unknown.field} is not a field` : `${kept.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`;
  byId("bar").hidden = !all.length;
  byId("charts").replaceChildren(...(rows.length ? ["impact", "class", "type"] : ["status", "finding", "type"]).flatMap((field) => drawChart(field, kept)));
  drawTable(byId("rows"), "", ["why", "resource", "state", "live", "planned"], keptRows);
  const title = isEstate ? "ignore_changes" : firstListing?.headline === stacks[0].about.headline ? "" : firstListing?.headline;
  drawTable(byId("listing"), title ?? "", listedColumns, keptListed);
}

function showHeader() {
  /** @param {{about: About, rows: RowData[]}} stack */
  const rank = ({ about, rows }) => (about.mood === "failed" ? -1 : about.mood === "calm" ? IMPACTS.length + 1 : rows.length ? IMPACTS.indexOf(rows[0][0][0]) : IMPACTS.length);
  const worstFirst = [...stacks].sort((a, b) => rank(a) - rank(b)).map(({ about }) => about);
  const calm = worstFirst.filter(({ mood }) => mood === "calm").length;
  byId("headline").textContent = isEstate ? `${stacks.length} stacks: ${calm} fine, ${stacks.length - calm} to look at.` : worstFirst[0].headline;
  byId("headline").className = worstFirst[0].mood;
  document.title = `tftriage: ${byId("headline").textContent}`;
  for (const { name, headline, mood, notes } of worstFirst) {
    if (isEstate) byId("stacks").append(termButton(`card ${mood}`, "stack", name, make("span", "name attribute", name), make("span", "", headline), ...notes.map((note) => make("span", "note", note))));
    else byId("notes").append(...notes.map((note) => make("li", "", note)));
  }
}

box.addEventListener("input", show);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === box) return;
  event.preventDefault();
  box.focus();
});
showHeader();
show();
