// The dialog for one result, and stepping from it to the next.

/** @import { Sighting } from "./types.js" */

import { actionButtons, actionMarker } from "./actions.js";
import { scoreBadge } from "./card.js";
import { dialog } from "./dialogs.js";
import { byId, changeDetector, isTyping, redraw } from "./dom.js";
import { focusCard } from "./grid.js";
import { showError } from "./notices.js";
import { drawOthers, startOthers } from "./others.js";
import { clearScene, drawScene } from "./scene.js";
import { isSearching, loadMore, resultWith, scoreSightings, searchNow, shown, standing } from "./search.js";
import { thumbnail } from "./sightings.js";
import { announce, CLOSED, go, onChange, state } from "./state.js";
import { referenceFor } from "./verdicts.js";
import { drawWhy } from "./why.js";

const idOnShow = () => state.sighting || state.open;
const show = dialog("detail", () => go(CLOSED));
const actions = actionButtons(idOnShow);
const hasSubjectChanged = changeDetector();
const hasSceneChanged = changeDetector();
const hasTitleChanged = changeDetector();
const hasQuestionChanged = changeDetector();
/** @type {Sighting | null} */
let onShow = null;
/** @type {string | undefined} The card to go back to. */
let cardId;
let shouldPlay = false;
let turn = 0;

async function load() {
  const [id, mine] = [idOnShow(), ++turn];
  const body = byId("sighting");
  body.ariaBusy = "true";
  try {
    const { results } = await scoreSightings([id], true);
    if (mine !== turn || !state.open) return;
    onShow = results[0] ?? null;
    byId("gone").textContent = "This person is no longer in the gallery: they were forgotten, or indexed afresh.";
    if (!onShow && resultWith(id)) searchNow();
  } catch (error) {
    if (mine !== turn) return;
    onShow = null;
    byId("gone").textContent = "This sighting could not be loaded.";
    showError(error, load);
  }
  if (!onShow && body.contains(document.activeElement)) byId("detail-title").focus();
  [body.ariaBusy, body.hidden, byId("gone").hidden] = ["false", !onShow, Boolean(onShow)];
  if (onShow) drawWhy(onShow);
  if ((hasSceneChanged(onShow?.id) || shouldPlay) && onShow) drawScene(onShow, shouldPlay);
  shouldPlay = false;
  announce();
}

/**
 * The result before or after the open one. That one may have been rejected, and so have left the list.
 * @param {number} step
 */
function neighbour(step) {
  const rank = resultWith(state.open)?.rank ?? state.rank;
  if (!rank) return undefined;
  return step > 0
    ? standing().find((one) => (one.rank ?? 0) > rank)
    : standing().findLast((one) => (one.rank ?? 0) < rank);
}

/** @param {number} step */
async function stepBy(step) {
  if (step > 0 && !neighbour(step)) await loadMore();
  const next = neighbour(step);
  if (next && state.open) go({ open: next.id, rank: next.rank, sighting: "" }, { replace: true });
}

function drawHeading() {
  const rank = resultWith(state.open)?.rank;
  const score = onShow?.score;
  if (hasTitleChanged(rank, score)) {
    redraw(byId("detail-title"), [rank ? `Result ${rank} ` : "Sighting ", score !== undefined && scoreBadge(score)]);
  }
  byId("previous").ariaDisabled = String(!neighbour(-1));
  byId("next").ariaDisabled = String(!neighbour(1) && !(rank && shown?.hasMore));
}

function drawQuestion() {
  const id = referenceFor(idOnShow());
  actionMarker()(actions, idOnShow());
  if (!hasQuestionChanged(id)) return;
  const question = id
    ? ["Is it the same person as", thumbnail({ id }, "this one"), "?"]
    : ["Is this who you are looking for?"];
  redraw(byId("question"), question);
}

function draw() {
  const isOpen = Boolean(state.open) && !state.panel;
  if (show(isOpen) && !isOpen) {
    clearScene();
    hasSceneChanged(null);
    hasSubjectChanged(null);
    [onShow, byId("sighting").hidden, byId("gone").hidden] = [null, true, true];
    if (!state.panel && !focusCard(cardId)) byId("status").focus();
  }
  if (!isOpen) return;
  const result = resultWith(state.open);
  cardId = (result && standing().includes(result) ? result : (neighbour(1) ?? neighbour(-1)))?.id;
  if (!isSearching && hasSubjectChanged(idOnShow(), shown?.search)) load();
  drawHeading();
  drawQuestion();
  if (onShow) drawOthers(onShow);
}

export function startDetail() {
  byId("sighting").hidden = true;
  byId("detail-actions").append(...actions);
  byId("previous").onclick = () => stepBy(-1);
  byId("next").onclick = () => stepBy(1);
  byId("detail").onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || isTyping(event)) return;
    event.preventDefault();
    stepBy(step);
  };
  startOthers((id) => {
    shouldPlay = true;
    hasSubjectChanged(null);
    go({ sighting: id === state.open ? "" : id }, { replace: true });
  });
  onChange(draw);
}
