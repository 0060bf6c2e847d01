"""The browser page on 20,000 people, in headless Chromium. Give it a gallery, or it indexes Market's pictures."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.shared import MARKET, table
from reid_sdk import Gallery

PEOPLE, CARDS = 20_000, 1000
PIXELS_A_FRAME = 50  # 3,000 a second: a brisk flick
SLOW_FRAME = 34  # milliseconds: more than two frames at 60 a second
DESCRIPTIONS = [
    f"{top} shirt, {bottom} pants{more}"
    for top in ("red", "white", "black", "blue")
    for bottom, more in (
        ("black", ""),
        ("blue", ""),
        ("grey", ", no hat"),
        ("black", ", a backpack"),
        ("dark", ", long hair"),
    )
]
MEASURES = Path(__file__).with_suffix(".js").read_text().replace("export ", "")


def market_gallery(folder: Path) -> Path:
    pictures = [path for part in ("bounding_box_test", "query") for path in sorted((MARKET / part).glob("*.jpg"))]
    Gallery.create(folder).add(pictures[:PEOPLE], camera_pattern=r"_c(\d)")
    return folder


@contextmanager
def served(gallery: Path) -> Iterator[Page]:
    command = [sys.executable, "-m", "reid_sdk", "serve", "--gallery", str(gallery), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            assert server.stderr
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_viewport_size({"width": 1280, "height": 800})
            page.goto(re.findall(r"http://\S+", server.stderr.readline())[0])
            page.wait_for_selector("#welcome")
            yield page
        finally:
            server.terminate()


def time_search(page: Page, text: str) -> float:
    page.fill("#text", text)
    page.evaluate(f"() => {{ {MEASURES}; window.measured = untilResults(); }}")
    page.keyboard.press("Enter")
    return float(page.evaluate("window.measured"))


def searching(page: Page) -> Iterator[list[object]]:
    first = time_search(page, "green shirt")
    yield ["The first, as soon as the server starts", first, first]
    times = [time_search(page, text) for text in DESCRIPTIONS]
    yield [f"{len(times)} descriptions", float(np.median(times)), max(times)]
    page.get_by_role("button", name="More like this: result 1", exact=True).click()
    page.wait_for_selector("#outcome[aria-busy=false]")
    times = [time_search(page, text) for text in DESCRIPTIONS if text.startswith("blue")]
    yield [f"{len(times)} descriptions, each with a picture", float(np.median(times)), max(times)]


def scrolling(page: Page) -> Iterator[list[object]]:
    page.click("#new-search")
    time_search(page, "black pants")
    page.mouse.move(700, 400)  # over the cards, as a wheel has it, which makes the browser test for hovering
    for name in ("While they load", "Once they are loaded"):
        frames = np.array(page.evaluate(f"() => {{ {MEASURES}; return scrollDownTo({CARDS}, {PIXELS_A_FRAME}); }}"))
        slow = float(100 * np.mean(frames > SLOW_FRAME))
        yield [name, float(1000 / frames.mean()), float(np.percentile(frames, 95)), slow]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        gallery = Path(sys.argv[1]) if sys.argv[1:] else market_gallery(Path(scratch) / "market.reid")
        title = f"From Enter to painted results, on {len(Gallery.open(gallery)):,} people"
        with served(gallery) as page:
            table(title, ("Search", "Median, ms", "Slowest, ms"), searching(page))
            headings = ("Cards", "Frames a second", "95th percentile, ms", f"Frames over {SLOW_FRAME} ms, %")
            table(f"Scrolling {CARDS:,} cards", headings, scrolling(page))


if __name__ == "__main__":
    main()
