// The filter by date and time or, for videos that have neither, by a place in each video.

import { byId, changeDetector } from "./dom.js";
import { periodText, zoneOf } from "./format.js";
import { gallery } from "./gallery.js";
import { go, onChange, state } from "./state.js";

const TYPING_PAUSE = 500; // in milliseconds: a date that is half typed is already some other date
const DATED = /^(\d{4}-\d\d-\d\d)T([\d:]{5,8})/;
const zone = byId("zone", HTMLSelectElement);

/**
 * @param {"after" | "before"} limit
 * @param {string} defaultDay For a time with no date.
 * @param {string} defaultTime For a date with no time.
 */
function startLimit(limit, defaultDay, defaultTime) {
  const [date, time, offset] = ["date", "time", "offset"].map((part) => byId(`${limit}-${part}`, HTMLInputElement));
  const hasChanged = changeDetector();
  let timer = 0;

  function apply() {
    if (!date.validity.valid) return;
    const isSet = date.value || time.value;
    const moment = isSet ? `${date.value || defaultDay}T${time.value || defaultTime}${zone.value}` : "";
    hasChanged(moment); // the fields already show it, and may still be typed in
    offset.value = "";
    go({ [limit]: moment });
  }

  date.onchange = time.onchange = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE);
  };
  zone.addEventListener("change", () => DATED.test(state[limit]) && apply());
  offset.onchange = () => go({ [limit]: offset.value.trim() });
  onChange(() => {
    if (!hasChanged(state[limit])) return;
    const [dated, day = "", clock = ""] = state[limit].match(DATED) ?? [];
    [date.value, time.value, offset.value] = [day, clock, dated ? "" : state[limit]];
    if (dated && [...zone.options].some(({ value }) => value === zoneOf(state[limit])))
      zone.value = zoneOf(state[limit]);
  });
}

export function startTimeFilter() {
  const times = gallery.coverage.flatMap(({ from, to }) => (from && to ? [from, to] : []));
  times.sort((one, other) => Date.parse(one) - Date.parse(other));
  const [first = "", last = ""] = [times[0], times.at(-1)];
  // Times are typed as the page shows them, in the cameras' own zone.
  const zones = [...new Set(times.map(zoneOf))];
  zone.append(...zones.map((one) => new Option(one ? `UTC${one}` : "None stated", one)));
  byId("zone-field").hidden = zones.length < 2;
  byId("times").hidden = !first;
  byId("offsets").hidden = !(gallery.has_video && gallery.coverage.some(({ untimed }) => untimed));
  if (first) byId("covered").textContent = `The gallery covers ${periodText(first, last)}.`;
  startLimit("after", first.slice(0, 10), "00:00:00");
  startLimit("before", last.slice(0, 10), "23:59:59");
}
