// The pictures in a search: photos that the user adds, sightings that serve as photos, and those that were judged.

/** @import { Photo, Scene } from "./types.js" */

import { address, ask, Problem } from "./api.js";
import { byId, changeDetector, element, iconButton, redraw } from "./dom.js";
import { gallery } from "./gallery.js";
import { clearError, clearTold, showError, tell } from "./notices.js";
import { pick } from "./picker.js";
import { thumbnail } from "./sightings.js";
import { CLOSED, go, onChange, state } from "./state.js";
import { confirmed, judge, rejected } from "./verdicts.js";

const MOST_PHOTOS = 10;
/** @type {Map<string, File>} The file that each descriptor came from, for picking someone else in it. */
const files = new Map();
const hasChanged = changeDetector();

/**
 * @param {File} file
 * @param {{mustPick?: boolean, instead?: Photo}} [options]
 */
export async function addPhoto(file, { mustPick = false, instead } = {}) {
  try {
    if (!instead && state.photos.length >= MOST_PHOTOS)
      throw new Error(`A search holds at most ${MOST_PHOTOS} photos.`);
    if (file.size > gallery.max_upload_bytes) {
      throw new Error(`The file is larger than the limit of ${gallery.max_upload_bytes / 1e6} MB.`);
    }
    if (
      !(await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => null))
    )
      throw new Error("It cannot be read as a file.");
    tell(`Reading ${file.name}…`);
    /** @type {Scene} */
    const scene = await ask(address("scene"), file).finally(clearTold);
    const person = (!mustPick && scene.person) || (await pick(file, scene));
    if (!person) return;
    const photo = { descriptor: person.descriptor, picture: person.picture };
    files.set(photo.descriptor, file);
    const others = state.photos.filter(
      ({ descriptor }) => ![photo.descriptor, instead?.descriptor].includes(descriptor),
    );
    go({ ...CLOSED, text: byId("text", HTMLInputElement).value, photos: [...others, photo] });
  } catch (error) {
    const { message, status = 400 } = /** @type {Problem} */ (error);
    showError(new Problem(`${file.name} was not added. ${message}`, status), () =>
      addPhoto(file, { mustPick, instead }),
    );
  }
}

/** @param {FileList | null | undefined} chosen */
async function addPhotos(chosen) {
  if (chosen?.length) clearError();
  for (const file of [...(chosen ?? [])]) await addPhoto(file);
}

/**
 * @param {string} kind
 * @param {HTMLImageElement} picture
 * @param {Node | string} label
 * @param {HTMLElement} remove
 */
function chip(kind, picture, label, remove) {
  return element("li", { className: `chip picture ${kind}` }, picture, label, remove);
}

/**
 * @param {Photo} photo
 * @param {number} index
 */
function photoChip(photo, index) {
  const [name, file] = [`Photo ${index + 1}`, files.get(photo.descriptor)];
  const onclick = () => file && addPhoto(file, { mustPick: true, instead: photo });
  const title = "Pick someone else in this photo";
  const remove = () => go({ photos: state.photos.filter(({ descriptor }) => descriptor !== photo.descriptor) });
  return chip(
    "photo",
    element("img", { className: "thumbnail", src: photo.picture, alt: "" }),
    file ? element("button", { type: "button", className: "plain", title, onclick, key: name }, name) : name,
    iconButton("close", `Remove ${name.toLowerCase()}`, remove),
  );
}

/**
 * @param {string} kind
 * @param {string} label
 * @param {string[]} ids
 * @param {(id: string) => void} remove
 */
function sightingChips(kind, label, ids, remove) {
  return ids.map((id, index) => {
    const button = iconButton("close", `Remove “${label}” ${index + 1}`, () => remove(id));
    return chip(kind, thumbnail({ id }), label, button);
  });
}

function draw() {
  const [yes, no] = [confirmed(), rejected()];
  if (!hasChanged(state.photos, state.like, yes, no)) return;
  const chips = [
    ...state.photos.map(photoChip),
    ...sightingChips("like", "Like this", state.like, (id) => go({ like: state.like.filter((one) => one !== id) })),
    ...sightingChips("confirmed", "Confirmed", yes, (id) => judge(id, null)),
    ...sightingChips("rejected", "Rejected", no, (id) => judge(id, null)),
  ];
  redraw(byId("examples-of-person"), chips, byId("text"));
}

export function startPhotos() {
  const chooser = byId("file", HTMLInputElement);
  byId("add-photo").onclick = () => chooser.click();
  chooser.onchange = () => {
    addPhotos(chooser.files);
    chooser.value = "";
  };
  document.onpaste = (event) => addPhotos(event.clipboardData?.files);
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    addPhotos(event.dataTransfer.files);
  };
  onChange(draw);
}
