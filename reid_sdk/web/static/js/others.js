// The open person's other sightings: those of their group or, when following them, a timeline of every camera.

/** @import { Sighting } from "./types.js" */

import { address, ask } from "./api.js";
import { collected } from "./collected.js";
import { byId, changeDetector, element, redraw } from "./dom.js";
import { counted, placeOf, summaryOf, whenLines } from "./format.js";
import { gallery } from "./gallery.js";
import { showError } from "./notices.js";
import { resultWith } from "./search.js";
import { inTimeOrder, isSame, keyOf, membersOf, remember, thumbnail } from "./sightings.js";
import { announce, go, state } from "./state.js";
import { timeline } from "./timeline.js";
import { decisions, verdicts } from "./verdicts.js";

const LANE_NAME_WIDTH = 150; // with the room that the last mark needs
const chart = byId("timeline");
const hasFollowedChanged = changeDetector();
const hasChanged = changeDetector();
/** @type {{id: string, sightings: Sighting[], notes: string[]} | null} */
let followed = null;
/** @type {(id: string) => void} */
let choose;

async function follow() {
  const id = state.open;
  try {
    const { results, notes } = await ask(address("follow", { id }));
    remember(results);
    if (id === state.open) followed = { id, sightings: results, notes };
    announce();
  } catch (error) {
    showError(error);
    go({ follow: false }, { replace: true });
  }
}

/**
 * @param {Sighting} sighting
 * @param {...(Node | string)} caption
 */
function button(sighting, ...caption) {
  const made = element("button", { type: "button", key: keyOf(sighting.id) }, thumbnail(sighting), ...caption);
  made.onclick = () => choose(sighting.id);
  made.dataset.id = sighting.id;
  const likelihood = sighting.likely === undefined ? "" : sighting.likely ? ", likely" : ", possible";
  made.dataset.about = summaryOf(sighting) + likelihood;
  return made;
}

/** @param {Sighting} sighting */
function tile(sighting) {
  const time = whenLines([sighting]).at(-1)?.split(/[– ]/)[0] ?? "";
  return element("li", {}, button(sighting, element("b", {}, placeOf(sighting)), element("span", {}, time)));
}

/** @param {Sighting} sighting */
function mark(sighting) {
  return Object.assign(button(sighting), { className: sighting.likely ? "mark likely" : "mark possible" });
}

/** @param {Sighting[] | undefined} sightings */
function followNote(sightings) {
  if (!sightings) return "Following…";
  const likely = sightings.filter((one) => one.likely).length;
  const counts = `${counted(likely, "likely sighting")} (solid) and ${sightings.length - likely} possible (dashed).`;
  return `${counts} ${followed?.notes.join(" ")}`;
}

/** Shows on each sighting whether it is the one on show, and what was done with it. */
function markButtons() {
  const [verdictOn, kept] = [verdicts(), new Set(collected().map(keyOf))];
  for (const one of /** @type {NodeListOf<HTMLElement>} */ (byId("others").querySelectorAll("[data-id]"))) {
    const { id = "", about } = one.dataset;
    one.ariaCurrent = String(isSame(id, state.sighting || state.open));
    one.dataset.verdict = verdictOn(id) ?? "";
    one.title = one.ariaLabel = [about, verdictOn(id), kept.has(keyOf(id)) && "collected"].filter(Boolean).join(", ");
  }
}

/** @param {Sighting | null} onShow Stands in for the group when the open sighting is not among the results. */
export function drawOthers(onShow) {
  if (hasFollowedChanged(state.follow && state.open, decisions) && state.follow) follow();
  const result = resultWith(state.open) ?? onShow;
  const group = result ? inTimeOrder(membersOf(result)) : [];
  const sightings = followed?.id === state.open ? followed.sightings : undefined;
  [byId("show-group").ariaPressed, byId("follow").ariaPressed] = [String(!state.follow), String(state.follow)];
  [byId("group").hidden, chart.hidden] = [state.follow, !state.follow];
  byId("show-group").textContent = counted(group.length, "sighting");
  byId("others-note").textContent = state.follow ? followNote(sightings) : gallery.group_note;
  if (hasChanged(state.follow, state.follow ? sightings : group.map(({ id }) => id), chart.clientWidth)) {
    const lanes = state.follow && sightings ? timeline(sightings, mark, chart.clientWidth - LANE_NAME_WIDTH) : [];
    redraw(byId("group"), state.follow ? [] : group.map(tile), byId("show-group"));
    redraw(chart, lanes, byId("follow"));
  }
  markButtons();
}

/** @param {(id: string) => void} onChoose */
export function startOthers(onChoose) {
  choose = onChoose;
  byId("show-group").onclick = () => go({ follow: false });
  byId("follow").onclick = () => go({ follow: true });
  addEventListener("resize", () => state.follow && announce());
}
