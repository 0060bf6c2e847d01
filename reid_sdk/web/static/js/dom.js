// Makes and finds elements. Text is only ever added as text, so nothing from a gallery can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page has no such element as #${id}.`);
  return /** @type {Kind} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> & {key?: string}} [properties] `key` lets `redraw` find it again.
 * @param {...Child} children
 */
export function element(tag, { key, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (key) made.dataset.key = key;
  made.append(...present(children));
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * A button that shows only an icon.
 * @param {string} icon
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} [key]
 */
export function iconButton(icon, label, onclick, key = label) {
  return element("button", {
    type: "button",
    className: `plain icon-${icon}`,
    ariaLabel: label,
    title: label,
    onclick,
    key,
  });
}

/**
 * Replaces an element's children. Focus goes to the new child with the same key, or else to `fallback`.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 * @param {HTMLElement} [fallback]
 */
export function redraw(parent, children, fallback) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && parent.contains(focused);
  parent.replaceChildren(...present(children));
  if (!hadFocus) return;
  const twin = parent.querySelector(`[data-key="${CSS.escape(focused.dataset.key ?? "")}"]`);
  const target = twin instanceof HTMLElement && twin.checkVisibility() ? twin : fallback;
  target?.focus();
}

/** For someone who works by keyboard. */
export function keepFocusInView() {
  document.querySelector(":focus-visible")?.scrollIntoView({ block: "nearest" });
}

/** Makes a test of whether some values differ from those that it was last given. */
export function changeDetector() {
  let last = "";
  /** @param {...unknown} values */
  return (...values) => {
    const previous = last;
    last = JSON.stringify(values);
    return last !== previous;
  };
}

/** @param {Event} event */
export function isTyping({ target }) {
  return target instanceof Element && target.matches("input:not([type=checkbox]), select, video");
}
