// State, live and planned values: cut to what differs in a row, and whole in its details.

/** How many characters of a value a row shows. */
const VALUE_WIDTH = 160;
/** How many unchanged characters stay on each side of a difference. */
const CONTEXT = 30;
/** A difference inside a word of up to this many characters marks the whole word. */
const LONGEST_WORD = 12;
/** How many parts of a document a row shows before it is asked for more. */
const FIRST_PARTS = 3;

/** @typedef {{side: string, text: string}} Side */

/**
 * @param {Sides} sides
 * @returns {Side[]}
 */
function listSides(sides) {
  return /** @type {const} */ (["state", "live", "planned"]).flatMap((side) => {
    const text = sides[side];
    return text === undefined ? [] : [{ side, text }];
  });
}

/**
 * Measures what all the texts start with and end with, in whole words, so that `'app:41'` and
 * `'app:42'` differ in `41` and `42`. Texts that share nothing but their quotes differ wholly.
 * @param {string[]} texts
 */
function commonEnds(texts) {
  const [first] = texts;
  if (texts.every((text) => text === first)) return { head: 0, tail: 0 };
  const shortest = Math.min(...texts.map((text) => text.length));

  let head = 0;
  while (head < shortest && texts.every((text) => text[head] === first[head])) head++;
  let tail = 0;
  while (head + tail < shortest && texts.every((text) => text.at(-1 - tail) === first.at(-1 - tail))) tail++;

  head -= wordLength([...first.slice(Math.max(0, head - LONGEST_WORD - 1), head)].reverse());
  tail -= wordLength([...first.slice(first.length - tail).slice(0, LONGEST_WORD + 1)]);
  return head + tail > 2 ? { head, tail } : { head: 0, tail: 0 };
}

/**
 * How much of these letters is the rest of a word or an escape. A hash or a long number is no word,
 * and marking all of it would hide the one digit that differs.
 * @param {string[]} letters
 */
function wordLength(letters) {
  const [word] = /^[\p{L}\p{N}\p{Surrogate}\\]*/u.exec(letters.join("")) ?? [""];
  return word.length > LONGEST_WORD ? 0 : word.length;
}

/**
 * Whether a value may have a part in common with another. A placeholder or a short number has not.
 * @param {string} text
 */
function isComparable(text) {
  return text.length > (/^['[{]/.test(text) ? 2 : LONGEST_WORD) && !text.startsWith("(");
}

/**
 * The sides next to each other, each with the part that differs marked.
 * @param {Sides} sides
 */
function drawChange(sides) {
  const shown = listSides(sides);
  const comparable = shown.map(({ text }) => text).filter(isComparable);
  const ends = comparable.length > 1 ? commonEnds(comparable) : { head: 0, tail: 0 };

  const drawn = shown.map(({ side, text }) => {
    const { head, tail } = isComparable(text) ? ends : { head: 0, tail: 0 };
    let before = text.slice(0, head);
    let middle = text.slice(head, text.length - tail);
    let after = text.slice(text.length - tail);

    if (text.length > VALUE_WIDTH) {
      if (before.length > CONTEXT) before = `…${before.slice(-CONTEXT)}`;
      if (after.length > CONTEXT) after = `${after.slice(0, CONTEXT)}…`;
      if (middle.length > VALUE_WIDTH) [middle, after] = [`${middle.slice(0, VALUE_WIDTH)}…`, ""];
    }

    const value = make("code", "", breakable(before), make("mark", "", breakable(middle)), breakable(after));
    return make("span", `side ${side}`, make("span", "label", side), " ", value, " ");
  });

  const isLong = shown.reduce((length, { text }) => length + text.length, 0) > 70;
  return make("span", isLong ? "change stacked" : "change", ...drawn);
}

/** @param {Sides} sides */
function isCut(sides) {
  return listSides(sides).some(({ text }) => text.length > VALUE_WIDTH);
}

/**
 * Each difference inside a document, under its place.
 * @param {Part[]} parts
 */
function drawParts(parts) {
  /** @param {Part} part */
  const draw = (part) => {
    const item = make("li", "", make("code", "place", breakable(part.place)), " ", drawChange(part));
    item.append(...disclosures(part.place, { "In full": isCut(part) && (() => drawWhole(part)) }));
    return item;
  };
  return paged(make("ul", "parts"), parts, draw, { first: FIRST_PARTS, nouns: "parts" });
}

/**
 * A string's own text, from its spelling in quotes. What cannot be seen keeps its escape.
 * @param {string} spelled
 */
function unquoted(spelled) {
  if (!spelled.startsWith("'")) return spelled;

  /** @type {Record<string, string>} */
  const plain = { n: "\n", t: "\t", "'": "'", "\\": "\\" };
  return spelled.slice(1, -1).replace(/\\(.)/g, (escape, letter) => plain[letter] ?? escape);
}

/**
 * Puts JSON that is on one line on many. It moves tokens, since parsing would round large numbers.
 * @param {string} text
 */
function indented(text) {
  if (!/^[[{].*[\]}]$/.test(text)) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }

  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, 40))}`;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + newLine();
    }
    if (token === "}" || token === "]") {
      depth--;
      return newLine() + token;
    }
    if (token === ",") return token + newLine();
    return token === ":" ? ": " : token.trim();
  });
}

/**
 * Every side in full, with the lines marked that some other side lacks.
 * @param {Sides} sides
 */
function drawWhole(sides) {
  const documents = listSides(sides).map(({ side, text }) => ({ side, lines: indented(unquoted(text)).split("\n") }));

  // A comma comes and goes with the next line, and is no difference of this one.
  const bare = (/** @type {string} */ line) => line.replace(/,$/, "");
  const lineSets = documents.filter(({ lines }) => lines.length > 1).map(({ lines }) => new Set(lines.map(bare)));

  const drawn = documents.map(({ side, lines }) => {
    const text = make("pre", "");
    for (const line of lines) {
      const differs = lines.length > 1 && lineSets.some((set) => !set.has(bare(line)));
      text.append(differs ? make("mark", "", line) : visible(line), "\n");
    }
    text.normalize();
    text.tabIndex = 0;
    text.role = "group";
    text.ariaLabel = `The ${side} value in full`;
    return make("div", `document ${side}`, make("span", "label", side), text);
  });
  return make("div", "documents", ...drawn);
}
