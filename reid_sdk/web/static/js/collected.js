// The sightings that the user has collected. Only their ids are kept, in this browser, for each gallery.

import { gallery } from "./gallery.js";
import { tell } from "./notices.js";
import { isSame } from "./sightings.js";
import { announce } from "./state.js";

const storageKey = () => `collected ${gallery.path}`;

/** @returns {string[]} */
export function collected() {
  return JSON.parse(localStorage.getItem(storageKey()) ?? "[]");
}

/**
 * @param {string[]} ids
 * @param {string} [message] With one, the change is reported, and can be undone.
 */
export function setCollected(ids, message) {
  const before = collected();
  localStorage.setItem(storageKey(), JSON.stringify(ids));
  announce();
  if (message) tell(message, () => setCollected(before));
}

/** @param {string} id */
export function toggleCollected(id) {
  const others = collected().filter((other) => !isSame(other, id));
  if (others.length < collected().length) setCollected(others, "Removed from the collection.");
  else setCollected([...others, id], "Added to the collection.");
}
