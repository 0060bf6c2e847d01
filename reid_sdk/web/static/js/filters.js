// The filters by camera and metadata, and the options for how results are listed.

import { byId, element } from "./dom.js";
import { placeOf, valueText } from "./format.js";
import { gallery } from "./gallery.js";
import { countFilters } from "./search.js";
import { go, onChange, state } from "./state.js";
import { startTimeFilter } from "./time-filter.js";

const LONGEST_MENU = 40;

/** @param {string} camera */
function cameraField(camera) {
  const box = element("input", { type: "checkbox" });
  box.onchange = () =>
    go({ cameras: box.checked ? [...state.cameras, camera] : state.cameras.filter((one) => one !== camera) });
  onChange(() => {
    box.checked = state.cameras.includes(camera);
  });
  return element("label", { className: "tick" }, box, placeOf({ id: "", camera }));
}

/**
 * A menu of the key's values or, if they are many, a box that completes them.
 * @param {[string, unknown[]]} entry
 * @param {number} index
 */
function metadataField([key, values], index) {
  const options = values.map((value) => new Option(valueText(value)));
  const list = values.length > LONGEST_MENU && element("datalist", { id: `values-${index}` }, ...options);
  const field = list ? element("input", { type: "text" }) : element("select", {}, new Option("Any", ""), ...options);
  if (list) field.setAttribute("list", list.id);
  field.onchange = () => {
    const { [key]: _, ...others } = state.where;
    const typed =
      typeof values[0] === "number" && Number.isFinite(Number(field.value)) ? Number(field.value) : field.value;
    const known = values.findIndex((value) => valueText(value) === field.value);
    go({ where: field.value ? { ...others, [key]: known < 0 ? typed : values[known] } : others });
  };
  onChange(() => {
    if (list && field === document.activeElement) return;
    field.value = Object.hasOwn(state.where, key) ? valueText(state.where[key]) : "";
  });
  return element("label", {}, key, field, list);
}

export function startFilters() {
  const [grouped, rerank] = [byId("grouped", HTMLInputElement), byId("rerank", HTMLInputElement)];
  const metadata = Object.entries(gallery.metadata);
  byId("camera-list").append(...gallery.cameras.map(cameraField));
  byId("cameras").hidden = !gallery.cameras.length;
  byId("metadata-list").append(...metadata.map(metadataField));
  byId("metadata").hidden = !metadata.length;
  startTimeFilter();
  grouped.onchange = () => go({ ungrouped: !grouped.checked });
  rerank.onchange = () => go({ rerank: rerank.checked });
  byId("clear-filters").onclick = () => {
    byId("filters").querySelector("summary")?.focus();
    go({ cameras: [], where: {}, after: "", before: "" });
  };
  byId("filters", HTMLDetailsElement).open = matchMedia("(width >= 56rem)").matches;
  onChange(() => {
    const count = countFilters(state);
    [grouped.checked, rerank.checked] = [!state.ungrouped, state.rerank];
    byId("rerank-field").hidden = !(state.photos.length || state.like.length || state.subject);
    byId("filter-count").textContent = String(count);
    byId("filter-count").hidden = byId("clear-filters").hidden = !count;
  });
}
