// Making elements. Strings only ever become text nodes, so no value is read as markup.

/** @typedef {Node | string | false | undefined} Child */

/** Characters that show as nothing, or that reorder what a reviewer reads. */
const DISRUPTIVE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;

/** @param {string} text */
function visible(text) {
  return text.replace(DISRUPTIVE, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  fill(element, children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {HTMLElement} element
 * @param {Child[]} children
 */
function fill(element, children) {
  element.replaceChildren();
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
}

/**
 * @param {string} className
 * @param {() => void} act
 * @param {Child[]} children
 */
function button(className, act, ...children) {
  const element = make("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", act);
  return element;
}

/**
 * A name that wraps between its parts, as in `module.app.` `aws_iam_role.` `deploy`.
 * @param {string} text
 */
function breakable(text) {
  const fragment = document.createDocumentFragment();
  const parts = text.length > 1000 ? [text] : text.split(/(?<=[./:,_])(?=[A-Za-z"])|(?=\[)/);
  for (const part of parts) {
    if (fragment.hasChildNodes()) fragment.append(document.createElement("wbr"));
    fragment.append(visible(part));
  }
  return fragment;
}

/**
 * A sentence, in which what stands between backticks is code.
 * @param {string} text
 * @returns {Child[]}
 */
function prose(text) {
  const pieces = text.split("`");
  if (pieces.length % 2 === 0) return [breakable(text)];
  return pieces.map((piece, index) => (index % 2 ? make("code", "", breakable(piece)) : breakable(piece)));
}

/** @param {number} number */
function figure(number) {
  return number.toLocaleString("en");
}

/**
 * Draws `first` of the things now, and the others when asked, so that 50,000 cost no more than 50.
 * @template Thing
 * @param {HTMLElement} list
 * @param {Thing[]} things
 * @param {(thing: Thing) => HTMLElement} draw
 * @param {{first: number, nouns: string}} options
 * @returns {Child[]} The list, and the button that adds to it.
 */
function paged(list, things, draw, { first, nouns }) {
  const STEP = 500;
  let drawn = 0;

  /** @param {number} count */
  const drawMore = (count) => {
    const added = things.slice(drawn, drawn + count).map(draw);
    list.append(...added);
    drawn += added.length;

    const left = things.length - drawn;
    more.hidden = left === 0;
    more.textContent =
      left > STEP ? `Show ${STEP} more of the ${figure(left)} other ${nouns}` : `Show the other ${left} ${nouns}`;
    return added;
  };

  // The button may vanish, so the keyboard goes on from the first thing that it added.
  const more = button("more", () => {
    const [next] = drawMore(STEP);
    next.tabIndex = -1;
    next.focus();
  });

  // Two more take no more room than the button.
  drawMore(things.length <= first + 2 ? things.length : first);
  return [list, more];
}

/**
 * Buttons that each open a panel, one at a time. A panel is drawn when it is first opened.
 * @param {string} about What they belong to, for those who hear only the button.
 * @param {Record<string, (() => Child) | undefined | false | "">} panels What each label opens.
 * @returns {HTMLElement[]}
 */
function disclosures(about, panels) {
  /** @type {{toggle: HTMLElement, panel: HTMLElement}[]} */
  const all = [];

  for (const [label, draw] of Object.entries(panels)) {
    if (!draw) continue;
    const panel = make("div", "panel");
    const toggle = button("toggle", () => {
      if (!panel.hasChildNodes()) fill(panel, [draw()]);
      openOnly(panel.hidden ? panel : undefined);
    }, label);
    toggle.ariaLabel = visible(`${label}: ${about}`);
    all.push({ toggle, panel });
  }

  /** @param {HTMLElement | undefined} chosen */
  function openOnly(chosen) {
    for (const { toggle, panel } of all) {
      panel.hidden = panel !== chosen;
      toggle.ariaExpanded = String(panel === chosen);
    }
  }

  if (all.length === 0) return [];
  openOnly(undefined);
  return [make("span", "toggles", ...all.map(({ toggle }) => toggle)), ...all.map(({ panel }) => panel)];
}
