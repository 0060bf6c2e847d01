// What the gallery holds, as the server last told it.

import { address, ask } from "./api.js";

/** @type {import("./types.js").Overview} */
export let gallery;

export async function loadGallery() {
  gallery = await ask(address("gallery"));
}
