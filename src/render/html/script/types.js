// The page's data, as `data.rs` writes it. Only the type checker reads this file.

/** @typedef {"danger" | "warning" | "good" | "plain"} Tone */

/**
 * @typedef {object} Data
 * @property {Stack[]} stacks
 * @property {Page} page
 */

/**
 * @typedef {object} Page
 * @property {string} command The command that made it.
 * @property {string} headline
 * @property {Tone} tone
 * @property {string} noun What it lists, and `nouns` for several.
 * @property {string} nouns
 * @property {Schema} schema
 * @property {string[]} facets The fields whose values are counted beside the list.
 * @property {{name: string, brief: string}[]} cards An estate's stacks, worst first.
 */

/**
 * What `--filter` knows of the things on this page.
 * @typedef {object} Schema
 * @property {string[]} fields
 * @property {Record<string, string[]>} choices The values of each field that has a closed set.
 * @property {string[]} naming Where a bare word is looked for.
 */

/**
 * @typedef {object} Stack
 * @property {string} name
 * @property {Tone} tone
 * @property {string} [owner]
 * @property {Notice[]} notices
 * @property {Step[]} steps
 * @property {Shell} [shell]
 * @property {Topic[]} topics
 */

/** @typedef {{tone: Tone, text: string}} Notice */
/** @typedef {{purpose: string, command: string}} Step */

/**
 * The starts of a stack's commands, already quoted.
 * @typedef {object} Shell
 * @property {boolean} inRepository Their paths are from the top of the repository, and not absolute.
 * @property {string} decide
 * @property {string} record With the plan that the report is of, if that is still to be had.
 * @property {string} planAndRecord
 */

/**
 * @typedef {object} Section
 * @property {number} rank Its place on the page, which is the same for every stack.
 * @property {string} title
 * @property {Tone} tone
 * @property {boolean} folded It starts closed, unless there is a filter.
 * @property {boolean} aside It holds other things than those that are counted and filtered.
 */

/** @typedef {(string | string[])[]} Fields What a thing has in each of the schema's fields. */

/**
 * What is said once for the things of one cause.
 * @typedef {object} Topic
 * @property {Section} section
 * @property {string} sentence For listed things, their resource or type.
 * @property {string} [alarm]
 * @property {string} [next]
 * @property {{tone: Tone, text: string}[]} tags
 * @property {(Row | Listed)[]} items
 */

/**
 * @typedef {object} Row
 * @property {Fields} fields
 * @property {string} label What its values are the values of.
 * @property {Sides} [values]
 * @property {Part[]} [parts] The differences inside a document.
 * @property {Sides} [whole] The values in full, where the two above leave something out.
 * @property {string[]} [facts] Its evidence, its place in the code, its age and its effects.
 * @property {string} [decision]
 * @property {Fix} [fix]
 * @property {Decidable} [decide]
 */

/** @typedef {{state?: string, live: string, planned?: string}} Sides Only the sides worth showing. */
/** @typedef {Sides & {place: string}} Part */
/** @typedef {{code: string, place?: string}} Fix The live value as code, and the line where it belongs. */

/**
 * @typedef {object} Decidable
 * @property {string} [only] A filter that tells it from the other rows of its name.
 * @property {boolean} [recorded] The record has its line, with these values.
 * @property {string} [standing] The decision that counts now.
 * @property {boolean} [hidden] Accepting it takes an expiry.
 * @property {boolean} [gated] It fails a pull request.
 * @property {string[]} [barred] The decisions that cannot be made on it.
 */

/**
 * An `ignore_changes` entry or a live object.
 * @typedef {object} Listed
 * @property {Fields} fields
 * @property {string} title
 * @property {string[]} facts
 * @property {{sentence: string, tag: string}[]} [problems]
 * @property {Part[]} [hides]
 * @property {[string, string, string]} [code] A line of code, of which the middle piece is meant.
 * @property {string} [import]
 * @property {boolean} [hasCode] The code has the resource that the import block names.
 * @property {string} [rule] An `[[unmanaged]]` rule that lacks only its reason.
 */

/**
 * A row or a listed thing, with its stack and its topic. Stacks share the topics that read the same.
 * @typedef {object} Item
 * @property {Stack} stack
 * @property {Topic} topic
 * @property {Row | Listed} data
 */
