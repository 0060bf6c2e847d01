// One person's sightings along a time axis, with a lane for each camera.

/** @import { Sighting } from "./types.js" */
/** @typedef {{span: (sighting: Sighting) => number[], label: (time: number) => string, title: string}} Axis */

import { element } from "./dom.js";
import { clockOf, dayOf, offsetText, periodOf, periodText, placeOf } from "./format.js";

const MARK_WIDTH = 40; // in pixels, with its gap, as in the style sheet
const TICK_WIDTH = 130;
const SECONDS_A_DAY = 86_400;

/**
 * @param {[string, string]} period
 * @returns {Axis}
 */
function clockAxis([first, last]) {
  const secondsOf = (time = "") => Date.parse(time) / 1000;
  const toCameraClock = Date.parse(`${first.slice(0, 19)}Z`) / 1000 - Math.floor(secondsOf(first));
  const isLong = secondsOf(last) - secondsOf(first) > SECONDS_A_DAY;
  return {
    title: periodText(first, last),
    span: (one) => [secondsOf(one.first_seen ?? one.when), secondsOf(one.last_seen ?? one.when)],
    label(time) {
      const written = new Date(1000 * (time + toCameraClock)).toISOString();
      return isLong ? `${dayOf(written).slice(0, -5)} ${clockOf(written).slice(0, 5)}` : clockOf(written);
    },
  };
}

/** @type {Axis} */
const OFFSET_AXIS = {
  title: "No date is known: these are places in each video",
  span: (one) => [one.start ?? 0, one.end ?? 0],
  label: offsetText,
};

/**
 * @param {Sighting[]} sightings
 * @param {(inLane: Sighting[]) => HTMLElement} trackOf
 */
function lanes(sightings, trackOf) {
  /** @param {Sighting} one */
  const laneOf = (one) => (one.camera || one.time !== undefined ? placeOf(one) : "No camera");
  return [...Map.groupBy(sightings, laneOf)].map(([name, inLane]) =>
    element("div", { className: "lane", role: "group", ariaLabel: name }, element("b", {}, name), trackOf(inLane)),
  );
}

/**
 * @param {Sighting[]} sightings
 * @param {Axis} axis
 * @param {(sighting: Sighting) => HTMLElement} markOf
 * @param {number} width Of a track, in pixels.
 */
function chart(sightings, axis, markOf, width) {
  const times = sightings.flatMap(axis.span);
  const earliest = Math.min(...times);
  const length = Math.max(Math.max(...times) - earliest, 1);

  /** @param {Sighting[]} inLane */
  function trackOf(inLane) {
    const track = element("div", { className: "track" });
    /** @type {number[]} Where the last mark of each row ends. One that would overlap it goes a row down. */
    const ends = [];
    for (const one of inLane.toSorted((first, second) => axis.span(first)[0] - axis.span(second)[0])) {
      const [start, end] = axis.span(one).map((time) => (time - earliest) / length);
      const free = ends.findIndex((taken) => taken <= start * width);
      const row = free < 0 ? ends.length : free;
      ends[row] = Math.max(start * width + MARK_WIDTH, end * width);
      const stay = element("div", { className: "stay" }, markOf(one));
      stay.style.cssText = `--start: ${start}; --length: ${end - start}; --row: ${row}`;
      track.append(stay);
    }
    track.style.setProperty("--rows", String(ends.length));
    return track;
  }

  const steps = Math.max(Math.min(Math.floor(width / TICK_WIDTH), Math.floor(length)), 1);
  const ticks = Array.from({ length: steps + 1 }, (_, step) => axis.label(earliest + (length * step) / steps));
  const scale = element("div", { className: "axis quiet" }, ...ticks.map((tick) => element("span", {}, tick)));
  return [element("h3", {}, axis.title), ...lanes(sightings, trackOf), scale];
}

/**
 * Sightings with a wall-clock time, those with only a place in a video, and those with neither, each have a chart.
 * @param {Sighting[]} sightings
 * @param {(sighting: Sighting) => HTMLElement} markOf
 * @param {number} width
 */
export function timeline(sightings, markOf, width) {
  const kinds = Object.groupBy(sightings, (one) =>
    one.when ? "dated" : one.time === undefined ? "untimed" : "filmed",
  );
  const { dated = [], filmed, untimed } = kinds;
  const period = periodOf(dated);
  /** @param {Sighting[]} inLane */
  const inRows = (inLane) => element("div", { className: "track loose" }, ...inLane.map(markOf));
  return [
    ...(period ? chart(dated, clockAxis(period), markOf, width) : []),
    ...(filmed ? chart(filmed, OFFSET_AXIS, markOf, width) : []),
    ...(untimed ? [element("h3", {}, "No time is known"), ...lanes(untimed, inRows)] : []),
  ];
}
