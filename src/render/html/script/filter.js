// The terms of `--filter`, as `src/filter.rs` reads them. `tests/browser/filter-cases.tsv` holds
// the two to the same answers and the same errors.

/**
 * @typedef {object} Term
 * @property {string} word As it was written.
 * @property {string} field Empty for a bare word.
 * @property {boolean} negated
 * @property {(value: string) => boolean} matches
 */

/** A term that `--filter` would refuse. */
class FilterMistake extends Error {}

/**
 * `*` is any run of characters and `?` is one. A regular expression could take exponential time.
 *
 * Only the latest `*` is ever tried again, one character longer each time: against `abcbd`, the
 * `*` of `a*bd` takes nothing, fails at `c`, takes `b`, and then `bc`.
 * @param {ArrayLike<string>} pattern
 * @param {ArrayLike<string>} text
 */
function wildMatch(pattern, text) {
  let inPattern = 0;
  let inText = 0;
  let star = -1;
  let starEnd = 0;

  while (inText < text.length) {
    if (pattern[inPattern] === "*") {
      star = inPattern++;
      starEnd = inText;
    } else if (pattern[inPattern] === "?" || pattern[inPattern] === text[inText]) {
      inPattern++;
      inText++;
    } else if (star >= 0) {
      inPattern = star + 1;
      inText = ++starEnd;
    } else {
      return false;
    }
  }

  while (pattern[inPattern] === "*") inPattern++;
  return inPattern === pattern.length;
}

/**
 * @param {string} pattern
 * @returns {(value: string) => boolean}
 */
function matcherFor(pattern) {
  const exactText = pattern.startsWith("=") ? pattern.slice(1) : undefined;

  // An emoji is one character to `?`, and two to a string's index.
  if (pattern.includes("?")) {
    const letters = [...pattern];
    return (value) => value === exactText || wildMatch(letters, [...value]);
  }
  return (value) => value === exactText || wildMatch(pattern, value);
}

/**
 * The pattern that matches this text and nothing else.
 * @param {string} text
 */
function patternFor(text) {
  return /^=|[*?]/.test(text) ? `=${text}` : text;
}

/**
 * Splits at the spaces that are not in double quotes.
 * @param {string} text
 * @returns {string[]}
 */
function filterWords(text) {
  return text.match(/(?:"[^"]*"?|[^\p{White_Space}"])+/gu) ?? [];
}

/**
 * @param {string} word
 * @param {Schema} schema
 * @returns {Term}
 */
function parseTerm(word, schema) {
  const negated = word.startsWith("-");
  const rest = negated ? word.slice(1) : word;

  // The colon in `aws_iam_role.x["a:b"]` does not end the name of a field.
  const named = /^([A-Za-z]*):(.*)$/s.exec(rest);
  if (!named) return { word, field: "", negated, matches: matcherFor(`*${rest}*`) };

  const [, name, written] = named;
  const field = name.toLowerCase();
  if (!schema.fields.includes(field)) {
    throw new FilterMistake(`\`${name}\` is not a field of this command. Use one of: ${schema.fields.join(", ")}`);
  }

  const value = written.replace(/^"(.*)"$/s, "$1");
  const choices = schema.choices[field];
  if (!choices) return { word, field, negated, matches: matcherFor(value) };

  const lowered = value.toLowerCase();
  const matches = matcherFor(field === "class" && lowered === "default" ? "provider-default" : lowered);
  if (!choices.some(matches)) {
    throw new FilterMistake(`no ${field} is \`${value}\`. Use one of: ${choices.join(", ")}`);
  }
  return { word, field, negated, matches };
}

/**
 * What an item has in a field.
 * @param {Item} item
 * @param {string} field
 * @param {Schema} schema
 * @returns {string[]}
 */
function valuesIn(item, field, schema) {
  const values = item.data.fields[schema.fields.indexOf(field)] ?? [];
  return typeof values === "string" ? [values] : values;
}

/**
 * Terms on one field are alternatives; different fields must all match.
 * @param {Term[]} terms
 * @param {(field: string) => string[]} valuesOf
 * @param {Schema} schema
 */
function keeps(terms, valuesOf, schema) {
  /** @param {Term} term */
  const matches = (term) => {
    if (term.field) return valuesOf(term.field).some(term.matches);
    return schema.naming.some((field) => valuesOf(field).some(term.matches));
  };

  return terms.every((term) => {
    if (term.negated) return !matches(term);
    if (!term.field) return matches(term);
    return terms.some((other) => other.field === term.field && !other.negated && matches(other));
  });
}

/**
 * The term that keeps what has this very value.
 * @param {string} field
 * @param {string} value
 */
function termFor(field, value) {
  const pattern = patternFor(value);
  return /\p{White_Space}/u.test(pattern) ? `${field}:"${pattern}"` : `${field}:${pattern}`;
}
