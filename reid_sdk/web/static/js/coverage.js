// The dialog that says what the gallery covers and what it skipped, so that "nobody fits" can be trusted.

import { dialog } from "./dialogs.js";
import { byId, element, redraw } from "./dom.js";
import { counted, periodText } from "./format.js";
import { gallery, loadGallery } from "./gallery.js";
import { attempt } from "./notices.js";
import { go, onChange, state } from "./state.js";

const MOST_ROWS = 200;
const show = dialog("coverage", () => go({ panel: "" }));

/** @param {{from?: string | null, to?: string | null}} entry */
const period = ({ from, to }) => (from ? periodText(from, to ?? from) : "No time is known");

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {string[][]} rows
 */
function table(title, headings, rows) {
  if (!rows.length) return [];
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = rows.slice(0, MOST_ROWS).map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, cell))));
  return [
    element("h3", {}, title),
    element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)),
    rows.length > MOST_ROWS && element("p", { className: "quiet" }, "For the rest, run: reid-sdk info --json"),
  ];
}

function draw() {
  const { coverage, sources, skipped } = gallery;
  const sightings = coverage.reduce((total, camera) => total + camera.sightings, 0);
  byId("show-coverage").textContent = counted(sightings, "sighting");
  const cameras = coverage.map((one) => [
    one.camera ?? "No camera",
    `${one.sightings.toLocaleString("en")}${one.from && one.untimed ? ` (${one.untimed} with no time)` : ""}`,
    period(one),
  ]);
  const files = sources.map((one) => {
    const notes = [!one.people && "Nobody was found.", one.unfinished && "Not read to its end.", ...(one.notes ?? [])];
    return [one.path, [`${period(one)}.`, ...notes].filter(Boolean).join(" ")];
  });
  redraw(byId("coverage-body"), [
    element("p", { className: "quiet" }, gallery.path),
    ...table("Cameras", ["Camera", "Sightings", "Covers"], cameras),
    ...table("Videos, and files with nobody in them", ["File", "Covers"], files),
    ...table(
      "Skipped",
      ["File", "Why"],
      skipped.map(({ path, reason }) => [path, reason]),
    ),
    !skipped.length && element("p", {}, "No file was skipped."),
  ]);
}

export function startCoverage() {
  draw();
  byId("show-coverage").title = "What this gallery covers";
  byId("show-coverage").onclick = () => go({ panel: "coverage" });
  onChange(() => {
    const isOpen = state.panel === "coverage";
    if (show(isOpen) && isOpen) attempt(() => loadGallery().then(draw));
  });
}
