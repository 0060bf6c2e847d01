// One match beside the query, with the reasons for its score.

import { byId, call, clock, element, pictureOf } from "./shared.js";

const RULES = { sum: "weighted sum", product: "all of", any: "best of", not: "opposite of" };
const dialog = byId("detail");
let shown;

byId("close").onclick = () => dialog.close();
dialog.onclick = (event) => {
  const edge = dialog.getBoundingClientRect();
  const outside = event.x < edge.left || event.x > edge.right || event.y < edge.top || event.y > edge.bottom;
  if (event.target === dialog && outside) dialog.close();
};
byId("frame-picture").onload = () => { byId("frame").hidden = false; };

export function showLegend(colours) {
  for (const [region, colour] of Object.entries(colours)) {
    const swatch = element("i");
    swatch.style.background = colour;
    byId("legend").append(element("li", {}, swatch, region.replace("_", " ")));
  }
}

function* rows(group, depth) {
  for (const part of group.parts) {
    const value = part.similarity ?? part.score;
    const notes = [part.wanted && `wanted ${part.wanted}`, part.found && `found ${part.found}`, part.missing && "not seen"];
    const name = part.parts ? part.label : `${part.region.replace("_", " ")} · ${part.channel}`;
    const note = part.parts ? RULES[part.rule] : notes.filter(Boolean).join(", ");
    const heading = element("td", {}, name, element("small", {}, note));
    heading.style.paddingLeft = `${depth}em`;
    const weight = ["sum", "product"].includes(group.rule) ? part.weight.toFixed(2) : "";
    yield element("tr", {}, heading, element("td", {}, element("meter", { value }), value.toFixed(2)), element("td", {}, weight));
    if (part.parts) yield* rows(part, depth + 1);
  }
}

export async function showDetail(match, request, photo, moreLikeThis) {
  shown = match;
  const source = [
    match.path ?? match.id,
    match.camera && `camera ${match.camera}`,
    match.time !== undefined && `at ${clock(match.time)}, seen ${clock(match.start)} to ${clock(match.end)}`,
  ];
  byId("detail-title").textContent = `#${match.rank}, score ${match.score.toFixed(3)}`;
  byId("detail-source").textContent = source.filter(Boolean).join(" · ");
  byId("detail-like").onclick = () => { dialog.close(); moreLikeThis(match); };
  byId("query-text").textContent = request.text ?? "";
  byId("query-text").hidden = !request.text;
  byId("query-picture").hidden = !photo;
  byId("overlay").onchange = () => {
    const tinted = byId("overlay").checked;
    byId("match-picture").src = pictureOf(tinted ? "regions" : "thumbnail", match.id);
    if (photo) byId("query-picture").src = tinted ? photo.regions : photo.picture;
    byId("legend").hidden = !tinted;
  };
  byId("overlay").onchange();
  byId("frame").hidden = true;
  if (match.box && match.path) byId("frame-picture").src = pictureOf("frame", match.id);
  byId("terms").replaceChildren();
  dialog.showModal();

  const { results } = await (await call("search", { ...request, explain: match.id })).json();
  const explanation = results.find((result) => result.id === match.id)?.explanation;
  if (explanation && shown === match) {
    byId("terms").replaceChildren(...rows(explanation, 0));
    const raw = (explanation.score * explanation.out_of).toFixed(1);
    byId("detail-title").append(element("small", {}, `${raw} out of ${+explanation.out_of.toFixed(1)}`));
  }
}
