// The bar at the foot of the page, which says what went wrong and what was just done. It also keeps the undo list.

import { Problem } from "./api.js";
import { byId, element, iconButton, isTyping, keepFocusInView } from "./dom.js";

const [errors, done] = [byId("error"), byId("done")];
/** @type {(() => unknown)[]} */
const undoable = [];
/** @type {HTMLElement | null} */
let cameFrom = null;

/**
 * @param {HTMLElement} place
 * @param {string} message
 * @param {string} [label]
 * @param {() => unknown} [action]
 */
function show(place, message, label, action) {
  const onclick = () => {
    clear(place);
    action?.();
  };
  clear(place);
  place.append(
    element("p", {}, message),
    ...(action ? [element("button", { type: "button", onclick }, label)] : []),
    iconButton("close", "Dismiss", () => clear(place)),
  );
  keepFocusInView(); // the bar may have covered it
}

/** @param {HTMLElement} place */
function clear(place) {
  if (place.contains(document.activeElement)) cameFrom?.focus();
  place.replaceChildren();
}

export function clearError() {
  clear(errors);
}

/**
 * @param {unknown} error
 * @param {() => unknown} [retry] Offered when the fault is the server's.
 */
export function showError(error, retry) {
  const mayPass = error instanceof Problem && (error.status === 0 || error.status === 401 || error.status >= 500);
  show(errors, error instanceof Error ? error.message : String(error), "Try again", mayPass ? retry : undefined);
}

/**
 * Runs some work. If it fails, says why.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    showError(error, () => attempt(work));
  }
}

/**
 * @param {string} message
 * @param {() => unknown} [reverse] Undoes what the message reports.
 */
export function tell(message, reverse) {
  if (reverse) undoable.push(reverse);
  show(done, message, "Undo", reverse && undo);
}

export function clearTold() {
  clear(done);
}

function undo() {
  const reverse = undoable.pop();
  if (!reverse) return;
  attempt(async () => {
    await reverse();
    show(done, "Undone.", "Undo the one before", undoable.length ? undo : undefined);
  });
}

/** Everything outside an open dialog is out of reach, so the bar moves into it. */
export function placeNotices() {
  const parent = byId("picker").matches("[open]") ? byId("picker") : document.querySelector("dialog[open]");
  if (byId("notices").parentElement !== (parent ?? document.body)) (parent ?? document.body).append(byId("notices"));
}

byId("notices").addEventListener("focusin", ({ relatedTarget }) => {
  if (relatedTarget instanceof HTMLElement && !byId("notices").contains(relatedTarget)) cameFrom = relatedTarget;
});
addEventListener("keydown", (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || isTyping(event)) return;
  event.preventDefault();
  undo();
});
