// Completes the word being typed from the query vocabulary.

import { byId, element } from "./shared.js";

export function suggest(input, words) {
  const list = byId("suggestions");
  let active = -1;

  const typed = () => input.value.slice(0, input.selectionStart).match(/\p{L}*$/u)[0];

  function show(options) {
    active = -1;
    list.replaceChildren(...options.map((word, index) => element("li", {
      id: `suggestion-${index}`, role: "option", textContent: word,
      onmousedown: (event) => { event.preventDefault(); accept(word); },
    })));
    list.hidden = !options.length;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
  }

  function accept(word) {
    input.setRangeText(`${word} `, input.selectionStart - typed().length, input.selectionStart, "end");
    show([]);
  }

  input.addEventListener("input", () => {
    const start = typed().toLowerCase();
    const fitting = start ? words.filter((word) => word.startsWith(start) && word !== start) : [];
    show(fitting.sort((a, b) => a.length - b.length).slice(0, 7));
  });
  input.addEventListener("blur", () => show([]));
  input.addEventListener("keydown", (event) => {
    const options = [...list.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) {
      event.preventDefault();
      active = active < 0 && step < 0 ? options.length - 1 : (active + step + options.length) % options.length;
      options.forEach((option, index) => { option.ariaSelected = String(index === active); });
      input.setAttribute("aria-activedescendant", options[active].id);
    } else if (["Enter", "Tab"].includes(event.key) && active >= 0) {
      event.preventDefault();
      accept(options[active].textContent);
    } else if (["Enter", "Escape"].includes(event.key)) {
      show([]);
    }
  });
}
