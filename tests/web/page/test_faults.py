"""Whatever goes wrong gets a clear message, and the search is kept."""

import shutil
from pathlib import Path

from browsing import expect

MARKUP = "<img src=x onerror=alert(1)>"


def test_wrong_huge_and_damaged_files(page, red, tmp_path):
    page.search("red shirt").set_input_files("#file", red)
    expect(page.locator(".chip.photo")).to_have_count(1)
    results = page.ids()
    for name, content, message in (
        ("notes.txt", b"not a picture", "not an image in a known format"),
        ("empty.png", b"", "the file is empty"),
        ("cut.png", red.read_bytes()[:2000], "the image is damaged"),
        ("huge.png", bytes(30_000_001), "larger than the limit of 30 MB"),
    ):
        (tmp_path / name).write_bytes(content)
        page.set_input_files("#file", tmp_path / name)
        expect(page.locator("#error")).to_contain_text(f"{name} was not added")
        expect(page.locator("#error")).to_contain_text(message)
    expect(page.locator(".chip")).to_have_text(["red upper clothes", "Photo 1"])
    assert page.ids() == results


def test_a_server_that_has_stopped(new_page, serve, gallery):
    server = serve(gallery)
    page = new_page(server.link).search("red shirt")
    results = page.ids()
    server.stop()
    page.search("green top")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    assert (page.ids(), page.input_value("#text")) == (results, "green top")
    server.start()
    page.button("Try again").click()
    expect(page.locator("#clauses li")).to_have_text(["green upper clothes"])
    expect(page.locator("#error")).to_be_empty()


def test_a_source_that_has_moved(new_page, serve, own_case):
    page = new_page(serve(own_case).link).search("red shirt")
    Path(own_case.paths[0]).rename(own_case.path.parent / "elsewhere.mp4")
    page.open_result()
    expect(page.locator("#screen")).to_contain_text("If it has moved, index its new place")
    page.button("Play clip").click()
    expect(page.locator("#screen")).to_contain_text("If it has moved, index its new place")
    expect(page.locator("#reasons")).to_contain_text("Asked for red")


def test_people_who_are_forgotten_meanwhile(new_page, serve, empty, figures):
    empty.add(sorted(figures.glob("red*")))
    page = new_page(serve(empty).link + "?q=red+shirt&ungrouped=true")
    opened, liked, collected = page.ids()[:3]
    for rank in (3, 4):
        page.button(f"Collect: result {rank}").click()
    empty.forget(ids=[opened, liked])
    page.button("More like this: result 2").click()
    expect(page.locator("#error")).to_contain_text("has since forgotten")
    assert liked not in page.ids() and page.address() == {"q": ["red shirt"], "ungrouped": ["true"]}

    page.click("#show-collection")
    expect(page.locator("#collected li")).to_have_count(2)
    empty.forget(ids=collected)
    page.click("#export-report")
    expect(page.locator("#error")).to_contain_text("Nothing was exported")
    expect(page.locator("#collected li")).to_have_count(1)
    page.keyboard.press("Escape")

    page.locator(f"[data-id='{collected}'] .open").click()
    expect(page.locator("#gone")).to_contain_text("no longer in the gallery")
    expect(page.cards).to_have_count(6)


def test_an_empty_gallery_says_what_to_run(new_page, serve, empty):
    page = new_page(serve(empty).link)
    for _ in ("at first", "after a search"):
        expect(page.locator("#status")).to_have_text("This gallery is empty")
        expect(page.locator("#empty code")).to_have_text(f"reid-sdk index FOLDER --gallery '{empty.path}'")
        expect(page.locator("#empty")).to_be_visible()
        page.search("red shirt")


def test_names_and_metadata_stay_text(new_page, serve, empty, red, tmp_path):
    empty.add(shutil.copy(red, tmp_path / f"{MARKUP}.png"), camera=MARKUP, metadata={MARKUP: MARKUP})
    page = new_page(serve(empty).link).search("red shirt")
    page.locator("#metadata select").select_option(MARKUP)
    expect(page.ready().cards).to_contain_text(MARKUP)
    page.open_result()
    page.button("Follow across cameras").click()
    expect(page.locator(".lane")).to_contain_text(MARKUP)
    expect(page.locator("#facts")).to_contain_text(f"{MARKUP}.png")
    expect(page.locator("img[onerror]")).to_have_count(0)
