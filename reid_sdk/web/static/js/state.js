// What the page is showing. It lives in the address, so that Back, reload and a shared link all work.
// Photos are the exception: they stay in this tab's history, and the address only counts them.

/** @import { Photo } from "./types.js" */

/**
 * @typedef {object} State
 * @property {string} text
 * @property {Photo[]} photos
 * @property {string[]} like Stored sightings that serve as photos.
 * @property {string} subject The first sighting that was confirmed. Stored decisions lead from it to the others.
 * @property {string[]} dismissed Sightings that were rejected before any was confirmed.
 * @property {string[]} cameras
 * @property {string} after
 * @property {string} before
 * @property {Record<string, unknown>} where
 * @property {boolean} ungrouped
 * @property {boolean} rerank
 * @property {string} open The open result.
 * @property {number} rank Its rank, which says how many results a link must load to reach it.
 * @property {string} sighting Another sighting that is on show within the open result.
 * @property {boolean} follow
 * @property {string} panel "collection", "coverage" or "".
 */

const WHERE = "where.";
const changes = new EventTarget();

/** @type {State} */
export let state = read(location.search, history.state?.photos ?? []);
export const BLANK = read("", []);
export const CLOSED = { open: "", rank: 0, sighting: "", follow: false };

/** @param {string} text */
function jsonOrText(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * @param {string} search
 * @param {Photo[]} photos
 * @returns {State}
 */
function read(search, photos) {
  const given = new URLSearchParams(search);
  const where = [...given].filter(([name]) => name.startsWith(WHERE));
  return {
    text: given.get("q") ?? "",
    photos,
    like: given.getAll("like"),
    subject: given.get("subject") ?? "",
    dismissed: given.getAll("not"),
    cameras: given.getAll("camera"),
    after: given.get("after") ?? "",
    before: given.get("before") ?? "",
    where: Object.fromEntries(where.map(([name, value]) => [name.slice(WHERE.length), jsonOrText(value)])),
    ungrouped: given.has("ungrouped"),
    rerank: given.has("rerank"),
    open: given.get("open") ?? "",
    rank: Number.parseInt(given.get("rank") ?? "", 10) || 0,
    sighting: given.get("sighting") ?? "",
    follow: given.has("follow"),
    panel: given.get("panel") ?? "",
  };
}

/** @param {State} from */
function addressOf({ text, photos, dismissed, cameras, where, ...rest }) {
  const fields = { q: text, photos: photos.length, not: dismissed, camera: cameras, ...rest };
  const written = new URLSearchParams();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat().filter(Boolean)) written.append(name, String(value));
  }
  for (const [key, value] of Object.entries(where)) {
    const isPlainText = typeof value === "string" && jsonOrText(value) === value;
    written.append(WHERE + key, isPlainText ? value : JSON.stringify(value));
  }
  return written.size ? `?${written}` : location.pathname;
}

/** How many photos the search in this link had, which the link could not carry. */
export function photosLeftBehind() {
  return state.photos.length ? 0 : Number(new URLSearchParams(location.search).get("photos")) || 0;
}

/**
 * @param {Partial<State>} change
 * @param {{replace?: boolean}} [options] With `replace`, Back does not undo the change.
 */
export function go(change, { replace = false } = {}) {
  const next = { ...state, ...change };
  const isSame = JSON.stringify(next) === JSON.stringify(state);
  state = next;
  history[replace || isSame ? "replaceState" : "pushState"]({ photos: state.photos }, "", addressOf(state));
  announce();
}

/** Has every part of the page bring itself up to date. */
export function announce() {
  changes.dispatchEvent(new Event("change"));
}

/** @param {() => void} listener */
export function onChange(listener) {
  changes.addEventListener("change", listener);
}

addEventListener("popstate", () => {
  state = read(location.search, history.state?.photos ?? []);
  announce();
});
