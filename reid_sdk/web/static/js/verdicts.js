// Confirming and rejecting sightings. The gallery stores decisions about pairs: that two sightings are the same
// person, or are not. Here each is made against one reference, which is usually the first sighting confirmed.

/** @import { Decision } from "./types.js" */
/** @typedef {"confirmed" | "rejected" | null} Verdict */

import { address, ask, send } from "./api.js";
import { attempt, clearTold, tell } from "./notices.js";
import { isSame, keyOf, lookUp } from "./sightings.js";
import { go, state } from "./state.js";

/** @type {Decision[]} */
export let decisions = [];
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

export async function loadDecisions() {
  /** @type {Decision[]} */
  const stored = await ask(address("decisions"));
  await lookUp([...new Set(stored.flatMap(({ first, second }) => [first, second]))]);
  decisions = stored;
}

/**
 * The stored decisions about a sighting, each turned so that it comes first.
 * @param {string} id
 * @returns {Decision[]}
 */
function decisionsOn(id) {
  return decisions
    .flatMap((one) => [one, { ...one, first: one.second, second: one.first }])
    .filter(({ first }) => isSame(first, id));
}

/** The subject, and everyone who was decided to be the same person. */
export function confirmed() {
  const found = state.subject ? [state.subject] : [];
  for (const id of found) {
    for (const { second, same } of decisionsOn(id)) {
      if (same && !found.some((known) => isSame(known, second))) found.push(second);
    }
  }
  return found;
}

export function rejected() {
  const apart = confirmed().flatMap((id) => decisionsOn(id).filter(({ same }) => !same));
  const ids = [...state.dismissed, ...apart.map(({ second }) => second)];
  return [...new Map(ids.map((id) => [keyOf(id), id])).values()];
}

/** Makes a quick look-up of the verdicts as they now stand. */
export function verdicts() {
  const [yes, no] = [new Set(confirmed().map(keyOf)), new Set(rejected().map(keyOf))];
  /** @type {(id: string) => Verdict} */
  return (id) => (yes.has(keyOf(id)) ? "confirmed" : no.has(keyOf(id)) ? "rejected" : null);
}

/**
 * The sighting that a verdict on this one is about, or "" if there is none yet.
 * @param {string} id
 */
export function referenceFor(id) {
  const verdictOn = verdicts();
  const candidates = state.subject ? confirmed() : [state.open, ...state.like];
  return candidates.find((other) => other && !isSame(other, id) && verdictOn(other) !== "rejected") ?? "";
}

/**
 * The decisions to store for a verdict, and the state that goes with it.
 * @param {string} id
 * @param {Verdict} verdict
 */
function plan(id, verdict) {
  const reference = referenceFor(id);
  const known = [reference, ...confirmed()];
  const subject = isSame(state.subject, id) ? reference : state.subject;
  /** @type {Decision[]} */
  const changes = [];
  for (const { first, second, same } of decisionsOn(id)) {
    const isWithin = known.some((other) => isSame(other, second));
    // Those who were judged against this sighting keep their verdicts, against the reference.
    const isInherited = subject && confirmed().some((other) => isSame(other, id)) && !isSame(second, reference);
    if (isWithin || isInherited) changes.push({ first, second, same: null });
    if (isInherited) changes.push({ first: reference, second, same });
  }
  if (verdict && reference) changes.push({ first: reference, second: id, same: verdict === "confirmed" });
  const dismissed = state.dismissed.filter((other) => !isSame(other, id));
  if (verdict === "rejected" && !subject) dismissed.push(id);
  return { changes, next: { subject: subject || (verdict === "confirmed" ? reference || id : ""), dismissed } };
}

/**
 * @param {Decision[]} changes
 * @param {Partial<import("./state.js").State>} next
 */
async function store(changes, next) {
  if (changes.length) {
    tell("Storing the decision, and grouping again…");
    try {
      for (const change of changes) await send(address("decisions"), change);
    } finally {
      clearTold();
      await loadDecisions();
    }
  }
  go(next, { replace: true });
}

/**
 * Makes a change that can be undone. Changes wait their turn, since each builds on the one before.
 * @param {string} message
 * @param {() => {changes: Decision[], next: Partial<import("./state.js").State>}} planned
 */
function change(message, planned) {
  queue = queue.then(() =>
    attempt(async () => {
      const { changes, next } = planned();
      const before = { subject: state.subject, dismissed: state.dismissed };
      const reverse = changes.toReversed().map(({ first, second }) => {
        const earlier = decisionsOn(first).find((one) => isSame(one.second, second));
        return { first, second, same: earlier?.same ?? null };
      });
      await store(changes, next);
      tell(message, () => store(reverse, before));
    }),
  );
}

/**
 * @param {string} id
 * @param {Verdict} verdict
 */
export function judge(id, verdict) {
  const messages = { confirmed: "Confirmed. The search now uses this sighting too.", rejected: "Rejected." };
  change(verdict ? messages[verdict] : "The verdict is withdrawn.", () => plan(id, verdict));
}

/** @param {Decision} decision */
export function withdraw({ first, second }) {
  change("The decision is withdrawn.", () => ({ changes: [{ first, second, same: null }], next: {} }));
}
