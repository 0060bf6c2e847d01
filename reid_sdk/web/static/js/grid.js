// The grid of cards, and moving about in it. Only one card is in the Tab order; arrow keys reach the rest.

/** @import { Card } from "./card.js" */
/** @import { Shown } from "./search.js" */

import { actionMarker } from "./actions.js";
import { isGood, makeCard } from "./card.js";
import { byId, element, redraw } from "./dom.js";
import { isScored } from "./search.js";

const list = byId("results");
/** @type {Card[]} */
let cards = [];
/** @type {Shown | null} */
let drawn = null;
/** @type {Card | undefined} */
let current;

const visibleCards = () => cards.filter(({ item }) => !item.hidden);

/** @param {Card | undefined} card */
function setCurrent(card) {
  for (const button of current ? [current.opener, ...current.actions] : []) button.tabIndex = -1;
  for (const button of card ? [card.opener, ...card.actions] : []) button.tabIndex = 0;
  current = card;
}

/**
 * Makes the cards that are still missing, with a line where the good matches end.
 * @param {Shown} shown
 */
function newItems({ matches, search, group }) {
  const kind = { isScored: isScored(search), isGroup: group };
  return matches.slice(cards.length).flatMap((match) => {
    const isFirstWeak = !isGood(match.score ?? 1) && isGood(cards.at(-1)?.match.score ?? 1);
    const words = cards.length ? "Good matches end here. Those below fit poorly." : "These all fit poorly.";
    const card = makeCard(match, kind);
    cards.push(card);
    return isFirstWeak ? [element("li", { className: "divider" }, words), card.item] : [card.item];
  });
}

/** @param {Shown | null} shown */
export function drawGrid(shown) {
  const hadFocus = list.contains(document.activeElement);
  const place = current ? visibleCards().indexOf(current) : 0;
  if (shown !== drawn) {
    [cards, drawn, current] = [[], shown, undefined];
    redraw(list, shown ? newItems(shown) : []);
  } else if (shown) {
    list.append(...newItems(shown));
  }
  const mark = actionMarker();
  for (const { item, match, actions } of cards) {
    const isRejected = mark(actions, match.id) === "rejected";
    if (item.hidden !== isRejected) item.hidden = isRejected;
  }
  if (current && !current.item.hidden) return;
  // The card that had the focus has gone, so the one in its place takes over.
  const standing = visibleCards();
  const heir = standing[hadFocus ? Math.min(place, standing.length - 1) : 0];
  setCurrent(heir);
  if (hadFocus) (heir?.opener ?? byId("status")).focus();
}

/**
 * Says whether there is such a card on screen.
 * @param {string | undefined} id
 */
export function focusCard(id) {
  const card = visibleCards().find(({ match }) => match.id === id);
  card?.opener.focus({ preventScroll: true });
  card?.item.scrollIntoView({ block: "nearest" });
  return Boolean(card);
}

/**
 * The card nearest to straight above or below.
 * @param {Card} from
 * @param {Card[]} beyond The cards in that direction, nearest first.
 */
function inNextRow({ item }, beyond) {
  const top = beyond.find((card) => card.item.offsetTop !== item.offsetTop)?.item.offsetTop;
  /** @param {Card} card */
  const distance = (card) => Math.abs(card.item.offsetLeft - item.offsetLeft);
  const row = beyond.filter((card) => card.item.offsetTop === top);
  return row.sort((one, other) => distance(one) - distance(other))[0];
}

list.addEventListener("focusin", ({ target }) => {
  setCurrent(cards.find(({ item }) => item.contains(/** @type {Node} */ (target))));
});
list.addEventListener("keydown", (event) => {
  const from = current;
  if (!from || event.altKey) return;
  const standing = visibleCards();
  const place = standing.indexOf(from);
  const move = {
    ArrowLeft: () => standing[place - 1],
    ArrowRight: () => standing[place + 1],
    ArrowUp: () => inNextRow(from, standing.slice(0, place).reverse()),
    ArrowDown: () => inNextRow(from, standing.slice(place + 1)),
    Home: () => standing[0],
    End: () => standing.at(-1),
  }[event.key];
  if (!move) return;
  event.preventDefault();
  focusCard(move()?.match.id);
});
