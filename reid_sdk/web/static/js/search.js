// Runs the search that the state describes, a page at a time, and holds the results that are on screen.

/** @import { Answer, Search, Sighting } from "./types.js" */

import { address, ask, Problem } from "./api.js";
import { changeDetector } from "./dom.js";
import { counted } from "./format.js";
import { clearError, showError } from "./notices.js";
import { isSame, keyOf, lookUp, membersOf, remember } from "./sightings.js";
import { announce, go, state } from "./state.js";
import { confirmed, decisions, loadDecisions, verdicts } from "./verdicts.js";

/**
 * @typedef {object} Shown
 * @property {Search} search
 * @property {boolean} group
 * @property {Answer} answer That of the first page.
 * @property {Sighting[]} matches
 * @property {number} fetched
 * @property {boolean} hasMore
 * @property {boolean} isRevision Whether it differs from the search before only by the user's verdicts.
 */

const PAGE = 30;
const LARGEST_PAGE = 1000;
const MOST_LIKE = 30;

/** @type {Shown | null} */
export let shown = null;
/** @type {Problem | null} Why the server refused the search. */
export let refusal = null;
export let isSearching = false;
/** @type {Promise<void> | null} */
let loadingMore = null;
let turn = 0;
const hasSearchChanged = changeDetector();
const hasUserChanged = changeDetector();

/** @returns {Search} */
function currentSearch() {
  const like = new Map([...state.like, ...confirmed()].map((id) => [keyOf(id), id]));
  return {
    text: state.text.trim() ? state.text : null,
    descriptors: state.photos.map((photo) => photo.descriptor),
    like: [...like.values()].slice(0, MOST_LIKE),
    rerank: state.rerank,
    cameras: state.cameras,
    where: state.where,
    after: state.after || null,
    before: state.before || null,
  };
}

/**
 * Whether it asks for someone. If not, it only lists who was there.
 * @param {Search} search
 */
export function isScored({ text, descriptors, like }) {
  return Boolean(text || descriptors.length || like.length);
}

/** @param {Pick<import("./state.js").State | Search, "cameras" | "where" | "after" | "before">} filters */
export function countFilters({ cameras, where, after, before }) {
  return cameras.length + Object.keys(where).length + Number(Boolean(after)) + Number(Boolean(before));
}

/**
 * @param {Search} search
 * @param {boolean} group
 * @param {number} offset
 * @param {number} top
 * @returns {Promise<Answer>}
 */
async function fetchPage(search, group, offset, top) {
  const answer = await ask(address("search"), { ...search, group, offset, top, thumbnails: true });
  remember(answer.results);
  return answer;
}

export function searchIfChanged() {
  if (hasSearchChanged(currentSearch(), state.ungrouped, decisions)) searchNow();
}

export async function searchNow() {
  const [search, group, mine] = [currentSearch(), !state.ungrouped, ++turn];
  hasSearchChanged(search, state.ungrouped, decisions);
  const isRevision = !hasUserChanged({ ...search, like: state.like }, group);
  const top = Math.min(Math.max(PAGE, state.rank + 1, isRevision ? (shown?.fetched ?? 0) : 0), LARGEST_PAGE);
  isSearching = true;
  queueMicrotask(announce);
  try {
    const answer = await (isScored(search) || countFilters(search) ? fetchPage(search, group, 0, top) : null);
    if (mine !== turn) return;
    const fetched = answer?.results.length ?? 0;
    shown = answer && { search, group, answer, matches: answer.results, fetched, hasMore: fetched === top, isRevision };
    refusal = null;
  } catch (error) {
    if (mine !== turn) return;
    const status = error instanceof Problem ? error.status : 0;
    if (status === 404 && (await dropForgotten().catch(() => false))) return;
    if (error instanceof Problem && [400, 404, 422].includes(status)) [shown, refusal] = [null, error];
    else showError(error, searchNow);
  }
  isSearching = false;
  announce();
}

/** Takes people who were forgotten out of the search, and says whether there were any. */
export async function dropForgotten() {
  const { like, subject, dismissed } = state;
  const known = confirmed();
  const { missing } = await lookUp([...like, ...known, ...dismissed]);
  if (!missing.length) return false;
  await loadDecisions();
  /** @param {string} id */
  const remains = (id) => !missing.includes(id);
  const heir = subject && (known.find(remains) ?? "");
  go({ like: like.filter(remains), subject: heir, dismissed: dismissed.filter(remains) }, { replace: true });
  showError(`The search goes on without ${counted(missing.length, "sighting")} that the gallery has since forgotten.`);
  return true;
}

/**
 * Looks some sightings up with the search on screen, which is run again if one of its own people is forgotten.
 * @param {string[]} ids
 */
export async function scoreSightings(ids, explain = false) {
  const search = shown && isScored(shown.search) ? shown.search : null;
  try {
    return { search, ...(await lookUp(ids, search, explain)) };
  } catch (error) {
    if (error instanceof Problem && error.status === 404) searchNow();
    throw error;
  }
}

/** Does nothing more if a page is already on its way. */
export function loadMore() {
  loadingMore ??= addPage().finally(() => {
    loadingMore = null;
    announce();
  });
  return loadingMore;
}

async function addPage() {
  const growing = shown;
  if (!growing?.hasMore || isSearching) return;
  try {
    const { results, notes } = await fetchPage(growing.search, growing.group, growing.fetched, PAGE);
    // The gallery may have grown since the last page, and pushed some results down into this one.
    const known = new Set(growing.matches.map((match) => match.id));
    growing.matches.push(...results.filter((match) => !known.has(match.id)));
    growing.answer.notes = notes;
    growing.fetched += results.length;
    growing.hasMore = results.length === PAGE;
  } catch (error) {
    showError(error, loadMore);
  }
}

/** The search again, as the user asked for it. */
export function searchAfresh() {
  clearError();
  if (!isSearching) searchNow();
}

/** The results, less those that were rejected. */
export function standing() {
  const verdictOn = verdicts();
  return shown?.matches.filter((match) => verdictOn(match.id) !== "rejected") ?? [];
}

/**
 * The result whose group holds this sighting.
 * @param {string} id
 */
export function resultWith(id) {
  return shown?.matches.find((match) => membersOf(match).some((one) => isSame(one.id, id)));
}
