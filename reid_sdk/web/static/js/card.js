// One person in the grid of results.

/** @import { Sighting } from "./types.js" */
/** @typedef {{match: Sighting, item: HTMLElement, opener: HTMLElement, actions: HTMLElement[]}} Card */

import { actionButtons } from "./actions.js";
import { element } from "./dom.js";
import { counted, placesOf, whenLines } from "./format.js";
import { shown } from "./search.js";
import { inTimeOrder, keyOf, membersOf, thumbnail } from "./sightings.js";
import { go } from "./state.js";

/** @param {number} score */
export function isGood(score) {
  return score >= (shown?.answer.good_score ?? 0);
}

/** @param {number} score */
export function scoreBadge(score) {
  const [className, title] = isGood(score) ? ["score good", "A good match"] : ["score weak", "A weak match"];
  return element("span", { className, title }, score.toFixed(2));
}

/**
 * @param {Sighting} match
 * @param {{isScored: boolean, isGroup: boolean}} kind
 * @returns {Card}
 */
export function makeCard(match, { isScored, isGroup }) {
  const members = inTimeOrder(membersOf(match));
  const places = placesOf(members);
  const opener = element(
    "button",
    {
      type: "button",
      className: "open",
      key: `open ${keyOf(match.id)}`,
      onclick: () => go({ open: match.id, rank: match.rank, sighting: "" }),
    },
    thumbnail(match),
    element("span", { className: "rank" }, `${match.rank}`),
    isScored && scoreBadge(match.score ?? 0),
    element("b", { className: "places", title: places }, places),
    ...whenLines(members).map((line) => element("span", { className: "line" }, line)),
    isGroup && element("span", { className: "line" }, counted(members.length, "sighting")),
  );
  const actions = actionButtons(() => match.id, `result ${match.rank}`);
  for (const button of [opener, ...actions]) button.tabIndex = -1;
  const item = element("li", { className: "card" }, opener, element("div", { className: "actions" }, ...actions));
  item.dataset.id = match.id;
  return { match, item, opener, actions };
}
