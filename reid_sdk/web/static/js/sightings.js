// Knows which ids are one sighting. A gallery keeps a few pictures of each walk past a camera, each with its own id,
// and different searches choose different ones.

/** @import { Search, Sighting } from "./types.js" */

import { address, ask } from "./api.js";
import { element } from "./dom.js";

/** @type {Map<string, string>} */
const keys = new Map();

/** @param {Sighting[]} sightings */
export function remember(sightings) {
  for (const { id, path, track, sightings: others = [] } of sightings) {
    keys.set(id, track === undefined ? id : `${track} ${path}`);
    remember(others);
  }
}

/**
 * The same for every picture of one sighting.
 * @param {string} id
 */
export function keyOf(id) {
  return keys.get(id) ?? id;
}

/**
 * @param {string} one
 * @param {string} other
 */
export function isSame(one, other) {
  return keyOf(one) === keyOf(other);
}

/**
 * These sightings, with their scores if there is a search. `missing` are the ids of people since forgotten.
 * @param {string[]} ids
 * @param {Search | null} [search]
 * @returns {Promise<{results: Sighting[], missing: string[]}>}
 */
export async function lookUp(ids, search = null, explain = false) {
  if (!ids.length) return { results: [], missing: [] };
  const answer = await ask(address("sightings"), { ...search, ids, explain });
  remember(answer.results);
  return answer;
}

/**
 * A result, and the other sightings of its group.
 * @param {Sighting} match
 */
export function membersOf(match) {
  return [match, ...(match.sightings ?? [])];
}

/**
 * @param {Sighting[]} sightings
 */
export function inTimeOrder(sightings) {
  /** @param {Sighting} one */
  const time = (one) => (one.when ? Date.parse(one.first_seen ?? one.when) : Number.MAX_SAFE_INTEGER);
  return sightings.toSorted(
    (one, other) =>
      time(one) - time(other) ||
      (one.path ?? "").localeCompare(other.path ?? "") ||
      (one.start ?? 0) - (other.start ?? 0),
  );
}

/** @param {{id: string, thumbnail?: string}} sighting */
export function thumbnail({ id, thumbnail }, alt = "") {
  const loading = thumbnail ? "eager" : "lazy";
  return element("img", { className: "thumbnail", alt, loading, src: thumbnail ?? address("thumbnail", { id }) });
}
