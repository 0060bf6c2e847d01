// Where a sighting came from: its frame or its clip, with the person boxed, and what is known of its source.

/** @import { Sighting } from "./types.js" */

import { address, download, send } from "./api.js";
import { byId, element, keepFocusInView, redraw } from "./dom.js";
import { fileName, periodOf, periodText, valueText, whenLines } from "./format.js";
import { attempt } from "./notices.js";
import { addPhoto } from "./photos.js";

const screen = byId("screen");
const blur = byId("blur", HTMLInputElement);
/** @type {Sighting} */
let current;

const clipAddress = () => address("clip", { id: current.id, box: true, blur: blur.checked });

/**
 * A picture or video that fails to load gives no reason, so the server is asked for one.
 * @param {HTMLImageElement | HTMLVideoElement} media
 */
function display(media) {
  media.onerror = async () => {
    if (!media.isConnected) return;
    const reason = await send(media.src).then(
      () => "This browser cannot show it.",
      (error) => error.message,
    );
    if (media.isConnected) redraw(screen, [element("p", { role: "alert" }, reason)], byId("detail-title"));
  };
  redraw(screen, [media], byId("detail-title"));
}

function play() {
  const poster = address("frame", { id: current.id });
  const playing = { controls: true, autoplay: true, muted: true, playsInline: true };
  display(element("video", { src: clipAddress(), poster, ariaLabel: "The clip, with the person boxed", ...playing }));
  screen.scrollIntoView({ block: "nearest" });
  keepFocusInView();
}

/** @param {Sighting} sighting */
function facts(sighting) {
  const { camera, path, id, when_from, grey, metadata = {} } = sighting;
  const period = periodOf([sighting]);
  const source = when_from === "given" ? "as given when indexing" : `from the ${when_from}`;
  const rows = [
    ["Camera", camera],
    ["When", period ? `${periodText(...period)} (${source})` : "No date or time is known"],
    ["File", path && [path, ...whenLines([{ ...sighting, when: undefined }])].join(", ")],
    ["Picture", grey && "Grey, so its colours are unknown"],
    ...Object.entries(metadata).map(([key, value]) => [key, valueText(value)]),
    ["Id", id],
  ];
  return rows.flatMap(([name, value]) => (value ? [element("dt", {}, name), element("dd", {}, value)] : []));
}

/**
 * @param {Sighting} sighting
 * @param {boolean} shouldPlay
 */
export function drawScene(sighting, shouldPlay) {
  current = sighting;
  const isVideo = sighting.time !== undefined;
  for (const id of ["play", "blur-field", "save-clip"]) byId(id).hidden = !isVideo;
  byId("pick-in-frame").hidden = !(sighting.path && sighting.box);
  screen.hidden = !sighting.path;
  redraw(byId("facts"), facts(sighting));
  if (isVideo && shouldPlay) play();
  else if (screen.hidden) clearScene();
  else
    display(element("img", { src: address("frame", { id: sighting.id }), alt: "The source, with the person boxed" }));
}

export function clearScene() {
  screen.replaceChildren();
}

byId("play").onclick = play;
blur.onchange = () => screen.querySelector("video") && play();
byId("save-clip").onclick = () => attempt(() => download("clip.mp4", clipAddress()));
byId("pick-in-frame").onclick = () =>
  attempt(async () => {
    const frame = await (await send(address("frame", { id: current.id, box: false }))).blob();
    await addPhoto(new File([frame], fileName(current.path ?? "")), { mustPick: true });
  });
