// The search form and the grid of results.

import { showDetail, showLegend } from "./detail.js";
import { byId, call, clock, element, pictureOf } from "./shared.js";
import { suggest } from "./suggestions.js";

const text = byId("text");
let photo = null; // { picture, regions, and descriptor or id }
let latest = null; // the request whose results are on show

function showError(error, typed) {
  byId("error").hidden = !error;
  text.ariaInvalid = String(Boolean(error?.span));
  if (!error) return;
  byId("error").replaceChildren(error.message);
  if (error.span) {
    const [start, end] = error.span;
    const letters = [...typed]; // the server counts code points
    const part = (from, to) => letters.slice(from, to).join("");
    byId("error").prepend(element("code", {}, part(0, start), element("mark", {}, part(start, end)), part(end)));
  }
}

function currentRequest() {
  const seconds = (id) => (byId(id).value === "" ? null : byId(id).valueAsNumber);
  return {
    text: text.value.trim() ? text.value : null,
    descriptors: photo?.descriptor ? [photo.descriptor] : [],
    like: photo?.id ? [photo.id] : [],
    rerank: byId("rerank").checked,
    top: Number(byId("top").value),
    cameras: byId("camera").value ? [byId("camera").value] : [],
    after: seconds("after"),
    before: seconds("before"),
  };
}

async function search() {
  const request = (latest = currentRequest());
  const queryPhoto = photo;
  showError(null);
  let answer = { results: [] };
  if (request.text || photo) {
    byId("status").textContent = "Searching…";
    try {
      answer = await (await call("search", request)).json();
    } catch (error) {
      if (request === latest) showError(error, request.text);
    }
  }
  if (request !== latest) return;
  const asked = [answer.query, photo && "the photo"].filter(Boolean).join(" and ");
  const outcome = answer.results.length ? `Best ${answer.results.length} for ${asked}` : `Nobody matches ${asked}`;
  byId("status").textContent = asked && byId("error").hidden ? outcome : "";
  byId("results").replaceChildren(...answer.results.map((match) => card(match, request, queryPhoto)));
  byId("welcome").hidden = Boolean(request.text || photo);
  byId("export").hidden = !answer.results.length;
}

function card(match, request, queryPhoto) {
  const name = (match.path ?? match.id).split(/[\\/]/).pop();
  const open = element(
    "button",
    { className: "open", title: name, onclick: () => showDetail(match, request, queryPhoto, moreLikeThis).catch(showError) },
    element("img", { src: pictureOf("thumbnail", match.id), alt: "", loading: "lazy" }),
    element("span", { className: "figures" }, element("b", {}, `#${match.rank}`), match.score.toFixed(2)),
    element("span", { className: "name" }, match.time === undefined ? name : `${clock(match.time)} ${name}`),
  );
  return element("li", {}, open, element("button", { className: "like", onclick: () => moreLikeThis(match) }, "More like this"));
}

function usePhoto(chosen) {
  photo = chosen;
  byId("choice").hidden = true;
  byId("chip").hidden = byId("rerank-label").hidden = !photo;
  if (photo) byId("chip-picture").src = photo.picture;
  text.focus();
  search();
}

function moreLikeThis(match) {
  text.value = "";
  usePhoto({ id: match.id, picture: pictureOf("thumbnail", match.id), regions: pictureOf("regions", match.id) });
}

async function upload(file) {
  if (!file) return;
  showError(null);
  byId("status").textContent = "Reading the photo…";
  try {
    const people = await (await call("photo", file)).json();
    if (people.length === 1) return usePhoto(people[0]);
    byId("choices").replaceChildren(...people.map((person, index) => element(
      "button", { type: "button", onclick: () => usePhoto(person) }, element("img", { src: person.picture, alt: `Person ${index + 1}` }),
    )));
    byId("choice").hidden = false;
    byId("choices").firstChild.focus();
  } catch (error) {
    showError(error);
  }
  byId("status").textContent = "";
}

async function exportCsv() {
  const href = URL.createObjectURL(await (await call("search.csv", latest)).blob());
  element("a", { href, download: "results.csv" }).click();
  URL.revokeObjectURL(href);
}

function moveInGrid(event) {
  const cards = [...document.querySelectorAll("#results .open")];
  const columns = getComputedStyle(byId("results")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  const next = step && cards[cards.indexOf(event.target.closest("li").firstChild) + step];
  if (next) {
    event.preventDefault();
    next.focus();
  }
}

byId("form").onsubmit = (event) => { event.preventDefault(); search(); };
for (const id of ["rerank", "camera", "after", "before", "top"]) byId(id).onchange = search;
for (const example of byId("examples").children) example.onclick = () => { text.value = example.textContent; search(); };
byId("pick").onclick = () => byId("file").click();
byId("file").onchange = (event) => { upload(event.target.files[0]); event.target.value = ""; };
byId("clear").onclick = () => usePhoto(null);
byId("export").onclick = () => exportCsv().catch(showError);
byId("results").onkeydown = moveInGrid;
document.onpaste = (event) => upload(event.clipboardData.files[0]);
document.ondragover = (event) => { event.preventDefault(); document.body.classList.add("dropping"); };
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  upload(event.dataTransfer.files[0]);
};

try {
  const gallery = await (await call("gallery")).json();
  byId("camera").append(...gallery.cameras.map((camera) => new Option(camera, camera)));
  byId("camera-label").hidden = gallery.cameras.length < 2;
  for (const label of document.querySelectorAll(".timed")) label.hidden = !gallery.has_video;
  suggest(text, gallery.words);
  showLegend(gallery.region_colours);
  byId("size").textContent = `${gallery.people.toLocaleString()} people`;
} catch (error) {
  showError(error);
}
