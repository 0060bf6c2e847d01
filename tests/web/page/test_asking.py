"""Descriptions, photos and filters."""

import io
from datetime import datetime, timedelta, timezone

import pytest
from browsing import expect
from PIL import Image
from support import DATA, available

from reid_sdk import Gallery, Profile
from reid_sdk.demo.stage import FigureFinder, Stage


def ids(matches):
    return [match.id for match in matches]


@pytest.fixture(scope="module")
def street():
    """Someone in yellow on the left, and someone in red and black on the right."""
    Image.fromarray(Stage([1, 8], seed=0).frame(4)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def crops_with(detector, figures, folder):
    profile = Profile.load("default").updated({"detector": detector})
    made = Gallery.create(folder / "crops.reid", profile, plugins=[FigureFinder()])
    made.add(sorted(figures.glob("*_c1.png")))
    return made


def test_ignored_and_corrected_words_are_marked_in_place(page):
    page.search("🙂 a tall man in a red jaket <b>")
    assert "tall man" in page.locator("#reading del").all_text_contents()
    expect(page.locator("#reading span", has=page.locator("ins"))).to_have_text("jaketjacket")
    expect(page.locator("#reading")).to_contain_text("never searched by")
    expect(page.locator("#reading .typed")).to_contain_text("<b>")
    page.search("a tall man")
    expect(page.locator("#problem mark")).to_have_text("tall man")
    expect(page.cards).to_have_count(0)


def test_parts_can_be_changed_and_removed(page, case):
    page.search("red shirt, black pants, hat or bag")
    page.button("Remove black pants").click()
    expect(page.locator("#clauses li")).to_have_text(["red upper clothes", "bag or hat"])
    page.button("Change red upper clothes").click()
    page.keyboard.type("green top\n")
    expect(page.locator("#clauses li")).to_have_text(["green upper clothes", "bag or hat"])
    expect(page.button("Change green upper clothes")).to_be_focused()
    assert page.ids() == ids(case.search("green top, hat or bag", group=True, top=30))


def test_words_and_several_photos_are_searched_together(page, case, figures):
    photos = sorted(figures.glob("red-plain-top_black*"))[:2]
    page.search("red shirt")
    page.set_input_files("#file", photos[0])
    dropped = page.evaluate_handle(
        "bytes => { const data = new DataTransfer();"
        "data.items.add(new File([new Uint8Array(bytes)], 'a.png')); return data; }",
        list(photos[1].read_bytes()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator(".chip.photo")).to_have_count(2)
    liked = page.ids()[0]
    page.button("More like this: result 1").click()
    expect(page.locator("#text")).to_have_value("red shirt")
    assert page.ids() == ids(case.search("red shirt", images=photos, like=liked, group=True, top=30))
    page.button("Remove photo 1").click()
    expect(page.locator(".chip.picture")).to_have_text(["Photo 1", "Like this"])


def test_picking_one_of_several_people_on_a_gallery_of_crops(new_page, serve, figures, tmp_path, street):
    page = new_page(serve(crops_with({"name": "figures"}, figures, tmp_path)).link)
    page.add_photo(street)
    expect(page.locator("#boxes button")).to_have_count(2)
    expect(page.button("Person 1")).to_be_focused()
    page.button("Person 2").click()
    expect(page.cards.first).to_contain_text("red-plain-top_black")
    page.button("Photo 1").click()
    page.button("Person 1").click()
    expect(page.cards.first).to_contain_text("yellow-plain")
    expect(page.locator(".chip.photo")).to_have_count(1)


def test_the_real_detector_boxes_people_in_a_real_photo(new_page, serve, figures, tmp_path):
    detector = {"options": {"path": str(available(DATA / "yolox_nano.onnx"))}}
    photo = available(DATA / "PennFudanPed" / "PNGImages" / "FudanPed00001.png")
    page = new_page(serve(crops_with(detector, figures, tmp_path)).link)
    page.set_input_files("#file", photo)
    page.button("Person 2").click()
    expect(page.locator(".chip.photo")).to_have_count(1)


def test_drawing_a_box_needs_no_detector(new_page, serve, figures, tmp_path, street):
    page = new_page(serve(crops_with({"options": {"path": str(tmp_path / "none.onnx")}}, figures, tmp_path)).link)
    page.add_photo(street)
    expect(page.locator("#picker-status")).to_contain_text("No detector is at hand")
    area = page.locator("#canvas").bounding_box()
    for (x, y), press in (((0.80, 0.95), page.mouse.down), ((0.62, 0.23), page.mouse.up)):
        page.mouse.move(area["x"] + x * area["width"], area["y"] + y * area["height"], steps=3)
        press()
    page.button("Use this box").click()
    expect(page.cards.first).to_contain_text("red-plain-top_black")

    page.button("Photo 1").click()
    page.button("Draw a box by keyboard").press("Enter")
    for key in ["ArrowLeft"] * 10 + ["Shift+ArrowDown"] * 8 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.cards.first).to_contain_text("yellow-plain")


def test_filters_by_cameras_time_and_metadata(page, case):
    page.get_by_label("One card for each person").uncheck()
    page.get_by_role("checkbox", name="Hall").check()
    page.get_by_role("checkbox", name="Car park").check()
    expect(page.locator("#status")).to_have_text("18 sightings seen, in order of time")
    page.get_by_label("area").select_option("outdoors")
    expect(page.locator("#status")).to_contain_text("8 sightings")
    page.get_by_label("From date").fill("2026-03-01")
    page.get_by_label("From time").fill("14:05:10")
    expect(page.locator("#filter-count")).to_have_text("4")
    assert page.ids() == ids(case.search(cameras="Car park", after="2026-03-01 14:05:10"))
    page.reload()
    expect(page.get_by_label("From time")).to_have_value("14:05:10")
    expect(page.get_by_label("area")).to_have_value("outdoors")
    page.get_by_label("To time").fill("14:00:00")
    expect(page.locator("#problem")).to_contain_text("Swap the two")
    page.button("Clear filters").click()
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.get_by_label("From date")).to_have_value("")


def test_times_are_shown_and_typed_in_the_cameras_own_zone(new_page, serve, empty, few):
    zone, files = timezone(timedelta(hours=9)), sorted(few.iterdir())
    empty.add(files[:2], start=[datetime(2026, 3, 1, hour, tzinfo=zone) for hour in (8, 10)])
    empty.add(files[2])
    page = new_page(serve(empty).link, timezone_id="America/New_York")
    page.get_by_label("From time").fill("09:00:00")
    expect(page.cards).to_have_count(1)
    expect(page.cards).to_contain_text("10:00:00")
    expect(page.locator("#notes")).to_contain_text("left out for having no time")
