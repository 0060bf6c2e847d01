// The measurements that page.py takes inside the browser.

const nextFrame = () => new Promise(requestAnimationFrame);
const cards = () => document.querySelectorAll(".card");

/** Milliseconds from the next key press until new cards, with their pictures, have been painted. */
export async function untilResults() {
  const before = cards()[0];
  /** @type {Event} */
  const key = await new Promise((resolve) => addEventListener("keydown", resolve, { once: true }));
  while (!cards().length || cards()[0] === before) await nextFrame();
  await Promise.all([...cards()].map((card) => card.querySelector("img")?.decode()));
  await nextFrame();
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - key.timeStamp;
}

/**
 * Scrolls until this card is reached, and gives the milliseconds that each frame took.
 * @param {number} card
 * @param {number} step Pixels a frame.
 */
export async function scrollDownTo(card, step) {
  scrollTo(0, 0);
  const frames = [];
  let last = await nextFrame();
  while ((cards()[card - 1]?.getBoundingClientRect().top ?? Number.POSITIVE_INFINITY) > innerHeight) {
    if (cards().length < card && document.getElementById("more")?.hidden) throw new Error("There are too few results.");
    scrollBy(0, step);
    const now = await nextFrame();
    frames.push(now - last);
    last = now;
  }
  return frames;
}
