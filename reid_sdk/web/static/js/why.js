// Why a sighting matched: a sentence for each part of the search, whose regions are lit on the picture.

/** @import { Explanation, Sighting, Term } from "./types.js" */

import { address } from "./api.js";
import { byId, element, redraw } from "./dom.js";
import { gallery } from "./gallery.js";
import { shown } from "./search.js";
import { thumbnail } from "./sightings.js";
import { state } from "./state.js";

const RULES = { sum: "weighted sum", product: "geometric mean", any: "the best", not: "the opposite" };
const portrait = byId("portrait-picture", HTMLImageElement);

/** @param {string} region */
const inWords = (region) => (region === "body" ? "whole person" : region.replaceAll("_", " "));

/**
 * @param {string} id
 * @param {string[]} regions
 */
function light(id, regions) {
  portrait.src = regions.length ? address("regions", { id, lit: regions }) : address("thumbnail", { id });
  byId("lit").textContent = regions.length ? `Lit where seen: ${regions.map(inWords).join(", ")}` : "";
}

/**
 * @param {Term | Explanation} part
 * @returns {HTMLElement[]}
 */
function rowsOf(part, depth = 0) {
  const isGroup = "parts" in part;
  // A group of one adds nothing but its weight.
  if (isGroup && part.parts.length === 1 && part.rule !== "not" && !("channel" in part.parts[0] && part.label)) {
    return rowsOf({ ...part.parts[0], weight: part.weight }, depth);
  }
  const name = isGroup
    ? `${part.label || "all"}${part.parts.length > 1 || part.rule === "not" ? ` (${RULES[part.rule]})` : ""}`
    : `${inWords(part.region)} · ${part.channel}${part.missing ? " (not seen)" : ""}`;
  const heading = element("th", { scope: "row", className: isGroup ? "" : "quiet" }, name);
  heading.style.paddingLeft = `${0.75 * depth}rem`;
  const figures = [isGroup ? part.score : part.similarity, part.weight].map((one) => element("td", {}, one.toFixed(2)));
  const below = isGroup ? part.parts.flatMap((one) => rowsOf(one, depth + 1)) : [];
  return [element("tr", {}, heading, ...figures), ...below];
}

/**
 * The picture with every region in its own colour, and what the colours stand for.
 * @param {string} id
 */
function tinted(id) {
  const names = Object.entries(gallery.region_colours).map(([region, colour]) => {
    const name = element("li", {}, inWords(region));
    name.style.setProperty("--colour", colour);
    return name;
  });
  const picture = element("img", {
    alt: "The regions that were found",
    loading: "lazy",
    src: address("regions", { id }),
  });
  return [picture, element("ul", { id: "legend", className: "quiet" }, ...names)];
}

function queryPictures() {
  const pictures = [
    ...state.photos.map(({ picture }) => ({ id: "", thumbnail: picture })),
    ...(shown?.search.like ?? []).map((id) => ({ id })),
  ];
  return pictures.length
    ? ["Compared with", ...pictures.map((one, index) => thumbnail(one, `Search picture ${index + 1}`))]
    : [];
}

/** @param {Sighting} sighting */
export function drawWhy({ id, why = [], explanation }) {
  /** @param {number} chosen */
  function choose(chosen) {
    for (const [index, button] of buttons.entries()) button.ariaCurrent = String(index === chosen);
    light(id, why[chosen]?.regions ?? []);
  }

  /** @type {HTMLElement[]} */
  const buttons = why.map(({ sentence, score }, index) => {
    const badge = element("span", { className: "score" }, score.toFixed(2));
    const show = () => choose(index);
    const properties = { key: `reason ${index}`, onclick: show, onfocus: show, onpointerenter: show };
    return element("button", { type: "button", ...properties }, badge, element("span", {}, sentence));
  });
  const nothingAsked = element("li", { className: "quiet" }, "There is no description or photo to compare with.");
  const items = buttons.map((button) => element("li", {}, button));
  redraw(byId("reasons"), items.length ? items : [nothingAsked], byId("detail-title"));
  redraw(byId("terms"), explanation ? rowsOf(explanation) : []);
  byId("weights").hidden = !explanation;
  redraw(byId("tinted"), tinted(id));
  redraw(byId("compared"), queryPictures());
  choose(
    Math.max(
      why.findIndex(({ regions }) => regions.includes("upper_clothes")),
      0,
    ),
  ); // a hat may not be there to light
}
