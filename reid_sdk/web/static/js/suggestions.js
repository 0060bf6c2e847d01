// Completes the word being typed. The list has a row of its own under the box, so that it covers nothing.

import { byId, element } from "./dom.js";

const MOST = 6;

/**
 * @param {HTMLInputElement} input
 * @param {string[]} words
 */
export function suggest(input, words) {
  const list = byId("suggestions");
  let active = -1;

  const caret = () => input.selectionStart ?? 0;
  const typed = () => input.value.slice(0, caret()).match(/\p{L}*$/u)?.[0] ?? "";

  /** @param {string[]} options */
  function show(options) {
    active = -1;
    list.replaceChildren(...options.map(option));
    list.hidden = !options.length;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
    // Those that do not fit have wrapped out of sight.
    for (const hidden of [...list.querySelectorAll("div")].filter((one) => one.offsetTop > list.clientHeight / 2)) {
      hidden.remove();
    }
  }

  /**
   * @param {string} word
   * @param {number} index
   */
  function option(word, index) {
    /** @param {Event} event */
    const onmousedown = (event) => {
      event.preventDefault();
      accept(word);
    };
    return element("div", { id: `suggestion-${index}`, role: "option", onmousedown }, word);
  }

  /** @param {string} word */
  function accept(word) {
    input.setRangeText(`${word} `, caret() - typed().length, caret(), "end");
    show([]);
  }

  input.addEventListener("input", () => {
    const start = typed().toLowerCase();
    const fitting = start ? words.filter((word) => word.startsWith(start) && word !== start) : [];
    show(fitting.sort((one, other) => one.length - other.length).slice(0, MOST));
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const options = [...list.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) {
      event.preventDefault();
      active = active < 0 && step < 0 ? options.length - 1 : (active + step + options.length) % options.length;
      for (const [index, one] of options.entries()) one.ariaSelected = String(index === active);
      input.setAttribute("aria-activedescendant", options[active].id);
    } else if (["Enter", "Tab"].includes(event.key) && active >= 0) {
      event.preventDefault();
      accept(options[active].textContent);
    } else if (["Enter", "Escape"].includes(event.key)) {
      show([]);
    }
  });
}
