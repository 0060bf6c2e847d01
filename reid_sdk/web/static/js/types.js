// The shapes that the HTTP API sends and takes. Its schema is at /openapi.json.

/** @typedef {[number, number, number, number]} Box Left, top, right and bottom, in pixels. */
/** @typedef {[number, number]} Span Counted in code points. */

/**
 * @typedef {object} Sighting
 * @property {string} id
 * @property {string | null} [path]
 * @property {string} [camera]
 * @property {Box} [box]
 * @property {number} [track]
 * @property {number} [time] Seconds into the video, as are `start` and `end`.
 * @property {number} [start]
 * @property {number} [end]
 * @property {string} [when] An ISO 8601 time, as are `first_seen` and `last_seen`.
 * @property {string} [first_seen]
 * @property {string} [last_seen]
 * @property {string} [when_from]
 * @property {boolean} [grey]
 * @property {Record<string, unknown>} [metadata]
 * @property {number} [rank]
 * @property {number} [score]
 * @property {boolean} [likely]
 * @property {string} [thumbnail]
 * @property {Sighting[]} [sightings]
 * @property {Explanation} [explanation]
 * @property {Reason[]} [why]
 */

/** @typedef {{sentence: string, regions: string[], score: number}} Reason */
/** @typedef {{rule: "sum" | "product" | "any" | "not", label: string, score: number, weight: number, parts: (Term | Explanation)[]}} Explanation */
/** @typedef {{region: string, channel: string, similarity: number, weight: number, missing: boolean}} Term */
/** @typedef {{text: string, region: string, span: Span}} Clause */
/** @typedef {{text: string, span: Span, reason: string, correction: string | null}} Ignored */
/** @typedef {{query: string | null, clauses: Clause[], ignored: Ignored[], results: Sighting[], notes: string[], good_score: number}} Answer */
/** @typedef {{first: string, second: string, same: boolean | null}} Decision */
/** @typedef {{descriptor: string, picture: string}} Photo */
/** @typedef {{picture: string, width: number, height: number, person: Photo | null}} Scene */

/**
 * @typedef {object} Search
 * @property {string | null} text
 * @property {string[]} descriptors
 * @property {string[]} like
 * @property {boolean} rerank
 * @property {string[]} cameras
 * @property {Record<string, unknown>} where
 * @property {string | null} after
 * @property {string | null} before
 */

/**
 * @typedef {object} Overview
 * @property {string} path
 * @property {number} people
 * @property {string[]} cameras
 * @property {boolean} has_video
 * @property {string[]} words
 * @property {Record<string, string>} region_colours
 * @property {Record<string, unknown[]>} metadata
 * @property {{camera: string | null, sightings: number, untimed: number, from: string | null, to: string | null}[]} coverage
 * @property {{path: string, people: number, camera?: string, from?: string, to?: string, notes?: string[], unfinished?: boolean}[]} sources
 * @property {{path: string, reason: string}[]} skipped
 * @property {string} group_note
 * @property {number} max_upload_bytes
 */

export {};
