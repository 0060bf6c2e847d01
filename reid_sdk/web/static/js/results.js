// What stands around the grid: how well the search went, its notes, more results on scrolling, and the CSV.

/** @import { Shown } from "./search.js" */

import { address, download } from "./api.js";
import { isGood } from "./card.js";
import { byId, changeDetector, element, redraw } from "./dom.js";
import { counted } from "./format.js";
import { gallery } from "./gallery.js";
import { drawGrid, focusCard } from "./grid.js";
import { attempt } from "./notices.js";
import { countFilters, isScored, isSearching, loadMore, refusal, shown, standing } from "./search.js";
import { announce, onChange, photosLeftBehind, state } from "./state.js";

const more = byId("more");
const hasOutcomeChanged = changeDetector();
const hasLengthChanged = changeDetector();
/** @type {Shown | null} The search whose poor results the user asked to see. */
let insistedOn = null;
/** @type {Shown | null} */
let drawn = null;

/** @param {Shown} results */
function headline({ search, group, hasMore, matches }) {
  const good = standing().filter(({ score = 1 }) => isGood(score)).length;
  const mayBeMore = hasMore && isGood(matches.at(-1)?.score ?? 1);
  const [one, many] = group ? ["person", "people"] : ["sighting", "sightings"];
  const count = `${mayBeMore ? "At least " : ""}${counted(good, one, many)}`;
  if (!matches.length) return countFilters(search) ? "Nobody passes these filters" : "Nobody was found";
  if (!isScored(search)) return `${count} seen, in order of time`;
  return good || mayBeMore ? `${count} ${good === 1 ? "fits" : "fit"} well` : "Nobody fits this search";
}

function status() {
  if (!gallery.people && !shown?.matches.length) return "This gallery is empty";
  if (shown) return headline(shown);
  if (isSearching) return "Searching…";
  return refusal ? "Nothing was searched for" : "Who are you looking for?";
}

function notes() {
  const lost = photosLeftBehind();
  const aboutLink = `This search also had ${counted(lost, "photo")}. Links never carry photos, so results may differ.`;
  return [...(lost ? [aboutLink] : []), ...(shown?.answer.notes ?? [])];
}

function draw() {
  const best = standing()[0]?.score;
  const isPoor = best !== undefined && !isGood(best);
  if (state.rank || (shown?.isRevision && insistedOn === drawn)) insistedOn = shown;
  const isHeldBack = isPoor && insistedOn !== shown;
  if (shown !== drawn && shown && !shown.isRevision) scrollTo({ top: 0 });
  drawn = shown;
  drawGrid(isHeldBack ? null : shown);
  byId("outcome").ariaBusy = String(isSearching);
  byId("empty").hidden = Boolean(gallery.people || shown?.matches.length);
  byId("welcome").hidden = Boolean(shown || refusal || isSearching || !gallery.people);
  byId("nothing").hidden = !isHeldBack;
  byId("export-results").hidden = isHeldBack || best === undefined;
  more.hidden = isHeldBack || !shown?.hasMore;
  if (hasOutcomeChanged(status(), notes(), best)) {
    byId("status").textContent = status();
    redraw(
      byId("notes"),
      notes().map((note) => element("li", {}, note)),
    );
    byId("nothing-advice").textContent =
      `The closest scores ${best?.toFixed(2)}, and a good match scores ${shown?.answer.good_score.toFixed(2)} or more. ` +
      "Remove a part that the witness was unsure of, or check that the gallery covers the place and time.";
  }
  // Looking afresh loads another page if this one did not fill the window.
  if (hasLengthChanged(shown?.fetched, isSearching, isHeldBack)) {
    nearEnd.disconnect();
    nearEnd.observe(more);
  }
}

const nearEnd = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && loadMore(), {
  rootMargin: "0px 0px 120% 0px",
});

/**
 * Saves these sightings as CSV, with the ranks and scores that they are shown with.
 * @param {string} name
 * @param {import("./types.js").Sighting[]} sightings
 */
export function exportCsv(name, sightings, withScores = true) {
  const rows = sightings.map(({ id, rank, score }) => ({ id, rank, score: withScores ? score : null }));
  return download(name, address("sightings.csv"), rows);
}

export function startResults() {
  byId("index-command").textContent = `reid-sdk index FOLDER --gallery '${gallery.path.replaceAll("'", "'\\''")}'`;
  more.onclick = async () => {
    const count = standing().length;
    await loadMore();
    focusCard(standing()[count]?.id);
  };
  byId("show-weak").onclick = () => {
    insistedOn = shown;
    announce();
    focusCard(standing()[0]?.id);
  };
  byId("export-results").onclick = () =>
    attempt(() => exportCsv("results.csv", standing(), Boolean(shown && isScored(shown.search))));
  onChange(draw);
}
