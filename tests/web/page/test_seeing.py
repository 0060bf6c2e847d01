"""Cards, reasons, the timeline and clips."""

import io
import re
import shutil

import numpy as np
from browsing import expect
from PIL import Image

from reid_sdk import Gallery
from reid_sdk.demo.stage import FigureFinder

RED = "plain red shirt, black pants"


def test_a_card_is_one_person_and_opens_to_their_sightings(page):
    page.search(RED)
    expect(page.cards.first).to_contain_text(
        re.compile(r"Entrance, Hall, Car park1 Mar 202614:00:0\d.14:08:0\d4 sight")
    )
    expect(page.locator("#notes")).to_contain_text("never an identity")
    page.open_result()
    expect(page.locator("#group b")).to_have_text(["Entrance", "Hall", "Car park", "Entrance"])
    expect(page.locator("#others-note")).to_contain_text("never an identity")


def test_results_load_on_scrolling(new_page, serve, gallery):
    page = new_page(serve(gallery).link + "?q=red+shirt&ungrouped=true")
    expect(page.cards).to_have_count(30)
    page.mouse.wheel(0, 5000)
    expect(page.cards).to_have_count(48)
    assert page.ids() == [match.id for match in gallery.search("red shirt", top=48)]
    assert [row["id"] for row in page.rows_saved_by("#export-results")] == page.ids()


def test_it_says_where_good_matches_end_and_when_there_are_none(page, case):
    good = len(case.search("red shirt", group=True, min_score=0.5))
    page.search("red shirt")
    expect(page.locator("#status")).to_have_text(f"{good} people fit well")
    expect(page.locator("#results > li").nth(good)).to_contain_text("Good matches end here")
    page.search("orange hat")
    expect(page.locator("#status")).to_have_text("Nobody fits this search")
    expect(page.cards).to_have_count(0)
    page.button("Show the closest anyway").click()
    expect(page.locator("#results > li").first).to_have_text("These all fit poorly.")
    expect(page.cards.first.locator(".open")).to_be_focused()


def brightness_of_top(page):
    portrait = page.locator("#portrait-picture")
    expect(portrait).to_have_js_property("complete", True)
    pixels = np.asarray(Image.open(io.BytesIO(portrait.screenshot())))
    return pixels[len(pixels) // 3, pixels.shape[1] // 2, 0]


def test_why_lights_each_part_and_steps_to_the_next_result(page):
    page.search("red shirt, black pants")
    page.open_result()
    reasons = page.locator("#reasons button")
    expect(reasons).to_have_text([re.compile("Asked for black pants; saw .*black"), re.compile("for red .*saw .*red")])
    reasons.last.focus()
    assert brightness_of_top(page) > 180
    reasons.first.focus()
    expect(page.locator("#lit")).to_contain_text("pants")
    assert brightness_of_top(page) < 100
    expect(page.locator("#terms")).to_be_hidden()
    page.get_by_text("Weights and channels").click()
    expect(page.locator("#terms")).to_contain_text("upper clothes · colour", use_inner_text=True)
    page.button("Next result").click()
    expect(page.locator("#facts")).to_contain_text(page.ids()[1])
    expect(page.locator("#detail-title")).to_contain_text("Result 2")


def test_following_shows_a_lane_for_each_camera_and_plays_the_boxed_clip(page):
    page.search(RED).open_result()
    page.button("Follow across cameras").click()
    expect(page.locator(".lane > b")).to_have_text(["Entrance", "Hall", "Car park"])
    first, last, hall, car_park = (mark.bounding_box()["x"] for mark in page.locator(".mark.likely").all())
    assert first < hall < car_park < last
    page.get_by_role("group", name="Hall").locator(".likely").click()
    page.wait_for_function("() => document.querySelector('video')?.currentTime > 0")
    yellow_pixels = page.locator("video").evaluate("""async video => {
        video.pause();
        video.currentTime = video.duration / 2;
        await new Promise(done => video.onseeked = done);
        const pen = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
        pen.drawImage(video, 0, 0);
        const { data } = pen.getImageData(0, 0, video.videoWidth, video.videoHeight);
        return data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 1] > 170 && data[at + 2] < 110).length;
    }""")
    assert yellow_pixels > 300


def test_a_video_with_no_date_is_filtered_and_followed_by_its_own_clock(new_page, serve, case, tmp_path):
    undated = Gallery.create(tmp_path / "undated.reid", case.registry.profile, plugins=[FigureFinder()])
    undated.add(shutil.copy(case.path.parent / "entrance_2026-03-01_14-08-00.mp4", tmp_path / "walk.mp4"), fps=1)
    page = new_page(serve(undated).link + "?ungrouped=true")
    page.locator("#offsets").get_by_label("From").press_sequentially("0:12\n")
    expect(page.cards).to_have_count(1)
    expect(page.cards).to_contain_text("into the video")
    page.open_result()
    page.click("#follow")
    expect(page.locator(".lane > b")).to_have_text("walk.mp4")
    expect(page.locator("#timeline .axis span").last).to_have_text("0:13")


def test_the_gallerys_coverage(page):
    page.button("39 sightings").click()
    expect(page.locator("#coverage tr", has_text="Car park")).to_contain_text("1 Mar 2026 14:05:04\N{EN DASH}14:05:16")
