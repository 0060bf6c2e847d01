// The dialog of collected sightings, which exports exactly what it lists, and of the gallery's stored decisions.

/** @import { Decision, Search, Sighting } from "./types.js" */

import { address, download, Problem } from "./api.js";
import { scoreBadge } from "./card.js";
import { collected, setCollected, toggleCollected } from "./collected.js";
import { dialog } from "./dialogs.js";
import { byId, changeDetector, element, iconButton, redraw } from "./dom.js";
import { counted, fileName, summaryOf } from "./format.js";
import { attempt, showError } from "./notices.js";
import { exportCsv } from "./results.js";
import { isSearching, scoreSightings, shown } from "./search.js";
import { inTimeOrder, thumbnail } from "./sightings.js";
import { announce, CLOSED, go, onChange, state } from "./state.js";
import { decisions, verdicts, withdraw } from "./verdicts.js";

const show = dialog("collection", () => go({ panel: "" }));
const hasListChanged = changeDetector();
const haveDecisionsChanged = changeDetector();
/** @type {{sightings: Sighting[], search: Search | null}} */
let listed = { sightings: [], search: null };
let turn = 0;

/** @param {Search | null} search */
function note(search) {
  if (!collected().length) return "Nothing is collected yet. Press Collect on a sighting to add it here.";
  if (!search) return "In order of time. With no description or photo in the search, the report gives no reasons.";
  const pictures = search.descriptors.length + search.like.length;
  const asked = [search.text && `“${search.text}”`, pictures && counted(pictures, "picture")].filter(Boolean);
  return `In order of time. The scores, and the report's reasons, are for the present search: ${asked.join(" and ")}.`;
}

/** @param {Sighting} sighting */
function row(sighting) {
  const { id, path, score, rank } = sighting;
  const about = [path && fileName(path), verdicts()(id)].filter(Boolean).join(" · ");
  const opener = element(
    "button",
    { type: "button", className: "plain", key: id, onclick: () => go({ ...CLOSED, panel: "", open: id }) },
    thumbnail(sighting),
    element("span", {}, element("b", {}, summaryOf(sighting)), element("span", { className: "quiet" }, about)),
  );
  const remove = iconButton("close", `Remove sighting ${rank}`, () => toggleCollected(id));
  return element("li", {}, opener, score !== undefined && scoreBadge(score), remove);
}

/**
 * @param {Decision} decision
 * @param {number} index
 */
function decisionRow(decision, index) {
  const words = element("span", {}, decision.same ? "The same person" : "Not the same person");
  const undo = iconButton("close", `Withdraw decision ${index + 1}`, () => withdraw(decision));
  return element("li", {}, thumbnail({ id: decision.first }), thumbnail({ id: decision.second }), words, undo);
}

async function load() {
  const mine = ++turn;
  const { search, results, missing } = await scoreSightings(collected());
  if (mine !== turn) return;
  listed = { search, sightings: inTimeOrder(results).map((one, index) => ({ ...one, rank: index + 1 })) };
  redraw(byId("collected"), listed.sightings.map(row), byId("collection-title"));
  if (!results.length && byId("exporting").contains(document.activeElement)) byId("collection-title").focus();
  byId("exporting").hidden = !results.length;
  byId("collection-note").textContent = note(search);
  if (!missing.length) return;
  setCollected(collected().filter((id) => !missing.includes(id)));
  showError(`The collection has lost ${counted(missing.length, "sighting")} that the gallery has since forgotten.`);
}

/** @param {() => Promise<void>} save */
function exportWith(save) {
  attempt(() =>
    save().catch(async (error) => {
      if (error instanceof Problem && error.status === 404) await load();
      throw error instanceof Problem ? new Problem(`Nothing was exported. ${error.message}`, error.status) : error;
    }),
  );
}

function saveReport() {
  const title = byId("report-title", HTMLInputElement).value.trim() || null;
  return download("report.html", address("report"), {
    ...listed.search,
    ids: listed.sightings.map(({ id }) => id),
    title,
  });
}

function draw() {
  const isOpen = state.panel === "collection";
  byId("collected-count").textContent = String(collected().length);
  show(isOpen);
  if (!isSearching && hasListChanged(isOpen && [collected(), shown?.search, decisions]) && isOpen) attempt(load);
  if (!isOpen || !haveDecisionsChanged(decisions)) return;
  byId("stored-summary").textContent = `${counted(decisions.length, "decision")} stored in the gallery`;
  redraw(byId("decisions"), decisions.map(decisionRow), byId("stored-summary"));
}

export function startCollection() {
  byId("exporting").hidden = true;
  byId("show-collection").onclick = () => go({ panel: "collection" });
  byId("export-report").onclick = () => exportWith(saveReport);
  byId("export-collection").onclick = () => exportWith(() => exportCsv("collection.csv", listed.sightings));
  byId("clear-collection").onclick = () => setCollected([], "The collection is empty.");
  addEventListener("storage", announce); // another tab has collected something
  onChange(draw);
}
