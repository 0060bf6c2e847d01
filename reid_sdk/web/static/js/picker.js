// Shows a photo of several people with their boxes, for the user to pick one or to draw one.

/** @import { Box, Photo, Scene } from "./types.js" */

import { address, ask } from "./api.js";
import { dialog } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { counted } from "./format.js";
import { attempt } from "./notices.js";

const KEY_STEP = 0.02; // of the photo's side
const LEAST_DRAG = 8; // in pixels on the screen: anything less is a click
const [canvas, drawn, status] = [byId("canvas"), byId("drawn"), byId("picker-status")];

/** @type {{file: File, scene: Scene, resolve: (photo: Photo | null) => void} | null} */
let current = null;
/** @type {Box} As shares of the photo's width and height, like every box in this file. */
let draft = [0, 0, 1, 1];
const show = dialog("picker", () => finish(null));

/** @param {Photo | null} photo */
function finish(photo) {
  show(false);
  current?.resolve(photo);
  current = null;
}

/**
 * @param {HTMLElement} target
 * @param {Box} box
 */
function place(target, [left, top, right, bottom]) {
  target.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  return target;
}

/** @param {Box} shares */
function use(shares) {
  attempt(async () => {
    if (!current) return;
    const { file, scene } = current;
    const box = shares.map((share, index) => Math.round(share * (index % 2 ? scene.height : scene.width)));
    const [photo] = await ask(address("photo", { box: box.join() }), file);
    if (current?.scene === scene) finish(photo);
  });
}

/** @param {number[] | null} corners Two opposite corners, or null for no box. */
function setDraft(corners) {
  for (const id of ["drawn", "use-drawn", "drawing-keys"]) byId(id).hidden = !corners;
  if (!corners) return;
  const [x1, y1, x2, y2] = corners.map((share) => Math.min(Math.max(share, 0), 1));
  draft = [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
  place(drawn, draft);
}

/**
 * @param {File} file
 * @param {Scene} scene
 */
async function findPeople(file, scene) {
  status.textContent = "Looking for people… You can also drag a box around one.";
  /** @type {{boxes?: Box[], problem?: string}} */
  const { boxes = [], problem } = await ask(address("detect"), file).catch((error) => ({ problem: error.message }));
  if (current?.scene !== scene) return;
  const buttons = boxes.map(([left, top, right, bottom], index) => {
    /** @type {Box} */
    const shares = [left / scene.width, top / scene.height, right / scene.width, bottom / scene.height];
    const properties = { className: "box", ariaLabel: `Person ${index + 1}`, onclick: () => use(shares) };
    const button = element("button", { type: "button", ...properties }, element("b", {}, String(index + 1)));
    button.style.zIndex = String(Math.round(1000 * (1 - (shares[2] - shares[0]) * (shares[3] - shares[1])))); // small on top
    return place(button, shares);
  });
  byId("boxes").replaceChildren(...buttons);
  if (boxes.length) status.textContent = `Found ${counted(boxes.length, "person", "people")}. Pick one, or drag a box.`;
  else status.textContent = `Drag a box around the person. ${problem ?? "The detector found nobody."}`;
  if (document.activeElement === byId("picker-title")) buttons[0]?.focus();
}

/**
 * @param {File} file
 * @param {Scene} scene
 * @returns {Promise<Photo | null>} It is null if the user gives up.
 */
export function pick(file, scene) {
  current?.resolve(null);
  const { promise, resolve } = Promise.withResolvers();
  current = { file, scene, resolve };
  byId("picker-picture", HTMLImageElement).src = scene.picture;
  canvas.style.setProperty("--shape", String(scene.width / scene.height));
  byId("boxes").replaceChildren();
  setDraft(null);
  show(true);
  findPeople(file, scene);
  return promise;
}

canvas.onpointerdown = (down) => {
  const area = canvas.getBoundingClientRect();
  /** @param {PointerEvent} event */
  const at = (event) => [(event.x - area.left) / area.width, (event.y - area.top) / area.height];
  canvas.onpointermove = (move) => {
    if (!move.buttons || Math.hypot(move.x - down.x, move.y - down.y) < LEAST_DRAG) return;
    canvas.setPointerCapture(move.pointerId); // so that the drag ends in no click on a box
    setDraft([...at(down), ...at(move)]);
  };
};
canvas.onpointerup = (event) => {
  canvas.onpointermove = null;
  if (canvas.hasPointerCapture(event.pointerId)) drawn.focus();
};
drawn.onkeydown = (event) => {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  setDraft(draft.map((share, index) => (event.shiftKey && index < 2 ? share : share + KEY_STEP * step[index % 2])));
};
byId("draw").onclick = () => {
  setDraft([0.4, 0.2, 0.6, 0.8]);
  drawn.focus();
};
drawn.onclick = byId("use-drawn").onclick = () => use(draft);
byId("use-whole").onclick = () => use([0, 0, 1, 1]);
