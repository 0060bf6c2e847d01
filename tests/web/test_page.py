"""The page in headless Chromium."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from reid_sdk import Gallery

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
MARKUP = "<img src=x onerror=alert(1)>.png"


@pytest.fixture(scope="module")
def address(figures, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    shutil.copy(figures / "orange-plain-top_green-pants_c1.png", folder / MARKUP)
    Gallery.create(folder / "gallery").add([figures, folder / MARKUP], camera_pattern=r"_c(\d)")
    command = [sys.executable, "-m", "reid_sdk", "serve", "--gallery", folder / "gallery", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://127\.0\.0\.1:\d+/\?token=\S+", server.stderr.readline())[0]
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")) and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser, address):
    page, problems = browser.new_page(), []
    expect.set_options(timeout=30_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((address.partition("?")[0], "data:", "blob:")) or problems.append(request)
        ),
    )
    page.goto(address)
    expect(page.locator("#size")).to_have_text("49 people")
    yield page
    page.close()
    assert problems == []


def search(page, text):
    page.fill("#text", text)
    page.press("#text", "Enter")


def first_name(page):
    return expect(page.locator("#results .name").first)


def test_by_keyboard_alone(page):
    page.keyboard.type("white checkere")
    expect(page.get_by_role("option", name="checkered")).to_be_visible()
    for key in ("ArrowDown", "Enter", *"top", "Enter"):
        page.keyboard.press(key)
    first_name(page).to_contain_text("white-checkered")
    while page.evaluate("document.activeElement.className") != "open":
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#detail-title")).to_contain_text("#2")
    expect(page.locator("#terms")).to_contain_text("upper clothes · sae")
    page.keyboard.press("Escape")
    expect(page.locator("#results .open").nth(1)).to_be_focused()


def test_errors_show_inline_and_text_stays_text(page):
    search(page, "red chekered <b>top</b>")
    expect(page.locator("#error")).to_contain_text("Did you mean 'checkered'?")
    expect(page.locator("#error mark")).to_have_text("chekered")
    expect(page.locator("#error code")).to_have_text("red chekered <b>top</b>")
    search(page, "orange shirt")
    page.locator("#results .open", has_text=MARKUP).click()
    expect(page.locator("#detail-source")).to_contain_text(MARKUP)


def test_a_dropped_photo_more_like_this_and_export(page, red):
    dropped = page.evaluate_handle(
        "bytes => { const data = new DataTransfer();"
        "data.items.add(new File([new Uint8Array(bytes)], 'a.png')); return data; }",
        list(red.read_bytes()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    first_name(page).to_have_text(red.name)
    page.locator("#results .open").first.click()
    expect(page.locator("#query-picture")).to_have_js_property("naturalHeight", 256)
    expect(page.locator("#match-picture")).to_have_js_property("naturalHeight", 256)
    page.click("#close")
    other = page.locator("#results .name").nth(9).text_content()
    page.locator("#results .like").nth(9).click()
    first_name(page).to_have_text(other)
    with page.expect_download() as download:
        page.click("#export")
    rows = download.value.path().read_text("utf-8-sig").splitlines()
    assert (len(rows), other in rows[1]) == (25, True)


def test_it_fits_a_narrow_screen(page):
    page.set_viewport_size({"width": 340, "height": 700})
    search(page, "red shirt")
    page.locator("#results .open").first.click()
    expect(page.locator("#terms")).to_contain_text("colour")
    assert page.evaluate(
        "[document.documentElement, document.getElementById('detail')].every(e => e.scrollWidth <= e.clientWidth)"
    )
