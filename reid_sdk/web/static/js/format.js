// Times, counts and names as people read them. A time is shown as its camera's clock had it, never converted.

/** @import { Sighting } from "./types.js" */

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {string} time */
export function dayOf(time) {
  return DAY.format(new Date(time.slice(0, 10)));
}

/** @param {string} time */
export function clockOf(time) {
  return time.slice(11, 19);
}

/**
 * Such as "+01:00", or "" for a time that states no zone.
 * @param {string} time
 */
export function zoneOf(time) {
  return time.match(/[+-]\d\d:\d\d$/)?.[0] ?? "";
}

/** @param {number} seconds */
export function offsetText(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const lead = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${lead}:${String(whole % 60).padStart(2, "0")}`;
}

/**
 * @param {string} first
 * @param {string} last
 */
function range(first, last) {
  return first === last ? first : `${first}–${last}`;
}

/**
 * Two lines: the day and the times, or each day with its time.
 * @param {string} first
 * @param {string} last
 */
export function periodLines(first, last) {
  if (dayOf(first) === dayOf(last)) return [dayOf(first), range(clockOf(first), clockOf(last))];
  return [`${dayOf(first)} ${clockOf(first).slice(0, 5)} to`, `${dayOf(last)} ${clockOf(last).slice(0, 5)}`];
}

/**
 * @param {string} first
 * @param {string} last
 */
export function periodText(first, last) {
  return [...periodLines(first, last), zoneOf(first) && `UTC${zoneOf(first)}`].filter(Boolean).join(" ");
}

/**
 * The first and last wall-clock time of some sightings, if any has one.
 * @param {Sighting[]} sightings
 * @returns {[string, string] | null}
 */
export function periodOf(sightings) {
  const times = sightings.flatMap((one) => (one.when ? [one.first_seen ?? one.when, one.last_seen ?? one.when] : []));
  times.sort((one, other) => Date.parse(one) - Date.parse(other));
  return times.length ? [times[0], times[times.length - 1]] : null;
}

/**
 * When some sightings were seen: by the clock, or else by their place in the one video that they share.
 * @param {Sighting[]} sightings
 */
export function whenLines(sightings) {
  const period = periodOf(sightings);
  if (period) return periodLines(...period);
  if (sightings.some((one) => one.time === undefined || one.path !== sightings[0].path)) return [];
  const offsets = sightings.flatMap((one) => [one.start ?? 0, one.end ?? 0]);
  return [`${range(offsetText(Math.min(...offsets)), offsetText(Math.max(...offsets)))} into the video`];
}

/** @param {string} path */
export function fileName(path) {
  return path.split(/[\\/]/).at(-1) ?? path;
}

/**
 * Its camera, or else its file.
 * @param {Sighting} sighting
 */
export function placeOf({ camera, path, id }) {
  if (camera) return /^\d+$/.test(camera) ? `Camera ${camera}` : camera;
  return path ? fileName(path) : id;
}

/** @param {Sighting[]} sightings */
export function placesOf(sightings) {
  const cameras = [...new Set(sightings.map((one) => one.camera ?? ""))].filter(Boolean);
  if (cameras.length < 2) return placeOf(sightings.find((one) => one.camera) ?? sightings[0]);
  return cameras.every((camera) => /^\d+$/.test(camera)) ? `Cameras ${cameras.sort().join(", ")}` : cameras.join(", ");
}

/** @param {Sighting} sighting */
export function summaryOf(sighting) {
  return [placeOf(sighting), ...whenLines([sighting])].join(", ");
}

/** @param {unknown} value */
export function valueText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}
