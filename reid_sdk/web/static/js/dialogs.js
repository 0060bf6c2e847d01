// Opens and closes dialogs.

import { byId } from "./dom.js";
import { placeNotices } from "./notices.js";

/**
 * Returns a function that shows or hides the dialog, and says whether that changed anything.
 * @param {string} id
 * @param {() => void} onDismiss Called for Escape, the close button, or a click outside.
 */
export function dialog(id, onDismiss) {
  const box = byId(id, HTMLDialogElement);
  let isWanted = false;
  box.closedBy = "any";
  box.querySelector(".close")?.addEventListener("click", onDismiss);
  box.addEventListener("cancel", onDismiss);
  box.addEventListener("close", () => isWanted && !box.open && onDismiss()); // a browser may skip "cancel"
  /** @param {boolean} show */
  return (show) => {
    if (show === isWanted) return false;
    isWanted = show;
    if (show) box.showModal();
    else box.close();
    placeNotices();
    return true;
  };
}
