"""Large photos are searched in parts."""

import numpy as np
import pytest
from support import DATA, available

from reid_sdk import Extractor, Profile
from reid_sdk.core.boxes import coincide
from reid_sdk.media.images import load


@pytest.fixture(scope="module")
def nano():
    options = {"path": str(available(DATA / "yolox_nano.onnx"))}
    return Extractor(Profile.load("default").updated({"detector": {"options": options}}))


@pytest.fixture(scope="module")
def pair():
    return load(available(DATA / "PennFudanPed" / "PNGImages" / "FudanPed00001.png"))


@pytest.mark.parametrize("corner", [(0, 0), (700, 560), (1500, 1250), (3653, 1981)])
def test_small_people_anywhere_in_a_large_photo_are_found_once(nano, pair, corner):
    small, photo = pair[::3, ::3], np.full((2160, 3840, 3), 120, np.uint8)
    photo[corner[1] : corner[1] + small.shape[0], corner[0] : corner[0] + small.shape[1]] = small
    found = nano.detect(photo)
    assert coincide(found, nano.detect(pair) / 3 + corner * 2).tolist() == [[True, False], [False, True]]


def test_large_people_are_not_found_again_in_pieces(nano, pair):
    assert nano.detect(pair.repeat(5, axis=0).repeat(5, axis=1)) / 5 == pytest.approx(nano.detect(pair), abs=12)
