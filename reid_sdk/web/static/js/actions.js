// The buttons that act on one sighting, on its card and in its dialog.

import { collected, toggleCollected } from "./collected.js";
import { element } from "./dom.js";
import { isSame, keyOf } from "./sightings.js";
import { CLOSED, go, state } from "./state.js";
import { judge, verdicts } from "./verdicts.js";

/**
 * @param {string} id
 * @param {"confirmed" | "rejected"} verdict
 */
function toggleVerdict(id, verdict) {
  judge(id, verdicts()(id) === verdict ? null : verdict);
}

/** @type {{name: string, label: string, act: (id: string) => void}[]} */
const ACTIONS = [
  { name: "confirm", label: "Confirm", act: (id) => toggleVerdict(id, "confirmed") },
  { name: "reject", label: "Reject", act: (id) => toggleVerdict(id, "rejected") },
  { name: "collect", label: "Collect", act: toggleCollected },
  {
    name: "like",
    label: "More like this",
    act: (id) => go({ ...CLOSED, like: [...state.like.filter((other) => !isSame(other, id)), id] }),
  },
];

/**
 * @param {() => string} idOf The sighting that they act on when pressed.
 * @param {string} [card] What tells this card's buttons from another's. Without it, they show their labels.
 */
export function actionButtons(idOf, card) {
  return ACTIONS.map(({ name, label, act }) => {
    const button = element("button", { type: "button", className: `icon-${name}`, name, onclick: () => act(idOf()) });
    if (card) {
      Object.assign(button, { ariaLabel: `${label}: ${card}`, title: label });
      button.dataset.key = `${name} ${keyOf(idOf())}`;
    } else {
      button.append(label);
    }
    return button;
  });
}

/** Makes a function that shows on some buttons what has been done with their sighting, and returns its verdict. */
export function actionMarker() {
  const [verdictOn, kept] = [verdicts(), new Set(collected().map(keyOf))];
  /**
   * @param {HTMLElement[]} buttons
   * @param {string} id
   */
  return ([confirm, reject, collect], id) => {
    const verdict = verdictOn(id);
    press(confirm, verdict === "confirmed");
    press(reject, verdict === "rejected");
    press(collect, kept.has(keyOf(id)));
    return verdict;
  };
}

/**
 * @param {HTMLElement} button
 * @param {boolean} isPressed
 */
function press(button, isPressed) {
  if (button.ariaPressed !== String(isPressed)) button.ariaPressed = String(isPressed);
}
