// The search box, and how its words were understood: the parts that are searched for, and the words that are not.

/** @import { Clause, Ignored, Span } from "./types.js" */

import { byId, changeDetector, element, iconButton, redraw } from "./dom.js";
import { gallery } from "./gallery.js";
import { clearTold } from "./notices.js";
import { isSearching, refusal, searchAfresh, shown } from "./search.js";
import { BLANK, go, onChange, state } from "./state.js";
import { suggest } from "./suggestions.js";

const input = byId("text", HTMLInputElement);
const hasTextChanged = changeDetector();
const hasReadingChanged = changeDetector();

/**
 * The text, with some stretches replaced.
 * @template {{span: Span}} Stretch
 * @param {string} text
 * @param {Stretch[]} stretches In order.
 * @param {(words: string, stretch: Stretch) => Node} mark
 */
function marked(text, stretches, mark) {
  const letters = [...text]; // the server counts code points
  /** @type {(Node | string)[]} */
  const pieces = [];
  let done = 0;
  for (const stretch of stretches) {
    const [start, end] = stretch.span;
    if (start < done) continue;
    pieces.push(letters.slice(done, start).join(""), mark(letters.slice(start, end).join(""), stretch));
    done = end;
  }
  return [...pieces, letters.slice(done).join("")];
}

/**
 * @param {string} text
 * @param {Ignored[]} ignored
 */
function reading(text, ignored) {
  if (!ignored.length) return [];
  const inPlace = marked(text, ignored, (words, { reason, correction }) =>
    element("span", { title: reason }, element("del", {}, words), correction && element("ins", {}, correction)),
  );
  const reasons = [...Map.groupBy(ignored, ({ reason }) => reason)].map(([reason, stretches]) => {
    const words = stretches.map((one) => `“${one.text}”`).join(", ");
    return element("li", {}, stretches[0].correction ? `${words} was ${reason}.` : `Ignored: ${words} ${reason}.`);
  });
  return [element("p", { className: "typed" }, ...inPlace), element("ul", { className: "quiet" }, ...reasons)];
}

/**
 * Searches again with one part reworded or, if `wording` is empty, left out.
 * @param {Clause[]} clauses
 * @param {Clause} changed
 * @param {string} wording
 */
function rewrite(clauses, changed, wording) {
  // A channel that reads free text is given the whole description, which would bring the old wording back.
  /** @param {Clause} clause */
  const isWhole = ({ region, span }) => region === "body" && span[1] - span[0] === [...state.text].length;
  const kept = clauses.filter((clause) => clause === changed || !isWhole(clause));
  const parts = kept.map((clause) => (clause === changed ? wording.trim() : clause.text)).filter(Boolean);
  go({ text: parts.map((part) => (parts.length > 1 && / or /.test(part) ? `(${part})` : part)).join(", ") });
}

/**
 * @param {Clause} clause
 * @param {number} index
 * @param {Clause[]} clauses
 */
function chip(clause, index, clauses) {
  const key = `part ${index}`;
  const remove = iconButton("close", `Remove ${clause.text}`, () => rewrite(clauses, clause, ""), `remove ${index}`);
  const change = element(
    "button",
    { type: "button", className: "plain", ariaLabel: `Change ${clause.text}`, title: "Change this part", key },
    clause.text,
  );
  const field = element("input", { ariaLabel: "New wording", size: clause.text.length + 6, hidden: true });
  /** @param {boolean} isEditing */
  const edit = (isEditing) => {
    [change.hidden, field.hidden] = [isEditing, !isEditing];
  };
  change.onclick = () => {
    edit(true);
    field.value = clause.text;
    field.focus();
    field.select();
  };
  field.onblur = () => edit(false);
  field.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    edit(false);
    change.focus();
    if (event.key === "Enter") rewrite(clauses, clause, field.value);
  };
  return element("li", { className: "chip" }, change, field, remove);
}

function draw() {
  if (hasTextChanged(state.text)) input.value = state.text;
  document.title = state.text ? `${state.text} – reid-sdk` : "reid-sdk";
  byId("new-search").hidden = !location.search;
  const { clauses = [], ignored = [] } = shown?.answer ?? {};
  if (isSearching || !hasReadingChanged(shown?.search.text, clauses, refusal?.message)) return;
  redraw(byId("clauses"), clauses.toSorted((one, other) => one.span[0] - other.span[0]).map(chip), input);
  redraw(byId("reading"), reading(shown?.search.text ?? "", ignored));
  const span = refusal?.span;
  const atFault = span && marked(state.text, [{ span }], (words) => element("mark", {}, words));
  redraw(byId("problem"), [
    atFault && element("p", { className: "typed" }, ...atFault),
    refusal && element("p", {}, refusal.message),
  ]);
  input.ariaInvalid = String(Boolean(span));
}

export function startDescription() {
  suggest(input, gallery.words);
  const form = byId("form", HTMLFormElement);
  form.onsubmit = (event) => {
    event.preventDefault();
    clearTold();
    go({ text: input.value });
    searchAfresh();
  };
  for (const example of byId("examples").querySelectorAll("button")) {
    example.onclick = () => {
      input.value = example.textContent;
      input.focus();
      form.requestSubmit();
    };
  }
  byId("new-search").onclick = () => {
    input.value = "";
    input.focus();
    go(BLANK);
  };
  // What was typed while the page loaded is kept.
  if (!state.text) hasTextChanged("");
  onChange(draw);
}
