import cv2
import numpy as np
import pytest
from support import DATA, available

import reid_sdk
from reid_sdk import Crop, Query
from reid_sdk.core.monochrome import is_monochrome, is_surely_monochrome
from reid_sdk.extraction.pipeline import parse_people
from reid_sdk.figures import Outfit, draw_figure

CASTS = {
    "none": (0, 0, 0),
    "magenta": (0.2, -0.15, 0.2),
    "green": (-0.2, 0.15, -0.2),
    "sepia": (0.15, 0, -0.15),
    "blue": (-0.15, 0, 0.2),
}


def crops_of(paths):
    return np.array([Crop(cv2.imread(path, cv2.IMREAD_COLOR_RGB)).pixels for path in paths])


def at_night(picture, cast, how="multiplied"):
    """As an infrared camera records it: tinted, darker to one side, noisy, clipped and compressed."""
    grey, cast = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None], np.array(cast)
    tinted = grey * (1 + cast) if how == "multiplied" else grey + 128 * cast
    shading = np.linspace(1, 0.85, grey.shape[1])[:, None]
    noisy = (tinted * shading + np.random.default_rng(0).normal(0, 3, tinted.shape)).clip(0, 255).astype(np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", noisy[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])[1], cv2.IMREAD_COLOR_RGB)


@pytest.mark.parametrize("how", ["multiplied", "added"])
@pytest.mark.parametrize("cast", CASTS)
def test_real_people_under_a_cast_are_grey(ccp, cast, how):
    pictures = crops_of(sorted((ccp / "crops").iterdir()))
    assert not is_monochrome(pictures).any()
    assert is_monochrome(np.array([at_night(picture, CASTS[cast], how) for picture in pictures])).mean() >= 0.95


def test_dull_surveillance_crops_keep_their_colour():
    folder = available(DATA / "Market-1501-v15.09.15" / "bounding_box_train")
    assert not is_monochrome(crops_of(sorted(folder.glob("*.jpg"))[::10])).any()


def test_dull_crops_behind_a_colour_filter_are_seldom_turned_grey():
    folder = available(DATA / "Market-1501-v15.09.15" / "bounding_box_train")
    orange = np.eye(3) / 2 + np.outer((1, 0.6, 0.15), (0.3, 0.59, 0.11)) / 2
    filtered = np.array([cv2.transform(picture, orange) for picture in crops_of(sorted(folder.glob("*.jpg"))[::20])])
    assert is_surely_monochrome(filtered).mean() < 0.02


@pytest.mark.parametrize("colour", [(200, 30, 40), (150, 60, 170), (30, 30, 32), (128, 128, 128)])
def test_a_person_dressed_all_in_one_colour_keeps_it(colour):
    assert not is_monochrome(Crop(draw_figure(Outfit(colour, colour))[0]).pixels[None])[0]


@pytest.mark.parametrize("ground", [0, 128, 255, (200, 30, 40)])
def test_a_flat_red_patch_is_no_cast(ground):
    picture = np.full((1, 128, 64, 3), ground, np.uint8)
    assert is_monochrome(picture)[0] == isinstance(ground, int)
    picture[:, 18:110, 15:50] = (200, 30, 40)
    assert not is_monochrome(picture)[0]


def test_plugins_see_a_cast_as_grey_and_the_rest_of_the_batch_as_it_is(people):
    crops = [Crop(at_night(people[0], CASTS["magenta"])), Crop(people[1])]
    parsed = parse_people(reid_sdk.Registry(), crops)
    assert parsed.monochrome.tolist() == [True, False]
    assert np.ptp(parsed.pixels[0], axis=2).max() == np.ptp(parsed.images[0], axis=2).max() == 0
    assert (parsed.pixels[1] == crops[1].pixels).all()
    assert np.ptp(crops[0].image, axis=2).max() > 20  # the stored picture keeps its cast


def test_a_magenta_cast_dresses_nobody_in_purple(empty, people):
    empty.add([at_night(picture, CASTS["magenta"]) for picture in people])
    assert empty.score_matrix([Query("purple top"), Query("pink top"), Query("purple pants")]).max() < 0.1
